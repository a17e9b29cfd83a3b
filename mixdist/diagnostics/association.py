"""Whether the columns are associated at all. If not, any clusters only divide single columns."""

import numpy as np

from mixdist.arrays import Floats, Ints, divide, starts_of
from mixdist.engine.counting import count_pairs
from mixdist.engine.rows import Rows
from mixdist.fitting.resampling import as_levels
from mixdist.stats.contingency import permutation_moments
from mixdist.stats.survey import gamma_tail, shrinkage, weighted_chi_squares
from mixdist.table.table import Table
from mixdist.workers import Workers

_SIGNIFICANT = 0.02  # well under 5%, so that the approximate p-values miss no more than that
_MOST_LEVELS = 1500  # in all tested columns together, since each two levels are counted
_TAIL, _PLAIN = 0.02, 0.001  # a share of the rows; a level too low to change the size of the test
_FEWEST_ROWS = 10  # that two columns must share for the moments of their chi-square to hold


def structure_notes(table: Table) -> list[str]:
    """A plain note if the columns might as well have been shuffled."""
    if not (p := independence_p(table)) > _SIGNIFICANT or _share_extremes(table):
        return []
    return [
        "No structure: the columns are no more associated than when each is shuffled on its own "
        f"(p = {p:.2f}, tested on {len(table.weights):,} rows). The data support no clusters: "
        "any that are found only divide single columns."
    ]


def independence_p(table: Table) -> float:
    """The p-value of all columns being independent, or NaN if there is no pair to test.

    Each pair has a chi-square and, if both are ordered, a trend, which few rows suffice to show.
    Their sums find weak, wide association, and the greatest chi-square finds one pair among noise.
    """
    weights, is_unit = table.weights.total, table.weights.is_unit
    encoder, rows = as_levels(table, int(np.clip(np.sqrt(table.weights.effective_rows / 10), 3, 8)))
    order = rows.n_levels.argsort(stable=True)
    kept = np.sort(order[rows.n_levels[order].cumsum() <= _MOST_LEVELS])
    if len(kept) < 2:
        return np.nan
    rows = Rows.of(len(rows), rows.codes[kept], rows.n_levels[kept])
    is_ordered = np.array([encoder.columns[r].column.kind != "nominal" for r in kept])

    by_pair = _chi_squares(rows) if is_unit else _weighted_chi_squares(rows, weights)
    chi, least, mean, variance = _among_pairs(*by_pair)
    if not len(chi):
        return np.nan
    greatest = len(chi) * gamma_tail(least, mean, variance)
    skew = 0 if is_unit else _shared_skew(weights)
    p_values = [greatest, gamma_tail(chi.sum(), mean.sum(), variance.sum(), skew)]
    trends = _among_pairs(*_trends(rows, np.flatnonzero(is_ordered & (rows.n_levels > 2)), weights))
    if trends.size:
        p_values.append(gamma_tail(trends[0].sum(), trends[1].sum(), trends[2].sum(), skew))
    if not is_unit:
        p_values.append(_rare_together(rows, weights))
    return min(len(p_values) * min(p_values), 1.0)


def _share_extremes(table: Table) -> bool:
    """Whether two numeric columns have their extremes in the same rows, which bins would hide."""
    from scipy.special import gammainc

    names = [each.name for each in table.schema.used if each.kind == "numeric" and each.varies]
    tails, observed, freq = [], [], table.weights.freq
    for values in (table.cells.columns[name] for name in names[: _MOST_LEVELS // 8]):
        if (known := ~np.isnan(values)).any():
            shares, own = [_TAIL, 1 - _TAIL], freq[known]
            low, high = np.quantile(values[known], shares, weights=own, method="inverted_cdf")
            tails += [values < low, values > high]
            observed += [known, known]
    if len(tails) < 4:
        return False
    in_tail, known = np.array(tails, dtype=float), np.array(observed, dtype=float)
    margins, column = (in_tail * freq) @ known.T, np.arange(len(tails)) // 2
    expected = divide(margins * margins.T, (known * freq) @ known.T)
    together, is_pair = (in_tail * freq) @ in_tail.T, column[:, None] < column
    tested = is_pair & (together > 0)
    # The Poisson tail bounds the exact, hypergeometric one.
    return bool((gammainc(together[tested], expected[tested]) * is_pair.sum() < _PLAIN).any())


def _among_pairs(*matrices: Floats) -> Floats:
    """A line for each matrix, over the pairs where the last, a variance, is not just rounding."""
    tested = np.triu(matrices[-1] > 1e-6, 1)
    return np.array([matrix[tested] for matrix in matrices])


def _shared_skew(weights: Floats) -> float:
    """The skew that any sum over columns keeps: two heavy rows, if alike, raise all its terms."""
    second, third = ((weights[1:] ** m * (weights[:-1] ** m).cumsum()).sum() for m in (2, 3))
    return float(8**0.5 * third / second**1.5)


def _rare_together(rows: Rows, weights: Floats) -> float:
    """The p-value of rare levels meeting too often, which a linearized chi-square hardly sees."""
    from scipy.special import ndtr

    rarities = np.zeros(rows.codes.shape)
    for line, codes, present in zip(rarities, rows.codes, rows.presence, strict=True):
        own = -np.log(np.bincount(codes)[codes[present]])
        line[present] = own - np.average(own, weights=weights[present])
    products = weights * (rarities.sum(axis=0) ** 2 - (rarities**2).sum(axis=0))
    shrunk = shrinkage(*(np.asarray(np.sum(weights**m)) for m in (1, 2, 3)))
    # Equally common levels leave only rounding, which must not pass for a variance.
    return float(ndtr(-products.sum() * np.sqrt(shrunk / (products @ products + 1e-12))))


def _trends(rows: Rows, columns: Ints, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """For each two columns: the rank correlation's squared z, its mean and its variance."""
    scores, kurtoses = np.zeros((len(columns), len(rows))), np.zeros(len(columns))
    for line, r in enumerate(columns):
        counts = np.bincount(rows.codes[r], weights, rows.n_levels[r] + 1)[:-1].astype(float)
        shares = divide(counts, counts.sum())
        ranks = shares.cumsum() - shares / 2 - 0.5
        ranks = divide(ranks, np.sqrt((shares * ranks**2).sum()))
        scores[line], kurtoses[line] = np.append(ranks, 0)[rows.codes[r]], (shares * ranks**4).sum()
    present = rows.presence[columns].astype(float)
    total, fourth = present @ present.T, np.outer(kurtoses, kurtoses)
    n = np.maximum(total, _FEWEST_ROWS)
    variance = np.where((total >= _FEWEST_ROWS) & (fourth > 0), 2 + fourth / n, 0)
    null_variance = n
    if np.ptp(weights):
        # The linearized variance, or what the margins imply if heavy rows hide it by chance.
        squares = (scores * weights) ** 2
        shared = squares @ present.T
        powers = [(present * weights**m) @ present.T for m in (1, 2, 3)]
        null_variance = np.maximum(squares @ (scores**2).T, divide(shared * shared.T, powers[1]))
        null_variance = divide(null_variance, shrinkage(*powers))
    return divide(((scores * weights) @ scores.T) ** 2, null_variance), np.ones_like(n), variance


def _weighted_chi_squares(rows: Rows, weights: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """As `_chi_squares`, with design-based moments. Chance meetings widen those, so no G."""
    powers = np.array([count_pairs(rows, weights**m, Workers()) for m in range(1, 5)])
    chi, mean, variance = weighted_chi_squares(powers, rows.n_levels, rows.n_levels)
    present = rows.presence.astype(float)
    tested = (present @ present.T >= _FEWEST_ROWS) & (mean > 0)
    return chi, chi, mean, np.where(tested, variance, 0)


def _chi_squares(rows: Rows) -> tuple[Floats, Floats, Floats, Floats]:
    """For each two columns, over the rows that have both: chi-square, at most G, its moments."""
    joint = count_pairs(rows, np.ones(len(rows)), Workers())
    firsts = starts_of(rows.n_levels)[:-1]
    margins = np.add.reduceat(joint, firsts, axis=1)  # by level, where each column is observed
    total = np.add.reduceat(margins, firsts)
    by_cell = np.repeat(margins, rows.n_levels, axis=1)
    lifts = divide(joint, by_cell * by_cell.T)  # each cell over its expectation, but for the total
    logs = np.log(lifts, out=np.zeros_like(lifts), where=joint > 0)
    squares, information = (
        np.add.reduceat(np.add.reduceat(joint * each, firsts), firsts, axis=1)
        for each in (lifts, logs)
    )
    chi, ratio = total * (squares - 1), 2 * (information + total * np.log(np.maximum(total, 1)))

    levels = np.add.reduceat((margins > 0).astype(float), firsts)
    inverses = np.add.reduceat(divide(np.ones(1), margins), firsts)
    of_margins = np.array([levels, levels.T]), np.array([inverses, inverses.T])
    mean, variance = permutation_moments(np.maximum(total, _FEWEST_ROWS), *of_margins)
    # Far out, two rare levels that meet by chance inflate chi-square, but not the likelihood ratio.
    least = np.minimum(chi, ratio)
    return chi, least, mean, np.where((total >= _FEWEST_ROWS) & (mean > 0), variance, 0)
