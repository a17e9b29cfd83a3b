"""Mic2Mac's layers, as bands in which each group lies under the one that absorbed it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from mixdist.arrays import Floats
from mixdist.errors import counted
from mixdist.report.plots import colors
from mixdist.report.plots.canvas import WIDTH, Canvas, finish, name_rows, write

_MOST_DIVIDED = 400
_MOST_BANDS = 24


def plot_layers(canvas: Canvas, layers: pd.DataFrame, labels: pd.Series, weights: Floats) -> Axes:
    """Plot a band per layer. `layers` (n, depth) has the position of each row's representative."""
    is_fitted = layers.iloc[:, 0].notna().to_numpy()
    lowest = layers.iloc[:, 0][is_fitted].to_numpy(dtype=int)
    _, firsts, distinct = np.unique(lowest, return_index=True, return_inverse=True)
    depth = layers.shape[1]
    bands = np.unique(np.linspace(0, depth - 1, min(depth, _MOST_BANDS)).round().astype(int))
    groups = layers.iloc[np.flatnonzero(is_fitted)[firsts], bands].to_numpy(dtype=int).T
    clusters = labels.fillna(-1).to_numpy(dtype=int)[groups[-1]]
    order = np.lexsort([*groups, clusters])
    groups, clusters = groups[:, order], clusters[order]
    edges = np.append(0, np.bincount(distinct, weights[is_fitted])[order].cumsum())
    edges /= edges[-1]

    ax = canvas(WIDTH, max(1.5 + 0.33 * len(bands), 2.4))
    starts = np.flatnonzero(np.diff(clusters, prepend=-1))
    spans = np.column_stack([edges[starts], np.diff(edges[starts], append=1)]).tolist()
    fills = [colors.color(cluster) for cluster in clusters[starts]]
    names = []
    for line, (layer, own) in enumerate(zip(bands, groups, strict=True)):
        cuts = edges[np.flatnonzero(np.diff(own)) + 1]
        is_divided = len(cuts) < _MOST_DIVIDED
        ax.broken_barh(spans, (line - 0.42, 0.84), facecolors=fills, alpha=1 if is_divided else 0.4)
        if is_divided:
            thickness = float(np.clip(60 / (len(cuts) + 1), 0.25, 1.2))
            ax.vlines(cuts, line - 0.43, line + 0.43, "white", linewidth=thickness)
        names.append(f"{layer}: {counted(len(cuts) + 1, 'group' if layer else 'distinct row')}")
    for (left, length), cluster, fill in zip(spans, clusters[starts], fills, strict=True):
        if length > 0.025:
            place = (left + length / 2, len(bands) - 1)
            write(ax, str(cluster), place, ha="center", color=colors.ink_on(fill))

    ax.set(xlim=(0, 1), ylim=(-0.55, len(bands) - 0.5))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    name_rows(ax, range(len(bands)), names)
    note = "Groups merge upwards, in the color of their last representative's cluster."
    if len(firsts) > _MOST_DIVIDED:
        note += " Pale layers have too many groups to draw."
    if len(bands) < depth:
        note += f" {len(bands)} of {depth} layers are shown."
    title = "Mic2Mac's layers"
    return finish(ax, title, note, x="Share of rows", y="Layer", margin=1.8, spines=["bottom"])
