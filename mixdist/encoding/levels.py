"""The encoder of a categorical column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import Floats, Ints
from mixdist.table.schema import Column


@dataclass(frozen=True, eq=False)
class LevelEncoder:
    """The encoder of a categorical column, which numbers its levels from 0 to n_levels - 1.

    `kept` (n_levels,) holds their positions in `column.levels`. A missing value is coded n_levels.
    """

    column: Column
    kept: Ints

    @classmethod
    def of(cls, column: Column, *, whole_scale: bool = False) -> "LevelEncoder":
        """The encoder of the levels that occur or, for `whole_scale`, of all that were declared."""
        return cls(column, np.flatnonzero((column.counts > 0) | whole_scale))

    @property
    def levels(self) -> tuple[Any, ...]:
        """The labels, in coding order."""
        return tuple(self.column.levels[code] for code in self.kept.tolist())

    @property
    def counts(self) -> Floats:
        """The weight at each level."""
        return self.column.counts[self.kept]

    def encode(self, cells: NDArray[Any], out: Ints) -> None:
        """Write the codes of `cells` (n,) to `out` (n,). `_lookup` codes levels not kept."""
        n_levels = len(self.kept)
        if n_levels == len(self.column.levels) and cells.dtype == np.int16:
            # Read as unsigned, the missing code -1 is the largest, so it too becomes n_levels.
            np.minimum(cells.view(np.uint16), np.full(len(cells), n_levels, np.uint16), out=out)
        else:
            out[:] = self._lookup.take(np.minimum(cells, len(self.column.levels)))

    def decode(self, codes: Ints) -> pd.Categorical:
        """Codes as the user's own labels."""
        return self.column.categorical(np.append(self.kept, -1).take(codes, mode="clip"))

    def stands_in(self, cells: NDArray[Any]) -> Ints:
        """The ordinal levels in `cells` that were not kept, and are coded as the nearest kept."""
        if not self.column.places_unseen or len(self.kept) == len(self.column.levels):
            return self.kept[:0]
        return np.intersect1d(np.delete(np.arange(len(self.column.levels)), self.kept), cells)

    @cached_property
    def _lookup(self) -> Ints:
        """The code of each level. One that was not kept is missing, or the nearest if ordinal."""
        n_levels, positions = len(self.kept), np.arange(len(self.column.levels))
        lookup = np.full(len(positions) + 1, n_levels, dtype=np.uint16)
        lookup[self.kept] = np.arange(n_levels)
        if self.column.places_unseen:
            above = np.minimum(self.kept.searchsorted(positions), n_levels - 1)
            below = np.maximum(above - 1, 0)
            excess = self.kept[above] + self.kept[below] - 2 * positions
            # A tie goes to the more frequent level, so that reversing the scale changes nothing.
            is_above = np.where(excess == 0, self.counts[above] > self.counts[below], excess < 0)
            lookup[:-1] = np.where(is_above, above, below)
        return lookup
