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
# Keeps "nothing shared", which is the ceiling or 0, apart from "no column in common", which is NaN.
_TRACE = 1e-200


@register_measure("lin", needs="table", equal_at_zero=True, citation=f"{LIN}; {BORIAH}", **_RATIO)
def lin(table: TableCounts) -> Learnt:
    """The information in two rows over that which they share, as R's nomclust has it::

        whole = -ln p(a) - ln p(b),  shared = -2 ln p(a or b);  D = sum whole / sum shared - 1

    Where nothing is shared, D is a ceiling fixed at fitting, above every other value. For Lin's
    order-aware similarity, which the UDM paper uses, see `lsm`.
    """

    def shared(counts: Floats) -> Floats:
        either = counts[:, None] + counts * mismatches(len(counts))
        return np.asarray(-2 * np.log(either / counts.sum()))

    return _information_ratio(table, shared)


@register_measure("lin1", needs="table", citation=BORIAH, **_RATIO)
def lin1(table: TableCounts) -> Learnt:
    """As `lin`, where m is the share of all levels whose counts lie between those of a and b::

        shared = -ln m if a = b, else -2 ln m

    This is nomclust's form. Equal rows are at 1 or more.
    """

    def shared(counts: Floats) -> Floats:
        least, most = np.minimum.outer(counts, counts), np.maximum.outer(counts, counts)
        share = weight_between(counts, least, most, counts) / counts.sum()
        return np.asarray(-(1 + mismatches(len(counts))) * np.log(share))

    return _information_ratio(table, shared)


@register_measure("anderberg", column_weights=False, equal_at_zero=True, citation=BORIAH, **_RATIO)
def anderberg(column: ColumnCounts) -> Ratio:
    """Rare matches and rare mismatches both count for more. With c = 2 / (V (V + 1))::

    a match adds c / p(a)^2 to A, a mismatch c / (2 p(a) p(b)) to B;  D = B / (A + B)
    """
    size = len(column.levels)
    rarity = 2 / (size * (size + 1)) / np.outer(column.shares, column.shares)
    differing = rarity * mismatches(size) / 2
    return Ratio(differing, rarity - differing)


def _information_ratio(table: TableCounts, shared_in: Callable[[Floats], Floats]) -> Learnt:
    terms, most, least = [], 0.0, np.inf
    for column, weight in zip(table.columns, table.column_weights, strict=True):
        information, shared = -np.log(column.shares), shared_in(column.counts)
        terms.append(Ratio(information[:, None] + information - shared, shared + _TRACE))
        most += 2 * weight * information.max()
        least = (weight * shared).min(initial=least, where=weight * shared > 0)
    return Learnt(terms, ceiling=most / (least if least < np.inf else 1))
