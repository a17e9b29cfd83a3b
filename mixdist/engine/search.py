"""Exact searches among one set of rows, by a k-d tree where that is faster than a scan."""

from dataclasses import dataclass

import numpy as np

from mixdist.arrays import Floats, Ints, starts_of
from mixdist.engine.costs import LookupCosts
from mixdist.engine.distance import Blocks, Distance
from mixdist.engine.lookup import LookupDistance
from mixdist.engine.neighbors import Neighbors, nearest
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.engine.tree import SearchTree
from mixdist.workers import Workers


@dataclass(frozen=True, eq=False)
class NeighborSearch:
    """A nearest-neighbor search among `rows`, by a k-d tree or else by scanning all pairs.

    `queries` (m,) are positions among the rows. Tree and scan give the same distances.
    """

    distance: Distance
    rows: Rows
    tree: SearchTree | None
    workers: Workers

    @classmethod
    def of(cls, distance: Distance, rows: Rows, workers: Workers) -> "NeighborSearch":
        """A search with a tree if the distance is a plain sum and trial searches find it faster."""
        plain = distance.plain_sum(rows)
        tree = SearchTree.if_worthwhile(plain, rows) if isinstance(plain, LookupDistance) else None
        return cls(distance, rows, tree, workers)

    def nearest_others(self, queries: Ints, n: int) -> Neighbors:
        """Each query's n nearest rows other than itself. Of tied rows, any may be given."""
        if self.tree:
            found = self.tree.nearest(queries, n + 1, None, self.workers)
        else:
            found = nearest(self.distance, self.rows.take(queries), self.rows, n + 1, self.workers)
        itself = found.indices == queries[:, None]
        itself[~itself.any(axis=1), -1] = True
        return Neighbors(*(each[~itself].reshape(-1, n) for each in found))

    def nearest_before(self, queries: Ints, order: Ints) -> Floats:
        """Each query's distance (m,) to the nearest row that precedes it in `order` (n,)."""
        rank = order.argsort()
        if self.tree:
            return self.tree.nearest(queries, 1, rank, self.workers).distances[:, 0]
        asked, among = self.rows.take(queries), self.rows.take(order)
        return nearest(self.distance, asked, among, 1, self.workers, rank[queries]).distances[:, 0]

    def farthest(self, query: int) -> float:
        """One row's distance to the farthest other."""
        distances = self.distance.block(self.rows, self.rows.take(slice(query, query + 1)))
        return float(np.delete(distances, query).max())


def squared_totals(distance: Distance, rows: Rows, weights: Floats, workers: Workers) -> Floats:
    """Each row's weighted sum (n,) of squared distances to the other rows."""
    plain = distance.plain_sum(rows)
    if isinstance(plain, LookupDistance) and plain.root:  # squares add up by column
        whole = Partition.of(rows, weights, np.zeros(len(rows), dtype=np.int16), 1)
        means, slopes = whole.means(rows.values[:, :1]), plain.slopes[:, None]
        dispersion = (slopes * whole.deviations(means)).sum()
        by_slot = plain.tops.times(whole.counts)
        costs = LookupCosts(by_slot, means, slopes * weights.sum(), base=dispersion)
        sums = costs.cheapest(rows, workers)[1]
        for table, codes in zip(plain.tops.tables, rows.codes, strict=True):
            if table.diagonal().any():  # a row's own weight is not among the others
                sums -= weights * table.diagonal()[codes]
        return sums * plain.factor

    totals = np.zeros(len(rows))

    def read(strip: slice, by_block: Blocks) -> None:
        for block, distances in by_block:
            both = np.arange(max(block.start, strip.start), min(block.stop, strip.stop))
            distances[both - block.start, both - strip.start] = 0
            totals[strip] += np.einsum("i,ij,ij->j", weights[block], distances, distances)

    distance.scan(rows, rows, read, workers)
    return totals


def group_neighborhoods(visits: Ints, owners: Ints, others: Ints, *, join: bool) -> Ints:
    """Each row's group (n,), named after the row that opened it.

    Row `others[t]` is a neighbor of `owners[t]`, which are sorted. In the order of `visits` (n,), a
    row without a group opens one with its neighbors that have none. If there are no such neighbors
    it stays alone or, with `join`, joins its first neighbor.
    """
    from mixdist.engine.kernels import ranking

    group = np.full(len(visits), -1)
    starts = starts_of(np.bincount(owners, minlength=len(visits)))
    ranking.open_groups(visits, starts, others, join, group)
    return group
