"""The structure of a latent class model: which columns depend on the class, and on each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixdist.arrays import Bools, Floats, Ints, divide, starts_of


@dataclass(frozen=True, eq=False)
class Pairing:
    """Categorical columns, each joined to a parent or to none, as `Rows.joined` codes them.

    A child's slots fall into *blocks*: one for each level of its parent, and a last for a missing
    parent. A block holds one distribution, and the last is the child's marginal one.
    """

    n_levels: Ints  # (p_cat,), of the table's own columns
    children: Ints
    parents: Ints

    @classmethod
    def of(cls, n_levels: Ints, parents: Ints) -> "Pairing":
        """The pairing of every column, in order, with one of `parents` each."""
        return cls(n_levels, np.arange(len(n_levels)), parents)

    @cached_property
    def n_blocks(self) -> Ints:
        """The number of blocks of each child."""
        return np.where(self.parents < 0, 1, self.n_levels[self.parents] + 1)

    @cached_property
    def n_free(self) -> Ints:
        """Each child's number of free probabilities in one class."""
        return np.maximum(self.n_blocks - 1, 1) * (self.n_levels[self.children] - 1)

    @cached_property
    def slots(self) -> Ints:
        """The first slot of each child, followed by their number."""
        return starts_of(self.n_blocks * self.n_levels[self.children] + 1)

    @cached_property
    def child_of_slot(self) -> Ints:
        """The place among the children of each slot."""
        return np.repeat(np.arange(len(self.children)), np.diff(self.slots))

    @cached_property
    def _places(self) -> tuple[Ints, Ints]:
        """Each slot's block and level, within its child. A missing value ends the last block."""
        child = self.child_of_slot
        size, place = self.n_levels[self.children][child], np.arange(len(child)) - self.slots[child]
        block = np.minimum(place // size, self.n_blocks[child] - 1)
        return block, place - block * size

    @cached_property
    def own_slots(self) -> Ints:
        """The slot of the table's own columns that each slot refines."""
        return starts_of(self.n_levels + 1)[self.children[self.child_of_slot]] + self._places[1]

    @cached_property
    def marginal_slots(self) -> Ints:
        """The slots of the last blocks."""
        return np.flatnonzero(self._places[0] == self.n_blocks[self.child_of_slot] - 1)

    def marginal(self, counts: Floats) -> Floats:
        """The counts of the table's own slots, if each column is a child just once."""
        if len(self.marginal_slots) == len(counts):
            return counts
        return np.add.reduceat(counts[self._by_own_slot[0]], self._by_own_slot[1])

    def proportions(self, counts: Floats) -> Floats:
        """`counts` (n_slots, k) over their sum in each block."""
        firsts, block = self._blocks
        return divide(counts, np.add.reduceat(counts, firsts)[block])

    def sum_by_child(self, by_slot: Floats) -> Floats:
        """The sums of `by_slot` over each child's slots."""
        return np.add.reduceat(by_slot, self.slots[:-1])

    @cached_property
    def _blocks(self) -> tuple[Ints, Ints]:
        is_first = self._places[1] == 0
        return np.flatnonzero(is_first), is_first.cumsum() - 1

    @cached_property
    def _by_own_slot(self) -> tuple[Ints, Ints]:
        return self.own_slots.argsort(stable=True), starts_of(np.bincount(self.own_slots))[:-1]


@dataclass(frozen=True, eq=False)
class Structure:
    """Which columns depend on the class, and the direct effects between columns.

    `relevant` (p,) marks the former, in the order of `Rows`. `pairing` gives each categorical
    column its parent. `parents`, `slopes` and `noise` are those of `Normals`, and `order` lists the
    numeric columns that have parents, each after its own.
    """

    relevant: Bools
    pairing: Pairing
    parents: Ints
    slopes: Floats
    noise: Floats
    order: Ints

    @classmethod
    def independent(cls, n_levels: Ints, n_numeric: int) -> "Structure":
        """Local independence: every column depends on the class, and on nothing else."""
        pairing = Pairing.of(n_levels, np.full(len(n_levels), -1))
        relevant, nothing = np.ones(len(n_levels) + n_numeric, bool), np.zeros((n_numeric, 0))
        return cls(relevant, pairing, nothing.astype(np.int64), nothing, nothing, np.zeros(0, int))

    @cached_property
    def level_parents(self) -> tuple[int, ...]:
        """The parent of each categorical column, or -1."""
        return tuple(self.pairing.parents.tolist())

    @property
    def effects(self) -> list[tuple[int, int]]:
        """Each direct effect as (parent, child), by the columns' places in `Rows`."""
        first = len(self.level_parents)
        pairs = [(parent, child) for child, parent in enumerate(self.level_parents) if parent >= 0]
        children, places = np.nonzero(self.parents >= 0)
        numeric = first + np.column_stack([self.parents[children, places], children])
        return pairs + [(parent, child) for parent, child in numeric.tolist()]

    def n_parameters(self, k: int, n_variances: int) -> int:
        """The number of free parameters, if a relevant column has `n_variances` variances."""
        levels, numeric = np.split(self.relevant, [len(self.level_parents)])
        count = (self.pairing.n_free * np.where(levels, k, 1)).sum()
        count += np.where(numeric, k + n_variances, 2).sum() + (self.parents >= 0).sum()
        return int(k - 1 + count)

    def through_parents(self, shifts: Floats) -> Floats:
        """The changes (p_num, k) in the means when the intercepts change by `shifts`."""
        shifts = shifts.copy()
        for child in self.order:
            shifts[child] += self.slopes[child] @ shifts[self.parents[child]]
        return shifts
