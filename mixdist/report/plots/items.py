"""Item probabilities of latent classes: a line for each level, and on it a point for each class."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mixdist.arrays import Floats, divide
from mixdist.report.captions import abridged
from mixdist.report.formats import percent
from mixdist.report.lettering import shorten, width
from mixdist.report.plots import colors
from mixdist.report.plots.canvas import (
    WIDTH,
    Canvas,
    characters,
    finish,
    legend_outside,
    name_rows,
    room,
    write,
)

_FRAME = 1.2  # inches for the title, the note and the axis
_MOST_LEVELS = 12  # of one column; the most probable in any class are kept
_LETTERS = 44  # for a column's name and its level
_LEGEND = 1.1  # inches
_Z = 1.959964


def plot_items(
    canvas: Canvas,
    classes: pd.DataFrame,
    errors: pd.DataFrame,
    method: str,
    items: Mapping[Hashable, Mapping[int, str]],
    captions: Mapping[Hashable, str],
    ranked: Sequence[Hashable],
    clusters: Sequence[int],
    page: float,
) -> Axes:
    """Draw as many of the `ranked` columns as fit in `page` inches, in the table's order.

    `items` names each column's levels by their places in `classes`. Of two, the last is drawn.
    """
    chances, spreads = (table.to_numpy()[:, list(clusters)] for table in (classes, errors))
    drawn = {name: _levels(list(items[name]), chances) for name in ranked}
    pitch = max(0.17, 0.05 + 0.055 * len(clusters))  # inches for one level
    # Captions that have no room beside their levels get a line above them.
    above = any(width(captions[name]) > _room_beside(items[name]) for name in ranked)
    heading = above * 0.19 / pitch
    needed = np.cumsum([len(each) + 0.3 + heading for each in drawn.values()]) * pitch + _FRAME
    ax = canvas(WIDTH, max(needed[needed <= page].max(initial=needed[0]), 2.8))
    fitting = max(int((needed <= room(ax)[1] + 0.05).sum()), 1) if page < np.inf else len(ranked)
    names = [name for name in items if name in ranked[:fitting]]
    lines = [(number, name, a) for number, name in enumerate(names) for a in drawn[name]]
    places = np.arange(len(lines)) + (0.3 + heading) * np.array([number for number, _, _ in lines])
    rows = [a for _, _, a in lines]

    low, high = _interval(chances[rows], spreads[rows])
    for m, j in enumerate(clusters):
        y = places + 0.75 * ((m + 0.5) / len(clusters) - 0.5)
        ax.hlines(y, low[:, m], high[:, m], colors.color(j), linewidth=1.2)
        ax.plot(chances[rows, m], y, colors.marker(j), color=colors.color(j), markersize=4)
    for number in range(0, len(names), 2):
        own = places[[line[0] == number for line in lines]]
        ax.axhspan(own[0] - 0.65 - heading, own[-1] + 0.65, color="#f3f3f3", linewidth=0, zorder=0)
    ax.set(xlim=(-0.02, 1.02), ylim=(places[-1] + 0.65, -0.65 - heading))
    ax.grid(axis="x", color="#e3e3e3", linewidth=0.6)
    ax.set_axisbelow(True)
    texts = [items[n][a] if above else _text(captions[n], items[n], a) for _, n, a in lines]
    margin = name_rows(ax, places.tolist(), texts, 36 if above else _LETTERS + 2)
    if above:
        titles = abridged(captions, characters(room(ax)[0] - margin - _LEGEND))
        firsts = np.searchsorted([number for number, _, _ in lines], range(len(names)))
        for name, top in zip(names, places[firsts], strict=True):
            at = (0, top - 0.55 - heading / 2)
            write(ax, titles[name], at, (3, 0), xycoords=ax.get_yaxis_transform())
    keys = [f"{j} ({percent(classes.to_numpy()[0, j])})" for j in clusters]
    legend_outside(ax, list(ax.lines)[-len(keys) :], keys, title="Class (share)", title_fontsize=8)

    notes = [f"Standard errors: {method}."]
    if not np.isnan(low).all():
        notes = [
            "Bars are 95% intervals" + ", where there is one" * bool(np.isnan(low).any()) + "."
        ]
    if len(names) < len(items):
        notes.append(f"{len(names)} of {len(items):,} items.")
    if any(len(items[name]) > _MOST_LEVELS for name in names):
        notes.append(f"At most {_MOST_LEVELS} levels of each.")
    if len(clusters) < classes.shape[1]:
        notes.append(f"{len(clusters)} of {classes.shape[1]:,} classes.")
    title, x = "Item probabilities", "Probability in the class"
    return finish(ax, title, " ".join(notes), x=x, margin=margin + 0.3, spines=("bottom",))


def _levels(places: list[int], chances: Floats) -> list[int]:
    if len(places) == 2:
        return places[1:]
    return sorted(sorted(places, key=lambda a: -chances[a].max())[:_MOST_LEVELS])


def _room_beside(levels: Mapping[int, str]) -> int:
    return max(_LETTERS - max(map(width, levels.values())), _LETTERS // 2)


def _text(name: str, levels: Mapping[int, str], place: int) -> str:
    return f"{name}: {shorten(levels[place], _LETTERS - width(name))}"


def _interval(chances: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The ends of Wilson's 95% interval, on as many rows as would give these errors."""
    ratio = divide((_Z * errors) ** 2, chances * (1 - chances))
    middle, reach = chances + ratio / 2, np.hypot(_Z * errors, ratio / 2)
    return (middle - reach) / (1 + ratio), (middle + reach) / (1 + ratio)
