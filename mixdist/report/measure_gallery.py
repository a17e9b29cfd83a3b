"""The plots of a learnt measure."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from mixdist.errors import MixdistError
from mixdist.report.captions import abridged, is_long
from mixdist.report.gallery import PlotKind, select
from mixdist.report.plots.canvas import Canvas
from mixdist.report.plots.heatmap import plot_heatmap
from mixdist.report.plots.spacing import plot_spacing

_MOST_SCALES = 10
_TITLE_LETTERS = 29  # for a caption, in the title of the narrowest heat map


@dataclass(frozen=True)
class MeasureGallery:
    """The plots of a learnt measure, whose level tables `levels` gives by column name.

    `column_kinds` has the kind of each column that has such a table, in the order to show them.
    """

    measure: str
    levels: Callable[[Any], pd.DataFrame]
    column_kinds: Mapping[Hashable, str]
    uses_order: bool
    captions: Mapping[Hashable, str]

    def ranked(self, separation: pd.Series) -> "MeasureGallery":
        """The same, with the most separating columns first."""
        shares = separation.to_dict()
        names = sorted(self.column_kinds, key=lambda name: -shares.get(name, 0))
        return replace(self, column_kinds={name: self.column_kinds[name] for name in names})

    @property
    def kinds(self) -> dict[str, PlotKind]:
        """Each kind of plot, by name."""
        no_levels = "" if self.column_kinds else f"{self.measure} has a level table for no column"
        no_spacing = "" if self._ordinal else "no column is ordinal"
        if not self.uses_order:
            no_spacing = f"{self.measure} ignores the order of levels"
        return {
            "levels": PlotKind(self._levels, ("column",), no_levels),
            "spacing": PlotKind(self._spacing, ("column", "columns"), no_levels or no_spacing),
        }

    @property
    def _ordinal(self) -> list[Hashable]:
        return [name for name, kind in self.column_kinds.items() if kind == "ordinal"]

    def _levels(self, canvas: Canvas, column: Any = None) -> Axes:
        if column is None:
            column = next(iter(self.column_kinds))
        elif not isinstance(column, Hashable):
            raise MixdistError(f"column= takes the name of one column, not {column!r}.")
        table = self.levels(column)
        note = f"Pairwise distances between levels under {self.measure}."
        whole = self.captions[column]
        title = abridged(self.captions, _TITLE_LETTERS)[column] if is_long(whole) else whole
        if title != whole:
            note = f'"{whole}" {note}'
        limits = (0, table.to_numpy().max() or 1)
        return plot_heatmap(canvas, table, f"Levels of {title}", "Distance", note, limits)

    def _spacing(self, canvas: Canvas, column: Any = None, columns: Any = None) -> Axes:
        if column is not None and columns is not None:
            raise MixdistError("Give column= or columns=, not both.")
        names = self._ordinal[:_MOST_SCALES]
        if (given := columns if column is None else [column]) is not None:
            ordered = [name for name, kind in self.column_kinds.items() if kind != "nominal"]
            names = select(given, ordered, "ordered column")
        tables = {name: self.levels(name) for name in names}
        among = len(self._ordinal) if given is None else None
        return plot_spacing(canvas, tables, self.captions, self.measure, among)
