"""The result of `fit`."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.predictor import NO_LABEL
from mixdist.arrays import Ints
from mixdist.diagnostics.agreement import agreement, confusion
from mixdist.diagnostics.choosing import Choice
from mixdist.diagnostics.silhouette import SAMPLE_ROWS, row_widths
from mixdist.errors import MixdistError, counted
from mixdist.report.fit_outline import fit_outline, method_title
from mixdist.report.formats import amount
from mixdist.report.summary import Summary
from mixdist.results.columns import describe_columns
from mixdist.table.weights import aligned, names_column


class ClusterResult:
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

    def __init__(self, choice: Choice, seed: int) -> None:
        self._choice, self._fit, self._seed = choice, choice.fit, seed
        self._table = choice.fit.problem.table
        measure = choice.fit.problem.measure
        self.k = choice.fit.k
        self.labels = _as_labels(choice.fit.labels, self._table.cells.index)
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
    def notes(self) -> list[str]:
        """What was done to the table, and what is doubtful."""
        notes = [*self._table.notes, *self._fit.problem.view.notes(), *self._fit.found.notes]
        notes += self._choice.notes
        if not self.converged:
            notes.append("The algorithm did not converge: it cycled, or it reached max_iter.")
        if empty := np.count_nonzero(self._fit.sizes == 0):
            notes.append(f"{counted(int(empty), 'cluster')} stayed empty.")
        return notes

    def predict(self, new: Any) -> pd.Series:
        """The cluster of each new row, with everything frozen as it was fitted.

        Columns are matched by name. A level not seen in fitting is reported in a warning and
        counts as missing. A row with no value to go by gets ``<NA>``.
        """
        predictor = self._fit.predictor
        cells = predictor.read(new)
        return _as_labels(predictor.label(cells, self._fit.problem.workers), cells.index)

    def score(self, truth: Any = None, *, average: str = "geometric") -> pd.Series:
        """Agreement with known classes: accuracy `ca`, adjusted Rand `ari`, and `nmi`.

        Parameters
        ----------
        truth : Series or array, optional
            The classes, aligned by index. By default, those given to `fit`.
        average : {"geometric", "arithmetic"}
            The mean of the two entropies by which NMI is divided. scikit-learn's default is
            the arithmetic one.
        """
        known = self._table.truth
        if truth is None or names_column(truth):
            if known is None or truth not in (None, known.name):
                raise MixdistError(
                    "This result holds no such known classes. Pass them as a Series, as in "
                    f"score(df[{'class' if truth is None else truth!r}]), or give truth= to fit."
                )
        else:
            known = aligned(self._table.cells.index, truth, "truth")
        return agreement(confusion(self._fit, known).to_numpy(), average)

    def silhouette(self) -> pd.Series:
        """Each row's silhouette width, from -1 to 1.

        Past 30,000 distinct rows, each row is compared with a sample, and the Series' name
        says so.
        """
        widths, is_estimate = row_widths(self._fit, self._seed)
        name = f"silhouette (against a sample of {SAMPLE_ROWS:,})" if is_estimate else "silhouette"
        return pd.Series(widths, self._table.cells.index, name=name)

    def summary(self) -> Summary:
        """The clusters, their centers, the columns and the notes, ready to print."""
        return Summary(fit_outline(self._choice, self.columns, self.notes, self._seed))

    def __repr__(self) -> str:
        sizes = ", ".join(map(amount, self._fit.sizes[:10])) + (", ..." if self.k > 10 else "")
        return f"<ClusterResult: {method_title(self._fit)}; k = {self.k}, sizes {sizes}>"


def _as_labels(labels: Ints, index: pd.Index) -> pd.Series:
    array = pd.arrays.IntegerArray(labels.astype(np.int64), labels == NO_LABEL)
    return pd.Series(array, index, name="cluster", copy=False)
