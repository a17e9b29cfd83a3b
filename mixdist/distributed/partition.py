"""Assign the rows of a table on Dask to clusters, and count them."""

from functools import partial
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.backend import Total
from mixdist.engine.costs import Costs
from mixdist.engine.partition import EmptyClusterError, Partition
from mixdist.engine.rows import Rows
from mixdist.workers import Workers


class DaskPartition(Partition):
    """A partition into clusters of a table on Dask, with the counts and sums of the whole table.

    Its `labels` and medians are those of the sample in memory. No worker keeps labels: they follow
    from the last costs, and are worked out afresh in each pass over the table.
    """

    def __init__(self, sample: Rows, weights: Floats, k: int, total: Total) -> None:
        super().__init__(sample, weights, k)
        self._sample, self._total = Partition(sample, weights, k), total
        self._costs: Costs | None = None

    def assign(self, costs: Costs, workers: Workers) -> int:
        self._sample.assign(costs, workers)
        self.labels = self._sample.labels
        found = self._total(partial(_tally, costs, self._costs))
        moved, self.cost, self._sizes, self.counts, sums, present = found
        self.sums, self._costs = (sums, present), costs
        return int(moved)

    @property
    def sizes(self) -> Floats:
        return np.asarray(self._sizes)

    def deviations(self, centers: Floats, *, closeness: bool = False) -> Floats:
        if not len(centers):
            return np.zeros((0, self.k))
        return np.asarray(self._total(partial(_deviations, self._costs, centers, closeness)))

    def medians(self, previous: Floats, orders: Ints) -> Floats:
        return self._sample.medians(previous, orders)

    def refill(self, costs: Floats | None = None) -> bool:
        if not self.sizes.all():
            raise EmptyClusterError(
                "A cluster became empty, and on Dask it cannot be refilled. Try another seed or "
                "other starting rows, or fewer clusters."
            )
        return False


def _assigned(costs: Costs, rows: Rows, weights: Floats) -> Partition:
    partition = Partition(rows, weights, costs.k)
    partition.assign(costs, Workers())
    return partition


def _tally(costs: Costs, before: Costs | None, rows: Rows, weights: Floats) -> tuple[Any, ...]:
    part = _assigned(costs, rows, weights)
    stayed = False if before is None else part.labels == before.cheapest(rows, Workers())[0]
    moved = np.count_nonzero((weights > 0) & np.logical_not(stayed))
    return moved, part.cost, part.sizes.copy(), part.counts, *part.sums


def _deviations(
    costs: Any, centers: Floats, closeness: bool, rows: Rows, weights: Floats
) -> Floats:
    return _assigned(costs, rows, weights).deviations(centers, closeness=closeness)
