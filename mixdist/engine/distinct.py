"""Distinct rows in a canonical order, so that the order of the user's rows cannot matter."""

import numpy as np

from mixdist.arrays import Ints
from mixdist.engine.fusion import Fused, plan_groups
from mixdist.engine.rows import Rows


def distinct_rows(rows: Rows) -> tuple[Ints, Ints]:
    """The first position (n_distinct,) of each distinct row, and each row's index (n,) among them.

    Rows are ordered by their codes from the left, then by their values, with missing values last.
    Each round sorts on as many columns as fit in one key, and only the rows that are still tied.
    """
    fused = Fused.of(rows.codes, rows.radices, rows.slots, plan_groups(rows.radices, 2**10))
    radices = np.diff(fused.starts).tolist()
    order = np.arange(len(rows))
    is_first = np.zeros(len(rows), dtype=bool)  # in sorted order: differs from the row before
    is_first[:1] = True
    tied: Ints | slice = slice(None)
    column, columns = 0, len(radices) + len(rows.values)

    while column < columns and len(members := order[tied]):
        all_rows = column == 0
        key = np.zeros(len(members), dtype=np.int64) if all_rows else is_first[tied].cumsum() - 1
        span, room, start = int(key[-1]) + 1, 2 ** (63 - len(members).bit_length()), column
        while column < columns:
            if column < len(radices):
                radix = radices[column]
                if column > start and span * radix > room:
                    break
                digits = fused.codes[column] if all_rows else fused.codes[column].take(members)
            elif column == start:
                values, digits = np.unique(
                    rows.values[column - len(radices)].take(members), return_inverse=True
                )
                radix = len(values)
            else:
                break
            key *= radix
            key += digits
            span, column = span * radix, column + 1
        key, sorting = _sort(key, fits=span <= room)
        order[tied] = sorting if all_rows else members.take(sorting)
        is_first[tied] = np.append(True, key[1:] != key[:-1])
        if column < columns:
            tied = np.flatnonzero(~(is_first & np.append(is_first[1:], True)))

    numbers = np.empty(len(rows), dtype=np.intp)
    numbers[order] = is_first.cumsum() - 1
    return order.compress(is_first), numbers


def _sort(key: Ints, *, fits: bool) -> tuple[Ints, Ints]:
    """The sorted keys and their positions. If positions fit in the key, no argsort is needed."""
    if not fits:
        sorting = key.argsort(stable=True)
        return key.take(sorting), sorting
    bits = len(key).bit_length()
    key <<= bits
    key |= np.arange(len(key))
    key.sort()
    return key >> bits, key & (2**bits - 1)
