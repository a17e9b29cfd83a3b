"""The two-dimensional map of the rows."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from mixdist.diagnostics.cluster_map import ClusterMap
from mixdist.report.formats import percent
from mixdist.report.plots import colors
from mixdist.report.plots.canvas import WIDTH, Canvas, finish, legend_outside, write

_MOST_IN_LEGEND = 16


def plot_map(canvas: Canvas, layout: ClusterMap, distance: str) -> Axes:
    """Plot the rows' MDS coordinates. Both axes have one scale, so distances are not distorted."""
    ax, points = canvas(WIDTH, 5.4), layout.points
    usual = float(np.clip(9000 / len(points), 12, 40))
    areas = (usual * points["weight"] / points["weight"].median()).clip(usual / 3, usual * 12)
    clusters = np.unique(points["cluster"]).tolist()
    handles = []
    for cluster in clusters:
        own, color = points[points["cluster"] == cluster], colors.color(cluster)
        shape = colors.marker(cluster)
        ax.scatter(own["x"], own["y"], areas[own.index], color, marker=shape, alpha=0.7, lw=0)
        handles.append(Line2D([], [], color=color, marker=shape, linestyle=""))
    _number_clusters(ax, points, 11 if len(clusters) <= _MOST_IN_LEGEND else 8)
    if len(clusters) <= _MOST_IN_LEGEND:
        legend_outside(ax, handles, list(map(str, clusters)), title="Cluster", title_fontsize=9)
    ax.set_aspect("equal", adjustable="datalim")

    rows = f"all {len(points):,}"
    if len(points) < layout.rows:
        rows = f"a sample of {len(points):,} of the {layout.rows:,}"
    note = (
        f"Classical MDS of {rows} distinct rows, under {distance}. "
        f"The two axes show {percent(sum(layout.shares))} of the variation."
    )
    if areas.max() > 1.5 * areas.min():
        note += " Larger marks stand for more rows."
    x, y = (f"Axis {axis} ({percent(share)})" for axis, share in enumerate(layout.shares, 1))
    return finish(ax, "Map of the rows", note, x=x, y=y, margin=1.2)


def _number_clusters(ax: Axes, points: pd.DataFrame, size: float) -> None:
    """Write each cluster's number at its mean, unless that of a larger cluster is there."""
    halo = [withStroke(linewidth=2.5, foreground="white")]
    near = np.ptp(points[["x", "y"]].to_numpy(), axis=0).max() * size / 240
    taken: list[tuple[float, float]] = []
    for cluster, own in points.groupby("cluster"):
        x, y = np.average(own[["x", "y"]], axis=0, weights=own["weight"])
        if all(math.dist((x, y), other) > near for other in taken):
            taken.append((x, y))
            shift = (0, 9 if len(own) < 5 else 0)  # it must not hide a cluster of a few points
            style = {"ha": "center", "color": "black", "fontsize": size, "path_effects": halo}
            write(ax, str(cluster), (x, y), shift, **style)
