"""Labels for weighted rows, with the counts by cluster that every update is made from."""

from functools import cached_property

import numpy as np

from mixdist.arrays import Floats, Ints, argmin
from mixdist.engine.costs import Costs
from mixdist.engine.layout import aligned_zeros
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.workers import Workers


class EmptyClusterError(MixdistError):
    """A cluster lost all its rows, and could not be given another."""


class Partition:
    """Rows in k clusters. Relabelling recounts only the rows that moved."""

    def __init__(self, rows: Rows, weights: Floats, k: int) -> None:
        self.rows, self.weights, self.k = rows, weights, k
        self.labels: Ints = np.full(len(rows), -1, dtype=np.int16)
        self.least = np.zeros(0)
        self._fused = rows.fused_for(k)
        self._by_line = aligned_zeros(self._fused.lines + 1, k)

    @classmethod
    def of(cls, rows: Rows, weights: Floats, labels: Ints, k: int) -> "Partition":
        """The partition with these labels, each from 0 to k - 1."""
        partition = cls(rows, weights, k)
        if (
            labels.shape != weights.shape
            or len(rows) != len(labels)
            or (len(rows) and not 0 <= labels.min() <= labels.max() < k)
        ):
            raise ValueError(f"A partition needs a weight and a label below {k} for each row.")
        partition.relabel(labels.astype(np.int16))
        return partition

    def assign(self, costs: Costs, workers: Workers) -> int:
        """Give each row its cheapest cluster, and note its cost. Returns how many moved."""
        labels, self.least = costs.cheapest(self.rows, workers)
        vars(self).pop("cost", None)
        return self.relabel(labels)

    @cached_property
    def cost(self) -> float:
        """The weighted sum of the rows' costs when they were last assigned."""
        return float(np.einsum("i,i", self.least, self.weights))

    def relabel(self, labels: Ints) -> int:
        """Take over new labels (int16). Returns how many rows moved."""
        from mixdist.engine.kernels import tallying

        arrays = (self._fused.codes, self._fused.starts, self.rows.values)
        moved = tallying.move_rows(arrays, self.weights, self.labels, labels, self._by_line)
        self.labels = labels
        if moved:
            vars(self).pop("counts", None)
            vars(self).pop("sums", None)
        return moved

    @property
    def sizes(self) -> Floats:
        """The weight in each cluster."""
        return self._by_line[-1, : self.k]

    @cached_property
    def counts(self) -> Floats:
        """Slots by clusters: the weight at each level, and 0 for gaps."""
        return self.rows.zero_missing(self._fused.collect(self._by_line)[:, : self.k])

    @property
    def present(self) -> Floats:
        """Categorical columns by clusters: the weight of the cells that are not missing."""
        return self.rows.sum_by_column(self.counts)

    @cached_property
    def sums(self) -> tuple[Floats, Floats]:
        """Numeric columns by clusters: the weighted sum of values, and the weight present."""
        sums, absent = np.zeros((2, len(self.rows.values), self.k))
        if len(sums):
            from mixdist.engine.kernels import tallying

            # Summed afresh: an outlier that passed through a running sum would leave its error.
            tallying.sum_values(self.rows.values, self.weights, self.labels, sums, absent)
        return sums, self.sizes - absent

    def means(self, previous: Floats) -> Floats:
        """Numeric columns by clusters. A cluster with no value keeps its `previous` one."""
        sums, present = self.sums
        return np.divide(sums, present, out=previous.copy(), where=present > 0)

    def shares(self, previous: Floats) -> Floats:
        """Slots by clusters: each level's share. A cluster with no value keeps its `previous`."""
        present = self.present[self.rows.column_of_slot]
        return np.divide(self.counts, present, out=previous.copy(), where=present > 0)

    def modes(self) -> Rows:
        """Each cluster's commonest levels and its means, with gaps where it has no value."""
        rows = self.rows
        gaps = rows.n_levels[:, None].astype(np.uint16)
        codes = np.where(self.present > 0, rows.argmin_levels(-self.counts), gaps)
        return Rows(codes, rows.n_levels, self.means(np.full((len(rows.values), self.k), np.nan)))

    def deviations(self, centers: Floats, *, closeness: bool = False) -> Floats:
        """Numeric columns by clusters: the weighted sum of d^2, or of exp(-d^2 / 2)."""
        sums = np.zeros((len(centers), self.k))
        if len(sums):
            from mixdist.engine.kernels import tallying

            values, centers = self.rows.values, np.ascontiguousarray(centers)
            tallying.sum_deviations(values, self.weights, self.labels, centers, closeness, sums)
        return sums

    def medians(self, previous: Floats, orders: Ints) -> Floats:
        """Lower weighted medians, given the order that sorts each numeric column."""
        from mixdist.engine.kernels import tallying

        medians, halves = previous.copy(), self.sums[1] / 2
        for values, order, half, median in zip(
            self.rows.values, orders, halves, medians, strict=True
        ):
            tallying.find_medians(values, order, self.weights, self.labels, half, median)
        return medians

    def refill(self, costs: Floats | None = None) -> bool:
        """Give each empty cluster the costliest row of a cluster that has two. True if any."""
        if self.sizes.all():
            return False
        labels, costs = self.labels.copy(), self.least if costs is None else costs
        members = np.bincount(labels, minlength=self.k)
        for cluster in np.flatnonzero(members == 0):
            row = argmin(np.where(members[labels] > 1, -costs, np.inf))
            members[labels[row]] -= 1
            members[cluster], labels[row] = 1, cluster
        self.relabel(labels)
        return True

    def fingerprint(self) -> int:
        """Equal for two labellings from which an update would do the same."""
        return hash((self.counts.tobytes(), self.sizes.tobytes(), self.sums[0].tobytes()))
