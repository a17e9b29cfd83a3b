"""Find columns that say the same thing, and so count twice."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixdist.arrays import Floats
from mixdist.errors import listing
from mixdist.table.schema import Column
from mixdist.table.table import Table

_GLANCE = 256  # rows whose pattern tells most columns apart
_ROWS_TO_JUDGE = 20  # in fewer rows, columns agree by chance


def duplicate_notes(table: Table) -> list[str]:
    """A note for each set of columns that are equal but for their labels or units."""
    if table.n_rows < _ROWS_TO_JUDGE:
        return []
    alike: defaultdict[Hashable, list[Column]] = defaultdict(list)
    for column in table.schema.used:
        if column.varies:
            alike[_signature(column, table.cells.columns[column.name])].append(column)
    notes = []
    for candidates in alike.values():
        while len(candidates) > 1:
            first, *others = candidates
            twins = [other for other in others if _same(table, first, other)]
            candidates = [other for other in others if other not in twins]
            if twins:
                names = listing(column.name for column in [first, *twins])
                notes.append(f"Columns {names} duplicate each other, so they count more than once.")
    return notes


def _signature(column: Column, cells: NDArray[Any]) -> Hashable:
    glance = cells[:_GLANCE]
    if column.kind == "numeric":
        steps = np.diff(glance)  # either way round: year of birth duplicates age
        return frozenset({(steps > 0).tobytes(), (steps < 0).tobytes()})
    counts = column.counts
    return np.sort(counts[counts > 0]).tobytes(), (glance[1:] == glance[:-1]).tobytes()


def _same(table: Table, one: Column, other: Column) -> bool:
    a, b = table.cells.columns[one.name], table.cells.columns[other.name]
    if one.kind == "numeric":
        x, y = _scaled(one, a), _scaled(other, b)
        return any(np.allclose(x, z, rtol=0, atol=1e-9, equal_nan=True) for z in (y, 1 - y))
    # With equal numbers of levels, it is enough that one column determines the other.
    partner = np.zeros(len(one.levels) + 1, dtype=b.dtype)
    partner[a] = b
    return np.array_equal(partner[a], b)


def _scaled(column: Column, values: Floats) -> Floats:
    return np.asarray((values - column.low) / (column.high - column.low))
