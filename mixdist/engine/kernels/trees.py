"""Build and search the k-d tree.

`cells` = (slots, values), each with a line for each row, in tree order.
`terms` = (flat, line_starts, firsts, slopes, squared): two slots a and b of column r cost
    `flat[line_starts[a] + b - firsts[r]]`, and numeric column q costs `slopes[q]` times its
    absolute or squared difference.

A node covers the rows from START to STOP. It was split off on COLUMN, and its line of `reach`
holds each level's least cost to its rows there, or their range of values. EARLIER is its nearest
ancestor that was split off on the same column. Its children are LEFT and LEFT + 1; a leaf has 0.
"""

from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels.compiling import inline, kernel
from mixdist.engine.kernels.ranking import replace_farthest

Cells = tuple[Ints, Floats]
Terms = tuple[Floats, Ints, Ints, Floats, bool]

START, STOP, COLUMN, EARLIER, PARENT, LEFT, FIELDS = range(7)


@inline
def _cell(cells: Cells, i: int, column: int) -> float:
    slots, values = cells
    return float(
        slots[i, column] if column < slots.shape[1] else values[i, column - slots.shape[1]]
    )


@inline
def _widest(cells: Cells, terms: Terms, start: int, stop: int, counts: Floats) -> tuple[int, float]:
    """The column with the greatest mean cost between two of these rows, and where to cut it."""
    slots, values = cells
    flat, line_starts, firsts, slopes, squared = terms
    for a in range(len(counts)):
        counts[a] = 0
    for i in range(start, stop):
        for r in range(slots.shape[1]):
            counts[slots[i, r]] += 1
    widest, most, cut, size = -1, 0.0, 0.0, stop - start
    for r in range(slots.shape[1]):
        spread, below, balance, middle = 0.0, 0.0, 0.0, 0
        for a in range(firsts[r], firsts[r + 1] - 1):
            for b in range(firsts[r], a if counts[a] else 0):
                spread += 2 * counts[a] * counts[b] * flat[line_starts[a] + b - firsts[r]]
            below += counts[a]
            if below * (size - below) > balance:
                balance, middle = below * (size - below), a
        if spread / size**2 > most:
            widest, most, cut = r, spread / size**2, float(middle)
    for q in range(values.shape[1]):
        origin, total, squares = values[start, q], 0.0, 0.0
        for i in range(start, stop):
            total += values[i, q] - origin
            squares += (values[i, q] - origin) ** 2
        spread = 2 * (squares / size - (total / size) ** 2)
        spread = slopes[q] * (spread if squared or spread < 0 else 0.8 * spread**0.5)
        if spread > most:
            widest, most, cut = slots.shape[1] + q, spread, origin + total / size
    return widest, cut


@inline
def _divide(cells: Cells, order: Ints, start: int, stop: int, column: int, cut: float) -> int:
    """Move the rows that are at most `cut` to the front. Returns where the others begin."""
    slots, values = cells
    while start < stop:
        if _cell(cells, start, column) <= cut:
            start += 1
        elif _cell(cells, stop - 1, column) > cut:
            stop -= 1
        else:
            stop -= 1
            order[start], order[stop] = order[stop], order[start]
            for r in range(slots.shape[1]):
                slots[start, r], slots[stop, r] = slots[stop, r], slots[start, r]
            for q in range(values.shape[1]):
                values[start, q], values[stop, q] = values[stop, q], values[start, q]
    return start


@inline
def _set_reach(cells: Cells, terms: Terms, node: Ints, reach: Floats, counts: Floats) -> None:
    flat, line_starts, firsts, _, _ = terms
    column = node[COLUMN]
    low, high = np.inf, -np.inf
    for i in range(node[START], node[STOP]):
        value = _cell(cells, i, column)
        low, high = value if value < low else low, value if value > high else high
    if column >= cells[0].shape[1]:
        reach[0], reach[1] = low, high
        return
    for a in range(firsts[column + 1] - 1 - firsts[column]):
        reach[a] = np.inf
        for b in range(np.int64(low), np.int64(high) + 1):
            if counts[b] and flat[line_starts[b] + a] < reach[a]:
                reach[a] = flat[line_starts[b] + a]


@kernel
def build(
    cells: Cells, order: Ints, terms: Terms, leaf: int, nodes: Ints, reach: Floats, counts: Floats
) -> int:
    """Sort `cells` and `order` into a tree, as far as `nodes` has room. Returns its size."""
    nodes[0, START], nodes[0, STOP], nodes[0, COLUMN], nodes[0, PARENT] = 0, len(order), -1, -1
    node, size = -1, 1
    while node + 1 < size:
        node += 1
        start, stop, nodes[node, LEFT] = nodes[node, START], nodes[node, STOP], 0
        if stop - start <= leaf or size + 2 > len(nodes):
            continue
        column, cut = _widest(cells, terms, start, stop, counts)
        middle = _divide(cells, order, start, stop, column, cut) if column >= 0 else start
        if start < middle < stop:
            earlier = node
            while earlier >= 0 and nodes[earlier, COLUMN] != column:
                earlier = nodes[earlier, PARENT]
            nodes[node, LEFT] = size
            for side in range(2):
                child = nodes[size]
                child[START], child[STOP] = (middle, stop) if side else (start, middle)
                child[COLUMN], child[EARLIER], child[PARENT] = column, earlier, node
                _set_reach(cells, terms, child, reach[size], counts)
                size += 1
    return size


@kernel
def find_least_ranks(nodes: Ints, ranks: Ints, least: Ints) -> None:
    """The least rank of any row under each node."""
    for node in range(len(nodes) - 1, -1, -1):
        left = nodes[node, LEFT]
        if left:
            least[node] = least[left] if least[left] < least[left + 1] else least[left + 1]
        else:
            least[node] = len(ranks)
            for i in range(nodes[node, START], nodes[node, STOP]):
                least[node] = ranks[i] if ranks[i] < least[node] else least[node]


@inline
def _gap(cells: Cells, terms: Terms, reach: Floats, query: int, node: Any, column: int) -> float:
    """The least that a column can cost between the query and a row under the node."""
    slots, values = cells
    _, _, firsts, slopes, squared = terms
    if column < slots.shape[1]:
        return float(reach[node, np.uint64(slots[query, column] - firsts[column])])
    value = values[query, column - slots.shape[1]]
    below, above = reach[node, 0] - value, value - reach[node, 1]
    gap = below if below > above else above
    gap = gap if gap > 0 else 0.0
    return float(slopes[column - slots.shape[1]] * (gap * gap if squared else gap))


@kernel
def search(
    tree: tuple[Cells, Ints, Floats],
    terms: Terms,
    queries: Ints,
    ranked: tuple[Ints, Ints],
    found: tuple[Floats, Ints],
    scratch: tuple[Floats, Floats],
) -> int:
    """Fill each query's heap with its least sums of costs. Returns the rows visited in all.

    Unless `ranked` is empty, it holds the rows' ranks and the nodes' least, and a query sees only
    rows of lower rank than its own.
    """
    (cells, nodes, reach), (ranks, least), (heaps, positions) = tree, ranked, found
    (slots, values), (costs, stack) = cells, scratch
    flat, line_starts, firsts, slopes, squared = terms
    visited = 0
    for t in range(len(queries)):
        query = queries[t]
        for r in range(slots.shape[1]):
            for b in range(firsts[r], firsts[r + 1]):
                costs[b] = flat[line_starts[slots[query, r]] + b - firsts[r]]
        depth, stack[0, 0], stack[0, 1] = 1, 0, 0
        while depth:
            depth -= 1
            node, bound = np.uint64(stack[depth, 0]), stack[depth, 1]
            while bound < heaps[t, 0] and not (len(ranks) and least[node] >= ranks[query]):
                left = np.uint64(nodes[node, LEFT])
                if not left:
                    visited += nodes[node, STOP] - nodes[node, START]
                    for i in range(np.uint64(nodes[node, START]), np.uint64(nodes[node, STOP])):
                        total = 0.0
                        for r in range(slots.shape[1]):
                            total += costs[slots[i, r]]
                        for q in range(values.shape[1] if total < heaps[t, 0] else 0):
                            gap = abs(values[i, q] - values[query, q])
                            total += slopes[q] * (gap * gap if squared else gap)
                        if total < heaps[t, 0] and not (len(ranks) and ranks[i] >= ranks[query]):
                            replace_farthest(heaps, positions, t, total, np.int64(i))
                    break
                # The children's bound on their column replaces that of the earlier split on it.
                column, earlier, right = (
                    nodes[left, COLUMN],
                    nodes[left, EARLIER],
                    left + np.uint64(1),
                )
                if earlier >= 0:
                    bound -= _gap(cells, terms, reach, query, np.uint64(earlier), column)
                near = bound + _gap(cells, terms, reach, query, left, column)
                far = bound + _gap(cells, terms, reach, query, right, column)
                stack[depth, 0], stack[depth, 1] = (left, near) if far < near else (right, far)
                node, bound = (right, far) if far < near else (left, near)
                depth += stack[depth, 1] < heaps[t, 0]
    return visited
