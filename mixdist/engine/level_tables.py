"""The level tables of all categorical columns, used together."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints, starts_of

_PACK = 128  # slots of small tables that are multiplied as one matrix


def common_entry(table: Floats) -> float | None:
    """The distance between any two different levels, if it is the same for all."""
    common = table[0, -1]
    if len(table) < 2 or (table[0, 1:] != common).any():
        return None
    off_diagonal = np.count_nonzero(table == common) - np.count_nonzero(table.diagonal() == common)
    return float(common) if off_diagonal == table.size - len(table) else None


def lies_on_a_line(table: Floats) -> bool:
    """Whether the table is the differences between the levels' distances from the first."""
    first, slack = table[0], 1e-10 * table[0].max()
    if np.abs(table[-1] - np.abs(first - first[-1])).max() > slack:  # a glance spares most tables
        return False
    return bool(np.abs(table - np.abs(first[:, None] - first)).max() <= slack)


class LevelTables:
    """One symmetric table for each column, addressed by slot. A gap's entries are 0."""

    def __init__(self, tables: Sequence[Floats]) -> None:
        self.tables = list(tables)
        self.n_levels = np.array([len(table) for table in tables], dtype=np.int64)
        self.slots = starts_of(self.n_levels + 1)
        self.column_of_slot = np.repeat(np.arange(len(self.n_levels)), self.n_levels + 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return LevelTables, (self.tables,)

    def against(self, codes: Ints) -> Floats:
        """Slots by rows: each level's entry against the level that each row of `codes` has."""
        if self.n_levels.max(initial=0) > 4 * _PACK:  # whole lines of large tables, without a copy
            by_slot = np.zeros((self.slots[-1], codes.shape[1]))
            for table, line, first in zip(self.tables, codes, self.slots[:-1], strict=True):
                known = line != len(table)
                by_slot[first : first + len(table), known] = table[line[known]].T
            return by_slot
        flat, line_starts = self.flat
        return flat.take(line_starts[:, None] + codes[self.column_of_slot])

    def times(self, by_slot: Floats) -> Floats:
        """Slots by clusters: each column's table times that column's part of `by_slot`."""
        product = np.zeros(by_slot.shape)
        for part, multiply in self._packs:
            product[part] = multiply(by_slot[part])
        return product

    @cached_property
    def flat(self) -> tuple[Floats, Ints]:
        """All entries in one array, and where each slot's line starts in it."""
        line_starts = starts_of((self.n_levels + 1)[self.column_of_slot])
        flat = np.zeros(line_starts[-1])
        for table, first, stop in zip(self.tables, self.slots[:-1], self.slots[1:], strict=True):
            flat[line_starts[first] : line_starts[stop]].reshape(stop - first, -1)[:-1, :-1] = table
        return flat, line_starts[:-1]

    @cached_property
    def _packs(self) -> list[tuple[slice, Callable[[Floats], Floats]]]:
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
            packs.append((slice(start, start + size), _multiplier(matrix)))
            first = stop
        return packs


def _multiplier(table: Floats) -> Callable[[Floats], Floats]:
    """The product with a table, in linear time for the two shapes that large ones mostly have."""
    if len(table) > _PACK and (common := common_entry(table)) is not None:
        own = table.diagonal()[:, None] - common
        return lambda by_level: common * by_level.sum(axis=0) + own * by_level
    if len(table) > _PACK and lies_on_a_line(table) and (np.diff(table[0]) >= 0).all():
        return partial(_along_a_line, table[0][:, None])
    return partial(np.matmul, table)


def _along_a_line(places: Floats, by_level: Floats) -> Floats:
    weights, sums = by_level.cumsum(axis=0), (places * by_level).cumsum(axis=0)
    return np.asarray(np.maximum(places * (2 * weights - weights[-1]) - 2 * sums + sums[-1], 0))
