"""Whether the columns are associated at all. If not, any clusters only divide single columns."""

import numpy as np

from mixdist.arrays import Floats, Ints, starts_of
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
        f"(p = {p:.2f}, tested on {len(table.weights):,} rows). The data support no clusters "
        "beyond cuts through single columns."
    ]


def has_no_structure(table: Table) -> bool:
    """Whether the columns were tested, and no association was found."""
    return independence_p(table) > _SIGNIFICANT


def independence_p(table: Table) -> float:
    """The p-value of all columns being independent, or NaN if there is no pair to test.

    Each pair has a chi-square and, if both are ordered, a trend, which few rows suffice to show.
    Their sums find weak, wide association, and the greatest chi-square finds one pair among noise.
    """
    chosen = _self_weighting(table.weights)
    view, rows = as_levels(table, int(np.clip(np.sqrt(len(chosen) / 10), 3, 8)))
    order = rows.sizes.argsort(stable=True)
    kept = np.sort(order[rows.sizes[order].cumsum() <= _MOST_LEVELS])
    if len(kept) < 2:
        return np.nan
    rows = Rows.of(len(chosen), rows.codes[kept][:, chosen], rows.sizes[kept])
    is_ordered = np.array([view.columns[r].column.kind != "nominal" for r in kept])

    joint = count_pairs(rows, np.ones(len(rows)), Workers())
    chi, ratio, mean, variance = _among_pairs(*_chi_squares(joint, rows))
    if not len(chi):
        return np.nan
    # Far out, two rare levels that meet by chance inflate chi-square, but not the likelihood ratio.
    greatest = len(chi) * _tail(np.minimum(chi, ratio), mean, variance)
    p_values = [greatest, _tail(chi.sum(), mean.sum(), variance.sum())]
    trends = _among_pairs(*_trends(rows, np.flatnonzero(is_ordered & (rows.sizes > 2))))
    if trends.size:
        p_values.append(_tail(*trends.sum(axis=1)))
    return min(len(p_values) * min(p_values), 1.0)


def _among_pairs(*matrices: Floats) -> Floats:
    """A line for each matrix, over the pairs where the last, a variance, is not just rounding."""
    tested = np.triu(matrices[-1] > 1e-6, 1)
    return np.array([matrix[tested] for matrix in matrices])


def _self_weighting(weights: Floats) -> Ints:
    """Rows kept with chances in proportion to their weights, so that they can count alike.

    Weighted counts would inflate the statistics, and plain ones describe another population.
    """
    heavy = (weights**2).sum() / weights.sum()
    return np.flatnonzero(np.random.default_rng(0).random(len(weights)) * heavy < weights)


def _trends(rows: Rows, columns: Ints) -> tuple[Floats, Floats, Floats]:
    """For each two columns: n times the squared rank correlation, its mean and its variance."""
    scores, kurtoses = np.zeros((len(columns), len(rows))), np.zeros(len(columns))
    for line, r in enumerate(columns):
        counts = np.bincount(rows.codes[r], minlength=rows.sizes[r] + 1)[:-1].astype(float)
        shares = divide(counts, counts.sum())
        ranks = shares.cumsum() - shares / 2 - 0.5
        ranks = divide(ranks, np.sqrt((shares * ranks**2).sum()))
        scores[line], kurtoses[line] = np.append(ranks, 0)[rows.codes[r]], (shares * ranks**4).sum()
    present = rows.presence[columns].astype(float)
    total, fourth = present @ present.T, np.outer(kurtoses, kurtoses)
    n = np.maximum(total, _FEWEST_ROWS)
    variance = np.where((total >= _FEWEST_ROWS) & (fourth > 0), 2 + fourth / n, 0)
    return (scores @ scores.T) ** 2 / n, np.ones_like(n), variance


def _chi_squares(joint: Floats, rows: Rows) -> tuple[Floats, Floats, Floats, Floats]:
    """For each two columns, over the rows that have both: chi-square, G, and the former's moments.

    That mean and variance are exact under shuffling (Haldane 1940), however rare the levels.
    """
    firsts = starts_of(rows.sizes)[:-1]
    margins = np.add.reduceat(joint, firsts, axis=1)  # each level's count beside each column
    total = np.add.reduceat(margins, firsts)
    beside = np.repeat(margins, rows.sizes, axis=1)
    lifts = divide(joint, beside * beside.T)  # each cell over its expectation, but for the total
    logs = np.log(lifts, out=np.zeros_like(lifts), where=joint > 0)
    squares, information = (
        np.add.reduceat(np.add.reduceat(joint * each, firsts), firsts, axis=1)
        for each in (lifts, logs)
    )
    chi, ratio = total * (squares - 1), 2 * (information + total * np.log(np.maximum(total, 1)))

    n = np.maximum(total, _FEWEST_ROWS)
    levels = np.add.reduceat((margins > 0).astype(float), firsts)
    even = (levels - 1) * (n - levels) / (n - 1)
    uneven = (n * np.add.reduceat(divide(np.ones(1), margins), firsts) - levels**2) / (n - 2)
    mean = (levels - 1) * (levels.T - 1) * n / (n - 1)
    variance = (
        2 * n / (n - 3) * (even - uneven) * (even - uneven).T + n**2 / (n - 1) * uneven * uneven.T
    )
    return chi, ratio, mean, np.where((total >= _FEWEST_ROWS) & (mean > 0), variance, 0)


def _tail(values: Floats, means: Floats, variances: Floats) -> float:
    """The least upper tail of gamma variables. Rare levels skew them too far for a normal one."""
    from scipy.special import gammaincc

    scales = variances / means
    return float(gammaincc(means / scales, np.maximum(values, 0) / scales).min())
