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

_STRIP = 128


def totals_from_counts(
    distance: LookupDistance, partition: Partition, workers: Workers
) -> Iterator[tuple[slice, Floats]]:
    """A few clusters at a time, and the totals of all rows to them, in near-linear time.

    The distance must be a plain sum without a root. Levels need only the clusters' counts, and
    numbers a walk up each sorted column.
    """
    from mixdist.engine.kernels import tallying

    rows, (sums, _) = partition.rows, partition.sums
    orders = workers.map(np.argsort, list(rows.values), work=10 * rows.values.size)
    by_slot = distance.tops.times(partition.counts)
    for clusters in blocks(partition.k, LANES):
        width = clusters.stop - clusters.start
        nothing = np.zeros((0, width))
        totals = LookupCosts(by_slot[:, clusters], nothing, nothing).matrix(rows.categorical())
        members = (partition.labels, clusters.start, partition.weights)
        for values, order, slope, whole in zip(
            rows.values, orders, distance.slopes, sums, strict=True
        ):
            running = -np.array([partition.sizes[clusters], whole[clusters]])
            tallying.add_absolute_differences(values, order, members, slope, running, totals)
        totals *= distance.factor
        yield clusters, totals


def totals_of_roots(
    distance: LookupDistance, partition: Partition, workers: Workers
) -> Iterator[tuple[slice, Floats]]:
    """The same for a plain sum under a root. Every pair is needed, but only once."""
    from mixdist.engine.kernels import pricing

    order, k = partition.labels.argsort(stable=True), partition.k
    rows, labels, weights = (
        partition.rows.take(order),
        partition.labels[order],
        partition.weights[order],
    )
    ends = starts_of(np.bincount(labels, minlength=k))
    strips = [
        slice(first + strip.start, first + strip.stop)
        for first, stop in itertools.pairwise(ends.tolist())
        for strip in blocks(stop - first, _STRIP)
    ]
    distance.top_arrays(rows, rows.take(slice(1)))  # fuses once, before the threads would each

    def both_ways(strip: slice) -> tuple[Floats, Floats]:
        arrays, width = distance.top_arrays(rows, rows.take(strip)), strip.stop - strip.start
        arrays[1][1][0, width:] = 0  # padding must add nothing, and not infinity times 0
        to_strip, from_strip = np.empty(strip.start), aligned_zeros(k, width)
        both = (weights, padded(weights[None, strip]))
        pricing.add_roots_both_ways(
            *arrays, both, labels, (strip.start, strip.stop), to_strip, from_strip
        )
        return to_strip, from_strip[:, :width]

    totals = np.zeros((k, len(rows)))
    found = workers.map(both_ways, strips, work=len(rows) ** 2, title="Comparing rows")
    for strip, (to_strip, from_strip) in zip(strips, found, strict=True):
        totals[labels[strip.start], : strip.start] += to_strip
        totals[:, strip] += from_strip
    yield slice(0, k), (totals * np.sqrt(distance.factor)).take(order.argsort(), axis=1).T


def add_by_label(distances: Floats, labels: Ints, weights: Floats, totals: Floats) -> None:
    """Add each line of `distances`, times its weight, to the line of `totals` for its label."""
    from mixdist.engine.kernels import tallying

    tallying.add_weighted_lines(distances, labels, weights, totals)
