"""Published partitions, scikit-learn's k-means, and small cases worked by hand."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import mixdist as md
from tests.algorithms.literal import Description, Points
from tests.algorithms.tables import first_rows, planted, weights_for


@pytest.mark.parametrize("center", ["mode", "best"])
def test_kmd_with_udm_gives_the_published_partition_of_mammographic_mass(center):
    """Zhang and Cheung (2022), IEEE Transactions on Cybernetics 52(2), 758-771."""
    table = md.datasets.load("mammographic_mass", truth=True).drop(columns="age")
    table = table[~table["bi_rads"].isin([0, 55])]
    assert len(table) == 824
    algorithm = md.algorithm("kmd", center=center, init="random", empty="keep")
    keywords = {"k": 2, "measure": "udm", "algorithm": algorithm, "truth": "class", "n_init": 1}
    scores = Counter(
        tuple(md.fit(table, seed=seed, **keywords).score().round(3)) for seed in range(20)
    )
    assert scores.most_common(1)[0][0] == (0.837, 0.455, 0.359)


@pytest.mark.parametrize("name", ["kmd", "kpt"])
def test_modes_and_objective_by_hand(name):
    rows = ["000", "001", "010", "101", "211", "210", "211", "111"]
    table = pd.DataFrame(map(list, rows), columns=list("abc"))
    algorithm = md.algorithm(name, init=table.iloc[[0, 4]])
    result = md.fit(table, nominal=list("abc"), algorithm=algorithm)

    assert result.labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    assert ["".join(center) for center in result.centers.to_numpy()] == ["000", "211"]
    assert result.objective == (1 + 1 + 2) + (1 + 0 + 1)


def test_best_and_mode_differ_on_an_ordinal_column():
    table = pd.DataFrame({"grade": [1, 1, 1, 2, 2, 3, 3]})
    found = {}
    for center in ["mode", "best"]:
        algorithm = md.algorithm("kmd", center=center)
        result = md.fit(table, k=1, ordinal="grade", measure="gower", algorithm=algorithm)
        found[center] = result.centers.loc[0, "grade"], result.objective
    assert found == {"mode": (1, 3.0), "best": (2, 2.5)}


@pytest.mark.parametrize("keyword", ["freq_weights", "weights"])
def test_the_lower_median_is_taken_at_exactly_half_of_the_weight(keyword):
    table = pd.DataFrame({"x": [0.0, 1.0, 2.0, 16.0]})
    result = md.fit(table, k=1, measure="gower", algorithm="kmd", **{keyword: [1, 2, 4, 7]})
    assert result.centers.loc[0, "x"] == 2


def test_a_median_center_is_one_of_the_tables_own_values():
    table = pd.DataFrame({"age": [0, 1, 2, 27, 49]})
    result = md.fit(table, k=5, measure="gower", algorithm="kmd")
    assert sorted(result.centers["age"]) == [0, 1, 2, 27, 49]


def evenly_split(ratio):
    """Two rows of equal total weight: many light copies of one, and fewer heavy of the other."""
    heavy = 20_000 // ratio
    copies = [ratio * heavy, heavy]
    table = pd.DataFrame({"side": np.repeat(["a", "b"], copies), "x": np.repeat([0, 1], copies)})
    return md.fit(table, k=1, algorithm="kmd", weights=np.repeat([1, ratio], copies))


def test_levels_of_equal_sampling_weight_tie_in_a_long_table():
    assert [evenly_split(ratio).centers.loc[0, "side"] for ratio in range(2, 10)] == ["a"] * 8


def test_a_binned_median_lies_between_halves_of_equal_sampling_weight():
    assert [evenly_split(ratio).centers.loc[0, "x"] for ratio in range(2, 10)] == [0.5] * 8


def assert_is_kmeans(result, coordinates, weights=None):
    start = coordinates[: result.k]
    peer = KMeans(result.k, init=start, n_init=1, tol=0).fit(coordinates, sample_weight=weights)
    assert adjusted_rand_score(peer.labels_, result.labels) == 1
    assert result.objective == pytest.approx(peer.inertia_)


def coordinates_of(description, measure):
    parts = []
    for column in description.kms(measure):
        cells = column.read(description.table)
        is_points = isinstance(column, Points)
        parts.append(column.points[cells.astype(int)] if is_points else column.factor**0.5 * cells)
    return np.column_stack(parts)


@pytest.mark.parametrize("k", [3, 12])
@pytest.mark.parametrize("measure", ["gower", "emd"])
def test_kms_is_kmeans_on_coordinates(measure, k):
    table = planted(400)
    description = Description(table, weights=weights_for(table))
    algorithm = md.algorithm("kms", init=table.head(k))
    result = md.fit(table, measure=measure, algorithm=algorithm, **description.keywords)
    assert_is_kmeans(result, coordinates_of(description, measure), description.weights)


def test_kms_clips_a_level_table_that_no_points_have(monkeypatch):
    # The ends are 3 apart, and each is 1 or 1.2 from the middle: no triangle has such sides.
    squared = np.array([[0.3, 1, 9], [1, 0.1, 1.44], [9, 1.44, 0.2]])
    registry = md.measures.definition.MEASURES
    monkeypatch.setattr(registry, "_by_name", dict(registry._by_name))

    @md.register_measure("bent", needs="counts", combine="mean")
    def bent(column):
        return squared * column.shares.max()

    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(list("abc"), (300, 8)), columns=list("pqrstuvw"))
    centering = np.eye(3) - 1 / 3
    values, vectors = np.linalg.eigh(-centering @ (squared * (1 - np.eye(3))) @ centering / 2)
    assert values[0] < -0.1
    line = pd.Series(vectors[:, -1] * values[-1] ** 0.5, list("abc"))
    coordinates = table.apply(lambda x: x.map(line) * x.value_counts(normalize=True).max() ** 0.5)

    result = md.fit(table, measure="bent", algorithm=md.algorithm("kms", init=table.head(4)))
    assert_is_kmeans(result, coordinates.to_numpy())


@pytest.mark.parametrize("scale", [True, False])
def test_kpt_on_numbers_alone_is_kmeans(scale):
    table = planted(400, nominal=0, ordinal=0, numeric=3)
    result = md.fit(table, algorithm=md.algorithm("kpt", scale=scale, init=table.head(5)))
    assert result.measure is None
    assert_is_kmeans(result, (table / (table.max() - table.min()) if scale else table).to_numpy())


@pytest.mark.parametrize("name", ["kmd", "kms"])
def test_numbers_are_binned_by_rank_and_centered_on_medians(name):
    table = planted(300, gaps=0.1)
    binned = table.copy()
    for x in ["x0", "x1"]:
        binned[x] = np.floor(8 * (table[x].rank() - 0.5) / table[x].count())
    starts = first_rows(binned, 4).index

    def fit(rows, **keywords):
        algorithm = md.algorithm(name, init=rows.loc[starts])
        return md.fit(rows, measure="udm", algorithm=algorithm, **keywords)

    result, expected = fit(table), fit(binned, ordinal=["x0", "x1"])
    pd.testing.assert_series_equal(result.labels, expected.labels)
    assert result.objective == pytest.approx(expected.objective)
    medians = table[["x0", "x1"]].groupby(result.labels).median()
    np.testing.assert_allclose(result.centers[["x0", "x1"]], medians)
