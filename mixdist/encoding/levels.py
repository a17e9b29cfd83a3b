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
    """The encoder of a categorical column, which numbers those of its levels that are `kept`."""

    column: Column
    kept: Ints

    @classmethod
    def of(cls, column: Column, *, whole_scale: bool = False) -> "LevelEncoder":
        """The levels that occur or, for `whole_scale`, all that were declared."""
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
        """Write the codes. A level that was not kept is missing, unless it has a stand-in."""
        size = len(self.kept)
        if size == len(self.column.levels) and cells.dtype == np.int16:
            np.minimum(cells.view(np.uint16), np.full(len(cells), size, np.uint16), out=out)
        else:
            out[:] = self._lookup.take(np.minimum(cells, len(self.column.levels)))

    def decode(self, codes: Ints) -> pd.Categorical:
        """Codes as the user's own labels."""
        return self.column.categorical(np.append(self.kept, -1).take(codes, mode="clip"))

    def stands_in(self, cells: NDArray[Any]) -> Ints:
        """The levels among `cells` that were not kept, and are placed by their order."""
        if not self.column.places_unseen or len(self.kept) == len(self.column.levels):
            return self.kept[:0]
        return np.intersect1d(np.delete(np.arange(len(self.column.levels)), self.kept), cells)

    @cached_property
    def _lookup(self) -> Ints:
        """Each level's code, then a missing value's. On a scale, the nearest kept stands in."""
        size, places = len(self.kept), np.arange(len(self.column.levels))
        lookup = np.full(len(places) + 1, size, dtype=np.uint16)
        lookup[self.kept] = np.arange(size)
        if self.column.places_unseen:
            above = np.minimum(self.kept.searchsorted(places), size - 1)
            below = np.maximum(above - 1, 0)
            excess = self.kept[above] + self.kept[below] - 2 * places
            # Of two as near, the commoner: that does not depend on the direction of the scale.
            is_above = np.where(excess == 0, self.counts[above] > self.counts[below], excess < 0)
            lookup[:-1] = np.where(is_above, above, below)
        return lookup
