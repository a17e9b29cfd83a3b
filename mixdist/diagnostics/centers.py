"""The centers of a fit as users see them, in their own labels and units."""

from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd

from mixdist.arrays import TIE, Floats, Ints, divide, members_of
from mixdist.diagnostics.totals import missing_counts
from mixdist.encoding.bins import BinEncoder
from mixdist.fitting.fit import Fit
from mixdist.fitting.problem import Problem
from mixdist.table.table import Table

FEW_ANSWERED = 0.1  # of a cluster's rows; a center of fewer does not describe the cluster

# For each column with missing values: the number and share of each cluster's rows with a value.
Bases = dict[Hashable, tuple[Floats, Floats]]


def count_bases(fit: Fit) -> Bases:
    """How many rows each center rests on, in the columns that have missing values."""
    if not (names := [column.name for column in fit.problem.table.schema.used if column.n_missing]):
        return {}
    rows, *absent = missing_counts(fit, names)
    bases = rows - np.array(absent)
    shares = np.where(rows > 0, divide(bases, rows), 1)
    return dict(zip(names, zip(bases, shares, strict=True), strict=True))


def center_table(fit: Fit, bases: Bases) -> pd.DataFrame:
    """A row for each cluster. A column that was binned or transformed shows its median.

    A value is missing if it would rest on under FEW_ANSWERED of the cluster.
    """
    problem, own = fit.problem, fit.own_centers.take(fit.order)
    centers, encoders = problem.encoder.decode(own), problem.encoder.columns
    for r, encoder in enumerate(problem.encoder.numeric):
        if encoder.is_linear:
            centers[encoder.column.name] = _unscaled(problem, r, own.values[r])
    by_median = [e.column for e in encoders if isinstance(e, BinEncoder)]
    if by_median := by_median + [e.column for e in problem.encoder.numeric if not e.is_linear]:
        members = members_of(np.where(problem.inverse < 0, np.int16(fit.k), fit.labels), fit.k)
        for column in by_median:
            median = partial(_median, problem.table, column.name)
            medians = problem.workers.map(median, members, work=10 * len(fit.labels))
            centers[column.name] = column.unit.restore(np.array(medians))
    for name, (base, share) in bases.items():
        is_users_own = (base == 0) & fit.has_given_starts
        if (is_thin := (share < FEW_ANSWERED) & ~is_users_own).any():
            centers[name] = centers[name].mask(is_thin)
    return centers.rename_axis(index="cluster")


def _unscaled(problem: Problem, r: int, scaled: Floats) -> pd.Index:
    """Centers of numeric column r. One that is a value of the table comes back as that value."""
    encoder, values = problem.encoder.numeric[r], problem.encoded.values[r]
    rows = np.flatnonzero(np.isin(values, scaled))
    known, firsts = np.unique(values[rows], return_index=True)
    cells = problem.table.cells.columns[encoder.column.name][problem.firsts[rows[firsts]]]
    exact = dict(zip(known.tolist(), cells.tolist(), strict=True))
    unscaled = [exact.get(value, encoder.low + value * encoder.span) for value in scaled.tolist()]
    return encoder.column.unit.restore(np.array(unscaled))


def _median(table: Table, name: Hashable, rows: Ints) -> float:
    values, weights = table.distribution(name, rows)
    if not len(values):
        return np.nan
    running = weights.cumsum()
    lower, upper = values[running.searchsorted(running[-1] / 2 * np.array([1 - TIE, 1 + TIE]))]
    return float(lower + (upper - lower) / 2)
