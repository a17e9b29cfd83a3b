"""A partition of weighted rows, with the counts and sums from which centers are updated."""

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
    """An assignment of weighted rows to k clusters, with each cluster's counts and sums.

    `labels` (n,) are -1 until the rows are assigned, and `least` (n,) are the rows' costs at the
    last `assign`. Relabelling recounts only the rows that moved.
    """

    def __init__(self, rows: Rows, weights: Floats, k: int) -> None:
        self.rows, self.weights, self.k = rows, weights, k
        self.labels: Ints = np.full(len(rows), -1, dtype=np.int16)
        self.least = np.zeros(0)
        self._fused = rows.fused_for(k)
        self._by_line = aligned_zeros(self._fused.lines + 1, k)  # counts, then the cluster sizes

    @classmethod
    def of(cls, rows: Rows, weights: Floats, labels: Ints, k: int) -> "Partition":
        """The partition with these labels, each from 0 to k - 1."""
        partition = cls(rows, weights, k)
        fits = labels.shape == weights.shape and len(rows) == len(labels)
        if not fits or (len(rows) and not 0 <= labels.min() <= labels.max() < k):
            raise ValueError(f"A partition needs a weight and a label below {k} for each row.")
        partition.relabel(labels.astype(np.int16))
        return partition

    def assign(self, costs: Costs, workers: Workers) -> int:
        """Move each row to its cheapest cluster, and keep its cost. Returns how many moved."""
        labels, self.least = costs.cheapest(self.rows, workers)
        vars(self).pop("cost", None)
        return self.relabel(labels)

    @cached_property
    def cost(self) -> float:
        """The weighted sum of the rows' costs when they were last assigned."""
        return float(np.einsum("i,i", self.least, self.weights))

    def relabel(self, labels: Ints) -> int:
        """Adopt `labels` (n,), which must be int16. Returns how many rows moved."""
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
        """The total weight of each cluster, (k,)."""
        return self._by_line[-1, : self.k]

    @cached_property
    def counts(self) -> Floats:
        """The weighted count (n_slots, k) of each level in each cluster; 0 for missing values."""
        return self.rows.zero_missing(self._fused.collect(self._by_line)[:, : self.k])

    @property
    def present(self) -> Floats:
        """The weighted count (p_cat, k) of observed values in each column and cluster."""
        return self.rows.sum_by_column(self.counts)

    @cached_property
    def sums(self) -> tuple[Floats, Floats]:
        """The weighted sums (p_num, k) of observed values, and their weighted counts (p_num, k)."""
        sums, absent = np.zeros((2, len(self.rows.values), self.k))
        if len(sums):
            from mixdist.engine.kernels import tallying

            # Summed afresh: an outlier that passed through a running sum would leave its error.
            tallying.sum_values(self.rows.values, self.weights, self.labels, sums, absent)
        return sums, self.sizes - absent

    def means(self, previous: Floats) -> Floats:
        """The weighted means (p_num, k), or `previous` where a cluster has no observed value."""
        sums, present = self.sums
        return np.divide(sums, present, out=previous.copy(), where=present > 0)

    def shares(self, previous: Floats) -> Floats:
        """The levels' proportions (n_slots, k), or `previous` where nothing is observed."""
        present = self.present[self.rows.column_of_slot]
        return np.divide(self.counts, present, out=previous.copy(), where=present > 0)

    def modes(self) -> Rows:
        """k rows that hold the clusters' modes and means, missing where nothing is observed."""
        rows = self.rows
        missing = rows.n_levels[:, None].astype(np.uint16)
        codes = np.where(self.present > 0, rows.argmin_levels(-self.counts), missing)
        return Rows(codes, rows.n_levels, self.means(np.full((len(rows.values), self.k), np.nan)))

    def deviations(self, centers: Floats, *, closeness: bool = False) -> Floats:
        """The weighted sums (p_num, k) of d^2, or with `closeness` of exp(-d^2 / 2).

        d is the difference between a value and its own cluster's entry in `centers` (p_num, k).
        """
        sums = np.zeros((len(centers), self.k))
        if len(sums):
            from mixdist.engine.kernels import tallying

            values, centers = self.rows.values, np.ascontiguousarray(centers)
            tallying.sum_deviations(values, self.weights, self.labels, centers, closeness, sums)
        return sums

    def medians(self, previous: Floats, orders: Ints) -> Floats:
        """The lower weighted medians (p_num, k), or `previous`. `orders` (p_num, n) sort values."""
        from mixdist.engine.kernels import tallying

        medians, halves = previous.copy(), self.sums[1] / 2
        for q, (values, order) in enumerate(zip(self.rows.values, orders, strict=True)):
            tallying.find_medians(values, order, self.weights, self.labels, halves[q], medians[q])
        return medians

    def refill(self, costs: Floats | None = None) -> bool:
        """Give each empty cluster the costliest row that is not alone. True if any was empty."""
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
        """A hash of the counts and sums, equal for labellings that lead to the same update."""
        return hash((self.counts.tobytes(), self.sizes.tobytes(), self.sums[0].tobytes()))
