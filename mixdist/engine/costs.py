"""Assignment costs: what each row would cost in each cluster."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from mixdist.arrays import Floats, Ints, argmin, blocks
from mixdist.engine.fusion import Fused
from mixdist.engine.kernels import CostArrays, RowArrays
from mixdist.engine.layout import aligned_zeros, padded
from mixdist.engine.rows import Rows
from mixdist.workers import Workers

_CELLS_AT_ONCE = 2**21
_STEPS_AT_ONCE = 2**22  # short enough to share among threads and to interrupt
_NO_ROWS = Rows.of(0)


class Costs(ABC):
    """A rule that gives the cost of any row in each of k clusters. Prediction needs no more."""

    @property
    @abstractmethod
    def k(self) -> int:
        """The number of clusters."""

    @abstractmethod
    def matrix(self, rows: Rows) -> Floats:
        """The cost of each row in each cluster, (n, k)."""

    def equals(self, other: "Costs") -> bool:
        """True only if `other` is known to give every row the same costs."""
        return False

    def cheapest(self, rows: Rows, workers: Workers) -> tuple[Ints, Floats]:
        """Each row's cheapest cluster (n,) as int16, the lowest on a tie, and that cost (n,)."""
        labels, least = np.empty(len(rows), dtype=np.int16), np.empty(len(rows))

        def assign(block: slice) -> None:
            costs = self.matrix(rows.take(block))
            labels[block], least[block] = argmin(costs), costs.min(axis=1)

        workers.map(assign, self._blocks(rows), work=len(rows) * self.k * rows.width)
        return labels, least

    def at(self, rows: Rows, labels: Ints) -> Floats:
        """Each row's cost (n,) in the cluster that `labels` gives it."""
        own = np.empty(len(rows))
        for block in self._blocks(rows):
            costs = self.matrix(rows.take(block))
            own[block] = costs[np.arange(len(costs)), labels[block]]
        return own

    def _blocks(self, rows: Rows) -> list[slice]:
        return blocks(len(rows), _CELLS_AT_ONCE // max(self.k, 16))


@dataclass(frozen=True, eq=False)
class LookupCosts(Costs):
    """Costs that are a constant plus one term for each column, and 0 for a missing value.

    A categorical column's term is looked up in `by_slot`. A numeric column's is its offset plus its
    scale times the squared, or else absolute, difference from the cluster's center.
    """

    by_slot: Floats  # (n_slots, k)
    centers: Floats  # (p_num, k)
    scales: Floats  # broadcasts to (p_num, k)
    squared: bool = True
    base: Floats | float = 0.0  # the constant; broadcasts to (k,)
    offsets: Floats | float = 0.0  # broadcasts to (p_num, k)

    @property
    def k(self) -> int:
        return int(self.by_slot.shape[1])

    def equals(self, other: Costs) -> bool:
        return isinstance(other, LookupCosts) and all(
            np.array_equal(mine, vars(other)[name]) for name, mine in vars(self).items()
        )

    def arrays(self, rows: Rows, fused: Fused) -> tuple[RowArrays, CostArrays]:
        """The rows and these costs, as the tuples of arrays that kernels take."""
        if len(self.by_slot) != rows.slots[-1] or len(self.centers) != len(rows.values):
            raise ValueError("These costs were built for other columns than the rows have.")
        p_num, k = len(self.centers), self.k
        packed = aligned_zeros(1 + 3 * p_num, k)
        base, numeric = packed[: 1 + p_num], packed[1 + p_num :]
        centers, scales = numeric[:p_num], numeric[p_num:]
        base[0, :k], base[0, k:] = self.base, np.inf  # so that padding is never the cheapest
        if p_num:
            base[1:, :k], centers[:, :k], scales[:, :k] = self.offsets, self.centers, self.scales
            base[0] += base[1:].sum(axis=0)
        costs = (fused.broadcast(self.by_slot), base, centers, scales, self.squared)
        return (fused.codes, fused.starts, rows.values), costs

    def matrix(self, rows: Rows) -> Floats:
        from mixdist.engine.kernels import lookups

        out = np.empty((len(rows), self.k))
        # The kernel for distances serves here too, with a denominator of 1.
        one = LookupCosts(np.zeros((0, self.k)), self.centers[:0], self.scales[:0], base=1.0)
        lookups.fill_ratios(
            self.arrays(rows, rows.fused_for(self.k)),
            one.arrays(_NO_ROWS, _NO_ROWS.fused(())),
            (1.0, np.inf, False),
            (self.k, -len(rows)),
            np.arange(len(rows)) * self.k,
            padded(np.zeros((2, self.k))),
            out.reshape(-1),
        )
        return out

    def cheapest(self, rows: Rows, workers: Workers) -> tuple[Ints, Floats]:
        from mixdist.engine.kernels import lookups

        fused = rows.fused_for(self.k)
        arrays = self.arrays(rows, fused)
        labels, least = np.empty(len(rows), dtype=np.int16), np.empty(len(rows))
        steps = (len(fused.codes) + len(rows.values) + 2) * -(-self.k // 8)

        def assign(block: slice) -> None:
            lookups.assign(*arrays, block.start, block.stop, labels, least)

        workers.map(assign, blocks(len(rows), _STEPS_AT_ONCE // steps), work=len(rows) * steps)
        return labels, least
