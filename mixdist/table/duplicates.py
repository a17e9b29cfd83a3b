"""Find columns that duplicate each other, and so count twice in a distance."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixdist.errors import listing
from mixdist.limits import MIN_ROWS_TO_JUDGE
from mixdist.table.schema import Column
from mixdist.table.table import Table

_HEAD_ROWS = 256  # rows in a signature: more would cost time, and fewer more full comparisons


def duplicate_notes(table: Table) -> list[str]:
    """A note for each set of columns that are equal but for their labels or units."""
    if table.n_rows < MIN_ROWS_TO_JUDGE:
        return []
    alike: defaultdict[Hashable, list[Column]] = defaultdict(list)
    for column in table.schema.used:
        if column.varies:
            alike[_signature(column, table.cells.columns[column.name])].append(column)
    notes = []
    for candidates in alike.values():
        while len(candidates) > 1:
            first, *others = candidates
            duplicates = [other for other in others if _are_duplicates(table, first, other)]
            candidates = [other for other in others if other not in duplicates]
            if duplicates:
                names = listing(column.name for column in [first, *duplicates])
                notes.append(f"Columns {names} duplicate each other, so they count more than once.")
    return notes


def _signature(column: Column, cells: NDArray[Any]) -> Hashable:
    """A cheap key that duplicate columns share, so that few pairs need a full comparison."""
    head = cells[:_HEAD_ROWS]
    if column.kind == "numeric":
        steps = np.diff(head)  # either way round: year of birth duplicates age
        return frozenset({(steps > 0).tobytes(), (steps < 0).tobytes()})
    counts = column.counts
    return np.sort(counts[counts > 0]).tobytes(), (head[1:] == head[:-1]).tobytes()


def _are_duplicates(table: Table, one: Column, other: Column) -> bool:
    a, b = table.cells.columns[one.name], table.cells.columns[other.name]
    if one.kind == "numeric":
        x, y = (a - one.low) / (one.high - one.low), (b - other.low) / (other.high - other.low)
        return any(np.allclose(x, z, rtol=0, atol=1e-9, equal_nan=True) for z in (y, 1 - y))
    # With equal numbers of levels, it is enough that one column determines the other.
    partner = np.zeros(len(one.levels) + 1, dtype=b.dtype)
    partner[a] = b
    return np.array_equal(partner[a], b)
