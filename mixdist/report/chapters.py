"""What the report of a clustering or of a comparison holds, and in what order."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from mixdist.diagnostics.examination import Examination
from mixdist.errors import counted
from mixdist.report.comparison_gallery import ComparisonGallery
from mixdist.report.fit_gallery import FitGallery, TableGallery
from mixdist.report.formats import decimals, percent
from mixdist.report.gallery import Kind
from mixdist.report.highlights import highlights
from mixdist.report.outline import Outline, Section
from mixdist.report.page import Part

_MOST_CLUSTERS = 20
_PROFILE_INCHES = 15  # a screen scrolls, so it takes more than a page
_INDICES = {
    "silhouette": "Mean silhouette",
    "jaccard": "Bootstrap Jaccard",
    "prediction_strength": "Prediction strength",
}


def fit_chapters(
    outline: Outline, gallery: TableGallery, runs: int | None
) -> dict[str, list[Part]]:
    """What the clusters are, whether to believe them, and then how they came about."""
    kinds = gallery.kinds
    tables = {section.title: section for section in outline.sections}
    choice: list[Part] = [tables.pop(title) for title in list(tables) if "Choice of k" in title]
    choice += [partial(kinds["k"].draw, criterion=name) for name in gallery.criterion_names]
    columns = tables.pop("Columns")

    profiles: list[Part] = [partial(kinds["profile"].draw, page=_PROFILE_INCHES)]
    checks = _plots(kinds, "silhouette", "map")
    if len(gallery.sizes) > 1:
        profiles.insert(0, highlights(gallery.shown_profile))
        if isinstance(gallery, FitGallery):
            checks = [*_diagnostics(gallery.examination, runs), *checks]
    return {
        "Summary": list(tables.values()),
        "Profiles": profiles,
        "Diagnostics": checks,
        "Number of clusters": choice,
        "Hierarchy": _plots(kinds, "dendrogram", "layers"),
        "Columns and distances": [columns, *_plots(kinds, "spacing", "levels")],
    }


def comparison_chapters(outline: Outline, gallery: ComparisonGallery) -> dict[str, list[Part]]:
    """The tables with their recommendations, each score, and how alike the methods are."""
    kinds = gallery.kinds
    scores = [None] * ("ari" in gallery.table) + ["fit", "stability"]
    return {
        "Summary": list(outline.sections),
        "Scores": [partial(kinds["scores"].draw, score=score) for score in scores],
        "Agreement": _plots(kinds, "agreement", "correlation"),
    }


def _plots(kinds: Mapping[str, Kind], *names: str) -> list[Part]:
    return [kinds[name].draw for name in names if not kinds[name].obstacle]


def _diagnostics(examination: Examination, runs: int | None) -> list[Section]:
    basis = "Stability and prediction strength were left out"
    if runs is None:
        runs, basis = _affordable_runs(examination), f"{basis} as slow: pass runs=10 to have them"
    if not runs:
        observed, shuffled = examination.widths.overall, examination.shuffled_width
        line = {"observed": observed, "shuffled": shuffled, "excess": observed - shuffled}
        return [_indices(pd.DataFrame(line, ["silhouette"]), basis)]
    basis = f"From {counted(runs, 'run')}"
    if examination.sampled_rows:
        basis += f" on a sample of {examination.sampled_rows:,} rows"
    stability = examination.stability(runs)
    return [_indices(examination.indices(runs, stability), basis), _stability(stability)]


def _affordable_runs(examination: Examination) -> int:
    """Judged by the size of one refit, not by the clock, so that a report is reproducible."""
    fit, problem = examination.fit, examination.fit.problem
    if problem.measure and problem.measure.method.definition.needs == "rows":
        return 0
    cells = (examination.sampled_rows or examination.sampler.rows) * len(problem.view.columns)
    work = cells * (fit.k + 5) * problem.n_init
    return 10 if work <= 3e6 else 4 if work <= 1e7 else 0


def _indices(indices: pd.DataFrame, basis: str) -> Section:
    rows = [
        [_INDICES.get(str(name), str(name)), *(decimals(value, 2) for value in values)]
        for name, values in indices.iterrows()
    ]
    footer = (
        "Shuffling each column on its own destroys how the columns go together. An index that "
        f"does not exceed its shuffled value is no evidence of clusters. {basis}."
    )
    return Section("Indices beside their baselines", ["", *indices.columns], rows, footer)


def _stability(stability: pd.DataFrame) -> Section:
    rows = [
        [
            str(j),
            decimals(row["jaccard"], 2),
            decimals(row["shuffled"], 2),
            percent(row["dissolved"]),
        ]
        for j, row in stability.head(_MOST_CLUSTERS).iterrows()
    ]
    footer = "A cluster is dissolved in a bootstrap sample if its best Jaccard is at most 0.5."
    if len(rows) < len(stability):
        footer += f" See .stability() for all {len(stability):,} clusters."
    header = ["cluster", "Jaccard", "shuffled", "dissolved"]
    return Section("Stability of each cluster", header, rows, footer)
