"""Measures built from mismatches and range-scaled differences."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mixdist.errors import MixdistError, listing
from mixdist.measures.counts import ColumnCounts, TableCounts
from mixdist.measures.definition import METRIC, Ratio, Term, register_measure
from mixdist.measures.formulas import differences, mismatches
from mixdist.table.roles import as_names


@register_measure(
    "gower",
    needs="table",
    numeric=True,
    keeps_constant=True,
    compares_unseen=True,
    levels_option="asymmetric",
    **METRIC,
    citation="Gower (1971), Biometrics 27, 857-871",
    verified="verified against daisy of R cluster 2.1.8",
)
def gower(table: TableCounts, asymmetric: Any = ()) -> list[Term]:
    """Gower's distance: the mean over the columns of a mismatch or a range-scaled difference::

        nominal   0 if equal, else 1
        numeric   |x - y| / (max - min)
        ordinal   as numeric, on positions in the declared list of levels

    `asymmetric` lists asymmetric binary columns, which are skipped where both rows are False, as if
    missing. For other labels, map each name to the level that means present. With such columns the
    triangle inequality is not guaranteed.
    """
    if not isinstance(asymmetric, Mapping):
        asymmetric = dict.fromkeys(as_names(asymmetric), True)
    return [_term(column, asymmetric) for column in table.columns]


@register_measure(
    "heom",
    combine="root",
    ordered=False,
    numeric=True,
    **METRIC,
    citation="Wilson and Martinez (1997), Journal of Artificial Intelligence Research 6, 1-34",
    verified="reconstructed: missing values are skipped; the source puts them at distance 1",
)
def heom(column: ColumnCounts) -> Term:
    """The heterogeneous Euclidean-overlap metric::

    D = sqrt(number of categorical mismatches + sum over numeric columns of ((x - y) / range)^2)
    """
    return 1.0 if column.kind == "numeric" else mismatches(len(column.levels))


def _term(column: ColumnCounts, asymmetric: Mapping[Any, object]) -> Term:
    if column.name in asymmetric:
        return _asymmetric_term(column, asymmetric[column.name])
    if column.kind == "numeric":
        return float(column.variance > 0)
    if column.kind == "nominal":
        return mismatches(len(column.levels))
    observed_range = np.ptp(np.flatnonzero(column.counts))
    return differences(np.arange(len(column.levels)) / (observed_range or np.inf))


def _asymmetric_term(column: ColumnCounts, present: object) -> Ratio:
    has = np.array([level == present for level in column.levels])
    if np.count_nonzero(~has) > 1:
        raise MixdistError(
            f"Column {column.name!r} is listed as asymmetric, so it needs the level {present!r} "
            f"and at most one other, but it has {listing(column.levels)}. To say which level "
            f"means present, pass asymmetric={{{column.name!r}: level}}."
        )
    return Ratio(mismatches(len(has)), (has[:, None] | has).astype(float))
