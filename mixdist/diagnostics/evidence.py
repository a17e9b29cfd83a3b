"""The evidence for a partition: how much shorter it makes the description of a table."""

import math

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.diagnostics.agreement import crossed
from mixdist.measures.counts import divide
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.measures.view import BinnedView, ColumnView, LevelView, View
from mixdist.measures.warping import WarpedView
from mixdist.table.schema import Column
from mixdist.table.table import Table

_log_gamma = np.vectorize(math.lgamma, otypes=[float])


class Evidence:
    """The integrated classification likelihood over that of one group, in bits for each row.

    It pays for the labels and for each cluster's parameters, and depends on no measure. A column
    that the clusters do not help is described without them, so noise costs nothing. Independent
    columns score 0 or less, since a cut through them saves no more than its labels cost.
    """

    def __init__(self, table: Table) -> None:
        self.weights = table.weights
        self.view = View([_view(table, column) for column in table.schema.used if column.varies])
        self.rows = self.view.encode(table.cells)

    def __call__(self, labels: Ints, k: int) -> float:
        weights = np.where(labels < 0, 0, self.weights)
        labels = np.maximum(labels, 0)
        total = _log_marginal(
            np.bincount(labels, weights, k)[:, None].astype(float), np.full(k, 0.5)
        )
        for codes, size in zip(self.rows.codes, self.rows.sizes, strict=True):
            counts = crossed(codes, labels, weights, size + 1, k)[:-1]
            whole = counts.sum(axis=1, keepdims=True)
            prior = np.maximum(0.5 * size * divide(whole[:, 0], whole.sum()), 1e-9)
            total += max(_log_marginal(counts, prior) - _log_marginal(whole, prior), 0)
        for view, values in zip(self.view.numeric, self.rows.values, strict=True):
            total += max(_normal_gain(values, labels, weights, k, view.step), 0)
        return float(total / (weights.sum() * math.log(2)))


def _view(table: Table, column: Column) -> ColumnView:
    if column.kind != "numeric":
        return LevelView.of(column)
    values, counts = table.distribution(column.name)
    if len(values) <= DEFAULT_BINS:
        return BinnedView.of(table, column, DEFAULT_BINS)
    return WarpedView.between(column, values, counts, power=0.5)


def _log_marginal(counts: Floats, prior: Floats) -> float:
    """The Dirichlet-multinomial likelihood of each column of `counts`, summed."""
    levels, groups = np.nonzero(counts)
    cells = _log_gamma(counts[levels, groups] + prior[levels]) - _log_gamma(prior[levels])
    totals = _log_gamma(counts.sum(axis=0) + prior.sum()) - math.lgamma(prior.sum())
    return float(cells.sum() - totals.sum())


def _normal_gain(values: Floats, labels: Ints, weights: Floats, k: int, step: float) -> float:
    """What a mean for each cluster gains over one for all, less Schwarz's penalty."""
    weights, values = np.where(np.isnan(values), 0, weights), np.nan_to_num(values)
    present, sums = (
        np.bincount(labels, each, k).astype(float) for each in (weights, weights * values)
    )
    size, squares = present.sum(), (weights * values**2).sum()
    if size < 2:
        return 0.0
    whole = squares - sums.sum() ** 2 / size
    within = max(squares - divide(sums**2, present).sum(), 0)
    rounding = size * step**2 / 12
    return float(
        (size * np.log((whole + rounding) / (within + rounding)) - (k - 1) * np.log(size)) / 2
    )
