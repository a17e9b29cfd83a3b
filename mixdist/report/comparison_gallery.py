"""The plots of a comparison."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mixdist.report.gallery import PlotKind, select_one
from mixdist.report.plots.canvas import Canvas
from mixdist.report.plots.heatmap import plot_heatmap
from mixdist.report.plots.scores import plot_scores
from mixdist.stats.sample_sizes import CORRELATED_ROWS

_WITH_CLASSES = "Agreement with the known classes"
_SCORES = {  # each one's title and quantity
    "ari": (_WITH_CLASSES, "Adjusted Rand index"),
    "ca": (_WITH_CLASSES, "Clustering accuracy"),
    "nmi": (_WITH_CLASSES, "Normalized mutual information"),
    "fit": ("Fit", "Leave-one-out log-likelihood gain (bits per row)"),
    "stability": ("Stability", "Mean bootstrap Jaccard"),
}


@dataclass(frozen=True, eq=False)
class ComparisonGallery:
    """The plots of a comparison. `agreement` and `correlation` are computed only if drawn."""

    table: pd.DataFrame
    agreement: Callable[[], pd.DataFrame]
    correlation: Callable[[], pd.DataFrame]

    @property
    def kinds(self) -> dict[str, PlotKind]:
        """Each kind of plot, by name."""
        alone = "only one clustering ran" if len(self._ran) < 2 else ""
        few = "fewer than two measures ran" if self._ran["measure"].nunique() < 2 else ""
        return {
            "scores": PlotKind(self._scores, ("score",)),
            "agreement": PlotKind(self._agreement, obstacle=alone),
            "correlation": PlotKind(self._correlation, obstacle=few),
        }

    @property
    def _ran(self) -> pd.DataFrame:
        return self.table[self.table["reason"] == ""]

    def _scores(self, canvas: Canvas, score: Any = None) -> Axes:
        ran, known = self._ran, [name for name in _SCORES if name in self.table]
        first = known[0] if score is None else select_one(score, known, "score")
        title, quantity = _SCORES[first]
        varying = ["measure", "algorithm"] if ran["algorithm"].nunique() > 1 else ["measure"]
        names = [_name(tuple(key)) for key in ran[varying].to_numpy()]
        if ran["measure"].isna().all():
            names = ran["algorithm"].tolist()
        ran = ran.assign(name=names)
        notes = ["Higher is better."]
        if len(ran) < len(self.table):
            notes.append(f"{len(self.table) - len(ran)} of {len(self.table)} did not run.")
        if len(varying) == 1:
            title += f" under {ran['algorithm'].iloc[0]}"

        if ran["k"].nunique() > 1:
            by_k = ran.pivot(index="name", columns="k", values=first)
            by_k = by_k.loc[by_k.mean(axis=1).sort_values(ascending=False, kind="stable").index]
            return plot_heatmap(canvas, by_k, title, quantity, " ".join(notes))
        scores = [first]
        if score is None and first == "ari":
            scores, quantity = ["ca", "ari", "nmi"], "Score"
            notes.insert(0, "In order of ARI.")
        ran = ran.sort_values(first, ascending=False, kind="stable").set_index("name")
        sds = ran.reindex(columns=[f"{name}_sd" for name in scores]).set_axis(scores, axis=1)
        if (sds > 1e-9).any(axis=None):
            notes.append("Error bars are one standard deviation over the runs.")
        title += f", k = {ran['k'].iloc[0]}"
        return plot_scores(canvas, ran[scores], sds, title, quantity, " ".join(notes))

    def _agreement(self, canvas: Canvas) -> Axes:
        table = self.agreement()
        if "k" in table.index.names:  # partitions of one k go together
            order = table.index.get_level_values("k").to_numpy().argsort(stable=True)
            table = table.iloc[order, order]
        names = [_name(key if isinstance(key, tuple) else (key,)) for key in table.index]
        table = pd.DataFrame(table.to_numpy(), names, names)
        note = "1 means identical partitions; 0 is expected by chance."
        title = "Agreement between partitions"
        return plot_heatmap(canvas, table, title, "Adjusted Rand index", note, (0, 1))

    def _correlation(self, canvas: Canvas) -> Axes:
        table, title = self.correlation(), "Correlation between the measures"
        least = np.fmin.reduce(table.to_numpy(), axis=None, initial=0.9)
        limits = (-1 if least < 0 else np.floor(10 * least) / 10, 1)  # they are often all high
        note = f"Computed on the pairwise distances of at most {CORRELATED_ROWS} rows."
        return plot_heatmap(canvas, table, title, "Spearman's correlation", note, limits)


def _name(key: tuple[Any, ...]) -> str:
    parts = [part if isinstance(part, str) else f"k = {part}" for part in key if not pd.isna(part)]
    return ", ".join(parts) or "(no measure)"
