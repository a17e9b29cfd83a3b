"""Costs whose numeric part is shared out among the clusters, and so is no plain sum."""

from dataclasses import dataclass

import numpy as np

from mixdist.arrays import Floats, Ints, blocks
from mixdist.engine.costs import Costs, LookupCosts
from mixdist.engine.layout import aligned_zeros
from mixdist.engine.rows import Rows
from mixdist.workers import Workers

_ROWS_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False)
class SoftmaxCosts(Costs):
    """`levels`, less `share` times e over its sum across clusters.

    e is exp(-x / 2), where x is the `numeric` cost or, under `root`, its square root.
    """

    levels: LookupCosts
    numeric: LookupCosts
    root: bool
    share: float

    def __post_init__(self) -> None:
        if self.levels.k != self.numeric.k:
            raise ValueError("The two parts of these costs have different numbers of clusters.")

    @property
    def k(self) -> int:
        return self.levels.k

    def matrix(self, rows: Rows) -> Floats:
        out = aligned_zeros(len(rows), self.k)
        self._price(rows, out, Workers())
        return out[:, : self.k]

    def cheapest(self, rows: Rows, workers: Workers) -> tuple[Ints, Floats]:
        return self._price(rows, None, workers)

    def _price(self, rows: Rows, out: Floats | None, workers: Workers) -> tuple[Ints, Floats]:
        from mixdist.engine.kernels import softmax

        levels = self.levels.arrays(rows.categorical(), rows.fused_for(self.k))
        numeric = self.numeric.arrays(rows.numeric(), rows.numeric().fused(()))
        labels, least = np.empty(len(rows), dtype=np.int16), np.empty(len(rows))

        def price(block: slice) -> None:
            lines = aligned_zeros(32, self.k) if out is None else out[block]
            span, finish = (block.start, block.stop), (self.root, self.share)
            softmax.assign_softmax(levels, numeric, finish, span, lines, labels, least)

        workers.map(price, blocks(len(rows), _ROWS_AT_ONCE), work=len(rows) * rows.width)
        return labels, least
