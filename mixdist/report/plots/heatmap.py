"""Heat maps of level tables, and of a comparison's scores, agreement and correlation."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mixdist.report.formats import label
from mixdist.report.plots import colors
from mixdist.report.plots.canvas import (
    SMALL,
    WIDTH,
    Canvas,
    characters,
    finish,
    inches,
    name_ticks,
    room,
    widest,
    write,
)

_MOST_CELLS = 200
_LINE = 0.13  # the inches that a tick label needs
_BAR = 1.0  # and the colour bar, with its labels


def plot_heatmap(
    canvas: Canvas,
    table: pd.DataFrame,
    title: str,
    quantity: str,
    note: str = "",
    limits: tuple[float, float] | None = None,
) -> Axes:
    """Plot `table`, darker for greater values. With `limits` below 0, colours diverge from 0."""
    if len(table) > _MOST_CELLS:
        note = f"{note} The first {_MOST_CELLS} of {len(table):,} are shown.".strip()
        table = table.iloc[:_MOST_CELLS, :_MOST_CELLS]
    values, (down, across) = table.to_numpy(dtype=float), table.shape
    rows, columns = list(map(label, table.index)), list(map(label, table.columns))

    margin = widest(rows, 30) + 0.25
    cell = min((WIDTH - margin - _BAR) / across, 0.6)
    under = widest(columns, 30)
    high = down * min(cell, 8 / down) + 0.9 + (under * 0.75 if under > cell else 0.1)
    ax = canvas(max(margin + _BAR + cell * across, margin + 3.6), max(high, 2.4))
    most = min(characters(room(ax)[0] * 0.3), 30) if room(ax)[0] < margin + 3.5 else 30
    margin = widest(rows, most) + 0.25
    wide = max(room(ax)[0] - margin - _BAR, 0.5) / across
    is_slanted = under > 0.9 * wide
    tall = max(room(ax)[1] - 0.9 - is_slanted * 0.75 * min(under, inches("x" * most)), 0.5) / down

    low, top = limits or (None, None)
    cmap = colors.DIVERGING if low is not None and low < 0 else "Blues"
    image = ax.imshow(values, cmap, aspect="auto", interpolation="nearest", vmin=low, vmax=top)
    assert ax.figure is not None
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.12 / (wide * across), 1)))
    bar.set_label(quantity, fontsize=9)
    bar.ax.tick_params(labelsize=SMALL)
    bar.ax.spines[:].set_visible(False)

    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    places = 2 if limits and top == 1 else int(np.clip(1 - np.floor(np.log10(largest)), 0, 5))
    places = max(places, 2) if largest < 10 else places
    if wide >= inches("0" * (places + 3), 7) and tall >= _LINE:
        fills = image.to_rgba(values)
        for row, column in np.argwhere(np.isfinite(values)):
            text, ink = f"{values[row, column]:z.{places}f}", colors.ink_on(fills[row, column])
            write(ax, text, (column, row), ha="center", color=ink, fontsize=7.5)

    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    step = int(np.ceil(_LINE / tall))
    name_ticks(ax.yaxis, range(0, down, step), rows[::step], most)
    step = int(np.ceil(1.3 * _LINE / wide))
    name_ticks(ax.xaxis, range(0, across, step), columns[::step], most, **slant)
    ax.tick_params(length=2)
    ax.grid(False)
    x = "k" if table.columns.name == "k" != table.index.name else ""
    return finish(ax, title, note, x=x, margin=margin + 0.1, spines=())
