"""What clusters say about the columns, in a way that depends on no measure."""

import numpy as np
import pandas as pd

from mixdist.algorithms.fit import Fit
from mixdist.arrays import Floats, Ints
from mixdist.diagnostics.agreement import crossed
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.measures.counts import divide
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.measures.formulas import entropy_terms
from mixdist.measures.view import BinnedView, ColumnView

_ROWS_IN_A_CELL = 5
_PRIOR_ROWS = 2.0  # each cluster's shares lean this many rows' worth on the whole table's


def level_counts(fit: Fit) -> dict[ColumnView, Floats]:
    """Levels by clusters for each column of a fit. An unbinned numeric one is cut by rank."""
    problem, table = fit.problem, fit.problem.table
    rows, counts = problem.encoded, fit.counts
    found: dict[ColumnView, Floats] = {
        view: counts[first : stop - 1]
        for view, first, stop in zip(
            problem.view.categorical, rows.slots, rows.slots[1:], strict=False
        )
    }
    for view in problem.view.numeric:
        binned = BinnedView.cut(view.column, *table.outline(view.column.name), DEFAULT_BINS)
        bins = np.empty(len(table.weights), dtype=np.uint16)
        binned.encode(table.cells.columns[view.column.name], bins)
        found[view] = crossed(bins, fit.labels, table.weights, len(binned.counts) + 1, fit.k)[:-1]
    return {view: found[view] for view in problem.view.columns}


def separation(counts: dict[ColumnView, Floats], total: float | None = None) -> pd.DataFrame:
    """Each column's mutual information with the clusters, its share of all, and Cramer's V.

    A gap tells nothing, so information is spread over the `total` weight of all rows.
    """
    present = np.array([table.sum() for table in counts.values()])
    information = np.array([_information(table) for table in counts.values()])
    information *= present / (total or present.max())
    return pd.DataFrame(
        {
            "share": divide(information, information.sum()),
            "bits": information,
            "cramers_v": [cramers_v(table) for table in counts.values()],
        },
        index=pd.Index([view.column.name for view in counts], name="column", tupleize_cols=False),
    )


def cramers_v(table: Floats) -> float:
    """The strength of association in a contingency table, from 0 to 1."""
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    free = min(np.count_nonzero(rows), np.count_nonzero(columns)) - 1
    phi = divide(table**2, np.outer(rows, columns)).sum() - 1
    return float(np.sqrt(max(phi, 0) / free)) if free > 0 else 0.0


def reproduced(rows: Rows, weights: Floats, labels: Ints, k: int) -> float:
    """Goodman and Kruskal's lambda: how far the cross-table of these columns gives the clusters.

    It is 0 if that table has so many cells that it would give any labels.
    """
    firsts, cells = distinct_rows(rows)
    if len(firsts) * _ROWS_IN_A_CELL > len(rows):
        return 0.0
    table = crossed(cells, labels, weights, len(firsts), k)
    largest = table.sum(axis=0).max()
    return float(divide(table.max(axis=1).sum() - largest, table.sum() - largest))


def predictive_gains(rows: Rows, weights: Floats, labels: Ints, k: int) -> Floats:
    """For each row, the bits saved by describing it with these clusters rather than with none.

    The clusters are taken as a mixture within which columns are independent. Each row is left out
    of the shares that predict it, so more clusters gain only if they tell more.
    """
    own = weights[:, None] * (labels[:, None] == np.arange(k))
    sizes = own.sum(axis=0) - own + 1 / k
    logs = np.log2(sizes / sizes.sum(axis=1, keepdims=True))
    for codes, gap in zip(rows.codes, rows.sizes, strict=True):
        table = crossed(codes, labels, weights, gap + 1, k)
        at_level = np.maximum(table[codes] - own, 0)
        present = np.maximum(table[:-1].sum(axis=0) - own, 0)
        overall = (at_level.sum(axis=1) + 1 / gap) / (present.sum(axis=1) + 1)
        lift = (at_level / overall[:, None] + _PRIOR_ROWS) / (present + _PRIOR_ROWS)
        logs += np.where((codes == gap)[:, None], 0, np.log2(lift))
    return np.asarray(np.logaddexp2.reduce(logs, axis=1))


def _information(table: Floats) -> float:
    """In bits for each row, less what a table of this size shows by chance."""
    margins, total = (table.sum(axis=1), table.sum(axis=0)), table.sum()
    joint, rows, columns = (entropy_terms(each / total).sum() for each in (table, *margins))
    free = (np.count_nonzero(margins[0]) - 1) * (np.count_nonzero(margins[1]) - 1)
    return float(max(rows + columns - joint - free / (2 * np.log(2) * total), 0))
