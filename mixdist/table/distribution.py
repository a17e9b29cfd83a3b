"""The empirical distribution of a numeric column, exact or as a quantile sketch."""

import numpy as np

from mixdist.arrays import Bools, Floats
from mixdist.stats.sample_sizes import QUANTILES

_FEW_ROWS = 5  # the usual minimum cell count in disclosure control
_MANY_VALUES = 200  # more than any rating, count or age takes

Distribution = tuple[Floats, Floats]  # m distinct values in ascending order, and their m weights


def distribution_of(values: Floats, weights: Floats | None) -> Distribution:
    """The distribution of `values` (n,), without those that are missing or have weight 0."""
    if weights is None:
        ordered = np.sort(values)
    else:
        values = values if weights.all() else np.where(weights > 0, values, np.nan)
        order = values.argsort()
        ordered, weights = values.take(order), weights.take(order)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    is_new = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    if is_new.all():
        return ordered, np.ones(len(ordered)) if weights is None else weights[: len(ordered)]
    firsts = np.flatnonzero(is_new)
    if weights is None:
        return ordered[firsts], np.diff(firsts, append=len(ordered)).astype(float)
    return ordered[firsts], np.add.reduceat(weights[: len(ordered)], firsts)


def quantile_sketch(values: Floats, weights: Floats) -> Distribution:
    """A distribution reduced to at most QUANTILES values, its minimum and maximum among them."""
    if len(values) <= QUANTILES:
        return values, weights
    cumulative = weights.cumsum()
    ends = cumulative.searchsorted(np.linspace(0, cumulative[-1], QUANTILES - 3)[1:-1])
    firsts = np.union1d([0, 1, len(values) - 1], np.minimum(ends + 1, len(values) - 1))
    totals = np.add.reduceat(weights, firsts)
    middles = cumulative.searchsorted(totals.cumsum() - totals / 2)
    middles[[0, -1]] = 0, len(values) - 1
    return values[middles], totals


def is_individual(values: Floats, weights: Floats) -> Bools:
    """A mask of the values that could identify a person, as a salary can. No model keeps them."""
    return np.asarray((weights < _FEW_ROWS) | (len(values) > _MANY_VALUES))


def skew_sign(values: Floats, weights: Floats) -> int:
    """The sign of the skewness, or 0 for a column that is symmetric but for rounding.

    A value on the edge between two bins goes that way, so that negating a column mirrors its bins.
    """
    p, scaled = weights / weights.sum(), (values - values[0]) / (values[-1] - values[0] or 1)
    scaled -= np.einsum("i,i", p, scaled)
    cubes = p * scaled * scaled * scaled
    return int(np.sign(cubes.sum())) if abs(cubes.sum()) > 1e-9 * np.abs(cubes).sum() else 0
