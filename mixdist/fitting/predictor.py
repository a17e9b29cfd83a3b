"""The frozen part of a fit that labels new rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Ints
from mixdist.encoding.encoder import Encoder
from mixdist.engine.costs import Costs
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.table.cells import Cells
from mixdist.table.frames import is_dask
from mixdist.table.new_rows import read_new_rows, read_own_rows
from mixdist.table.schema import Schema, input_names
from mixdist.workers import Workers

NO_LABEL = -1


@dataclass(frozen=True, eq=False)
class Predictor:
    """The part of a fit that labels new rows: how to read, encode and assign them.

    `n_levels` are the numbers of levels that `costs` know, which may count a missing value as one.
    `numbering` has the user's number for each of the algorithm's, and then NO_LABEL.
    `pinned` are fitted rows that `costs` alone would put in another cluster, with their labels.
    """

    schema: Schema
    encoder: Encoder
    n_levels: Ints
    costs: Costs
    numbering: Ints
    pinned: tuple[Rows, Ints] | None = None

    def read(self, data: Any) -> Cells:
        """New rows under the fitted schema."""
        return read_new_rows(data, self.schema.needed, self.schema.missing)

    def label(self, cells: Cells, workers: Workers) -> Ints:
        """The cluster of each row, or NO_LABEL if it has no value to go by."""
        rows = self.encoder.encode(cells)
        coded = Rows(rows.codes, self.n_levels, rows.values)
        labels, _ = self.costs.cheapest(coded, workers)
        if self.pinned:
            pinned, own = self.pinned
            firsts, numbers = distinct_rows(pinned.followed_by(coded))
            equals = firsts[numbers[len(pinned) :]]
            labels = np.where(equals < len(pinned), own.take(equals, mode="clip"), labels)
        return self.numbering.take(np.where(rows.filled() & cells.kept, labels, NO_LABEL))

    def predict(self, data: Any, workers: Workers, *, is_fitted: bool = False) -> pd.Series:
        """The Series of a table's clusters, which is lazy on Dask.

        `is_fitted` says that a Dask DataFrame is the one that was fitted, so it is not checked.
        """
        cells = self.read(data._meta if is_dask(data) else data)  # refuses now, not on a worker
        if not is_dask(data):
            return as_labels(self.label(cells, workers), cells.index)
        needed = data[input_names(self.schema.needed)]
        nothing = as_labels(np.zeros(0, dtype=int), cells.index)
        lazy: pd.Series = needed.map_partitions(partial(self._on_part, is_fitted), meta=nothing)
        return lazy

    def _on_part(self, is_fitted: bool, frame: pd.DataFrame) -> pd.Series:
        columns, missing = self.schema.needed, self.schema.missing
        if is_fitted:
            cells = read_own_rows(frame, columns, missing, lenient=True)
        else:
            cells = read_new_rows(frame, columns, missing, is_partition=True)
        return as_labels(self.label(cells, Workers()), frame.index)


def as_labels(labels: Ints, index: pd.Index) -> pd.Series:
    """Labels as users get them, with `<NA>` for NO_LABEL."""
    array = pd.arrays.IntegerArray(labels.astype(np.int64), labels == NO_LABEL)
    return pd.Series(array, index.view(), name="cluster", copy=False)
