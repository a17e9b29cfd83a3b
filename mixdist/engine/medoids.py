"""The row of each cluster that is nearest to the others."""

from collections.abc import Iterator

import numpy as np

from mixdist.arrays import Floats, Ints, first_least, members_of
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.engine.sampling import thin
from mixdist.workers import Workers

MEDOID_SAMPLE = 5000  # a larger cluster's medoid is that of a sample


def well_filled(rows: Rows, weights: Floats) -> Ints:
    """The rows with at least the median number of values.

    Skipping gaps makes a nearly empty row look central, though it says little of its cluster.
    """
    if not rows.has_gaps.any():
        return np.arange(len(rows))
    filled = rows.presence.sum(axis=0)
    running = np.bincount(filled, weights).cumsum()
    return np.flatnonzero(filled >= running.searchsorted(running[-1] / 2))


def distance_totals(
    distance: Distance, rows: Rows, among: Rows, weights: Floats, workers: Workers
) -> Floats:
    """For each of `rows`, the weighted sum of its distances to `among`."""
    totals = np.zeros(len(rows))

    def read(strip: slice, distances_by_block: Iterator[tuple[slice, Floats]]) -> None:
        for lines, distances in distances_by_block:
            totals[strip] += weights[lines] @ distances

    distance.scan(rows, among, read, workers)
    return totals


def find_medoids(
    distance: Distance, rows: Rows, weights: Floats, labels: Ints, k: int, workers: Workers
) -> Ints:
    """The position of each cluster's medoid."""
    medoids = []
    for members in members_of(labels, k):
        sample, standing = thin(weights[members], MEDOID_SAMPLE, np.random.default_rng(0))
        among = rows.take(members[sample])
        candidates = well_filled(among, standing)
        totals = distance_totals(distance, among.take(candidates), among, standing, workers)
        medoids.append(members[sample[candidates[first_least(totals)]]])
    return np.array(medoids)
