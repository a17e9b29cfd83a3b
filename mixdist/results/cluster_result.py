"""The result of `fit`."""

import os
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from mixdist.algorithms.mixture.estimates import probabilities
from mixdist.diagnostics import membership
from mixdist.diagnostics.margins import new_margins, row_margins
from mixdist.diagnostics.profile import profile_table
from mixdist.diagnostics.residuals import bivariate_residuals
from mixdist.diagnostics.silhouette import row_widths
from mixdist.diagnostics.suite import Diagnostics
from mixdist.diagnostics.totals import confusion, confusion_of, supplementary_sums
from mixdist.errors import MixdistError, check_whole
from mixdist.fitting.choosing import Choice
from mixdist.fitting.evidence import held_out_evidence
from mixdist.fitting.fit import Fit
from mixdist.fitting.predictor import as_labels
from mixdist.fitting.resampling import Sampler
from mixdist.limits import MAX_STARTS
from mixdist.paths import report_path, result_path
from mixdist.report.formats import amount
from mixdist.report.summary import Summary
from mixdist.results.copies import handed_out, own_copy
from mixdist.results.frames import beside, unused
from mixdist.results.learned_measure import LearnedMeasure
from mixdist.results.snapshot import Snapshot
from mixdist.stats.agreement import agreement
from mixdist.stats.sample_sizes import SILHOUETTE_ROWS
from mixdist.table.alignment import aligned, names_column
from mixdist.table.frames import is_dask
from mixdist.table.new_rows import as_rows
from mixdist.workers import Workers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mixdist.report.fit_gallery import FitGallery


class ClusterResult:
    """A clustering of a table's rows. Clusters are numbered from 0 by falling size.

    Whatever it hands out is a copy, which you may edit. A result from `load` has no rows, so it
    refuses what needs them, and its `labels` and `details` are those of the rows that took part.
    On Dask, sizes, scores and profiles count every row, and other diagnostics use a sample.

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

    def __init__(self, snapshot: Snapshot, rows: Diagnostics | None, workers: Workers) -> None:
        self._snapshot, self._rows, self._workers = snapshot, rows, workers
        self.k, self.objective, self.converged = snapshot.k, snapshot.objective, snapshot.converged
        self.algorithm, self.measure = snapshot.algorithm, snapshot.measure
        self.seed, self.version = snapshot.seed, snapshot.version

    @property
    def labels(self) -> pd.Series:
        """Each row's cluster, on the table's index, and ``<NA>`` for a dropped or empty row.

        For a Dask DataFrame it is a lazy Dask Series.
        """
        if self._rows is None:
            return cast(pd.Series, own_copy(self._snapshot.labels))
        fit, table = self._rows.fit, self._rows.fit.problem.table
        if table.backend.is_distributed:
            return fit.predictor.predict(table.frame, self._workers, is_fitted=True)
        return as_labels(fit.whole_labels, table.whole_index)

    @property
    def sizes(self) -> pd.Series:
        """The number of rows in each cluster, weighted if the rows are."""
        return own_copy(self._snapshot.sizes)

    @property
    def centers(self) -> pd.DataFrame:
        """A row for each cluster, in the table's own labels and units.

        A value is missing if under a tenth of the cluster has one in that column.
        """
        return own_copy(self._snapshot.centers)

    @property
    def columns(self) -> pd.DataFrame:
        """Each column's `kind`, `levels` and missing values (`gaps`), and `used` or `left_out`.

        If any column has a variable label, there is also `label`.
        """
        return own_copy(self._snapshot.columns)

    @property
    def column_weights(self) -> dict[Hashable, float]:
        """The weight of each column that had one other than 1."""
        return own_copy(self._snapshot.column_weights)

    @property
    def criteria(self) -> pd.DataFrame | None:
        """The criteria for each k that was tried, or None if there was only one."""
        return own_copy(self._snapshot.criteria)

    @property
    def alternatives(self) -> list["ClusterResult"]:
        """Other groupings with the same k that the data support, best first, each a full result."""
        return [ClusterResult(*each, self._workers) for each in self._snapshot.alternatives]

    @handed_out
    def details(self) -> Mapping[str, Any]:
        """The algorithm's own findings."""
        return self._rows.fit.details() if self._rows else self._snapshot.details

    @cached_property
    def learned(self) -> LearnedMeasure | None:
        """The measure as fitted, if any took part, on those columns that it was given."""
        parts = self._snapshot.learned
        return None if parts is None else LearnedMeasure(*parts, self._workers)

    @property
    def notes(self) -> list[str]:
        """What was done to the table, and what is doubtful."""
        return list(self._snapshot.notes)

    def predict(self, new: Any) -> pd.Series:
        """The cluster of each new row, with everything frozen as it was fitted.

        Columns are matched by name. A level not seen in fitting is reported in a warning. It
        is placed by its order if it is ordinal, and otherwise counts as missing. A row with no
        value to go by gets ``<NA>``. For a Dask DataFrame the labels are a lazy Dask Series.
        """
        with self._reporting_damage():
            return self._snapshot.predictor.predict(new, self._workers)

    def predict_proba(self, new: Any = None) -> pd.DataFrame:
        """Each row's posterior probability of each cluster, under a latent class model.

        The rows are the fitted ones, or `new` ones that are read as `predict` reads them. A row
        with no label gets NaN. For a Dask DataFrame the result is a lazy Dask DataFrame.
        """
        self._require_mixture("predict_proba()")
        if new is not None:
            return self._for_rows(membership.posterior, new)
        if self._rows is None and "probabilities" in self._snapshot.details:
            return cast(pd.DataFrame, own_copy(self._snapshot.details["probabilities"]))
        fit = self._diagnostics.fit
        if fit.problem.table.backend.is_distributed:
            return self._for_rows(membership.posterior, fit.problem.table.frame, is_fitted=True)
        return probabilities(fit)

    def classification_table(self) -> pd.DataFrame:
        """The chance of being `assigned` to each class (across), given the `true` one (down).

        It is estimated from the rows' posterior probabilities and weights. Each row sums to 1.
        """
        self._require_mixture("classification_table()")
        if self._rows is None and self._snapshot.labels is not None:
            weights = self._snapshot.row_weights.total
            return membership.saved_classification(self.predict_proba(), self.labels, weights)
        return membership.classification_table(self._diagnostics.fit)

    def residuals(self) -> pd.DataFrame:
        """The bivariate residuals of a latent class model: a row for each pair, greatest first.

        `residual` is `chi2` over `df`: Pearson's statistic for the two-way table of `column` and
        `other`, against the one that the model expects. For a numeric column it measures the
        correlation left within the classes. Values well above 4 point to local dependence; they are
        not tests. `direct_effect` marks the pairs that the model links. Under sampling weights,
        `chi2` is divided by Kish's design effect.
        """
        self._require_mixture("residuals()")
        return bivariate_residuals(self._diagnostics.fit)

    def score(self, truth: Any = None, *, average: str = "geometric") -> pd.Series:
        """Agreement with known classes: accuracy `ca`, adjusted Rand `ari`, and `nmi`.

        Parameters
        ----------
        truth : column name, Series or array, optional
            The classes, aligned by index. By default, those given to `fit`. On Dask it must be a
            name, and for a loaded result it must not.
        average : {"geometric", "arithmetic"}
            The mean of the two entropies by which NMI is divided. scikit-learn's default is
            the arithmetic one.
        """
        labels = None if self._rows else self._snapshot.labels
        if truth is None:
            counts = self._snapshot.confusion
        elif labels is None or names_column(truth):
            counts = confusion(self._diagnostics.fit, truth)
        else:
            classes, own = aligned(labels.index, truth, "truth"), labels.fillna(-1).to_numpy(int)
            counts = confusion_of(classes, own, self._snapshot.row_weights, self.k)
        if counts is None:
            raise MixdistError(
                "This result holds no known classes. Pass them, or give truth= to fit."
            )
        return agreement(counts.to_numpy(), average)

    def evidence(self, new: Any, *, weights: Any = None, freq_weights: Any = None) -> float:
        """The evidence for the clusters in new rows, in bits per row. Higher is better.

        It is the log ratio of the integrated classification likelihood to that of one cluster. It
        depends on no measure, so it can choose among methods on held-out rows. Their weights are
        given as in `fit`.
        """
        predictor, by_column = self._snapshot.predictor, self.column_weights or {}
        return held_out_evidence(predictor, by_column, new, weights, freq_weights, self._workers)

    def silhouette(self) -> pd.Series:
        """Each row's silhouette width, from -1 to 1.

        Under a measure combined by sum or mean it is exact for any number of complete rows.
        Otherwise, past 30,000 distinct rows, each row is compared with a sample, and the Series'
        name says so.
        """
        fit = self._in_memory("silhouette()")
        widths, is_estimate = row_widths(fit)
        name = "silhouette" + f" (against a sample of {SILHOUETTE_ROWS:,})" * is_estimate
        return pd.Series(widths, fit.problem.table.whole_index, name=name)

    def margins(self, new: Any = None) -> pd.DataFrame:
        """For each row: the `runner_up` cluster, the `margin` in cost, and whether it is `tied`.

        The rows are the fitted ones, or `new` ones that are read as `predict` reads them.
        """
        if new is not None:
            return self._for_rows(new_margins, new)
        return row_margins(self._in_memory("margins()"))

    def separation(self) -> pd.DataFrame:
        """Each column's `share` of the separation between the clusters.

        That is its mutual information with them, in `bits`, over that of all columns. Numeric
        columns are cut into eight bins for it. `cramers_v` is an effect size from 0 to 1.
        """
        return own_copy(self._snapshot.separation)

    def stability(self, runs: int = 50) -> pd.DataFrame:
        """How well each cluster comes back when the method is rerun on bootstrap samples.

        `jaccard` is Hennig's mean similarity to the best match, and `dissolved` the share of runs
        in which that is at most 0.5. `shuffled` is the mean that clusters get when each column is
        shuffled on its own. Past 2,000 rows it works on a sample, of the size in `sampled_rows`.
        """
        return self._sampled(self._diagnostics.stability(check_whole("runs", runs, 1, MAX_STARTS)))

    def prediction_strength(self, runs: int = 20) -> pd.Series:
        """How well one half's clusters predict the other's, `observed` and on `shuffled` columns.

        Tibshirani and Walther ask for 0.8 or more. It samples as `stability` does.
        """
        found = self._diagnostics.prediction_strength(check_whole("runs", runs, 1, MAX_STARTS))
        table = self._sampled(pd.DataFrame([found], columns=["observed", "shuffled"]))
        return table.iloc[0].rename("prediction_strength")

    def diagnostics(self, runs: int = 20) -> pd.DataFrame:
        """Silhouette, stability and prediction strength, each beside its shuffled baseline.

        Shuffling each column on its own keeps what the columns are and destroys how they go
        together. An index that does not exceed its baseline is no evidence of clusters.
        """
        return self._sampled(self._diagnostics.indices(check_whole("runs", runs, 1, MAX_STARTS)))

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
            Polars and Arrow columns are matched by position. On Dask, give names.
        """
        if supplementary is None:
            return own_copy(self._snapshot.profile)
        diagnostics = self._diagnostics
        return profile_table(diagnostics.sums, *supplementary_sums(diagnostics.fit, supplementary))

    def tidy(self) -> pd.DataFrame:
        """A row for each cluster: its size, share and mean silhouette, and then its center."""
        return own_copy(self._snapshot.tidy)

    def glance(self) -> pd.DataFrame:
        """One row for the whole fit."""
        return own_copy(self._snapshot.glance)

    def augment(self, new: Any = None) -> pd.DataFrame:
        """The fitted table with each row's `cluster`, `silhouette`, `margin` and `tied`.

        Given `new` rows, or on Dask, it adds only the `cluster`. A name that the table already has
        gets a dot in front.
        """
        frame: Any = self._diagnostics.fit.problem.table.frame if new is None else new
        if is_dask(frame):
            labels = self.labels if new is None else self.predict(new)
            return cast(pd.DataFrame, frame.assign(**{unused("cluster", frame.columns): labels}))
        if new is not None:
            rows = as_rows(new, self._snapshot.predictor.schema.needed)
            return beside(rows, self.predict(rows).to_frame())
        added = self.margins().assign(cluster=self.labels.array, silhouette=self.silhouette().array)
        return beside(frame, added[["cluster", "silhouette", "margin", "tied"]])

    def summary(self) -> Summary:
        """The clusters, their centers, the columns and the notes, as text, HTML or LaTeX."""
        return Summary(own_copy(self._snapshot.summary))

    def plot(
        self,
        kind: str = "profile",
        ax: "Axes | None" = None,
        *,
        columns: Any = None,
        column: Any = None,
        clusters: Any = None,
        criterion: str | None = None,
    ) -> "Axes":
        """Draw the clustering.

        Parameters
        ----------
        kind : str, default "profile"
            - "profile": each cluster's level shares and means, beside the whole table's.
            - "items": each latent class's probabilities of the levels, with 95% intervals.
            - "silhouette": each row's width; past 5,000 distinct rows, those of a sample.
            - "k": a criterion for each k that was tried, with its shuffled baseline if it has one.
            - "map": classical scaling of at most 1,000 distinct rows.
            - "levels", "spacing": what the measure learnt, as in `LearnedMeasure.plot`.
            - "dendrogram": the tree of `hclust`; past 60 distinct rows, its top.
            - "layers": how `mic2mac` gathered the rows.
        ax : matplotlib Axes, optional
            By default, those of a new figure of a suitable size.
        columns : name or list of names, optional
            For "profile", "items" and "spacing". By default the most separating, as many as fit.
        column : name, optional
            For "levels" and "spacing". By default "levels" shows the most separating.
        clusters : list of int, optional
            For "profile" and "items". By default the 12 largest.
        criterion : str, optional
            For "k": a column of `criteria`. By default the one that decided.

        Returns
        -------
        matplotlib.axes.Axes
        """
        from mixdist.report.gallery import plot

        options = {"columns": columns, "column": column, "clusters": clusters}
        return plot(self._gallery().kinds, kind, ax, criterion=criterion, **options)

    def report(self, path: str | os.PathLike[str], *, runs: int | None = None) -> Path:
        """Write the summary, the diagnostics and the plots that apply to one HTML file.

        The file has no scripts and needs no network. The report of a small `hclust` shows the
        rows' index labels.

        Parameters
        ----------
        path : str or path
            An existing file is replaced.
        runs : int, optional
            The resamples behind stability and prediction strength, which take most of the time.
            0 leaves those out. By default 10, or fewer where refitting is slow; the report says.

        Returns
        -------
        pathlib.Path
        """
        from mixdist.report.chapters import fit_chapters
        from mixdist.report.page import write_page

        file = report_path(path)
        runs = None if runs is None else check_whole("runs", runs, 0, MAX_STARTS)
        summary = self._snapshot.summary
        return write_page(file, summary, fit_chapters(summary, self._gallery(), runs))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the result to one file, for `mixdist.load`. An existing file is replaced whole.

        The file has the schema, the learnt measure, the summary and the centers. For each row that
        took part it has the index label, the cluster and the weight, and `details` such as
        probabilities. It has no value of a row or a column that took no part. Whole rows are kept
        only as the medoids of `pam` and of a plugin that returns labels, the representatives of
        `mic2mac`, and all distinct rows for `hclust`. A pickle of the result, in contrast, is a
        full copy, and holds the whole table.
        """
        from mixdist.saving.files import saved_parts, write_parts

        file = result_path(path)
        write_parts(file, saved_parts(self._snapshot))
        return file

    @property
    def _diagnostics(self) -> Diagnostics:
        if self._rows is None:
            raise MixdistError(
                "This needs the fitted table, which a saved result does not hold. Fit it again: "
                "the same call gives the same clusters."
            )
        return self._rows

    def _in_memory(self, call: str) -> Fit:
        fit, remedy = self._diagnostics.fit, "summary() and tidy() give the means over a sample."
        fit.problem.table.backend.require_all_rows(call, remedy)
        return fit

    def _require_mixture(self, call: str) -> None:
        membership.require_mixture(self._snapshot.predictor, self.algorithm, call)

    def _for_rows(self, find: membership.ByRow, rows: Any, is_fitted: bool = False) -> pd.DataFrame:
        predictor, workers = self._snapshot.predictor, self._workers
        with self._reporting_damage():
            return membership.for_new_rows(find, predictor, rows, workers, is_fitted=is_fitted)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            if self._rows or isinstance(error, MixdistError):
                raise
            raise MixdistError(f"The saved model is damaged ({error}). Save it again.") from error

    def _gallery(self) -> "FitGallery":
        from mixdist.report.fit_gallery import PLOTTED_DETAILS, FitGallery

        own = self._snapshot
        names = (self._rows.fit.clustering if self._rows else own).details.keys()
        has_classes = "classes" in names and self.algorithm in membership.MIXTURES
        return FitGallery(
            own.predictor.schema,
            own.sizes,
            own.profile,
            own.separation["share"],
            own.columns,
            own.labels,
            own.row_weights.total,
            own.criteria,
            own.details if names & PLOTTED_DETAILS else {},  # others may be costly to work out
            self.learned._gallery() if self.learned else None,
            self._rows,
            own.predictor.encoder,
            (lambda: own.details) if has_classes else None,
        )

    def _sampled(self, table: pd.DataFrame) -> pd.DataFrame:
        rows = self._diagnostics.sampled_rows
        return table if rows is None else table.assign(sampled_rows=rows)

    def __repr__(self) -> str:
        sizes = ", ".join(map(amount, self.sizes[:10])) + (", ..." if self.k > 10 else "")
        return f"<ClusterResult: {self._snapshot.title}; k = {self.k}, sizes {sizes}>"


def new_result(choice: Choice, sampler: Sampler | None = None) -> ClusterResult:
    """The result of a fit, with its rows at hand."""
    problem = choice.fit.problem
    diagnostics = Diagnostics(choice.fit, sampler or Sampler.of(problem))
    return ClusterResult(Snapshot(choice, diagnostics), diagnostics, problem.workers)
