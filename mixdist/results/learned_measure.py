"""The result of `learn`."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, divide
from mixdist.encoding.levels import LevelEncoder
from mixdist.encoding.numeric import NumericEncoder
from mixdist.engine.neighbors import Neighbors, nearest
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, counted, suggestion
from mixdist.measures.embedding import Embedding
from mixdist.measures.fitted import FittedMeasure, level_table
from mixdist.measures.unseen import comparable, require_codable
from mixdist.report.captions import captions
from mixdist.report.measure_summary import measure_summary
from mixdist.report.summary import Summary
from mixdist.results.frames import describe_columns
from mixdist.table.cells import Cells
from mixdist.table.new_rows import read_new_rows
from mixdist.table.schema import WEIGHTLESS, Column, Schema
from mixdist.workers import Workers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mixdist.report.measure_gallery import MeasureGallery


class LearnedMeasure:
    """A measure fitted to a table, and frozen. It holds none of the table's rows."""

    def __init__(
        self, fitted: FittedMeasure, schema: Schema, notes: tuple[str, ...], workers: Workers
    ) -> None:
        self._fitted, self._schema, self._workers = fitted, schema, workers
        self._notes = (*notes, *fitted.learnt_on.notes(), *fitted.notes())

    @property
    def measure(self) -> str:
        """The measure's first name."""
        return self._fitted.configured.name

    @property
    def columns(self) -> pd.DataFrame:
        """Each column's `kind`, `levels` and missing values (`gaps`), and `used` or `left_out`.

        If any column has a variable label, there is also `label`.
        """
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
        encoders = {each.column.name: each for each in self._fitted.learnt_on.columns}
        if not pd.api.types.is_hashable(column):
            raise MixdistError(f"levels() takes the name of one column, not {column!r}.")
        if reason := self._schema.left_out.get(column):
            raise MixdistError(f"Column {column!r} has no levels: it was left out ({reason}).")
        if column not in encoders and column in self._schema.columns:
            raise MixdistError(
                f"Column {column!r} has no levels: the algorithm took it as numeric itself."
            )
        if column not in encoders:
            raise MixdistError(f"There is no column {column!r}. {suggestion(column, encoders)}")
        encoder, (_, term) = encoders[column], self._fitted.by_name[column]
        if term is None:
            raise MixdistError(
                f"The measure {self.measure!r} has no level tables: it compares whole rows. "
                "See pairwise() and details."
            )
        if isinstance(encoder, NumericEncoder):
            raise MixdistError(
                f"Column {column!r} has no levels: {self.measure} takes it as numeric, at "
                f"{term / encoder.span:.4g} for each unit of difference."
            )
        table = np.minimum(level_table(term), self._fitted.ceiling)
        levels = encoder.levels
        order = encoder.column.display_order(levels)
        labels = pd.Index([levels[place] for place in order], name=column, tupleize_cols=False)
        return pd.DataFrame(table[np.ix_(order, order)], labels, labels)

    def pairwise(self, a: Any, b: Any = None) -> Floats:
        """The distance from each row of `a` to each row of `b`, or of `a` itself.

        It is NaN where two rows share no column. Without `b`, the diagonal is 0.
        """
        measure, rows, _ = self._encode(*([a] if b is None else [a, b]))
        distances = measure.distance.between(rows[0], rows[-1], self._workers)
        if b is None:
            np.fill_diagonal(distances, 0)
        return distances

    def neighbors(self, query: Any, among: Any, n: int = 5) -> Neighbors:
        """The `n` rows of `among` that are nearest to each row of `query`, exactly.

        Returns
        -------
        distances, indices : ndarray
            A line for each query, nearest first, as scikit-learn's `kneighbors` gives them.
            Indices are positions in `among`. The earlier row wins a tie. A row that is in both
            tables finds itself.
        """
        measure, rows, _ = self._encode(query, among)
        return nearest(measure.distance, rows[0], rows[1], n, self._workers)

    def transform(self, rows: Any) -> pd.DataFrame:
        """Coordinates in which the Euclidean distance follows this measure.

        Under a measure combined by root, such as `udm`, it stands for the distance, and under
        the others for its square root. ``attrs["reproduces"]`` says which, and
        ``attrs["exact"]`` whether it does so exactly for these rows. `accuracy` has the detail.
        A missing value or an unseen nominal level is placed at the column's mean, and an unseen
        level of a scale at the nearest that was seen.
        """
        embedding, cells = self._embedding, self._read(rows, compares_unseen=False)
        encoded = _without_dropped(self._fitted.encoder.encode(cells), cells)
        require_codable(self._fitted, encoded, cells.kept)
        coordinates = embedding.coordinates(encoded, cells.index)
        scales = [e for e in self._fitted.encoder.columns if isinstance(e, LevelEncoder)]
        has_stand_ins = any(len(e.stands_in(cells.columns[e.column.name])) for e in scales)
        exact = self.accuracy()["exact"].all() and not (encoded.has_missing.any() or has_stand_ins)
        coordinates.attrs = {"reproduces": embedding.reproduces, "exact": bool(exact)}
        return coordinates

    def accuracy(self) -> pd.DataFrame:
        """How exact `transform` is: each column's number of `axes`, `error` and `exact`.

        The error is the root mean square error of the column's term over pairs of fitted rows,
        relative to the term. It is NaN for an absolute difference, which one axis matches only
        on average.
        """
        return self._embedding.accuracy()

    def explain(self, a: Any, b: Any) -> pd.DataFrame:
        """What each column contributes to the distance between two rows.

        A row is a Series, a dict or a one-row DataFrame. `share` is the column's part of the
        sum that the measure takes, and `contribution` is that share of the distance. Both are
        NaN for a column that was skipped.
        """
        measure, rows, tables = self._encode(a, b)
        if {len(each) for each in rows} != {1}:
            raise MixdistError("explain() takes one row on each side. For tables, use pairwise().")
        parts = measure.distance.parts(*rows)
        if parts is None:
            raise MixdistError(f"{self.measure!r} compares whole rows, so no column has a share.")
        encoders, columns = measure.encoder.stacked, self._fitted.encoder.stacked
        compared = (rows[0].presence & rows[1].presence)[:, 0]
        shares = np.where(compared, divide(parts, parts.sum()), np.nan)
        a, b = (pd.array([_value(cells, e.column) for e in columns], object) for cells in tables)
        contributions = shares * measure.distance.block(*rows).item()
        names = pd.Index([each.column.name for each in columns], name="column", tupleize_cols=False)
        explained = pd.DataFrame(
            {"a": a, "b": b, "share": shares, "contribution": contributions}, names
        )
        return explained.iloc[[encoders.index(encoder) for encoder in measure.encoder.columns]]

    def summary(self) -> Summary:
        """The measure, the columns and the notes, as text, HTML or LaTeX."""
        weights = {name: w for name, (w, _) in self._fitted.by_name.items() if w != 1}
        weights |= {name: 0 for name, why in self._schema.left_out.items() if why == WEIGHTLESS}
        title = repr(self._fitted.configured)
        return Summary(measure_summary(title, self.columns, weights, self.notes))

    def plot(
        self,
        kind: str = "levels",
        ax: "Axes | None" = None,
        *,
        column: Any = None,
        columns: Any = None,
    ) -> "Axes":
        """Draw what the measure learnt.

        Parameters
        ----------
        kind : {"levels", "spacing"}
            A heat map of one column's `levels`, or the ordinal columns' scales with the distances
            between neighboring levels laid end to end.
        ax : matplotlib Axes, optional
            By default, those of a new figure of a suitable size.
        column : name, optional
            By default, "levels" shows the first column that has any.
        columns : list of names, optional
            For "spacing". By default the first ten ordinal ones. A binned column may be named.

        Returns
        -------
        matplotlib.axes.Axes
        """
        from mixdist.report.gallery import plot

        return plot(self._gallery().kinds, kind, ax, column=column, columns=columns)

    def __repr__(self) -> str:
        columns = counted(len(self._fitted.weights), "column")
        return f"<LearnedMeasure: {self._fitted.configured!r} on {columns}>"

    def _condensed(self, cells: Cells) -> Floats:
        if self._fitted.configured.definition.coding:
            # A row that took no part cannot stop the call. If it has no coding, it has no distance.
            presence = self._fitted.encoder.encode(cells).presence
            cells = replace(cells, kept=np.asarray(presence.all(axis=0)))
        measure, (rows,) = comparable(self._fitted, cells)
        return measure.distance.condensed(_without_dropped(rows, cells), self._workers)

    def _gallery(self) -> "MeasureGallery":
        from mixdist.report.measure_gallery import MeasureGallery

        fitted = self._fitted
        encoders = sorted(fitted.learnt_on.categorical, key=lambda v: v.column.kind == "numeric")
        tabled = {
            encoder.column.name: encoder.column.kind
            for encoder in encoders
            if fitted.by_name[encoder.column.name][1] is not None and len(encoder.counts) > 1
        }
        uses_order = fitted.configured.definition.ordered
        texts = captions(self.columns)
        return MeasureGallery(repr(fitted.configured), self.levels, tabled, uses_order, texts)

    @cached_property
    def _embedding(self) -> Embedding:
        return Embedding(self._fitted)

    def _read(self, rows: Any, *, compares_unseen: bool) -> Cells:
        compared, left_out = set(self._fitted.encoder.names), self._schema.left_out
        columns = [c for c in self._schema.needed if c.name in compared or c.name in left_out]
        return read_new_rows(rows, columns, self._schema.missing, compares_unseen=compares_unseen)

    def _encode(self, *frames: Any) -> tuple[FittedMeasure, list[Rows], list[Cells]]:
        compares_unseen = self._fitted.configured.definition.compares_unseen
        tables = [self._read(frame, compares_unseen=compares_unseen) for frame in frames]
        measure, rows = comparable(self._fitted, *tables)
        return measure, list(map(_without_dropped, rows, tables)), tables


def _without_dropped(rows: Rows, cells: Cells) -> Rows:
    """A row that `missing="drop"` removes keeps its place, but has no values."""
    if cells.kept.all():
        return rows
    codes = np.where(cells.kept, rows.codes, rows.n_levels[:, None].astype(np.uint16))
    return Rows(codes, rows.n_levels, np.where(cells.kept, rows.values, np.nan))


def _value(cells: Cells, column: Column) -> Any:
    """The first row's cell, as the user would write it."""
    cell = cells.columns[column.name][:1]
    if column.kind == "numeric":
        return column.unit.restore(cell)[0]
    return [*column.levels, *cells.unseen.get(column.name, []), None][cell[0]]
