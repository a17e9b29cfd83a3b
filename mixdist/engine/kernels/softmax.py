"""The softmax over the clusters, and the kernel of `SoftmaxCosts`."""

from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels import CostArrays, RowArrays, lanes
from mixdist.engine.kernels.compiling import inline, kernel
from mixdist.engine.kernels.lookups import keep_cheaper, row_costs
from mixdist.engine.layout import LANES


@inline
def exponentiate(batch: Floats, t: Any) -> tuple[float, float]:
    """Replace each x of `batch[t]` by exp(least - x). Returns the least x, and the new sum."""
    least = np.inf
    for j in range(0, batch.shape[1], LANES):
        lowest = lanes.least(lanes.load(batch, t, j))
        least = lowest if lowest < least else least
    sums = lanes.full(0.0)
    for j in range(0, batch.shape[1], LANES):
        odds = lanes.exp_minus(lanes.load(batch, t, j) - lanes.full(least))
        lanes.store(batch, t, j, odds)
        sums = sums + odds
    return least, lanes.total(sums)


@kernel
def assign_softmax(
    levels: tuple[RowArrays, CostArrays],
    numeric: tuple[RowArrays, CostArrays],
    finish: tuple[bool, float],
    span: tuple[int, int],
    batch: Floats,  # (rows at a time, k_pad): left holding the costs of the last batch
    labels: Ints,
    least: Floats,
) -> None:
    """Set `labels` and `least` (n,) for the rows of `span`, one batch of rows at a time.

    Each step is a loop of its own, so that the processor overlaps the work of several rows.
    """
    root, share = finish
    for first in range(span[0], span[1], len(batch)):
        count = np.uint64(span[1] - first if span[1] - first < len(batch) else len(batch))
        for t in range(count):
            for j in range(0, batch.shape[1], LANES):
                distance = row_costs(numeric[0], np.uint64(first) + t, numeric[1], j)
                distance = lanes.root(distance) if root else distance
                lanes.store(batch, t, j, distance * lanes.full(0.5))
        for t in range(count):
            least[np.uint64(first) + t] = share / exponentiate(batch, t)[1]
        for t in range(count):
            i = np.uint64(first) + t
            best, label = np.inf, 0
            for j in range(0, batch.shape[1], LANES):
                softmax = lanes.load(batch, t, j) * lanes.full(least[i])
                costs = row_costs(levels[0], i, levels[1], j) - softmax
                lanes.store(batch, t, j, costs)
                best, label = keep_cheaper(costs, j, best, label)
            labels[i], least[i] = label, best
