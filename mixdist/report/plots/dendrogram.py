"""The top of a tree of merges, with the clusters in colour."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mixdist.arrays import Floats, Ints
from mixdist.errors import counted
from mixdist.report.formats import label
from mixdist.report.lettering import shorten
from mixdist.report.plots import colors
from mixdist.report.plots.canvas import (
    MUTED,
    WIDTH,
    Canvas,
    finish,
    inches,
    name_ticks,
    room,
    write,
)

_WHOLE_TREE = 60
_BRANCHES = 36
_LINE = 0.135


def plot_dendrogram(
    canvas: Canvas, linkage: Floats, leaves: pd.Series, labels: pd.Series, weights: Floats
) -> Axes:
    """`leaves` and `labels` give each row's leaf and cluster, and `weights` each leaf's weight."""
    size = len(weights)
    rows = np.flatnonzero(leaves.notna())
    firsts = rows[np.unique(leaves.iloc[rows].to_numpy(dtype=int), return_index=True)[1]]
    clusters, masses = _by_node(linkage, labels.iloc[firsts].to_numpy(dtype=int), weights)
    k = int(clusters.max()) + 1
    wanted = size if size <= _WHOLE_TREE else min(max(_BRANCHES, k), _WHOLE_TREE)
    ax = canvas(WIDTH, max(1.2 + _LINE * wanted, 2.6))
    shown = int(np.clip((room(ax)[1] - 1.15) / _LINE, 2, wanted))

    lowest = 2 * size - shown  # the first node that is drawn as a merge
    tips, waiting = [], [2 * size - 2]
    while waiting:
        if (node := waiting.pop()) < lowest:
            tips.append(node)
        else:
            waiting += sorted(map(int, linkage[node - size, :2]), key=lambda each: masses[each])

    is_crowded = shown < min(2 * k, size)  # then numbers on the branches would collide
    at = {tip: (0.0, float(place)) for place, tip in enumerate(tips)}
    segments, inks = [], []
    for node in range(lowest, 2 * size - 1):
        pair, height = list(map(int, linkage[node - size, :2])), linkage[node - size, 2]
        at[node] = height, (at[pair[0]][1] + at[pair[1]][1]) / 2
        for child in pair:
            segments.append([at[child], (height, at[child][1]), at[node]])
            cluster = int(clusters[child])
            inks.append(colors.color(cluster) if cluster >= 0 else MUTED)
            if cluster >= 0 > clusters[node] and not (is_crowded and size <= child < lowest):
                tag = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": inks[-1], "lw": 0.8}
                place = ((at[child][0] + height) / 2, at[child][1])
                write(ax, str(cluster), place, ha="center", color="black", fontsize=7, bbox=tag)
    ax.add_collection(LineCollection(segments, colors=inks, linewidths=1.3))

    notes = []
    if 1 < k <= shown and k < size:
        ax.axvline(linkage[size - k - 1 : size - k + 1, 2].mean(), color=MUTED, ls="--", lw=0.8)
        notes.append(f"The dashed line cuts the tree into the {k} numbered clusters.")
    if shown < size:
        notes.append(f"Only the last {shown - 1} of {size - 1:,} merges are shown.")
    copies = np.bincount(leaves.iloc[rows].to_numpy(dtype=int))
    names = []
    for tip in tips:
        if tip >= size:
            owner = f"cluster {clusters[tip]} " if is_crowded and clusters[tip] >= 0 else ""
            names.append(f"{owner}({counted(masses[tip], 'row')})")
        else:
            equals = f" ({copies[tip]:,} equal rows)" if copies[tip] > 1 else ""
            names.append(label(leaves.index[firsts[tip]]) + equals)
    name_ticks(ax.yaxis, range(shown), names, most=30)
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(0, 1.03 * linkage[:, 2].max() or 1), ylim=(shown - 0.3, -0.7))
    margin = max(inches(shorten(name, 30)) for name in names) + 0.2
    x = "Height of merge"
    return finish(ax, "Dendrogram", " ".join(notes), x=x, margin=margin, spines=["bottom"])


def _by_node(linkage: Floats, clusters: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Each node's cluster, or -1 above the cut, and its weight."""
    owners, masses = clusters.tolist(), weights.tolist()
    for left, right in linkage[:, :2].astype(int).tolist():
        owners.append(owners[left] if owners[left] == owners[right] else -1)
        masses.append(masses[left] + masses[right])
    return np.array(owners), np.array(masses)
