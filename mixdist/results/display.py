"""How a clustering shows itself: its summary, its plots and its report."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixdist.errors import check_whole
from mixdist.limits import MAX_STARTS
from mixdist.paths import report_path
from mixdist.report.outline import Outline
from mixdist.report.summary import Summary
from mixdist.results.copies import own_copy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mixdist.report.fit_gallery import TableGallery


class FitDisplay(ABC):
    """Whatever draws is imported on first use, since it imports matplotlib."""

    @property
    @abstractmethod
    def _outline(self) -> Outline: ...

    @abstractmethod
    def _gallery(self) -> "TableGallery": ...

    def summary(self) -> Summary:
        """The clusters, their centers, the columns and the notes, as text, HTML or LaTeX."""
        return Summary(own_copy(self._outline))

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
            - "silhouette": each row's width; past 5,000 distinct rows, those of a sample.
            - "k": a criterion for each k that was tried, with its shuffled baseline if it has one.
            - "map": classical scaling of at most 1,000 distinct rows.
            - "levels", "spacing": what the measure learnt, as in `LearnedMeasure.plot`.
            - "dendrogram": the tree of `hclust`; past 60 distinct rows, its top.
            - "layers": how `mic2mac` gathered the rows.
        ax : matplotlib Axes, optional
            By default, those of a new figure of a suitable size.
        columns : name or list of names, optional
            For "profile" and "spacing". By default the most separating, as many as fit.
        column : name, optional
            For "levels" and "spacing". By default "levels" shows the most separating.
        clusters : list of int, optional
            For "profile". By default the 12 largest.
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
        return write_page(file, self._outline, fit_chapters(self._outline, self._gallery(), runs))
