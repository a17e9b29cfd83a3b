"""A result that was read from a file."""

import os
from typing import TYPE_CHECKING, Any

import pandas as pd

from mixdist.diagnostics.agreement import agreement, confusion
from mixdist.errors import MixdistError
from mixdist.paths import as_path
from mixdist.report.outline import Outline
from mixdist.results.cluster_result import ClusterResult
from mixdist.table.weights import aligned, names_column
from mixdist.workers import Workers

if TYPE_CHECKING:
    from mixdist.report.fit_gallery import TableGallery


def load(path: str | os.PathLike[str]) -> "LoadedResult":
    """Read a result that `ClusterResult.save` wrote. No code in the file is run.

    It predicts, scores, prints and plots as before. Whatever needs the fitted table itself, such as
    `silhouette` or `stability`, is refused, since the file does not hold it.

    Examples
    --------
    >>> import mixdist as md, pathlib, tempfile
    >>> survey = md.datasets.load("anes96")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = md.fit(survey, k=2).save(pathlib.Path(folder, "voters.mixdist"))
    ...     md.load(path).predict(survey.head(2)).tolist()
    [1, 0]
    """
    from mixdist.saving.files import read_attributes

    result: LoadedResult = read_attributes(as_path(path, "result.mixdist"), LoadedResult)
    return result


class LoadedResult(ClusterResult):
    """Everything that a ClusterResult works out without going back to the rows.

    Its `labels` and `details` are those of the rows that took part.
    """

    def __init__(self, attributes: dict[str, Any], workers: Workers | None = None) -> None:
        vars(self).update(
            attributes, labels=attributes["_own_labels"], details=attributes["_own_details"]
        )
        self._workers = workers or Workers.asked(None, None)
        if not isinstance(self._outline, Outline) or self._predictor.costs.k != self.k:
            raise ValueError("its parts do not belong together")
        self.summary().as_text()

    def __getattr__(self, name: str) -> Any:
        if name in ("_choice", "_examination", "_fit", "_table"):
            raise MixdistError(
                "This needs the fitted table, which a saved result does not hold. Fit it again: "
                "the same call gives the same clusters."
            )
        raise AttributeError(name)

    def predict(self, new: Any) -> pd.Series:
        """As for any result."""
        try:
            return super().predict(new)
        except MixdistError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise MixdistError(f"The saved model is damaged ({error}). Save it again.") from error

    def score(self, truth: Any = None, *, average: str = "geometric") -> pd.Series:
        """As for any result, but classes are given as a Series or an array, and not by name."""
        if truth is None and self._confusion is not None:
            return agreement(self._confusion.to_numpy(), average)
        if truth is None or names_column(truth) or self.labels is None:
            return super().score(truth, average=average)
        classes, labels = aligned(self.labels.index, truth, "truth"), self.labels.fillna(-1)
        counts = confusion(classes, labels.to_numpy(dtype=int), *self._row_weights, self.k)
        return agreement(counts.to_numpy(), average)

    def _gallery(self) -> "TableGallery":
        return self._table_gallery()
