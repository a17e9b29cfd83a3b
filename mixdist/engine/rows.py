"""The engine's form of a table: level codes and scaled numbers, stored column by column."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixdist.arrays import IN_CACHE, TIE, Bools, Floats, Ints, blocks, starts_of
from mixdist.engine.fusion import Fused, plan_groups
from mixdist.workers import Workers

_INTERLEAVED_BYTES = 32  # of one row, that are gathered together: half a cache line


@dataclass(frozen=True, eq=False)
class Rows:
    """The encoded rows of a table: level codes for categorical columns, floats for numeric ones.

    Column r has the codes 0 to `n_levels[r] - 1`, and `n_levels[r]` itself means missing. A missing
    number is NaN. An array "by slot" has one *slot* for each code of each column.
    """

    codes: Ints  # (p_cat, n), uint16
    n_levels: Ints  # (p_cat,), int64
    values: Floats  # (p_num, n), float64
    _fused: dict[tuple[int, ...], Fused] = field(default_factory=dict, init=False, repr=False)
    _marked: dict[int, "Rows"] = field(default_factory=dict, init=False, repr=False)
    _paired: dict[tuple[int, ...], "Rows"] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        # Rows may come from a plugin or a file, and kernels check nothing.
        codes, n_levels, values = self.codes, self.n_levels, self.values
        typed = codes.dtype == np.uint16 and n_levels.dtype == np.int64 and values.dtype == float
        if not typed or codes.ndim != 2 or codes.shape != (*n_levels.shape, *values.shape[1:]):
            raise ValueError("These rows' codes, n_levels or values have the wrong shape or type.")

    @classmethod
    def of(
        cls,
        length: int,
        codes: Sequence[Ints] | Ints = (),
        n_levels: Sequence[int] | Ints = (),
        values: Sequence[Floats] | Floats = (),
    ) -> "Rows":
        """Rows built from columns of `length` cells each. Either kind of column may be absent."""
        return cls(
            np.array(codes, dtype=np.uint16, order="C").reshape(len(codes), length),
            np.array(n_levels, dtype=np.int64),
            np.array(values, dtype=np.float64, order="C").reshape(len(values), length),
        )

    def __len__(self) -> int:
        return int(self.codes.shape[1])

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, (self.codes, self.n_levels, self.values)

    @property
    def width(self) -> int:
        """The number of columns, p."""
        return len(self.codes) + len(self.values)

    @cached_property
    def slots(self) -> Ints:
        """The first slot of each categorical column, followed by n_slots: (p_cat + 1,)."""
        return starts_of(self.n_levels + 1)

    @cached_property
    def column_of_slot(self) -> Ints:
        """The column to which each slot belongs, (n_slots,)."""
        return np.repeat(np.arange(len(self.n_levels)), self.n_levels + 1)

    def sum_by_column(self, by_slot: Floats) -> Floats:
        """The sums (p_cat, k) of `by_slot` (n_slots, k) over each column's slots."""
        return np.add.reduceat(by_slot, self.slots[:-1]) if len(self.n_levels) else by_slot

    def zero_missing(self, by_slot: Floats) -> Floats:
        """`by_slot` (n_slots, k), with the slots of missing values set to 0 in place."""
        by_slot[self.slots[1:] - 1] = 0
        return by_slot

    @cached_property
    def radices(self) -> Ints:
        """How many codes (p_cat,) each column needs: its levels, plus 1 if a cell is missing."""
        greatest = self.codes.max(axis=1, initial=0)
        if (greatest > self.n_levels).any() or self.n_levels.min(initial=1) < 1:
            raise ValueError("These rows have codes beyond their columns' levels.")
        return np.asarray(self.n_levels + (greatest == self.n_levels))

    @cached_property
    def has_missing(self) -> Bools:
        """Which columns have a missing value, (p,)."""
        return np.append(self.radices > self.n_levels, np.isnan(self.values.sum(axis=1)))

    @property
    def presence(self) -> Bools:
        """Which cells are observed, (p, n)."""
        return np.vstack([self.codes != self.n_levels[:, None], ~np.isnan(self.values)])

    def filled(self) -> Bools:
        """Which rows have at least one observed value, (n,)."""
        if self.has_missing.all():
            return np.asarray(self.presence.any(axis=0))
        return np.ones(len(self), dtype=bool)

    def with_missing_marked(self, kept: int) -> "Rows":
        """The first `kept` columns, then a missingness indicator for each later incomplete one.

        `kept` is at most p_cat. An indicator has one level, and is missing where its column is.
        """
        if kept not in self._marked:
            incomplete = kept + np.flatnonzero(self.has_missing[kept:])
            marks = ~self.presence[incomplete] if len(incomplete) else self.codes[:0]
            n_levels = np.append(self.n_levels[:kept], np.ones_like(incomplete))
            self._marked[kept] = Rows.of(len(self), np.vstack([self.codes[:kept], marks]), n_levels)
        return self._marked[kept]

    def paired(self, parents: tuple[int, ...]) -> "Rows":
        """The rows with each categorical column joined to its parent, which is -1 for none."""
        if len(parents) != len(self.codes):
            raise ValueError("These parents are those of other columns than the rows have.")
        if max(parents, default=-1) < 0:
            return self
        if parents not in self._paired:
            self._paired[parents] = self.joined(np.arange(len(parents)), np.array(parents))
        return self._paired[parents]

    def joined(self, children: Ints, parents: Ints) -> "Rows":
        """Rows with a categorical column for each of `children`, joined to its one of `parents`.

        A child of V levels has the code `parent * V + child`, in which a missing parent is one more
        level. It is missing where the child is. With the parent -1 it stays as it is.
        """
        codes, n_levels = self.codes[children], self.n_levels[children]
        for r in np.flatnonzero(parents >= 0):
            own, parent = n_levels[r], parents[r]
            n_levels[r] = size = own * (self.n_levels[parent] + 1)
            joint = self.codes[parent] * np.uint16(own) + codes[r]
            codes[r] = np.where(codes[r] < own, joint, np.uint16(size))
        return Rows(codes, n_levels, self.values)

    def take(self, rows: Ints | slice) -> "Rows":
        """A copy of the rows at these positions."""
        if isinstance(rows, slice):
            return Rows(self.codes[:, rows].copy(), self.n_levels, self.values[:, rows].copy())
        return Rows(self.codes.take(rows, axis=1), self.n_levels, self.values.take(rows, axis=1))

    def compacted(self, rows: Ints, workers: Workers) -> "Rows":
        """As `take`, but it may reuse this object's memory, which then must not be read."""
        if len(rows) < max(len(self) // 2, 2**16):
            return self.take(rows)
        codes = _gather_in_place(self.codes, rows, workers)
        return Rows(codes, self.n_levels, _gather_in_place(self.values, rows, workers))

    def followed_by(self, others: "Rows") -> "Rows":
        """These rows, then others with the same columns."""
        codes = np.hstack([self.codes, others.codes])
        return Rows(codes, self.n_levels, np.hstack([self.values, others.values]))

    def argmin_levels(self, by_slot: Floats) -> Ints:
        """The levels (p_cat, k) at which `by_slot` (n_slots, k) is least. The first wins a tie."""
        if not len(self.codes):
            return np.zeros((0, by_slot.shape[1]), dtype=np.uint16)
        firsts = self.slots[:-1]
        by_slot = by_slot.copy()
        by_slot[self.slots[1:] - 1] = np.inf
        least = np.minimum.reduceat(by_slot, firsts)
        tied = by_slot <= np.repeat(least + TIE * np.abs(least), self.n_levels + 1, axis=0)
        slots = np.where(tied, np.arange(len(by_slot))[:, None], len(by_slot))
        return np.asarray(np.minimum.reduceat(slots, firsts) - firsts[:, None], dtype=np.uint16)

    def categorical(self) -> "Rows":
        """The same rows without their numeric columns."""
        return Rows(self.codes, self.n_levels, self.values[:0]) if len(self.values) else self

    def numeric(self) -> "Rows":
        """The same rows without their categorical columns."""
        return Rows(self.codes[:0], self.n_levels[:0], self.values)

    def fused(self, groups: tuple[int, ...]) -> Fused:
        """The codes, fused into groups of adjacent columns. `groups` are the groups' lengths."""
        if groups not in self._fused:
            self._fused[groups] = Fused.of(self.codes, self.radices, self.slots, groups)
        return self._fused[groups]

    def fused_for(self, clusters: int) -> Fused:
        """The codes, fused as far as saves time for lookup tables of shape (n_lines, clusters)."""
        # A table must cost less to build than to use, and all of them should stay in cache
        # (4 MB). The bounds 36 and 1300 admit two and four columns of six codes each.
        in_cache = 2**19 // (max(clusters, 8) * max(len(self.codes), 1))
        return self.fused(plan_groups(self.radices, min(len(self) // 32, max(in_cache, 36), 1300)))


def _gather_in_place(columns: NDArray[Any], rows: Ints, workers: Workers) -> NDArray[Any]:
    """`columns[:, rows]`, written over the memory of `columns` (any, n)."""
    length, at_once = columns.shape[1], _INTERLEAVED_BYTES // columns.itemsize
    new = columns.reshape(-1)[: len(columns) * len(rows)].reshape(len(columns), len(rows))
    spare = np.empty(length * min(at_once, len(columns)), dtype=columns.dtype)

    def gather(source: NDArray[Any], target: NDArray[Any]) -> None:
        by_row = spare[: source.size].reshape(length, -1)

        def interleave(block: slice) -> None:  # so that a row costs one cache miss, not many
            by_row[block] = source[:, block].T

        def pick(block: slice) -> None:
            target[:, block] = by_row.take(rows[block], axis=0).T

        workers.map(interleave, blocks(length, IN_CACHE), work=source.size)
        workers.map(pick, blocks(len(rows), IN_CACHE), work=10 * target.size)

    for some in blocks(len(columns), at_once):  # safe: a column only moves towards the front
        gather(columns[some], new[some])
    return new
