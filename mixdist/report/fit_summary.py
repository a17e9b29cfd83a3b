"""What the summary of one clustering says."""

from collections import Counter
from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from mixdist.diagnostics.geometry import Geometry
from mixdist.diagnostics.silhouette import Silhouette
from mixdist.diagnostics.suite import Diagnostics
from mixdist.encoding.levels import LevelEncoder
from mixdist.errors import counted
from mixdist.fitting.fit import Fit
from mixdist.report.document import Document, Section
from mixdist.report.formats import amount, decimals, label, number, percent
from mixdist.stats.agreement import agreement
from mixdist.stats.sample_sizes import RESAMPLED_ROWS
from mixdist.table.schema import WEIGHTLESS
from mixdist.version import __version__

_MOST_COLUMNS = 20
_MOST_CLUSTERS = 20
_MOST_SIDE_BY_SIDE = 10
_SHOWS_BASE = 0.5  # a center that rests on less of its cluster says on how many rows
_ON_BASES = (
    "n is the number of rows with a value, where that is under half of the cluster. Under a tenth, "
    "no center is given."
)


def method_title(fit: Fit) -> str:
    """The algorithm and the measure, with any options."""
    title, measure = fit.algorithm.definition.title, fit.problem.measure
    algorithm = f"{title} ({fit.algorithm!r})" if title else repr(fit.algorithm)
    return f"{algorithm} with the measure {measure.configured!r}" if measure else algorithm


def fit_summary(
    diagnostics: Diagnostics,
    criteria: pd.DataFrame | None,
    centers: pd.DataFrame,
    columns: pd.DataFrame,
    classes: pd.DataFrame | None,
    notes: list[str],
) -> Document:
    """Facts first, then the clusters, their centers and the columns, and last what is doubtful."""
    fit = diagnostics.fit
    sections = [_clusters(fit, diagnostics.silhouette), _centers(fit, centers, diagnostics)]
    facts = _facts(diagnostics, columns, is_chosen=criteria is not None)
    if classes is not None:
        scores = agreement(classes.to_numpy())
        shown = ", ".join(
            f"{str(name).upper()} {decimals(score)}" for name, score in scores.items()
        )
        facts.append(("Agreement", f"{shown} with the known classes"))
        sections.append(_classes(classes))
    facts.append(("Seed", f"{fit.seed} (mixdist {__version__})"))
    if criteria is not None:
        sections.append(_criteria(criteria, fit.k))
    weights = fit.problem.table.column_weights
    sections.append(columns_section(columns, diagnostics.separation["share"], weights))
    return Document(f"Clustering by {method_title(fit)}", facts, sections, notes)


def _facts(
    diagnostics: Diagnostics, columns: pd.DataFrame, *, is_chosen: bool
) -> list[tuple[str, str]]:
    fit, found, widths = diagnostics.fit, diagnostics.fit.clustering, diagnostics.silhouette
    table = fit.problem.table
    distinct = "on Dask" if table.backend.is_distributed else f"{len(fit.problem):,} distinct"
    rows = f"{table.n_rows:,} ({distinct})"
    if table.weights.is_weighted:
        rows += ", weighted"
    kinds = Counter(column.kind for column in table.schema.used)
    used = f"{kinds.total():,} ({', '.join(f'{n:,} {kind}' for kind, n in kinds.most_common())})"
    if n_missing := columns.loc[columns["used"], "gaps"].sum():
        used += f", with {counted(n_missing, 'missing value')}"
    clusters = str(fit.k) + (", chosen by the evidence" if is_chosen else "")
    run = [f"best of {found.starts} starts"] if found.starts > 1 else []
    if found.passes:
        outcome = "converged" if found.converged else "stopped"
        run.append(f"{outcome} after {counted(found.passes, 'iteration')}")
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
    if not np.isnan(diagnostics.shuffled_width):
        silhouette += f" ({decimals(diagnostics.shuffled_width)} with shuffled columns)"
    if name := Geometry.of(fit).name:
        silhouette += f", under {name}"
    ties = f"{percent(diagnostics.ties, 1)} of rows are tied between clusters"
    return [*facts, ("Silhouette", silhouette + sampled), ("Ties", ties + sampled)]


def _clusters(fit: Fit, widths: Silhouette) -> Section:
    shares = fit.sizes / fit.sizes.sum()
    rows = [
        [str(j), amount(fit.sizes[j]), percent(shares[j], 1), decimals(widths.by_cluster[j])]
        for j in range(min(fit.k, _MOST_CLUSTERS))
    ]
    footer = _more("sizes", smaller_cluster=fit.k - len(rows))
    return Section("Clusters", ["", "size", "share", "silhouette"], rows, footer)


def _centers(fit: Fit, centers: pd.DataFrame, diagnostics: Diagnostics) -> Section:
    """The columns that separate the clusters most come first."""
    encoders, shown = fit.problem.encoder.columns, min(fit.k, _MOST_SIDE_BY_SIDE)
    order = np.argsort(-diagnostics.separation["share"].to_numpy(), stable=True)[:_MOST_COLUMNS]
    rows, has_bases = [], False
    for encoder in (encoders[place] for place in order):
        values, column = centers[encoder.column.name].tolist()[:shown], encoder.column
        is_number = column.kind == "numeric" and column.unit.sort == "numbers"
        cells = list(map(number if is_number else label, values))
        base, share = diagnostics.bases.get(column.name, (fit.sizes, np.ones(fit.k)))
        is_thin = share[:shown] < _SHOWS_BASE
        is_blank = is_thin & pd.isna(np.fromiter(values, object))
        if isinstance(encoder, LevelEncoder) and column.kind == "nominal":
            counts = diagnostics.counts[encoder]
            own = fit.own_centers.codes[fit.problem.encoder.categorical.index(encoder), fit.order]
            for j in np.flatnonzero((own[:shown] < len(counts)) & ~is_blank):
                cells[j] += (
                    f"({percent(counts[own[j], j] / (counts[:, j].sum() or np.nan))})".rjust(7)
                )
        for j in np.flatnonzero(is_thin):
            cells[j] = f"{'-' if is_blank[j] else cells[j]} (n={amount(base[j])})"
        rows.append([str(column.name), *cells])
        has_bases |= bool(is_thin.any())
    title = "Centers, most separating column first" if fit.k > 1 else "Center"
    if any(encoders[place].column.kind == "nominal" for place in order):
        title += " (with the cluster's share at that level)"
    footer = _more("centers", more_column=len(encoders) - len(rows), smaller_cluster=fit.k - shown)
    if has_bases:
        footer = f"{_ON_BASES} {footer}".strip()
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


def columns_section(
    columns: pd.DataFrame, shares: pd.Series, weights: Mapping[Hashable, float]
) -> Section:
    """How each column was used, with its share of the separation if there is any."""
    shown, separating = columns, shares.to_dict() if shares.any() else {}
    if is_cut := len(columns) > _MOST_COLUMNS:  # those with something to report come first
        shown = columns.assign(share=[separating.get(name, 0) for name in columns.index])
        shown = shown.assign(plain=[name not in weights for name in columns.index])
        shown = shown.sort_values(
            ["used", "plain", "gaps", "share"], ascending=[True, True, False, False]
        )
    rows = [
        [
            str(name),
            column["kind"],
            str(len(column["levels"]) or ""),
            "" if column["left_out"] == WEIGHTLESS else amount(column["gaps"]),
            number(weights.get(name, 1)) if weights else "",
            percent(separating[name], int(is_cut)) if name in separating else "",
            column["left_out"] and f"left out: {column['left_out']}",
        ]
        for name, column in shown.iloc[:_MOST_COLUMNS].iterrows()
    ]
    footer = _more("columns", more_column=len(columns) - len(rows))
    header = [
        "",
        "kind",
        "levels",
        "missing",
        "weight" * bool(weights),
        "separation" * bool(separating),
        "",
    ]
    return Section("Columns", header, rows, footer, words=(1, 6))


def _more(attribute: str, **hidden: int) -> str:
    parts = [counted(n, noun.replace("_", " ")) for noun, n in hidden.items() if n]
    return f"See .{attribute} for {' and '.join(parts)}." if parts else ""
