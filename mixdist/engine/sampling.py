"""Seeded samples of weighted rows."""

import numpy as np

from mixdist.arrays import Floats, Ints


def thin(
    weights: Floats, size: int, rng: np.random.Generator, importance: Floats | None = None
) -> tuple[Ints, Floats]:
    """At most `size` rows, with weights that stand for all of them. Few rows are all kept.

    Rows are drawn at even steps through their running `importance`, by default their weight.
    In canonical order, that spreads the sample over the table's patterns.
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
