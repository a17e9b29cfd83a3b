"""Published partitions and small cases worked by hand, for the algorithms that weight columns."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixdist as md


@pytest.mark.parametrize(
    ("name", "measure", "options", "published"),
    [
        ("kmd", "ebdm", {"center": "mode"}, (0.807, 0.376, 0.305)),
        ("wkm", "udm", {"center": "mode", "smoothing": 0}, (0.830, 0.435, 0.364)),
        ("woc", "hamming", {"update": "online"}, (0.829, 0.432, 0.344)),
        ("woc", "udm", {"update": "online"}, (0.831, 0.438, 0.349)),
    ],
)
def test_the_published_partitions_of_mammographic_mass(name, measure, options, published):
    """CA, ARI and NMI in Zhang and Cheung (2022), IEEE Transactions on Cybernetics 52(2)."""
    table = md.datasets.load("mammographic_mass", truth=True).drop(columns="age")
    table = table[~table["bi_rads"].isin([0, 55])]
    algorithm = md.algorithm(name, init="random", empty="keep", **options)
    keywords = {"k": 2, "measure": measure, "algorithm": algorithm, "truth": "class", "n_init": 1}
    scores = Counter(
        tuple(md.fit(table, seed=seed, **keywords).score().round(3)) for seed in range(20)
    )
    assert scores.most_common(1)[0][0] == published


def halves(name, rows="000 001 010 101 211 210 211 111", **options):
    """One update from the first and second half of the rows, each starting at its first."""
    table = pd.DataFrame(map(list, rows.split())).add_prefix("c")
    algorithm = md.algorithm(name, init=table.iloc[[0, len(table) // 2]], max_iter=1, **options)
    return md.fit(table, nominal=list(table), algorithm=algorithm)


@pytest.mark.parametrize(
    ("name", "options", "detail", "expected"),
    [
        ("wkm", {"smoothing": 0}, "weights", [3 / 11, 6 / 11, 2 / 11]),
        ("mwkm", {}, "mismatch_weights", [[3 / 8, 3 / 8, 1 / 4], [1 / 4, 1 / 2, 1 / 4]]),
        ("mwkm", {}, "match_weights", [[3 / 10, 3 / 10, 2 / 5], [5 / 14, 2 / 7, 5 / 14]]),
        ("cil", {}, "weights", [0.352865, 0.323568, 0.323568]),
    ],
)
def test_one_update_by_hand(name, options, detail, expected):
    assert_allclose(halves(name, **options).details[detail], expected, atol=1e-6)


def test_one_update_after_which_the_second_cluster_is_the_larger():
    result = halves("wkm", scope="cluster", smoothing=0)
    assert result.labels.tolist() == [1, 1, 0, 1, 0, 0, 0, 0]
    assert_allclose(result.details["weights"], [[0, 1, 0], [2 / 5, 2 / 5, 1 / 5]])


def test_the_weights_of_woc_by_hand():
    result = halves("woc")
    expected = [[15 / 34, 15 / 34, 2 / 17], [15 / 44, 6 / 11, 5 / 44]]
    assert_allclose(result.details["weights"].loc[result.labels[[0, 4]]], expected)


def test_the_bandwidths_of_scc_by_hand():
    result = halves("scc")
    assert_allclose(result.details["bandwidths"][result.labels[[0, 4]]], [1, 3 / 11])


@pytest.mark.parametrize("update", ["batch", "online"])
def test_the_expected_entropy_by_hand(update):
    result = halves("ecc", update=update)
    assert result.labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    assert result.objective == pytest.approx(1.471244, abs=1e-6)


def test_unsmoothed_weights_of_pure_columns():
    assert halves("wkm", "00 00 11 11", smoothing=0).details["weights"].tolist() == [0.5, 0.5]
    one_pure = halves("wkm", "000 001 010 122 122 122", smoothing=0)
    assert one_pure.details["weights"].tolist() == [0, 0.5, 0.5]


def test_woc_keeps_its_weights_when_no_row_is_outside():
    table = pd.DataFrame({"a": list("xxy"), "b": list("pqq"), "c": [0.1, 0.4, 2.0]})
    assert_allclose(md.fit(table, k=1, algorithm="woc").details["weights"], 1 / 3)


@pytest.mark.parametrize("update", ["batch", "online"])
def test_woc_where_no_cluster_has_any_deviation(update):
    """Between two single rows, every column is wholly apart and wholly compact."""
    table = pd.DataFrame({"a": ["x", "y"], "b": [0.1, 0.7], "c": [5.0, 3.0]})
    result = md.fit(table, k=2, algorithm=md.algorithm("woc", update=update))
    assert_allclose(result.details["weights"], 1 / 3)


def test_woc_gives_no_weight_to_a_column_that_is_the_same_inside_and_outside():
    x = [0.1, 0.3, 0.8]
    table = pd.DataFrame({"a": np.repeat(["p", "q"], 3), "b": list("uvw") * 2, "x": x + x})
    result = md.fit(table, algorithm=md.algorithm("woc", init=table.iloc[[1, 4]]))
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert_allclose(result.details["weights"], [[1, 0, 0], [1, 0, 0]], atol=1e-7)
