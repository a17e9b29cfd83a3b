"""What marks each cluster: level shares and means against those of the whole table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.algorithms.fit import Fit
from mixdist.arrays import Floats, Ints
from mixdist.diagnostics.agreement import crossed
from mixdist.measures.counts import divide
from mixdist.table.columns import read_column
from mixdist.table.roles import Role, as_names, require_unique
from mixdist.table.schema import Column
from mixdist.table.weights import aligned, by_row


@dataclass(frozen=True, eq=False)
class ColumnSums:
    """One column's `sums` by cluster, which add up over any parts of a table.

    They are the weight at each level or, for a numeric column, the weight, sum and sum of squares
    of its values above `column.low`.
    """

    column: Column
    sums: Floats

    @classmethod
    def of(
        cls, column: Column, cells: NDArray[Any], labels: Ints, weights: Floats, k: int
    ) -> "ColumnSums":
        """Rows with the label -1 are passed over."""
        if column.kind != "numeric":
            known = np.where(cells < len(column.levels), cells, -1)
            return cls(column, crossed(known, labels, weights, len(column.levels), k))
        present = ~np.isnan(cells) & (labels >= 0)
        values, labels, weights = cells[present] - column.low, labels[present], weights[present]
        sums = [np.bincount(labels, weights * values**power, k) for power in range(3)]
        return cls(column, np.array(sums, dtype=float))


def supplementary_sums(fit: Fit, given: Any) -> tuple[list[ColumnSums], float]:
    """The sums of the given columns that took no part, and the efficiency of the row weights."""
    table = fit.problem.table
    assert table.frame is not None
    if isinstance(given, pd.Series | np.ndarray):
        series = aligned(table.whole_index, given, "supplementary")
        given = series.to_frame("supplementary" if series.name is None else series.name)
    if isinstance(given, pd.DataFrame):
        require_unique(given, given.columns)
        columns = {name: aligned(table.whole_index, given[name], "supplementary") for name in given}
    else:
        columns = {name: by_row(table.frame, name, "supplementary") for name in as_names(given)}

    clustered, sums = {column.name for column in table.schema.used}, []
    for name, series in columns.items():
        if name not in clustered:
            draft = read_column(table.taking_part(series), Role(name), table.copies)
            if not draft.left_out:
                sums.append(
                    ColumnSums.of(draft.column, draft.cells, fit.labels, table.weights, fit.k)
                )
    return sums, float(table.weights.sum() / divide(table.weights**2, table.copies).sum())


def profile_table(
    clustered: Iterable[ColumnSums], supplementary: Sequence[ColumnSums] = (), efficiency: float = 1
) -> pd.DataFrame:
    """A row for each cluster and level, or cluster and numeric column.

    Only supplementary columns are tested, with their weights scaled by `efficiency`.
    """
    frames = [_lines(each).assign(supplementary=False) for each in clustered]
    if supplementary:
        p_values = np.array([_p_value(each, efficiency) for each in supplementary])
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
        levels, shares, overall, lifts = [None], nothing, whole[1:2] + base, nothing
        means = means + base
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


def _p_value(each: ColumnSums, efficiency: float) -> float:
    """Pearson's chi-square for levels, and Welch's analysis of variance for numbers."""
    sums = each.sums * efficiency
    if each.column.kind != "numeric":
        from statsmodels.stats.contingency_tables import Table

        counts = sums[sums.any(axis=1)][:, sums.any(axis=0)]
        if min(counts.shape) < 2:
            return np.nan
        return float(Table(counts, shift_zeros=False).test_nominal_association().pvalue)

    from statsmodels.stats.oneway import anova_generic

    sizes, totals, squares = sums[:, sums[0] >= 2]
    variances = np.maximum(squares - totals**2 / sizes, 0) / (sizes - 1)
    if len(sizes) < 2 or not squares.sum() > totals.sum() ** 2 / sizes.sum() * (1 + 1e-12):
        return np.nan
    # Welch's weights are infinite for a cluster without spread, so then the variance is pooled.
    spread = "unequal" if (variances > 1e-12 * squares / sizes).all() else "equal"
    variances = np.maximum(variances, 1e-30 * squares.sum())
    return float(anova_generic(totals / sizes, variances, sizes, use_var=spread).pvalue)


def _holm(p_values: Floats) -> Floats:
    from statsmodels.stats.multitest import multipletests

    adjusted, tested = p_values.copy(), ~np.isnan(p_values)
    if tested.any():
        adjusted[tested] = multipletests(p_values[tested], method="holm")[1]
    return adjusted
