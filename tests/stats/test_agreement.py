"""CA, ARI and NMI, through `score`."""

import itertools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import mixdist as md


def clustered_as(clusters, **keywords):
    """A result whose clusters are the given ones."""
    table = pd.DataFrame({"cluster": clusters})
    return md.fit(table, nominal="cluster", k=len(set(clusters)), algorithm="kmd", **keywords)


def test_values_by_hand():
    result, classes = clustered_as([0, 0, 1, 1, 1, 1, 1, 1]), [0, 0, 0, 1, 1, 1, 2, 2]
    expected = {"ca": 0.625, "ari": 2 / 15, "nmi": 0.414873}
    assert result.score(classes).to_dict() == pytest.approx(expected, abs=1e-6)
    assert result.score(classes, average="arithmetic")["nmi"] == pytest.approx(0.393598, abs=1e-6)


@pytest.mark.parametrize(("n_classes", "k"), [(2, 2), (3, 5), (5, 3), (1, 3)])
def test_against_scikit_learn_and_every_matching(n_classes, k):
    rng = np.random.default_rng(0)
    classes = rng.integers(n_classes, size=200)
    clusters = np.where(rng.random(200) < 0.4, classes % k, rng.integers(k, size=200))
    matchings = itertools.permutations(range(max(k, n_classes)))
    expected = [
        max((np.array(match)[clusters] == classes).mean() for match in matchings),
        adjusted_rand_score(classes, clusters),
        normalized_mutual_info_score(classes, clusters, average_method="geometric"),
    ]
    np.testing.assert_allclose(clustered_as(clusters).score(classes), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("k", "classes", "expected"),
    [(1, "aaaa", [1, 1, 1]), (1, "aaab", [0.75, 0, 0]), (4, "abcd", [1, 1, 1])],
)
def test_partitions_with_one_group_or_no_pairs(k, classes, expected):
    result = md.fit(pd.DataFrame({"x": [0.0, 1.0, 3.0, 7.0]}), k=k)
    assert result.score(list(classes)).tolist() == pytest.approx(expected)


def test_large_counts_do_not_overflow():
    counts = [4 * 10**11, 10**11, 2 * 10**11, 7 * 10**11]

    def pairs(*sizes):
        return sum(n * (n - 1) // 2 for n in sizes)

    a, b, c, d = counts
    by_cluster, by_class = pairs(a + b, c + d), pairs(a + c, b + d)
    chance = Fraction(by_cluster * by_class, pairs(sum(counts)))
    ari = (pairs(*counts) - chance) / (Fraction(by_cluster + by_class, 2) - chance)
    few = [np.repeat(labels, [4, 1, 2, 7]) for labels in ([0, 0, 1, 1], [0, 1, 0, 1])]
    nmi = normalized_mutual_info_score(*few, average_method="geometric")

    scores = clustered_as([0, 0, 1, 1], freq_weights=counts).score([0, 1, 0, 1])
    assert scores.tolist() == pytest.approx([11 / 14, float(ari), nmi], rel=1e-10)


def test_more_cells_than_a_short_integer_holds():
    clusters = np.arange(1000) % 200
    classes = np.arange(1000) // 2 % 250
    ari = clustered_as(clusters, n_init=1).score(classes)["ari"]
    assert ari == pytest.approx(adjusted_rand_score(classes, clusters))


def test_rows_with_no_class_or_no_weight_are_not_scored():
    result = clustered_as([0, 0, 1, 1, 0, 1], weights=[1, 1, 1, 1, 1, 0])
    assert result.score(["a", "a", "b", "b", None, "a"]).tolist() == pytest.approx([1, 1, 1])
