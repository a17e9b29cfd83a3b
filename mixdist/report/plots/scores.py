"""The scores of a comparison."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from mixdist.report.plots import colors
from mixdist.report.plots.canvas import WIDTH, Canvas, finish, legend_outside, name_rows


def plot_scores(
    canvas: Canvas, means: pd.DataFrame, sds: pd.DataFrame, title: str, x: str, note: str
) -> Axes:
    """Plot `means` (methods, scores) as a dot plot, with error bars of `sds` either way."""
    ax = canvas(WIDTH, max(1.3 + len(means) * (0.17 + 0.05 * means.shape[1]), 2.2))
    lines = np.arange(len(means))
    handles: list[Artist] = []
    for number, score in enumerate(means):
        places = lines + 0.22 * (number - (means.shape[1] - 1) / 2)
        color, sd = colors.color(number), sds[score].fillna(0).to_numpy()
        ax.hlines(places, means[score] - sd, means[score] + sd, color, linewidth=1.2)
        handles += ax.plot(means[score], places, colors.marker(number), color=color, markersize=5)
    for line in lines[::2]:
        ax.axhspan(line - 0.5, line + 0.5, color="#888888", alpha=0.08, linewidth=0, zorder=0)
    if len(handles) > 1:
        legend_outside(ax, handles, [str(score).upper() for score in means])
    ax.set_ylim(len(means) - 0.5, -0.5)
    margin = name_rows(ax, lines.tolist(), list(means.index), most=40) + 0.3
    return finish(ax, title, note, x=x, margin=margin, spines=["bottom"])
