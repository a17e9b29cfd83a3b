"""Cluster profiles: for each column, a bar for each cluster and one for the whole table."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from mixdist.arrays import Floats
from mixdist.errors import counted
from mixdist.report.captions import abridged
from mixdist.report.formats import label, percent
from mixdist.report.lettering import shorten
from mixdist.report.plots import colors
from mixdist.report.plots.canvas import (
    MUTED,
    SMALL,
    WIDTH,
    Canvas,
    characters,
    finish,
    inches,
    legend,
    name_ticks,
    room,
    write,
)

_LINE = 0.175  # inches
_FRAME = 0.75  # inches for the title and the note
_MARGIN = 0.9  # inches for the bars' labels
_MOST_STEPS = 30  # the levels of a longer ordinal scale are grouped
_MOST_KEYED = 11  # the key of a longer one names only some levels
_SWATCH = 0.3  # inches for a colour in the key


@dataclass(frozen=True, eq=False)
class _Stack:
    """A categorical column's stacked bars: one for each cluster, and the last for all rows.

    `shares` is (bars, levels), `starts` (bars,) has the left ends, and the key names those `keyed`.
    """

    names: list[str]
    fills: list[Any]
    shares: Floats
    starts: Floats
    keyed: list[int]

    def key(self, space: float) -> tuple[list[str], int]:
        """The names in the key, and how many go side by side."""
        names = [shorten(self.names[a], characters(space / 2 - _SWATCH)) for a in self.keyed]
        for lines in range(1, len(names)):
            groups = np.array_split([inches(name) for name in names], -(-len(names) // lines))
            if sum(group.max() + _SWATCH for group in groups) <= space:
                return names, len(groups)
        return names, 1

    def key_lines(self, space: float) -> int:
        names, across = self.key(space)
        return -(-len(names) // across)


def plot_profile(
    canvas: Canvas,
    profile: pd.DataFrame,
    scales: pd.Series,
    captions: Mapping[Hashable, str],
    separation: pd.Series,
    sizes: pd.Series,
    columns: Sequence[Hashable] | None,
    clusters: Sequence[int],
    page: float,
) -> Axes:
    """Draw the given `columns`, or as many of the most separating as fit in `page` inches.

    `profile` is the profile table with its `mean` and `overall` also in words, as `mean_text` and
    `overall_text`. `scales` has each column's levels, including those that never occur.
    """
    shares, levels = separation.to_dict(), scales.to_dict()
    names = list(columns or sorted(shares, key=lambda name: -shares[name])[:15])
    groups: dict[Any, pd.DataFrame] = dict(iter(profile.groupby("column", sort=False)))
    stacks = {name: _stack(groups[name], levels[name], clusters) for name in names}

    def heights(space: float) -> Floats:
        keys = [stack.key_lines(space) if stack else 0 for stack in stacks.values()]
        return np.array([0.9 * key + len(clusters) + 2.8 for key in keys])

    def fitting(space: float, high: float) -> int:
        fit = heights(space).cumsum() * _LINE + _FRAME <= high
        return len(names) if columns else max(int(fit.sum()), 1)

    wanted = heights(WIDTH - _MARGIN)[: fitting(WIDTH - _MARGIN, page)]
    ax = canvas(WIDTH, wanted.sum() * _LINE + _FRAME)
    space, high = room(ax)[0] - _MARGIN, room(ax)[1]
    names = names[: fitting(space, high + 0.05)]
    ends = heights(space)[: len(names)].cumsum()
    size = SMALL * float(np.clip((high - _FRAME) / ends[-1] / _LINE, 0.5, 1))

    drawn = [stack for name in names if (stack := stacks[name])]
    low = min([-0.5, *(stack.starts.min() for stack in drawn)])
    top = max([0.5, *(stack.starts.max() + 1 for stack in drawn)])
    ax.set(xlim=(low - 0.01, top + 0.01), ylim=(ends[-1], 0), xticks=[])
    effects = profile.loc[profile["mean"].notna() & profile["cluster"].isin(clusters)]
    reach = np.abs(effects.loc[effects["column"].isin(names), "effect"]).to_numpy().max(initial=1)

    aside = inches("0.5% of separation", size) * bool(separation.any())
    titles = abridged(captions, characters(space - aside - 0.1, size * 1.15))
    places: list[float] = []
    for name, start, end in zip(names, [0, *ends], ends, strict=False):
        lines = end - len(clusters) - 0.5 + np.arange(len(clusters) + 1)
        places += lines.tolist()
        _heading(ax, titles[name], shares[name] if separation.any() else np.nan, start, size)
        if stack := stacks[name]:
            _draw_stack(ax, stack, lines, space / (top - low), size)
            _draw_key(ax, stack, start + 1.75, space, size)
        else:
            means = groups[name].set_index("cluster").loc[list(clusters)]
            _draw_means(ax, means, lines, reach, size)
        if groups[name]["kind"].iloc[0] != "nominal":
            ax.vlines(0, lines[0] - 0.6, lines[-1] + 0.6, MUTED, linewidth=0.7, zorder=0.5)

    kinds = {groups[name]["kind"].iloc[0] for name in names}
    note = _note(kinds, len(names), len(shares), bool(columns), len(clusters), len(sizes))
    finish(ax, "Cluster profiles", note, margin=_MARGIN, spines=())
    parts = sizes / sizes.sum()
    bars = [f"{j} ({percent(parts[j], int(not 0.01 <= parts[j] <= 0.99))})" for j in clusters]
    bars.append("all")
    name_ticks(ax.yaxis, places, bars * len(names), fontsize=size)
    ax.tick_params(length=0)
    ax.set_ylabel("Cluster (share of rows)", fontsize=9)
    ax.grid(False)
    return ax


def _stack(lines: pd.DataFrame, scale: list[Any], clusters: Sequence[int]) -> _Stack | None:
    kind = lines["kind"].iloc[0]
    if kind == "numeric":
        return None
    first = lines[lines["cluster"] == clusters[0]]
    by_cluster = lines["share"].to_numpy().reshape(-1, len(first))[list(clusters)]
    shares = np.nan_to_num(np.vstack([by_cluster, first["overall"]]))
    if kind == "nominal":
        return _nominal(list(map(label, first["level"])), shares)
    rank = {level: place for place, level in enumerate(scale)}
    places = np.array([rank[level] for level in first["level"]]) - (len(scale) - 1) / 2
    return _ordinal(list(map(label, first["level"])), shares, places / max(len(scale) / 2, 1))


def _nominal(names: list[str], shares: Floats) -> _Stack:
    """Nominal bars. If colours run out, the levels rarest in every bar share one grey segment."""
    fills = colors.LEVELS[: len(names)]
    if len(names) > len(fills):
        kept = np.sort(np.argsort(-shares.max(axis=0), stable=True)[: len(fills)])
        rest = np.delete(shares, kept, axis=1)
        names = [*(names[a] for a in kept), f"({counted(rest.shape[1], 'other level')})"]
        shares, fills = np.column_stack([shares[:, kept], rest.sum(axis=1)]), [*fills, "#dddddd"]
    return _Stack(names, fills, shares, np.full(len(shares), -0.5), list(range(len(names))))


def _ordinal(names: list[str], shares: Floats, places: Floats) -> _Stack:
    """Diverging bars. `places` run from -1 to 1; a middle level lies half on each side of 0."""
    starts = -shares @ ((1 - np.sign(places)) / 2)
    if len(names) > _MOST_STEPS:
        runs = np.array_split(np.arange(len(names)), _MOST_KEYED - 1)
        names = [f"{names[run[0]]} to {names[run[-1]]}" for run in runs]
        shares = np.column_stack([shares[:, run].sum(axis=1) for run in runs])
        places = np.array([places[run].mean() for run in runs])
    keyed = np.linspace(0, len(names) - 1, len(names) if len(names) <= _MOST_KEYED else 6)
    fills = [colors.DIVERGING(0.5 + place / 2) for place in places]
    return _Stack(names, fills, shares, starts, keyed.round().astype(int).tolist())


def _heading(ax: Axes, title: str, share: float, top: float, size: float) -> None:
    edge = ax.get_yaxis_transform()
    aside = "" if np.isnan(share) else f"{percent(share, int(share < 0.01))} of separation"
    ax.axhline(top + 0.45, color="#dddddd", linewidth=0.6)
    write(ax, title, (0, top + 1.2), xycoords=edge, fontsize=size * 1.15)
    write(ax, aside, (1, top + 1.2), xycoords=edge, fontsize=size, ha="right", color=MUTED)


def _draw_stack(ax: Axes, stack: _Stack, lines: Floats, whole: float, size: float) -> None:
    """Draw the bars with their percentages. A bar of 100% is `whole` inches long."""
    lefts = stack.starts[:, None] + stack.shares.cumsum(axis=1) - stack.shares
    for fill, left, shares in zip(stack.fills, lefts.T, stack.shares.T, strict=True):
        ax.barh(lines, shares, 0.86, left, color=fill, edgecolor="white", linewidth=0.4)
        for line, middle, share in zip(lines, left + shares / 2, shares, strict=True):
            if share * whole >= inches("100", size):
                style = {"ha": "center", "fontsize": size * 0.85, "color": colors.ink_on(fill)}
                write(ax, f"{100 * share:.0f}", (middle, line), (0, -0.5), **style)


def _draw_key(ax: Axes, stack: _Stack, top: float, space: float, size: float) -> None:
    names, across = stack.key(space)
    key = legend(
        ax,
        [Patch(facecolor=stack.fills[a]) for a in stack.keyed],
        names,
        loc="upper left",
        bbox_to_anchor=(0, top),
        bbox_transform=ax.get_yaxis_transform(),
        ncols=across,
        fontsize=size,
        handlelength=0.9,
        columnspacing=1.1,
        labelspacing=0.3,
        borderpad=0,
        borderaxespad=0,
    )
    ax.add_artist(key).set_in_layout(False)


def _draw_means(ax: Axes, means: pd.DataFrame, lines: Floats, reach: float, size: float) -> None:
    """Draw each cluster's effect as a bar, with its mean written on the other side of 0."""
    effects = means["effect"].to_numpy()
    ax.barh(lines[:-1], np.nan_to_num(effects) / reach / 2, 0.6, color="#778899")
    for line, effect, mean in zip(lines, effects, means["mean_text"], strict=False):
        text = "too few values" if np.isnan(effect) else f"{mean} ({effect:+z.1f} SD)"
        shift, side = (-4, "right") if effect > 0 else (4, "left")
        write(ax, text, (0, line), (shift, 0), ha=side, fontsize=size)
    write(ax, means["overall_text"].iloc[0], (0, lines[-1]), (4, 0), fontsize=size)


def _note(kinds: set[str], shown: int, columns: int, chosen: bool, bars: int, k: int) -> str:
    parts = []
    if shown < columns and not chosen:
        parts.append(f"The {shown} most separating of {columns:,} columns.")
    if bars < k:
        parts.append(f"{bars} of {k:,} clusters.")
    if kinds - {"numeric"}:
        centered = ", ordered levels centered on mid-scale" if "ordinal" in kinds else ""
        parts.append(f"Percent at each level{centered}.")
    if "numeric" in kinds:
        parts.append("Means against the overall mean.")
    return " ".join(parts)
