"""Pieces of mathematics that several measures share."""

import numpy as np

from mixdist.arrays import Floats
from mixdist.stats.contingency import pairs_among


def mismatches(size: int) -> Floats:
    """1 for any two different levels."""
    table = np.ones((size, size))
    np.fill_diagonal(table, 0)
    return table


def sums_of_two(by_level: Floats) -> Floats:
    """The level table that adds two different levels' values."""
    return np.asarray((by_level[:, None] + by_level) * mismatches(len(by_level)))


def chance_of_two(counts: Floats, total: Floats | float) -> Floats:
    """The chance that two different rows both fall among `counts` of `total`."""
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
    """The level table of levels that lie on a line."""
    return np.asarray(np.abs(positions[:, None] - positions))


def along_steps(steps: Floats) -> Floats:
    """The level table that adds up the steps between neighbouring levels."""
    return differences(np.append(0, steps.cumsum()))


def between_profiles(profiles: Floats, metric: str) -> Floats:
    """The level table of SciPy's `metric` between each level's row of `profiles`."""
    from scipy.spatial import distance

    return np.asarray(distance.cdist(profiles, profiles, metric))  # type: ignore[call-overload]
