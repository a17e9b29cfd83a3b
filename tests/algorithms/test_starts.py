"""Starts are not shown, so each is judged by where the loop stands after one update."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import mixdist as md
from tests.algorithms.literal import Description, Loop, assert_same, best_unchosen, first_least
from tests.algorithms.tables import planted, weights_for

STARTS = ["k-means++", "random", "huang", "cao", "oriented"]


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("init", ["cao", "oriented"])
@pytest.mark.parametrize(
    ("name", "measure", "numeric", "options"),
    [
        ("kmd", "hamming", 0, {}),
        ("kmd", "udm", 0, {}),
        ("kpt", "hamming", 2, {"gamma": 0.1}),
        ("kms", "gower", 2, {}),
    ],
)
def test_deterministic_starts(name, measure, numeric, options, init, gaps):
    table = planted(numeric=numeric, gaps=gaps)
    description = Description(table, **({"weights": weights_for(table)} if gaps else {}))
    loop = Loop(getattr(description, name)(measure, **options), table, description.weights)
    algorithm = md.algorithm(name, init=init, max_iter=1, **options)
    result = md.fit(table, k=6, measure=measure, algorithm=algorithm, **description.keywords)
    assert_same(result, loop.run(getattr(loop, init)(6), max_iter=1))


def random_pairs(loop):
    shares = loop.weights / loop.weights.sum()
    for first, second in itertools.permutations(range(len(shares)), 2):
        yield (first, second), shares[first] * shares[second] / (1 - shares[first])


def plus_plus_pairs(loop):
    """With k = 2, the second row is the better of two candidates."""
    rows = range(len(loop.weights))
    for first in rows:
        near = loop.cost_from(first)
        chances = loop.weights * near / (loop.weights @ near)
        left = np.array([loop.weights @ np.minimum(near, loop.cost_from(i)) for i in rows])
        for pair in map(list, itertools.product(np.flatnonzero(chances), repeat=2)):
            chance = loop.weights[first] / loop.weights.sum() * chances[pair].prod()
            yield (first, pair[first_least(left[pair])]), chance


def huang_pairs(loop):
    shares = [np.bincount(cells.astype(int), loop.weights) for cells in loop.cells.T]
    invented = [
        (loop.cost(row), np.prod([p[a] / p.sum() for p, a in zip(shares, row, strict=True)]))
        for row in itertools.product(*(range(len(p)) for p in shares))
    ]
    for (to_first, p), (to_second, q) in itertools.product(invented, repeat=2):
        first = first_least(to_first)
        yield (first, best_unchosen(-to_second, [first])), p * q


@pytest.mark.parametrize(
    ("init", "pairs"),
    [("random", random_pairs), ("k-means++", plus_plus_pairs), ("huang", huang_pairs)],
)
def test_random_starts_have_their_distributions(init, pairs):
    table = pd.DataFrame(map(list, ["aaa", "aab", "bba", "bcc"]), columns=list("pqr"))
    counts = [9, 5, 3, 1]
    loop = Loop(Description(table).kmd("hamming"), table, counts)
    by_start, expected = Counter(), Counter()
    for pair, chance in pairs(loop):
        by_start[pair] += chance
    for pair, chance in by_start.items():
        expected[tuple(loop.run(pair, max_iter=1).labels)] += chance

    runs, algorithm = 150, md.algorithm("kmd", init=init, max_iter=1)
    keywords = {"k": 2, "algorithm": algorithm, "n_init": 1, "freq_weights": counts}
    seen = Counter(tuple(md.fit(table, seed=seed, **keywords).labels) for seed in range(runs))
    assert set(seen) <= set(expected)
    fit = chisquare([seen[key] for key in expected], [runs * p for p in expected.values()])
    assert fit.pvalue > 0.001


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("name", ["kmd", "kms"])
def test_starts_are_different_rows(name, init):
    # With empty="keep", a row that started two clusters would leave one of them empty.
    table = planted(60, nominal=2, ordinal=1, numeric=0)
    k = len(table.drop_duplicates())
    algorithm = md.algorithm(name, init=init, empty="keep")
    result = md.fit(table, k=k, algorithm=algorithm, n_init=1, weights=weights_for(table) ** 4)
    assert result.labels.nunique() == k
    assert result.objective == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_a_small_distant_cluster_in_a_large_table_is_found(seed):
    points = np.random.default_rng(seed).normal(size=(40_000, 2))
    points[:20_000, 1] += 10
    points[-3:, 1] += 2000
    algorithm = md.algorithm("kpt", scale=False, max_iter=1)
    table = pd.DataFrame(points, columns=["x", "y"])
    result = md.fit(table, k=3, algorithm=algorithm, n_init=1, seed=seed)
    assert np.flatnonzero(result.labels == 2).tolist() == [39_997, 39_998, 39_999]


def test_enough_rows_are_drawn_when_two_hold_nearly_all_the_weight():
    table = planted(4000)
    weights = np.append([1e12, 1e12], np.ones(len(table) - 2))
    algorithm = md.algorithm("kpt", empty="keep", max_iter=1)
    assert md.fit(table, k=30, algorithm=algorithm, weights=weights).labels.nunique() == 30


@pytest.mark.parametrize("init", ["k-means++", "random", "huang"])
def test_the_best_of_many_starts_is_the_optimum(init):
    table = planted(14, nominal=4, ordinal=0, numeric=0, seed=5)
    cells = table.to_numpy()
    centers = np.array(list(itertools.product(*(table[name].unique() for name in table))))
    costs = (centers[:, None] != cells).sum(axis=2)
    optimum = np.minimum(costs[:, None], costs).sum(axis=2).min()

    def objective(n_init, seed):
        algorithm = md.algorithm("kmd", init=init)
        return md.fit(table, k=2, algorithm=algorithm, n_init=n_init, seed=seed).objective

    assert max(objective(1, seed) for seed in range(8)) > optimum
    assert objective(60, 0) == optimum
