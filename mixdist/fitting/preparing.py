"""Make a table into a `Problem`: learn the measure, encode the columns, and merge equal rows."""

from functools import partial

import numpy as np

from mixdist.arrays import TIE, Floats, Ints
from mixdist.encoding.bins import BinEncoder
from mixdist.encoding.encoder import ColumnEncoder, Encoder
from mixdist.encoding.levels import LevelEncoder
from mixdist.encoding.numeric import NumericEncoder
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.fitting.algorithm import Algorithm
from mixdist.fitting.problem import Problem
from mixdist.measures.definition import DEFAULT_BINS, ConfiguredMeasure, Ratio
from mixdist.measures.learning import learn_measure
from mixdist.memo import memoized
from mixdist.table.schema import Column
from mixdist.table.table import Table
from mixdist.workers import Workers


def prepare_problem(
    table: Table,
    algorithm: Algorithm,
    measure: ConfiguredMeasure | None,
    n_init: int,
    workers: Workers,
) -> Problem:
    """The table as this algorithm and this measure see it."""
    used = table.schema.used
    if not algorithm.on_dask:
        table.backend.require_all_rows(algorithm.name, 'Use "auto", "kmd", "lca" or a sample.')
    if not algorithm.column_weights and any(table.column_weight(c.name) != 1 for c in used):
        raise MixdistError(
            f"The algorithm {algorithm.name!r} takes no column_weights. Leave them out, or use "
            'an algorithm such as "kms" or "pam".'
        )
    measured = [c for c in used if c.kind != "numeric" or not algorithm.own_numeric]
    fitted = learn_measure(table, measure, measured, workers) if measure and measured else None
    if measure and not fitted and measure.name != algorithm.measure:
        note = f"The measure {measure.name!r} took no part, as no column is categorical."
        table = table.without({}, note)

    chosen = {each.column: each for each in fitted.encoder.columns} if fitted else {}
    if own_encoder := algorithm.numeric_view:
        numeric = [column for column in used if column.kind == "numeric"]
        work = 10 * len(numeric) * len(table.weights)
        own = workers.map(partial(own_encoder, table), numeric, work=work)
        chosen |= {each.column: each for each in own if each}
    encoder = Encoder([chosen.get(c) or _default_encoder(table, c, algorithm) for c in used])
    rows, weights, firsts, inverse = _merged(table, tuple(encoder.columns), workers)
    if algorithm.gaps_as_levels:
        n_levels = rows.radices
        if table.backend.is_distributed:  # the sample may lack the column's missing values
            lacks = [each.column.n_missing > 0 for each in encoder.categorical]
            n_levels = np.maximum(n_levels, rows.n_levels + np.array(lacks, dtype=int))
        rows = Rows(rows.codes, n_levels, rows.values)
    numbers = partial(np.asarray, inverse)
    return Problem(table, encoder, fitted, rows, weights, firsts, n_init, workers, numbers)


@memoized
def max_clusters(problem: Problem) -> int:
    """The greatest possible k: the distinct rows, once levels at distance 0 count as one."""
    rows, codes = problem.encoded, None
    for r, encoder in enumerate(problem.encoder.categorical):
        term = problem.measure.by_name[encoder.column.name][1] if problem.measure else None
        if term is None:
            continue
        table = term.top if isinstance(term, Ratio) else term
        alike = table <= TIE * table.max()
        if np.count_nonzero(alike) > np.count_nonzero(alike.diagonal()):
            np.fill_diagonal(alike, True)
            codes = rows.codes.copy() if codes is None else codes
            codes[r] = np.append(alike.argmax(axis=1), len(table))[codes[r]]
    if codes is None:
        return len(problem)
    return len(distinct_rows(Rows(codes, rows.n_levels, rows.values))[0])


@memoized
def _merged(
    table: Table, encoders: tuple[ColumnEncoder, ...], workers: Workers
) -> tuple[Rows, Floats, Ints, Ints]:
    """The distinct rows that have a value, with a Problem's `weights`, `firsts` and `inverse`."""
    rows = Encoder(encoders).encode(table.cells, workers)
    has_value = rows.filled()
    if has_value.all():
        firsts, inverse = distinct_rows(rows)
        weights = np.bincount(inverse, table.weights.total)
    else:
        kept = np.flatnonzero(has_value)
        firsts, numbers = distinct_rows(rows.take(kept))
        firsts, weights = kept[firsts], np.bincount(numbers, table.weights.total[kept])
        inverse = np.full(len(rows), -1)
        inverse[kept] = numbers
    return rows.compacted(firsts, workers), np.asarray(weights, dtype=float), firsts, inverse


def _default_encoder(table: Table, column: Column, algorithm: Algorithm) -> ColumnEncoder:
    if column.kind != "numeric":
        return LevelEncoder.of(column)
    if algorithm.own_numeric:
        return NumericEncoder.of(table, column)
    return BinEncoder.of(table, column, DEFAULT_BINS)
