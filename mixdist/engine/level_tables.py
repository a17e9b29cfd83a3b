"""The level tables of all categorical columns, used together."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints, starts_of

_PACK = 128  # slots of small tables that are multiplied as one matrix


class LevelTables:
    """One symmetric table for each column, addressed by slot. A gap's entries are 0."""

    def __init__(self, tables: Sequence[Floats]) -> None:
        self.tables = list(tables)
        self.sizes = np.array([len(table) for table in tables], dtype=np.int64)
        self.slots = starts_of(self.sizes + 1)
        self.column_of_slot = np.repeat(np.arange(len(self.sizes)), self.sizes + 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return LevelTables, (self.tables,)

    def against(self, codes: Ints) -> Floats:
        """Slots by rows: each level's entry against the level that each row of `codes` has."""
        flat, line_starts = self.flat
        return flat.take(line_starts[:, None] + codes[self.column_of_slot])

    def times(self, by_slot: Floats) -> Floats:
        """Slots by clusters: each column's table times that column's part of `by_slot`."""
        product = np.zeros(by_slot.shape)
        for part, matrix in self._packs:
            np.matmul(matrix, by_slot[part], out=product[part])
        return product

    @cached_property
    def flat(self) -> tuple[Floats, Ints]:
        """All entries in one array, and where each slot's line starts in it."""
        line_starts = starts_of((self.sizes + 1)[self.column_of_slot])
        flat = np.zeros(line_starts[-1])
        for table, first, stop in zip(self.tables, self.slots[:-1], self.slots[1:], strict=True):
            flat[line_starts[first] : line_starts[stop]].reshape(stop - first, -1)[:-1, :-1] = table
        return flat, line_starts[:-1]

    @cached_property
    def _packs(self) -> list[tuple[slice, Floats]]:
        packs, first = [], 0
        while first < len(self.tables):
            start = self.slots[first]
            stop = max(int(np.searchsorted(self.slots, start + _PACK, "right")) - 1, first + 1)
            matrix, size = self.tables[first], self.slots[stop] - 1 - start
            if stop > first + 1:
                matrix = np.zeros((size, size))
                for column in range(first, stop):
                    place = slice(self.slots[column] - start, self.slots[column + 1] - start - 1)
                    matrix[place, place] = self.tables[column]
            packs.append((slice(start, start + size), matrix))
            first = stop
        return packs
