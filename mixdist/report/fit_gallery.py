"""The plots of one clustering: what each is drawn from, and when it applies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from mixdist.arrays import Floats
from mixdist.diagnostics.examination import RESAMPLED_ROWS, Examination
from mixdist.diagnostics.silhouette import row_widths
from mixdist.diagnostics.sketch import MAPPED_ROWS, Sketch
from mixdist.report.gallery import Kind, chosen, one
from mixdist.report.highlights import with_mean_texts, without_thin_bases
from mixdist.report.measure_gallery import MeasureGallery
from mixdist.report.plots.canvas import Canvas
from mixdist.report.plots.criteria import plot_criterion
from mixdist.report.plots.dendrogram import plot_dendrogram
from mixdist.report.plots.layers import plot_layers
from mixdist.report.plots.profile import plot_profile
from mixdist.report.plots.scatter import plot_map
from mixdist.report.plots.silhouette import plot_silhouette
from mixdist.table.schema import Schema

_MOST_CLUSTERS = 12
_ALONE = "there is only one distinct row"
_BASELINE = "_shuffled"


@dataclass(frozen=True, eq=False)
class TableGallery:
    """The plots that need only a result's tables, as a saved result still has them."""

    schema: Schema
    sizes: pd.Series
    profile: pd.DataFrame
    shares: pd.Series
    columns: pd.DataFrame
    labels: pd.Series | None
    weights: Floats
    criteria: pd.DataFrame | None
    details: Mapping[str, Any]
    measure: MeasureGallery | None

    @property
    def kinds(self) -> dict[str, Kind]:
        """Each kind, with what stands in its way."""
        if self.measure:
            of_measure = self.measure.ranked(self.shares).kinds
        else:
            absent = Kind(self._profile, obstacle="no measure took part")
            of_measure = {"levels": absent, "spacing": absent}
        no_rows = Kind(self._profile, obstacle="a saved result does not hold the rows")
        no_choice = "only one k was tried" if self.criteria is None else ""
        no_tree = 'it needs algorithm="hclust"'
        if "tree" in self.details:
            no_tree = "" if len(self.details["tree"].linkage) else _ALONE
        no_layers = "" if "layers" in self.details else 'it needs algorithm="mic2mac"'
        return {
            "profile": Kind(self._profile, ("columns", "clusters")),
            "silhouette": no_rows,
            "k": Kind(self._k, ("criterion",), no_choice),
            "map": no_rows,
            **of_measure,
            "dendrogram": Kind(self._dendrogram, obstacle=no_tree),
            "layers": Kind(self._layers, obstacle=no_layers),
        }

    @property
    def shown_profile(self) -> pd.DataFrame:
        """The profile as plots and reports show it."""
        return with_mean_texts(without_thin_bases(self.profile, self.sizes), self.schema)

    @property
    def criterion_names(self) -> list[str]:
        """The criteria for k, the deciding one first and the objective last."""
        names = [] if self.criteria is None else list(self.criteria.columns)
        return [name for name in names if not name.endswith(_BASELINE)]

    def _profile(
        self, canvas: Canvas, columns: Any = None, clusters: Any = None, page: float = 10
    ) -> Axes:
        names = None if columns is None else chosen(columns, self.shares.index, "column")
        if clusters is None:
            clusters = range(min(len(self.sizes), _MOST_CLUSTERS))
        numbers = chosen(clusters, range(len(self.sizes)), "cluster")
        profile, scales = self.shown_profile, self.columns["levels"]
        return plot_profile(canvas, profile, scales, self.shares, self.sizes, names, numbers, page)

    def _k(self, canvas: Canvas, criterion: Any = None) -> Axes:
        assert self.criteria is not None
        names = self.criterion_names
        name = names[0] if criterion is None else one(criterion, names, "criterion")
        baseline = self.criteria.get(name + _BASELINE)
        return plot_criterion(
            canvas, self.criteria[name], baseline, len(self.sizes), name == names[0]
        )

    def _dendrogram(self, canvas: Canvas) -> Axes:
        assert self.labels is not None
        tree = self.details["tree"]
        return plot_dendrogram(canvas, tree.linkage, tree.leaves, self.labels, tree.weights)

    def _layers(self, canvas: Canvas) -> Axes:
        assert self.labels is not None
        return plot_layers(canvas, self.details["layers"], self.labels, self.weights)


@dataclass(frozen=True, eq=False)
class FitGallery(TableGallery):
    """Those, and the plots that go back to the rows."""

    examination: Examination

    @property
    def kinds(self) -> dict[str, Kind]:
        no_widths = "" if (self.sizes > 0).sum() > 1 else "there is only one cluster"
        alone = _ALONE if len(self.examination.fit.problem) == 1 else ""
        return super().kinds | {
            "silhouette": Kind(self._silhouette, obstacle=no_widths),
            "map": Kind(self._map, obstacle=alone),
        }

    @property
    def _distance(self) -> str:
        fit = self.examination.fit
        return fit.geometry.name or (
            repr(fit.problem.measure.method) if fit.problem.measure else ""
        )

    def _silhouette(self, canvas: Canvas) -> Axes:
        fit, seed, means = self.examination.fit, self.examination.seed, self.examination.widths
        note = f"Distances are those of {self._distance}."
        if means.is_estimate:
            widths = Sketch.of(fit, RESAMPLED_ROWS, seed).widths()
            note += f" Estimated from a sample of {len(widths):,} rows."
        else:
            columns = {
                "width": row_widths(fit.without_excluded(), seed)[0],
                "cluster": fit.labels,
                "weight": self.weights,
            }
            widths = pd.DataFrame(columns)[fit.labels >= 0]
        clusters = pd.DataFrame({"size": fit.sizes, "mean": means.by_cluster})
        return plot_silhouette(canvas, widths, clusters, means.overall, note)

    def _map(self, canvas: Canvas) -> Axes:
        scaling = Sketch.of(self.examination.fit, MAPPED_ROWS, self.examination.seed).scaling()
        return plot_map(canvas, scaling, self._distance)
