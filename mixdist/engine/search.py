"""Exact searches among one set of rows, by a tree where that beats scanning them all."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mixdist.arrays import Floats, Ints, starts_of
from mixdist.engine.costs import LookupCosts
from mixdist.engine.distance import Distance
from mixdist.engine.lookup import LookupDistance
from mixdist.engine.neighbors import Neighbors, nearest
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.engine.tree import SearchTree
from mixdist.workers import Workers


@dataclass(frozen=True, eq=False)
class NeighborSearch:
    """Queries are positions among the rows. Tree and scan give the same distances."""

    distance: Distance
    rows: Rows
    tree: SearchTree | None
    workers: Workers

    @classmethod
    def of(cls, distance: Distance, rows: Rows, workers: Workers) -> "NeighborSearch":
        """Use a tree if the distance adds up by column and a few trial searches find it quicker."""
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
        return Neighbors(
            found.distances[~itself].reshape(-1, n), found.indices[~itself].reshape(-1, n)
        )

    def nearest_before(self, queries: Ints, order: Ints) -> Floats:
        """Each query's distance to the nearest row that comes before it in `order`."""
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
    """For each row, the weighted sum of its squared distances to the others."""
    plain = distance.plain_sum(rows)
    if isinstance(plain, LookupDistance) and plain.root:  # squares add up by column
        whole = Partition.of(rows, weights, np.zeros(len(rows), dtype=np.int16), 1)
        means, slopes = whole.means(rows.values[:, :1]), plain.slopes[:, None]
        spread = (slopes * whole.deviations(means)).sum()
        by_slot = plain.tops.times(whole.counts)
        costs = LookupCosts(by_slot, means, slopes * weights.sum(), base=spread)
        sums = costs.cheapest(rows, workers)[1]
        for table, codes in zip(plain.tops.tables, rows.codes, strict=True):
            if table.diagonal().any():  # a row and its copies are not among the others
                sums -= weights * table.diagonal()[codes]
        return sums * plain.factor

    totals = np.zeros(len(rows))

    def read(strip: slice, distances_by_block: Iterator[tuple[slice, Floats]]) -> None:
        for lines, distances in distances_by_block:
            both = np.arange(max(lines.start, strip.start), min(lines.stop, strip.stop))
            distances[both - lines.start, both - strip.start] = 0
            totals[strip] += np.einsum("i,ij,ij->j", weights[lines], distances, distances)

    distance.scan(rows, rows, read, workers)
    return totals


def group_neighborhoods(visits: Ints, owners: Ints, others: Ints, *, join: bool) -> Ints:
    """Each row's group, named after the row that opened it.

    In the order of `visits`, a free row opens a group with its free neighbors. If it has none, it
    joins its first neighbor or, unless `join`, stays alone. Links are sorted by `owners`.
    """
    from mixdist.engine.kernels import ranking

    group = np.full(len(visits), -1)
    starts = starts_of(np.bincount(owners, minlength=len(visits)))
    ranking.open_groups(visits, starts, others, join, group)
    return group
