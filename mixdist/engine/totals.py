"""Each row's summed distance to the members of each cluster."""

import itertools
from collections.abc import Iterator

import numpy as np

from mixdist.arrays import Floats, Ints, blocks, starts_of
from mixdist.engine.costs import LookupCosts
from mixdist.engine.layout import LANES, aligned_zeros, padded
from mixdist.engine.lookup import LookupDistance
from mixdist.engine.partition import Partition
from mixdist.workers import Workers

_STRIP = 128  # rows of one cluster that are compared with all earlier rows at once


def totals_from_counts(
    distance: LookupDistance, partition: Partition, workers: Workers
) -> Iterator[tuple[slice, Floats]]:
    """Yield a few clusters at a time, and each row's summed distance (n, few) to their members.

    The distance must be a plain sum (see `Distance.plain_sum`) without a root. Time is near-linear:
    levels need only the clusters' counts, and numbers one pass over each sorted column.
    """
    from mixdist.engine.kernels import tallying

    rows, (sums, _) = partition.rows, partition.sums
    orders = workers.map(np.argsort, list(rows.values), work=10 * rows.values.size)
    by_slot = distance.tops.times(partition.counts)
    for clusters in blocks(partition.k, LANES):
        nothing = np.zeros((0, clusters.stop - clusters.start))
        totals = LookupCosts(by_slot[:, clusters], nothing, nothing).matrix(rows.categorical())
        members = (partition.labels, clusters.start, partition.weights)
        for q, (values, slope) in enumerate(zip(rows.values, distance.slopes, strict=True)):
            running = -np.array([partition.sizes[clusters], sums[q, clusters]])
            tallying.add_absolute_differences(values, orders[q], members, slope, running, totals)
        totals *= distance.factor
        yield clusters, totals


def totals_of_roots(
    distance: LookupDistance, partition: Partition, workers: Workers
) -> Iterator[tuple[slice, Floats]]:
    """As `totals_from_counts`, for a plain sum under a root. Each pair is computed, but once."""
    from mixdist.engine.kernels import lookups

    order, k = partition.labels.argsort(stable=True), partition.k
    rows = partition.rows.take(order)
    labels, weights = partition.labels[order], partition.weights[order]
    ends = starts_of(np.bincount(labels, minlength=k))
    strips = [
        slice(first + strip.start, first + strip.stop)
        for first, stop in itertools.pairwise(ends.tolist())
        for strip in blocks(stop - first, _STRIP)
    ]
    distance.top_arrays(rows, rows.take(slice(1)))  # fuses the codes once, not per thread

    def both_ways(strip: slice) -> tuple[Floats, Floats]:
        arrays, costs = distance.top_arrays(rows, rows.take(strip))
        base, width = costs[1], strip.stop - strip.start
        base[0, width:] = 0  # padding must add nothing, and not infinity times 0
        to_strip, from_strip = np.empty(strip.start), aligned_zeros(k, width)
        both, span = (weights, padded(weights[None, strip])), (strip.start, strip.stop)
        lookups.add_roots_both_ways(arrays, costs, both, labels, span, to_strip, from_strip)
        return to_strip, from_strip[:, :width]

    totals = np.zeros((k, len(rows)))
    found = workers.map(both_ways, strips, work=len(rows) ** 2, title="Comparing rows")
    for strip, (to_strip, from_strip) in zip(strips, found, strict=True):
        totals[labels[strip.start], : strip.start] += to_strip
        totals[:, strip] += from_strip
    yield slice(0, k), (totals * np.sqrt(distance.factor)).take(order.argsort(), axis=1).T


def add_by_label(distances: Floats, labels: Ints, weights: Floats, totals: Floats) -> None:
    """Add each `weights[i] * distances[i]` to `totals[labels[i]]`. They are (n, m) and (k, m)."""
    from mixdist.engine.kernels import tallying

    tallying.add_by_label(distances, labels, weights, totals)
