"""Price rows in clusters, or against other rows.

Two bundles of arrays recur:

`rows` = (codes, starts, values). `codes[g, i]` is the fused code of row i in group g, and
    `starts[g] + codes[g, i]` is its line in a fused table. `values[q, i]` is NaN for a gap.
`costs` = (table, base, centers, scales, squared), each array with a column for each cluster,
    padded to whole lanes. A row costs `base[0]`, plus its lines of `table`, plus `scales` times
    the absolute or squared difference of its values from `centers`. A gap in numeric column q
    takes `base[1 + q]` off again.
"""

import math
from typing import Any

import numpy as np

from mixdist.arrays import TIE, Floats, Ints
from mixdist.engine.kernels import lanes
from mixdist.engine.kernels.compiling import inline, kernel
from mixdist.engine.layout import LANES

RowArrays = tuple[Ints, Ints, Floats]
CostArrays = tuple[Floats, Floats, Floats, Floats, bool]


@inline
def row_costs(rows: RowArrays, i: Any, costs: CostArrays, j: int) -> Any:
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
        else:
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
    """Give rows `first` to `stop` their cheapest cluster, the lowest on a tie, and its cost."""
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
            lanes.store(sums, 0, j, row_costs(tops[0], i, tops[1], j))
            lanes.store(sums, 1, j, row_costs(bottoms[0], i, bottoms[1], j))
        at = np.uint64(places[i] + begin)
        for step in range(np.uint64(width - begin if width > begin else 0)):
            column = np.uint64(begin) + step
            ratio = scale * sums[0, column] / sums[1, column]
            ratio = ceiling if ratio > ceiling else ratio
            out[at + step] = math.sqrt(ratio) if root else ratio


@kernel
def replace_nan(span: tuple[int, int, int], places: Ints, value: float, out: Floats) -> int:
    """Replace NaN in the cells that a distance has just filled. Returns how many there were."""
    lines, width, diagonal = span
    found = 0
    for i in range(lines):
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
    weights: tuple[Floats, Floats],
    labels: Ints,
    span: tuple[int, int],
    to_strip: Floats,
    from_strip: Floats,
) -> None:
    """Use each root of a cost twice, for the rows up to the end of a strip that is one cluster.

    `span` is the strip's first row and its end, and `weights` are the rows' and the strip's. Each
    earlier row gets its weighted sum `to_strip`, and the strip its sums by label `from_strip`.
    """
    for i in range(np.uint64(span[1])):
        weight, total = lanes.full(weights[0][i]), lanes.full(0.0)
        for j in range(0, from_strip.shape[1], LANES):
            roots = lanes.root(row_costs(rows, i, costs, j))
            total = total + roots * lanes.load(weights[1], 0, j)
            lanes.store(
                from_strip, labels[i], j, lanes.load(from_strip, labels[i], j) + roots * weight
            )
        if i < span[0]:
            to_strip[i] = lanes.total(total)
