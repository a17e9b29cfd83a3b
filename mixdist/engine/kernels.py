"""The compiled loops. Import this module where it is used: it brings in numba.

Kernels take arrays, allocate nothing and check nothing, so each has one caller in the engine
that gets the shapes right. They compile on first use and are then cached on disk.

Two bundles of arrays recur:

`rows` = (codes, starts, values). `codes[g, i]` is the fused code of row i in group g, and
    `starts[g] + codes[g, i]` is its line in a fused table. `values[q, i]` is NaN for a gap.
`costs` = (table, base, centers, scales, squared), each array with a column for each cluster,
    padded to whole lanes. A row costs `base`, plus its lines of `table`, plus `scales` times
    the absolute or squared difference of its values from `centers`.
"""

import contextlib
import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from mixdist.arrays import TIE, Bools, Floats, Ints
from mixdist.engine import lanes
from mixdist.engine.layout import LANES

RowArrays = tuple[Ints, Ints, Floats]
CostArrays = tuple[Floats, Floats, Floats, Floats, bool]
_Function = TypeVar("_Function", bound=Callable[..., Any])

# Leaving out reference counts and the C wrapper makes kernels quicker to compile and to run.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def _kernel(function: _Function) -> _Function:
    compiled = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # with nowhere to write, compile in each process
        compiled.enable_caching()
    return cast(_Function, compiled)


def _inline(function: _Function) -> _Function:
    return cast(
        _Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    )


@_inline
def _row_costs(rows: RowArrays, i: int, costs: CostArrays, j: int) -> Any:
    """The costs of row i in the clusters from j to j + LANES."""
    codes, starts, values = rows
    table, base, centers, scales, squared = costs
    total = lanes.load(base, 0, j)
    for g in range(len(codes)):
        total = total + lanes.load(table, starts[g] + codes[g, i], j)
    for q in range(len(values)):
        value = values[q, i]
        if value == value:
            gap = lanes.full(value) - lanes.load(centers, q, j)
            total = total + lanes.load(scales, q, j) * (
                gap * gap if squared else lanes.absolute(gap)
            )
    return total


@_kernel
def assign(
    rows: RowArrays, costs: CostArrays, first: int, stop: int, labels: Ints, least: Floats
) -> None:
    """Give rows `first` to `stop` their cheapest cluster, the lowest on a tie, and its cost."""
    for i in range(np.uint64(first), np.uint64(stop)):
        best, label, to_beat = np.inf, 0, np.inf
        for j in range(0, costs[1].shape[1], LANES):
            total = _row_costs(rows, i, costs, j)
            cost = lanes.least(total)
            tied = cost + TIE * abs(cost)
            if tied < to_beat:
                best, label, to_beat = cost, j + lanes.first_at_most(total, tied), cost
        labels[i], least[i] = label, best


@_kernel
def fill_ratios(
    tops: tuple[RowArrays, CostArrays],
    bottoms: tuple[RowArrays, CostArrays],
    finish: tuple[float, float, bool],
    span: tuple[int, int, int, int],
    places: Ints,
    sums: Floats,
    out: Floats,
) -> None:
    """Set `out[places[i] + j]` to `scale * top / bottom`, capped and perhaps rooted.

    `span` is (first, stop, width, diagonal): row i runs from `first` to `stop`, and j from
    `i + diagonal`, or 0, to `width`. `sums` is scratch space of two padded rows.
    """
    scale, ceiling, root = finish
    first, stop, width, diagonal = span
    for i in range(np.uint64(first), np.uint64(stop)):
        begin = np.int64(i) + diagonal if np.int64(i) + diagonal > 0 else 0
        for j in range(begin - begin % LANES, width, LANES):
            lanes.store(sums, 0, j, _row_costs(tops[0], i, tops[1], j))
            lanes.store(sums, 1, j, _row_costs(bottoms[0], i, bottoms[1], j))
        at = np.uint64(places[i] + begin)
        for step in range(np.uint64(width - begin if width > begin else 0)):
            column = np.uint64(begin) + step
            ratio = scale * sums[0, column] / sums[1, column]
            ratio = ceiling if ratio > ceiling else ratio
            out[at + step] = math.sqrt(ratio) if root else ratio


@_kernel
def add_lines(source: Floats, origins: Ints, targets: Ints, out: Floats) -> None:
    """Add line `origins[t]` of `source` to line `targets[t]` of `out`, for every t."""
    for t in range(len(origins)):
        for j in range(0, out.shape[1], LANES):
            total = lanes.load(out, targets[t], j) + lanes.load(source, origins[t], j)
            lanes.store(out, targets[t], j, total)


@_kernel
def move_rows(rows: RowArrays, weights: Floats, old: Ints, new: Ints, counts: Floats) -> int:
    """Move each row whose label changed between the columns of `counts`. Returns how many.

    The last line of `counts` holds the clusters' sizes. An old label of -1 is no cluster.
    """
    codes, starts, _ = rows
    sizes, moved = len(counts) - 1, 0
    for i in range(len(new)):
        if old[i] != new[i]:
            moved += 1
            weight, target, origin = weights[i], np.uint64(new[i]), old[i]
            counts[sizes, target] += weight
            for g in range(len(codes)):
                counts[np.uint64(starts[g] + codes[g, i]), target] += weight
            if origin >= 0:
                counts[sizes, origin] -= weight
                for g in range(len(codes)):
                    counts[np.uint64(starts[g] + codes[g, i]), origin] -= weight
    return moved


@_kernel
def sum_values(values: Floats, weights: Floats, labels: Ints, sums: Floats, absent: Floats) -> None:
    """By column and cluster, add up the weighted values, and the weight of the gaps."""
    for i in range(len(labels)):
        j, weight = np.uint64(labels[i]), weights[i]
        for q in range(len(values)):
            value = values[q, i]
            if value == value:
                sums[q, j] += weight * value
            else:
                absent[q, j] += weight


@_kernel
def find_medians(
    values: Floats, order: Ints, weights: Floats, labels: Ints, halves: Floats, medians: Floats
) -> None:
    """Walk up one column until each cluster has passed its half of the weight."""
    for i in order:
        j = labels[i]
        if halves[j] > 0:
            halves[j] -= weights[i]
            medians[j] = values[i]


@_kernel
def count_pairs(
    codes: Ints, starts: Ints, members: Ints, weights: Floats, g: int, cells: Floats, out: Floats
) -> None:
    """Add to `out` the contingency tables of the columns of group g with those of later groups.

    `members[line]` are the levels that a fused line stands for, or -1. Pairs within the group
    are counted half each way, so that `out + out.T` is complete. `cells` is zeroed scratch.
    """
    for h in range(g, len(codes)):
        width = starts[h + 1] - starts[h]
        stride = np.uint64(0 if h == g else width)
        for i in range(len(weights)):
            cells[stride * codes[g, i] + codes[h, i]] += weights[i]
        for a in range(1 if h == g else starts[g + 1] - starts[g]):
            for b in range(width):
                count = cells[a * width + b]
                if count:
                    cells[a * width + b] = 0
                    line = starts[g] + (b if h == g else a)
                    for m in range(members.shape[1]):
                        for n in range(members.shape[1]):
                            left, right = members[line, m], members[starts[h] + b, n]
                            if left >= 0 and right >= 0:
                                out[left, right] += count / 2 if h == g else count


@_kernel
def net_concordance(
    joint: Floats, starts: Ints, signed: Bools, r: int, work: Floats, net: Floats
) -> None:
    """For column r against each s with more levels, or as many and later, set `net[r, s]`.

    That is the sum of the absolute 2 by 2 determinants of their contingency table or, if both
    columns are `signed`, the absolute value of their sum. `work` is five lines of scratch.
    """
    top, rows = starts[r], starts[r + 1] - starts[r]
    for s in range(len(signed)):
        left, width = starts[s], starts[s + 1] - starts[s]
        if width < rows or (width == rows and s <= r):
            continue
        total = 0.0
        if signed[r] and signed[s]:
            # Each cell gains by the count above and to its left, and loses by that to its right.
            above = 0.0
            for u in range(width):
                work[0, u] = 0
            for b in range(top, top + rows):
                before, whole = 0.0, above
                for u in range(width):
                    count = joint[b, left + u]
                    total += count * (before - (whole - before - work[0, u]))
                    before += work[0, u]
                    work[0, u] += count
                    above += count
        else:
            for a in range(rows):
                filled, work[0, a] = 0, 0
                for u in range(width):
                    if joint[top + a, left + u]:
                        work[0, a] += joint[top + a, left + u]
                        work[1, filled] = left + u
                        filled += 1
                for b in range(a):
                    # Where either row is 0 a determinant is one product, and those products
                    # add up to that of the rows' sums. Only shared columns need pairing.
                    shared, x_sum, y_sum = 0, 0.0, 0.0
                    for t in range(filled):
                        cell = np.int64(work[1, t])
                        x, y = joint[top + a, cell], joint[top + b, cell]
                        if y:
                            work[2, shared], work[3, shared], work[4, shared] = x, y, 0
                            for e in range(np.uint64(shared)):
                                work[4, e] += abs(x * work[3, e] - y * work[2, e])
                            shared, x_sum, y_sum = shared + 1, x_sum + x, y_sum + y
                    total += work[0, a] * work[0, b] - x_sum * y_sum
                    for t in range(shared):
                        total += work[4, t]
        net[r, s] = net[s, r] = abs(total)
