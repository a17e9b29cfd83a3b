"""Costs whose numeric part is a softmax over the clusters, as in `cil` and `woc`."""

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
    """The costs of `levels`, minus `share` times the softmax over clusters of -x / 2.

    x is the `numeric` cost or, under `root`, its square root.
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
        self._assign(rows, out, Workers())
        return out[:, : self.k]

    def cheapest(self, rows: Rows, workers: Workers) -> tuple[Ints, Floats]:
        return self._assign(rows, None, workers)

    def _assign(self, rows: Rows, out: Floats | None, workers: Workers) -> tuple[Ints, Floats]:
        """As `cheapest`, but it also writes all costs to `out` (n, k_pad), if that is given."""
        from mixdist.engine.kernels import softmax

        levels = self.levels.arrays(rows.categorical(), rows.fused_for(self.k))
        numeric = self.numeric.arrays(rows.numeric(), rows.numeric().fused(()))
        labels, least = np.empty(len(rows), dtype=np.int16), np.empty(len(rows))

        def assign(block: slice) -> None:
            batch = aligned_zeros(32, self.k) if out is None else out[block]
            span, finish = (block.start, block.stop), (self.root, self.share)
            softmax.assign_softmax(levels, numeric, finish, span, batch, labels, least)

        workers.map(assign, blocks(len(rows), _ROWS_AT_ONCE), work=len(rows) * rows.width)
        return labels, least
