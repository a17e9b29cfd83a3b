"""Each row's summed distance to the members of each cluster."""

from collections.abc import Iterator

import numpy as np

from mixdist.arrays import Floats, Ints, blocks
from mixdist.engine.costs import LookupCosts
from mixdist.engine.layout import LANES
from mixdist.engine.lookup import LookupDistance
from mixdist.engine.partition import Partition
from mixdist.workers import Workers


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
            tallying.add_absolute_gaps(values, order, members, slope, running, totals)
        totals *= distance.factor
        yield clusters, totals


def add_by_label(distances: Floats, labels: Ints, weights: Floats, totals: Floats) -> None:
    """Add each line of `distances`, times its weight, to the line of `totals` for its label."""
    from mixdist.engine.kernels import tallying

    tallying.add_weighted_lines(distances, labels, weights, totals)
