"""Distinct rows against `np.unique`."""

import numpy as np
import pytest

from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.workers import Workers


def assert_as_unique(rows):
    cells = np.vstack([rows.codes, np.nan_to_num(rows.values, nan=np.inf)]).T
    expected, inverse = np.unique(cells, axis=0, return_inverse=True)
    firsts, numbers = distinct_rows(rows)
    np.testing.assert_array_equal(cells[firsts], expected)
    np.testing.assert_array_equal(numbers, inverse.ravel())


@pytest.mark.parametrize("length", [1, 2, 255, 256, 1500])
@pytest.mark.parametrize(
    ("n_levels", "numeric"),
    [([2], 0), ([3, 1, 4], 2), ([], 5), ([2] * 150, 0), ([9000] * 12, 1), ([5, 700, 2] * 9, 3)],
    ids=["one", "mixed", "numeric", "wide", "many levels", "uneven"],
)
def test_rows_that_differ_in_few_cells(n_levels, numeric, length):
    # Copies of three rows with about one cell changed stay tied until late columns.
    rng = np.random.default_rng(length)
    highs = np.array([*n_levels, *[3] * numeric])[:, None] + 1
    cells = rng.integers(highs, size=(len(highs), 3))[:, rng.integers(3, size=length)]
    changed = rng.random(cells.shape) < 1 / len(highs)
    cells = np.where(changed, rng.integers(highs, size=cells.shape), cells)
    values = np.array([-0.5, 0.0, 1e-300, np.nan])[cells[len(n_levels) :]]
    assert_as_unique(Rows.of(length, cells[: len(n_levels)], n_levels, values))


def test_rows_that_are_all_different():
    rng = np.random.default_rng(0)
    assert_as_unique(
        Rows.of(2000, rng.integers(6, size=(40, 2000)), [5] * 40, rng.random((2, 2000)))
    )


def test_rows_that_are_all_equal():
    assert_as_unique(Rows.of(50, np.ones((90, 50)), [3] * 90, np.full((2, 50), np.nan)))


def test_zero_has_no_sign():
    _, numbers = distinct_rows(Rows.of(3, values=[[0.0, 1.0, -0.0]]))
    assert numbers.tolist() == [0, 1, 0]


@pytest.mark.parametrize(("categorical", "numeric"), [(0, 1), (1, 0), (16, 4), (35, 9)])
@pytest.mark.parametrize("threads", [1, 3])
def test_compacting_in_place_keeps_the_chosen_rows(categorical, numeric, threads):
    rng, length = np.random.default_rng(0), 100_000
    codes = rng.integers(0, 900, (categorical, length), dtype=np.uint16)
    values, chosen = rng.random((numeric, length)), rng.permutation(length)[:70_001]
    rows = Rows(codes.copy(), np.full(categorical, 900), values.copy())
    kept = rows.compacted(chosen, Workers(threads))
    assert np.array_equal(kept.codes, codes[:, chosen])
    assert np.array_equal(kept.values, values[:, chosen])
