"""The result of `learn`."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.errors import MixdistError, counted, suggestion
from mixdist.measures.comparing import comparable
from mixdist.measures.counts import divide
from mixdist.measures.definition import Ratio
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.view import NumericView
from mixdist.results.columns import describe_columns
from mixdist.table.cells import Cells
from mixdist.table.new_rows import read_new_rows
from mixdist.table.table import Table
from mixdist.workers import Workers


class LearnedMeasure:
    """A measure fitted to a table, and frozen. It holds none of the table's rows."""

    def __init__(self, fitted: FittedMeasure, table: Table, workers: Workers) -> None:
        self._fitted, self._schema, self._workers = fitted, table.schema, workers
        self._notes = (*table.notes, *fitted.learnt_on.notes())

    @property
    def measure(self) -> str:
        """The measure's first name."""
        return self._fitted.method.name

    @property
    def columns(self) -> pd.DataFrame:
        """Each column's `kind`, `levels` and `gaps`, whether it was `used`, and why `left_out`."""
        return describe_columns(self._schema)

    @property
    def notes(self) -> list[str]:
        """What was done to the table."""
        return list(self._notes)

    @property
    def details(self) -> dict[str, pd.DataFrame]:
        """What else the measure learnt, such as UDM's ``"interdependence"``."""
        return {name: frame.copy() for name, frame in self._fitted.findings.items()}

    def levels(self, column: Hashable) -> pd.DataFrame:
        """The distance between each two levels of a column, before its weight."""
        views = dict(zip(self._fitted.learnt_on.names, self._fitted.learnt_on.columns, strict=True))
        if reason := self._schema.left_out.get(column):
            raise MixdistError(f"Column {column!r} has no levels: it was left out ({reason}).")
        if column not in views:
            raise MixdistError(f"There is no column {column!r}. {suggestion(column, views)}")
        view, (_, term) = views[column], self._fitted.by_name[column]
        if isinstance(view, NumericView):
            raise MixdistError(
                f"Column {column!r} has no levels: {self.measure} takes it as numeric, at "
                f"{term / view.span:.4g} for each unit of difference."
            )
        table = divide(term.top, term.bottom) if isinstance(term, Ratio) else term
        levels = view.levels
        order = view.column.display_order(levels)
        labels = pd.Index([levels[place] for place in order], name=column, tupleize_cols=False)
        return pd.DataFrame(table[np.ix_(order, order)], labels, labels)

    def pairwise(self, a: Any, b: Any = None) -> Floats:
        """The distance from each row of `a` to each row of `b`, or of `a` itself.

        It is NaN where two rows share no column. Without `b`, the diagonal is 0.
        """
        tables = [self._read(rows) for rows in ([a] if b is None else [a, b])]
        measure, rows = comparable(self._fitted, *tables)
        distances = measure.distance.between(rows[0], rows[-1], self._workers)
        distances[~tables[0].kept] = distances[:, ~tables[-1].kept] = np.nan
        if b is None:
            np.fill_diagonal(distances, 0)
        return distances

    def __repr__(self) -> str:
        columns = counted(len(self._fitted.terms), "column")
        return f"<LearnedMeasure: {self._fitted.method!r} on {columns}>"

    def _read(self, rows: Any) -> Cells:
        return read_new_rows(
            rows,
            [view.column for view in self._fitted.view.columns],
            self._schema.missing,
            compares_unseen=self._fitted.method.definition.compares_unseen,
        )
