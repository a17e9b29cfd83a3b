"""Encode rows for distances, making room for the levels that a measure compares unseen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.limits import MAX_LEVELS
from mixdist.measures.definition import Ratio, Term
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.formulas import mismatches
from mixdist.measures.view import LevelView, View
from mixdist.table.cells import Cells


def comparable(measure: FittedMeasure, *tables: Cells) -> tuple[FittedMeasure, list[Rows]]:
    """The rows of each table, and the measure that compares them."""
    if measure.method.definition.compares_unseen:
        measure, tables = _widened(measure, tables)
    return measure, [measure.view.encode(cells) for cells in tables]


def _widened(
    measure: FittedMeasure, tables: Sequence[Cells]
) -> tuple[FittedMeasure, tuple[Cells, ...]]:
    views, terms = list(measure.learnt_on.columns), list(measure.terms)
    columns = [dict(cells.columns) for cells in tables]
    for position, view in enumerate(views):
        if not isinstance(view, LevelView):
            continue
        column = view.column
        if column.kind == "ordinal" and measure.method.definition.ordered:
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
        terms[position] = _padded(terms[position], view, len(levels))

    if views == measure.learnt_on.columns:
        return measure, tuple(tables)
    widened = replace(measure, learnt_on=View(views), terms=terms)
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
