"""Methods registered with a decorator, as in a notebook."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

import mixdist as md


@pytest.fixture
def zoo():
    return md.datasets.load("zoo")


def mismatches(column):
    return 1 - np.eye(len(column.levels))


@pytest.mark.parametrize(
    ("alias", "name"),
    {
        "GSM": "goodall",
        "goodall1": "goodall",
        "Dilca": "cbdm",
        "hdm": "hamming",
        "edm": "ebdm",
        "zdm": "udm",
        "csm": "cms",
    }.items(),
)
def test_aliases(alias, name):
    assert md.measure(alias).name == name
    assert alias.lower() in md.list_measures().loc[name, "aliases"]


def test_every_built_in_method_says_where_it_comes_from():
    for listed in (md.list_measures(), md.list_algorithms()):
        assert listed["citation"].str.contains(r"\(\d{4}\)").all()
        assert listed["verified"].str.match("verified|partly verified|reconstructed").all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: md.measure("gowr"), "Did you mean 'gower'"),
        (lambda: md.measure("cbdm", contxt="m"), "Did you mean 'context'"),
        (lambda: md.algorithm("kmd", centre="mode"), "Did you mean 'center'"),
        (lambda: md.measure(md.algorithm("kmd")), "takes a name"),
        (lambda: md.register_measure(mismatches), "Give a name first"),
        (lambda: md.register_measure("x", triangel=True), "Did you mean 'triangle'"),
        (lambda: md.register_measure("x", needs="cells")(mismatches), "'counts', 'pairs'"),
        (lambda: md.register_measure("x", needs="pairs")(mismatches), "must take 2 arguments"),
        (lambda: md.register_measure("HDM")(mismatches), "taken by mixdist"),
        (lambda: md.register_algorithm("auto")(lambda p, k, rng: 0), "taken by mixdist"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(md.MixdistError, match=message):
        call()


def test_running_a_cell_again_replaces_its_own_measure(zoo):
    for factor in (2, 3):

        @md.register_measure("scaled")
        def scaled(column, factor=factor):
            return factor * mismatches(column)

    hamming = md.dist(zoo, measure="hamming").condensed
    assert_allclose(md.dist(zoo, measure="scaled").condensed, 3 * hamming)
    assert_allclose(md.dist(zoo, measure=md.measure("scaled", factor=5)).condensed, 5 * hamming)
    with pytest.raises(md.MixdistError, match="taken"):
        md.register_measure("scaled")(mismatches)


def test_a_measure_from_pair_counts(zoo):
    @md.register_measure("variation", needs="pairs", combine="sum")
    def variation(column, pairs):
        total = 0
        for other, counts in pairs:
            assert (counts == pd.crosstab(zoo[column.name], zoo[other.name]).to_numpy()).all()
            if other.name != column.name:
                given = counts / counts.sum(axis=1, keepdims=True)
                total += np.abs(given[:, None] - given).sum(axis=2) / 2
        return total / (len(pairs) - 1)

    expected = md.dist(zoo, measure="ahmad_dey").condensed
    assert_allclose(md.dist(zoo, measure="variation").condensed, expected)


def test_a_function_of_two_rows_sees_the_users_own_values():
    table = pd.DataFrame(
        {"pet": ["cat", "dog", None, "dog"], "age": [34, 61, 0.1, 7], "wave": [3, 3, 3, 3]}
    )

    @md.register_measure("mine", needs="rows")
    def mine(x, y, penalty=100):
        return abs(x["age"] - y["age"]) * x["wave"] + penalty * (str(x["pet"]) != str(y["pet"]))

    expected = [mine(table.iloc[i], table.iloc[j]) for i in range(4) for j in range(i + 1, 4)]
    assert md.dist(table, measure="mine").condensed.tolist() == expected

    new = pd.DataFrame({"pet": ["emu", "emu", "yak"], "age": 1, "wave": 3})
    with pytest.warns(md.MixdistWarning, match="emu"):
        assert md.learn(table, measure="mine").pairwise(new)[0].tolist() == [0, 0, 100]

    result = md.fit(table, k=2, measure=md.measure("mine", penalty=0))
    assert result.labels[2] == result.labels[3] != result.labels[1]


@pytest.mark.parametrize(
    ("returned", "fault"),
    [
        (lambda size: np.ones((size + 1, size + 1)), "shape"),
        (lambda size: None, "None"),
        (lambda size: "far", "str instead of numbers"),
        (lambda size: np.full((size, size), np.nan), "not finite"),
        (lambda size: np.eye(size) - 1, "negative"),
        (lambda size: np.tri(size), "not symmetric"),
        (lambda size: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_bad_table_never_reaches_a_kernel(zoo, returned, fault):
    md.register_measure("bad")(lambda column: returned(len(column.levels)))
    with pytest.raises(md.MixdistError, match=f"'bad'.*{fault}"):
        md.dist(zoo, measure="bad")


@pytest.mark.parametrize("value", [-1, np.inf, "far", None])
def test_a_bad_distance_between_rows_is_refused(zoo, value):
    md.register_measure("bad", needs="rows")(lambda x, y: value)
    with pytest.raises(md.MixdistError, match="'bad' is at fault"):
        md.dist(zoo, measure="bad")


def test_labels_are_enough_for_an_algorithm():
    table = pd.DataFrame({"x": [0, 1, 1, 3, 20, 21, 25]})

    @md.register_algorithm("halves")
    def halves(problem, k, rng, at=10):
        assert problem.weights.tolist() == [1, 2, 1, 1, 1, 1]
        assert_allclose(problem.distances()[np.triu_indices(6, 1)], pdist(problem.rows) / 25)
        return np.where(problem.rows["x"] < at, "low", "high")

    result = md.fit(table, k=2, algorithm="halves")
    assert result.labels.tolist() == [0, 0, 0, 0, 1, 1, 1]
    assert result.centers["x"].tolist() == pytest.approx([1, 21])
    assert result.objective == pytest.approx((1 + 2 + 1 + 4) / 25)
    assert result.predict(pd.DataFrame({"x": [10.5, 11.5]})).tolist() == [0, 1]
    assert "halves" in str(result.summary())


@pytest.mark.parametrize(
    ("labels", "fault"),
    [
        (lambda n: [0, 1], "shape"),
        (lambda n: np.zeros(n), "1 cluster for k = 2"),
        (lambda n: np.arange(n), "clusters for k = 2"),
        (lambda n: np.where(np.arange(n) % 3, np.arange(n) % 3, np.nan), "missing labels"),
    ],
)
def test_bad_labels_are_refused(zoo, labels, fault):
    md.register_algorithm("bad")(lambda problem, k, rng: labels(len(problem)))
    with pytest.raises(md.MixdistError, match=f"'bad' is at fault.*{fault}"):
        md.fit(zoo, k=2, algorithm="bad")
