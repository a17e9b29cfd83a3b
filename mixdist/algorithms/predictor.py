"""The frozen part of a fit that labels new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Ints
from mixdist.engine.costs import Costs
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.measures.view import View
from mixdist.table.cells import Cells
from mixdist.table.new_rows import read_new_rows
from mixdist.table.schema import Schema
from mixdist.workers import Workers

NO_LABEL = -1


@dataclass(frozen=True, eq=False)
class Predictor:
    """`sizes` are the numbers of levels that `costs` know, which may count a gap as one.

    `numbering` has the user's number for each of the algorithm's, and then NO_LABEL.
    `pinned` are fitted rows that `costs` alone would put in another cluster, with their labels.
    """

    schema: Schema
    view: View
    sizes: Ints
    costs: Costs
    numbering: Ints
    pinned: tuple[Rows, Ints] | None = None

    def read(self, data: Any) -> Cells:
        """New rows under the fitted schema."""
        return read_new_rows(data, self.schema.needed, self.schema.missing)

    def label(self, cells: Cells, workers: Workers) -> Ints:
        """The cluster of each row, or NO_LABEL if it has no value to go by."""
        rows = self.view.encode(cells)
        priced = Rows(rows.codes, self.sizes, rows.values)
        labels, _ = self.costs.cheapest(priced, workers)
        if self.pinned:
            pinned, own = self.pinned
            firsts, numbers = distinct_rows(pinned.followed_by(priced))
            equals = firsts[numbers[len(pinned) :]]
            labels = np.where(equals < len(pinned), own.take(equals, mode="clip"), labels)
        return self.numbering.take(np.where(rows.filled() & cells.kept, labels, NO_LABEL))


def as_labels(labels: Ints, index: pd.Index) -> pd.Series:
    """Labels as users get them, with `<NA>` for NO_LABEL."""
    array = pd.arrays.IntegerArray(labels.astype(np.int64), labels == NO_LABEL)
    return pd.Series(array, index.view(), name="cluster", copy=False)
