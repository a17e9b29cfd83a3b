"""Codings: the table as a matrix of numbers for k-means, with the Euclidean distance.

A nominal column becomes an indicator for each level. An ordinal or numeric one becomes one
column from 0 to 1. The codings differ in the steps between ordinal levels.
"""

from collections.abc import Callable

import numpy as np

from mixdist.arrays import Floats
from mixdist.errors import check_whole
from mixdist.measures.counts import TableCounts
from mixdist.measures.definition import DEFAULT_BINS, METRIC, Term, register_measure
from mixdist.measures.formulas import along_steps, mismatches
from mixdist.measures.order import ordinal_entropy
from mixdist.measures.udm import CITATION, udm

_CODING = METRIC | {
    "needs": "table",
    "combine": "root",
    "numeric": True,
    "coding": True,
    "column_weights": False,
    "citation": CITATION,
    "verified": "reconstructed from the paper's short description",
}


@register_measure("nc", **_CODING)
def nc(table: TableCounts) -> list[Term]:
    """Numerical coding: indicators for nominal levels, equally spaced ordinal scores in [0, 1]."""
    return _coding(table, lambda r: np.ones(table.n_levels[r] - 1))


@register_measure("ebdmc", **_CODING)
def ebdmc(table: TableCounts) -> list[Term]:
    """As `nc`, but the steps between ordinal scores are proportional to those of `ebdm`."""
    return _coding(table, lambda r: ordinal_entropy(table.columns[r]).diagonal(1))


@register_measure("udmc", **_CODING)
def udmc(table: TableCounts, bins: int = DEFAULT_BINS) -> list[Term]:
    """As `nc`, but the steps between ordinal scores are proportional to those of `udm`.

    Numeric columns are cut into `bins` only to estimate those steps.
    """
    tables = udm(table.binned(check_whole("bins", bins, 2))).terms
    return _coding(table, lambda r: np.asarray(tables[r]).diagonal(1))


def _coding(table: TableCounts, steps_of: Callable[[int], Floats]) -> list[Term]:
    def term(r: int, kind: str) -> Term:
        if kind == "numeric":
            return 1.0
        if kind == "nominal":
            return np.asarray(np.sqrt(2) * mismatches(table.n_levels[r]))
        steps = steps_of(r)
        return along_steps(steps / steps.sum())

    return [term(r, column.kind) for r, column in enumerate(table.columns)]
