"""The schema: each column's kind, levels and range as fitted, by which new rows are read too."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.table.formula import Kind
from mixdist.table.quantities import Unit
from mixdist.table.sources import YES, Dummies, Item, Source

Missing = Literal["skip", "level", "drop", "raise"]

# Why a column is left out.
IDENTIFIER = "identifier"
METADATA = "survey metadata"
NO_VALUES = "no values"
WEIGHTLESS = "column weight 0"
CONSTANT = "constant"
CONSTANT_WHERE_COMPLETE = "constant in complete rows"  # its missing values still drop rows


@dataclass(frozen=True, eq=False)
class Column:
    """The description of one fitted column: its kind, and its levels or its range.

    `levels` are in coding order: an ordinal column's whole scale, or a nominal column's labels
    sorted, with None last if missing is a level. `counts` (n_levels,) are their total weights.
    `declared` says that no other value is allowed. `shown` is a Categorical's own order, for
    display. Under `places_unseen`, an unseen level is placed by the order of levels.
    A numeric column has a `unit` and the range from `low` to `high` instead. `label` is its
    variable label, such as the text of its question. `missing_values` are taken as missing.
    `source` derives the column, if the user's table does not have it as it is.
    """

    name: Hashable
    kind: Kind
    n_missing: int = 0
    levels: tuple[Any, ...] = ()
    counts: Floats = field(default_factory=lambda: np.zeros(0))
    declared: bool = False
    shown: tuple[Any, ...] = ()
    unit: Unit = field(default_factory=Unit)
    low: float = np.nan
    high: float = np.nan
    places_unseen: bool = False
    label: str = ""
    missing_values: tuple[Any, ...] = ()
    source: Source | None = None

    @property
    def inputs(self) -> tuple[Hashable, ...]:
        """The names of the user's columns from which this one is read."""
        if isinstance(self.source, Dummies):
            return self.source.names
        return (self.source.name if self.source else self.name,)

    @property
    def is_empty(self) -> bool:
        """Whether no row of positive weight has a value."""
        return bool(np.isnan(self.low) if self.kind == "numeric" else not self.counts.any())

    @property
    def varies(self) -> bool:
        """Whether at least two different values occur."""
        if self.kind == "numeric":
            return self.high > self.low
        return bool(np.count_nonzero(self.counts) > 1)

    def display_order(self, levels: tuple[Any, ...]) -> list[int]:
        """The positions of some levels, in the order in which the user knows them."""
        rank = {level: i for i, level in enumerate(self.shown)}
        return sorted(range(len(levels)), key=lambda i: rank.get(levels[i], len(rank)))

    def categorical(self, codes: Ints) -> pd.Categorical:
        """Codes as a Categorical of the user's labels, ordered if the column is."""
        order = [code for code in self.display_order(self.levels) if self.levels[code] is not None]
        shown = np.full(len(self.levels) + 1, -1)
        shown[order] = np.arange(len(order))
        categories = pd.Index([self.levels[code] for code in order], tupleize_cols=False)
        return pd.Categorical.from_codes(shown[codes], categories, self.kind == "ordinal")


@dataclass(frozen=True, eq=False)
class Schema:
    """A table's fitted `columns`, why any were `left_out`, and the rule for missing values."""

    columns: Mapping[Hashable, Column]
    left_out: Mapping[Hashable, str]
    missing: Missing

    @property
    def used(self) -> list[Column]:
        """The columns that take part."""
        return [column for name, column in self.columns.items() if name not in self.left_out]

    @property
    def needed(self) -> list[Column]:
        """The columns that new rows must have: those used, and any others that drop rows."""
        reasons = (None, CONSTANT_WHERE_COMPLETE)
        return [each for name, each in self.columns.items() if self.left_out.get(name) in reasons]

    def without(self, reasons: Mapping[Hashable, str]) -> "Schema":
        """The same schema with more columns left out. Their levels and ranges are discarded."""
        blanks = {
            name: Column(name, self.columns[name].kind, self.columns[name].n_missing)
            for name, reason in reasons.items()
            if reason != CONSTANT_WHERE_COMPLETE
        }
        return Schema({**self.columns, **blanks}, {**reasons, **self.left_out}, self.missing)

    def recounted(self, columns: Iterable[Column]) -> "Schema":
        """The same schema with new counts for some columns, which may have left them empty."""
        new = {column.name: column for column in columns}
        empty = {name: NO_VALUES for name, column in new.items() if column.is_empty}
        # The very name of an item that only excluded rows had would tell of those rows.
        gone = {n for n, c in new.items() if isinstance(c.source, Item) and YES not in c.levels}
        kept = {name: each for name, each in {**self.columns, **new}.items() if name not in gone}
        empty = {name: reason for name, reason in empty.items() if name not in gone}
        return Schema(kept, self.left_out, self.missing).without(empty)


def input_names(columns: Iterable[Column]) -> list[Hashable]:
    """The names of the user's columns from which these are read."""
    return list(dict.fromkeys(name for column in columns for name in column.inputs))
