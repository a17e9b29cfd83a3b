"""Condensed and rectangular distances, at sizes around the edges of strips of 256 rows."""

import numpy as np
import pytest
from scipy.spatial.distance import squareform

import mixdist as md
from tests.algorithms.tables import planted

WEIGHTS = {"n1": 2.0, "o0": 0.5}
SIZES = [1, 2, 255, 256, 257, 600]


def table_for(measure, rows, seed=0):
    """Missing values anywhere, so that some pairs of rows share no column."""
    table = planted(rows, numeric=0 if measure == "udm" else 2, seed=seed)
    absent = np.random.default_rng(seed).random(table.shape) < 0.3
    absent[:2] = False
    return table.mask(absent)


def literal_distances(fitted_on, learned, a, b):
    """Gower's weighted mean of terms, or UDM's root, one column at a time."""
    power = 2 if learned.measure == "udm" else 1
    total, used = np.zeros((2, len(a), len(b)))
    for name in fitted_on:
        if fitted_on[name].dtype == float:
            span = fitted_on[name].max() - fitted_on[name].min()
            terms = abs(a[name].to_numpy()[:, None] - b[name].to_numpy()) / span
        else:
            levels = learned.levels(name)
            padded = np.pad(levels.to_numpy(), (0, 1), constant_values=np.nan)
            terms = padded[np.ix_(*(levels.index.get_indexer(rows[name]) for rows in (a, b)))]
        total += WEIGHTS.get(name, 1) * np.nan_to_num(terms) ** power
        used += WEIGHTS.get(name, 1) * ~np.isnan(terms)
    mean = total / np.where(used > 0, used, np.nan)
    return mean if power == 1 else np.sqrt(sum(WEIGHTS.get(name, 1) for name in fitted_on) * mean)


@pytest.mark.parametrize("rows", [9, *SIZES[2:]])
@pytest.mark.parametrize("measure", ["gower", "udm"])
def test_condensed(measure, rows):
    table = table_for(measure, rows)
    distances = md.dist(table, measure=measure, column_weights=WEIGHTS, n_jobs=3)
    expected = literal_distances(table, distances.learned, table, table)
    np.testing.assert_allclose(distances.condensed, squareform(expected, checks=False), atol=1e-14)


def test_condensed_of_one_row_and_of_two():
    table = planted(2, nominal=0, ordinal=0).assign(kind="a", size="s")
    assert md.dist(table, measure="gower").condensed.tolist() == [0.5]
    assert md.dist(table.head(1), measure="gower").condensed.shape == (0,)


@pytest.mark.parametrize("rows", SIZES)
@pytest.mark.parametrize("measure", ["gower", "udm"])
def test_rectangular(measure, rows):
    table, new = table_for(measure, 600), table_for(measure, rows, seed=1)
    learned = md.learn(table, measure=measure, column_weights=WEIGHTS)
    expected = literal_distances(table, learned, new, table)
    for others in SIZES:
        distances = learned.pairwise(new, table.head(others))
        np.testing.assert_allclose(distances, expected[:, :others], atol=1e-14)


def test_threads_do_not_change_a_bit():
    table = table_for("gower", 1300)
    one, three = (md.dist(table, measure="gower", n_jobs=n).condensed for n in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_a_distance_does_not_depend_on_the_batch_in_its_last_bit():
    table = table_for("gower", 600)
    learned = md.learn(table, measure="gower", column_weights={"n0": 0.3, "o1": 0.7, "x0": 0.1})
    alone = np.vstack([learned.pairwise(table.iloc[[i]], table) for i in range(8)])
    np.testing.assert_array_equal(alone, learned.pairwise(table, table)[:8])


def test_a_matrix_that_memory_cannot_hold_is_refused(monkeypatch):
    import psutil

    scarce = psutil.virtual_memory()._replace(available=10**8)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: scarce)
    with pytest.raises(md.MixdistError, match=r"10,000 rows would take 0\.4 GB"):
        md.dist(planted(10_000), measure="gower")
