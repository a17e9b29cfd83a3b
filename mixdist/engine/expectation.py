"""The expectation step of a mixture: counts by cluster when each row is shared among them."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from mixdist.arrays import Floats, blocks
from mixdist.engine.costs import LookupCosts
from mixdist.engine.layout import aligned_zeros
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.workers import Workers

_STEPS_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class SufficientStatistics:
    """`counts` by slot, `sizes`, and for numeric columns the `moments` 0, 1 and 2, by cluster.

    They add up over any parts of a table, and so does the `log_likelihood`.
    """

    counts: Floats
    sizes: Floats
    moments: Floats
    log_likelihood: float = 0.0

    @classmethod
    def of(cls, partition: Partition) -> "SufficientStatistics":
        """The same statistics when each row is wholly in one cluster."""
        sums, present = partition.sums
        moments = np.array([present, sums, partition.deviations(np.zeros_like(sums))])
        return cls(partition.counts, partition.sizes.copy(), moments)

    def __add__(self, other: "SufficientStatistics") -> "SufficientStatistics":
        return SufficientStatistics(
            *(mine + vars(other)[name] for name, mine in vars(self).items())
        )


def e_step(
    costs: LookupCosts, rows: Rows, weights: Floats, workers: Workers
) -> SufficientStatistics:
    """Share each row among the clusters in proportion to exp(-cost)."""
    from mixdist.engine.kernels import softmax

    k, fused = costs.k, rows.fused_for(costs.k)
    arrays = costs.arrays(rows, fused)

    def share(block: slice) -> SufficientStatistics:
        by_line, moments = aligned_zeros(fused.lines + 1, k), aligned_zeros(3 * len(rows.values), k)
        span, scratch = (block.start, block.stop), (aligned_zeros(32, k), np.empty(32))
        log_likelihood = softmax.share_rows(*arrays, weights, span, scratch, by_line, moments)
        counts = rows.zero_missing(fused.collect(by_line)[:, :k])
        by_column = moments[:, :k].reshape(len(rows.values), 3, k).transpose(1, 0, 2)
        return SufficientStatistics(counts, by_line[-1, :k], by_column, log_likelihood)

    steps = (len(fused.codes) + 2 * len(rows.values) + 4) * -(-k // 8)
    parts = blocks(len(rows), max(_STEPS_AT_ONCE // steps, 8 * fused.lines))
    return reduce(SufficientStatistics.__add__, workers.map(share, parts, work=len(rows) * steps))


def responsibilities(costs: Floats) -> Floats:
    """Rows by clusters: the probabilities that these costs, as minus logarithms, stand for."""
    odds = np.exp(costs.min(axis=1, keepdims=True) - costs)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
