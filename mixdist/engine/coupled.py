"""A distance whose term for each column also looks at other columns of both rows."""

from dataclasses import dataclass

import numpy as np

from mixdist.arrays import Floats, Ints, blocks
from mixdist.engine.distance import Distance
from mixdist.engine.layout import aligned_zeros, padded
from mixdist.engine.rows import Rows

_CELLS_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class CoupledDistance(Distance):
    """A weighted mean over columns r of the chances of the pairs (r, s) in which rows differ.

    `pairs` lists the columns r and s, sorted by r, each r beginning with itself at `firsts[r]`.
    `chances[starts[p] + a * V_s + g]` belongs to the levels a and g of pair p. Column r weighs
    `same[r]` where the rows differ in it, and otherwise `1 - same[r]`.
    """

    pairs: Ints
    firsts: Ints
    starts: Ints
    chances: Floats
    same: Floats

    def __post_init__(self) -> None:
        fits = self.firsts.shape == (len(self.same) + 1,) and self.pairs.shape == (
            2,
            self.firsts[-1],
        )
        if (
            not fits
            or self.firsts[0]
            or (np.diff(self.firsts.astype(np.int64)) < 1).any()
            or self.starts.shape != self.pairs.shape[1:]
        ):
            raise ValueError("The pairs of this distance do not fit its columns.")

    def steps_per_pair(self, rows: Rows) -> float:
        return 1 + len(self.starts) / 4

    @property
    def skips_columns(self) -> bool:
        return False

    def fill(self, a: Rows, b: Rows, out: Floats, places: Ints, diagonal: int) -> None:
        from mixdist.engine.kernels import coupling

        cells, chances = self._look_up(b)
        strip, line = (padded(cells.T), padded(chances.T)), aligned_zeros(1, len(b))
        for lines in blocks(len(places), _CELLS_AT_ONCE // len(self.starts)):
            rows, span = self._look_up(a.take(lines)), (len(b), diagonal + lines.start)
            coupling.fill_coupled(
                rows, strip, self.firsts, self.same, span, places[lines], line, out
            )

    def parts(self, a: Rows, b: Rows) -> Floats:
        (a_cells, a_chances), (b_cells, b_chances) = self._look_up(a), self._look_up(b)
        differs = np.abs(a_cells - b_cells)[0] > 0
        terms = np.add.reduceat(differs * (a_chances + b_chances)[0], self.firsts[:-1])
        return np.asarray(terms * np.where(differs[self.firsts[:-1]], self.same, 1 - self.same))

    def _look_up(self, rows: Rows) -> tuple[Floats, Floats]:
        """Rows by pairs: the cell of the pair's table, NaN for a gap, and its chance."""
        (r, s), codes = self.pairs, np.ascontiguousarray(rows.codes.T, dtype=np.int64)
        lacks = codes == rows.n_levels
        codes[lacks] = 0
        cells = codes.take(r, axis=1) * rows.n_levels[s] + codes.take(s, axis=1) + self.starts
        chances, marked = self.chances.take(cells), cells.astype(float)
        if lacks.any():
            marked[lacks.take(r, axis=1) | lacks.take(s, axis=1)] = np.nan
        return marked, chances
