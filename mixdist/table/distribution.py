"""The distinct values of a numeric column with their weights, in full or in outline."""

import numpy as np

from mixdist.arrays import Bools, Floats
from mixdist.stats.sample_sizes import QUANTILES

_FEW_ROWS = 5  # the usual least count for a cell that is published
_MANY_VALUES = 200  # more than any rating, count or age takes

Distribution = tuple[Floats, Floats]


def distribution_of(values: Floats, weights: Floats | None) -> Distribution:
    """The distinct values of positive weight, rising, and the weight of each."""
    if weights is None:
        rising = np.sort(values)
    else:
        values = values if weights.all() else np.where(weights > 0, values, np.nan)
        order = values.argsort()
        rising, weights = values.take(order), weights.take(order)
    rising = rising[: rising.searchsorted(np.nan)]
    is_new = np.ones(len(rising), dtype=bool)
    np.not_equal(rising[1:], rising[:-1], out=is_new[1:])
    if is_new.all():
        return rising, np.ones(len(rising)) if weights is None else weights[: len(rising)]
    firsts = np.flatnonzero(is_new)
    if weights is None:
        return rising[firsts], np.diff(firsts, append=len(rising)).astype(float)
    return rising[firsts], np.add.reduceat(weights[: len(rising)], firsts)


def quantile_sketch(rising: Floats, weights: Floats) -> Distribution:
    """At most QUANTILES of the distinct values, both ends included, with the weight near each."""
    if len(rising) <= QUANTILES:
        return rising, weights
    running = weights.cumsum()
    ends = running.searchsorted(np.linspace(0, running[-1], QUANTILES - 3)[1:-1])
    firsts = np.unique(
        np.concatenate([[0, 1, len(rising) - 1], np.minimum(ends + 1, len(rising) - 1)])
    )
    totals = np.add.reduceat(weights, firsts)
    middles = running.searchsorted(totals.cumsum() - totals / 2)
    middles[[0, -1]] = 0, len(rising) - 1
    return rising[middles], totals


def is_individual(rising: Floats, weights: Floats) -> Bools:
    """Which values may point to a person, as a salary does, so that no model should keep them."""
    return np.asarray((weights < _FEW_ROWS) | (len(rising) > _MANY_VALUES))


def skew_sign(rising: Floats, weights: Floats) -> int:
    """The sign of the skewness, or 0 for a column that is symmetric but for rounding.

    A value on the edge between two bins goes that way, so that negating a column mirrors its bins.
    """
    shares, scaled = weights / weights.sum(), (rising - rising[0]) / (rising[-1] - rising[0] or 1)
    scaled -= np.einsum("i,i", shares, scaled)
    cubes = shares * scaled * scaled * scaled
    return int(np.sign(cubes.sum())) if abs(cubes.sum()) > 1e-9 * np.abs(cubes).sum() else 0
