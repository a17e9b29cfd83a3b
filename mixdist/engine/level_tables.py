"""The level tables of all categorical columns, with lookups and products over all at once."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from mixdist.arrays import Floats, Ints, starts_of

_PACK = 128  # slots of small tables that are multiplied as one matrix


def common_entry(table: Floats) -> float | None:
    """The value of every off-diagonal entry of a square `table`, or None if they differ."""
    common = table[0, -1]
    if len(table) < 2 or (table[0, 1:] != common).any():
        return None
    off_diagonal = np.count_nonzero(table == common) - np.count_nonzero(table.diagonal() == common)
    return float(common) if off_diagonal == table.size - len(table) else None


def lies_on_a_line(table: Floats) -> bool:
    """Whether `table[a, b]` is |x[a] - x[b]|, where x are the distances from the first level."""
    first, slack = table[0], 1e-10 * table[0].max()  # allows for rounding only
    if np.abs(table[-1] - np.abs(first - first[-1])).max() > slack:  # a quick test that most fail
        return False
    return bool(np.abs(table - np.abs(first[:, None] - first)).max() <= slack)


class LevelTables:
    """One symmetric matrix (n_levels, n_levels) for each categorical column, addressed by slot.

    Slots are numbered as in `Rows`. Every entry that involves a missing value is 0.
    """

    def __init__(self, tables: Sequence[Floats]) -> None:
        self.tables = list(tables)
        self.n_levels = np.array([len(table) for table in tables], dtype=np.int64)
        self.slots = starts_of(self.n_levels + 1)
        self.column_of_slot = np.repeat(np.arange(len(self.n_levels)), self.n_levels + 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return LevelTables, (self.tables,)

    def against(self, codes: Ints) -> Floats:
        """The entries (n_slots, m) between each slot and each row's level in `codes` (p_cat, m)."""
        if self.n_levels.max(initial=0) > 4 * _PACK:  # `flat` would copy these large tables
            by_slot = np.zeros((self.slots[-1], codes.shape[1]))
            for table, column, first in zip(self.tables, codes, self.slots[:-1], strict=True):
                observed = column != len(table)
                by_slot[first : first + len(table), observed] = table[column[observed]].T
            return by_slot
        flat, offsets = self.flat
        return flat.take(offsets[:, None] + codes[self.column_of_slot])

    def times(self, by_slot: Floats) -> Floats:
        """The product (n_slots, k) of the block-diagonal matrix of tables with `by_slot`."""
        product = np.zeros(by_slot.shape)
        for part, multiply in self._packs:
            product[part] = multiply(by_slot[part])
        return product

    @cached_property
    def flat(self) -> tuple[Floats, Ints]:
        """All entries in one vector, and the offsets (n_slots,) of each slot's entries in it."""
        offsets = starts_of((self.n_levels + 1)[self.column_of_slot])
        flat = np.zeros(offsets[-1])
        for table, first, stop in zip(self.tables, self.slots[:-1], self.slots[1:], strict=True):
            flat[offsets[first] : offsets[stop]].reshape(stop - first, -1)[:-1, :-1] = table
        return flat, offsets[:-1]

    @cached_property
    def _packs(self) -> list[tuple[slice, Callable[[Floats], Floats]]]:
        """The diagonal blocks of `times`: each one's slots, and a function to multiply by it."""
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
    """A function that multiplies by `table`, in linear time for large Hamming or ordinal ones."""
    if len(table) > _PACK and (common := common_entry(table)) is not None:
        own = table.diagonal()[:, None] - common
        return lambda by_level: common * by_level.sum(axis=0) + own * by_level
    if len(table) > _PACK and lies_on_a_line(table) and (np.diff(table[0]) >= 0).all():
        return partial(_along_a_line, table[0][:, None])
    return partial(np.matmul, table)


def _along_a_line(x: Floats, by_level: Floats) -> Floats:
    """The product of |x[a] - x[b]| with `by_level` (n_levels, k), for rising x (n_levels, 1)."""
    weights, sums = by_level.cumsum(axis=0), (x * by_level).cumsum(axis=0)
    return np.asarray(np.maximum(x * (2 * weights - weights[-1]) - 2 * sums + sums[-1], 0))
