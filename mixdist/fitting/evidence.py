"""The evidence for a partition: its integrated likelihood against that of a single cluster."""

import math
from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints, divide
from mixdist.encoding.bins import BinEncoder
from mixdist.encoding.encoder import ColumnEncoder, Encoder
from mixdist.encoding.numeric import QuantileEncoder
from mixdist.errors import MixdistError
from mixdist.fitting.predictor import Predictor
from mixdist.fitting.resampling import table_of
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.stats.contingency import contingency_table
from mixdist.table.labels import MISSING
from mixdist.table.new_rows import as_rows
from mixdist.table.schema import Column
from mixdist.table.table import Table
from mixdist.table.weights import RowWeights, counted_rows, weighted_rows
from mixdist.workers import Workers

_PRIOR_ROWS = 2  # of the pooled dispersion, which steady that of a small cluster
# A value with this share of a column is a spike, such as many zeros. No density suits it: a cluster
# made of it would seem endlessly good. Such a column is binned.
_SPIKE = 0.2


class Evidence:
    """The criterion for k: how much better a partition describes one table, in bits per row.

    It is the log of the integrated classification likelihood over that of one group. It penalizes
    the entropy of the labels and each cluster's parameters, and depends on no measure. A column
    that the clusters do not help to predict is modelled without them, so noise adds no penalty.
    Independent columns score 0 or less, since no split of them gains more than that entropy.
    """

    def __init__(self, table: Table) -> None:
        # Uneven sampling weights are worth fewer rows, or chance would pass for signal.
        weights = table.weights.total
        self.weights = weights * (table.weights.effective_rows / weights.sum())
        self.encoder = Encoder.of(
            [c for c in table.schema.used if c.varies], partial(_encoder, table)
        )
        self.rows = self.encoder.encode(table.cells)
        encoders = self.encoder.stacked
        given = np.array([table.column_weight(encoder.column.name) for encoder in encoders])
        self.column_weights = divide(len(given) * given, given.sum())

    def __call__(self, labels: Ints, k: int) -> float:
        weights = np.where(labels < 0, 0, self.weights)
        labels = np.maximum(labels, 0)
        sizes = np.bincount(labels, weights, k).astype(float)
        total = _log_marginal(sizes[:, None], np.full(k, 0.5))
        gains = []
        for codes, size in zip(self.rows.codes, self.rows.n_levels, strict=True):
            counts = contingency_table(codes, labels, weights, size + 1, k)[:-1]
            whole = counts.sum(axis=1, keepdims=True)
            prior = np.maximum(0.5 * size * divide(whole[:, 0], whole.sum()), 1e-9)
            gains.append(_log_marginal(counts, prior) - _log_marginal(whole, prior))
        for encoder, values in zip(self.encoder.numeric, self.rows.values, strict=True):
            gains.append(_laplace_gain(values, labels, weights, k, encoder.step))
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
    freq = counted_rows(cells.index, labels >= 0, sampling, frequencies)
    if not len(rows := np.flatnonzero(freq)):
        raise MixdistError("None of the new rows has both a positive weight and a known value.")
    own = RowWeights.of(None if sampling is None else sampling[rows], freq[rows])
    known = {c.name: cells.columns[c.name][rows] for c in predictor.schema.used}
    for column in predictor.schema.used:
        if column.kind != "numeric":  # an unseen level counts as missing
            known[column.name][known[column.name] >= len(column.levels)] = MISSING
    table = table_of(predictor.schema, column_weights, known, own)
    return Evidence(table)(labels[rows], predictor.costs.k)


def _encoder(table: Table, column: Column) -> ColumnEncoder:
    values, counts = table.distribution(column.name)
    if len(values) <= DEFAULT_BINS or counts.max() > _SPIKE * counts.sum():
        return BinEncoder.of(table, column, DEFAULT_BINS)
    return QuantileEncoder.between(column, values, counts, power=0.5)


def _log_marginal(counts: Floats, prior: Floats) -> float:
    """The Dirichlet-multinomial log-likelihood of `counts` (n_levels, k), summed over clusters."""
    from scipy.special import gammaln

    levels, groups = np.nonzero(counts)
    cells = gammaln(counts[levels, groups] + prior[levels]) - gammaln(prior[levels])
    totals = gammaln(counts.sum(axis=0) + prior.sum()) - gammaln(prior.sum())
    return float(cells.sum() - totals.sum())


def _laplace_gain(values: Floats, labels: Ints, weights: Floats, k: int, step: float) -> float:
    """What each cluster's own median and dispersion gain over common ones, less BIC's penalty.

    Under normal tails, a few wild values would get a cluster of their own. Dispersions are
    half pooled: one for all would split a wide cluster, and one for each would isolate tied values.
    """
    known = ~np.isnan(values) & (weights > 0)
    values, labels, weights = values[known], labels[known], weights[known]
    if (size := weights.sum()) < 2:
        return 0.0
    rounding = step / 4
    present = np.bincount(labels, weights, k)
    within = np.array([_deviation(values[labels == j], weights[labels == j]) for j in range(k)])
    pooled = within.sum() / size
    scales = (pooled + (within + _PRIOR_ROWS * pooled) / (present + _PRIOR_ROWS)) / 2 + rounding
    apart = (present * np.log(scales) + (within + present * rounding) / scales).sum()
    together = size * (np.log(_deviation(values, weights) / size + rounding) + 1)
    return float(together - apart - 1.5 * (k - 1) * np.log(size) / 2)


def _deviation(values: Floats, weights: Floats) -> float:
    """The summed distance from the median."""
    if not len(values):
        return 0.0
    median = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    return float((weights * np.abs(values - median)).sum())
