"""Fitting a measure to a table: encode the columns, count, call it, and check what it returns."""

from collections.abc import Hashable

import numpy as np

from mixdist.encoding.bins import BinEncoder
from mixdist.encoding.encoder import ColumnEncoder, Encoder
from mixdist.encoding.levels import LevelEncoder
from mixdist.encoding.numeric import NumericEncoder
from mixdist.errors import MixdistError, check_whole, listing, suggestion
from mixdist.limits import MAX_LEVELS, require_memory
from mixdist.measures.checking import checked_terms
from mixdist.measures.counts import TableCounts
from mixdist.measures.definition import DEFAULT_BINS, ConfiguredMeasure, Learnt
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.row_function import RowFunction
from mixdist.memo import memoized
from mixdist.table.roles import as_names
from mixdist.table.schema import Column
from mixdist.table.table import Table
from mixdist.workers import Workers


def learn_measure(
    table: Table, measure: ConfiguredMeasure, columns: list[Column], workers: Workers
) -> FittedMeasure:
    """Fit `measure` on some columns of the table."""
    definition = measure.definition
    weights = [table.column_weight(column.name) for column in columns]
    if not definition.column_weights and set(weights) != {1}:
        raise MixdistError(
            f"The measure {measure.name!r} takes no column_weights. Leave them out, or use a "
            'measure such as "udm" or "gower".'
        )
    encoder = _encoder(table, measure, columns, workers)
    if definition.compares_rows:
        distance = RowFunction(measure, encoder)
        return FittedMeasure(measure, encoder, [], weights, {}, np.inf, distance)

    counts = TableCounts(table, encoder, workers)
    n_entries = float((counts.n_levels**2).sum())
    require_memory(4 * n_entries, "The level tables", "Group the rare levels.")
    learnt = _call(measure, counts)
    terms = [] if learnt.distance else checked_terms(learnt.terms, counts.columns, measure.name)
    fitted = FittedMeasure(
        measure, encoder, terms, weights, learnt.findings, learnt.ceiling, learnt.distance
    )
    if 0 < len(fitted.ignored_columns) == sum(column.varies for column in columns):
        raise MixdistError(
            f"The measure {measure.name!r} sees no difference between the values of "
            f"{listing(fitted.ignored_columns)}, so all its distances are equal to 0. "
            'Use "udm" or "hamming".'
        )
    return fitted


def _encoder(
    table: Table, measure: ConfiguredMeasure, columns: list[Column], workers: Workers
) -> Encoder:
    definition = measure.definition
    bins = min(check_whole("bins", measure.options.get("bins", DEFAULT_BINS), 2), MAX_LEVELS)
    as_levels = _listed_as_levels(table, measure)

    def encoder_of(column: Column) -> ColumnEncoder:
        if column.kind != "numeric":
            whole = definition.compares_unseen and definition.ordered and not column.counts.all()
            return _level_encoder(table, column, whole)
        if definition.compares_rows:
            return NumericEncoder(column, low=0.0, span=1.0)
        is_unbinned = definition.numeric and column.name not in as_levels
        return _numeric_encoder(table, column, None if is_unbinned else bins)

    numeric_cells = len(table.weights) * sum(column.kind == "numeric" for column in columns)
    return Encoder(workers.map(encoder_of, columns, work=10 * numeric_cells))


# Measures that are compared get the very same encoders, and so can share counts and distinct rows.
@memoized
def _level_encoder(table: Table, column: Column, whole_scale: bool) -> LevelEncoder:
    return LevelEncoder.of(column, whole_scale=whole_scale)


@memoized
def _numeric_encoder(table: Table, column: Column, bins: int | None) -> ColumnEncoder:
    return BinEncoder.of(table, column, bins) if bins else NumericEncoder.of(table, column)


def _listed_as_levels(table: Table, measure: ConfiguredMeasure) -> list[Hashable]:
    option = measure.definition.levels_option
    names = as_names(measure.options.get(option, ())) if option else []
    for name in names:
        if name not in table.schema.columns:
            raise MixdistError(
                f"{option}= names {name!r}, which is not among the columns used. "
                + suggestion(name, table.schema.columns)
            )
    return names


def _call(measure: ConfiguredMeasure, counts: TableCounts) -> Learnt:
    options, needs = dict(measure.options), measure.definition.needs
    if not measure.definition.numeric:
        options.pop("bins", None)
    if needs == "table":
        learnt = measure(counts, **options)
        return learnt if isinstance(learnt, Learnt) else Learnt(learnt)
    if needs == "pairs":
        columns = zip(counts.columns, counts.all_pairs(), strict=True)
        return Learnt([measure(column, pairs, **options) for column, pairs in columns])
    return Learnt([measure(column, **options) for column in counts.columns])
