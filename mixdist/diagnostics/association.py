"""Whether the columns are associated at all. If not, any clusters only divide single columns."""

from statistics import NormalDist

import numpy as np

from mixdist.arrays import Floats, starts_of
from mixdist.diagnostics.resampling import as_levels
from mixdist.engine.counting import count_pairs
from mixdist.engine.rows import Rows
from mixdist.measures.counts import divide
from mixdist.table.table import Table
from mixdist.workers import Workers

_SIGNIFICANT = 0.02
_MOST_LEVELS = 1500
_FEWEST_ROWS = 10


def structure_notes(table: Table) -> list[str]:
    """A plain note if the columns might as well have been shuffled."""
    if not (p := independence_p(table)) > _SIGNIFICANT:
        return []
    return [
        "No structure: the columns are no more associated than when each is shuffled on its own "
        f"(p = {p:.2f}). The data support no clusters beyond cuts through single columns."
    ]


def independence_p(table: Table) -> float:
    """The p-value of all columns being independent, or NaN if there is no pair to test.

    Each pair's chi-square is judged by its exact mean and variance under shuffling (Haldane 1940).
    Their sum finds weak, wide association, and the greatest finds one pair among noise. Rows count
    alike whatever their sampling weights, which would inflate the chi-squares.
    """
    size = len(table.weights)
    _, rows = as_levels(table, int(np.clip(np.sqrt(size / 10), 3, 8)))
    order = rows.sizes.argsort(stable=True)
    kept = np.sort(order[rows.sizes[order].cumsum() <= _MOST_LEVELS])
    if len(kept) < 2:
        return np.nan
    rows = Rows(rows.codes[kept], rows.sizes[kept], rows.values)
    chi, mean, variance = _chi_squares(count_pairs(rows, np.ones(size), Workers()), rows)
    tested = np.triu(variance > 0, 1)
    if not tested.any():
        return np.nan
    chi, mean, variance = chi[tested], mean[tested], variance[tested]
    overall = _tail(chi.sum(keepdims=True), mean.sum(keepdims=True), variance.sum(keepdims=True))
    return min(2 * overall, 2 * len(chi) * _tail(chi, mean, variance), 1.0)


def _chi_squares(joint: Floats, rows: Rows) -> tuple[Floats, Floats, Floats]:
    """For each two columns, over the rows that have both: chi-square, its mean and its variance."""
    firsts = starts_of(rows.sizes)[:-1]
    margins = np.add.reduceat(joint, firsts, axis=1)  # each level's count beside each column
    total = np.add.reduceat(margins, firsts)
    beside = np.repeat(margins, rows.sizes, axis=1)
    cells = divide(joint**2, beside * beside.T)
    chi = total * (np.add.reduceat(np.add.reduceat(cells, firsts), firsts, axis=1) - 1)

    n = np.maximum(total, _FEWEST_ROWS)
    levels = np.add.reduceat((margins > 0).astype(float), firsts)
    even = (levels - 1) * (n - levels) / (n - 1)
    uneven = (n * np.add.reduceat(divide(np.ones(1), margins), firsts) - levels**2) / (n - 2)
    mean = (levels - 1) * (levels.T - 1) * n / (n - 1)
    variance = (
        2 * n / (n - 3) * (even - uneven) * (even - uneven).T + n**2 / (n - 1) * uneven * uneven.T
    )
    return chi, mean, np.where((total >= _FEWEST_ROWS) & (mean > 0), variance, 0)


def _tail(values: Floats, means: Floats, variances: Floats) -> float:
    """The least upper tail of gamma variables, by the cube root of Wilson and Hilferty."""
    spread = variances / (9 * means**2)
    scores = (np.cbrt(values / means) - 1 + spread) / np.sqrt(spread)
    return NormalDist().cdf(-float(scores.max()))
