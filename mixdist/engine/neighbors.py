"""Exact nearest neighbors, without a rows-by-rows matrix."""

from typing import NamedTuple

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.distance import Blocks, Distance
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, check_whole, counted
from mixdist.limits import require_memory
from mixdist.workers import Workers


class Neighbors(NamedTuple):
    """Each query's nearest rows, nearest first: `distances` and `indices`, (queries, neighbors)."""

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
    """The n nearest rows of `among` to each row of `query`.

    The earlier row wins a tie, and rows at a distance of NaN come last. With `before` (queries,),
    each query sees only the rows before that position.
    """
    from mixdist.engine.kernels import ranking

    if check_whole("n", n, 1) > len(among):
        available = counted(len(among), "row")
        raise MixdistError(f"n is {n:,}, but there are only {available} to search.")
    require_memory(5 * len(query) * n, f"{n:,} neighbors for each row", "Ask for fewer.")
    heaps = np.full((len(query), n), np.inf)
    positions = np.zeros((len(query), n), dtype=np.int64)

    def read(strip: slice, by_block: Blocks) -> None:
        tops = heaps[strip, 0].copy()
        for block, distances in by_block:
            if before is not None:
                if block.start >= before[strip].max():
                    break
                if block.stop > before[strip].min():
                    distances[np.arange(block.start, block.stop)[:, None] >= before[strip]] = np.inf
            ranking.keep_nearest(distances, block.start, heaps[strip], positions[strip], tops)

    distance.scan(query, among, read, workers)
    found = in_order(heaps, positions)
    found.distances[found.distances == ranking.FARTHEST] = np.nan
    return found


def in_order(heaps: Floats, positions: Ints) -> Neighbors:
    """The neighbors in these heaps (queries, neighbors), sorted by distance and then position."""
    order = np.lexsort((positions, heaps))
    return Neighbors(np.take_along_axis(heaps, order, 1), np.take_along_axis(positions, order, 1))
