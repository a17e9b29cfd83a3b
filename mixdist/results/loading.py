"""Results without their rows: those read from a file, and those that an estimator pickles."""

import os
from typing import Any

from mixdist.paths import as_path
from mixdist.report.document import Document
from mixdist.report.text import as_text
from mixdist.results.cluster_result import ClusterResult
from mixdist.results.snapshot import Snapshot
from mixdist.workers import Workers


def load(path: str | os.PathLike[str]) -> ClusterResult:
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
    from mixdist.saving.files import read_parts

    result: ClusterResult = read_parts(as_path(path, "result.mixdist"), _checked)
    return result


def without_rows(result: ClusterResult) -> ClusterResult:
    """The result as it would be after saving and loading."""
    from mixdist.saving.files import saved_parts

    return ClusterResult(Snapshot.restored(saved_parts(result._snapshot)), None, result._workers)


def _checked(parts: dict[str, Any]) -> ClusterResult:
    snapshot = Snapshot.restored(parts)
    for each in snapshot, *(other for other, _ in snapshot.alternatives):
        if not isinstance(each.summary, Document) or each.predictor.costs.k != each.k:
            raise ValueError("its parts do not belong together")
        as_text(each.summary)
    return ClusterResult(snapshot, None, Workers.asked(None, None))
