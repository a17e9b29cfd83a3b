"""Silhouette widths (Rousseeuw 1987) of weighted rows, with no rows-by-rows matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mixdist.algorithms.fit import Fit
from mixdist.arrays import Floats, Ints, starts_of
from mixdist.engine.rows import Rows
from mixdist.engine.sampling import thin
from mixdist.measures.counts import divide

SAMPLE_ROWS = 5000  # for a mean width, as in summaries and the choice of k
EXACT_ROWS = 30_000  # up to here, each row's width is computed against all rows


@dataclass(frozen=True, eq=False)
class MeanWidths:
    """The mean silhouette width `overall` and `by_cluster`."""

    overall: float
    by_cluster: Floats
    is_estimate: bool


def row_widths(fit: Fit, seed: int) -> tuple[Floats, bool]:
    """The width of each row of the table, and whether it was judged against a sample."""
    problem, table = fit.problem, fit.problem.table
    is_estimate = len(problem) > EXACT_ROWS
    reference = _sample([fit], SAMPLE_ROWS if is_estimate else EXACT_ROWS, seed)

    # Rows of weight 0 are in no distinct row, so they are judged beside them.
    others = np.flatnonzero((problem.inverse < 0) & (fit.labels >= 0))
    rows, labels, places = fit.geometry.rows, fit.distinct_labels, problem.inverse.copy()
    if len(others):
        rows = rows.followed_by(fit.geometry.view.encode(table.cells.take(others)))
        labels = np.append(labels, fit.labels[others])
        places[others] = len(problem) + np.arange(len(others))
    (sums,) = _distance_sums([fit], rows, [labels], np.arange(len(rows)), reference)

    labelled = np.flatnonzero(fit.labels >= 0)
    own_weight = divide(table.weights, table.copies)[labelled]
    widths = np.full(len(places), np.nan)
    widths[labelled] = sums.widths(places[labelled], own_weight)
    return widths, is_estimate


def mean_widths(fits: Sequence[Fit], seed: int) -> list[MeanWidths]:
    """Mean widths of several clusterings of one problem, from one pass over one sample."""
    problem, table = fits[0].problem, fits[0].problem.table
    sample, weights = reference = _sample(fits, SAMPLE_ROWS, seed)
    labellings = [fit.distinct_labels[sample] for fit in fits]
    all_sums = _distance_sums(
        fits, fits[0].geometry.rows.take(sample), labellings, sample, reference
    )

    is_estimate = len(sample) < len(problem)
    places: Ints
    if is_estimate or table.is_plain:
        places, own_weight = np.arange(len(sample)), np.minimum(problem.weights[sample], 1)
    else:
        teaching = problem.inverse >= 0
        places, weights = problem.inverse[teaching], table.weights[teaching]
        own_weight = weights / table.copies[teaching]

    means = []
    for fit, labels, sums in zip(fits, labellings, all_sums, strict=True):
        totals = np.bincount(labels[places], weights * sums.widths(places, own_weight), fit.k)
        by_cluster = totals / np.where(fit.sizes > 0, sums.sizes, np.nan)
        means.append(MeanWidths(float(totals.sum() / weights.sum()), by_cluster, is_estimate))
    return means


@dataclass(frozen=True, eq=False)
class _Sums:
    """For each judged row: its weighted distances to its own cluster, and the nearest other.

    A row's own copies are in `own`, at the distance `to_copy`. `standing` is the weight that
    each unit of the row has among the reference rows: 1, unless those are a sample.
    """

    own: Floats
    nearest: Floats
    to_copy: Floats
    standing: Floats
    labels: Ints
    sizes: Floats

    def widths(self, places: Ints, own_weight: Floats) -> Floats:
        """Widths, each leaving out the row itself. A row alone in its cluster has 0."""
        itself = own_weight * self.standing[places]
        size = self.sizes[self.labels[places]]
        is_alone = size - itself <= 1e-9 * size
        within = divide(self.own[places] - itself * self.to_copy[places], size - itself)
        nearest = self.nearest[places]
        widths = divide(nearest - within, np.maximum(nearest, within))
        return np.where(is_alone & ~np.isnan(nearest), 0, widths)


def _sample(fits: Sequence[Fit], size: int, seed: int) -> tuple[Ints, Floats]:
    """Distinct rows with weights. Small clusters are drawn more densely, so that none is lost."""
    weights = fits[0].problem.weights
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    boost = np.full(len(weights), 1 / weights.sum())
    for fit in fits:
        even = divide(np.full(fit.k, 0.25 / fit.k), fit.sizes)
        np.maximum(boost, even.take(fit.distinct_labels), out=boost)
    return thin(weights, size, np.random.default_rng(seed), weights * boost)


def _distance_sums(
    fits: Sequence[Fit],
    rows: Rows,
    labellings: Sequence[Ints],
    numbers: Ints,
    reference: tuple[Ints, Floats],
) -> list[_Sums]:
    """Compare `rows`, which are the distinct rows with these `numbers`, with the reference."""
    problem, distance = fits[0].problem, fits[0].geometry.distance
    sample, weights = reference
    among = fits[0].geometry.rows.take(sample)
    starts = starts_of([fit.k for fit in fits])
    members = np.zeros((starts[-1], len(sample)))
    for fit, start in zip(fits, starts, strict=False):
        members[start + fit.distinct_labels[sample], np.arange(len(sample))] = weights
    sizes = members.sum(axis=1)

    place = np.minimum(sample.searchsorted(numbers), len(sample) - 1)
    in_sample = sample[place] == numbers
    standing = np.where(in_sample, weights[place] / problem.weights[sample[place]], 0)
    own, nearest = np.empty((2, len(fits), len(rows)))
    to_copy = np.empty(len(rows))

    def read(strip: slice, distances_by_block: Iterator[tuple[slice, Floats]]) -> None:
        columns = np.arange(strip.stop - strip.start)
        totals = np.zeros((len(members), len(columns)))
        for lines, distances in distances_by_block:
            here = (lines.start <= place[strip]) & (place[strip] < lines.stop)
            to_copy[strip][here] = distances[place[strip][here] - lines.start, columns[here]]
            totals += members[:, lines] @ distances
        means = totals / np.where(sizes > 0, sizes, np.nan)[:, None]
        for f, labels in enumerate(labellings):
            own[f, strip] = totals[starts[f] + labels[strip], columns]
            means[starts[f] + labels[strip], columns] = np.nan
            nearest[f, strip] = np.fmin.reduce(means[starts[f] : starts[f + 1]])

    distance.scan(rows, among, read, problem.workers)
    return [
        _Sums(own[f], nearest[f], to_copy, standing, labels, sizes[starts[f] : starts[f + 1]])
        for f, labels in enumerate(labellings)
    ]
