"""Fit a measure to a table: choose its view, count, call it, and check what it returns."""

from collections.abc import Hashable

import numpy as np

from mixdist.errors import MixdistError, check_whole, listing, suggestion
from mixdist.limits import MAX_LEVELS, require_memory
from mixdist.measures.checking import checked_terms
from mixdist.measures.counts import TableCounts
from mixdist.measures.definition import DEFAULT_BINS, ConfiguredMeasure, Learnt
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.row_function import RowFunction
from mixdist.measures.view import BinnedView, ColumnView, LevelView, NumericView, View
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
    view = _view(table, measure, columns, workers)
    if definition.needs == "rows":
        return FittedMeasure(measure, view, [], weights, {}, np.inf, RowFunction(measure, view))

    counts = TableCounts(table, view, workers)
    require_memory(
        4 * float((counts.sizes**2).sum()), "The tables of levels", "Group the rare levels."
    )
    learnt = _call(measure, counts)
    terms = [] if learnt.distance else checked_terms(learnt.terms, counts.columns, measure.name)
    fitted = FittedMeasure(
        measure, view, terms, weights, learnt.findings, learnt.ceiling, learnt.distance
    )
    if fitted.blind_to and len(fitted.blind_to) == sum(column.varies for column in columns):
        raise MixdistError(
            f"The measure {measure.name!r} sees no difference between the values of "
            f'{listing(fitted.blind_to)}, so all its distances are equal to 0. Use "udm" or '
            '"hamming".'
        )
    return fitted


def _view(
    table: Table, measure: ConfiguredMeasure, columns: list[Column], workers: Workers
) -> View:
    definition = measure.definition
    bins = min(check_whole("bins", measure.options.get("bins", DEFAULT_BINS), 2), MAX_LEVELS)
    as_levels = _listed_as_levels(table, measure)

    def view_of(column: Column) -> ColumnView:
        if column.kind != "numeric":
            whole = definition.compares_unseen and definition.ordered and not column.counts.all()
            return table.shared(
                (column, "levels", whole), lambda: LevelView.of(column, whole_scale=whole)
            )
        if definition.needs == "rows":
            return NumericView(column, low=0.0, span=1.0)
        if definition.numeric and column.name not in as_levels:
            return table.shared((column, "scaled"), lambda: NumericView.of(table, column))
        return table.shared((column, bins), lambda: BinnedView.of(table, column, bins))

    numeric_cells = len(table.weights) * sum(column.kind == "numeric" for column in columns)
    return View(workers.map(view_of, columns, work=10 * numeric_cells))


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
