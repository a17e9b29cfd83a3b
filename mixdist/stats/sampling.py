"""Seeded samples of weighted rows."""

import numpy as np

from mixdist.arrays import Floats, Ints


def pps_sample(
    weights: Floats, size: int, rng: np.random.Generator, importance: Floats | None = None
) -> tuple[Ints, Floats]:
    """A sample with probability proportional to size: positions, and weights that stand for all.

    It has at most `size` rows, and all of them if there are no more. One row is drawn from each of
    `size` equal steps through the running `importance`, which is by default the weight. With rows
    in canonical order, that stratifies the sample by the table's patterns.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    if importance is None:
        importance = weights
    running = importance.cumsum()
    step = running[-1] / size
    drawn = np.searchsorted(running[:-1], (np.arange(size) + rng.random(size)) * step, "right")
    rows, hits = np.unique(drawn, return_counts=True)
    return rows, hits * step * weights[rows] / importance[rows]


def defensive_sample(weights: Floats, size: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """A `pps_sample` drawn half by weight and half evenly, so a few heavy rows cannot fill it."""
    return pps_sample(weights, size, rng, weights / weights.sum() + 1 / len(weights))
