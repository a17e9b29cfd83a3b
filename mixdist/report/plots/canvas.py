"""Helpers for all plots: the axes to draw on, the space available, and text without markup."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.legend import Legend

from mixdist.errors import MixdistError
from mixdist.report.lettering import printable, shorten, width, wrap

# Given the width and height in inches that a plot would like, the axes to draw it on.
Canvas = Callable[[float, float], Axes]

WIDTH = 7.0
SMALL = 8.0
MUTED = "#666666"
_EM = 0.58  # the mean width of a character, in font sizes


def canvas_for(ax: Axes | None) -> Canvas:
    """A canvas that gives the user's axes, or else those of a new pyplot figure."""
    if ax is not None and not isinstance(ax, Axes):
        raise MixdistError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}.")

    def canvas(wide: float, high: float) -> Axes:
        if ax is not None:
            return ax
        from matplotlib import pyplot

        return pyplot.figure(figsize=(wide, high), layout="constrained").add_subplot()

    return canvas


def room(ax: Axes) -> tuple[float, float]:
    """The inches that the axes and their labels can have: their cell of the figure's grid."""
    assert ax.figure is not None
    wide, high = ax.figure.bbox.width / ax.figure.dpi, ax.figure.bbox.height / ax.figure.dpi
    if (spec := ax.get_subplotspec()) is None:
        return wide * ax.get_position().width, high * ax.get_position().height
    grid = spec.get_gridspec()
    across: Any = grid.get_width_ratios()
    down: Any = grid.get_height_ratios()
    wide *= sum(across[column] for column in spec.colspan) / sum(across)
    high *= sum(down[row] for row in spec.rowspan) / sum(down)
    is_managed = ax.figure.figure.get_layout_engine() is not None
    return (wide, high) if is_managed else (0.88 * wide, 0.92 * high)


def inches(text: str, size: float = SMALL) -> float:
    """A text's estimated width. It cannot be measured until the figure is laid out."""
    return width(text) * _EM * size / 72


def widest(names: Sequence[str], most: int) -> float:
    """The inches that the widest name takes, if each is shortened to `most` characters."""
    return max(inches(shorten(name, most)) for name in names)


def characters(space: float, size: float = SMALL) -> int:
    """About how many characters fit in so many inches."""
    return max(int(space / inches("x", size)), 8)


def literal(*texts: str) -> dict[str, Any]:
    """Text properties under which `$` is a dollar and every character has a glyph, if it can."""
    families = list(mpl.rcParams["font.family"])
    usual = font_manager.findfont(font_manager.FontProperties())
    lacking = {char for text in texts for char in text if not char.isascii()}
    lacking = {char for char in lacking if ord(char) not in _glyphs(usual)}
    for font in sorted(font_manager.fontManager.ttflist, key=lambda f: f.name) if lacking else []:
        is_plain = font.style == "normal" and "Last Resort" not in font.name
        if lacking and is_plain and (has := {c for c in lacking if ord(c) in _glyphs(font.fname)}):
            families.append(font.name)
            lacking -= has
    return {"parse_math": False, "usetex": False, "fontfamily": families}


@cache
def _glyphs(path: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # removed since matplotlib listed it, or not scalable
        return frozenset()


def write(
    ax: Axes, text: str, at: tuple[float, float], shift: tuple[float, float] = (0, 0), **style: Any
) -> None:
    """Put text `shift` points from a place. It must fit, since the layout ignores it."""
    style = {"fontsize": SMALL, "va": "center", "in_layout": False, **literal(text), **style}
    ax.annotate(text, at, shift, textcoords="offset points", annotation_clip=False, **style)


def name_ticks(
    axis: Axis, places: Sequence[float], names: Sequence[str], most: int = 36, **style: Any
) -> None:
    """Label an axis, with at most `most` characters for each name."""
    names = [shorten(name, most) for name in names]
    axis.set_ticks(places, names, **{"fontsize": SMALL, **literal(*names), **style})


def name_rows(ax: Axes, places: Sequence[float], names: Sequence[str], most: int = 36) -> float:
    """Label the y axis without tick marks, and return the inches that the names take."""
    name_ticks(ax.yaxis, places, names, most)
    ax.tick_params(axis="y", length=0)
    return widest(names, most) if names else 0.0


def legend(ax: Axes, handles: Sequence[Artist], names: Sequence[str], **style: Any) -> Legend:
    """A legend whose names are set afterwards, since matplotlib drops those that start with `_`."""
    style = {"frameon": False, "fontsize": SMALL, "handletextpad": 0.5, **style}
    made = Legend(ax, handles, ["x"] * len(names), **style)
    for text, name in zip(made.get_texts(), names, strict=True):
        text.set(text=printable(name), **literal(name))
    return made


def legend_outside(ax: Axes, handles: Sequence[Artist], names: Sequence[str], **style: Any) -> None:
    """The plot's one legend, outside on the right, where it hides nothing."""
    ax.legend_ = legend(ax, handles, names, loc="upper left", bbox_to_anchor=(1, 1), **style)


def finish(
    ax: Axes,
    title: str,
    note: str = "",
    *,
    x: str = "",
    y: str = "",
    margin: float = 0.8,
    spines: Sequence[str] = ("left", "bottom"),
) -> Axes:
    """Add the title, a note under it, and the axis labels. Tick labels take `margin` inches."""
    space = room(ax)[0] - margin
    lines = wrap(note, characters(space)) if note else []
    title = shorten(title, characters(space, 11))
    pad = 7 + 1.25 * SMALL * len(lines)
    ax.set_title(title, x=0, ha="left", fontsize=11, pad=pad, **literal(title))
    if lines:
        note = "\n".join(lines)
        write(ax, note, (0, 1), (0, 4), xycoords="axes fraction", va="bottom", color=MUTED)
    ax.set_xlabel(x, fontsize=9, **literal(x))
    ax.set_ylabel(y, fontsize=9, **literal(y))
    ax.tick_params(labelsize=SMALL)
    for side, spine in ax.spines.items():
        spine.set_visible(side in spines)
    return ax
