"""Design-based tests: of the weighted population, with variances that follow the sampling."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mixdist.arrays import Floats, Ints, divide, starts_of

_MOST_CELLS = 1000  # of a table whose covariance matrix is built
# Effective rows in a cell, as in Cochran's rule. With fewer, the F rejects too often.
_FEWEST_EXPECTED = 1


@dataclass(frozen=True)
class Design:
    """The totals that survey-weighted tests need: the `rows` drawn, their `weight` and `squares`.

    Draws are taken as independent. Unlike `RowWeights`, it adds up over the partitions of Dask.
    """

    rows: float = 0
    weight: float = 0
    squares: float = 0

    @classmethod
    def of(cls, weights: Floats, freq: Floats) -> "Design":
        """The design in which each row is drawn `freq` times, and those draws share its weight."""
        return cls(freq.sum(), weights.sum(), divide(weights**2, freq).sum())

    def __add__(self, other: "Design") -> "Design":
        return Design(*(mine + vars(other)[name] for name, mine in vars(self).items()))

    @property
    def is_weighted(self) -> bool:
        """Whether the draws differ in weight by more than rounding."""
        return bool(self.rows * self.squares > self.weight**2 * (1 + 1e-11))

    def covariance(self, totals: Floats, products: Floats) -> Floats:
        """The covariance of estimated totals, given the sum of each draw's own outer product.

        This is all that `rao_scott` and `wald` know of the design, but for its degrees of freedom.
        """
        return (self.rows * products - np.outer(totals, totals)) / (self.rows - 1)


def independence_in_table(powers: Floats, design: Design) -> float:
    """The p-value for a two-way table. `powers[m]` sums the m-th powers of its cells' weights.

    A table that is too large or too sparse for Rao and Scott's F is judged by its moments.
    """
    totals = powers[1]
    rows, effective = powers[0].sum(axis=1), totals.sum(axis=0) ** 2 / powers[2].sum(axis=0)
    least_expected = rows.min() / rows.sum() * effective.min()
    if totals.size <= _MOST_CELLS and least_expected >= _FEWEST_EXPECTED:
        covariance = design.covariance(totals.ravel(), np.diag(powers[2].ravel()))
        if not np.isnan(p := rao_scott(totals, covariance, design.rows - 1)):
            return p
    chi, mean, variance = weighted_chi_squares(powers[1:], *np.array(totals.shape)[:, None])
    return gamma_tail(chi, mean, variance) if variance.item() > 0 else np.nan


def rao_scott(totals: Floats, covariance: Floats, df: float) -> float:
    """The p-value of Pearson's statistic as an F, with Rao and Scott's second-order correction.

    It is NaN if empty cells leave some interaction without a design effect.
    """
    from scipy.special import fdtrc

    cells, whole = totals.ravel(), totals.sum()
    contrasts = np.asarray(np.kron(*(np.diff(np.eye(size)) for size in totals.shape)), float)
    # The gradient of the contrasts of log shares, of which an empty cell has none.
    gradient = divide(contrasts, cells[:, None])
    information = contrasts.T @ gradient
    if np.linalg.matrix_rank(information, hermitian=True) < len(information):
        return np.nan
    linearized = gradient - contrasts[cells > 0].sum(axis=0) / whole
    effects = np.linalg.solve(information, linearized.T @ covariance @ linearized)
    expected = np.outer(totals.sum(axis=1), totals.sum(axis=0)) / whole
    pearson = ((totals - expected) ** 2 / expected).sum()
    freedom = effects.trace() ** 2 / (effects * effects.T).sum()
    return float(fdtrc(freedom, freedom * df, pearson / effects.trace()))


def wald(totals: Floats, covariance: Floats, df: float) -> float:
    """The p-value of equal means, by Wald's F. `totals` are groups' weights, then their sums."""
    from scipy.special import fdtrc

    sizes, means, k = totals[0], totals[1] / totals[0], totals.shape[1]
    gradient = np.hstack([np.diag(-means / sizes), np.diag(1 / sizes)])
    of_means = gradient @ covariance @ gradient.T
    # Two groups without variance would make it singular.
    np.fill_diagonal(of_means, np.maximum(of_means.diagonal(), 1e-14 * of_means.max() + 1e-30))
    steps, of_steps = np.diff(means), np.diff(np.diff(of_means), axis=0)
    return float(fdtrc(k - 1, df - k + 1, steps @ np.linalg.solve(of_steps, steps) / (k - 1)))


def weighted_chi_squares(powers: Floats, down: Ints, across: Ints) -> tuple[Floats, Floats, Floats]:
    """Pearson's statistic for each of a grid of weighted tables, with its null mean and variance.

    `powers` sum each cell's weights to the powers 1 to 4. The tables have the sizes `down` by
    `across`. The statistic is a sum over pairs of rows. Rows paired with themselves give Rao and
    Scott's first-order mean, and pairs of different rows the variance, however sparse the table.
    """
    by_row = partial(np.add.reduceat, indices=starts_of(across)[:-1], axis=-1)
    by_column = partial(np.add.reduceat, indices=starts_of(down)[:-1], axis=-2)
    rows, columns = by_row(powers), by_column(powers)
    whole, squares, cubes, fourths = by_column(rows)

    def summed(cells: Floats, of_row: Floats, of_column: Floats) -> Floats:
        return np.asarray(by_row(by_column(cells * np.repeat(of_row, across, axis=1)) * of_column))

    # Two rows count for 1 / share - 1 in a margin if they have the same level, and else for -1.
    a = divide(np.repeat(whole, down, axis=0), rows[0]) - 1
    b = divide(np.repeat(whole, across, axis=1), columns[0]) - 1
    pearson = summed(powers[0] ** 2, a + 1, b + 1) - whole**2

    left = squares**2 + by_column(rows[1] ** 2 * (a**2 - 1))
    right = squares**2 + by_row(columns[1] ** 2 * (b**2 - 1))
    both = left + right - squares**2 + summed(powers[1] ** 2, a**2 - 1, b**2 - 1)
    observed = both - summed(powers[3], a**2, b**2)
    # A cell that is empty by chance hides its variance, which the margins still show.
    margins = (left - by_column(rows[3] * a**2)) * (right - by_row(columns[3] * b**2))
    variance = 2 * np.maximum(observed, divide(margins, squares**2 - fourths))
    first_order = summed(powers[1], a, b)
    # The mean serves only to give a gamma variable the skew of Satterthwaite's degrees of freedom.
    mean = np.sqrt(np.maximum(divide(first_order**2, both), 1) * np.abs(variance) / 2)
    excess = pearson * shrinkage(whole, squares, cubes) - first_order
    unit = divide(np.ones(1), squares)  # in which they are as large as unweighted ones
    return (mean + excess) * unit, mean * unit, variance * unit**2


def shrinkage(weight: Floats, squares: Floats, cubes: Floats) -> Floats:
    """How far centering shrinks a linearized variance, given the sums of the weights' powers.

    It is (n - 1) / n for equal weights, and far less where heavy rows draw the mean to themselves.
    """
    return np.abs(1 - 2 * divide(cubes, squares * weight) + divide(squares, weight**2))


def gamma_tail(values: Floats, means: Floats, variances: Floats, more_skew: float = 0) -> float:
    """The least upper tail of gamma variables. Rare levels skew them too far for a normal one."""
    from scipy.special import gammaincc

    deviations = np.sqrt(variances)
    roots = 1 / (deviations / means + more_skew / 2)  # of their shapes
    scaled = roots * (roots + (values - means) / deviations)
    return float(gammaincc(roots**2, np.maximum(scaled, 0)).min())
