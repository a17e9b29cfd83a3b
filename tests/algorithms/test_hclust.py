"""hclust, against SciPy's linkage on the table's own rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

import mixdist as md
from tests.algorithms.matrices import square
from tests.algorithms.tables import counts_for, planted, weights_for

LINKAGES = ["average", "complete", "single", "weighted", "ward", "centroid", "median"]


def fit(table, k, linkage="average", **keywords):
    return md.fit(table, k=k, algorithm=md.algorithm("hclust", linkage=linkage), **keywords)


def cut(merges, k):
    """The groups after all but the last k - 1 merges, numbered by first appearance."""
    labels = np.arange(len(merges) + 1)
    for name, pair in enumerate(merges[: len(labels) - k, :2], len(labels)):
        labels[np.isin(labels, pair)] = name
    return pd.factorize(labels)[0]


@pytest.mark.parametrize("repeated", [False, True])
@pytest.mark.parametrize("measure", ["gower", "emd"])
@pytest.mark.parametrize("linkage", LINKAGES)
def test_heights_and_cuts(linkage, measure, repeated):
    table = planted(60)
    if repeated:
        table = table.loc[table.index.repeat(counts_for(table))]
    distances = md.dist(table, measure=measure).condensed
    if measure == "gower" and linkage in ("ward", "centroid", "median"):
        distances = np.sqrt(distances)
    expected = hierarchy.linkage(distances, linkage)
    result = fit(table, 4, linkage, measure=measure)
    tree = result.details["tree"]

    assert hierarchy.is_valid_linkage(np.asarray(tree))
    assert_allclose(tree.linkage[:, 2], expected[-59:, 2])
    assert tree.linkage[-1, 3] == 60
    assert tree.cut(4).equals(result.labels)
    for k in [1, 2, 4, 17, 60]:
        assert_array_equal(tree.cut(k).factorize()[0], cut(expected, k))
        assert tree.cut(k).value_counts().sort_index().is_monotonic_decreasing


def test_ward_adds_least_to_the_weighted_sum_within_clusters():
    table = planted(14, gaps=0.2)
    weights = weights_for(table) / weights_for(table).mean()
    tree = fit(table, 2, "ward", weights=weights).details["tree"]
    products = square(table, "gower") * np.outer(weights, weights)

    def within(labels):
        members = [labels == j for j in set(labels)]
        return sum(products[m][:, m].sum() / (2 * weights[m].sum()) for m in members)

    for k in range(14, 1, -1):
        before, after = (tree.cut(each).to_numpy(dtype=int) for each in (k, k - 1))
        merged = [within(np.where(before == a, b, before)) for a in range(k) for b in range(a)]
        assert within(after) == pytest.approx(min(merged))
        assert tree.linkage[14 - k, 2] ** 2 == pytest.approx(2 * (within(after) - within(before)))


@pytest.mark.parametrize("linkage", LINKAGES)
def test_tied_heights_still_give_k_clusters(linkage):
    table = pd.DataFrame({"town": pd.Categorical(list("abcdefghh"))})
    assert fit(table, 3, linkage).labels.nunique() == 3


@pytest.mark.parametrize("linkage", ["average", "ward", "centroid"])
def test_a_weighted_tree_full_of_ties_is_valid(linkage):
    table = planted(300, numeric=0)
    merges = fit(table, 3, linkage, measure="hamming", freq_weights=counts_for(table)).details[
        "linkage"
    ]
    assert hierarchy.is_valid_linkage(merges)
    assert linkage == "centroid" or hierarchy.is_monotonic(merges)


@pytest.mark.parametrize("linkage", ["ward", "centroid"])
def test_a_weighted_tree_that_is_built_in_several_stretches(linkage):
    """Equal counts scale Ward's heights, and leave the centroids where they are."""
    table = planted(3000, nominal=0, ordinal=0)
    merges = fit(table, 30, linkage, measure="heom", freq_weights=[4] * 3000).details["linkage"]
    expected = hierarchy.linkage(table / np.ptp(table, axis=0), linkage)
    assert_allclose(merges[:, 2:], expected[:, 2:] * [2 if linkage == "ward" else 1, 1])


def test_a_new_row_joins_its_nearest_row():
    table = planted(400)
    known, new = table[:300], table[300:]
    result = fit(known, 9, "ward")
    nearest = md.learn(known, measure="gower").pairwise(new, known).argmin(axis=1)
    assert_array_equal(result.predict(new), result.labels.iloc[nearest])
    assert result.predict(known).equals(result.labels)


def test_a_row_that_took_no_part_is_no_leaf():
    table = planted(20).reindex([*range(20), -1])
    tree = fit(table, 2).details["tree"]
    assert sorted(tree.leaves.dropna()) == list(range(20))
    assert tree.cut(3).isna().tolist() == [False] * 20 + [True]


@pytest.mark.parametrize("k", [0, 21, 2.5, "3"])
def test_a_cut_that_cannot_be_made(k):
    with pytest.raises(md.MixdistError):
        fit(planted(20), 2).details["tree"].cut(k)
