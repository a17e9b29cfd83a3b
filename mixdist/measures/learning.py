"""Fit a measure to a table: choose its view, count, call it, and check what it returns."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from mixdist.errors import MixdistError, check_whole, listing, suggestion
from mixdist.limits import MAX_LEVELS, require_memory
from mixdist.measures.counts import ColumnCounts, TableCounts
from mixdist.measures.definition import DEFAULT_BINS, ConfiguredMeasure, Learnt, Ratio, Term
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.view import BinnedView, ColumnView, LevelView, NumericView, View
from mixdist.table.reading import no_column_left
from mixdist.table.roles import as_names
from mixdist.table.schema import Column
from mixdist.table.table import Table
from mixdist.workers import Workers

CONSTANT = "constant"


def without_constants(table: Table) -> Table:
    """Leave out the columns that have one value, and say so."""
    constant = [column.name for column in table.schema.used if not column.varies]
    if not constant:
        return table
    note = f"Left out as constant: {listing(constant)}."
    table = table.without(dict.fromkeys(constant, CONSTANT), note)
    if not table.schema.used:
        raise no_column_left(table.schema.left_out)
    return table


def learn_measure(
    table: Table, measure: ConfiguredMeasure, columns: list[Column], workers: Workers
) -> FittedMeasure:
    """Fit `measure` on some columns of the table."""
    options = dict(measure.options)
    bins = min(check_whole("bins", options.pop("bins", DEFAULT_BINS), 2), MAX_LEVELS)
    as_levels = _listed_as_levels(table, measure)

    def view_of(column: Column) -> ColumnView:
        definition = measure.definition
        if column.kind != "numeric":
            whole_scale = definition.compares_unseen and definition.ordered
            return LevelView.of(column, whole_scale=whole_scale)
        if definition.numeric and column.name not in as_levels:
            return NumericView.of(table, column)
        return BinnedView.of(table, column, bins)

    numeric_cells = len(table.weights) * sum(column.kind == "numeric" for column in columns)
    view = View(workers.map(view_of, columns, work=10 * numeric_cells))
    counts = TableCounts(table, view, workers)
    require_memory(
        4 * float((counts.sizes**2).sum()), "The tables of levels", "Group the rare levels."
    )
    learnt = _call(measure, counts, options)
    terms = [
        _checked(term, column, measure.name)
        for term, column in zip(learnt.terms, counts.columns, strict=True)
    ]
    weights = [table.column_weight(name) for name in view.names]
    if not any(weights) and len(columns) == len(table.schema.used):
        raise MixdistError("column_weights gives every column the weight 0. Raise at least one.")
    return FittedMeasure(measure, view, terms, weights, learnt.findings, learnt.ceiling)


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


def _call(measure: ConfiguredMeasure, counts: TableCounts, options: dict[str, Any]) -> Learnt:
    function, needs = measure.definition.function, measure.definition.needs
    if needs == "table":
        learnt = function(counts, **options)
        return learnt if isinstance(learnt, Learnt) else Learnt(learnt)
    if needs == "pairs":
        columns = enumerate(counts.columns)
        return Learnt([function(column, counts.pairs(r), **options) for r, column in columns])
    return Learnt([function(column, **options) for column in counts.columns])


def _checked(term: Any, column: ColumnCounts, measure: str) -> Term:
    """Kernels trust their tables, so no table reaches one unchecked."""
    if isinstance(term, Ratio):
        return Ratio(_array(term.top, column, measure), _array(term.bottom, column, measure))
    array = _array(term, column, measure)
    return float(array) if column.kind == "numeric" else array


def _array(term: Any, column: ColumnCounts, measure: str) -> Any:
    def refusal(fault: str) -> MixdistError:
        return MixdistError(
            f"The measure {measure!r} is at fault: for column {column.name!r} it returned {fault}."
        )

    shape = () if column.kind == "numeric" else (len(column.levels),) * 2
    try:
        array = np.asarray(term, dtype=float)
    except (TypeError, ValueError):
        raise refusal(f"{type(term).__name__} instead of numbers") from None
    if array.shape != shape:
        raise refusal(f"{'None' if term is None else f'shape {array.shape}'}, not shape {shape}")
    least, greatest = array.min(), array.max()
    if not np.isfinite(greatest - least if np.isfinite(least) else least):
        raise refusal("values that are not finite")
    if least < -1e-12 * greatest:
        raise refusal("negative values")
    if not np.array_equal(array, array.T):
        if np.abs(array - array.T).max() > 1e-9 * greatest:
            raise refusal("a table that is not symmetric")
        array = (array + array.T) / 2
    return np.maximum(array, 0)
