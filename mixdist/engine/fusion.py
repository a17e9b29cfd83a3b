"""Fuse neighbouring columns into one code, so that a row costs a fraction of the lookups."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mixdist.arrays import Floats, Ints, starts_of
from mixdist.engine.layout import aligned_zeros, padded


def plan_groups(radices: Ints, limit: int) -> tuple[int, ...]:
    """How many columns to put in each group, for at most `limit` combinations in any."""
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
    """`codes` (groups by rows). In a fused table, group g has the *lines* from `starts[g]`."""

    codes: Ints
    starts: Ints
    radices: Ints
    slots: Ints
    firsts: Ints  # each group's first column, and the number of columns

    @classmethod
    def of(cls, codes: Ints, radices: Ints, slots: Ints, groups: tuple[int, ...]) -> "Fused":
        """Fuse `codes`, with the first column of a group as its most significant digit."""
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
        """The length of a fused table."""
        return int(self.starts[-1])

    @cached_property
    def members(self) -> Ints:
        """For each line, the slots that it stands for, then -1."""
        group = np.repeat(np.arange(len(self.codes)), np.diff(self.starts))
        rest = np.arange(self.lines) - self.starts[group]
        members = np.empty((self.lines, np.diff(self.firsts).max(initial=0)), dtype=np.int64)
        for digit in range(members.shape[1]):
            column = self.firsts[group + 1] - 1 - digit
            rest, level = np.divmod(rest, self.radices[column])
            members[:, digit] = np.where(
                column >= self.firsts[group], self.slots[column] + level, -1
            )
        return members

    @cached_property
    def _links(self) -> tuple[Ints, Ints]:
        # Digit by digit, so that one addition seldom has to wait for the one before.
        digits, lines = np.nonzero(self.members.T >= 0)
        return np.ascontiguousarray(lines), self.members[lines, digits]

    def broadcast(self, by_slot: Floats) -> Floats:
        """Turn a table by slot into a padded one by line, adding up each line's slots."""
        from mixdist.engine.kernels import tallying

        lines, slots = self._links
        by_line = aligned_zeros(self.lines, by_slot.shape[1])
        tallying.add_lines(padded(by_slot), slots, lines, by_line)
        return by_line

    def collect(self, by_line: Floats) -> Floats:
        """Turn padded counts by line into padded counts by slot."""
        from mixdist.engine.kernels import tallying

        lines, slots = self._links
        by_slot = np.zeros((self.slots[-1], by_line.shape[1]))
        tallying.add_lines(by_line, lines, slots, by_slot)
        return by_slot
