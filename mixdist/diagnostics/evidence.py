"""The evidence for a partition: how much shorter it makes the description of a table."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from mixdist.algorithms.predictor import Predictor
from mixdist.arrays import Floats, Ints
from mixdist.diagnostics.agreement import crossed
from mixdist.diagnostics.resampling import table_of
from mixdist.errors import MixdistError
from mixdist.measures.counts import divide
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.measures.view import BinnedView, ColumnView, LevelView, View
from mixdist.measures.warping import WarpedView
from mixdist.table.new_rows import as_rows
from mixdist.table.schema import Column
from mixdist.table.table import Table
from mixdist.table.weights import counted_rows, weighted_rows
from mixdist.workers import Workers

_LENT = 2  # rows of the pooled spread that steady a cluster's own

_SPIKE = 0.2

_log_gamma = np.vectorize(math.lgamma, otypes=[float])


class Evidence:
    """The integrated classification likelihood over that of one group, in bits for each row.

    It pays for the labels and for each cluster's parameters, and depends on no measure. A column
    that the clusters do not help is described without them, so noise costs nothing. Independent
    columns score 0 or less, since a cut through them saves no more than its labels cost.
    """

    def __init__(self, table: Table) -> None:
        # Uneven sampling weights are worth fewer rows (Kish 1965), or chance would pass for signal.
        shares = table.weights / table.weights.sum()
        self.weights = shares / (shares**2 / table.copies).sum()
        self.view = View([_view(table, column) for column in table.schema.used if column.varies])
        self.rows = self.view.encode(table.cells)
        views = (*self.view.categorical, *self.view.numeric)
        given = np.array([table.column_weight(view.column.name) for view in views])
        self.column_weights = divide(len(given) * given, given.sum())

    def __call__(self, labels: Ints, k: int) -> float:
        weights = np.where(labels < 0, 0, self.weights)
        labels = np.maximum(labels, 0)
        total = _log_marginal(
            np.bincount(labels, weights, k)[:, None].astype(float), np.full(k, 0.5)
        )
        gains = []
        for codes, size in zip(self.rows.codes, self.rows.sizes, strict=True):
            counts = crossed(codes, labels, weights, size + 1, k)[:-1]
            whole = counts.sum(axis=1, keepdims=True)
            prior = np.maximum(0.5 * size * divide(whole[:, 0], whole.sum()), 1e-9)
            gains.append(_log_marginal(counts, prior) - _log_marginal(whole, prior))
        for view, values in zip(self.view.numeric, self.rows.values, strict=True):
            gains.append(_laplace_gain(values, labels, weights, k, view.step))
        total += (self.column_weights * np.maximum(gains, 0)).sum()
        return float(total / (weights.sum() * math.log(2)))


def held_out_evidence(
    predictor: Predictor,
    column_weights: Mapping[Hashable, float],
    new: Any,
    weights: Any,
    freq_weights: Any,
    workers: Workers,
) -> float:
    """The evidence for a fit's clusters in new rows. Those that get no label take no part."""
    frame = as_rows(new, predictor.schema.needed)
    frame, _, sampling, frequencies = weighted_rows(frame, weights, freq_weights)
    cells = predictor.read(frame)
    labels = predictor.label(cells, workers)
    copies = counted_rows(cells.index, labels >= 0, sampling, frequencies)
    if not len(rows := np.flatnonzero(copies)):
        raise MixdistError("None of the new rows has both a weight and a value to go by.")
    own = np.ones(len(rows)) if sampling is None else sampling[rows]
    table = table_of(predictor.schema, column_weights, cells.take(rows), own, copies[rows])
    return Evidence(table)(labels[rows], predictor.costs.k)


def _view(table: Table, column: Column) -> ColumnView:
    if column.kind != "numeric":
        return LevelView.of(column)
    values, counts = table.distribution(column.name)
    # No density suits a spike such as many zeros: a cluster made of it would seem endlessly good.
    if len(values) <= DEFAULT_BINS or counts.max() > _SPIKE * counts.sum():
        return BinnedView.of(table, column, DEFAULT_BINS)
    return WarpedView.between(column, values, counts, power=0.5)


def _log_marginal(counts: Floats, prior: Floats) -> float:
    """The Dirichlet-multinomial likelihood of each column of `counts`, summed."""
    levels, groups = np.nonzero(counts)
    cells = _log_gamma(counts[levels, groups] + prior[levels]) - _log_gamma(prior[levels])
    totals = _log_gamma(counts.sum(axis=0) + prior.sum()) - math.lgamma(prior.sum())
    return float(cells.sum() - totals.sum())


def _laplace_gain(values: Floats, labels: Ints, weights: Floats, k: int, step: float) -> float:
    """What a median and a spread for each cluster gain over one for all, less Schwarz's penalty.

    Under normal tails, a few wild values would pay for a cluster of their own. Spreads are half
    pooled: with one for all a wide cluster is split, and with one each so is any heap of ties.
    """
    known = ~np.isnan(values) & (weights > 0)
    values, labels, weights = values[known], labels[known], weights[known]
    if (size := weights.sum()) < 2:
        return 0.0
    rounding = step / 4
    present = np.bincount(labels, weights, k)
    within = np.array([_deviation(values[labels == j], weights[labels == j]) for j in range(k)])
    pooled = within.sum() / size
    spreads = (pooled + (within + _LENT * pooled) / (present + _LENT)) / 2 + rounding
    apart = (present * np.log(spreads) + (within + present * rounding) / spreads).sum()
    together = size * (np.log(_deviation(values, weights) / size + rounding) + 1)
    return float(together - apart - 1.5 * (k - 1) * np.log(size) / 2)


def _deviation(values: Floats, weights: Floats) -> float:
    """The summed distance from the median."""
    if not len(values):
        return 0.0
    median = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    return float((weights * np.abs(values - median)).sum())
