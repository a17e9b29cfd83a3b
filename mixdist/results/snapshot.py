"""The part of a result that needs no rows, and that a file therefore holds."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixdist.diagnostics.centers import center_table
from mixdist.diagnostics.criteria import criteria_table, search_notes
from mixdist.diagnostics.doubts import doubts
from mixdist.diagnostics.geometry import STAND_IN, Geometry
from mixdist.diagnostics.profile import profile_table
from mixdist.diagnostics.suite import Diagnostics
from mixdist.diagnostics.totals import confusion
from mixdist.errors import counted
from mixdist.fitting.choosing import Choice
from mixdist.fitting.method import alternative_fits
from mixdist.fitting.predictor import Predictor, as_labels
from mixdist.report.captions import mentions
from mixdist.report.document import Document
from mixdist.report.fit_summary import fit_summary, method_title
from mixdist.results.frames import beside, describe_columns
from mixdist.stats.agreement import agreement
from mixdist.table.frames import trimmed
from mixdist.version import __version__


class Snapshot:
    """All that a result can show and predict without going back to the fitted table.

    The snapshot of a new fit works out each part from its diagnostics when that is first read. One
    that is `restored` has every part already, and nothing else. `ClusterResult` documents them.
    """

    def __init__(self, choice: Choice, diagnostics: Diagnostics) -> None:
        fit = self._fit = choice.fit
        self._choice, self._diagnostics, self._table = choice, diagnostics, fit.problem.table
        self.k, self.seed, self.version = fit.k, fit.seed, __version__
        self.objective, self.converged = fit.clustering.objective, fit.clustering.converged
        self.algorithm, self.title = fit.algorithm.name, method_title(fit)
        if choice.alternative is not None:
            self.title += f", alternative {choice.alternative}"
        measure, table = fit.problem.measure, self._table
        self.measure = measure.configured.name if measure else None
        self.learned = (measure, table.schema, table.notes) if measure else None
        self.column_weights, self.row_weights = dict(table.column_weights), table.weights

    @classmethod
    def restored(cls, parts: Mapping[str, Any]) -> "Snapshot":
        """The snapshot with these parts, as a file gave them."""
        snapshot = cls.__new__(cls)
        others = [(cls.restored(each), None) for each in parts["alternatives"]]
        vars(snapshot).update(parts, alternatives=others)
        return snapshot

    @cached_property
    def predictor(self) -> Predictor:
        return self._fit.predictor

    @cached_property
    def alternatives(self) -> list[tuple["Snapshot", Diagnostics | None]]:
        """Each alternative's snapshot and, unless it was restored, its diagnostics."""
        found: list[tuple[Snapshot, Diagnostics | None]] = []
        for place, fit in enumerate(alternative_fits(self._fit)):
            choice = Choice(fit, criterion=self._choice.criterion, alternative=place)
            diagnostics = Diagnostics(fit, self._diagnostics.sampler)
            found.append((Snapshot(choice, diagnostics), diagnostics))
        return found

    @cached_property
    def labels(self) -> pd.Series | None:
        """The labels of the rows that took part. On Dask they are too many to keep."""
        if self._table.backend.is_distributed:
            return None
        return as_labels(self._fit.labels, trimmed(self._table.cells.index))

    @cached_property
    def details(self) -> Mapping[str, Any]:
        """The details for the rows that took part."""
        return self._fit.without_excluded().details()

    @cached_property
    def sizes(self) -> pd.Series:
        sizes = self._fit.sizes
        if not self.row_weights.is_weighted:
            sizes = sizes.round().astype(np.int64)
        return pd.Series(sizes, pd.RangeIndex(self.k, name="cluster"), name="size")

    @cached_property
    def centers(self) -> pd.DataFrame:
        return center_table(self._fit, self._diagnostics.bases)

    @cached_property
    def columns(self) -> pd.DataFrame:
        return describe_columns(self._table.schema)

    @cached_property
    def criteria(self) -> pd.DataFrame | None:
        search, diagnostics = self._choice.search, self._diagnostics
        if search is None:
            return None
        return criteria_table(search, diagnostics.baseline, diagnostics.silhouette.overall)

    @cached_property
    def confusion(self) -> pd.DataFrame | None:
        return confusion(self._fit)

    @cached_property
    def separation(self) -> pd.DataFrame:
        return self._diagnostics.separation

    @cached_property
    def profile(self) -> pd.DataFrame:
        return profile_table(self._diagnostics.sums)

    @cached_property
    def tidy(self) -> pd.DataFrame:
        sizes, widths = self.sizes, self._diagnostics.silhouette.by_cluster
        own = pd.DataFrame({"size": sizes, "share": sizes / sizes.sum(), "silhouette": widths})
        return beside(own.reset_index(), self.centers.reset_index(drop=True), renames_left=True)

    @cached_property
    def glance(self) -> pd.DataFrame:
        facts = {
            "algorithm": self.algorithm,
            "measure": self.measure,
            "k": self.k,
            "rows": self._table.n_rows,
            "columns": len(self._table.schema.used),
            "objective": self.objective,
            "converged": self.converged,
            "silhouette": self._diagnostics.silhouette.overall,
            "tied": self._diagnostics.ties,
            "seed": self.seed,
        }
        scores = {} if self.confusion is None else agreement(self.confusion.to_numpy()).to_dict()
        return pd.DataFrame([facts | self._fit.likelihood_figures | scores])

    @cached_property
    def notes(self) -> list[str]:
        fit, problem, search, notes = self._fit, self._fit.problem, self._choice.search, []
        if self._table.backend.is_distributed:
            notes.append(
                "On Dask, starts, medians and diagnostics come from a sample of "
                f"{len(self.row_weights):,} rows, and the cuts of numeric columns from quantiles."
            )
        notes += [*self._table.notes, *problem.encoder.notes(), *fit.clustering.notes]
        notes += [*(problem.measure.notes() if problem.measure else []), *self._choice.notes]
        notes += search_notes(search, fit) if search else []
        if not self.converged:
            notes.append("The algorithm did not converge: it cycled, or it reached max_iter.")
            if self.centers.duplicated().any():
                notes.append("Some clusters have equal centers: the table may not support this k.")
        if empty := np.count_nonzero(fit.sizes == 0):
            notes.append(f"{counted(int(empty), 'cluster')} stayed empty.")
        if Geometry.of(fit).name == STAND_IN:
            notes.append(f"No measure took part, so silhouettes and maps use {STAND_IN!r}.")
        return notes + doubts(self._diagnostics, mentions(self.columns))

    @cached_property
    def summary(self) -> Document:
        search = self._choice.search  # a likelihood's table needs no slow, shuffled baselines
        criteria = search.scores if search and "log_likelihood" in search.scores else self.criteria
        tables = criteria, self.centers, self.columns, self.confusion
        return fit_summary(self._choice, self._diagnostics, *tables, self.notes)
