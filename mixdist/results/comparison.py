"""The result of `compare`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mixdist.diagnostics.experiment import Entry, Experiment, Key
from mixdist.diagnostics.ranking import comparison_table, recommendations
from mixdist.fitting.choosing import Choice
from mixdist.paths import report_path
from mixdist.report.comparison_summary import comparison_summary
from mixdist.report.summary import Summary
from mixdist.results.cluster_result import ClusterResult, new_result
from mixdist.results.copies import handed_out
from mixdist.stats.sample_sizes import BOOTSTRAP_ROWS, JUDGED_ROWS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mixdist.report.comparison_gallery import ComparisonGallery


class Comparison:
    """The result of `compare`: measures, algorithms and numbers of clusters on one table."""

    def __init__(self, experiment: Experiment, entries: list[Entry], notes: list[str]) -> None:
        self._experiment, self._entries, self._notes = experiment, entries, notes
        self._fits = {entry.key: entry.fit for entry in entries if entry.fit}
        self._results = {
            key: new_result(Choice(fit), experiment.sampler) for key, fit in self._fits.items()
        }

    @handed_out
    def table(self) -> pd.DataFrame:
        """A row for each `measure`, `algorithm` and `k`, with means over the runs.

        `fit` is the leave-one-out gain in log-likelihood from the clusters, in bits per row, and
        `stability` the mean bootstrap Jaccard; neither depends on a measure's own scale. With known
        classes there are also `ca`, `ari` and `nmi`, their standard deviations over the runs, and
        `mean_rank` within one algorithm and k. A method that could not run has its `reason`.
        """
        return comparison_table(self._experiment, self._entries)

    @handed_out
    def recommendation(self) -> pd.DataFrame:
        """For each algorithm and k: the `measure` of best fit, and those `tied_with` it by noise.

        It never looks at the known classes.
        """
        return recommendations(self._experiment, self._entries, self.table)

    @property
    def results(self) -> dict[Key, ClusterResult]:
        """The first run's result for each (measure, algorithm, k) that ran."""
        return dict(self._results)

    @handed_out
    def agreement(self) -> pd.DataFrame:
        """The adjusted Rand index between each two partitions of `results`.

        They are labelled by whichever of measure, algorithm and k differ among them.
        """
        names = ["measure", "algorithm", "k"]
        keys = pd.MultiIndex.from_tuples(list(self._fits), names=names)
        alike = [name for name in names if len(keys.get_level_values(name).unique()) == 1]
        labels = keys.droplevel(alike[1:] if len(alike) == 3 else alike)
        return pd.DataFrame(self._experiment.agreement(list(self._fits.values())), labels, labels)

    @handed_out
    def correlation(self) -> pd.DataFrame:
        """The rank correlation between each two measures' distances, on at most 300 rows."""
        fits = {key[0]: fit for key, fit in self._fits.items() if key[0] and fit.problem.measure}
        return self._experiment.correlation(fits)

    @handed_out
    def notes(self) -> list[str]:
        """What was done to the table, and what is doubtful."""
        problems = [fit.problem for fit in self._fits.values()]
        notes = [note for each in problems for note in (*each.table.notes, *each.encoder.notes())]
        notes += [note for each in problems if each.measure for note in each.measure.notes()]
        notes += [note for fit in self._fits.values() for note in fit.clustering.notes]
        notes += self._notes
        if (rows := self._experiment.sampler.n_rows) > BOOTSTRAP_ROWS:
            judged = f"Fit is estimated on a sample of {JUDGED_ROWS:,} rows, and stability"
            start = judged if rows > JUDGED_ROWS else "Stability is estimated"
            notes.append(f"{start} on a sample of {BOOTSTRAP_ROWS}.")
        notes += self._experiment.structure_notes
        return list(dict.fromkeys(notes))

    def summary(self) -> Summary:
        """The table, the recommendation and the notes, as text, HTML or LaTeX."""
        experiment = self._experiment
        tables = self.table, self.recommendation, self.agreement, self.notes
        rows, runs, seed = experiment.table.n_rows, experiment.runs, experiment.seed
        return Summary(comparison_summary(*tables, rows, runs, seed))

    def plot(
        self, kind: str = "scores", ax: "Axes | None" = None, *, score: str | None = None
    ) -> "Axes":
        """Draw the comparison.

        Parameters
        ----------
        kind : {"scores", "agreement", "correlation"}
            The methods' scores, as a heat map if there are several k; or the attribute of that
            name as a heat map.
        ax : matplotlib Axes, optional
            By default, those of a new figure of a suitable size.
        score : {"fit", "stability", "ca", "ari", "nmi"}, optional
            By default the agreement with known classes, or else the fit.

        Returns
        -------
        matplotlib.axes.Axes
        """
        from mixdist.report.gallery import plot

        return plot(self._gallery().kinds, kind, ax, score=score)

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write the summary and the plots to one HTML file, with no scripts and no links out.

        Parameters
        ----------
        path : str or path
            An existing file is replaced.

        Returns
        -------
        pathlib.Path
        """
        from mixdist.report.chapters import comparison_chapters
        from mixdist.report.page import write_page

        file, document = report_path(path), self.summary().document
        return write_page(file, document, comparison_chapters(document, self._gallery()))

    def _gallery(self) -> "ComparisonGallery":
        from mixdist.report.comparison_gallery import ComparisonGallery

        return ComparisonGallery(self.table, lambda: self.agreement, lambda: self.correlation)

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.table)} clusterings, of which {len(self.results)} ran>"
