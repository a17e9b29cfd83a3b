"""The E-step of a mixture model: expected counts and moments in each cluster."""

import operator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from mixdist.arrays import Floats, blocks
from mixdist.engine.layout import aligned_zeros, padded
from mixdist.engine.mixture import MixtureCosts, Normals
from mixdist.engine.rows import Rows
from mixdist.workers import Workers

_SPANS_AT_ONCE = 8  # share one table of counts, which is costly to collect


@dataclass(frozen=True, eq=False)
class SufficientStatistics:
    """The weighted counts and moments from which the M-step estimates a mixture's parameters.

    They add up over any parts of a table, and so do the `log_likelihood` and the `uncertainty`,
    which is the entropy of the responsibilities in nats.
    """

    counts: Floats  # (n_slots, k)
    sizes: Floats  # (k,)
    moments: Floats  # (3, p_num, k): the sums of 1, r and r^2 over the residuals r
    modal: Floats  # (k,): the weight of the rows for which each cluster is the most probable
    log_likelihood: float = 0.0
    uncertainty: float = 0.0

    def __add__(self, other: "SufficientStatistics") -> "SufficientStatistics":
        sums = (mine + vars(other)[name] for name, mine in vars(self).items())
        return SufficientStatistics(*sums)


def e_step(
    costs: MixtureCosts, rows: Rows, weights: Floats, workers: Workers
) -> SufficientStatistics:
    """The expected statistics when each row's responsibilities are proportional to exp(-cost)."""
    from mixdist.engine.kernels import mixture

    k, filler, spans = costs.k, costs.filler(rows), costs.spans(rows)
    paired, longest = rows.paired(costs.parents), min(len(rows), spans[0].stop) if spans else 0
    fused = paired.fused_for(k)

    def of_spans(some: slice) -> SufficientStatistics:
        by_line, moments = aligned_zeros(fused.lines + 1, k), aligned_zeros(3 * len(rows.values), k)
        scratch, sums = aligned_zeros(2 * longest, k), np.empty(longest)
        labels, modal, totals = np.empty(longest, dtype=np.int16), np.zeros(k), np.zeros(2)
        for span in spans[some]:
            batch, own = scratch[: span.stop - span.start], weights[span]
            filler.fill(span.start, batch)
            mixture.assign(batch, labels, sums)
            modal += np.bincount(labels[: len(own)], own, k)
            totals += mixture.normalize(batch, own, scratch[longest:], sums)
            mixture.add_levels(fused.codes, fused.starts, span.start, batch, by_line)
            mixture.add_moments(rows.values, filler.normals, span.start, batch, moments)
        counts = paired.zero_missing(fused.collect(by_line)[:, :k])
        by_power = moments[:, :k].reshape(3, len(rows.values), k)
        return SufficientStatistics(counts, by_line[-1, :k], by_power, modal, *totals.tolist())

    parts, work = (
        blocks(max(len(spans), 1), _SPANS_AT_ONCE),
        3 * len(rows) * rows.width * -(-k // 8),
    )
    return reduce(operator.add, workers.map(of_spans, parts, work=work))


def level_counts(rows: Rows, shares: Floats) -> Floats:
    """The counts (n_slots, k) of rows that have the weights `shares` (n, k) in the clusters."""
    from mixdist.engine.kernels import mixture

    k, fused = shares.shape[1], rows.fused_for(shares.shape[1])
    by_line = aligned_zeros(fused.lines + 1, k)
    mixture.add_levels(fused.codes, fused.starts, 0, padded(shares), by_line)
    return rows.zero_missing(fused.collect(by_line)[:, :k])


def residual_moments(rows: Rows, shares: Floats, normals: Normals) -> Floats:
    """The `moments` (3, p_num, k) of such rows' residuals under `normals`."""
    from mixdist.engine.kernels import mixture

    k, moments = shares.shape[1], aligned_zeros(3 * len(rows.values), shares.shape[1])
    mixture.add_moments(rows.values, normals.arrays, 0, padded(shares), moments)
    return moments[:, :k].reshape(3, len(rows.values), k)


def responsibilities(costs: Floats) -> Floats:
    """Posterior probabilities (n, k), from `costs` (n, k) that are minus log joint densities."""
    odds = np.exp(costs.min(axis=1, keepdims=True) - costs)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
