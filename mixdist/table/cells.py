"""Rows under a schema, and the rule for gaps, for fitted and new rows alike."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import Bools, Ints
from mixdist.errors import MixdistError, counted
from mixdist.table.labels import GAP
from mixdist.table.schema import Missing


@dataclass(frozen=True, eq=False)
class Cells:
    """Each column as floats with NaN for gaps, or as codes with GAP.

    A code past the column's levels points into its `unseen` labels. `kept` is false for the
    rows that `missing="drop"` removed.
    """

    index: pd.Index
    columns: Mapping[Hashable, NDArray[Any]]
    kept: Bools
    unseen: Mapping[Hashable, list[Any]] = field(default_factory=dict)

    def take(self, rows: Ints) -> "Cells":
        """Some of the rows."""
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        return Cells(self.index.take(rows), columns, self.kept.take(rows), self.unseen)


def gaps_in(cells: NDArray[Any]) -> Bools:
    """Which cells of one column are missing."""
    return np.asarray(np.isnan(cells) if cells.dtype.kind == "f" else cells == GAP)


def rows_kept(index: pd.Index, gaps: Mapping[Hashable, Bools], missing: Missing) -> Bools:
    """Apply `missing="drop"` or `"raise"`, given where each column's gaps are."""
    kept = np.ones(len(index), dtype=bool)
    for name, gap in gaps.items():
        if missing == "raise" and gap.any():
            raise MixdistError(
                f"Column {name!r} has {counted(int(gap.sum()), 'missing value')}, first in row "
                f'{index[gap].tolist()[0]!r}, and missing="raise". Fill the gaps, or use '
                'missing="skip", "level" or "drop".'
            )
        if missing == "drop":
            kept &= ~gap
    return kept
