"""The values of fitted or new rows, read under a schema, and the handling of missing ones."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import Bools, Floats, Ints
from mixdist.errors import MixdistError, counted
from mixdist.table.labels import MISSING
from mixdist.table.schema import Column, Missing
from mixdist.table.sources import NO, Box, Item


@dataclass(frozen=True, eq=False)
class Cells:
    """The values of n rows, as one (n,) array for each column.

    A numeric column holds floats, with NaN if missing. A categorical one holds level codes, with
    MISSING; a code past its fitted levels points into its `unseen` labels. `kept` (n,) is false
    for the rows that listwise deletion (`missing="drop"`) removed.
    """

    index: pd.Index
    columns: Mapping[Hashable, NDArray[Any]]
    kept: Bools
    unseen: Mapping[Hashable, list[Any]] = field(default_factory=dict)

    def take(self, rows: Ints) -> "Cells":
        """The cells of the rows at these positions."""
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        return Cells(self.index.take(rows), columns, self.kept.take(rows), self.unseen)


def is_missing(cells: NDArray[Any]) -> Bools:
    """Which cells of one column are missing."""
    return np.asarray(np.isnan(cells) if cells.dtype.kind == "f" else cells == MISSING)


def with_blank_rows_missing(
    cells: Mapping[Hashable, NDArray[Any]], columns: Sequence[Column]
) -> Mapping[Hashable, NDArray[Any]]:
    """The cells with a blank box missing, and not "no", in the rows that answer no question."""
    boxes = [column for column in columns if isinstance(column.source, Box | Item)]
    if len(boxes) in (0, len(columns)):
        return cells
    blank = np.ones(len(cells[columns[0].name]), dtype=bool)
    for column in columns:
        own = cells[column.name]
        is_blank = is_missing(own)
        if isinstance(column.source, Box | Item) and NO in column.levels:
            is_blank |= own == column.levels.index(NO)
        if not (blank := blank & is_blank).any():
            return cells
    return {**cells, **{box.name: np.where(blank, MISSING, cells[box.name]) for box in boxes}}


def rows_kept(columns: Mapping[Hashable, NDArray[Any]], rows: int, missing: Missing) -> Bools:
    """A mask (rows,) of the complete rows under `missing="drop"`, and otherwise of all rows."""
    kept = np.ones(rows, dtype=bool)
    if missing == "drop":
        for cells in columns.values():
            kept &= ~is_missing(cells)
    return kept


def rows_empty(cells: Cells) -> Bools:
    """A mask (n,) of the rows that were kept, but have no observed value."""
    empty = cells.kept.copy()
    for column in cells.columns.values():
        if not (empty := empty & is_missing(column)).any():
            break
    return empty


def rows_lost(cells: Cells, empty: Bools, frequencies: Floats | None) -> tuple[float, float]:
    """The numbers of empty and of dropped rows, counting frequency weights."""
    counts = np.ones(len(empty), dtype=bool) if frequencies is None else frequencies
    return float(np.nansum(counts[empty])), float(np.nansum(counts[~cells.kept]))


def refuse_missing(name: Hashable, rows: pd.Index, count: int) -> MixdistError:
    """The error of `missing="raise"` for a column that lacks `count` values, in `rows`."""
    return MixdistError(
        f"Column {name!r} has {counted(count, 'missing value')}, first in row "
        f'{rows[:1].tolist()[0]!r}, and missing="raise". Impute the missing values, or use '
        'missing="skip", "level" or "drop".'
    )
