"""The row of each cluster that is nearest to the others."""

from collections.abc import Iterator

import numpy as np

from mixdist.arrays import Bools, Floats, Ints, argmin, blocks, members_of
from mixdist.engine.distance import Distance
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.stats.sample_sizes import MEDOID_ROWS, MISSING_PATTERN_ROWS
from mixdist.stats.sampling import pps_sample
from mixdist.workers import Workers

_FEW_MISSING = 0.2  # past this share of cells, thin medoids lose much of the clusters


def well_filled(rows: Rows, weights: Floats, at_least: int = 1) -> Ints:
    """The rows that PAM may take as medoids.

    Skipping gaps makes a thin row look central, though it says little of its cluster. With few
    gaps the harm is modest, so all rows serve, as in R, but the nearly empty: those with a
    third of the usual values or fewer. With many gaps, or many such rows, only the fullest serve.
    """
    filled, shares = rows.presence.sum(axis=0), weights / weights.sum()
    bare = 3 * filled <= _usual(filled, shares)
    many_missing = np.einsum("i,i", filled, shares) < (1 - _FEW_MISSING) * rows.width
    if many_missing or _is_group(bare, shares) or len(rows) - bare.sum() < at_least:
        return _fullest(rows, weights, at_least)
    return np.flatnonzero(~bare)


def _usual(filled: Ints, shares: Floats) -> int:
    """The upper quartile of the number of values in a row."""
    return int(np.bincount(filled, shares).cumsum().searchsorted(0.75))


def _is_group(marked: Bools, shares: Floats) -> Bools:
    """Whether the marked rows are more than strays: a twentieth of the weight, and five rows."""
    weight = np.einsum("...j,j", marked, shares)
    return np.asarray((weight >= 0.05) & (marked.sum(axis=-1) >= 5))


def _fullest(rows: Rows, weights: Floats, at_least: int = 1) -> Ints:
    """The best filled quarter of the rows, and those whose gaps may be by design.

    The latter, as when a block of questions was skipped, need over a quarter as many values.
    """
    if not rows.has_missing.any():
        return np.arange(len(rows))
    presence, shares = rows.presence, weights / weights.sum()
    filled = presence.sum(axis=0)
    needed = min(_usual(filled, shares), np.sort(filled)[-at_least])
    firsts, pattern = distinct_rows(rows.with_missing_marked(0))
    by_design = _by_design(presence[:, firsts], presence, shares)[pattern]
    return np.flatnonzero((filled >= needed) | (by_design & (4 * filled > needed)))


def _by_design(patterns: Bools, presence: Bools, shares: Floats) -> Bools:
    """Which patterns of gaps have too many followers to be chance.

    A follower lacks all that the pattern lacks. It may have stray gaps of its own besides, in up
    to half of the other columns.
    """
    rates = (presence * shares).sum(axis=1, keepdims=True)
    by_chance = np.where(patterns, 1, 1 - rates).prod(axis=0)
    sample, shares = pps_sample(shares, MISSING_PATTERN_ROWS, np.random.default_rng(0))
    sampled = presence[:, sample].astype(np.float32)
    found = np.empty(len(by_chance), dtype=bool)
    for part in blocks(len(found), 1024):
        own = patterns[:, part].T
        follows = (~own @ sampled == 0) & (2 * sampled.sum(axis=0) >= own.sum(axis=1)[:, None])
        enough = np.einsum("ij,j->i", follows, shares) >= 2 * by_chance[part]
        found[part] = enough & _is_group(follows, shares)
    return found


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
        sample, standing = pps_sample(weights[members], MEDOID_ROWS, np.random.default_rng(0))
        among = rows.take(members[sample])
        candidates = _fullest(among, standing)
        totals = distance_totals(distance, among.take(candidates), among, standing, workers)
        medoids.append(members[sample[candidates[argmin(totals)]]])
    return np.array(medoids)
