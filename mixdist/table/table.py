"""The fitted table: its schema, its cells and the weights of its rows."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar, cast

import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.table.cells import Cells
from mixdist.table.distribution import Distribution, distribution_of, thinned
from mixdist.table.schema import Schema

Found = TypeVar("Found")

_ALL = slice(None)


class Parts(Protocol):
    """A table that is too large to hold."""

    def total(self, function: Callable[[Cells, Floats], Any]) -> Any:
        """The sum over its parts of a function of cells and weights."""


@dataclass(frozen=True, eq=False)
class Table:
    """A private, encoded copy of the user's table.

    A row stands for `copies` rows and has the total weight `weights`, which is 0 if it teaches
    nothing. `is_plain` says that every weight is 1. If the table lies in `parts`, the schema and
    the numeric `distributions` are those of the whole, and the rows here are a sample.
    """

    schema: Schema
    cells: Cells
    weights: Floats
    copies: Floats
    is_plain: bool
    column_weights: Mapping[Hashable, float]
    truth: pd.Series | None
    notes: tuple[str, ...]
    frame: pd.DataFrame | None = None  # the user's own table, for the columns that took no part
    parts: Parts | None = None
    distributions: Mapping[Hashable, Distribution] = field(default_factory=dict)
    _outlines: dict[Hashable, Distribution] = field(default_factory=dict)
    _shared: list[dict[Hashable, Any]] = field(default_factory=list)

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

    def without(self, reasons: Mapping[Hashable, str], note: str) -> "Table":
        """The same table with more columns left out, and a note that says so."""
        return replace(self, schema=self.schema.without(reasons), notes=(*self.notes, note))
