"""Refuse a table whose columns fall into groups that no row links, such as two forms of a survey.

Any pairing of one group's clusters with another's would fit such a table equally well.
"""

from collections.abc import Hashable
from functools import partial

import numpy as np

from mixdist.arrays import IN_CACHE, Bools, Floats, blocks
from mixdist.errors import MixdistError, listing
from mixdist.table.cells import Cells, is_missing
from mixdist.table.table import Table
from mixdist.table.weights import RowWeights

_GLANCE = 200  # rows that show most tables to be linked
_MOST_SHOWN = 4


def require_linked(table: Table) -> None:
    """Refuse unless a chain of rows leads from each column that varies to each other."""
    columns = [column for column in table.schema.used if column.varies]
    if not all(column.n_missing for column in columns):
        return
    names, top = [column.name for column in columns], np.arange(min(_GLANCE, len(table.weights)))
    if len(_groups(_together(names, table.cells.take(top), table.weights.total[top]))) < 2:
        return
    groups = _groups(table.total(partial(_in_part, names)))
    if len(groups) > 1:
        shown = "; ".join(
            listing([names[r] for r in np.flatnonzero(g)], 4) for g in groups[:_MOST_SHOWN]
        )
        raise MixdistError(
            f"The columns fall into {len(groups):,} groups, and no row has values in more than "
            f"one: {shown}{'; ...' if len(groups) > _MOST_SHOWN else ''}. Nothing says which "
            "clusters of one group go with which of another. Cluster each group on its own, or "
            "merge the columns that ask the same question."
        )


def _in_part(names: list[Hashable], cells: Cells, weights: RowWeights) -> Bools:
    return _together(names, cells, weights.total)


def _together(names: list[Hashable], cells: Cells, weights: Floats) -> Bools:
    """Columns by columns: whether some row of positive weight has both."""
    together = np.zeros((len(names), len(names)), dtype=bool)
    for rows in blocks(len(weights), IN_CACHE):
        present = [~is_missing(cells.columns[name][rows]) & (weights[rows] > 0) for name in names]
        lines = np.array(present, dtype=np.float32)
        together |= lines @ lines.T > 0
    return together


def _groups(together: Bools) -> list[Bools]:
    """The connected sets of columns."""
    groups, left = [], np.ones(len(together), dtype=bool)
    while left.any():
        group = np.arange(len(left)) == left.argmax()
        while ((grown := group | together[group].any(axis=0)) != group).any():
            group = grown
        groups.append(group)
        left &= ~group
    return groups
