"""Heaps of each query's nearest rows so far, and the grouping of rows with their neighbors.

`heaps` and `positions` (queries, n_neighbors) hold the distances and the rows, farthest on top.
"""

from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.kernels.compiling import inline, kernel

FARTHEST = np.finfo(np.float64).max  # stands for NaN, which ranks last


@inline
def replace_farthest(
    heaps: Floats, positions: Ints, q: int, distance: float, position: Any
) -> None:
    """Replace the top of heap q, which is its farthest row, and the latest on a tie."""
    parent, child, size = 0, 1, heaps.shape[1]
    while child < size:
        left, at = heaps[q, child], positions[q, child]
        if child + 1 < size and _after(heaps[q, child + 1], positions[q, child + 1], left, at):
            child += 1
        if not _after(heaps[q, child], positions[q, child], distance, position):
            break
        heaps[q, parent], positions[q, parent] = heaps[q, child], positions[q, child]
        parent, child = child, 2 * child + 1
    heaps[q, parent], positions[q, parent] = distance, position


@inline
def _after(distance: float, position: int, other: float, other_position: int) -> bool:
    return distance > other or (distance == other and position > other_position)


@kernel
def keep_nearest(
    distances: Floats, first: int, heaps: Floats, positions: Ints, tops: Floats
) -> None:
    """Offer `distances` (rows, queries) to the heaps. Row i is at position `first + i`.

    `tops` (queries,) is a contiguous copy of each heap's greatest distance.
    """
    for i in range(len(distances)):
        closer = 0
        for q in range(len(tops)):  # this loop vectorizes, and seldom finds anything
            closer += not distances[i, q] >= tops[q]
        for q in range(len(tops) if closer else 0):
            distance = distances[i, q] if distances[i, q] < FARTHEST else FARTHEST
            if distance < tops[q]:
                replace_farthest(heaps, positions, q, distance, first + i)
                tops[q] = heaps[q, 0]


@kernel
def open_groups(visits: Ints, starts: Ints, neighbors: Ints, join: bool, group: Ints) -> None:
    """Fill `group` (n,), all -1 at first, as `search.group_neighborhoods` describes.

    Row i has the neighbors `neighbors[starts[i] : starts[i + 1]]`.
    """
    for i in visits:
        if group[i] < 0:
            group[i] = group[neighbors[starts[i]]] if join else i
            for t in range(starts[i], starts[i + 1]):
                if group[neighbors[t]] < 0:
                    group[i] = group[neighbors[t]] = i
