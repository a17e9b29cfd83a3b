"""Refuse a table whose columns fall into groups that no row links, such as two forms of a survey.

Any pairing of one group's clusters with another's would fit such a table equally well.
"""

from collections.abc import Hashable
from functools import partial
from itertools import compress

import numpy as np

from mixdist.arrays import IN_CACHE, Bools, blocks
from mixdist.errors import MixdistError, listing
from mixdist.table.cells import Cells, is_missing
from mixdist.table.table import Table
from mixdist.table.weights import RowWeights

_HEAD_ROWS = 200  # checked first: if these rows link all columns, the others need not be read
_MAX_SHOWN = 4


def require_linked(table: Table) -> None:
    """Refuse unless the columns that vary are connected by being observed together in rows."""
    columns = [column for column in table.schema.used if column.varies]
    if not all(column.n_missing for column in columns):
        return
    names = [column.name for column in columns]
    if len(_components(_observed_together(names, table.cells, table.weights, _HEAD_ROWS))) < 2:
        return
    groups = _components(table.total(partial(_observed_together, names)))
    if len(groups) > 1:
        shown = "; ".join(listing(compress(names, group), 4) for group in groups[:_MAX_SHOWN])
        raise MixdistError(
            f"The columns fall into {len(groups):,} groups, and no row has values in more than "
            f"one: {shown}{'; ...' if len(groups) > _MAX_SHOWN else ''}. Nothing says which "
            "clusters of one group go with which of another. Cluster each group on its own, or "
            "merge the columns that ask the same question."
        )


def _observed_together(
    names: list[Hashable], cells: Cells, weights: RowWeights, n_rows: int | None = None
) -> Bools:
    """Whether some row of positive weight, among the first `n_rows`, has both columns: (p, p)."""
    together, total = np.zeros((len(names), len(names)), dtype=bool), weights.total[:n_rows]
    for rows in blocks(len(total), IN_CACHE):
        observed = [~is_missing(cells.columns[name][rows]) & (total[rows] > 0) for name in names]
        indicators = np.array(observed, dtype=np.float32)
        together |= indicators @ indicators.T > 0
    return together


def _components(together: Bools) -> list[Bools]:
    """The connected components of the graph `together` (p, p), each as a mask (p,)."""
    groups, left = [], np.ones(len(together), dtype=bool)
    while left.any():
        group = np.arange(len(left)) == left.argmax()
        while ((grown := group | together[group].any(axis=0)) != group).any():
            group = grown
        groups.append(group)
        left &= ~group
    return groups
