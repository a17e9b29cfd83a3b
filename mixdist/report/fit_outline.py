"""What the summary of one clustering says."""

from collections import Counter

import numpy as np
import pandas as pd

from mixdist.algorithms.fit import Fit
from mixdist.diagnostics.agreement import agreement, confusion
from mixdist.diagnostics.choosing import Choice
from mixdist.diagnostics.silhouette import SAMPLE_ROWS, MeanWidths, mean_widths
from mixdist.engine.partition import Partition
from mixdist.errors import counted
from mixdist.measures.view import LevelView
from mixdist.report.formats import amount, decimals, label, number, percent
from mixdist.report.outline import Outline, Section

_MOST_COLUMNS = 20
_MOST_CLUSTERS = 20
_MOST_SIDE_BY_SIDE = 10
_WEAK_SILHOUETTE = 0.25  # Kaufman and Rousseeuw's "no substantial structure"


def method_title(fit: Fit) -> str:
    """The algorithm and the measure, with any options."""
    title, measure = fit.algorithm.definition.title, fit.problem.measure
    algorithm = f"{title} ({fit.algorithm!r})" if title else repr(fit.algorithm)
    return f"{algorithm} with the measure {measure.method!r}" if measure else algorithm


def fit_outline(choice: Choice, columns: pd.DataFrame, notes: list[str], seed: int) -> Outline:
    """Facts first, then the clusters, their centers and the columns, and last what is doubtful."""
    fit = choice.fit
    (widths,) = mean_widths([fit], seed)
    sections = [_clusters(fit, widths), _centers(fit)]
    facts = _facts(choice, columns, widths)
    if fit.problem.table.truth is not None:
        table = confusion(fit, fit.problem.table.truth)
        scores = agreement(table.to_numpy())
        shown = ", ".join(
            f"{str(name).upper()} {decimals(score)}" for name, score in scores.items()
        )
        facts.append(("Agreement", f"{shown} with the known classes"))
        sections.append(_classes(table))
    if choice.criteria is not None:
        sections.append(_criteria(choice.criteria, fit.k))
    sections.append(_columns(columns))
    if widths.overall < _WEAK_SILHOUETTE:
        notes = [
            *notes,
            f"The mean silhouette is below {_WEAK_SILHOUETTE}: the clusters overlap, and may be "
            "one of several ways to divide these rows.",
        ]
    return Outline(f"Clustering by {method_title(fit)}", facts, sections, notes)


def _facts(choice: Choice, columns: pd.DataFrame, widths: MeanWidths) -> list[tuple[str, str]]:
    fit, found = choice.fit, choice.fit.found
    table = fit.problem.table
    rows = f"{amount(table.copies[fit.problem.inverse >= 0].sum())} ({len(fit.problem):,} distinct)"
    if (table.weights != table.copies).any():
        rows += ", weighted"
    kinds = Counter(column.kind for column in table.schema.used)
    used = f"{kinds.total():,} ({', '.join(f'{n:,} {kind}' for kind, n in kinds.most_common())})"
    if gaps := columns.loc[columns["used"], "gaps"].sum():
        used += f", with {counted(gaps, 'missing value')}"
    clusters = str(fit.k) + (", chosen by silhouette" if choice.criteria is not None else "")
    run = [f"best of {found.starts} starts"] if found.starts > 1 else []
    if found.passes:
        outcome = "converged" if found.converged else "stopped"
        run.append(f"{outcome} after {counted(found.passes, 'sweep')}")
    sampled = f" (on a sample of {SAMPLE_ROWS:,} rows)" if widths.is_estimate else ""
    return [
        ("Rows", rows),
        ("Columns", used),
        ("Clusters", clusters),
        ("Objective", number(found.objective, 6) + (f" ({', '.join(run)})" if run else "")),
        ("Silhouette", decimals(widths.overall) + sampled),
    ]


def _clusters(fit: Fit, widths: MeanWidths) -> Section:
    shares = fit.sizes / fit.sizes.sum()
    rows = [
        [str(j), amount(fit.sizes[j]), percent(shares[j], 1), decimals(widths.by_cluster[j])]
        for j in range(min(fit.k, _MOST_CLUSTERS))
    ]
    footer = _more(fit.k - len(rows), "smaller cluster", "sizes")
    return Section("Clusters", ["", "size", "share", "silhouette"], rows, footer)


def _centers(fit: Fit) -> Section:
    problem, shown = fit.problem, min(fit.k, _MOST_SIDE_BY_SIDE)
    centers, codes = fit.centers().iloc[:shown], fit.own_centers.codes[:, fit.order]
    counts = Partition.of(problem.encoded, problem.weights, fit.distinct_labels, fit.k).counts
    by_column = dict(
        zip(problem.view.categorical, np.split(counts, problem.encoded.slots[1:-1]), strict=False)
    )
    rows = []
    for view in problem.view.columns[:_MOST_COLUMNS]:
        values = centers[view.column.name].tolist()
        is_number = view.column.kind == "numeric" and view.column.unit.sort == "numbers"
        cells = list(map(number if is_number else label, values))
        if isinstance(view, LevelView) and view.column.kind == "nominal":
            by_level, own = by_column[view], codes[problem.view.categorical.index(view)]
            shares = [by_level[own[j], j] / (by_level[:, j].sum() or np.nan) for j in range(shown)]
            cells = [
                f"{label(v)} {f'({percent(s)})':>6}" for v, s in zip(values, shares, strict=True)
            ]
        rows.append([str(view.column.name), *cells])
    title = "Centers"
    if any(view.column.kind == "nominal" for view in problem.view.columns):
        title += " (with the share of the cluster at that level)"
    footers = (
        _more(len(problem.view.columns) - len(rows), "more column", "centers"),
        _more(fit.k - shown, "smaller cluster", "centers"),
    )
    return Section(title, ["", *map(str, range(shown))], rows, " ".join(footers).strip())


def _classes(table: pd.DataFrame) -> Section:
    shown = table.iloc[:_MOST_CLUSTERS, :_MOST_SIDE_BY_SIDE]
    rows = [[label(name), *map(amount, counts)] for name, counts in shown.iterrows()]
    footer = "" if shown.shape == table.shape else f"Cut from {len(table)} by {table.shape[1]}."
    return Section("Known classes by cluster", ["", *map(str, shown.columns)], rows, footer)


def _criteria(criteria: pd.DataFrame, chosen: int) -> Section:
    rows = [
        [str(k), number(row["objective"], 6), decimals(row["silhouette"]), "chosen" * (k == chosen)]
        for k, row in criteria.iterrows()
    ]
    return Section("Choice of k", ["k", "objective", "silhouette", ""], rows)


def _columns(columns: pd.DataFrame) -> Section:
    shown = columns
    if len(columns) > _MOST_COLUMNS:  # those with something to report come first
        shown = columns.sort_values(["used", "gaps"], ascending=[True, False], kind="stable")
    rows = [
        [
            str(name),
            column["kind"],
            str(len(column["levels"]) or ""),
            amount(column["gaps"]),
            column["left_out"] and f"left out: {column['left_out']}",
        ]
        for name, column in shown.iloc[:_MOST_COLUMNS].iterrows()
    ]
    footer = _more(len(columns) - len(rows), "more column", "columns")
    return Section("Columns", ["", "kind", "levels", "gaps", ""], rows, footer, words=(1, 4))


def _more(hidden: int, noun: str, attribute: str) -> str:
    return f"See .{attribute} for {counted(hidden, noun)}." if hidden else ""
