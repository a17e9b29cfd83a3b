"""What each row would cost in each cluster."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mixdist.arrays import Floats, Ints, argmin, blocks
from mixdist.engine.fusion import Fused
from mixdist.engine.layout import aligned_zeros, padded
from mixdist.engine.rows import Rows
from mixdist.workers import Workers

if TYPE_CHECKING:
    from mixdist.engine.kernels.pricing import CostArrays, RowArrays

_CELLS_AT_ONCE = 2**21
_STEPS_AT_ONCE = 2**22  # short enough to share among threads and to interrupt
_NOTHING = Rows.of(0)


class Costs(ABC):
    """A rule that prices any row in each of k clusters. It is all that prediction needs."""

    @property
    @abstractmethod
    def k(self) -> int:
        """The number of clusters."""

    @abstractmethod
    def matrix(self, rows: Rows) -> Floats:
        """Rows by clusters."""

    def equals(self, other: "Costs") -> bool:
        """True only if `other` is known to price every row alike."""
        return False

    def cheapest(self, rows: Rows, workers: Workers) -> tuple[Ints, Floats]:
        """Each row's cheapest cluster (int16), the lowest on a tie, and what it costs there."""
        labels, least = np.empty(len(rows), dtype=np.int16), np.empty(len(rows))

        def assign(block: slice) -> None:
            costs = self.matrix(rows.take(block))
            labels[block], least[block] = argmin(costs), costs.min(axis=1)

        workers.map(assign, self._blocks(rows), work=len(rows) * self.k * rows.width)
        return labels, least

    def at(self, rows: Rows, labels: Ints) -> Floats:
        """What each row costs in the cluster that it is given."""
        own = np.empty(len(rows))
        for block in self._blocks(rows):
            costs = self.matrix(rows.take(block))
            own[block] = costs[np.arange(len(costs)), labels[block]]
        return own

    def _blocks(self, rows: Rows) -> list[slice]:
        return blocks(len(rows), _CELLS_AT_ONCE // max(self.k, 16))


@dataclass(frozen=True, eq=False)
class LookupCosts(Costs):
    """A sum of lookups in `by_slot`, plus `scales` times each numeric gap from `centers`.

    Every row also costs `base`, and each numeric value its `offsets`. Every array has a column
    for each cluster. A gap in a row adds nothing.
    """

    by_slot: Floats
    centers: Floats
    scales: Floats
    squared: bool = True
    base: Floats | float = 0.0
    offsets: Floats | float = 0.0

    @property
    def k(self) -> int:
        return int(self.by_slot.shape[1])

    def equals(self, other: Costs) -> bool:
        return isinstance(other, LookupCosts) and all(
            np.array_equal(mine, vars(other)[name]) for name, mine in vars(self).items()
        )

    def arrays(self, rows: Rows, fused: Fused) -> tuple["RowArrays", "CostArrays"]:
        """The rows and these costs, as kernels take them."""
        if len(self.by_slot) != rows.slots[-1] or len(self.centers) != len(rows.values):
            raise ValueError("These costs were built for other columns than the rows have.")
        numeric = len(self.centers)
        lines = aligned_zeros(1 + 3 * numeric, self.k)
        base, centers, scales = (
            lines[: 1 + numeric],
            lines[1 + numeric : 1 + 2 * numeric],
            lines[1 + 2 * numeric :],
        )
        base[0, : self.k], base[0, self.k :] = self.base, np.inf
        if numeric:
            base[1:, : self.k], centers[:, : self.k], scales[:, : self.k] = (
                self.offsets,
                self.centers,
                self.scales,
            )
            base[0] += base[1:].sum(axis=0)
        costs = (fused.broadcast(self.by_slot), base, centers, scales, self.squared)
        return (fused.codes, fused.starts, rows.values), costs

    def matrix(self, rows: Rows) -> Floats:
        from mixdist.engine.kernels import pricing

        out = np.empty((len(rows), self.k))
        one = LookupCosts(np.zeros((0, self.k)), self.centers[:0], self.scales[:0], base=1.0)
        pricing.fill_ratios(
            self.arrays(rows, rows.fused_for(self.k)),
            one.arrays(_NOTHING, _NOTHING.fused(())),
            (1.0, np.inf, False),
            (0, len(rows), self.k, -len(rows)),
            np.arange(len(rows)) * self.k,
            padded(np.zeros((2, self.k))),
            out.reshape(-1),
        )
        return out

    def cheapest(self, rows: Rows, workers: Workers) -> tuple[Ints, Floats]:
        from mixdist.engine.kernels import pricing

        fused = rows.fused_for(self.k)
        arrays = self.arrays(rows, fused)
        labels, least = np.empty(len(rows), dtype=np.int16), np.empty(len(rows))
        steps = (len(fused.codes) + len(rows.values) + 2) * -(-self.k // 8)
        workers.map(
            lambda block: pricing.assign(*arrays, block.start, block.stop, labels, least),
            blocks(len(rows), _STEPS_AT_ONCE // steps),
            work=len(rows) * steps,
        )
        return labels, least
