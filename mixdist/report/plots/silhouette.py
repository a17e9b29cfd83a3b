"""Rousseeuw's silhouette plot."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mixdist.report.formats import amount, decimals
from mixdist.report.plots import colors
from mixdist.report.plots.canvas import MUTED, WIDTH, Canvas, finish, name_rows, room

_MOST_STEPS = 400


def plot_silhouette(
    canvas: Canvas, widths: pd.DataFrame, clusters: pd.DataFrame, overall: float, note: str
) -> Axes:
    """Each row's `width` as a bar as thick as its `weight`, widest first within its `cluster`.

    `clusters` has each one's `size` and `mean`, since the rows may be a sample.
    """
    groups = dict(iter(widths.dropna().groupby("cluster")))
    ax = canvas(WIDTH, float(np.clip(1.2 + 0.21 * len(groups), 4.2, 11)))
    total = widths["weight"].sum()
    padding = total * min(0.02, 0.25 / len(groups))
    line = (total + padding * len(groups)) * 0.11 / max(room(ax)[1] - 1.2, 1)

    top, places, names = 0.0, [-np.inf], []
    for cluster in clusters.index.intersection(list(groups)):
        rows = groups[cluster].sort_values("width", ascending=False)
        values, edges = rows["width"].to_numpy(), np.append(0, rows["weight"].cumsum())
        if len(values) > _MOST_STEPS:  # quantiles look the same, and keep a vector file small
            steps = np.linspace(0, edges[-1], _MOST_STEPS + 1)
            values, edges = values[edges.searchsorted((steps[1:] + steps[:-1]) / 2) - 1], steps
        color = colors.color(cluster)
        ax.stairs(values, top + edges, orientation="horizontal", fill=True, color=color)
        if (middle := top + edges[-1] / 2) - places[-1] >= line:
            places.append(middle)
            size, mean = clusters["size"][cluster], clusters["mean"][cluster]
            names.append(f"{cluster}  (n = {amount(size)}, mean {decimals(mean, 2)})")
        top += edges[-1] + padding

    ax.axvline(0, color=MUTED, linewidth=0.7)
    ax.axvline(overall, color="#222222", linewidth=1, linestyle="--")
    ax.set(xlim=(min(widths["width"].min() - 0.05, -0.1), 1), ylim=(top, -padding))
    name_rows(ax, places[1:], names, most=50)
    note = f"The dashed line is the mean, {decimals(overall)}. {note}".strip()
    x = "Silhouette width"
    return finish(ax, "Silhouettes", note, x=x, y="Cluster", margin=2, spines=["bottom"])
