"""Measures that use the order of levels, and the counts of one column at a time.

The span of two levels is every level from one to the other in an ordinal column, and just the
two in a nominal one.
"""

import numpy as np

from mixdist.arrays import Floats
from mixdist.measures.counts import ColumnCounts, TableCounts
from mixdist.measures.definition import METRIC, register_measure
from mixdist.measures.formulas import mismatches, pairwise_sums
from mixdist.measures.ratios import LIN
from mixdist.stats.entropy import entropy_terms


@register_measure(
    "lsm",
    equal_at_zero=True,
    separates=True,
    citation=LIN,
    verified="reconstructed: the use for nominal columns and the mean are ours",
)
def lsm(column: ColumnCounts) -> Floats:
    """Lin's measure for ordinal levels, as in the UDM paper. For R's nomclust, see `lin`::

    T(a, b) = 1 - 2 ln p(span) / (ln p(a) + ln p(b))
    """
    differs, logs = mismatches(len(column.levels)), np.log(column.shares)
    span = over_span(column, column.counts) / column.counts.sum() + (1 - differs)
    return np.asarray(differs - 2 * np.log(span) / (logs[:, None] + logs - (1 - differs)))


@register_measure(
    "ordinal_entropy",
    combine="root",
    **METRIC,
    citation="Zhang and Cheung (2018), ISMIS, 247-257",
    verified="reconstructed: the nominal case is borrowed from ebdm",
)
def ordinal_entropy(column: ColumnCounts) -> Floats:
    """An entropy-based distance: T(a, b) = the sum of -p log2 p over the span of a and b."""
    return over_span(column, entropy_terms(column.shares))


@register_measure(
    "ebdm",
    aliases=("edm",),
    needs="table",
    combine="root",
    **METRIC,
    citation="Zhang, Cheung and Tan (2020), IEEE TNNLS 31(1), 39-52",
    verified="partly verified: nominal columns match the package EBDM 1.0.0",
)
def ebdm(table: TableCounts) -> list[Floats]:
    """As `ordinal_entropy`, with each level table scaled by the column's share of reliability::

        reliability = entropy / log2 V

    Both ends of a span count, so reversing a scale changes nothing.
    """
    entropies = np.array([entropy_terms(column.shares).sum() for column in table.columns])
    reliability = entropies / np.log2(table.n_levels)
    weights = reliability / reliability.sum()
    return [w * ordinal_entropy(column) for w, column in zip(weights, table.columns, strict=True)]


def over_span(column: ColumnCounts, by_level: Floats) -> Floats:
    """The sums (V, V) of `by_level` (V,) over the span of each two levels; 0 on the diagonal."""
    if column.kind == "nominal":
        return pairwise_sums(by_level)
    running = by_level.cumsum()
    upper = np.triu(running - (running - by_level)[:, None], 1)
    return np.asarray(upper + upper.T)
