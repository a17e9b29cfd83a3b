"""What clusters say about the columns, in a way that depends on no measure."""

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints, divide
from mixdist.encoding.bins import BinEncoder
from mixdist.encoding.encoder import ColumnEncoder
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.fitting.fit import Fit
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.stats.contingency import contingency_table, cramers_v
from mixdist.stats.entropy import mutual_information

_ROWS_IN_A_CELL = 5  # on average; with fewer, a cross-table fits any labels by chance
_PRIOR_ROWS = 2.0  # each cluster's shares lean this many rows' worth on the whole table's


def level_counts(fit: Fit) -> dict[ColumnEncoder, Floats]:
    """Levels by clusters for each column of a fit. An unbinned numeric one is cut by rank."""
    problem, table = fit.problem, fit.problem.table
    by_column = [each[:-1] for each in np.split(fit.counts, problem.encoded.slots[1:-1])]
    found = dict[ColumnEncoder, Floats](zip(problem.encoder.categorical, by_column, strict=False))
    for encoder in problem.encoder.numeric:
        binned = BinEncoder.cut(encoder.column, *table.sketch(encoder.column.name), DEFAULT_BINS)
        bins = np.empty(len(table.weights), dtype=np.uint16)
        binned.encode(table.cells.columns[encoder.column.name], bins)
        shape = len(binned.counts) + 1, fit.k
        found[encoder] = contingency_table(bins, fit.labels, table.weights.total, *shape)[:-1]
    return {encoder: found[encoder] for encoder in problem.encoder.columns}


def separation(counts: dict[ColumnEncoder, Floats], total: float | None = None) -> pd.DataFrame:
    """Each column's mutual information with the clusters, its share of all, and Cramer's V.

    A missing value tells nothing, so information is divided by the `total` weight of all rows.
    """
    present = np.array([table.sum() for table in counts.values()])
    information = np.array([_information(table) for table in counts.values()])
    information *= present / (total or present.max())
    names = pd.Index([each.column.name for each in counts], name="column", tupleize_cols=False)
    found = pd.DataFrame(
        {"share": divide(information, information.sum()), "bits": information}, names
    )
    return found.assign(cramers_v=[cramers_v(table) for table in counts.values()])


def reproduced(rows: Rows, weights: Floats, labels: Ints, k: int) -> float:
    """Goodman and Kruskal's lambda: how far the cross-table of these columns gives the clusters.

    It is 0 if that table has so many cells that it would give any labels.
    """
    firsts, cells = distinct_rows(rows)
    if len(firsts) * _ROWS_IN_A_CELL > len(rows):
        return 0.0
    table = contingency_table(cells, labels, weights, len(firsts), k)
    largest = table.sum(axis=0).max()
    return float(divide(table.max(axis=1).sum() - largest, table.sum() - largest))


def predictive_gains(rows: Rows, weights: Floats, labels: Ints, k: int) -> Floats:
    """Each row's gain in log-likelihood, in bits, from these clusters over a single one.

    The clusters are taken as a mixture within which columns are independent. Each row is left out
    of the shares that predict it, so more clusters gain only if they tell more.
    """
    own = weights[:, None] * (labels[:, None] == np.arange(k))
    sizes = own.sum(axis=0) - own + 1 / k
    logs = np.log2(sizes / sizes.sum(axis=1, keepdims=True))
    for codes, missing in zip(rows.codes, rows.n_levels, strict=True):
        table = contingency_table(codes, labels, weights, missing + 1, k)
        at_level = np.maximum(table[codes] - own, 0)
        present = np.maximum(table[:-1].sum(axis=0) - own, 0)
        overall = (at_level.sum(axis=1) + 1 / missing) / (present.sum(axis=1) + 1)
        lift = (at_level / overall[:, None] + _PRIOR_ROWS) / (present + _PRIOR_ROWS)
        logs += np.where((codes == missing)[:, None], 0, np.log2(lift))
    return np.asarray(np.logaddexp2.reduce(logs, axis=1))


def _information(table: Floats) -> float:
    """In bits for each row, less what a table of this size shows by chance."""
    free = (np.count_nonzero(table.sum(axis=1)) - 1) * (np.count_nonzero(table.sum(axis=0)) - 1)
    return float(max(mutual_information(table) - free / (2 * np.log(2) * table.sum()), 0))
