"""Fusion of adjacent categorical columns into one code, so that a row needs fewer lookups."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mixdist.arrays import Floats, Ints, starts_of
from mixdist.engine.layout import aligned_zeros, padded


def plan_groups(radices: Ints, limit: int) -> tuple[int, ...]:
    """The number of columns in each group, so that no fusion exceeds `limit` combinations."""
    return _plan(tuple(radices.tolist()), limit)


@lru_cache(maxsize=64)
def _plan(radices: tuple[int, ...], limit: int) -> tuple[int, ...]:
    groups: list[int] = []
    combinations = limit + 1
    for radix in radices:
        combinations *= max(radix, 2)
        if combinations > limit:
            groups.append(0)
            combinations = max(radix, 2)
        groups[-1] += 1
    return tuple(groups)


@dataclass(frozen=True, eq=False)
class Fused:
    """Level codes in which each group of adjacent columns is one mixed-radix number.

    A lookup table "by line" has one *line* for each fused code of each group: row i uses the line
    `starts[g] + codes[g, i]` for group g.
    """

    codes: Ints  # (n_groups, n)
    starts: Ints  # (n_groups + 1,): each group's first line, then n_lines
    radices: Ints  # (p_cat,), as in Rows
    slots: Ints  # (p_cat + 1,), as in Rows
    firsts: Ints  # (n_groups + 1,): each group's first column, then p_cat

    @classmethod
    def of(cls, codes: Ints, radices: Ints, slots: Ints, groups: tuple[int, ...]) -> "Fused":
        """Fuse `codes` (p_cat, n). The first column of a group is its most significant digit."""
        firsts = starts_of(list(groups))
        if len(groups) == len(codes):
            return cls(codes, starts_of(radices), radices, slots, firsts)
        fused = codes[firsts[:-1]]
        for group, first, stop in zip(fused, firsts[:-1], firsts[1:], strict=True):
            for column in range(first + 1, stop):
                group *= np.uint16(radices[column])
                group += codes[column]
        starts = starts_of(np.multiply.reduceat(radices, firsts[:-1]))
        return cls(fused, starts, radices, slots, firsts)

    @property
    def lines(self) -> int:
        """The length of a table by line, n_lines."""
        return int(self.starts[-1])

    @cached_property
    def members(self) -> Ints:
        """The slots that each line combines, padded with -1: (n_lines, longest group)."""
        group = np.repeat(np.arange(len(self.codes)), np.diff(self.starts))
        rest = np.arange(self.lines) - self.starts[group]
        members = np.empty((self.lines, np.diff(self.firsts).max(initial=0)), dtype=np.int64)
        for digit in range(members.shape[1]):
            column = self.firsts[group + 1] - 1 - digit
            rest, level = np.divmod(rest, self.radices[column])
            in_group = column >= self.firsts[group]
            members[:, digit] = np.where(in_group, self.slots[column] + level, -1)
        return members

    @cached_property
    def _links(self) -> tuple[Ints, Ints]:
        # Digit by digit, so that one addition seldom has to wait for the one before.
        digits, lines = np.nonzero(self.members.T >= 0)
        return np.ascontiguousarray(lines), self.members[lines, digits]

    def broadcast(self, by_slot: Floats) -> Floats:
        """The table (n_lines, k_pad) that sums `by_slot` (n_slots, k) over each line's slots."""
        from mixdist.engine.kernels import tallying

        lines, slots = self._links
        by_line = aligned_zeros(self.lines, by_slot.shape[1])
        tallying.add_lines(padded(by_slot), slots, lines, by_line)
        return by_line

    def collect(self, by_line: Floats) -> Floats:
        """The sums (n_slots, k_pad) of `by_line` (n_lines, k_pad) over each slot's lines."""
        from mixdist.engine.kernels import tallying

        lines, slots = self._links
        by_slot = np.zeros((self.slots[-1], by_line.shape[1]))
        tallying.add_lines(by_line, lines, slots, by_slot)
        return by_slot
