"""Find columns that say the same thing, and so count twice."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from mixdist.arrays import Floats
from mixdist.errors import listing
from mixdist.table.columns import Draft

_GLANCE = 256  # rows whose pattern tells most columns apart
_ROWS_TO_JUDGE = 20  # in fewer rows, columns agree by chance


def duplicate_notes(drafts: list[Draft], rows: float) -> list[str]:
    """A note for each set of columns that are equal but for their labels or units."""
    alike: defaultdict[Hashable, list[Draft]] = defaultdict(list)
    for draft in drafts:
        if draft.column.varies and rows >= _ROWS_TO_JUDGE:
            alike[_signature(draft)].append(draft)

    notes = []
    for candidates in alike.values():
        while len(candidates) > 1:
            first, *others = candidates
            twins = [other for other in others if _same(first, other)]
            candidates = [other for other in others if other not in twins]
            if twins:
                names = listing(draft.column.name for draft in [first, *twins])
                notes.append(f"Columns {names} duplicate each other, so they count more than once.")
    return notes


def _signature(draft: Draft) -> Hashable:
    glance = draft.cells[:_GLANCE]
    if draft.column.kind == "numeric":
        steps = np.diff(glance)  # either way round: year of birth duplicates age
        return frozenset({(steps > 0).tobytes(), (steps < 0).tobytes()})
    counts = draft.column.counts
    return np.sort(counts[counts > 0]).tobytes(), (glance[1:] == glance[:-1]).tobytes()


def _same(one: Draft, other: Draft) -> bool:
    if one.column.kind == "numeric":
        x, y = _scaled(one), _scaled(other)
        return any(np.allclose(x, z, rtol=0, atol=1e-9, equal_nan=True) for z in (y, 1 - y))
    # With equal numbers of levels, it is enough that one column determines the other.
    partner = np.zeros(len(one.column.levels) + len(one.unseen) + 1, dtype=other.cells.dtype)
    partner[one.cells] = other.cells
    return np.array_equal(partner[one.cells], other.cells)


def _scaled(draft: Draft) -> Floats:
    return np.asarray((draft.cells - draft.column.low) / (draft.column.high - draft.column.low))
