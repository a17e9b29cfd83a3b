"""Pair counts against `pd.crosstab`, and their determinants against the definition."""

import itertools

import numpy as np
import pandas as pd
import pytest

from mixdist.engine.counting import count_pairs, net_concordance
from mixdist.engine.rows import Rows
from mixdist.workers import Workers


def random_rows(length, n_levels, missing):
    rng = np.random.default_rng(0)
    codes = [
        rng.integers(size + (missing and r % 2), size=length) for r, size in enumerate(n_levels)
    ]
    return Rows.of(length, codes, n_levels), rng.integers(0, 9, length) / 4


def blocks_of(joint, n_levels):
    edges = np.cumsum(n_levels)[:-1]
    return [np.split(band, edges, axis=1) for band in np.split(joint, edges)]


@pytest.mark.parametrize(
    ("length", "missing"), [(1, False), (200, True), (5000, False), (5000, True)]
)
def test_pair_counts(length, missing):
    n_levels = [2, 3, 1, 40]
    rows, weights = random_rows(length, n_levels, missing)
    tables = blocks_of(count_pairs(rows, weights, Workers()), n_levels)
    for r, s in itertools.combinations_with_replacement(range(len(n_levels)), 2):
        expected = pd.crosstab(rows.codes[r], rows.codes[s], weights, aggfunc="sum")
        expected = expected.reindex(index=range(n_levels[r]), columns=range(n_levels[s])).fillna(0)
        np.testing.assert_array_equal(tables[r][s], expected)
        np.testing.assert_array_equal(tables[s][r], expected.T)


def test_pair_counts_of_fused_columns_on_threads():
    n_levels = [2, 2, 3, 2, 2, 2, 4, 3, 2, 7, 2, 5, 2, 2]
    rows, weights = random_rows(60_000, n_levels, missing=True)
    indicators = np.vstack(
        [
            codes == np.arange(size)[:, None]
            for codes, size in zip(rows.codes, n_levels, strict=True)
        ]
    )
    expected = (indicators * weights) @ indicators.T
    np.testing.assert_array_equal(count_pairs(rows, weights, Workers(3)), expected)


@pytest.mark.parametrize("length", [15, 400])
def test_net_concordance(length):
    n_levels, signed = np.array([4, 2, 6, 4, 3]), np.array([True, False, True, True, False])
    joint = count_pairs(*random_rows(length, n_levels, missing=True), Workers())
    net, tables = net_concordance(joint, n_levels, signed, Workers()), blocks_of(joint, n_levels)
    for r, s in itertools.permutations(range(len(n_levels)), 2):
        q = tables[r][s]
        determinants = [
            q[a, g] * q[b, u] - q[a, u] * q[b, g]
            for a, b in itertools.combinations(range(n_levels[r]), 2)
            for g, u in itertools.combinations(range(n_levels[s]), 2)
        ]
        expected = abs(sum(determinants)) if signed[r] and signed[s] else np.abs(determinants).sum()
        assert net[r, s] == expected
