"""The plots of one clustering: what each is drawn from, and when it applies."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from mixdist.algorithms.fit import Fit
from mixdist.algorithms.hclust import Tree
from mixdist.diagnostics.examination import RESAMPLED_ROWS, Examination
from mixdist.diagnostics.silhouette import row_widths
from mixdist.diagnostics.sketch import MAPPED_ROWS, Sketch
from mixdist.report.gallery import Kind, chosen, one
from mixdist.report.highlights import with_mean_texts
from mixdist.report.measure_gallery import MeasureGallery
from mixdist.report.plots.canvas import Canvas
from mixdist.report.plots.criteria import plot_criterion
from mixdist.report.plots.dendrogram import plot_dendrogram
from mixdist.report.plots.layers import plot_layers
from mixdist.report.plots.profile import plot_profile
from mixdist.report.plots.scatter import plot_map
from mixdist.report.plots.silhouette import plot_silhouette

_MOST_CLUSTERS = 12
_BASELINE = "_shuffled"


@dataclass(frozen=True, eq=False)
class FitGallery:
    """Turns a fit into the plain tables that the plots take."""

    examination: Examination
    profile: pd.DataFrame
    columns: pd.DataFrame
    labels: pd.Series
    criteria: pd.DataFrame | None
    measure: MeasureGallery | None

    @property
    def kinds(self) -> dict[str, Kind]:
        """Each kind, with what stands in its way."""
        fit, details = self._fit, self._fit.found.details
        if self.measure:
            of_measure = self.measure.ranked(self.examination.separation["share"]).kinds
        else:
            absent = Kind(self._profile, obstacle="no measure took part")
            of_measure = {"levels": absent, "spacing": absent}
        alone = "there is only one distinct row" if len(fit.problem) == 1 else ""
        no_widths = "" if (fit.sizes > 0).sum() > 1 else "there is only one cluster"
        no_choice = "only one k was tried" if self.criteria is None else ""
        has_tree = "tree" in details and isinstance(fit.detail("tree"), Tree)
        no_tree = alone if has_tree else 'it needs algorithm="hclust"'
        no_layers = "" if fit.algorithm.name == "mic2mac" else 'it needs algorithm="mic2mac"'
        return {
            "profile": Kind(self._profile, ("columns", "clusters")),
            "silhouette": Kind(self._silhouette, obstacle=no_widths),
            "k": Kind(self._k, ("criterion",), no_choice),
            "map": Kind(self._map, obstacle=alone),
            **of_measure,
            "dendrogram": Kind(self._dendrogram, obstacle=no_tree),
            "layers": Kind(self._layers, obstacle=no_layers),
        }

    @property
    def criterion_names(self) -> list[str]:
        """The criteria for k, the deciding one first and the objective last."""
        names = [] if self.criteria is None else list(self.criteria.columns)
        own = [name for name in names if not name.endswith(_BASELINE)]
        return sorted(own, key=lambda name: name == "objective")

    @property
    def _fit(self) -> Fit:
        return self.examination.fit

    @property
    def _distance(self) -> str:
        measure = self._fit.problem.measure
        return self._fit.geometry.name or (repr(measure.method) if measure else "")

    def _profile(
        self, canvas: Canvas, columns: Any = None, clusters: Any = None, page: float = 10
    ) -> Axes:
        fit, shares = self._fit, self.examination.separation["share"]
        names = None if columns is None else chosen(columns, shares.index, "column")
        if clusters is None:
            clusters = range(min(fit.k, _MOST_CLUSTERS))
        numbers = chosen(clusters, range(fit.k), "cluster")
        profile = with_mean_texts(self.profile, fit.problem.table.schema)
        sizes = pd.Series(fit.sizes)
        scales = self.columns["levels"]
        return plot_profile(canvas, profile, scales, shares, sizes, names, numbers, page)

    def _silhouette(self, canvas: Canvas) -> Axes:
        fit, seed, means = self._fit, self.examination.seed, self.examination.widths
        note = f"Distances are those of {self._distance}."
        if means.is_estimate:
            widths = Sketch.of(fit, RESAMPLED_ROWS, seed).widths()
            note += f" Estimated from a sample of {len(widths):,} rows."
        else:
            weights = fit.problem.table.weights
            columns = {"width": row_widths(fit, seed)[0], "cluster": fit.labels, "weight": weights}
            widths = pd.DataFrame(columns)[(weights > 0) & (fit.labels >= 0)]
        clusters = pd.DataFrame({"size": fit.sizes, "mean": means.by_cluster})
        return plot_silhouette(canvas, widths, clusters, means.overall, note)

    def _k(self, canvas: Canvas, criterion: Any = None) -> Axes:
        assert self.criteria is not None
        names = self.criterion_names
        name = names[0] if criterion is None else one(criterion, names, "criterion")
        baseline = self.criteria.get(name + _BASELINE)
        return plot_criterion(canvas, self.criteria[name], baseline, self._fit.k, name == names[0])

    def _map(self, canvas: Canvas) -> Axes:
        scaling = Sketch.of(self._fit, MAPPED_ROWS, self.examination.seed).scaling()
        return plot_map(canvas, scaling, self._distance)

    def _dendrogram(self, canvas: Canvas) -> Axes:
        tree = self._fit.detail("tree")
        return plot_dendrogram(canvas, tree.linkage, tree.leaves, self.labels, tree.weights)

    def _layers(self, canvas: Canvas) -> Axes:
        weights = self._fit.problem.table.weights
        return plot_layers(canvas, self._fit.detail("layers"), self.labels, weights)
