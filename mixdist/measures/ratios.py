"""Frequency measures that are a ratio of two sums, and so do not split by column."""

from collections.abc import Callable

import numpy as np

from mixdist.arrays import Floats
from mixdist.measures.counts import ColumnCounts, TableCounts
from mixdist.measures.definition import Learnt, Ratio, register_measure
from mixdist.measures.formulas import mismatches, weight_between
from mixdist.measures.frequency import BORIAH, FAMILY

LIN = "Lin (1998), ICML, 296-304"

_RATIO = FAMILY | {"combine": "ratio", "separates": True}
# Keeps denominators positive, so that D is NaN only for rows with no column observed in both.
_TINY = 1e-200


@register_measure("lin", needs="table", equal_at_zero=True, citation=f"{LIN}; {BORIAH}", **_RATIO)
def lin(table: TableCounts) -> Learnt:
    """Lin's information-theoretic measure for nominal levels, as in R's nomclust::

        shared = -2 ln p(a) if a = b, else -2 ln(p(a) + p(b))
        total  = -ln p(a) - ln p(b)
        D      = (sum of total) / (sum of shared) - 1, with sums over the columns

    If the shared information is 0, D takes a finite value, fixed at fitting, above every other.
    For Lin's measure for ordinal levels, which the UDM paper uses, see `lsm`.
    """

    def shared(counts: Floats) -> Floats:
        either = counts[:, None] + counts * mismatches(len(counts))
        return np.asarray(-2 * np.log(either / counts.sum()))

    return _information_ratio(table, shared)


@register_measure("lin1", needs="table", citation=BORIAH, **_RATIO)
def lin1(table: TableCounts) -> Learnt:
    """As `lin`, where m is the share of all levels whose counts lie between those of a and b::

        shared = -ln m if a = b, else -2 ln m

    This is nomclust's form. Identical rows are at distance 1 or more.
    """

    def shared(counts: Floats) -> Floats:
        least, most = np.minimum.outer(counts, counts), np.maximum.outer(counts, counts)
        share = weight_between(counts, least, most, counts) / counts.sum()
        return np.asarray(-(1 + mismatches(len(counts))) * np.log(share))

    return _information_ratio(table, shared)


@register_measure("anderberg", column_weights=False, equal_at_zero=True, citation=BORIAH, **_RATIO)
def anderberg(column: ColumnCounts) -> Ratio:
    """Anderberg's measure: matches and mismatches both count for more on rare levels::

    A = sum over matching columns of c / p(a)^2,  with c = 2 / (V (V + 1))
    B = sum over the other columns of c / (2 p(a) p(b));  D = B / (A + B)
    """
    n_levels = len(column.levels)
    rarity = 2 / (n_levels * (n_levels + 1)) / np.outer(column.shares, column.shares)
    differing = rarity * mismatches(n_levels) / 2
    return Ratio(differing, rarity - differing)


def _information_ratio(table: TableCounts, shared_in: Callable[[Floats], Floats]) -> Learnt:
    """The terms of `lin` or `lin1`. The ceiling is the largest total over the least shared."""
    terms, most, least = [], 0.0, np.inf
    for column, weight in zip(table.columns, table.column_weights, strict=True):
        information, shared = -np.log(column.shares), shared_in(column.counts)
        terms.append(Ratio(information[:, None] + information - shared, shared + _TINY))
        most += 2 * weight * information.max()
        least = (weight * shared).min(initial=least, where=weight * shared > 0)
    return Learnt(terms, ceiling=most / (least if least < np.inf else 1))
