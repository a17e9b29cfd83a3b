"""The distance of every measure that is a ratio of two sums over columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixdist.arrays import Floats, Ints
from mixdist.engine.costs import LookupCosts
from mixdist.engine.distance import Distance
from mixdist.engine.fusion import plan_groups
from mixdist.engine.kernels import CostArrays, RowArrays
from mixdist.engine.layout import aligned_zeros
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.rows import Rows

_COMBINATIONS = 40  # the fused tables of one strip should stay in cache


@dataclass(frozen=True, eq=False)
class LookupDistance(Distance):
    """The distance `scale * sum(top) / sum(bottom)` over the columns that both rows have.

    Top and bottom are a column's terms in the numerator and denominator. A categorical column's top
    is an entry of its level table, and a numeric column's is its slope times the absolute
    difference. The ratio is capped at `ceiling`. Under `root`, numeric differences are squared and
    the square root of the capped ratio is taken.
    """

    tops: LevelTables
    slopes: Floats  # (p_num,)
    bottoms: Sequence[float | Floats]  # for each of the p columns, a constant or a level table
    scale: float = 1.0
    root: bool = False
    ceiling: float = np.inf

    @property
    def skips_columns(self) -> bool:
        return not any(np.all(bottom) for bottom in self.bottoms)

    @property
    def factor(self) -> float:
        """`scale / sum(bottom)`: what multiplies the sum of tops in a plain sum."""
        return float(self.scale / np.sum(np.array(self.bottoms)))

    def plain_sum(self, rows: Rows) -> "LookupDistance | None":
        return self if self._bottom_tables is None and not rows.has_missing.any() else None

    def parts(self, a: Rows, b: Rows) -> Floats:
        levels = self.tops.against(b.codes)[a.slots[:-1] + a.codes[:, 0], 0]
        differences = np.nan_to_num(np.abs(a.values - b.values)[:, 0])
        return np.append(levels, self.slopes * (differences**2 if self.root else differences))

    def fill(self, a: Rows, b: Rows, out: Floats, places: Ints, diagonal: int) -> None:
        from mixdist.engine.kernels import lookups

        lookups.fill_ratios(
            self.top_arrays(a, b),
            self._bottom_arrays(a, b),
            (float(self.scale), float(self.ceiling), self.root),
            (len(b), diagonal),
            places,
            aligned_zeros(2, len(b)),
            out,
        )

    def top_arrays(self, a: Rows, b: Rows) -> tuple[RowArrays, CostArrays]:
        """The numerators as kernel arrays, with each row of `b` in the role of a cluster."""
        absent = np.isnan(b.values)
        centers, scales = np.where(absent, 0, b.values), np.where(absent, 0, self.slopes[:, None])
        tops = LookupCosts(self.tops.against(b.codes), centers, scales, self.root)
        return tops.arrays(a, a.fused(self._groups))

    @cached_property
    def _groups(self) -> tuple[int, ...]:
        # The same for all rows, so that a distance does not depend on the batch in its last bit.
        return plan_groups(self.tops.n_levels, _COMBINATIONS)

    @cached_property
    def _summable(self) -> list[float | Floats]:
        """The bottoms, rounded so that their sums are exact however missing values group them."""
        step = 2 * np.spacing(sum(float(np.abs(each).max(initial=0)) for each in self.bottoms))
        # One that is positive stays so, or a pair with no other would be infinitely far apart.
        return [np.maximum(np.rint(each / step), each > 0) * step for each in self.bottoms]

    @cached_property
    def _bottom_tables(self) -> LevelTables | None:
        if all(isinstance(bottom, float) for bottom in self.bottoms):
            return None
        categorical = zip(self.bottoms, self.tops.n_levels, strict=False)
        return LevelTables([np.broadcast_to(bottom, (n, n)) for bottom, n in categorical])

    def _bottom_arrays(self, a: Rows, b: Rows) -> tuple[RowArrays, CostArrays]:
        """The denominators as kernel arrays. A constant needs a lookup only if `a` may lack it."""
        tables = self._bottom_tables
        first = 0 if tables is None else len(a.codes)
        constants = np.array(self._summable[first:])[:, None] * b.presence[first:]
        varies = a.has_missing[first:]
        by_slot = np.zeros((2 * np.count_nonzero(varies), len(b)))  # two slots: observed, missing
        by_slot[::2] = constants[varies]
        if tables is not None:
            by_slot = np.vstack([tables.against(b.codes), by_slot])
        rows = a.with_missing_marked(first)
        nothing = np.zeros((0, len(b)))
        costs = LookupCosts(by_slot, nothing, nothing, base=constants[~varies].sum(axis=0))
        # Tables may span more digits than rounding would keep, so they are grouped as the tops are.
        fixed = self._groups + (1,) * int(varies.sum())
        groups = fixed if first else plan_groups(rows.radices, _COMBINATIONS)
        return costs.arrays(rows, rows.fused(groups))
