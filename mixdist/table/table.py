"""The fitted table: its schema, its cells and the weights of its rows."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import Bools, Floats, Ints
from mixdist.table.cells import Cells
from mixdist.table.distribution import Distribution, distribution_of, thinned
from mixdist.table.schema import Schema
from mixdist.table.weights import by_row

Found = TypeVar("Found")
ByRow = TypeVar("ByRow", pd.Series, pd.DataFrame, NDArray[Any])

_ALL = slice(None)


class Parts(Protocol):
    """A table that is too large to hold, of which so many `rows` take part."""

    @property
    def rows(self) -> int: ...

    def total(self, function: Callable[[Cells, Floats], Any]) -> Any:
        """The sum over its parts of a function of cells and weights."""

    def total_beside(self, function: Callable[..., Any], others: list[Hashable]) -> Any:
        """The same for a function of cells, weights, copies and a frame with the `others`."""


@dataclass(frozen=True, eq=False)
class Excluded:
    """The user's rows that take no part: those of weight 0, the empty and the dropped.

    `index` and `takes_part` cover all the user's rows. `cells` are read as new rows are.
    """

    index: pd.Index
    takes_part: Bools
    cells: Cells


@dataclass(frozen=True, eq=False)
class Table:
    """A private, encoded copy of those of the user's rows that take part.

    A row stands for `copies` rows and has the total weight `weights`, which is positive.
    `is_weighted` says that sampling weights differ between rows. If the table lies in `parts`, the
    schema and the numeric `distributions` are those of the whole, and the rows here are a sample
    whose weights add up to the whole's.
    """

    schema: Schema
    cells: Cells
    weights: Floats
    copies: Floats
    is_weighted: bool
    column_weights: Mapping[Hashable, float]
    truth: pd.Series | None = None
    notes: tuple[str, ...] = ()
    excluded: Excluded | None = None
    frame: pd.DataFrame | None = None  # the user's own table, for the columns that took no part
    parts: Parts | None = None
    distributions: Mapping[Hashable, Distribution] = field(default_factory=dict)
    _outlines: dict[Hashable, Distribution] = field(default_factory=dict)
    _shared: list[dict[Hashable, Any]] = field(default_factory=list)

    @cached_property
    def is_plain(self) -> bool:
        """Whether every weight is 1."""
        return bool((self.weights == 1).all())

    @property
    def rows(self) -> int:
        """How many rows take part, repeats included."""
        return self.parts.rows if self.parts else int(self.copies.sum())

    @property
    def whole_index(self) -> pd.Index:
        """The labels of all the user's rows."""
        return (self.excluded or self.cells).index.view()

    @property
    def positions(self) -> Ints:
        """Where each row lies among all the user's."""
        if self.excluded is None:
            return np.arange(len(self.weights))
        return np.flatnonzero(self.excluded.takes_part)

    def taking_part(self, by_user_row: ByRow) -> ByRow:
        """Of values for all the user's rows, those of the rows that take part."""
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
        return Cells(
            self.whole_index, columns, self.interleaved(own.kept, others.kept), others.unseen
        )

    def beside(self, given: Any, argument: str) -> pd.Series:
        """A column's name, a Series or an array, as one value for each row that takes part."""
        assert self.frame is not None
        return self.taking_part(by_row(self.frame, given, argument))

    @contextmanager
    def sharing(self) -> Iterator[None]:
        """Let several methods reuse each other's bins, counts and distinct rows for a while."""
        self._shared.append({})
        try:
            yield
        finally:
            self._shared.clear()

    def shared(self, key: Hashable, compute: Callable[[], Found]) -> Found:
        """What `compute` gives, worked out only once for each key while the table is sharing."""
        if not self._shared:
            return compute()
        if key not in self._shared[0]:
            self._shared[0][key] = compute()
        return cast(Found, self._shared[0][key])

    def column_weight(self, name: Hashable) -> float:
        """The weight of one column in a distance."""
        return self.column_weights.get(name, 1.0)

    def distribution(self, name: Hashable, rows: Ints | slice = _ALL) -> Distribution:
        """The distinct values of a numeric column, rising, and the weight of each."""
        if rows is _ALL and name in self.distributions:
            return self.distributions[name]
        weights = None if self.is_plain else self.weights[rows]
        found = distribution_of(self.cells.columns[name][rows], weights)
        if rows is _ALL and name not in self._outlines:
            self._outlines[name] = thinned(*found)
        return found

    def outline(self, name: Hashable) -> Distribution:
        """The distribution thinned to some thousands of quantiles, which is cheap to keep."""
        if name not in self._outlines:
            self._outlines[name] = thinned(*self.distribution(name))
        return self._outlines[name]

    def total(self, function: Callable[[Cells, Floats], Any]) -> Any:
        """The sum of a function of cells and weights over the whole table, wherever it lies."""
        return self.parts.total(function) if self.parts else function(self.cells, self.weights)

    def without(self, reasons: Mapping[Hashable, str], *notes: str) -> "Table":
        """The same table with more columns left out, and notes that say so."""
        return replace(self, schema=self.schema.without(reasons), notes=(*self.notes, *notes))
