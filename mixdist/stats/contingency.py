"""Two-way tables of counts, and measures of the association in them."""

import numpy as np

from mixdist.arrays import IN_CACHE, Floats, Ints, blocks, divide


def contingency_table(left: Ints, right: Ints, weights: Floats, rows: int, columns: int) -> Floats:
    """The (rows, columns) weighted cross-tabulation of two labellings, without the label -1."""
    counts = np.zeros((rows + 1) * (columns + 1))
    for block in blocks(len(left), max(IN_CACHE, 4 * len(counts))):
        cells = np.add(left[block], 1, dtype=np.intp)
        cells *= columns + 1
        cells += right[block] + 1
        counts += np.bincount(cells, weights[block], len(counts))
    return counts.reshape(rows + 1, -1)[1:, 1:]


def pairs_among(counts: Floats) -> Floats:
    """The number of pairs, n (n - 1) / 2, which weights below 1 must not make negative."""
    return np.asarray(np.maximum(counts * (counts - 1), 0) / 2)


def cramers_v(table: Floats) -> float:
    """Cramér's V: the strength of association in a contingency table, from 0 to 1."""
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    free = min(np.count_nonzero(rows), np.count_nonzero(columns)) - 1
    phi = divide(table**2, np.outer(rows, columns)).sum() - 1
    return float(np.sqrt(max(phi, 0) / free)) if free > 0 else 0.0


def permutation_moments(n: Floats, levels: Floats, inverses: Floats) -> tuple[Floats, Floats]:
    """The exact mean and variance of chi-square under permutation (Haldane 1940).

    For each of two margins, give its number of `levels` and the sum of their counts' `inverses`.
    """
    even, uneven = (levels - 1) * (n - levels) / (n - 1), (n * inverses - levels**2) / (n - 2)
    variance = 2 * n / (n - 3) * (even - uneven).prod(axis=0) + n**2 / (n - 1) * uneven.prod(axis=0)
    return (levels - 1).prod(axis=0) * n / (n - 1), variance
