"""Medoids: which rows may serve as one, and which row is each cluster's."""

import numpy as np

from mixdist.arrays import Bools, Floats, Ints, argmin, blocks, members_of
from mixdist.engine.distance import Blocks, Distance
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.stats.sample_sizes import MEDOID_ROWS, MISSING_PATTERN_ROWS
from mixdist.stats.sampling import pps_sample
from mixdist.workers import Workers

_FEW_MISSING = 0.2  # with more cells missing, only nearly complete medoids give good clusters


def medoid_candidates(rows: Rows, weights: Floats, at_least: int = 1) -> Ints:
    """The positions of the rows that PAM may take as medoids, at least `at_least` of them.

    Pairwise deletion makes a row with few observed values look central, though it says little of
    its cluster. Excluding rows raises the objective, so with few missing values all rows serve, as
    in R, but the nearly empty: those with at most a third of the usual number of values. With many
    missing values, or many such rows, only the most complete serve.
    """
    n_observed, shares = rows.presence.sum(axis=0), weights / weights.sum()
    sparse = 3 * n_observed <= _usual(n_observed, shares)
    many_missing = np.einsum("i,i", n_observed, shares) < (1 - _FEW_MISSING) * rows.width
    if many_missing or _is_group(sparse, shares) or len(rows) - sparse.sum() < at_least:
        return _most_complete(rows, weights, at_least)
    return np.flatnonzero(~sparse)


def _usual(n_observed: Ints, shares: Floats) -> int:
    """The weighted upper quartile of the number of observed values in a row."""
    return int(np.bincount(n_observed, shares).cumsum().searchsorted(0.75))


def _is_group(marked: Bools, shares: Floats) -> Bools:
    """Whether the `marked` rows (..., n) could be a cluster: 5% of the weight, and five rows.

    Lower bounds would protect smaller groups, but take more stray rows for a group.
    """
    weight = np.einsum("...j,j", marked, shares)
    return np.asarray((weight >= 0.05) & (marked.sum(axis=-1) >= 5))


def _most_complete(rows: Rows, weights: Floats, at_least: int = 1) -> Ints:
    """The positions of the most complete quarter of rows, and of rows incomplete by design.

    The latter, as when a group skipped a block of questions, need over a quarter as many values as
    the former. That keeps out respondents who broke off after the first few questions.
    """
    if not rows.has_missing.any():
        return np.arange(len(rows))
    presence, shares = rows.presence, weights / weights.sum()
    n_observed = presence.sum(axis=0)
    needed = min(_usual(n_observed, shares), np.sort(n_observed)[-at_least])
    firsts, pattern = distinct_rows(rows.with_missing_marked(0))
    by_design = _by_design(presence[:, firsts], presence, shares)[pattern]
    return np.flatnonzero((n_observed >= needed) | (by_design & (4 * n_observed > needed)))


def _by_design(patterns: Bools, presence: Bools, shares: Floats) -> Bools:
    """Which missingness `patterns` (p, n_patterns) are too common in `presence` (p, n) for chance.

    A row follows a pattern if it lacks all that the pattern lacks, and has at least half as many
    values: exact matching would miss groups that also have stray missing values. The followers must
    be twice as common as under independence. A lower factor would admit more chance patterns.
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


def _medoid(distance: Distance, rows: Rows, weights: Floats, workers: Workers) -> int:
    """The position of the candidate with the least weighted sum of distances to all `rows`."""
    candidates = _most_complete(rows, weights)
    totals = np.zeros(len(candidates))

    def read(strip: slice, by_block: Blocks) -> None:
        for block, distances in by_block:
            totals[strip] += weights[block] @ distances

    distance.scan(rows.take(candidates), rows, read, workers)
    return int(candidates[argmin(totals)])


def find_medoids(
    distance: Distance, rows: Rows, weights: Floats, labels: Ints, k: int, workers: Workers
) -> Ints:
    """The position (k,) of each cluster's medoid, found in a sample if the cluster is large."""
    medoids = []
    for members in members_of(labels, k):
        sample, reweighted = pps_sample(weights[members], MEDOID_ROWS, np.random.default_rng(0))
        chosen = members[sample]
        medoids.append(chosen[_medoid(distance, rows.take(chosen), reweighted, workers)])
    return np.array(medoids)
