"""The encoder of a whole table: one encoder for each column."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mixdist.encoding.bins import BinEncoder
from mixdist.encoding.levels import LevelEncoder
from mixdist.encoding.numeric import NumericEncoder
from mixdist.engine.rows import Rows
from mixdist.errors import listing
from mixdist.table.cells import Cells
from mixdist.table.schema import Column
from mixdist.workers import Workers

_ALONE = Workers()
CategoricalEncoder = LevelEncoder | BinEncoder
ColumnEncoder = CategoricalEncoder | NumericEncoder


class Encoder:
    """The rule by which one method turns a table's cells into `Rows`, and back.

    `columns` has an encoder for each column, in the table's order. `stacked` has them in the order
    of `Rows`, where the `categorical` ones come before the `numeric`.
    """

    def __init__(self, columns: Sequence[ColumnEncoder]) -> None:
        self.columns = list(columns)
        self.categorical = [each for each in columns if not isinstance(each, NumericEncoder)]
        self.numeric = [each for each in columns if isinstance(each, NumericEncoder)]
        self.stacked: list[Any] = [*self.categorical, *self.numeric]
        self.names = [each.column.name for each in columns]

    @classmethod
    def of(cls, columns: list[Column], numeric: Callable[[Column], ColumnEncoder]) -> "Encoder":
        """Categorical columns by the levels that occur, and numeric ones as `numeric` says."""
        return cls([numeric(c) if c.kind == "numeric" else LevelEncoder.of(c) for c in columns])

    def encode(self, cells: Cells, workers: Workers = _ALONE) -> Rows:
        """The rows as the engine takes them."""
        codes = np.empty((len(self.categorical), len(cells.index)), dtype=np.uint16)
        values = np.empty((len(self.numeric), len(cells.index)))
        workers.map(
            lambda pair: pair[0].encode(cells.columns[pair[0].column.name], pair[1]),
            list(zip(self.stacked, [*codes, *values], strict=True))[::-1],  # the slow ones first
            work=codes.size / 20 + values.size,
        )
        return Rows(codes, np.array([len(e.counts) for e in self.categorical], np.int64), values)

    def by_column(self, rows: Rows) -> dict[Any, Any]:
        """Each column's encoder with its (n_rows,) codes or values, in the table's order."""
        found = dict(zip(self.stacked, [*rows.codes, *rows.values], strict=True))
        return {each: found[each] for each in self.columns}

    def decode(self, rows: Rows) -> pd.DataFrame:
        """Rows in the user's own labels and units. A binned column shows its bins."""
        columns = self.by_column(rows).items()
        return pd.DataFrame({each.column.name: each.decode(cells) for each, cells in columns})

    def notes(self) -> list[str]:
        """What the user should know about how numeric columns were treated."""
        notes = []
        binned = [e.column.name for e in self.columns if isinstance(e, BinEncoder) and e.merges]
        if binned:
            notes.append(f"Binned by rank, as the method compares levels: {listing(binned)}.")
        if names := [each.column.name for each in self.numeric if not each.is_linear]:
            notes.append(
                f"Transformed by asinh, to limit skew and outliers: {listing(names)}. "
                "Such a column's center is its median, and the diagnostics use it in bins."
            )
        if names := [each.column.name for each in self.numeric if each.is_flattened]:
            notes.append(
                f"Outliers stretch the range of {listing(names)}: the middle 90% of values "
                "cover under 5% of it. Check for codes such as 9999, take logarithms, or use a "
                'measure that bins by rank, such as "udm".'
            )
        return notes
