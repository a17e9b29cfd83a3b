"""The encoder of a whole table: one encoder for each column."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mixdist.encoding.bins import BinEncoder
from mixdist.encoding.levels import LevelEncoder
from mixdist.encoding.numeric import NumericEncoder
from mixdist.engine.rows import Rows
from mixdist.errors import listing
from mixdist.table.cells import Cells
from mixdist.workers import Workers

_ALONE = Workers()


CategoricalEncoder = LevelEncoder | BinEncoder
ColumnEncoder = CategoricalEncoder | NumericEncoder


class Encoder:
    """Column views in the table's order. In `Rows` the categorical ones come first."""

    def __init__(self, columns: Sequence[ColumnEncoder]) -> None:
        self.columns = list(columns)
        self.categorical = [
            encoder for encoder in columns if not isinstance(encoder, NumericEncoder)
        ]
        self.numeric = [encoder for encoder in columns if isinstance(encoder, NumericEncoder)]

    @property
    def names(self) -> list[Hashable]:
        """The columns' names, in the table's order."""
        return [encoder.column.name for encoder in self.columns]

    def encode(self, cells: Cells, workers: Workers = _ALONE) -> Rows:
        """The rows as the engine takes them."""
        codes = np.empty((len(self.categorical), len(cells.index)), dtype=np.uint16)
        values = np.empty((len(self.numeric), len(cells.index)))
        lines: list[Any] = list(
            zip([*self.numeric, *self.categorical], [*values, *codes], strict=True)
        )
        workers.map(
            lambda line: line[0].encode(cells.columns[line[0].column.name], line[1]),
            lines,
            work=codes.size / 20 + values.size,
        )
        n_levels = np.array([len(encoder.counts) for encoder in self.categorical], dtype=np.int64)
        return Rows(codes, n_levels, values)

    def decode(self, rows: Rows) -> pd.DataFrame:
        """Rows in the user's own labels and units. A binned column shows its bins."""
        columns: dict[Hashable, Any] = {}
        for encoder, codes in zip(self.categorical, rows.codes, strict=True):
            if isinstance(encoder, LevelEncoder):
                columns[encoder.column.name] = encoder.column.categorical(
                    np.append(encoder.kept, -1).take(codes, mode="clip")
                )
            else:
                known = np.where(codes < len(encoder.counts), codes.astype(int), -1)
                bins = pd.Index(encoder.levels)
                columns[encoder.column.name] = pd.Categorical.from_codes(known, bins, ordered=True)
        for numeric, values in zip(self.numeric, rows.values, strict=True):
            columns[numeric.column.name] = numeric.decode(values)
        return pd.DataFrame({name: columns[name] for name in self.names})

    def notes(self) -> list[str]:
        """What the user should know about how numeric columns were treated."""
        notes = []
        if binned := [
            v.column.name for v in self.columns if isinstance(v, BinEncoder) and v.merges
        ]:
            notes.append(f"Binned by rank, as the method compares levels: {listing(binned)}.")
        if transformed := [
            encoder.column.name for encoder in self.numeric if not encoder.is_linear
        ]:
            notes.append(
                f"Rescaled towards their ranks, against skew and outliers: {listing(transformed)}. "
                "Their centers are medians, and diagnostics take them binned."
            )
        if flattened := [encoder.column.name for encoder in self.numeric if encoder.is_flattened]:
            notes.append(
                f"A few outlying values flatten {listing(flattened)}: the middle 90% of values "
                "cover under 5% of the range. Check for codes such as 9999, take logarithms, or "
                'use a measure that bins by rank, such as "udm".'
            )
        return notes
