"""What the summary of one clustering says."""

from collections import Counter

import numpy as np
import pandas as pd

from mixdist.algorithms.fit import Fit
from mixdist.diagnostics.agreement import agreement
from mixdist.diagnostics.choosing import Choice
from mixdist.diagnostics.examination import RESAMPLED_ROWS, Examination
from mixdist.diagnostics.silhouette import MeanWidths
from mixdist.errors import counted
from mixdist.measures.view import LevelView
from mixdist.report.formats import amount, decimals, label, number, percent
from mixdist.report.outline import Outline, Section

_MOST_COLUMNS = 20
_MOST_CLUSTERS = 20
_MOST_SIDE_BY_SIDE = 10


def method_title(fit: Fit) -> str:
    """The algorithm and the measure, with any options."""
    title, measure = fit.algorithm.definition.title, fit.problem.measure
    algorithm = f"{title} ({fit.algorithm!r})" if title else repr(fit.algorithm)
    return f"{algorithm} with the measure {measure.method!r}" if measure else algorithm


def fit_outline(
    choice: Choice,
    examination: Examination,
    centers: pd.DataFrame,
    columns: pd.DataFrame,
    classes: pd.DataFrame | None,
    notes: list[str],
) -> Outline:
    """Facts first, then the clusters, their centers and the columns, and last what is doubtful."""
    fit = choice.fit
    sections = [_clusters(fit, examination.widths), _centers(fit, centers, examination)]
    facts = _facts(choice, columns, examination)
    if classes is not None:
        scores = agreement(classes.to_numpy())
        shown = ", ".join(
            f"{str(name).upper()} {decimals(score)}" for name, score in scores.items()
        )
        facts.append(("Agreement", f"{shown} with the known classes"))
        sections.append(_classes(classes))
    if choice.criteria is not None:
        sections.append(_criteria(choice.criteria, fit.k))
    sections.append(columns_section(columns, examination.separation["share"]))
    return Outline(f"Clustering by {method_title(fit)}", facts, sections, notes)


def _facts(
    choice: Choice, columns: pd.DataFrame, examination: Examination
) -> list[tuple[str, str]]:
    fit, found, widths = choice.fit, choice.fit.found, examination.widths
    table = fit.problem.table
    distinct = "on Dask" if table.parts else f"{len(fit.problem):,} distinct"
    rows = f"{amount(table.copies[fit.problem.inverse >= 0].sum())} ({distinct})"
    if (table.weights != table.copies).any():
        rows += ", weighted"
    kinds = Counter(column.kind for column in table.schema.used)
    used = f"{kinds.total():,} ({', '.join(f'{n:,} {kind}' for kind, n in kinds.most_common())})"
    if gaps := columns.loc[columns["used"], "gaps"].sum():
        used += f", with {counted(gaps, 'missing value')}"
    clusters = str(fit.k) + (", chosen by the evidence" if choice.criteria is not None else "")
    run = [f"best of {found.starts} starts"] if found.starts > 1 else []
    if found.passes:
        outcome = "converged" if found.converged else "stopped"
        run.append(f"{outcome} after {counted(found.passes, 'sweep')}")
    facts = [
        ("Rows", rows),
        ("Columns", used),
        ("Clusters", clusters),
        ("Objective", number(found.objective, 6) + (f" ({', '.join(run)})" if run else "")),
    ]
    if fit.k == 1:
        return facts
    sampled = f", on a sample of {RESAMPLED_ROWS:,} rows" if widths.is_estimate else ""
    silhouette = decimals(widths.overall)
    if not np.isnan(examination.shuffled_width):
        silhouette += f" ({decimals(examination.shuffled_width)} with shuffled columns)"
    if fit.geometry.name:
        silhouette += f", under {fit.geometry.name}"
    ties = f"{percent(examination.ties, 1)} of rows are tied between clusters"
    return [*facts, ("Silhouette", silhouette + sampled), ("Ties", ties + sampled)]


def _clusters(fit: Fit, widths: MeanWidths) -> Section:
    shares = fit.sizes / fit.sizes.sum()
    rows = [
        [str(j), amount(fit.sizes[j]), percent(shares[j], 1), decimals(widths.by_cluster[j])]
        for j in range(min(fit.k, _MOST_CLUSTERS))
    ]
    footer = _more("sizes", smaller_cluster=fit.k - len(rows))
    return Section("Clusters", ["", "size", "share", "silhouette"], rows, footer)


def _centers(fit: Fit, centers: pd.DataFrame, examination: Examination) -> Section:
    """The columns that separate the clusters most come first."""
    views, shown = fit.problem.view.columns, min(fit.k, _MOST_SIDE_BY_SIDE)
    order = np.argsort(-examination.separation["share"].to_numpy(), stable=True)[:_MOST_COLUMNS]
    rows = []
    for view in (views[place] for place in order):
        values, column = centers[view.column.name].tolist()[:shown], view.column
        is_number = column.kind == "numeric" and column.unit.sort == "numbers"
        cells = list(map(number if is_number else label, values))
        if isinstance(view, LevelView) and column.kind == "nominal":
            counts = examination.counts[view]
            own = fit.own_centers.codes[fit.problem.view.categorical.index(view), fit.order]
            for j in np.flatnonzero(own[:shown] < len(counts)):
                cells[j] += (
                    f"({percent(counts[own[j], j] / (counts[:, j].sum() or np.nan))})".rjust(7)
                )
        rows.append([str(column.name), *cells])
    title = "Centers, most separating column first" if fit.k > 1 else "Center"
    if any(views[place].column.kind == "nominal" for place in order):
        title += " (with the cluster's share at that level)"
    footer = _more("centers", more_column=len(views) - len(rows), smaller_cluster=fit.k - shown)
    return Section(title, ["", *map(str, range(shown))], rows, footer)


def _classes(table: pd.DataFrame) -> Section:
    shown = table.iloc[:_MOST_CLUSTERS, :_MOST_SIDE_BY_SIDE]
    rows = [[label(name), *map(amount, counts)] for name, counts in shown.iterrows()]
    footer = "" if shown.shape == table.shape else f"Cut from {len(table)} by {table.shape[1]}."
    return Section("Known classes by cluster", ["", *map(str, shown.columns)], rows, footer)


def _criteria(criteria: pd.DataFrame, chosen: int) -> Section:
    rows = [
        [str(k), *map(decimals, row.iloc[:5]), "chosen" * (k == chosen)]
        for k, row in criteria.iterrows()
    ]
    footer = (
        "Evidence is the bits that the clusters save on each row. Net of a charge for each further "
        "split, the least k within 0.03 of the best is chosen."
    )
    header = ["k", "net", "evidence", "shuffled", "silhouette", "shuffled", ""]
    return Section("Choice of k", header, rows[:30], footer)


def columns_section(columns: pd.DataFrame, shares: pd.Series) -> Section:
    """How each column was used, with its share of the separation if there is any."""
    shown, separating = columns, shares.to_dict() if shares.any() else {}
    if is_cut := len(columns) > _MOST_COLUMNS:  # those with something to report come first
        shown = columns.assign(share=[separating.get(name, 0) for name in columns.index])
        shown = shown.sort_values(["used", "gaps", "share"], ascending=[True, False, False])
    rows = [
        [
            str(name),
            column["kind"],
            str(len(column["levels"]) or ""),
            amount(column["gaps"]),
            percent(separating[name], int(is_cut)) if name in separating else "",
            column["left_out"] and f"left out: {column['left_out']}",
        ]
        for name, column in shown.iloc[:_MOST_COLUMNS].iterrows()
    ]
    footer = _more("columns", more_column=len(columns) - len(rows))
    header = ["", "kind", "levels", "gaps", "separation" if separating else "", ""]
    return Section("Columns", header, rows, footer, words=(1, 5))


def _more(attribute: str, **hidden: int) -> str:
    parts = [counted(n, noun.replace("_", " ")) for noun, n in hidden.items() if n]
    return f"See .{attribute} for {' and '.join(parts)}." if parts else ""
