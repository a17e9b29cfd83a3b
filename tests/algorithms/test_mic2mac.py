"""Mic2Mac: examples worked by hand, its guarantees, and a literal version on a full matrix."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mixdist as md
from tests.algorithms.literal import Description, Loop
from tests.algorithms.literal_mic2mac import Mic2Mac
from tests.algorithms.matrices import square
from tests.algorithms.tables import counts_for, planted, weights_for

BY_RANGE = md.measure("emd", numeric="range")


def fit(table, k, measure=BY_RANGE, options=None, **keywords):
    algorithm = md.algorithm("mic2mac", **options or {})
    return md.fit(table, k=k, measure=measure, algorithm=algorithm, **keywords)


def objects_of(result):
    return result.details["objects"].sort_values(["layer", "position"])


def test_every_rule_on_one_column():
    values = np.array([0, 12, 17, 19, 21, 23, 26, 29, 32, 32])
    result = fit(pd.DataFrame({"x": values}), 2)
    found = objects_of(result)
    radii = np.array([12, 5, 2, 2, 2, 2, 3, 3, 6, 9, 9, 11])

    assert found["layer"].tolist() == [1] * 9 + [2] * 3
    assert values[found["position"]].tolist() == [0, 12, 17, 19, 21, 23, 26, 29, 32, 12, 21, 32]
    assert values[found["parent"]].tolist() == [12, 12, 21, 21, 21, 21, 32, 32, 32, 21, 21, 32]
    assert found["mass"].tolist() == [1] * 8 + [2, 2, 4, 4]
    assert found["q"].tolist() == [1] * 8 + [2, 1, 1, 1]
    assert_array_equal(32 * found["radius"], radii)
    assert_allclose(found["density"] / 32, found["q"] / radii)
    assert_array_equal(32 * found["interval"], [12, 5, 2, 2, 21, 2, 3, 3, 9, 9, 11, 11])
    assert values[found["position"][found["anchor"]]].tolist() == [21, 32, 21, 32]
    assert result.details["representatives"].tolist() == [4, 8]
    assert result.labels.tolist() == [0, 0, 0, 0, 0, 0, 0, 1, 1, 1]
    assert result.details["tree_labels"].tolist() == [0, 0, 0, 0, 0, 0, 1, 1, 1, 1]

    first = result.details["objects"].query("layer == 1")
    assert values[first["position"]].tolist() == [32, 21, 23, 19, 17, 26, 29, 12, 0], "base order"


def test_a_mixed_table_by_hand():
    table = pd.DataFrame(
        {
            "color": ["red", "red", "red", "green", "green", "blue", "blue", "blue"],
            "size": list("SSSSLLLS"),
            "weight": [0, 0, 1, 3, 7, 9, 10, 5],
        }
    )
    result = fit(table, 2)
    expected = [  # layer, position, mass, q, radius, density, interval, anchor, parent
        [1, 0, 2, 1, 0.1, 10, 2.8087, 1, 0],
        [1, 2, 1, 1, 0.1, 10, 0.1, 0, 0],
        [1, 3, 1, 1, 1.2750, 0.7843, 1.5133, 0, 3],
        [1, 4, 1, 1, 1.2750, 0.7843, 1.2750, 0, 5],
        [1, 5, 1, 2, 1.2750, 1.5686, 2.7439, 1, 5],
        [1, 6, 1, 2, 1.2945, 1.5450, 0.1, 0, 5],
        [1, 7, 1, 1, 1.2750, 0.7843, 1.2750, 0, 3],
        [2, 0, 3, 1, 1.5297, 0.6537, 2.7747, 1, 0],
        [2, 3, 2, 1, 1.5297, 0.6537, 1.5297, 0, 0],
        [2, 5, 3, 1, 2.3957, 0.4174, 2.3957, 1, 5],
    ]
    assert_allclose(objects_of(result).astype(float), expected, atol=6e-5)
    assert result.details["layers"].T.to_numpy().tolist() == [
        [0, 0, 2, 3, 4, 5, 6, 7],
        [0, 0, 0, 3, 5, 5, 5, 3],
        [0, 0, 0, 0, 5, 5, 5, 0],
    ]
    assert result.details["micro_clusters"].factorize()[0].tolist() == [0, 0, 0, 1, 2, 2, 2, 1]
    assert result.labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 0]
    assert result.details["tree_labels"].equals(result.labels)


def test_the_papers_toy():
    """Figure 2 of Zhang, Luo, Chen, Zou, Zhang and Cheung (2024)."""
    result = fit(pd.DataFrame({"x": [0, 1.2, 2.5, 4.9, 5.7]}), 2)
    assert result.labels.tolist() == [0, 0, 0, 1, 1]
    assert result.details["layers"].columns.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("name", "objects", "ca", "ari", "ari_of_ablation"),
    [
        ("dermatology", [358, 140, 58, 20, 10, 7, 6], 0.737, 0.657, 0.734),
        ("hayes_roth", [69, 25, 9, 4, 3], 0.394, -0.003, -0.007),
        ("voting", [342, 132, 49, 17, 6, 3, 2], 0.871, 0.550, 0.592),
    ],
)
def test_the_figures_of_a_separate_prototype(name, objects, ca, ari, ari_of_ablation):
    table, keywords = md.datasets.load(name, truth=True), {"truth": "class", "missing": "level"}
    result = fit(table, objects[-1], **keywords)
    assert result.details["layers"].nunique().tolist() == objects
    assert result.score()[["ca", "ari"]].round(3).tolist() == [ca, ari]
    ablated = fit(table, objects[-1], None, {"ablation": "I"}, **keywords)
    assert (ablated.measure, ablated.score()["ari"].round(3)) == ("heom", ari_of_ablation)


TABLES = {
    "mixed": lambda: planted(70),
    "ties": lambda: planted(120, nominal=3, ordinal=1, numeric=0),
    "gaps": lambda: planted(70, numeric=0, gaps=0.3),
    "mixed gaps": lambda: planted(70, gaps=0.2)[["x0", "n0", "o0", "x1", "n1"]],
    "nothing shared": lambda: planted(70, gaps=0.4)[["n1", "o0", "x0"]].dropna(how="all"),
    "grid": lambda: pd.DataFrame({"x": np.arange(40.0) * 3}),
}


def check(table, k, measure, rules, **keywords):
    weights = next(iter(keywords.values()), None)
    if "weights" in keywords:
        weights = weights / weights.mean()
    distances = square(table, measure, **keywords)
    expected = Mic2Mac(table, distances, k, weights, printed=rules == "printed")
    result = fit(table, k, measure, {"rules": rules}, **keywords)
    details = result.details
    pd.testing.assert_frame_equal(details["objects"], expected.objects(), check_dtype=False)
    assert_array_equal(details["layers"].T, expected.layers)
    assert_array_equal(details["representatives"][result.labels], expected.nearest)
    assert_array_equal(details["representatives"][details["tree_labels"]], expected.layers[-1])


@pytest.mark.parametrize(("rules", "k"), [("repaired", 1), ("repaired", 9), ("printed", 3)])
@pytest.mark.parametrize(
    ("name", "measure"),
    [(name, measure) for name in TABLES for measure in ["emd", "gower"]]
    + [(name, m) for name in ["ties", "gaps"] for m in ["hamming", "udm", "goodall", "lin", "jdm"]],
)
def test_against_a_full_matrix(name, measure, rules, k):
    check(TABLES[name](), k, measure, rules)


@pytest.mark.parametrize("name", ["mixed", "ties"])
def test_weights_are_masses(name):
    table = TABLES[name]()
    check(table, 4, "emd", "repaired", freq_weights=counts_for(table))
    check(table, 4, "emd", "repaired", weights=weights_for(table))


def test_a_row_is_not_remote_from_itself_under_any_measure():
    @md.register_measure("rarity", combine="root")
    def rarity(column):
        return np.where(np.eye(len(column.levels)), 1 - column.counts / column.counts.sum(), 1)

    check(TABLES["ties"](), 3, "rarity", "repaired")


@pytest.mark.parametrize("k", [1, 2, 7, 60, 199])
def test_guarantees(k):
    table = planted(200)
    result = fit(table, k)
    layers = result.details["layers"]
    surplus = layers.nunique().to_numpy() - k

    assert result.labels.nunique() == k
    assert surplus[-1] == 0
    assert (2 * surplus[1:] <= surplus[:-1]).all()
    for layer in layers.columns[1:]:
        assert (layers.groupby(layer - 1)[layer].nunique() == 1).all()
    assert result.predict(table).equals(result.labels)
    chosen = table.iloc[result.details["representatives"]]
    assert_array_equal(result.centers, chosen)


def test_with_as_many_clusters_as_objects_there_is_no_layer():
    table = pd.DataFrame({"x": [1.0, 5.0, 5.0, 9.0]})
    details = fit(table, 3).details
    assert details["layers"].to_dict("list") == {0: [0, 1, 1, 3]}
    assert details["objects"].empty
    assert details["objects"].dtypes.equals(fit(table, 2).details["objects"].dtypes)
    with pytest.raises(md.MixdistError, match="3 distinct rows"):
        fit(table, 4)


@pytest.mark.parametrize("name", ["mixed", "ties"])
def test_shuffling_repeating_and_seeds_change_nothing(name):
    table = TABLES[name]()
    labels = fit(table, 5).labels
    assert fit(table.sample(frac=1, random_state=0), 5, seed=9).labels.sort_index().equals(labels)
    assert fit(pd.concat([table] * 3), 5).labels.iloc[: len(table)].equals(labels)


def test_reordering_columns_and_levels_keeps_the_representatives():
    table = TABLES["mixed"]()
    other = table.iloc[:, ::-1].assign(n0=table["n0"].cat.rename_categories(list("zyx")))
    assert fit(other, 5).details["layers"].equals(fit(table, 5).details["layers"])


def test_long_lists_of_ties_are_found_in_batches():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"town": pd.Categorical(range(1500))})
    result = fit(table, 3, "hamming", freq_weights=rng.permutation(1500) + 1)
    objects = result.details["objects"]
    assert (objects[["layer", "q", "radius", "interval"]] == 1).all(axis=None)
    assert objects["mass"][objects["anchor"]].tolist() == [1500, 1499, 1498]
    assert result.sizes.tolist()[1:] == [1499, 1498]


def test_details_name_the_tables_own_rows():
    table = planted(60)
    padded = table.reindex([-1, 5, *table.index]).set_axis([f"r{i}" for i in range(62)])
    plain, result = fit(table, 3).details, fit(padded, 3, freq_weights=[1, 0] + [1] * 60)
    details = result.details

    for name in ["layers", "micro_clusters", "tree_labels"]:
        assert details[name].index.equals(padded.index)
        assert details[name].iloc[:2].isna().all(axis=None)
    assert_array_equal(details["layers"].iloc[2:], plain["layers"] + 2)
    assert_array_equal(details["objects"]["parent"], plain["objects"]["parent"] + 2)
    assert result.labels.iloc[details["representatives"]].tolist() == [0, 1, 2]
    assert result.labels["r0"] is pd.NA
    assert result.labels["r1"] == result.labels["r7"]


def test_the_first_ablation_counts_mismatches():
    table = planted(70)
    scaled = table[["x0", "x1"]].apply(lambda x: x / np.ptp(x)).to_numpy()
    levels = table.drop(columns=["x0", "x1"]).to_numpy()
    squares = (levels[:, None] != levels).sum(axis=2) + ((scaled[:, None] - scaled) ** 2).sum(
        axis=2
    )
    result = fit(table, 4, None, {"ablation": "I"})
    assert_array_equal(result.details["layers"].T, Mic2Mac(table, np.sqrt(squares), 4).layers)
    with pytest.raises(md.MixdistError, match="Leave out measure="):
        fit(table, 4, "udm", {"ablation": "I"})


def test_the_second_ablation_runs_k_prototypes_on_the_first_layer():
    table = planted(90)
    first_layer = Mic2Mac(table, square(table, "emd"), 3).layers[1]
    kept, places = np.unique(first_layer, return_inverse=True)
    init = table.iloc[kept[:3]]
    expected = Loop(Description(table).kmd("emd", "mode"), table.iloc[kept]).run(init)
    result = fit(table, 3, "emd", {"ablation": "II", "init": init})
    assert_array_equal(result.labels.factorize()[0], pd.factorize(expected.labels[places])[0])
    assert result.objective == pytest.approx(expected.objective)


def test_starting_rows_are_refused_where_they_would_be_ignored():
    table = planted(30)
    with pytest.raises(md.MixdistError, match='ablation="II"'):
        fit(table, 3, options={"init": table.head(3)})
