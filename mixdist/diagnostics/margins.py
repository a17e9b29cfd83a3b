"""How narrowly each row went to its cluster."""

import numpy as np
import pandas as pd

from mixdist.arrays import TIE, Bools, Floats, Ints, argmin, blocks
from mixdist.engine.rows import Rows
from mixdist.fitting.fit import Fit
from mixdist.stats.sampling import pps_sample
from mixdist.workers import interruptible

_CELLS_AT_ONCE = 2**21


def row_margins(fit: Fit) -> pd.DataFrame:
    """For each table row: its `runner_up`, the `margin` in cost, and whether it is `tied`."""
    rows, labels, places = fit.with_excluded(fit.problem.encoder, fit.problem.encoded)
    runner_up, margin, tied = _against_runner_up(fit, rows, labels)
    absent = (places < 0) | (fit.k == 1)
    second = pd.arrays.IntegerArray(runner_up[places], absent)
    margin, tied = np.where(absent, np.nan, margin[places]), tied[places] & ~absent
    columns = {"runner_up": second, "margin": margin, "tied": tied}
    return pd.DataFrame(columns, fit.problem.table.whole_index)


def tied_share(fit: Fit, size: int) -> float:
    """The share of the weight that is as near to another cluster as to its own."""
    problem = fit.problem
    sample, weights = pps_sample(problem.weights, size, np.random.default_rng(fit.seed))
    *_, tied = _against_runner_up(fit, problem.encoded.take(sample), fit.distinct_labels[sample])
    return float(weights[tied].sum() / weights.sum())


def _against_runner_up(fit: Fit, rows: Rows, labels: Ints) -> tuple[Ints, Floats, Bools]:
    runner_up, (own, other) = np.empty(len(rows), dtype=np.int64), np.empty((2, len(rows)))
    for block in interruptible(blocks(len(rows), _CELLS_AT_ONCE // fit.k)):
        costs = fit.costs.matrix(rows.take(block))[:, fit.order]
        lines = np.arange(len(costs))
        own[block] = costs[lines, labels[block]]
        costs[lines, labels[block]] = np.inf
        runner_up[block], other[block] = argmin(costs), costs.min(axis=1)
    tied = np.abs(other - own) <= 4 * TIE * np.abs(own)
    return runner_up, np.where(tied, 0, other - own), tied
