"""Where a measure puts the levels of ordinal columns along their scales."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.markers import TICKDOWN, TICKUP
from matplotlib.ticker import PercentFormatter

from mixdist.arrays import Floats, divide
from mixdist.report.captions import abridged
from mixdist.report.formats import label
from mixdist.report.lettering import shorten
from mixdist.report.plots import colors
from mixdist.report.plots.canvas import WIDTH, Canvas, characters, finish, inches, room, write

_SIZE = 7.5
_LINE = 0.84  # inches
_FRAME = 1.2


def plot_spacing(
    canvas: Canvas,
    tables: Mapping[Hashable, pd.DataFrame],
    captions: Mapping[Hashable, str],
    measure: str,
    among: int | None,
) -> Axes:
    """A line for each level table, with the distances between neighbours laid end to end.

    If the tables are merely the first of `among` columns, those that find no room are left out.
    """
    ax = canvas(WIDTH, _FRAME + _LINE * len(tables))
    (space, high), note = room(ax), "Dots are the levels, and grey ticks show even spacing."
    space -= 0.4 if space >= WIDTH else 1.4  # in a grid, it shares its neighbours' margins
    if among:
        tables = dict(list(tables.items())[: max(int((high - _FRAME) / _LINE + 0.01), 1)])
        if len(tables) < among:
            note += f" {len(tables)} of {among:,} ordinal columns are shown."
    titles = abridged(captions, characters(space, 9))
    for line, (name, table) in enumerate(tables.items()):
        lengths = np.append(0, table.to_numpy().diagonal(1).cumsum())
        places, lines = divide(lengths, lengths[-1]), np.full(len(table), line)
        ax.plot(np.linspace(0, 1, len(table)), lines, "|-", color=colors.GREY, markersize=10, lw=1)
        ax.plot(places, lines, "o", color=colors.color(0), markersize=6, markeredgecolor="white")
        write(ax, titles[name], (0, line), (-3, 25), fontsize=9)
        _name_levels(ax, list(map(label, table.index)), places, line, space)
    ax.set(xlim=(-0.02, 1.02), ylim=(len(tables) - 0.6, -0.65), yticks=[])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    title = f"Spacing of ordered levels under {measure}"
    x = "Distance from level to level, as a share of the total"
    return finish(ax, title, note, x=x, margin=0.3, spines=["bottom"])


def _name_levels(ax: Axes, names: list[str], places: Floats, line: int, space: float) -> None:
    """Name the ends, and then each level that finds room below the line or above it."""
    most = characters(space * min(max(1.6 / len(names), 1.2 / space), 0.45), _SIZE)
    taken: dict[int, list[tuple[float, float]]] = {-12: [], 11: []}
    last = len(names) - 1
    for level in [0, last, *range(1, last)]:
        name = shorten(names[level], most)
        length = inches(name, _SIZE) / space
        left = float(np.clip(places[level] - length / 2, -0.01, 1.01 - length))
        for shift, spans in taken.items():
            if all(left > end + 0.01 or left + length < start - 0.01 for start, end in spans):
                spans.append((left, left + length))
                side, at = "center", places[level]
                if abs(left + length / 2 - at) > 1e-9:
                    side, at = ("left", -0.01) if at < 0.5 else ("right", 1.01)
                write(ax, name, (at, line), (0, shift), ha=side, fontsize=_SIZE)
                # A stem says which dot a name belongs to.
                stem = TICKUP if shift > 0 else TICKDOWN
                ax.plot(places[level], line, marker=stem, color=colors.color(0), ms=7, mew=0.6)
                break
