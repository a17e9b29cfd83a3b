"""The E-step of a mixture model: expected counts and moments in each cluster."""

import operator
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
    """The weighted counts and moments from which the M-step estimates a mixture's parameters.

    They add up over any parts of a table, and so does the `log_likelihood`.
    """

    counts: Floats  # (n_slots, k)
    sizes: Floats  # (k,)
    moments: Floats  # (3, p_num, k): the sums of 1, x and x^2 over observed values
    log_likelihood: float = 0.0

    @classmethod
    def of(cls, partition: Partition) -> "SufficientStatistics":
        """The statistics of a hard partition, in which each row is wholly in one cluster."""
        sums, present = partition.sums
        moments = np.array([present, sums, partition.deviations(np.zeros_like(sums))])
        return cls(partition.counts, partition.sizes.copy(), moments)

    def __add__(self, other: "SufficientStatistics") -> "SufficientStatistics":
        sums = (mine + vars(other)[name] for name, mine in vars(self).items())
        return SufficientStatistics(*sums)


def e_step(
    costs: LookupCosts, rows: Rows, weights: Floats, workers: Workers
) -> SufficientStatistics:
    """The expected statistics when each row's responsibilities are proportional to exp(-cost)."""
    from mixdist.engine.kernels import softmax

    k, fused = costs.k, rows.fused_for(costs.k)
    arrays = costs.arrays(rows, fused)

    def of_block(block: slice) -> SufficientStatistics:
        by_line, moments = aligned_zeros(fused.lines + 1, k), aligned_zeros(3 * len(rows.values), k)
        span, scratch = (block.start, block.stop), (aligned_zeros(32, k), np.empty(32))
        log_likelihood = softmax.e_step(*arrays, weights, span, scratch, by_line, moments)
        counts = rows.zero_missing(fused.collect(by_line)[:, :k])
        by_column = moments[:, :k].reshape(len(rows.values), 3, k).transpose(1, 0, 2)
        return SufficientStatistics(counts, by_line[-1, :k], by_column, log_likelihood)

    steps = (len(fused.codes) + 2 * len(rows.values) + 4) * -(-k // 8)
    parts = blocks(len(rows), max(_STEPS_AT_ONCE // steps, 8 * fused.lines))
    return reduce(operator.add, workers.map(of_block, parts, work=len(rows) * steps))


def responsibilities(costs: Floats) -> Floats:
    """Posterior probabilities (n, k), from `costs` (n, k) that are minus log joint densities."""
    odds = np.exp(costs.min(axis=1, keepdims=True) - costs)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
