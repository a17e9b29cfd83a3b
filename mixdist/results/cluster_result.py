"""The result of `fit`."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mixdist.algorithms.geometry import STAND_IN
from mixdist.diagnostics.agreement import agreement, confusion
from mixdist.diagnostics.choosing import Choice
from mixdist.diagnostics.examination import Examination
from mixdist.diagnostics.margins import row_margins
from mixdist.diagnostics.profile import ColumnSums, profile_table, supplementary_sums
from mixdist.diagnostics.resampling import Sampler
from mixdist.diagnostics.silhouette import SAMPLE_ROWS, row_widths
from mixdist.errors import MixdistError, check_whole, counted
from mixdist.report.fit_outline import fit_outline, method_title
from mixdist.report.formats import amount
from mixdist.report.outline import Outline
from mixdist.results.columns import describe_columns
from mixdist.results.display import FitDisplay
from mixdist.results.frames import as_labels, beside
from mixdist.results.learned_measure import LearnedMeasure
from mixdist.table.reading import as_frame
from mixdist.table.weights import by_row

if TYPE_CHECKING:
    from mixdist.report.fit_gallery import FitGallery


class ClusterResult(FitDisplay):
    """A clustering of a table's rows. Clusters are numbered from 0 by falling size.

    Attributes
    ----------
    k : int
        The number of clusters.
    labels : Series
        Each row's cluster, on the table's index, and ``<NA>`` for a row that took no part.
    objective : float
        What the algorithm minimized. Lower is better.
    converged : bool
    algorithm : str
        The first name of the algorithm that ran.
    measure : str or None
        The first name of the measure, or None if none took part.
    """

    def __init__(self, choice: Choice, seed: int, sampler: Sampler | None = None) -> None:
        self._choice, self._fit, self._seed = choice, choice.fit, seed
        self._table = choice.fit.problem.table
        self._examination = Examination(choice.fit, seed, sampler or Sampler(self._table))
        measure = choice.fit.problem.measure
        self.k = choice.fit.k
        self.labels = as_labels(choice.fit.labels, self._table.cells.index)
        self.objective = choice.fit.found.objective
        self.converged = choice.fit.found.converged
        self.algorithm = choice.fit.algorithm.name
        self.measure = measure.method.name if measure else None

    @cached_property
    def sizes(self) -> pd.Series:
        """The number of rows in each cluster, weighted if the rows are."""
        sizes = self._fit.sizes
        if (self._table.weights == self._table.copies).all():
            sizes = sizes.astype(np.int64)
        return pd.Series(sizes, pd.RangeIndex(self.k, name="cluster"), name="size")

    @cached_property
    def centers(self) -> pd.DataFrame:
        """A row for each cluster, in the table's own labels and units."""
        return self._fit.centers()

    @cached_property
    def columns(self) -> pd.DataFrame:
        """Each column's `kind`, `levels` and `gaps`, whether it was `used`, and why `left_out`."""
        return describe_columns(self._table.schema)

    @property
    def criteria(self) -> pd.DataFrame | None:
        """The criteria for each k that was tried, or None if there was only one."""
        return self._choice.criteria

    @cached_property
    def details(self) -> Mapping[str, Any]:
        """The algorithm's own findings."""
        return {name: self._fit.detail(name) for name in self._fit.found.details}

    @cached_property
    def learned(self) -> LearnedMeasure | None:
        """The measure as fitted, if any took part, on those columns that it was given."""
        problem = self._fit.problem
        if problem.measure is None:
            return None
        return LearnedMeasure(problem.measure, self._table, problem.workers)

    @cached_property
    def notes(self) -> list[str]:
        """What was done to the table, and what is doubtful."""
        notes = [*self._table.notes, *self._fit.problem.view.notes(), *self._fit.found.notes]
        notes += self._choice.notes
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

        Columns are matched by name. A level not seen in fitting is reported in a warning and
        counts as missing. A row with no value to go by gets ``<NA>``.
        """
        predictor = self._fit.predictor
        cells = predictor.read(new)
        return as_labels(predictor.label(cells, self._fit.problem.workers), cells.index)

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
        known = self._table.truth
        if truth is not None:
            assert self._table.frame is not None
            known = by_row(self._table.frame, truth, "truth")
        if known is None:
            raise MixdistError(
                "This result holds no known classes. Pass them, or give truth= to fit."
            )
        return agreement(confusion(self._fit, known).to_numpy(), average)

    def silhouette(self) -> pd.Series:
        """Each row's silhouette width, from -1 to 1.

        Under a measure combined by sum or mean it is exact for any number of complete rows.
        Otherwise, past 30,000 distinct rows, each row is compared with a sample, and the Series'
        name says so.
        """
        widths, is_estimate = row_widths(self._fit, self._seed)
        name = f"silhouette (against a sample of {SAMPLE_ROWS:,})" if is_estimate else "silhouette"
        return pd.Series(widths, self._table.cells.index, name=name)

    def margins(self) -> pd.DataFrame:
        """For each row: the `runner_up` cluster, the `margin` in cost, and whether it is `tied`."""
        return row_margins(self._fit)

    def separation(self) -> pd.DataFrame:
        """Each column's `share` of the separation between the clusters.

        That is its mutual information with them, in `bits`, over that of all columns. Numeric
        columns are cut into eight bins for it. `cramers_v` is an effect size from 0 to 1.
        """
        return self._examination.separation.copy()

    def stability(self, runs: int = 50) -> pd.DataFrame:
        """How well each cluster comes back when the method is rerun on bootstrap samples.

        `jaccard` is Hennig's mean similarity to the best match, and `dissolved` the share of runs
        in which that is at most 0.5. `shuffled` is the mean that clusters get when each column is
        shuffled on its own. Past 2,000 rows it works on a sample, of the size in `sampled_rows`.
        """
        return self._sampled(self._examination.stability(check_whole("runs", runs, 1)))

    def prediction_strength(self, runs: int = 20) -> pd.Series:
        """How well one half's clusters predict the other's, `observed` and on `shuffled` columns.

        Tibshirani and Walther ask for 0.8 or more. It samples as `stability` does.
        """
        found = self._examination.prediction_strength(check_whole("runs", runs, 1))
        table = self._sampled(pd.DataFrame([found], columns=["observed", "shuffled"]))
        return table.iloc[0].rename("prediction_strength")

    def diagnostics(self, runs: int = 20) -> pd.DataFrame:
        """Silhouette, stability and prediction strength, each beside its shuffled baseline.

        Shuffling each column on its own keeps what the columns are and destroys how they go
        together. An index that does not exceed its baseline is no evidence of clusters.
        """
        return self._sampled(self._examination.indices(check_whole("runs", runs, 1)))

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
            Under sampling weights the tests use Kish's effective number of rows.
        """
        if supplementary is None:
            return self._profile.copy()
        return profile_table(self._sums, *supplementary_sums(self._fit, supplementary))

    def tidy(self) -> pd.DataFrame:
        """A row for each cluster: its size, share and mean silhouette, and then its center."""
        sizes, widths = self.sizes, self._examination.widths.by_cluster
        own = pd.DataFrame({"size": sizes, "share": sizes / sizes.sum(), "silhouette": widths})
        return beside(own.reset_index(), self.centers.reset_index(drop=True), renames_left=True)

    def glance(self) -> pd.DataFrame:
        """One row for the whole fit."""
        examination, table = self._examination, self._table
        facts = {
            "algorithm": self.algorithm,
            "measure": self.measure,
            "k": self.k,
            "rows": examination.sampler.rows,
            "columns": len(table.schema.used),
            "objective": self.objective,
            "converged": self.converged,
            "silhouette": examination.widths.overall,
            "tied": examination.ties,
        }
        return pd.DataFrame([facts | ({} if table.truth is None else self.score().to_dict())])

    def augment(self, new: Any = None) -> pd.DataFrame:
        """The fitted table with each row's `cluster`, `silhouette`, `margin` and `tied`.

        Given `new` rows, those with their `cluster`. A name that the table already has gets a dot
        in front.
        """
        if new is not None:
            return beside(as_frame(new), self.predict(new).to_frame())
        assert self._table.frame is not None
        added = self.margins().assign(cluster=self.labels.array, silhouette=self.silhouette().array)
        return beside(self._table.frame, added[["cluster", "silhouette", "margin", "tied"]])

    def _gallery(self) -> "FitGallery":
        from mixdist.report.fit_gallery import FitGallery

        measure = self.learned._gallery() if self.learned else None
        tables = self._profile, self.columns, self.labels, self.criteria
        return FitGallery(self._examination, *tables, measure)

    @cached_property
    def _outline(self) -> Outline:
        return fit_outline(self._choice, self._examination, self.centers, self.columns, self.notes)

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
        sizes = ", ".join(map(amount, self._fit.sizes[:10])) + (", ..." if self.k > 10 else "")
        return f"<ClusterResult: {method_title(self._fit)}; k = {self.k}, sizes {sizes}>"
