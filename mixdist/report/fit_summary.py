"""The summary of one clustering."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping

import numpy as np
import pandas as pd

from mixdist.diagnostics.geometry import Geometry
from mixdist.diagnostics.silhouette import Silhouette
from mixdist.diagnostics.suite import Diagnostics
from mixdist.encoding.levels import LevelEncoder
from mixdist.errors import counted
from mixdist.fitting.choosing import Choice
from mixdist.fitting.fit import Fit
from mixdist.report.captions import captions, mentions
from mixdist.report.choice_summary import (
    alternative_facts,
    criteria_section,
    criterion_title,
    objective_facts,
    structure_facts,
)
from mixdist.report.document import COLUMNS, MOST_CLUSTERS, Document, Section
from mixdist.report.formats import amount, decimals, label, number, percent
from mixdist.stats.agreement import agreement
from mixdist.stats.sample_sizes import RESAMPLED_ROWS
from mixdist.table.schema import WEIGHTLESS
from mixdist.version import __version__

_MOST_COLUMNS = 20
_MOST_SIDE_BY_SIDE = 10
_SPARSE = 0.5  # a center estimated from less than this share of its cluster is shown with its n
_ON_SPARSE = (
    "n is the number of observed values, shown if over 50% of the cluster's are missing. If over "
    "90% are, no center is given."
)


def method_title(fit: Fit) -> str:
    """The algorithm and the measure, with any options."""
    title, measure = fit.algorithm.definition.title, fit.problem.measure
    algorithm = f"{title} ({fit.algorithm!r})" if title else repr(fit.algorithm)
    return f"{algorithm} with the measure {measure.configured!r}" if measure else algorithm


def fit_summary(
    choice: Choice,
    diagnostics: Diagnostics,
    criteria: pd.DataFrame | None,
    centers: pd.DataFrame,
    columns: pd.DataFrame,
    classes: pd.DataFrame | None,
    notes: list[str],
) -> Document:
    """A fit's main figures, its tables of clusters, centers and columns, and its notes."""
    fit = diagnostics.fit
    sections = [_clusters(fit, diagnostics.silhouette), _centers(diagnostics, centers, columns)]
    facts = _facts(choice, diagnostics, columns)
    if classes is not None:
        scores = agreement(classes.to_numpy()).items()
        shown = ", ".join(f"{str(name).upper()} {decimals(score)}" for name, score in scores)
        facts.append(("Agreement", f"{shown} with the known classes"))
        sections.append(_classes(classes))
    facts.append(("Seed", f"{fit.seed} (mixdist {__version__})"))
    if criteria is not None:
        sections.append(criteria_section(criteria, fit.k))
    weights = fit.problem.table.column_weights
    sections.append(columns_section(columns, diagnostics.separation["share"], weights))
    subject = (
        "Clustering" if choice.alternative is None else f"Alternative grouping {choice.alternative}"
    )
    return Document(f"{subject} by {method_title(fit)}", facts, sections, notes)


def _facts(
    choice: Choice, diagnostics: Diagnostics, columns: pd.DataFrame
) -> list[tuple[str, str]]:
    fit, widths = diagnostics.fit, diagnostics.silhouette
    table = fit.problem.table
    distinct = "on Dask" if table.backend.is_distributed else f"{len(fit.problem):,} distinct"
    rows = f"{table.n_rows:,} ({distinct})"
    if table.weights.is_weighted:
        rows += ", weighted"
    used = count_by_kind(column.kind for column in table.schema.used)
    if n_missing := columns.loc[columns["used"], "gaps"].sum():
        used += f", with {counted(n_missing, 'missing value')}"
    clusters = str(fit.k)
    if choice.search:
        clusters += f", chosen by {criterion_title(choice.search.losses.name)}"
    facts = [("Rows", rows), ("Columns", used), ("Clusters", clusters), *objective_facts(choice)]
    shown = mentions(columns)
    facts += [*structure_facts(fit, shown), *fit.clustering.findings]
    facts += alternative_facts(choice, shown)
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


def count_by_kind(kinds: Iterable[str]) -> str:
    """The number of columns in all and of each kind, such as `3 (2 ordinal, 1 numeric)`."""
    counts = Counter(kinds)
    return f"{counts.total():,} ({', '.join(f'{n:,} {kind}' for kind, n in counts.most_common())})"


def _clusters(fit: Fit, widths: Silhouette) -> Section:
    shares = fit.sizes / fit.sizes.sum()
    rows = [
        [str(j), amount(fit.sizes[j]), percent(shares[j], 1), decimals(widths.by_cluster[j])]
        for j in range(min(fit.k, MOST_CLUSTERS))
    ]
    footer = _more("sizes", smaller_cluster=fit.k - len(rows))
    return Section("Clusters", ["", "size", "share", "silhouette"], rows, footer)


def _centers(diagnostics: Diagnostics, centers: pd.DataFrame, columns: pd.DataFrame) -> Section:
    """The table of centers, with the columns that separate the clusters most first."""
    fit, texts = diagnostics.fit, captions(columns)
    encoders, shown = fit.problem.encoder.columns, min(fit.k, _MOST_SIDE_BY_SIDE)
    order = np.argsort(-diagnostics.separation["share"].to_numpy(), stable=True)[:_MOST_COLUMNS]
    rows, any_sparse = [], False
    for encoder in (encoders[place] for place in order):
        values, column = centers[encoder.column.name].tolist()[:shown], encoder.column
        is_number = column.kind == "numeric" and column.unit.sort == "numbers"
        cells = list(map(number if is_number else label, values))
        n_observed, share = diagnostics.bases.get(column.name, (fit.sizes, np.ones(fit.k)))
        is_sparse = share[:shown] < _SPARSE
        is_blank = is_sparse & pd.isna(np.fromiter(values, object))
        if isinstance(encoder, LevelEncoder) and column.kind == "nominal":
            counts = diagnostics.counts[encoder]
            own = fit.own_centers.codes[fit.problem.encoder.categorical.index(encoder), fit.order]
            for j in np.flatnonzero((own[:shown] < len(counts)) & ~is_blank):
                at_level = counts[own[j], j] / (counts[:, j].sum() or np.nan)
                cells[j] += f"({percent(at_level)})".rjust(7)
        for j in np.flatnonzero(is_sparse):
            cells[j] = f"{'-' if is_blank[j] else cells[j]} (n={amount(n_observed[j])})"
        rows.append([texts[column.name], *cells])
        any_sparse |= bool(is_sparse.any())
    title = "Centers, most separating column first" if fit.k > 1 else "Center"
    if any(encoders[place].column.kind == "nominal" for place in order):
        title += " (with the cluster's share at that level)"
    footer = _more("centers", more_column=len(encoders) - len(rows), smaller_cluster=fit.k - shown)
    if any_sparse:
        footer = f"{_ON_SPARSE} {footer}".strip()
    return Section(title, ["", *map(str, range(shown))], rows, footer)


def _classes(table: pd.DataFrame) -> Section:
    shown = table.iloc[:MOST_CLUSTERS, :_MOST_SIDE_BY_SIDE]
    rows = [[label(name), *map(amount, counts)] for name, counts in shown.iterrows()]
    n_classes, k = table.shape
    footer = "" if shown.shape == table.shape else f"The full table is {n_classes} by {k}."
    return Section("Known classes by cluster", ["", *map(str, shown.columns)], rows, footer)


def columns_section(
    columns: pd.DataFrame, shares: pd.Series, weights: Mapping[Hashable, float]
) -> Section:
    """How each column was used, with its share of the separation if there is any."""
    shown, separating = columns, shares.to_dict() if shares.any() else {}
    if is_cut := len(columns) > _MOST_COLUMNS:  # those with something to report come first
        shown = columns.assign(share=[separating.get(name, 0) for name in columns.index])
        shown = shown.assign(weighted=[name in weights for name in columns.index])
        keys = ["used", "weighted", "gaps", "share"]
        shown = shown.sort_values(keys, ascending=[True, False, False, False])
    texts = captions(columns)
    rows = [
        [
            texts[name],
            str(name) if column.get("label") else "",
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
    optional = ["weight" * bool(weights), "separation" * bool(separating)]
    header = ["", "name" * any(row[1] for row in rows), "kind", "levels", "missing", *optional, ""]
    return Section(COLUMNS, header, rows, footer, words=(1, 2, 7))


def _more(attribute: str, **hidden: int) -> str:
    """A footer that names the `attribute` holding what was left out, counted by noun."""
    parts = [counted(n, noun.replace("_", " ")) for noun, n in hidden.items() if n]
    return f"See .{attribute} for {' and '.join(parts)}." if parts else ""
