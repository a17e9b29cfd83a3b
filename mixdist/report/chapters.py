"""What the report of a clustering or of a comparison holds, and in what order."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from mixdist.diagnostics.suite import Diagnostics
from mixdist.errors import counted
from mixdist.report.captions import captions
from mixdist.report.comparison_gallery import ComparisonGallery
from mixdist.report.document import COLUMNS, MOST_CLUSTERS, Document, Section
from mixdist.report.fit_gallery import FitGallery
from mixdist.report.formats import decimals, percent
from mixdist.report.gallery import PlotKind
from mixdist.report.highlights import highlights
from mixdist.report.page import Block

_PLOTTED_CRITERIA = ("bic", "icl", "evidence", "silhouette", "objective")
_PROFILE_INCHES = 15  # a screen scrolls, so it takes more than a page
_INDICES = {
    "silhouette": "Mean silhouette",
    "jaccard": "Bootstrap Jaccard",
    "prediction_strength": "Prediction strength",
}


def fit_chapters(
    document: Document, gallery: FitGallery, runs: int | None
) -> dict[str, list[Block]]:
    """A clustering's chapters by title: the clusters, their diagnostics, and then the method."""
    kinds = gallery.kinds
    tables = {section.title: section for section in document.sections}
    choice: list[Block] = [tables.pop(title) for title in list(tables) if "Choice of k" in title]
    names = gallery.criterion_names  # the first decided
    names = [name for name in names if name == names[0] or name in _PLOTTED_CRITERIA]
    choice += [partial(kinds["k"].draw, criterion=name) for name in names]
    columns = tables.pop(COLUMNS)

    profiles: list[Block] = [partial(kinds["profile"].draw, page=_PROFILE_INCHES)]
    if not kinds["items"].obstacle:
        profiles.append(partial(kinds["items"].draw, page=_PROFILE_INCHES))
    checks = _plots(kinds, "silhouette", "map")
    if len(gallery.sizes) > 1:
        profiles.insert(0, highlights(gallery.shown_profile, captions(gallery.columns)))
        if gallery.diagnostics:
            checks = [*_diagnostics(gallery.diagnostics, runs), *checks]
    return {
        "Summary": list(tables.values()),
        "Profiles": profiles,
        "Diagnostics": checks,
        "Number of clusters": choice,
        "Hierarchy": _plots(kinds, "dendrogram", "layers"),
        "Columns and distances": [columns, *_plots(kinds, "spacing", "levels")],
    }


def comparison_chapters(document: Document, gallery: ComparisonGallery) -> dict[str, list[Block]]:
    """A comparison's chapters by title: its tables, each score, and the methods' agreement."""
    kinds = gallery.kinds
    scores = [None] * ("ari" in gallery.table) + ["fit", "stability"]
    return {
        "Summary": list(document.sections),
        "Scores": [partial(kinds["scores"].draw, score=score) for score in scores],
        "Agreement": _plots(kinds, "agreement", "correlation"),
    }


def _plots(kinds: Mapping[str, PlotKind], *names: str) -> list[Block]:
    return [kinds[name].draw for name in names if not kinds[name].obstacle]


def _diagnostics(diagnostics: Diagnostics, runs: int | None) -> list[Section]:
    basis = "Stability and prediction strength were left out"
    if runs is None:
        runs, basis = _affordable_runs(diagnostics), f"{basis} as slow: pass runs=10 to add them"
    if not runs:
        observed, shuffled = diagnostics.silhouette.overall, diagnostics.shuffled_width
        line = {"observed": observed, "shuffled": shuffled, "excess": observed - shuffled}
        return [_indices(pd.DataFrame(line, ["silhouette"]), basis)]
    basis = f"From {counted(runs, 'run')}"
    if diagnostics.sampled_rows:
        basis += f" on a sample of {diagnostics.sampled_rows:,} rows"
    stability = diagnostics.stability(runs)
    return [_indices(diagnostics.indices(runs, stability), basis), _stability(stability)]


def _affordable_runs(diagnostics: Diagnostics) -> int:
    """The default number of resampling runs, which trades precision against the report's time.

    It depends on the size of one refit, not on the clock, so that a report is reproducible.
    """
    fit, problem = diagnostics.fit, diagnostics.fit.problem
    if not diagnostics.may_refit:
        return 0
    cells = (diagnostics.sampled_rows or diagnostics.sampler.n_rows) * len(problem.encoder.columns)
    work = cells * (fit.k + 5) * problem.n_init
    return 10 if work <= 3e6 else 4 if work <= 1e7 else 0


def _indices(indices: pd.DataFrame, basis: str) -> Section:
    rows = [
        [_INDICES.get(str(name), str(name)), *(decimals(value, 2) for value in values)]
        for name, values in indices.iterrows()
    ]
    footer = (
        "The baseline permutes each column independently, which removes all association. An index "
        f"that does not exceed its shuffled value gives no support for the clusters. {basis}."
    )
    return Section("Indices and shuffled baselines", ["", *indices.columns], rows, footer)


def _stability(stability: pd.DataFrame) -> Section:
    rows = [
        [str(j), decimals(row.jaccard, 2), decimals(row.shuffled, 2), percent(row.dissolved)]
        for j, row in stability.head(MOST_CLUSTERS).iterrows()
    ]
    footer = "Dissolved: the share of bootstrap samples whose best match has Jaccard at most 0.5."
    if len(rows) < len(stability):
        footer += f" See .stability() for all {len(stability):,} clusters."
    header = ["cluster", "Jaccard", "shuffled", "dissolved"]
    return Section("Stability of each cluster", header, rows, footer)
