"""What an algorithm is given: weighted distinct rows, as the measure sees them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.engine.distance import Distance
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.neighbors import Neighbors, nearest
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, listing
from mixdist.measures.comparing import require_codable
from mixdist.measures.definition import ConfiguredMeasure, Ratio
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.learning import learn_measure, without_constants
from mixdist.measures.view import NumericView, View
from mixdist.table.cells import Cells
from mixdist.table.new_rows import read_new_rows
from mixdist.table.table import Table
from mixdist.workers import Workers

WEIGHTLESS = "column weight 0"


@dataclass(frozen=True, eq=False)
class Problem:
    """The distinct rows of a table, `encoded` for the engine in a canonical order.

    `weights` has each one's total weight. `inverse` gives each row of the table its number
    among them, or -1 if it teaches nothing. `measure` is None if it had no column to work on.
    """

    table: Table
    view: View
    measure: FittedMeasure | None
    encoded: Rows
    weights: Floats
    inverse: Ints
    n_init: int
    workers: Workers

    @classmethod
    def of(
        cls,
        table: Table,
        measure: ConfiguredMeasure,
        *,
        own_numeric: bool,
        n_init: int,
        workers: Workers,
    ) -> "Problem":
        """Fit the measure, and merge the rows that it cannot tell apart."""
        if measure.definition.needs != "rows":  # such a function may ask for any column
            table = without_constants(table)
        used = table.schema.used
        own = [column for column in used if own_numeric and column.kind == "numeric"]
        measured = [column for column in used if column not in own]
        fitted = learn_measure(table, measure, measured, workers) if measured else None

        if weightless := [column.name for column in used if not table.column_weight(column.name)]:
            note = f"Not used to compare rows, having the weight 0: {listing(weightless)}."
            table = table.without(dict.fromkeys(weightless, WEIGHTLESS), note)
        if not table.schema.used:
            raise MixdistError(
                "column_weights gives every column the weight 0. Raise at least one."
            )
        if fitted and not fitted.view.columns:
            fitted = None
        views = {view.column: view for view in fitted.view.columns} if fitted else {}
        view = View([views.get(c) or NumericView.of(table, c) for c in table.schema.used])

        rows = view.encode(table.cells)
        teaches = rows.filled() if table.is_plain else rows.filled() & (table.weights > 0)
        if teaches.all():
            firsts, inverse = distinct_rows(rows)
            weights = np.bincount(inverse, table.weights)
        else:
            teaching = np.flatnonzero(teaches)
            firsts, numbers = distinct_rows(rows.take(teaching))
            firsts, weights = teaching[firsts], np.bincount(numbers, table.weights[teaching])
            inverse = np.full(len(rows), -1)
            inverse[teaching] = numbers
        encoded = rows.take(firsts)
        return cls(table, view, fitted, encoded, weights.astype(float), inverse, n_init, workers)

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The distinct rows in the user's labels and units. A binned column shows its bins."""
        return self.view.decode(self.encoded)

    @cached_property
    def distance(self) -> Distance:
        """The measure's distance, with the mean where two rows share no column."""
        if self.measure is None or len(self.measure.view.columns) < len(self.view.columns):
            raise MixdistError("An algorithm that treats numeric columns itself has no distance.")
        require_codable(self.measure, self.encoded)
        return self.measure.distance.never_nan(self.encoded, self.weights)

    def distances(self) -> Floats:
        """The square matrix of distances between the distinct rows, if memory allows."""
        distances = self.distance.between(self.encoded, self.encoded, self.workers)
        np.fill_diagonal(distances, 0)
        return distances

    def neighbors(self, n: int) -> Neighbors:
        """Each distinct row's `n` nearest distinct rows, itself included, without a matrix."""
        return nearest(self.distance, self.encoded, self.encoded, n, self.workers)

    @cached_property
    def most_clusters(self) -> int:
        """The number of distinct rows, once levels that the measure confuses are merged."""
        codes = None
        for r, (_, term) in enumerate(self.measure.level_terms if self.measure else []):
            if term is None:
                continue
            table = term.top if isinstance(term, Ratio) else term
            alike = table <= 1e-12 * table.max()
            if np.count_nonzero(alike) > np.count_nonzero(alike.diagonal()):
                np.fill_diagonal(alike, True)
                codes = self.encoded.codes.copy() if codes is None else codes
                codes[r] = np.append(alike.argmax(axis=1), len(table))[codes[r]]
        if codes is None:
            return len(self)
        return len(distinct_rows(Rows(codes, self.encoded.sizes, self.encoded.values))[0])

    def read(self, data: Any) -> Cells:
        """New rows under the fitted schema."""
        schema = self.table.schema
        return read_new_rows(data, schema.used, schema.missing)

    def split_measure(self, algorithm: str) -> FittedMeasure:
        """The measure, if it is a sum over columns. Otherwise refuse, naming what works."""
        assert self.measure is not None
        if not self.measure.splits:
            raise MixdistError(
                f"{algorithm} needs a distance that is a sum over columns, and "
                f'{self.measure.method!r} is not. Use it with "kmd" or "kpt" and center="mode", '
                'or use a measure such as "udm".'
            )
        return self.measure
