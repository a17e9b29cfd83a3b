"""Exact nearest neighbors, without a rows-by-rows matrix."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, check_whole, counted
from mixdist.limits import require_memory
from mixdist.workers import Workers


class Neighbors(NamedTuple):
    """For each query, the `distances` to its neighbors, nearest first, and their positions."""

    distances: Floats
    indices: Ints


def nearest(
    distance: Distance,
    query: Rows,
    among: Rows,
    n: int,
    workers: Workers,
    before: Ints | None = None,
) -> Neighbors:
    """The earlier row wins a tie, and rows at an unknown distance come last.

    With `before`, each query sees only the rows before that position.
    """
    from mixdist.engine.kernels import ranking

    if check_whole("n", n, 1) > len(among):
        raise MixdistError(
            f"n is {n:,}, but there are only {counted(len(among), 'row')} to search."
        )
    require_memory(5 * len(query) * n, f"{n:,} neighbors for each row", "Ask for fewer.")
    heaps = np.full((len(query), n), np.inf)
    positions = np.zeros((len(query), n), dtype=np.int64)

    def read(strip: slice, distances_by_block: Iterator[tuple[slice, Floats]]) -> None:
        tops = heaps[strip, 0].copy()
        for lines, distances in distances_by_block:
            if before is not None:
                if lines.start >= before[strip].max():
                    break
                if lines.stop > before[strip].min():
                    distances[np.arange(lines.start, lines.stop)[:, None] >= before[strip]] = np.inf
            ranking.keep_nearest(distances, lines.start, heaps[strip], positions[strip], tops)

    distance.scan(query, among, read, workers)
    found = in_order(heaps, positions)
    found.distances[found.distances == ranking.FARTHEST] = np.nan
    return found


def in_order(heaps: Floats, positions: Ints) -> Neighbors:
    """Sort each query's heap."""
    order = np.lexsort((positions, heaps))
    return Neighbors(np.take_along_axis(heaps, order, 1), np.take_along_axis(positions, order, 1))
