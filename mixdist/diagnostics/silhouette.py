"""Silhouette widths (Rousseeuw 1987) of weighted rows, with no rows-by-rows matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints, divide
from mixdist.diagnostics.geometry import Geometry, sample_by_cluster
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.lookup import LookupDistance
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.engine.totals import add_by_label, totals_from_counts, totals_of_roots
from mixdist.fitting.fit import Fit
from mixdist.stats.sample_sizes import EXACT_SILHOUETTE_ROWS, SILHOUETTE_ROWS


@dataclass(frozen=True, eq=False)
class Silhouette:
    """The mean silhouette width of a clustering, `overall` and `by_cluster`.

    `rows` are the `width`, `cluster` and `weight` of the rows behind those means, which are a
    sample if it `is_estimate`.
    """

    overall: float
    by_cluster: Floats
    rows: dict[str, Any]
    is_estimate: bool


def row_widths(fit: Fit) -> tuple[Floats, bool]:
    """The width of each of the user's rows, and whether any was judged against a sample."""
    table, geometry = fit.problem.table, Geometry.of(fit)
    own_rows = geometry.rows()
    sums, is_estimate = _row_sums(fit, geometry, own_rows, fit.distinct_labels)
    if table.weights.is_unit:
        widths = sums.widths(slice(None), 1.0)[fit.problem.inverse]
    else:
        widths = sums.widths(fit.problem.inverse, table.weights.sampling())
    rows, labels, places = fit.with_excluded(geometry.encoder, own_rows)
    widths = table.interleaved(widths, np.nan)
    if len(rows) > len(own_rows):  # apart, so that their missing values cost no exactness
        sums, is_estimate = _row_sums(fit, geometry, rows, labels)
        others = places >= len(own_rows)
        widths[others] = sums.widths(places[others], 0.0)
    return np.where(places < 0, np.nan, widths), is_estimate


def _row_sums(fit: Fit, geometry: Geometry, rows: Rows, labels: Ints) -> tuple["_Sums", bool]:
    plain, is_large = geometry.distance.plain_sum(rows), len(fit.problem) > EXACT_SILHOUETTE_ROWS
    if isinstance(plain, LookupDistance) and not (plain.root and is_large):
        return _plain_sums(fit, plain, rows, labels), False
    reference = sample_by_cluster([fit], SILHOUETTE_ROWS if is_large else EXACT_SILHOUETTE_ROWS)
    return _sums_from_distances([fit], rows, [labels], np.arange(len(rows)), reference)[0], is_large


def silhouettes(fits: Sequence[Fit], size: int = SILHOUETTE_ROWS) -> list[Silhouette]:
    """The silhouettes of several clusterings of one problem: exact, or on one sample of `size`."""
    problem, of_rows = fits[0].problem, fits[0].problem.table.weights
    is_estimate = len(problem) > SILHOUETTE_ROWS
    sample, weights = reference = sample_by_cluster(fits, size if is_estimate else SILHOUETTE_ROWS)
    labellings = [fit.distinct_labels[sample] for fit in fits]
    rows = Geometry.of(fits[0]).rows(sample)
    all_sums = _sums_from_distances(fits, rows, labellings, sample, reference)

    places: Ints
    if is_estimate or of_rows.is_unit:
        places, own_weight = np.arange(len(sample)), np.minimum(problem.weights[sample], 1)
    else:
        with_value = problem.inverse >= 0
        places, weights = problem.inverse[with_value], of_rows.total[with_value]
        own_weight = of_rows.sampling(with_value)

    found = []
    for fit, labels, sums in zip(fits, labellings, all_sums, strict=True):
        widths = sums.widths(places, own_weight)
        totals = np.bincount(labels[places], weights * widths, fit.k)
        by_cluster = totals / np.where(sums.sizes > 0, sums.sizes, np.nan)
        by_row = {"width": widths, "cluster": labels[places], "weight": weights}
        overall = float(totals.sum() / weights.sum())
        found.append(Silhouette(overall, by_cluster, by_row, is_estimate))
    return found


@dataclass(frozen=True, eq=False)
class _Sums:
    """The distances that silhouette widths are made from, with a value for each judged row.

    `own` is the row's summed distance to its own cluster, and `nearest` its least mean distance to
    another. Its repeats are in `own`, each at the distance `to_copy`. `standing` is the weight that
    each unit of the row has among the reference rows: 1, unless those are a sample.
    """

    own: Floats
    nearest: Floats
    to_copy: Floats
    standing: Floats
    labels: Ints
    sizes: Floats

    def widths(self, places: Ints | slice, own_weight: Floats | float) -> Floats:
        """Widths, each leaving out the row itself. A row alone in its cluster has 0."""
        itself = own_weight * self.standing[places]
        size = self.sizes[self.labels[places]]
        is_alone = size - itself <= 1e-9 * size
        within = divide(self.own[places] - itself * self.to_copy[places], size - itself)
        nearest = self.nearest[places]
        widths = divide(nearest - within, np.maximum(nearest, within))
        return np.where(is_alone & ~np.isnan(nearest), 0, widths)


def _own_and_nearest(totals: Floats, sizes: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """From totals with a line for each cluster. A label outside those lines has an own of 0."""
    own, nearest = np.zeros(len(labels)), np.full(len(labels), np.nan)
    for j in np.flatnonzero(sizes):
        is_own = labels == j
        np.copyto(own, totals[j], where=is_own)
        np.fmin(nearest, np.where(is_own, np.nan, totals[j] / sizes[j]), out=nearest)
    return own, nearest


def _plain_sums(fit: Fit, distance: LookupDistance, rows: Rows, labels: Ints) -> _Sums:
    problem = fit.problem
    weights = np.append(problem.weights, np.zeros(len(rows) - len(problem)))
    partition = Partition.of(rows, weights, labels, fit.k)
    own, nearest = np.zeros(len(rows)), np.full(len(rows), np.nan)
    summed = totals_of_roots if distance.root else totals_from_counts
    for clusters, totals in summed(distance, partition, problem.workers):
        found = _own_and_nearest(totals.T, partition.sizes[clusters], labels - clusters.start)
        own, nearest = own + found[0], np.fmin(nearest, found[1])

    to_copy = np.zeros(len(rows))
    for codes, table in zip(rows.codes, distance.tops.tables, strict=True):
        if table.diagonal().any():
            to_copy += distance.factor * table.diagonal().take(codes)
    if distance.root:
        to_copy = np.sqrt(to_copy)
    return _Sums(np.maximum(own, 0), nearest, to_copy, np.ones(len(rows)), labels, partition.sizes)


def _sums_from_distances(
    fits: Sequence[Fit],
    rows: Rows,
    labellings: Sequence[Ints],
    numbers: Ints,
    reference: tuple[Ints, Floats],
) -> list[_Sums]:
    """Compare `rows`, which are the distinct rows with these `numbers`, with the reference."""
    problem, geometry = fits[0].problem, Geometry.of(fits[0])
    sample, weights = reference
    # Distances are added up once, by the groups of rows that are together in every clustering.
    of_sample = [fit.distinct_labels[sample] for fit in fits]
    in_sample = Rows.of(len(sample), of_sample, [fit.k for fit in fits])
    firsts, groups = distinct_rows(in_sample)
    clusters = in_sample.codes[:, firsts].astype(np.int64)
    sizes = [
        np.bincount(own, weights, f.k).astype(float) for own, f in zip(of_sample, fits, strict=True)
    ]

    place = np.minimum(sample.searchsorted(numbers), len(sample) - 1)
    standing = (sample[place] == numbers) * weights[place] / problem.weights[sample[place]]
    own, nearest = np.empty((2, len(fits), len(rows)))
    to_copy = np.empty(len(rows))

    def read(strip: slice, distances_by_block: Iterator[tuple[slice, Floats]]) -> None:
        columns = np.arange(strip.stop - strip.start)
        by_group = np.zeros((len(firsts), len(columns)))
        for lines, distances in distances_by_block:
            here = (lines.start <= place[strip]) & (place[strip] < lines.stop)
            to_copy[strip][here] = distances[place[strip][here] - lines.start, columns[here]]
            add_by_label(distances, groups[lines], weights[lines], by_group)
        for f, fit in enumerate(fits):
            totals = np.zeros((fit.k, len(columns)))
            add_by_label(by_group, clusters[f], np.ones(len(by_group)), totals)
            own[f, strip], nearest[f, strip] = _own_and_nearest(
                totals, sizes[f], labellings[f][strip]
            )

    geometry.distance.scan(rows, geometry.rows(sample), read, problem.workers)
    return [
        _Sums(own[f], nearest[f], to_copy, standing, labellings[f], sizes[f])
        for f in range(len(fits))
    ]
