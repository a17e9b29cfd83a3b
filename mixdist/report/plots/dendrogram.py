"""The top of a tree of merges, with the clusters in colour."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mixdist.arrays import Floats, Ints
from mixdist.errors import counted
from mixdist.report.formats import label
from mixdist.report.plots import colors
from mixdist.report.plots.canvas import MUTED, WIDTH, Canvas, finish, name_rows, room, write

_WHOLE_TREE = 60  # a tree of up to this many leaves is drawn whole
_BRANCHES = 36  # a larger one is cut to this many, or to one for each cluster
_LINE = 0.135  # inches for each branch


def plot_dendrogram(
    canvas: Canvas, linkage: Floats, leaves: pd.Series, labels: pd.Series, weights: Floats
) -> Axes:
    """Plot the top of the tree that SciPy's `linkage` (m - 1, 4) describes.

    `leaves` and `labels` (n,) give each row's leaf and cluster; `weights` (m,) are the leaves'.
    """
    m = len(weights)
    rows = np.flatnonzero(leaves.notna())
    firsts = rows[np.unique(leaves.iloc[rows].to_numpy(dtype=int), return_index=True)[1]]
    clusters, masses = _by_node(linkage, labels.iloc[firsts].to_numpy(dtype=int), weights)
    k = int(clusters.max()) + 1
    wanted = m if m <= _WHOLE_TREE else min(max(_BRANCHES, k), _WHOLE_TREE)
    ax = canvas(WIDTH, max(1.2 + _LINE * wanted, 2.6))
    shown = int(np.clip((room(ax)[1] - 1.15) / _LINE, 2, wanted))

    lowest = 2 * m - shown  # the first node that is drawn as a merge
    tips, waiting = [], [2 * m - 2]
    while waiting:
        if (node := waiting.pop()) < lowest:
            tips.append(node)
        else:
            waiting += sorted(map(int, linkage[node - m, :2]), key=lambda each: masses[each])

    is_crowded = shown < min(2 * k, m)  # then numbers on the branches would collide
    at = {tip: (0.0, float(place)) for place, tip in enumerate(tips)}
    segments, inks = [], []
    for node in range(lowest, 2 * m - 1):
        pair, height = list(map(int, linkage[node - m, :2])), linkage[node - m, 2]
        at[node] = height, (at[pair[0]][1] + at[pair[1]][1]) / 2
        for child in pair:
            segments.append([at[child], (height, at[child][1]), at[node]])
            cluster = int(clusters[child])
            inks.append(colors.color(cluster) if cluster >= 0 else MUTED)
            if cluster >= 0 > clusters[node] and not (is_crowded and m <= child < lowest):
                tag = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": inks[-1], "lw": 0.8}
                place = ((at[child][0] + height) / 2, at[child][1])
                write(ax, str(cluster), place, ha="center", color="black", fontsize=7, bbox=tag)
    ax.add_collection(LineCollection(segments, colors=inks, linewidths=1.3))

    notes = []
    if 1 < k <= shown and k < m:
        ax.axvline(linkage[m - k - 1 : m - k + 1, 2].mean(), color=MUTED, ls="--", lw=0.8)
        notes.append(f"The dashed line cuts the tree into the {k} numbered clusters.")
    if shown < m:
        notes.append(f"Only the last {shown - 1} of {m - 1:,} merges are shown.")
    n_equal = np.bincount(leaves.iloc[rows].to_numpy(dtype=int))
    names = []
    for tip in tips:
        if tip >= m:
            owner = f"cluster {clusters[tip]} " if is_crowded and clusters[tip] >= 0 else ""
            names.append(f"{owner}({counted(masses[tip], 'row')})")
        else:
            equals = f" ({n_equal[tip]:,} equal rows)" if n_equal[tip] > 1 else ""
            names.append(label(leaves.index[firsts[tip]]) + equals)
    margin = name_rows(ax, range(shown), names, most=30) + 0.2
    ax.set(xlim=(0, 1.03 * linkage[:, 2].max() or 1), ylim=(shown - 0.3, -0.7))
    x = "Height of merge"
    return finish(ax, "Dendrogram", " ".join(notes), x=x, margin=margin, spines=["bottom"])


def _by_node(linkage: Floats, clusters: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Each node's cluster, or -1 above the cut, and its weight."""
    owners, masses = clusters.tolist(), weights.tolist()
    for left, right in linkage[:, :2].astype(int).tolist():
        owners.append(owners[left] if owners[left] == owners[right] else -1)
        masses.append(masses[left] + masses[right])
    return np.array(owners), np.array(masses)
