"""Encoding new rows, and extending a fitted measure to the levels that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mixdist.arrays import Bools, Floats, Ints
from mixdist.encoding.encoder import Encoder
from mixdist.encoding.levels import LevelEncoder
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, listing
from mixdist.limits import MAX_LEVELS
from mixdist.measures.definition import Ratio, Term
from mixdist.measures.fitted import FittedMeasure, numerator
from mixdist.measures.formulas import differences, mismatches
from mixdist.measures.row_function import RowFunction
from mixdist.table.cells import Cells

_ALL = slice(None)


def comparable(measure: FittedMeasure, *tables: Cells) -> tuple[FittedMeasure, list[Rows]]:
    """The measure, extended to any unseen levels that it can compare, and each table's rows."""
    if measure.configured.definition.compares_unseen:
        measure, tables = _widened(measure, tables)
    elif measure.configured.definition.ordered:
        measure = _interpolated(measure, tables)
    rows = [measure.encoder.encode(cells) for cells in tables]
    for each, cells in zip(rows, tables, strict=True):
        require_codable(measure, each, cells.kept)
    return measure, rows


def require_codable(measure: FittedMeasure, rows: Rows, kept: Bools | slice = _ALL) -> None:
    """Refuse missing values under a coding, whose numeric matrix cannot skip them."""
    if measure.configured.definition.coding and rows.has_missing.any():
        encoders = [*measure.encoder.categorical, *measure.encoder.numeric]
        observed = zip(encoders, rows.presence, strict=True)
        if names := [encoder.column.name for encoder, line in observed if not line[kept].all()]:
            raise MixdistError(
                f"The coding {measure.configured.name!r} cannot represent missing values or unseen "
                f'levels, as in {listing(names)}. Pass missing="drop", cluster with '
                'algorithm="kms", which skips them, or use a measure such as "udm".'
            )


def _interpolated(measure: FittedMeasure, tables: Sequence[Cells]) -> FittedMeasure:
    """The measure, extended to the declared ordinal levels that occur only in the new rows."""
    encoders, terms = list(measure.learnt_on.columns), list(measure.terms)
    for position, (encoder, term) in enumerate(zip(encoders, terms, strict=False)):
        if isinstance(encoder, LevelEncoder) and isinstance(term, np.ndarray) and len(term) > 1:
            name = encoder.column.name
            new = [encoder.stands_in(each.columns[name]) for each in tables if name in each.columns]
            if any(map(len, new)):
                places = np.unique(np.concatenate([encoder.kept, *new]))
                encoders[position] = LevelEncoder(encoder.column, places)
                terms[position] = _along_the_scale(term, encoder.kept, places)
    if encoders == measure.learnt_on.columns:
        return measure
    return replace(measure, learnt_on=Encoder(encoders), terms=terms)


def _along_the_scale(table: Floats, seen: Ints, places: Ints) -> Floats:
    """The level table for `places` on an ordinal scale, interpolated from that of those `seen`.

    Levels between two seen ones divide that step evenly. Beyond the ends, steps are of mean length.
    """
    within = places.clip(seen[0], seen[-1])
    lower = np.minimum(seen.searchsorted(within, "right") - 1, len(seen) - 2)
    lengths = seen[lower + 1] - seen[lower]
    shares, mean_step = (within - seen[lower]) / lengths, table[0, -1] / (seen[-1] - seen[0])
    wide = table
    for _ in range(2):
        wide = (wide[lower] * (1 - shares[:, None]) + wide[lower + 1] * shares[:, None]).T
    beyond = np.abs(places - within) * mean_step
    wide = (wide + wide.T) / 2 + (beyond[:, None] + beyond)
    # Two unseen levels with no seen level between them are at their distance along the scale.
    stretch = np.where(np.isin(places, seen), np.nan, seen.searchsorted(places))
    steps = np.where(places == within, table[lower, lower + 1] / lengths, mean_step)
    direct = differences(places.astype(float)) * steps
    return np.asarray(np.where(stretch[:, None] == stretch, direct, wide))


def _widened(
    measure: FittedMeasure, tables: Sequence[Cells]
) -> tuple[FittedMeasure, tuple[Cells, ...]]:
    """The measure with each unseen level at distance 1 from all others, and the recoded tables."""
    encoders, terms = list(measure.learnt_on.columns), list(measure.terms)
    columns = [dict(cells.columns) for cells in tables]
    for position, encoder in enumerate(encoders):
        if not isinstance(encoder, LevelEncoder):
            continue
        column = encoder.column
        if column.kind == "ordinal" and measure.configured.definition.ordered and terms:
            continue  # an unknown value has no position
        unseen = [cells.unseen.get(column.name, []) for cells in tables]
        extra = list(dict.fromkeys(label for labels in unseen for label in labels))
        levels = (*column.levels, *extra)
        if len(levels) == len(encoder.kept):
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
        extended = replace(column, levels=levels, counts=counts)
        encoders[position] = LevelEncoder.of(extended, whole_scale=True)
        if terms:
            terms[position] = _padded(terms[position], encoder, len(levels))

    if encoders == measure.learnt_on.columns:
        return measure, tuple(tables)
    widened = replace(measure, learnt_on=Encoder(encoders), terms=terms)
    if isinstance(measure.own_distance, RowFunction):
        widened = replace(widened, own_distance=RowFunction(measure.configured, widened.learnt_on))
    return widened, tuple(replace(t, columns=c) for t, c in zip(tables, columns, strict=True))


def _padded(term: Any, encoder: LevelEncoder, n_levels: int) -> Term:
    known = np.ix_(encoder.kept, encoder.kept)
    top = mismatches(n_levels)
    top[known] = numerator(term)
    if not isinstance(term, Ratio):
        return top
    bottom = np.ones((n_levels, n_levels))
    bottom[known] = term.bottom
    return Ratio(top, bottom)
