"""Whether latent classes account for how the columns go together."""

import numpy as np

from mixdist.arrays import Floats, Ints, divide, starts_of
from mixdist.engine.counting import count_pairs
from mixdist.engine.rows import Rows
from mixdist.fitting.problem import Problem
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.workers import Workers

_MOST_LEVELS = 1000  # in all columns together, since each two are counted
_MOST_LEFT = 0.1  # of the association between columns
_COPY = 0.7  # Cramér's V, squared, from which one column only repeats another
_NOISE = 4  # standard deviations of a sum of chi-squares


class Associations:
    """The contingency tables of a problem's columns, with numeric ones cut by rank."""

    def __init__(self, problem: Problem) -> None:
        rows, self.weights = problem.encoded, problem.weights
        codes = [*rows.codes, *(_binned(values, self.weights) for values in rows.values)]
        n_levels = np.append(rows.n_levels, np.full(len(rows.values), DEFAULT_BINS))
        order = n_levels.argsort(stable=True)
        kept = np.sort(
            order[: max(n_levels[order].cumsum().searchsorted(_MOST_LEVELS, "right"), 1)]
        )
        self.rows = Rows.of(len(rows), [codes[column] for column in kept], n_levels[kept])
        self.joint = count_pairs(self.rows, self.weights, Workers())
        self.firsts = starts_of(self.rows.n_levels)[:-1]

    def are_explained_by(self, responsibilities: Floats) -> bool:
        """True if little association is left within the classes, or there was none to explain."""
        totals, overall = self._by_pair(self.joint), self.joint.diagonal()
        levels = np.add.reduceat((overall > 0).astype(float), self.firsts) - 1
        free, pairs = np.outer(levels, levels), np.triu(totals > 0, 1)
        whole = self._chi_squares(np.ones((len(self.weights), 1))) - free
        if whole[pairs].sum() < _NOISE * np.sqrt(2 * free[pairs].sum()) + 1e-9:
            return True
        left = self._chi_squares(responsibilities) - free
        # No classes could explain why a column agrees with its own copy.
        distinct = pairs & (whole < _COPY * totals * np.minimum.outer(levels, levels))
        return any(left[some].sum() < _MOST_LEFT * whole[some].sum() for some in (pairs, distinct))

    def _chi_squares(self, responsibilities: Floats) -> Floats:
        """For each two columns, how far their table is from what the classes predict."""
        n_levels, shared = self.rows.n_levels, responsibilities * self.weights[:, None]
        counts = np.vstack(
            [
                np.array([np.bincount(codes, part, size + 1)[:-1] for part in shared.T]).T
                for codes, size in zip(self.rows.codes, n_levels, strict=True)
            ]
        )
        shares = divide(counts, np.repeat(np.add.reduceat(counts, self.firsts), n_levels, axis=0))
        overall = self.joint.diagonal()
        overall = divide(overall, np.repeat(np.add.reduceat(overall, self.firsts), n_levels))
        totals = self._by_pair(self.joint)
        by_cell = np.repeat(np.repeat(totals, n_levels, axis=0), n_levels, axis=1)
        predicted = by_cell * ((shares * shared.sum(axis=0) / shared.sum()) @ shares.T)
        independent = by_cell * np.outer(overall, overall)
        return self._by_pair(divide((self.joint - predicted) ** 2, independent))

    def _by_pair(self, by_cell: Floats) -> Floats:
        return np.add.reduceat(np.add.reduceat(by_cell, self.firsts), self.firsts, axis=1)


def _binned(values: Floats, weights: Floats) -> Ints:
    distinct, inverse = np.unique(values, return_inverse=True)
    counts = np.bincount(inverse, weights) * ~np.isnan(distinct)
    bins = np.floor(divide(DEFAULT_BINS * (counts.cumsum() - counts / 2), counts.sum()))
    bins = np.minimum(bins, DEFAULT_BINS - 1).astype(int)
    return np.where(np.isnan(distinct), DEFAULT_BINS, bins)[inverse]
