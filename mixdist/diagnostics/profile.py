"""What marks each cluster: level shares and means against those of the whole table."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, divide
from mixdist.diagnostics.totals import ColumnSums, range_exponent
from mixdist.stats.contingency import permutation_moments
from mixdist.stats.survey import Design, gamma_tail, independence_in_table, shrinkage, wald

_UNWEIGHTED = Design()
_FEWEST_FOR_WALD = 12  # effective rows in a cluster; with fewer, Wald's test rejects too often
_TOO_SPARSE = 1.25  # times the variance of the chi-square distribution


def profile_table(
    clustered: Iterable[ColumnSums],
    supplementary: Sequence[ColumnSums] = (),
    design: Design = _UNWEIGHTED,
) -> pd.DataFrame:
    """A row for each cluster and level, or cluster and numeric column.

    Only supplementary columns are tested.
    """
    frames = [_lines(each).assign(supplementary=False) for each in clustered]
    if supplementary:
        p_values = np.array([_p_value(each, design) for each in supplementary])
        frames += [
            _lines(each).assign(supplementary=True, p_value=p, p_adjusted=adjusted)
            for each, p, adjusted in zip(supplementary, p_values, _holm(p_values), strict=True)
        ]
    return pd.concat(frames).sort_values("cluster", kind="stable", ignore_index=True)


def _lines(each: ColumnSums) -> pd.DataFrame:
    column, sums, k = each.column, each.sums, each.sums.shape[1]
    nothing = np.full((1, k), np.nan)
    if column.kind == "numeric":
        counts, whole = sums[:1], sums.sum(axis=1) / (sums[0].sum() or np.nan)
        means = sums[1:2] / np.where(counts > 0, counts, np.nan)
        effects = divide(means - whole[1], np.sqrt(max(whole[2] - whole[1] ** 2, 0)))
        base = column.low + column.unit.origin
        means, overall = (np.ldexp(m, range_exponent(column)) + base for m in (means, whole[1:2]))
        levels, shares, lifts = [None], nothing, nothing
    else:
        order = [a for a in column.display_order(column.levels) if sums[a].any()]
        levels, counts, means = [column.levels[a] for a in order], sums[order], nothing
        shares = counts / np.where(counts.any(axis=0), counts.sum(axis=0), np.nan)
        overall = counts.sum(axis=1) / counts.sum()
        lifts = shares / overall[:, None]
        effects = 2 * (np.arcsin(np.sqrt(shares)) - np.arcsin(np.sqrt(overall))[:, None])
    by_cell = {"count": counts, "share": shares, "mean": means, "overall": overall[:, None]}
    by_cell |= {"lift": lifts, "effect": effects}
    return pd.DataFrame(
        {
            "cluster": np.tile(np.arange(k), len(levels)),
            "column": pd.Series([column.name] * counts.size, dtype=object),
            "kind": column.kind,
            "level": pd.Series([level for level in levels for _ in range(k)], dtype=object),
            **{name: np.broadcast_to(v, counts.shape).ravel() for name, v in by_cell.items()},
        }
    )


def _p_value(each: ColumnSums, design: Design) -> float:
    """The p-value of a column being alike in all clusters, or NaN if it cannot differ."""
    return (_numbers_p if each.column.kind == "numeric" else _levels_p)(each, design)


def _levels_p(each: ColumnSums, design: Design) -> float:
    """Pearson's chi-square, with Rao and Scott's correction under sampling weights."""
    from statsmodels.stats.contingency_tables import Table

    levels, clusters = np.ix_(each.sums.any(axis=1), each.sums.any(axis=0))
    counts = each.sums[levels, clusters]
    if min(counts.shape) < 2:
        return np.nan
    if design.is_weighted:
        return independence_in_table(each.powers[:, levels, clusters], design)
    test = Table(counts, shift_zeros=False).test_nominal_association()
    if test.df > 1 and counts.sum() > 3.5:
        # Rare levels in small clusters give the statistic far more variance than chi-square.
        inverses = np.array([(1 / counts.sum(axis=axis)).sum() for axis in (1, 0)])
        mean, variance = permutation_moments(counts.sum(), np.array(counts.shape), inverses)
        if variance > _TOO_SPARSE * 2 * test.df:
            return gamma_tail(test.statistic, mean, variance)
    return float(test.pvalue)


def _numbers_p(each: ColumnSums, design: Design) -> float:
    """Welch's analysis of variance, or under sampling weights Wald's test.

    A small weighted cluster takes Welch's again, with linearized variances and effective sizes.
    """
    from statsmodels.stats.oneway import anova_generic

    rows = each.powers[0, 0] if design.is_weighted else each.sums[0].round()
    tested = rows >= 2  # one value has no variance
    sizes, totals, squares = sums = each.sums[:, tested]
    if len(sizes) < 2 or not squares.sum() > totals.sum() ** 2 / sizes.sum() * (1 + 1e-12):
        return np.nan
    means = totals / sizes
    if design.is_weighted:
        ones, cross, own = each.powers[2][:, tested]
        effective = sizes**2 / ones
        if effective.min() >= _FEWEST_FOR_WALD:
            products = np.block([[np.diag(ones), np.diag(cross)], [np.diag(cross), np.diag(own)]])
            covariance = design.covariance(sums[:2].ravel(), products)
            return wald(sums[:2], covariance, rows[tested].sum() - 1)
        within = np.maximum(own - 2 * means * cross + means**2 * ones, 0)
        variances = divide(within / ones, shrinkage(sizes, ones, each.powers[3, 0, tested]))
        sizes = np.maximum(effective, 2)
    else:
        variances = np.maximum(squares - means * totals, 0) / (sizes - 1)
    # Welch's weights are infinite for a cluster without variance, so then it is pooled.
    pooling = "unequal" if (variances > 1e-12 * squares / sums[0]).all() else "equal"
    variances = np.maximum(variances, 1e-30 * squares.sum())
    return float(anova_generic(means, variances, sizes, use_var=pooling).pvalue)


def _holm(p_values: Floats) -> Floats:
    """Holm's adjustment of those that are not NaN. statsmodels' spends 0.1 s collecting garbage."""
    adjusted, rising = p_values.copy(), p_values.argsort()[: np.count_nonzero(~np.isnan(p_values))]
    steps = p_values[rising] * np.arange(len(rising), 0, -1)
    adjusted[rising] = np.minimum(np.maximum.accumulate(steps), 1)
    return adjusted
