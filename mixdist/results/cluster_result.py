"""The result of `fit`."""

import os
from collections.abc import Hashable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from mixdist.algorithms.geometry import STAND_IN
from mixdist.algorithms.predictor import Predictor, as_labels
from mixdist.arrays import Floats
from mixdist.diagnostics.agreement import agreement, confusion
from mixdist.diagnostics.choosing import Choice
from mixdist.diagnostics.evidence import held_out_evidence
from mixdist.diagnostics.examination import Examination
from mixdist.diagnostics.margins import row_margins
from mixdist.diagnostics.profile import ColumnSums, profile_table, supplementary_sums
from mixdist.diagnostics.resampling import Sampler
from mixdist.diagnostics.silhouette import SAMPLE_ROWS, row_widths
from mixdist.distributed.tallies import lazy_labels
from mixdist.errors import MixdistError, check_whole, counted
from mixdist.limits import MAX_STARTS
from mixdist.measures.fitted import FittedMeasure
from mixdist.paths import result_path
from mixdist.report.fit_outline import fit_outline, method_title
from mixdist.report.formats import amount
from mixdist.report.outline import Outline
from mixdist.results.columns import describe_columns
from mixdist.results.copies import handed_out, own_copy
from mixdist.results.display import FitDisplay
from mixdist.results.frames import beside, unused
from mixdist.results.learned_measure import LearnedMeasure
from mixdist.table.frames import is_dask, trimmed
from mixdist.table.new_rows import as_rows
from mixdist.table.schema import Schema
from mixdist.version import __version__

if TYPE_CHECKING:
    from mixdist.report.fit_gallery import TableGallery


class ClusterResult(FitDisplay):
    """A clustering of a table's rows. Clusters are numbered from 0 by falling size.

    Whatever it hands out is a copy, which you may edit.

    Attributes
    ----------
    k : int
        The number of clusters.
    objective : float
        What the algorithm minimized. Lower is better.
    converged : bool
    algorithm : str
        The first name of the algorithm that ran.
    measure : str or None
        The first name of the measure, or None if none took part.
    seed : int
    version : str
        The release of mixdist that made the fit.
    """

    def __init__(self, choice: Choice, seed: int, sampler: Sampler | None = None) -> None:
        self._choice, self._fit, self.seed, self.version = choice, choice.fit, seed, __version__
        self._table = choice.fit.problem.table
        self._examination = Examination(choice.fit, seed, sampler or Sampler.of(choice.fit.problem))
        measure = choice.fit.problem.measure
        self.k = choice.fit.k
        self._workers, self._title = choice.fit.problem.workers, method_title(choice.fit)
        self.objective = choice.fit.found.objective
        self.converged = choice.fit.found.converged
        self.algorithm = choice.fit.algorithm.name
        self.measure = measure.method.name if measure else None

    @handed_out
    def labels(self) -> pd.Series:
        """Each row's cluster, on the table's index, and ``<NA>`` for a dropped or empty row."""
        return as_labels(self._fit.whole_labels, self._table.whole_index)

    @handed_out
    def sizes(self) -> pd.Series:
        """The number of rows in each cluster, weighted if the rows are."""
        sizes = self._fit.sizes
        if not self._table.is_weighted:
            sizes = sizes.round().astype(np.int64)
        return pd.Series(sizes, pd.RangeIndex(self.k, name="cluster"), name="size")

    @handed_out
    def centers(self) -> pd.DataFrame:
        """A row for each cluster, in the table's own labels and units.

        A cell is missing if under a tenth of the cluster has a value in that column.
        """
        return self._fit.centers()

    @handed_out
    def columns(self) -> pd.DataFrame:
        """Each column's `kind`, `levels` and `gaps`, whether it was `used`, and why `left_out`."""
        return describe_columns(self._table.schema)

    @handed_out
    def column_weights(self) -> dict[Hashable, float]:
        """The weight of each column that had one other than 1."""
        return dict(self._table.column_weights)

    @handed_out
    def criteria(self) -> pd.DataFrame | None:
        """The criteria for each k that was tried, or None if there was only one."""
        search, examination = self._choice.search, self._examination
        if search is None:
            return None
        return search.criteria(self._fit, examination.widths.overall, examination.baseline)

    @handed_out
    def details(self) -> Mapping[str, Any]:
        """The algorithm's own findings."""
        return self._fit.details()

    @cached_property
    def learned(self) -> LearnedMeasure | None:
        """The measure as fitted, if any took part, on those columns that it was given."""
        return None if self._measure is None else LearnedMeasure(*self._measure, self._workers)

    @handed_out
    def notes(self) -> list[str]:
        """What was done to the table, and what is doubtful."""
        notes = [*self._table.notes, *self._fit.problem.view.notes(), *self._fit.found.notes]
        notes += [*(self._measure[0].notes() if self._measure else []), *self._choice.notes]
        if not self.converged:
            notes.append("The algorithm did not converge: it cycled, or it reached max_iter.")
            if self.centers.duplicated().any():
                notes.append("Some clusters have equal centers: the table may not support this k.")
        if empty := np.count_nonzero(self._fit.sizes == 0):
            notes.append(f"{counted(int(empty), 'cluster')} stayed empty.")
        if (name := self._fit.geometry.name) == STAND_IN:
            notes.append(f"No measure took part, so silhouettes and maps use {name!r}.")
        return notes + self._examination.doubts

    def predict(self, new: Any) -> pd.Series:
        """The cluster of each new row, with everything frozen as it was fitted.

        Columns are matched by name. A level not seen in fitting is reported in a warning. It
        is placed by its order if it is ordinal, and otherwise counts as missing. A row with no
        value to go by gets ``<NA>``. For a Dask DataFrame the labels are a lazy Dask Series.
        """
        if is_dask(new):
            return cast(pd.Series, lazy_labels(self._predictor, new))
        cells = self._predictor.read(new)
        return as_labels(self._predictor.label(cells, self._workers), cells.index)

    def score(self, truth: Any = None, *, average: str = "geometric") -> pd.Series:
        """Agreement with known classes: accuracy `ca`, adjusted Rand `ari`, and `nmi`.

        Parameters
        ----------
        truth : column name, Series or array, optional
            The classes, aligned by index. By default, those given to `fit`.
        average : {"geometric", "arithmetic"}
            The mean of the two entropies by which NMI is divided. scikit-learn's default is
            the arithmetic one.
        """
        if truth is not None:
            counts = self._against(self._table.beside(truth, "truth"))
        elif self._confusion is not None:
            counts = self._confusion
        else:
            raise MixdistError(
                "This result holds no known classes. Pass them, or give truth= to fit."
            )
        return agreement(counts.to_numpy(), average)

    def evidence(self, new: Any, *, weights: Any = None, freq_weights: Any = None) -> float:
        """The bits that the clusters save on each of these rows, after paying for their labels.

        It depends on no measure, so it can choose among methods on held-out rows. Their weights are
        given as in `fit`.
        """
        return held_out_evidence(
            self._predictor, self.column_weights or {}, new, weights, freq_weights, self._workers
        )

    def silhouette(self) -> pd.Series:
        """Each row's silhouette width, from -1 to 1.

        Under a measure combined by sum or mean it is exact for any number of complete rows.
        Otherwise, past 30,000 distinct rows, each row is compared with a sample, and the Series'
        name says so.
        """
        widths, is_estimate = row_widths(self._fit, self.seed)
        name = f"silhouette (against a sample of {SAMPLE_ROWS:,})" if is_estimate else "silhouette"
        return pd.Series(widths, self._table.whole_index, name=name)

    def margins(self) -> pd.DataFrame:
        """For each row: the `runner_up` cluster, the `margin` in cost, and whether it is `tied`."""
        return row_margins(self._fit)

    def separation(self) -> pd.DataFrame:
        """Each column's `share` of the separation between the clusters.

        That is its mutual information with them, in `bits`, over that of all columns. Numeric
        columns are cut into eight bins for it. `cramers_v` is an effect size from 0 to 1.
        """
        return own_copy(self._separation)

    def stability(self, runs: int = 50) -> pd.DataFrame:
        """How well each cluster comes back when the method is rerun on bootstrap samples.

        `jaccard` is Hennig's mean similarity to the best match, and `dissolved` the share of runs
        in which that is at most 0.5. `shuffled` is the mean that clusters get when each column is
        shuffled on its own. Past 2,000 rows it works on a sample, of the size in `sampled_rows`.
        """
        return self._sampled(self._examination.stability(check_whole("runs", runs, 1, MAX_STARTS)))

    def prediction_strength(self, runs: int = 20) -> pd.Series:
        """How well one half's clusters predict the other's, `observed` and on `shuffled` columns.

        Tibshirani and Walther ask for 0.8 or more. It samples as `stability` does.
        """
        found = self._examination.prediction_strength(check_whole("runs", runs, 1, MAX_STARTS))
        table = self._sampled(pd.DataFrame([found], columns=["observed", "shuffled"]))
        return table.iloc[0].rename("prediction_strength")

    def diagnostics(self, runs: int = 20) -> pd.DataFrame:
        """Silhouette, stability and prediction strength, each beside its shuffled baseline.

        Shuffling each column on its own keeps what the columns are and destroys how they go
        together. An index that does not exceed its baseline is no evidence of clusters.
        """
        return self._sampled(self._examination.indices(check_whole("runs", runs, 1, MAX_STARTS)))

    def profile(self, supplementary: Any = None) -> pd.DataFrame:
        """What marks each cluster: a row for each of its levels and numeric columns.

        A level has its `share` of the cluster, its `overall` share, their ratio `lift`, and Cohen's
        h as `effect`. A numeric column has its `mean`, the `overall` mean, and their difference in
        standard deviations as `effect`; times are in seconds.

        Parameters
        ----------
        supplementary : names of columns, Series or DataFrame, optional
            Columns that took no part. Only these are tested, for any difference between the
            clusters: by chi-square, or by Welch's analysis of variance. `p_adjusted` is Holm's.
            Under sampling weights the tests are design-based: Rao and Scott's F, and Wald's.
            Polars and Arrow columns are matched by position.
        """
        if supplementary is None:
            return own_copy(self._profile)
        return profile_table(self._sums, *supplementary_sums(self._fit, supplementary))

    def tidy(self) -> pd.DataFrame:
        """A row for each cluster: its size, share and mean silhouette, and then its center."""
        return own_copy(self._tidy)

    def glance(self) -> pd.DataFrame:
        """One row for the whole fit."""
        return own_copy(self._glance)

    def augment(self, new: Any = None) -> pd.DataFrame:
        """The fitted table with each row's `cluster`, `silhouette`, `margin` and `tied`.

        Given `new` rows, those with their `cluster`. A name that the table already has gets a dot
        in front.
        """
        if is_dask(new):
            return cast(
                pd.DataFrame, new.assign(**{unused("cluster", new.columns): self.predict(new)})
            )
        if new is not None:
            rows = as_rows(new, self._predictor.schema.needed)
            return beside(rows, self.predict(rows).to_frame())
        assert self._table.frame is not None
        added = self.margins().assign(cluster=self.labels.array, silhouette=self.silhouette().array)
        return beside(self._table.frame, added[["cluster", "silhouette", "margin", "tied"]])

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the result to one file, for `mixdist.load`. An existing file is replaced whole.

        The file has the schema, the learnt measure, the summary and the centers. For each row that
        took part it has the index label, the cluster and the weight, and `details` such as
        probabilities. It has no value of a row or a column that took no part. Whole rows are kept
        only as the medoids of `pam` and of a plugin that returns labels, the representatives of
        `mic2mac`, and all distinct rows for `hclust`. A pickle of the result, in contrast, is a
        full copy, and holds the whole table.
        """
        from mixdist.saving.files import saved_attributes, write_attributes

        file = result_path(path)
        write_attributes(file, saved_attributes(self))
        return file

    def _gallery(self) -> "TableGallery":
        from mixdist.report.fit_gallery import FitGallery

        return FitGallery(**vars(self._table_gallery()), examination=self._examination)

    def _table_gallery(self) -> "TableGallery":
        from mixdist.report.fit_gallery import TableGallery

        return TableGallery(
            self._predictor.schema,
            self.sizes,
            self._profile,
            self._separation["share"],
            self.columns,
            self._own_labels,
            self._row_weights[0],
            self.criteria,
            self._own_details if self.algorithm in ("hclust", "mic2mac") else {},
            self.learned._gallery() if self.learned else None,
        )

    @cached_property
    def _predictor(self) -> Predictor:
        return self._fit.predictor

    @cached_property
    def _measure(self) -> tuple[FittedMeasure, Schema, tuple[str, ...]] | None:
        """What a LearnedMeasure is made of."""
        measure = self._fit.problem.measure
        return (measure, self._table.schema, self._table.notes) if measure else None

    @cached_property
    def _own_labels(self) -> pd.Series | None:
        """The labels of the rows that took part."""
        return as_labels(self._fit.labels, trimmed(self._table.cells.index))

    @cached_property
    def _own_details(self) -> Mapping[str, Any]:
        """The details for the rows that took part."""
        return self._fit.without_excluded().details()

    @cached_property
    def _row_weights(self) -> tuple[Floats, Floats]:
        return self._table.weights, self._table.copies

    @cached_property
    def _confusion(self) -> pd.DataFrame | None:
        return None if self._table.truth is None else self._against(self._table.truth)

    def _against(self, classes: pd.Series) -> pd.DataFrame:
        return confusion(classes, self._fit.labels, *self._row_weights, self.k)

    @cached_property
    def _separation(self) -> pd.DataFrame:
        return self._examination.separation

    @cached_property
    def _tidy(self) -> pd.DataFrame:
        sizes, widths = self.sizes, self._examination.widths.by_cluster
        own = pd.DataFrame({"size": sizes, "share": sizes / sizes.sum(), "silhouette": widths})
        return beside(own.reset_index(), self.centers.reset_index(drop=True), renames_left=True)

    @cached_property
    def _glance(self) -> pd.DataFrame:
        facts = {
            "algorithm": self.algorithm,
            "measure": self.measure,
            "k": self.k,
            "rows": self._table.rows,
            "columns": len(self._table.schema.used),
            "objective": self.objective,
            "converged": self.converged,
            "silhouette": self._examination.widths.overall,
            "tied": self._examination.ties,
            "seed": self.seed,
        }
        return pd.DataFrame([facts | ({} if self._confusion is None else self.score().to_dict())])

    @cached_property
    def _outline(self) -> Outline:
        tables = self.criteria, self.centers, self.columns, self._confusion
        return fit_outline(self._examination, *tables, self.notes)

    @cached_property
    def _sums(self) -> list[ColumnSums]:
        table, labels = self._table, self._fit.labels
        return [
            ColumnSums.of(column, table.cells.columns[column.name], labels, table.weights, self.k)
            for column in table.schema.used
        ]

    @cached_property
    def _profile(self) -> pd.DataFrame:
        return profile_table(self._sums)

    def _sampled(self, table: pd.DataFrame) -> pd.DataFrame:
        rows = self._examination.sampled_rows
        return table if rows is None else table.assign(sampled_rows=rows)

    def __repr__(self) -> str:
        sizes = ", ".join(map(amount, self.sizes[:10])) + (", ..." if self.k > 10 else "")
        return f"<ClusterResult: {self._title}; k = {self.k}, sizes {sizes}>"
