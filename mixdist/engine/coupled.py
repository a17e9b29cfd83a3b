"""A distance whose term for each column also depends on related columns, as in `jdm`."""

from dataclasses import dataclass

import numpy as np

from mixdist.arrays import Floats, Ints, blocks
from mixdist.engine.distance import Distance
from mixdist.engine.layout import aligned_zeros, padded
from mixdist.engine.rows import Rows

_CELLS_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class CoupledDistance(Distance):
    """A weighted mean over categorical columns r of terms that depend on pairs of columns (r, s).

    Each row falls in one cell of each pair's contingency table. The term of r adds up both rows'
    cell `probabilities`, over those of its pairs in which the cells differ. Its weight is
    `p_match[r]` if the rows differ in r, and `1 - p_match[r]` if they agree.
    """

    pairs: Ints  # (2, n_pairs): r and s, sorted by r
    firsts: Ints  # (p + 1,): each r's first pair, which is (r, r), then n_pairs
    starts: Ints  # (n_pairs,)
    probabilities: Floats  # flat: levels a and b of pair t are at starts[t] + a * n_levels[s] + b
    p_match: Floats  # (p,): the probability that two rows agree in the column

    def __post_init__(self) -> None:
        firsts, shape = self.firsts, self.pairs.shape
        fits = firsts.shape == (len(self.p_match) + 1,) and shape == (2, firsts[-1])
        fits = fits and self.starts.shape == shape[1:]
        if not fits or firsts[0] or (np.diff(firsts.astype(np.int64)) < 1).any():
            raise ValueError("The pairs of this distance do not fit its columns.")

    def steps_per_pair(self, rows: Rows) -> float:
        return 1 + len(self.starts) / 4

    @property
    def skips_columns(self) -> bool:
        return False

    def fill(self, a: Rows, b: Rows, out: Floats, places: Ints, diagonal: int) -> None:
        from mixdist.engine.kernels import coupling

        cells, probabilities = self._look_up(b)
        strip, scratch = (padded(cells.T), padded(probabilities.T)), aligned_zeros(1, len(b))
        firsts, p_match = self.firsts, self.p_match
        for part in blocks(len(places), _CELLS_AT_ONCE // len(self.starts)):
            rows, extent = self._look_up(a.take(part)), (len(b), diagonal + part.start)
            coupling.fill_coupled(rows, strip, firsts, p_match, extent, places[part], scratch, out)

    def parts(self, a: Rows, b: Rows) -> Floats:
        (a_cells, a_probs), (b_cells, b_probs) = self._look_up(a), self._look_up(b)
        differs = np.abs(a_cells - b_cells)[0] > 0
        terms = np.add.reduceat(differs * (a_probs + b_probs)[0], self.firsts[:-1])
        weights = np.where(differs[self.firsts[:-1]], self.p_match, 1 - self.p_match)
        return np.asarray(terms * weights)

    def _look_up(self, rows: Rows) -> tuple[Floats, Floats]:
        """Each row's cell in each pair, NaN if missing, and its probability: both (n, n_pairs)."""
        (r, s), codes = self.pairs, np.ascontiguousarray(rows.codes.T, dtype=np.int64)
        missing = codes == rows.n_levels
        codes[missing] = 0
        cells = codes.take(r, axis=1) * rows.n_levels[s] + codes.take(s, axis=1) + self.starts
        probabilities, marked = self.probabilities.take(cells), cells.astype(float)
        if missing.any():
            marked[missing.take(r, axis=1) | missing.take(s, axis=1)] = np.nan
        return marked, probabilities
