"""Formulas that several measures share. A level table is (V, V), for a column of V levels."""

import numpy as np

from mixdist.arrays import Floats
from mixdist.stats.contingency import pairs_among


def mismatches(n_levels: int) -> Floats:
    """The level table that is 1 for two different levels, and 0 on the diagonal."""
    table = np.ones((n_levels, n_levels))
    np.fill_diagonal(table, 0)
    return table


def pairwise_sums(by_level: Floats) -> Floats:
    """The level table `by_level[a] + by_level[b]`, with 0 on the diagonal."""
    return np.asarray((by_level[:, None] + by_level) * mismatches(len(by_level)))


def pair_probability(counts: Floats, total: Floats | float) -> Floats:
    """The probability that two of `total` rows, drawn without replacement, are both in a cell."""
    pairs = pairs_among(np.asarray(total))
    return np.asarray(pairs_among(counts) / np.where(np.less(total, 2), np.inf, pairs))


def weight_between(counts: Floats, least: Floats, most: Floats, weights: Floats) -> Floats:
    """The sum of `weights` over the levels whose count is from `least` to `most`."""
    order = counts.argsort()
    rising, running = counts[order], np.append(0, weights[order].cumsum())
    return np.asarray(
        running[rising.searchsorted(most, "right")] - running[rising.searchsorted(least)]
    )


def differences(positions: Floats) -> Floats:
    """The level table of the absolute differences between `positions` (V,)."""
    return np.asarray(np.abs(positions[:, None] - positions))


def along_steps(steps: Floats) -> Floats:
    """The level table that adds up the `steps` (V - 1,) between adjacent levels."""
    return differences(np.append(0, steps.cumsum()))


def between_profiles(profiles: Floats, metric: str) -> Floats:
    """The level table of SciPy's `metric` between each level's row of `profiles`."""
    from scipy.spatial import distance

    return np.asarray(distance.cdist(profiles, profiles, metric))  # type: ignore[call-overload]
