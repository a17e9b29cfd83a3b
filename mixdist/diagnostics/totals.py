"""Totals by cluster over the whole table, in memory or on Dask: what describes the clusters."""

import itertools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import Floats, Ints
from mixdist.distributed.backend import DaskBackend, Part
from mixdist.distributed.reading import column_name, read_dask_auxiliary
from mixdist.errors import MixdistError
from mixdist.fitting.fit import Fit
from mixdist.fitting.predictor import Predictor
from mixdist.stats.contingency import contingency_table
from mixdist.stats.survey import Design
from mixdist.table.auxiliary import read_supplementary
from mixdist.table.cells import is_missing
from mixdist.table.columns import read_classes
from mixdist.table.new_rows import read_own_rows
from mixdist.table.roles import as_names
from mixdist.table.schema import Column, input_names
from mixdist.table.variable_labels import with_label
from mixdist.table.weights import RowWeights
from mixdist.workers import Workers

# Each column's cells in the rows that take part. On Dask they are None, and are read part by part.
Auxiliary = Mapping[Column, NDArray[Any] | None]
_CellsByName = Mapping[Hashable, Any]


@dataclass(frozen=True, eq=False)
class ColumnSums:
    """One column's `sums` by cluster, which add up over any parts of a table.

    They are the weight at each level or, for a numeric column, the weight, sum and sum of squares
    of its values above `column.low`, in units of about its range. For design-based tests,
    `powers[m]` holds the same with each draw's weight raised to the power m, from 0 to 4.
    """

    column: Column
    sums: Floats
    powers: Floats

    @classmethod
    def of(
        cls,
        column: Column,
        cells: NDArray[Any],
        labels: Ints,
        weights: RowWeights,
        k: int,
        with_powers: bool,
    ) -> "ColumnSums":
        """The sums of one part of a table. Rows with the label -1 are passed over."""

        def summed(by: Floats) -> Floats:
            if column.kind != "numeric":
                known = np.where(cells < len(column.levels), cells, -1)
                return contingency_table(known, labels, by, len(column.levels), k)
            kept = ~np.isnan(cells) & (labels >= 0) & (by > 0)
            values, by = np.ldexp(cells[kept] - column.low, -range_exponent(column)), by[kept]
            return np.array([np.bincount(labels[kept], by * values**m, k) for m in range(3)], float)

        if not with_powers:
            return cls(column, summed(weights.total), np.zeros(0))
        powers = np.array([summed(weights.freq * weights.sampling() ** m) for m in range(5)])
        return cls(column, powers[1], powers)

    def __add__(self, other: "ColumnSums") -> "ColumnSums":
        return ColumnSums(self.column, self.sums + other.sums, self.powers + other.powers)


def range_exponent(column: Column) -> int:
    """The power of 2 near a column's range. In that unit no square overflows or vanishes."""
    return int(np.frexp(column.high - column.low)[1])


def clustered_sums(fit: Fit) -> list[ColumnSums]:
    """The sums of the columns that took part."""
    return list(_total(fit, partial(_sums, fit.problem.table.schema.used, fit.k, False))[0])


def supplementary_sums(fit: Fit, given: Any) -> tuple[list[ColumnSums], Design]:
    """The sums of those of the given columns that took no part, and the sampling design."""
    table, auxiliary = fit.problem.table, dict[Column, Any]()
    if isinstance(backend := table.backend, DaskBackend):
        names = [column_name(backend.frame, name, "supplementary") for name in as_names(given)]
        clustered = set(input_names(table.schema.used))
        columns = read_dask_auxiliary(backend, [table.role(n) for n in names if n not in clustered])
        auxiliary = dict.fromkeys(with_label(column, table.variable_labels) for column in columns)
    else:
        auxiliary = read_supplementary(table, given)
    sums, design = _total(fit, partial(_sums, list(auxiliary), fit.k, True), auxiliary)
    return list(sums), design


def missing_counts(fit: Fit, names: list[Hashable]) -> Floats:
    """A (1 + len(names), k) array: each cluster's rows, and then its missing values by column."""
    return np.asarray(_total(fit, partial(_count_missing, names, fit.k)))


def confusion(fit: Fit, truth: Any = None) -> pd.DataFrame | None:
    """Known classes by clusters, for `truth` or else for the classes given to the fit, if any."""
    table, backend = fit.problem.table, fit.problem.table.backend
    if not isinstance(backend, DaskBackend):
        classes = table.truth if truth is None else table.auxiliary(truth, "truth")
        return None if classes is None else confusion_of(classes, fit.labels, table.weights, fit.k)
    name = backend.truth if truth is None else column_name(backend.frame, truth, "truth")
    if name is None:
        return None
    if not (columns := read_dask_auxiliary(backend, [table.role(name, "nominal")])):
        raise _no_classes()
    count = partial(_count_classes, name, len(columns[0].levels), fit.k)
    return _confusion_frame(name, columns[0].levels, *_total(fit, count, dict.fromkeys(columns)))


def confusion_of(truth: pd.Series, labels: Ints, weights: RowWeights, k: int) -> pd.DataFrame:
    """Known classes by clusters, weighted, over the rows that have both."""
    classes, name = read_classes(truth), truth.name
    counts = _count_classes(name, len(classes.labels), k, labels, {name: classes.codes}, weights)
    return _confusion_frame(name, classes.labels, *counts)


def _total(
    fit: Fit,
    function: Callable[[Ints, _CellsByName, RowWeights], Any],
    auxiliary: Auxiliary | None = None,
) -> Any:
    """The sum of a function of labels, cells and weights. The cells are any `auxiliary` ones."""
    table = fit.problem.table
    if isinstance(table.backend, DaskBackend):
        columns = list(auxiliary or ())
        labelled = partial(_on_part, fit.predictor, function, columns)
        return table.backend.total_of_parts(labelled, columns)
    cells = {column.name: each for column, each in (auxiliary or {}).items()}
    return function(fit.labels, cells or table.cells.columns, table.weights)


def _on_part(predictor: Predictor, function: Any, auxiliary: list[Column], part: Part) -> Any:
    # One at a time, since a row that takes part is not blank, whatever these columns hold.
    cells = {c.name: read_own_rows(part.frame, [c], "skip").columns[c.name] for c in auxiliary}
    labels = predictor.label(part.cells, Workers())
    return function(labels, cells or part.cells.columns, part.weights)


def _sums(
    columns: list[Column],
    k: int,
    is_tested: bool,
    labels: Ints,
    cells: _CellsByName,
    weights: RowWeights,
) -> tuple[tuple[ColumnSums, ...], Design]:
    with_powers = is_tested and weights.is_weighted
    sums = (ColumnSums.of(c, cells[c.name], labels, weights, k, with_powers) for c in columns)
    return tuple(sums), Design.of(weights.total, weights.freq) if is_tested else Design()


def _count_missing(
    names: list[Hashable], k: int, labels: Ints, cells: _CellsByName, weights: RowWeights
) -> Floats:
    chosen = itertools.chain([labels >= 0], (is_missing(cells[name]) for name in names))
    counts = [np.bincount(labels[rows] + 1, weights.freq[rows], k + 1)[1:] for rows in chosen]
    return np.array(counts, float)


def _count_classes(
    name: Hashable, n_classes: int, k: int, labels: Ints, cells: _CellsByName, weights: RowWeights
) -> tuple[Floats, float]:
    """The weighted table of classes by clusters, and the number of rows in it."""
    codes = np.where(cells[name] < n_classes, cells[name], -1)
    counts = contingency_table(codes, labels, weights.total, n_classes, k)
    is_scored = (codes >= 0) & (labels >= 0)
    return counts, weights.freq[is_scored].sum() if weights.is_weighted else counts.sum()


def _confusion_frame(name: Hashable, classes: Any, counts: Floats, n_rows: float) -> pd.DataFrame:
    if not counts.any():
        raise _no_classes()
    index = pd.Index(classes, name=name, tupleize_cols=False)
    scaled = counts * (n_rows / counts.sum())  # sampling weights sum to the rows that are scored
    frame = pd.DataFrame(scaled, index, pd.RangeIndex(counts.shape[1], name="cluster"))
    return frame.loc[frame.any(axis=1)]


def _no_classes() -> MixdistError:
    return MixdistError("truth has no value in any row that was clustered.")
