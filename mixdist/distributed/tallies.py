"""Labels, agreement and profiles of a table in parts."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.predictor import Predictor, as_labels
from mixdist.arrays import Floats
from mixdist.diagnostics.design import Design
from mixdist.diagnostics.profile import ColumnSums
from mixdist.distributed.parts import Parts
from mixdist.distributed.summaries import read_drafts
from mixdist.table.cells import Cells
from mixdist.table.new_rows import read_new_rows, read_own_rows
from mixdist.table.roles import Role
from mixdist.table.schema import Column
from mixdist.workers import Workers


def lazy_labels(predictor: Predictor, frame: Any, *, is_fitted: bool = False) -> Any:
    """A Dask Series of each row's cluster. A partition is no batch, so none is refused as one."""
    header = frame._meta
    predictor.read(header)  # a missing column is refused now, and not on a worker
    names = [column.name for column in predictor.schema.needed]
    nothing = as_labels(np.zeros(0, dtype=int), header.index)
    return frame[names].map_partitions(partial(_label, predictor, is_fitted), meta=nothing)


def further_columns(parts: Parts, roles: list[Role]) -> list[Column]:
    """The schema of columns that took no part, without identifiers and empty ones."""
    if not roles:
        return []
    drafts = read_drafts(parts.frame, roles, parts.replay.weights, parts.replay.freq_weights)
    return [draft.column for draft in drafts if not draft.left_out]


def column_sums(
    parts: Parts, predictor: Predictor, columns: list[Column]
) -> tuple[list[ColumnSums], Design]:
    """Any columns' sums by cluster, in one pass, and the sampling design."""
    names: list[Hashable] = [column.name for column in columns]
    has_weights = parts.replay.weights is not None
    sums, design = parts.total_beside(partial(_sums, predictor, columns, has_weights), names)
    return list(sums), design


def _label(predictor: Predictor, is_fitted: bool, part: pd.DataFrame) -> pd.Series:
    columns, missing = predictor.schema.needed, predictor.schema.missing
    if is_fitted:
        cells = read_own_rows(part, columns, missing, lenient=True)
    else:
        cells = read_new_rows(part, columns, missing, is_partition=True)
    return as_labels(predictor.label(cells, Workers()), part.index)


def _sums(
    predictor: Predictor,
    columns: list[Column],
    has_weights: bool,
    cells: Cells,
    weights: Floats,
    copies: Floats,
    part: pd.DataFrame,
) -> tuple[Any, ...]:
    labels, k = predictor.label(cells, Workers()), predictor.costs.k
    further = [column for column in columns if column.name not in cells.columns]
    found = {**read_own_rows(part, further, "skip").columns, **cells.columns}
    draws = copies if has_weights and further else None  # only further columns are tested
    sums = (ColumnSums.of(each, found[each.name], labels, weights, k, draws) for each in columns)
    return tuple(sums), Design.of(weights, copies)
