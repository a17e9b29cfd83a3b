"""Measures of mismatches and range-scaled differences, which learn nothing else."""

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
    """The mean over columns of a mismatch, or of a difference as a share of the range::

        nominal   0 if equal, else 1
        numeric   |x - y| / (max - min)
        ordinal   as numeric, on positions in the declared list of levels

    `asymmetric` lists true-or-false columns in which a shared absence says nothing, and is
    skipped like a gap. For other labels, map each name to the level that means present. With
    such columns the triangle inequality is not promised.
    """
    if not isinstance(asymmetric, Mapping):
        asymmetric = dict.fromkeys(as_names(asymmetric), True)
    return [
        _presence(column, asymmetric[column.name]) if column.name in asymmetric else _term(column)
        for column in table.columns
    ]


@register_measure(
    "heom",
    combine="root",
    ordered=False,
    numeric=True,
    **METRIC,
    citation="Wilson and Martinez (1997), Journal of Artificial Intelligence Research 6, 1-34",
    verified="reconstructed: gaps are skipped, where the source counts them as 1",
)
def heom(column: ColumnCounts) -> Term:
    """The root of the number of mismatches plus the squared differences as shares of the range."""
    return 1.0 if column.kind == "numeric" else mismatches(len(column.levels))


def _term(column: ColumnCounts) -> Term:
    if column.kind == "numeric":
        return float(column.variance > 0)
    if column.kind == "nominal":
        return mismatches(len(column.levels))
    reach = np.ptp(np.flatnonzero(column.counts))
    return differences(np.arange(len(column.levels)) / (reach or np.inf))


def _presence(column: ColumnCounts, present: object) -> Ratio:
    has = np.array([level == present for level in column.levels])
    if np.count_nonzero(~has) > 1:
        raise MixdistError(
            f"Column {column.name!r} is listed as asymmetric, so it needs the level {present!r} "
            f"and at most one other, but it has {listing(column.levels)}. To say which level "
            f"means present, pass asymmetric={{{column.name!r}: level}}."
        )
    return Ratio(mismatches(len(has)), (has[:, None] | has).astype(float))
