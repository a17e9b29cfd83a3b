"""A criterion against the number of clusters."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mixdist.fitting.likelihood import INFORMATION_CRITERIA
from mixdist.report.choice_summary import criterion_title
from mixdist.report.plots import colors
from mixdist.report.plots.canvas import MUTED, WIDTH, Canvas, finish, legend_outside


def plot_criterion(
    canvas: Canvas, values: pd.Series, shuffled: pd.Series | None, chosen: int, decides: bool
) -> Axes:
    """Plot a criterion's `values` against k, with its `shuffled` baseline if it has one."""
    ax, name = canvas(WIDTH, 3.2), criterion_title(values.name)
    handles = ax.plot(values.index, values, "o-", color=colors.color(0), markersize=5)
    names = ["observed"]
    if shuffled is not None:
        handles += ax.plot(shuffled.index, shuffled, "s--", color=MUTED, markersize=4, mfc="none")
        names.append("shuffled columns")
    handles.append(ax.axvline(chosen, color=colors.color(1), linewidth=1.5, zorder=0))
    legend_outside(ax, handles, [*names, f"chosen: k = {chosen}"])
    if len(values) <= 20:
        ax.set_xticks(values.index)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    title = f"Choice of k by {name}" if decides else f"The {name} for each k"
    is_loss = values.name in INFORMATION_CRITERIA
    y = f"{name} (lower is better)" if is_loss else name[:1].upper() + name[1:]
    return finish(ax, title, x="Number of clusters, k", y=y)
