"""Rows as the engine sees them: level codes and scaled numbers, column by column."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixdist.arrays import IN_CACHE, TIE, Bools, Floats, Ints, blocks, starts_of
from mixdist.engine.fusion import Fused, plan_groups
from mixdist.workers import Workers

_BYTES_ABREAST = 32


@dataclass(frozen=True, eq=False)
class Rows:
    """`codes` (categorical columns by rows, uint16) and `values` (numeric columns by rows).

    Column r has the levels 0 to `sizes[r] - 1`, and `sizes[r]` itself is a gap. A numeric gap
    is NaN. Tables by level give each column a *slot* for each level and one for the gap.
    """

    codes: Ints
    n_levels: Ints
    values: Floats
    _fused: dict[tuple[int, ...], Fused] = field(default_factory=dict, init=False, repr=False)
    _marked: dict[int, "Rows"] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        # Rows may come from a plugin or a file, and kernels check nothing.
        codes, values = self.codes, self.values
        if (
            codes.dtype != np.uint16
            or values.dtype != np.float64
            or self.n_levels.dtype != np.int64
            or (codes.shape != (*self.n_levels.shape, *values.shape[1:]) or codes.ndim != 2)
        ):
            raise ValueError("The codes, sizes and values of these rows do not fit each other.")

    @classmethod
    def of(
        cls,
        length: int,
        codes: Sequence[Ints] | Ints = (),
        n_levels: Sequence[int] | Ints = (),
        values: Sequence[Floats] | Floats = (),
    ) -> "Rows":
        """Stack columns, of which there may be none of either sort."""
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
        """The number of columns."""
        return len(self.codes) + len(self.values)

    @cached_property
    def slots(self) -> Ints:
        """Where each column's slots start, and where the last end."""
        return starts_of(self.n_levels + 1)

    @cached_property
    def column_of_slot(self) -> Ints:
        """The column to which each slot belongs."""
        return np.repeat(np.arange(len(self.n_levels)), self.n_levels + 1)

    def sum_by_column(self, by_slot: Floats) -> Floats:
        """Columns by clusters: the sum over each column's slots."""
        return np.add.reduceat(by_slot, self.slots[:-1]) if len(self.n_levels) else by_slot

    def zero_missing(self, by_slot: Floats) -> Floats:
        """Set the gaps' slots to 0, in place."""
        by_slot[self.slots[1:] - 1] = 0
        return by_slot

    @cached_property
    def radices(self) -> Ints:
        """How many codes each categorical column needs: one more if it has a gap."""
        greatest = self.codes.max(axis=1, initial=0)
        if (greatest > self.n_levels).any() or self.n_levels.min(initial=1) < 1:
            raise ValueError("These rows have codes beyond their columns' levels.")
        return np.asarray(self.n_levels + (greatest == self.n_levels))

    @cached_property
    def has_missing(self) -> Bools:
        """Which columns have a gap, the categorical ones first."""
        return np.append(self.radices > self.n_levels, np.isnan(self.values.sum(axis=1)))

    @property
    def presence(self) -> Bools:
        """Columns by rows: which cells have a value, the categorical columns first."""
        return np.vstack([self.codes != self.n_levels[:, None], ~np.isnan(self.values)])

    def filled(self) -> Bools:
        """Which rows have any value."""
        if self.has_missing.all():
            return np.asarray(self.presence.any(axis=0))
        return np.ones(len(self), dtype=bool)

    def with_missing_marked(self, kept: int) -> "Rows":
        """The first `kept` columns, then a one-level column for each later one that has gaps."""
        if kept not in self._marked:
            incomplete = kept + np.flatnonzero(self.has_missing[kept:])
            marks = ~self.presence[incomplete] if len(incomplete) else self.codes[:0]
            n_levels = np.append(self.n_levels[:kept], np.ones_like(incomplete))
            self._marked[kept] = Rows.of(len(self), np.vstack([self.codes[:kept], marks]), n_levels)
        return self._marked[kept]

    def take(self, rows: Ints | slice) -> "Rows":
        """Some of the rows."""
        if isinstance(rows, slice):
            return Rows(self.codes[:, rows].copy(), self.n_levels, self.values[:, rows].copy())
        return Rows(self.codes.take(rows, axis=1), self.n_levels, self.values.take(rows, axis=1))

    def compacted(self, rows: Ints, workers: Workers) -> "Rows":
        """The same as `take`, but if it keeps most rows it reuses this memory, and spoils these."""
        if len(rows) < max(len(self) // 2, 2**16):
            return self.take(rows)
        codes, values = (
            _gather_in_place(each, rows, workers) for each in (self.codes, self.values)
        )
        return Rows(codes, self.n_levels, values)

    def followed_by(self, others: "Rows") -> "Rows":
        """These rows, then others with the same columns."""
        codes, values = (
            np.hstack([self.codes, others.codes]),
            np.hstack([self.values, others.values]),
        )
        return Rows(codes, self.n_levels, values)

    def argmin_levels(self, by_slot: Floats) -> Ints:
        """Columns by clusters: the first level that ties for least in a table by slot."""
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
        """The codes, fused into groups of so many neighbouring columns each."""
        if groups not in self._fused:
            self._fused[groups] = Fused.of(self.codes, self.radices, self.slots, groups)
        return self._fused[groups]

    def fused_for(self, clusters: int) -> Fused:
        """The codes, fused as far as pays when tables have a column for each cluster."""
        # A table must cost less to build than to use, and all of them should stay in cache.
        in_cache = 2**19 // (max(clusters, 8) * max(len(self.codes), 1))
        return self.fused(plan_groups(self.radices, min(len(self) // 32, max(in_cache, 36), 1300)))


def _gather_in_place(lines: NDArray[Any], rows: Ints, workers: Workers) -> NDArray[Any]:
    """Several lines are laid side by side, so that a row costs one miss of the cache, not many."""
    length, abreast = lines.shape[1], _BYTES_ABREAST // lines.itemsize
    new = lines.reshape(-1)[: len(lines) * len(rows)].reshape(len(lines), len(rows))
    spare = np.empty(length * min(abreast, len(lines)), dtype=lines.dtype)

    def gather(source: NDArray[Any], target: NDArray[Any]) -> None:
        by_row = spare[: source.size].reshape(length, -1)

        def lay(block: slice) -> None:
            by_row[block] = source[:, block].T

        def pick(block: slice) -> None:
            target[:, block] = by_row.take(rows[block], axis=0).T

        workers.map(lay, blocks(length, IN_CACHE), work=source.size)
        workers.map(pick, blocks(len(rows), IN_CACHE), work=10 * target.size)

    for some in blocks(len(lines), abreast):  # a line only moves towards the front
        gather(lines[some], new[some])
    return new
