"""Costs that pass through exp(-x), shared out among the clusters."""

import math
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels import lanes
from mixdist.engine.kernels.compiling import inline, kernel
from mixdist.engine.kernels.pricing import CostArrays, RowArrays, keep_cheaper, row_costs
from mixdist.engine.layout import LANES


@inline
def decay_from_least(lines: Floats, line: Any) -> tuple[float, float]:
    """Replace each x of a line by exp(least - x). Returns the least, and the new sum."""
    least = np.inf
    for j in range(0, lines.shape[1], LANES):
        lowest = lanes.least(lanes.load(lines, line, j))
        least = lowest if lowest < least else least
    sums = lanes.full(0.0)
    for j in range(0, lines.shape[1], LANES):
        decayed = lanes.decay(lanes.load(lines, line, j) - lanes.full(least))
        lanes.store(lines, line, j, decayed)
        sums = sums + decayed
    return least, lanes.total(sums)


@kernel
def assign_softmax(
    levels: tuple[RowArrays, CostArrays],
    numeric: tuple[RowArrays, CostArrays],
    finish: tuple[bool, float],
    span: tuple[int, int],
    lines: Floats,
    labels: Ints,
    least: Floats,
) -> None:
    """Assign the rows of `span` as many at a time as there are `lines`, which get their costs.

    Each step is a loop of its own, so that the processor overlaps the rows' long chains.
    """
    root, share = finish
    for first in range(span[0], span[1], len(lines)):
        count = np.uint64(span[1] - first if span[1] - first < len(lines) else len(lines))
        for line in range(count):
            for j in range(0, lines.shape[1], LANES):
                far = row_costs(numeric[0], np.uint64(first) + line, numeric[1], j)
                lanes.store(lines, line, j, (lanes.root(far) if root else far) * lanes.full(0.5))
        for line in range(count):
            least[np.uint64(first) + line] = share / decay_from_least(lines, line)[1]
        for line in range(count):
            i = np.uint64(first) + line
            best, label = np.inf, 0
            for j in range(0, lines.shape[1], LANES):
                near = lanes.load(lines, line, j) * lanes.full(least[i])
                costs = row_costs(levels[0], i, levels[1], j) - near
                lanes.store(lines, line, j, costs)
                best, label = keep_cheaper(costs, j, best, label)
            labels[i], least[i] = label, best


@kernel
def share_rows(
    rows: RowArrays,
    costs: CostArrays,
    weights: Floats,
    span: tuple[int, int],
    scratch: tuple[Floats, Floats],
    by_line: Floats,
    moments: Floats,
) -> float:
    """Add each row of `span` to every cluster in proportion to exp(-cost).

    The last line of `by_line` gets the sizes, and `moments` has three lines for each numeric
    column. Returns the log-likelihood.
    """
    (codes, starts, values), (lines, sums) = rows, scratch
    log_likelihood = 0.0
    for first in range(span[0], span[1], len(lines)):
        count = np.uint64(span[1] - first if span[1] - first < len(lines) else len(lines))
        for line in range(count):
            for j in range(0, lines.shape[1], LANES):
                lanes.store(lines, line, j, row_costs(rows, np.uint64(first) + line, costs, j))
        for line in range(count):
            least, sums[line] = decay_from_least(lines, line)
            log_likelihood -= weights[np.uint64(first) + line] * least
        for line in range(count):
            log_likelihood += weights[np.uint64(first) + line] * math.log(sums[line])
        for line in range(count):
            i = np.uint64(first) + line
            for j in range(0, lines.shape[1], LANES):
                shares = lanes.load(lines, line, j)
                if lines.shape[1] > LANES and lanes.total(shares) < 1e-15:  # of many, most are far
                    continue
                shares = shares * lanes.full(weights[i] / sums[line])
                _add(by_line, len(by_line) - 1, j, shares)
                for g in range(len(codes)):
                    _add(by_line, starts[g] + codes[g, i], j, shares)
                for q in range(len(values)):
                    if values[q, i] == values[q, i]:
                        value = lanes.full(values[q, i])
                        _add(moments, 3 * q, j, shares)
                        _add(moments, 3 * q + 1, j, shares * value)
                        _add(moments, 3 * q + 2, j, shares * value * value)
    return log_likelihood


@inline
def _add(table: Floats, line: int, j: int, amounts: Any) -> None:
    lanes.store(table, line, j, lanes.load(table, line, j) + amounts)
