"""Sums of lookups over columns: the costs of rows in clusters, and distances between rows."""

import math
from typing import Any

import numpy as np

from mixdist.arrays import TIE, Floats, Ints
from mixdist.engine.kernels import CostArrays, RowArrays, lanes
from mixdist.engine.kernels.compiling import inline, kernel
from mixdist.engine.layout import LANES


@inline
def row_costs(rows: RowArrays, i: Any, costs: CostArrays, j: int) -> Any:
    """The costs of row i in the clusters from j to j + LANES, as `LookupCosts` defines them."""
    codes, starts, values = rows
    table, base, centers, scales, squared = costs
    total = lanes.load(base, 0, j)
    for g in range(len(codes)):
        total = total + lanes.load(table, starts[g] + codes[g, i], j)
    for q in range(len(values)):
        value = values[q, i]
        if value == value:
            difference = lanes.full(value) - lanes.load(centers, q, j)
            term = difference * difference if squared else lanes.absolute(difference)
            total = total + lanes.load(scales, q, j) * term
        else:  # a missing value does not pay its column's offset
            total = total - lanes.load(base, 1 + q, j)
    return total


@inline
def keep_cheaper(costs: Any, j: int, best: float, label: int) -> tuple[float, int]:
    """The least of `costs` and its cluster, counting from j, unless `best` ties or beats it."""
    cost = lanes.least(costs)
    tied = cost + TIE * abs(cost)
    return (cost, j + lanes.first_at_most(costs, tied)) if tied < best else (best, label)


@kernel
def assign(
    rows: RowArrays, costs: CostArrays, first: int, stop: int, labels: Ints, least: Floats
) -> None:
    """Set `labels` and `least` (n,) of rows `first` to `stop`, as `Costs.cheapest` defines them."""
    for i in range(np.uint64(first), np.uint64(stop)):
        best, label = np.inf, 0
        for j in range(0, costs[1].shape[1], LANES):
            best, label = keep_cheaper(row_costs(rows, i, costs, j), j, best, label)
        labels[i], least[i] = label, best


@kernel
def fill_ratios(
    tops: tuple[RowArrays, CostArrays],
    bottoms: tuple[RowArrays, CostArrays],
    finish: tuple[float, float, bool],
    extent: tuple[int, int],
    places: Ints,  # (n,)
    sums: Floats,  # (2, padded width), scratch
    out: Floats,  # flat
) -> None:
    """Set `out[places[i] + j]` to `scale * top / bottom`, capped at `ceiling` and perhaps rooted.

    j runs from `i + diagonal`, or from 0 if that is negative, to `width`.
    """
    (scale, ceiling, root), (width, diagonal) = finish, extent
    for i in range(np.uint64(len(places))):
        begin = np.int64(i) + diagonal if np.int64(i) + diagonal > 0 else 0
        for j in range(begin - begin % LANES, width, LANES):
            lanes.store(sums, 0, j, row_costs(tops[0], i, tops[1], j))
            lanes.store(sums, 1, j, row_costs(bottoms[0], i, bottoms[1], j))
        at = np.uint64(places[i] + begin)
        for step in range(np.uint64(width - begin if width > begin else 0)):
            column = np.uint64(begin) + step
            ratio = scale * sums[0, column] / sums[1, column]
            ratio = ceiling if ratio > ceiling else ratio
            out[at + step] = math.sqrt(ratio) if root else ratio


@kernel
def replace_nan(extent: tuple[int, int], places: Ints, value: float, out: Floats) -> int:
    """Replace NaN in the cells of `out` that `fill_ratios` sets. Returns how many there were."""
    width, diagonal = extent
    found = 0
    for i in range(len(places)):
        begin = i + diagonal if i + diagonal > 0 else 0
        at = np.uint64(places[i] + begin)
        for step in range(np.uint64(width - begin if width > begin else 0)):
            if out[at + step] != out[at + step]:
                out[at + step] = value
                found += 1
    return found


@kernel
def add_roots_both_ways(
    rows: RowArrays,
    costs: CostArrays,
    weights: tuple[Floats, Floats],  # the rows' (n,) and the strip's (1, m_pad)
    labels: Ints,
    span: tuple[int, int],
    to_strip: Floats,  # (span[0],)
    from_strip: Floats,  # (k, m_pad)
) -> None:
    """Sum the distances between a strip of m rows and all rows up to its end, in both directions.

    A distance is the root of a cost, and the strip is the rows of `span`. `to_strip` gets each
    earlier row's weighted sum over the strip, and `from_strip` the strip's weighted sums by label.
    """
    for i in range(np.uint64(span[1])):
        weight, total = lanes.full(weights[0][i]), lanes.full(0.0)
        for j in range(0, from_strip.shape[1], LANES):
            roots = lanes.root(row_costs(rows, i, costs, j))
            total = total + roots * lanes.load(weights[1], 0, j)
            lanes.add(from_strip, labels[i], j, roots * weight)
        if i < span[0]:
            to_strip[i] = lanes.total(total)
