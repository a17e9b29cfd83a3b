"""The plots of one clustering: what each is drawn from, and when it applies."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mixdist.algorithms.hclust import Tree
from mixdist.arrays import Floats
from mixdist.diagnostics.cluster_map import ClusterMap
from mixdist.diagnostics.geometry import Geometry
from mixdist.diagnostics.suite import Diagnostics
from mixdist.encoding.encoder import Encoder
from mixdist.fitting.fit import Fit
from mixdist.fitting.method import Method
from mixdist.report.captions import captions
from mixdist.report.formats import label
from mixdist.report.gallery import PlotKind, select, select_one
from mixdist.report.highlights import with_mean_texts, without_sparse_estimates
from mixdist.report.measure_gallery import MeasureGallery
from mixdist.report.plots.canvas import Canvas
from mixdist.report.plots.criteria import plot_criterion
from mixdist.report.plots.dendrogram import plot_dendrogram
from mixdist.report.plots.items import plot_items
from mixdist.report.plots.layers import plot_layers
from mixdist.report.plots.profile import plot_profile
from mixdist.report.plots.scatter import plot_map
from mixdist.report.plots.silhouette import plot_silhouette
from mixdist.table.schema import Schema

_MOST_PROFILED = 12
_ALONE = "there is only one distinct row"
_BASELINE = "_shuffled"
PLOTTED_DETAILS = {"tree", "layers"}


@dataclass(frozen=True, eq=False)
class FitGallery:
    """The plots that one clustering offers, with the tables that they are drawn from.

    `diagnostics` is None for a saved result, which then lacks the plots that need the rows.
    `estimates` gives the details of a latent class model, which are worked out only if drawn.
    """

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
    diagnostics: Diagnostics | None
    encoder: Encoder
    estimates: Callable[[], Mapping[str, Any]] | None

    @property
    def kinds(self) -> dict[str, PlotKind]:
        """Each kind of plot, by name."""
        if self.measure:
            of_measure = self.measure.ranked(self.shares).kinds
        else:
            absent = PlotKind(self._profile, obstacle="the algorithm used no measure")
            of_measure = {"levels": absent, "spacing": absent}
        no_widths = no_map = "a saved result does not hold the rows"
        if self.diagnostics:
            no_widths = "" if (self.sizes > 0).sum() > 1 else "there is only one cluster"
            no_map = _ALONE if len(self.diagnostics.fit.problem) == 1 else ""
        no_choice = "only one k was tried" if self.criteria is None else ""
        no_tree = 'it needs algorithm="hclust"'
        if isinstance(tree := self.details.get("tree"), Tree):
            no_tree = "" if len(tree.linkage) else _ALONE
        layers = self.details.get("layers")
        has_layers = isinstance(layers, pd.DataFrame) and layers.columns.name == "layer"
        no_layers = "" if has_layers else 'it needs algorithm="mic2mac"'
        no_items = "" if self.encoder.categorical else "no column is categorical"
        if self.estimates is None:
            no_items = "it needs the estimates of a latent class model"
        return {
            "profile": PlotKind(self._profile, ("columns", "clusters")),
            "items": PlotKind(self._items, ("columns", "clusters"), no_items),
            "silhouette": PlotKind(self._silhouette, obstacle=no_widths),
            "k": PlotKind(self._k, ("criterion",), no_choice),
            "map": PlotKind(self._map, obstacle=no_map),
            **of_measure,
            "dendrogram": PlotKind(self._dendrogram, obstacle=no_tree),
            "layers": PlotKind(self._layers, obstacle=no_layers),
        }

    @property
    def shown_profile(self) -> pd.DataFrame:
        """The profile as plots and reports show it."""
        return with_mean_texts(without_sparse_estimates(self.profile, self.sizes), self.schema)

    @property
    def criterion_names(self) -> list[str]:
        """The criteria for k, the deciding one first and the objective last."""
        names = [] if self.criteria is None else list(self.criteria.columns)
        return [name for name in names if not name.endswith(_BASELINE)]

    def _profile(
        self, canvas: Canvas, columns: Any = None, clusters: Any = None, page: float = 10
    ) -> Axes:
        names = None if columns is None else select(columns, self.shares.index, "column")
        numbers = self._clusters(clusters)
        profile, scales = self.shown_profile, self.columns["levels"]
        texts, shares = captions(self.columns), self.shares
        return plot_profile(
            canvas, profile, scales, texts, shares, self.sizes, names, numbers, page
        )

    def _items(
        self, canvas: Canvas, columns: Any = None, clusters: Any = None, page: float = 10
    ) -> Axes:
        assert self.estimates is not None
        items, first = {}, 1  # the table has the classes' shares first, and then these levels
        for each in self.encoder.categorical:
            levels = each.levels
            names = [label(levels[a]) for a in each.column.display_order(levels)]
            items[each.column.name], first = dict(enumerate(names, first)), first + len(names)
        shares = self.shares.to_dict()
        ranked = sorted(items, key=lambda name: -shares[name])
        if columns is not None:
            ranked, page = select(columns, items, "categorical column"), np.inf
        numbers, details = self._clusters(clusters), self.estimates()
        classes, method = details["classes"], details.get("error_method", "none in this file")
        errors = details.get("standard_errors", classes * np.nan)
        texts = captions(self.columns)
        return plot_items(canvas, classes, errors, method, items, texts, ranked, numbers, page)

    def _clusters(self, given: Any) -> list[int]:
        every = range(len(self.sizes))
        return select(every[:_MOST_PROFILED] if given is None else given, every, "cluster")

    def _k(self, canvas: Canvas, criterion: Any = None) -> Axes:
        assert self.criteria is not None
        names = self.criterion_names
        name = names[0] if criterion is None else select_one(criterion, names, "criterion")
        observed, baseline = self.criteria[name], self.criteria.get(name + _BASELINE)
        return plot_criterion(canvas, observed, baseline, len(self.sizes), name == names[0])

    def _dendrogram(self, canvas: Canvas) -> Axes:
        assert self.labels is not None
        tree = self.details["tree"]
        return plot_dendrogram(canvas, tree.linkage, tree.leaves, self.labels, tree.weights)

    def _layers(self, canvas: Canvas) -> Axes:
        assert self.labels is not None
        return plot_layers(canvas, self.details["layers"], self.labels, self.weights)

    def _silhouette(self, canvas: Canvas) -> Axes:
        assert self.diagnostics is not None
        fit, means = self.diagnostics.fit, self.diagnostics.silhouette
        widths, note = pd.DataFrame(means.rows), f"Distances are those of {_distance(fit)}."
        if means.is_estimate:
            note += f" Estimated from a sample of {len(widths):,} rows."
        clusters = pd.DataFrame({"size": fit.sizes, "mean": means.by_cluster})
        return plot_silhouette(canvas, widths, clusters, means.overall, note)

    def _map(self, canvas: Canvas) -> Axes:
        assert self.diagnostics is not None
        fit = self.diagnostics.fit
        return plot_map(canvas, ClusterMap.of(fit), _distance(fit))


def _distance(fit: Fit) -> str:
    return Geometry.of(fit).name or repr(Method.used_by(fit).measure)
