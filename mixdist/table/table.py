"""The fitted table: its schema, its cells and the weights of its rows."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import Bools, Floats, Ints, to_single
from mixdist.engine.backend import IN_MEMORY, Backend
from mixdist.table.alignment import by_row, names_column
from mixdist.table.cells import Cells
from mixdist.table.distribution import Distribution, distribution_of, quantile_sketch
from mixdist.table.dtypes import plain_series
from mixdist.table.formula import Kind
from mixdist.table.missing_values import MissingValues, masked
from mixdist.table.roles import Role
from mixdist.table.schema import Schema
from mixdist.table.weights import RowWeights

ByRow = TypeVar("ByRow", pd.Series, pd.DataFrame, NDArray[Any])

_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Excluded:
    """The user's rows that take no part: those of weight 0, empty ones and dropped ones.

    `index` and the mask `takes_part` cover all the user's rows. `cells` are those of the excluded
    rows alone, read as new rows are.
    """

    index: pd.Index
    takes_part: Bools
    cells: Cells


@dataclass(frozen=True, eq=False)
class Table:
    """The data of a fit: a checked, private copy of the n rows that take part, with their schema.

    `n_rows` is the sum of their frequency weights. On Dask, `n_rows`, `schema` and the numeric
    `distributions` describe the whole table, while `cells` and `weights` are those of a sample.
    """

    schema: Schema
    cells: Cells
    weights: RowWeights
    n_rows: int
    column_weights: Mapping[Hashable, float]
    truth: pd.Series | None = None
    notes: tuple[str, ...] = ()
    excluded: Excluded | None = None
    frame: pd.DataFrame | None = None  # the user's own table, for the columns that took no part
    missing_values: MissingValues = field(default_factory=MissingValues)
    variable_labels: Mapping[Hashable, str] = field(default_factory=dict)
    backend: Backend = IN_MEMORY
    distributions: Mapping[Hashable, Distribution] = field(default_factory=dict)
    _sketches: dict[Hashable, Distribution] = field(default_factory=dict)
    _shared: list[dict[Hashable, Any]] = field(default_factory=list)

    @property
    def whole_index(self) -> pd.Index:
        """The labels of all the user's rows."""
        return (self.excluded or self.cells).index.view()

    @property
    def positions(self) -> Ints:
        """The position (n,) of each row that takes part among all the user's rows."""
        if self.excluded is None:
            return np.arange(len(self.weights))
        return np.flatnonzero(self.excluded.takes_part)

    def taking_part(self, by_user_row: ByRow) -> ByRow:
        """The values of the rows that take part, selected from values for all the user's rows."""
        return by_user_row if self.excluded is None else by_user_row[self.excluded.takes_part]

    def interleaved(self, own: NDArray[Any], excluded: Any) -> NDArray[Any]:
        """Values for all the user's rows, from those of the rows that take part and the others."""
        if self.excluded is None:
            return own
        whole = np.empty(len(self.excluded.index), np.result_type(own, excluded))
        whole[self.excluded.takes_part], whole[~self.excluded.takes_part] = own, excluded
        return whole

    def whole_cells(self) -> Cells:
        """The cells of all the user's rows."""
        if self.excluded is None:
            return self.cells
        own, others = self.cells, self.excluded.cells
        columns = {n: self.interleaved(own.columns[n], each) for n, each in others.columns.items()}
        kept = self.interleaved(own.kept, others.kept)
        return Cells(self.whole_index, columns, kept, others.unseen)

    def auxiliary(self, given: Any, argument: str) -> pd.Series:
        """A column's name, a Series or an array, as one value for each row that takes part."""
        assert self.frame is not None
        series = self.taking_part(by_row(self.frame, given, argument))
        codes = self.missing_values.of(given) if names_column(given) else ()
        return masked(plain_series(series, given), codes) if codes else series

    def role(self, name: Hashable, kind: Kind | None = None, *, named: bool = True) -> Role:
        """The role of a column that takes no part, such as a supplementary one."""
        return Role(name, kind, named=named, missing_values=self.missing_values.of(name))

    @contextmanager
    def sharing(self) -> Iterator[None]:
        """A context in which methods reuse each other's bins, counts and distinct rows."""
        self._shared.append({})
        try:
            yield
        finally:
            self._shared.clear()

    @property
    def cache(self) -> dict[Hashable, Any]:
        """The cache of `memoized` functions. It keeps nothing unless the table is `sharing`."""
        return self._shared[0] if self._shared else {}

    @cached_property
    def design_effect(self) -> float:
        """Kish's design effect for the whole table: its rows over their effective number."""
        if not self.weights.is_weighted:
            return 1.0
        rows, weight, squares = self.backend.total(_weight_sums, (self.cells, self.weights))
        return float(to_single(rows * squares / weight**2))

    def column_weight(self, name: Hashable) -> float:
        """The weight of one column in a distance."""
        return self.column_weights.get(name, 1.0)

    def distribution(self, name: Hashable, rows: Ints | slice = _ALL) -> Distribution:
        """The distinct values of a numeric column in ascending order, and the weight of each."""
        if rows is _ALL and name in self.distributions:
            return self.distributions[name]
        weights = None if self.weights.is_unit else self.weights.total[rows]
        found = distribution_of(self.cells.columns[name][rows], weights)
        if rows is _ALL and name not in self._sketches:
            self._sketches[name] = quantile_sketch(*found)
        return found

    def sketch(self, name: Hashable) -> Distribution:
        """The quantile sketch of a numeric column, which is small enough to cache."""
        if name not in self._sketches:
            self._sketches[name] = quantile_sketch(*self.distribution(name))
        return self._sketches[name]

    def total(self, function: Callable[[Cells, RowWeights], Any]) -> Any:
        """The sum of a function of cells and weights over all rows, in memory or on Dask."""
        return self.backend.total(function, (self.cells, self.weights))

    def without(self, reasons: Mapping[Hashable, str], *notes: str) -> "Table":
        """The same table with more columns left out, and notes that say so."""
        return replace(self, schema=self.schema.without(reasons), notes=(*self.notes, *notes))


def _weight_sums(_: Cells, weights: RowWeights) -> Floats:
    squares = weights.total * weights.sampling()
    return np.array([weights.freq.sum(), weights.total.sum(), squares.sum()])
