"""Encode rows for distances, making room for the levels that a measure compares unseen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mixdist.arrays import Bools
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, listing
from mixdist.limits import MAX_LEVELS
from mixdist.measures.definition import Ratio, Term
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.formulas import mismatches
from mixdist.measures.row_function import RowFunction
from mixdist.measures.view import LevelView, View
from mixdist.table.cells import Cells

_ALL = slice(None)


def comparable(measure: FittedMeasure, *tables: Cells) -> tuple[FittedMeasure, list[Rows]]:
    """The rows of each table, and the measure that compares them."""
    if measure.method.definition.compares_unseen:
        measure, tables = _widened(measure, tables)
    rows = [measure.view.encode(cells) for cells in tables]
    for each, cells in zip(rows, tables, strict=True):
        require_codable(measure, each, cells.kept)
    return measure, rows


def require_codable(measure: FittedMeasure, rows: Rows, kept: Bools | slice = _ALL) -> None:
    """A coding is a matrix of numbers, and so has no way to skip a gap."""
    if measure.method.definition.coding and rows.has_gaps.any():
        views = [*measure.view.categorical, *measure.view.numeric]
        whole = [line[kept].all() for line in rows.presence]
        if names := [view.column.name for view, ok in zip(views, whole, strict=True) if not ok]:
            raise MixdistError(
                f"The coding {measure.method.name!r} has no place for missing cells or unseen "
                f'levels, as in {listing(names)}. Pass missing="drop", cluster with '
                'algorithm="kms", which skips them, or use a measure such as "udm".'
            )


def _widened(
    measure: FittedMeasure, tables: Sequence[Cells]
) -> tuple[FittedMeasure, tuple[Cells, ...]]:
    views, terms = list(measure.learnt_on.columns), list(measure.terms)
    columns = [dict(cells.columns) for cells in tables]
    for position, view in enumerate(views):
        if not isinstance(view, LevelView):
            continue
        column = view.column
        if column.kind == "ordinal" and measure.method.definition.ordered and terms:
            continue  # an unknown value has no position
        unseen = [cells.unseen.get(column.name, []) for cells in tables]
        extra = list(dict.fromkeys(label for labels in unseen for label in labels))
        levels = (*column.levels, *extra)
        if len(levels) == len(view.kept):
            continue
        if len(levels) > MAX_LEVELS:
            raise MixdistError(
                f"With its unseen levels, column {column.name!r} has {len(levels):,}, and the "
                f"limit is {MAX_LEVELS:,}. Compare fewer rows at a time."
            )
        code_of = {label: code for code, label in enumerate(levels)}
        for cells, labels in zip(columns, unseen, strict=True):
            if column.name in cells:
                lookup = [*range(len(column.levels)), *map(code_of.__getitem__, labels), -1]
                cells[column.name] = np.array(lookup, dtype=np.int16)[cells[column.name]]
        counts = np.append(column.counts, np.zeros(len(extra)))
        views[position] = LevelView.of(
            replace(column, levels=levels, counts=counts), whole_scale=True
        )
        if terms:
            terms[position] = _padded(terms[position], view, len(levels))

    if views == measure.learnt_on.columns:
        return measure, tuple(tables)
    widened = replace(measure, learnt_on=View(views), terms=terms)
    if isinstance(measure.own_distance, RowFunction):
        widened = replace(widened, own_distance=RowFunction(measure.method, widened.learnt_on))
    return widened, tuple(replace(t, columns=c) for t, c in zip(tables, columns, strict=True))


def _padded(term: Any, view: LevelView, size: int) -> Term:
    known = np.ix_(view.kept, view.kept)
    top = mismatches(size)
    top[known] = term.top if isinstance(term, Ratio) else term
    if not isinstance(term, Ratio):
        return top
    bottom = np.ones((size, size))
    bottom[known] = term.bottom
    return Ratio(top, bottom)
