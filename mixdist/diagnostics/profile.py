"""What marks each cluster: level shares and means against those of the whole table."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.algorithms.fit import Fit
from mixdist.arrays import Floats, Ints
from mixdist.diagnostics.agreement import crossed
from mixdist.diagnostics.association import shuffled_moments
from mixdist.diagnostics.design import Design, gamma_tail, independence_in_table, shrinkage, wald
from mixdist.errors import MixdistError
from mixdist.measures.counts import divide
from mixdist.table.columns import read_column
from mixdist.table.frames import is_dask
from mixdist.table.roles import Role, as_names, find_column, require_unique
from mixdist.table.schema import Column
from mixdist.table.weights import aligned

_UNWEIGHTED = Design()
_FEWEST_FOR_WALD = 12  # effective rows in a cluster; with fewer, Wald's test rejects too often
_TOO_SPARSE = 1.25  # times the variance of the chi-square distribution


@dataclass(frozen=True, eq=False)
class ColumnSums:
    """One column's `sums` by cluster, which add up over any parts of a table.

    They are the weight at each level or, for a numeric column, the weight, sum and sum of squares
    of its values above `column.low`, in units of about its range. For design-based tests,
    `powers[m]` holds the same with each draw's weight raised to the power m, from 0 to 4.
    """

    column: Column
    sums: Floats
    powers: Floats

    @classmethod
    def of(
        cls,
        column: Column,
        cells: NDArray[Any],
        labels: Ints,
        weights: Floats,
        k: int,
        copies: Floats | None = None,
    ) -> "ColumnSums":
        """Rows with the label -1 are passed over. The `powers` need the rows' `copies`."""

        def summed(by: Floats) -> Floats:
            if column.kind != "numeric":
                known = np.where(cells < len(column.levels), cells, -1)
                return crossed(known, labels, by, len(column.levels), k)
            kept = ~np.isnan(cells) & (labels >= 0) & (by > 0)
            values, by = np.ldexp(cells[kept] - column.low, -_exponent(column)), by[kept]
            return np.array([np.bincount(labels[kept], by * values**m, k) for m in range(3)], float)

        if copies is None:
            return cls(column, summed(weights), np.zeros(0))
        powers = np.array([summed(copies * divide(weights, copies) ** m) for m in range(5)])
        return cls(column, powers[1], powers)

    def __add__(self, other: "ColumnSums") -> "ColumnSums":
        return ColumnSums(self.column, self.sums + other.sums, self.powers + other.powers)


def supplementary_sums(fit: Fit, given: Any) -> tuple[list[ColumnSums], Design]:
    """The sums of the given columns that took no part, and the sampling design."""
    table = fit.problem.table
    assert table.frame is not None
    design = Design.of(table.weights, table.copies)
    by_row = fit.labels, table.weights, fit.k, table.copies if design.is_weighted else None
    columns = _given_columns(table.frame, given)
    named = not hasattr(given, "columns")  # only a whole table's identifiers are passed over
    clustered, sums = {column.name for column in table.schema.used}, []
    for name, series in columns.items():
        if name not in clustered:
            draft = read_column(table.taking_part(series), Role(name, named=named), table.copies)
            if not draft.left_out:
                sums.append(ColumnSums.of(draft.column, draft.cells, *by_row))
    return sums, design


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


def _given_columns(frame: pd.DataFrame, given: Any) -> dict[Hashable, pd.Series]:
    """Each supplementary column, with one value for each row of the frame."""
    if is_dask(given) or hasattr(given, "collect"):
        raise MixdistError("supplementary is lazy, and the table is in memory. Compute it first.")
    has_index = not hasattr(given, "to_pandas")  # Polars and Arrow have none
    given = given if has_index else given.to_pandas()
    if isinstance(given, pd.DataFrame):
        require_unique(given, given.columns)
    elif isinstance(given, pd.Series | np.ndarray | pd.api.extensions.ExtensionArray):
        name = getattr(given, "name", None)
        given = {"supplementary" if name is None or name == "" else name: given}
    elif not isinstance(given, Mapping):
        given = {
            find_column(frame, name, "supplementary="): frame[name] for name in as_names(given)
        }
    return {
        name: aligned(frame.index, values if has_index else values.array, "supplementary")
        for name, values in given.items()
    }


def _exponent(column: Column) -> int:
    """The power of 2 near a column's range. In that unit no square overflows or vanishes."""
    return int(np.frexp(column.high - column.low)[1])


def _lines(each: ColumnSums) -> pd.DataFrame:
    column, sums, k = each.column, each.sums, each.sums.shape[1]
    nothing = np.full((1, k), np.nan)
    if column.kind == "numeric":
        counts, whole = sums[:1], sums.sum(axis=1) / (sums[0].sum() or np.nan)
        means = sums[1:2] / np.where(counts > 0, counts, np.nan)
        effects = divide(means - whole[1], np.sqrt(max(whole[2] - whole[1] ** 2, 0)))
        base = column.low + column.unit.origin
        means, overall = (np.ldexp(mean, _exponent(column)) + base for mean in (means, whole[1:2]))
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
        # Rare levels in small clusters spread the statistic far wider than its distribution.
        inverses = np.array([(1 / counts.sum(axis=axis)).sum() for axis in (1, 0)])
        mean, variance = shuffled_moments(counts.sum(), np.array(counts.shape), inverses)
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
        spread = np.maximum(own - 2 * means * cross + means**2 * ones, 0)
        variances = divide(spread / ones, shrinkage(sizes, ones, each.powers[3, 0, tested]))
        sizes = np.maximum(effective, 2)
    else:
        variances = np.maximum(squares - means * totals, 0) / (sizes - 1)
    # Welch's weights are infinite for a cluster without spread, so then the variance is pooled.
    pooling = "unequal" if (variances > 1e-12 * squares / sums[0]).all() else "equal"
    variances = np.maximum(variances, 1e-30 * squares.sum())
    return float(anova_generic(means, variances, sizes, use_var=pooling).pvalue)


def _holm(p_values: Floats) -> Floats:
    """Holm's adjustment of those that are not NaN. statsmodels' spends 0.1 s collecting garbage."""
    adjusted, rising = p_values.copy(), p_values.argsort()[: np.count_nonzero(~np.isnan(p_values))]
    steps = p_values[rising] * np.arange(len(rising), 0, -1)
    adjusted[rising] = np.minimum(np.maximum.accumulate(steps), 1)
    return adjusted
