"""Building and searching the k-d tree.

`cells` = (slots, values), (n, p_cat) and (n, p_num), are the rows in tree order.
`terms` = (flat, offsets, firsts, slopes, squared): two slots a and b of column r cost
    `flat[offsets[a] + b - firsts[r]]`, and numeric column q costs `slopes[q]` times its
    absolute or squared difference.
`nodes` (n_nodes, FIELDS): a node covers the rows from START to STOP, and was split off on COLUMN.
    EARLIER is its nearest ancestor that was split off on the same column. Its children are LEFT
    and LEFT + 1; a leaf's LEFT is 0.
`bounds` (n_nodes, most levels): each level's least cost to the node's rows in that COLUMN or, if
    it is numeric, their least and greatest value.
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
    flat, offsets, firsts, slopes, squared = terms
    for a in range(len(counts)):
        counts[a] = 0
    for i in range(start, stop):
        for r in range(slots.shape[1]):
            counts[slots[i, r]] += 1
    widest, most, cut, size = -1, 0.0, 0.0, stop - start
    for r in range(slots.shape[1]):
        dispersion, below, balance, middle = 0.0, 0.0, 0.0, 0
        for a in range(firsts[r], firsts[r + 1] - 1):
            for b in range(firsts[r], a if counts[a] else 0):
                dispersion += 2 * counts[a] * counts[b] * flat[offsets[a] + b - firsts[r]]
            below += counts[a]
            if below * (size - below) > balance:
                balance, middle = below * (size - below), a
        if dispersion / size**2 > most:
            widest, most, cut = r, dispersion / size**2, float(middle)
    for q in range(values.shape[1]):
        origin, total, squares = values[start, q], 0.0, 0.0
        for i in range(start, stop):
            total += values[i, q] - origin
            squares += (values[i, q] - origin) ** 2
        dispersion = 2 * (squares / size - (total / size) ** 2)
        # 0.8 is about sqrt(2 / pi): a normal difference's mean absolute value over its SD.
        dispersion = slopes[q] * (
            dispersion if squared or dispersion < 0 else 0.8 * dispersion**0.5
        )
        if dispersion > most:
            widest, most, cut = slots.shape[1] + q, dispersion, origin + total / size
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
def _set_bounds(cells: Cells, terms: Terms, node: Ints, bounds: Floats, counts: Floats) -> None:
    """Set one node's `bounds`. `counts` (by slot) are its parent's, as `_widest` left them."""
    flat, offsets, firsts, _, _ = terms
    column = node[COLUMN]
    low, high = np.inf, -np.inf
    for i in range(node[START], node[STOP]):
        value = _cell(cells, i, column)
        low, high = value if value < low else low, value if value > high else high
    if column >= cells[0].shape[1]:
        bounds[0], bounds[1] = low, high
        return
    for a in range(firsts[column + 1] - 1 - firsts[column]):
        bounds[a] = np.inf
        for b in range(np.int64(low), np.int64(high) + 1):
            if counts[b] and flat[offsets[b] + a] < bounds[a]:
                bounds[a] = flat[offsets[b] + a]


@kernel
def build(
    cells: Cells, order: Ints, terms: Terms, leaf: int, nodes: Ints, bounds: Floats, counts: Floats
) -> int:
    """Sort `cells` and `order` (n,) into a tree, as far as `nodes` has room. Returns n_nodes."""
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
                _set_bounds(cells, terms, child, bounds[size], counts)
                size += 1
    return size


@kernel
def find_least_ranks(nodes: Ints, ranks: Ints, least: Ints) -> None:
    """Set `least` (n_nodes,) to the least of `ranks` (n,) under each node."""
    for node in range(len(nodes) - 1, -1, -1):
        left = nodes[node, LEFT]
        if left:
            least[node] = least[left] if least[left] < least[left + 1] else least[left + 1]
        else:
            least[node] = len(ranks)
            for i in range(nodes[node, START], nodes[node, STOP]):
                least[node] = ranks[i] if ranks[i] < least[node] else least[node]


@inline
def _least_cost(
    cells: Cells, terms: Terms, bounds: Floats, query: int, node: Any, column: int
) -> float:
    """The least that a column can cost between the query and a row under the node."""
    slots, values = cells
    _, _, firsts, slopes, squared = terms
    if column < slots.shape[1]:
        return float(bounds[node, np.uint64(slots[query, column] - firsts[column])])
    value = values[query, column - slots.shape[1]]
    below, above = bounds[node, 0] - value, value - bounds[node, 1]
    outside = below if below > above else above
    outside = outside if outside > 0 else 0.0
    return float(slopes[column - slots.shape[1]] * (outside * outside if squared else outside))


@kernel
def search(
    tree: tuple[Cells, Ints, Floats],
    terms: Terms,
    queries: Ints,  # (m,): positions in tree order
    ranked: tuple[Ints, Ints],  # (n,) and (n_nodes,), or both empty
    found: tuple[Floats, Ints],  # heaps and positions, (m, n_neighbors)
    scratch: tuple[Floats, Floats],  # (n_slots,) and (n_nodes + 1, 2)
) -> int:
    """Fill each query's heap with its least sums of costs. Returns the rows visited in all.

    Unless `ranked` is empty, it holds the rows' ranks and the nodes' least, and a query sees only
    rows of lower rank than its own.
    """
    (cells, nodes, bounds), (ranks, least), (heaps, positions) = tree, ranked, found
    (slots, values), (costs, stack) = cells, scratch
    flat, offsets, firsts, slopes, squared = terms
    visited = 0
    for t in range(len(queries)):
        query = queries[t]
        for r in range(slots.shape[1]):
            for b in range(firsts[r], firsts[r + 1]):
                costs[b] = flat[offsets[slots[query, r]] + b - firsts[r]]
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
                            difference = abs(values[i, q] - values[query, q])
                            total += slopes[q] * (
                                difference * difference if squared else difference
                            )
                        if total < heaps[t, 0] and not (len(ranks) and ranks[i] >= ranks[query]):
                            replace_farthest(heaps, positions, t, total, np.int64(i))
                    break
                # The children's bound on their column replaces that of the earlier split on it.
                column, earlier = nodes[left, COLUMN], nodes[left, EARLIER]
                right = left + np.uint64(1)
                if earlier >= 0:
                    bound -= _least_cost(cells, terms, bounds, query, np.uint64(earlier), column)
                near = bound + _least_cost(cells, terms, bounds, query, left, column)
                far = bound + _least_cost(cells, terms, bounds, query, right, column)
                stack[depth, 0], stack[depth, 1] = (left, near) if far < near else (right, far)
                node, bound = (right, far) if far < near else (left, near)
                depth += stack[depth, 1] < heaps[t, 0]
    return visited
