"""How narrowly each row went to its cluster."""

from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import TIE, Bools, Floats, Ints, argmin, blocks
from mixdist.engine.costs import Costs
from mixdist.engine.rows import Rows
from mixdist.fitting.fit import Fit
from mixdist.fitting.predictor import Predictor
from mixdist.stats.sampling import pps_sample
from mixdist.workers import interruptible

_CELLS_AT_ONCE = 2**21


def row_margins(fit: Fit) -> pd.DataFrame:
    """For each table row: its `runner_up`, the `margin` in cost, and whether it is `tied`."""
    rows, labels, places = fit.with_excluded(fit.problem.encoder, fit.problem.encoded)
    return _table(fit.costs, fit.order, rows, labels, places, fit.problem.table.whole_index)


def new_margins(predictor: Predictor, rows: Rows, labels: Ints, index: pd.Index) -> pd.DataFrame:
    """The same for new rows, some of which may have no label."""
    order, kept = predictor.numbering[:-1].argsort(), np.flatnonzero(labels >= 0)
    places = np.where(labels >= 0, (labels >= 0).cumsum() - 1, -1)
    return _table(predictor.costs, order, rows.take(kept), labels[kept], places, index)


def tied_share(fit: Fit, size: int) -> float:
    """The share of the weight that is as near to another cluster as to its own."""
    problem = fit.problem
    sample, weights = pps_sample(problem.weights, size, np.random.default_rng(fit.seed))
    rows, labels = problem.encoded.take(sample), fit.distinct_labels[sample]
    *_, tied = _against_runner_up(fit.costs, fit.order, rows, labels)
    return float(weights[tied].sum() / weights.sum())


def _table(
    rule: Costs, order: Ints, rows: Rows, labels: Ints, places: Ints, index: pd.Index
) -> pd.DataFrame:
    """A line for each of `places` among the rows. It is empty for the place -1."""
    absent = (places < 0) | (len(order) == 1)
    found: tuple[Any, ...] = _against_runner_up(rule, order, rows, labels)
    runner_up, margin, tied = (np.pad(each, (0, 1))[places] for each in found)
    second, margin = pd.arrays.IntegerArray(runner_up, absent), np.where(absent, np.nan, margin)
    return pd.DataFrame({"runner_up": second, "margin": margin, "tied": tied & ~absent}, index)


def _against_runner_up(
    rule: Costs, order: Ints, rows: Rows, labels: Ints
) -> tuple[Ints, Floats, Bools]:
    runner_up, (own, other) = np.empty(len(rows), dtype=np.int64), np.empty((2, len(rows)))
    for block in interruptible(blocks(len(rows), _CELLS_AT_ONCE // len(order))):
        costs = rule.matrix(rows.take(block))[:, order]
        lines = np.arange(len(costs))
        own[block] = costs[lines, labels[block]]
        costs[lines, labels[block]] = np.inf
        runner_up[block], other[block] = argmin(costs), costs.min(axis=1)
    tied = np.abs(other - own) <= 4 * TIE * np.abs(own)
    return runner_up, np.where(tied, 0, other - own), tied
