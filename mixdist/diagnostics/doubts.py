"""The notes that warn of what is doubtful about a fit, and the thresholds at which they appear."""

from collections.abc import Hashable, Mapping

import numpy as np

from mixdist.diagnostics.association import structure_notes
from mixdist.diagnostics.continuum import is_continuum
from mixdist.diagnostics.information import reproduced
from mixdist.diagnostics.suite import Diagnostics
from mixdist.engine.rows import Rows
from mixdist.errors import listing
from mixdist.fitting.resampling import as_levels

_MANY_TIES = 0.1  # of the rows; that many arbitrary labels show in the clusters' profiles
_SMALL_CLUSTER = 5  # rows: too few to describe, unless the table is tiny too
_NO_BETTER = 0.01  # about the standard error of a shuffled silhouette
# Shares of the separation: four times all the rest, or else a clear majority together with a lambda
# of 0.9. A column that decides alone may have no more, as associated columns share its information.
_DECIDES, _LEADS, _REPRODUCES = 0.8, 0.6, 0.9
_FINE_BINS = 32  # for one numeric column in that cross-table; two have a quarter as many each


def doubts(diagnostics: Diagnostics, shown: Mapping[Hashable, object]) -> list[str]:
    """A note for each reason to distrust the clusters. Columns are quoted as in `shown`."""
    if diagnostics.fit.k == 1:
        return []
    notes = [*_on_structure(diagnostics), *_on_columns(diagnostics, shown)]
    sizes = diagnostics.fit.sizes
    if diagnostics.ties >= _MANY_TIES:
        notes.append(
            f"{diagnostics.ties:.0%} of rows are tied between clusters, and were placed "
            "arbitrarily. margins() flags them."
        )
    is_small = (sizes > 0) & (sizes < min(_SMALL_CLUSTER, sizes.sum() / 50))
    if small := np.flatnonzero(is_small).tolist():
        notes.append(f"Fewer than {_SMALL_CLUSTER} rows are in cluster {listing(small)}.")
    return notes


def _on_structure(diagnostics: Diagnostics) -> list[str]:
    if (notes := structure_notes(diagnostics.sample[0])) or len(diagnostics.counts) < 2:
        return notes
    if is_continuum(diagnostics.fit):
        return [
            "The clusters cut a continuum: one continuous trait explains the columns at least as "
            "well as these classes do, by BIC. A score may describe the rows better than a label."
        ]
    width, shuffled = diagnostics.silhouette.overall, diagnostics.shuffled_width
    if not width < shuffled + _NO_BETTER:
        return []
    return [
        f"The silhouette ({width:.2f}) is no better than with each column shuffled on its own "
        f"({shuffled:.2f}). These clusters may be arbitrary: see diagnostics()."
    ]


def _on_columns(diagnostics: Diagnostics, shown: Mapping[Hashable, object]) -> list[str]:
    shares = diagnostics.separation["share"].sort_values(ascending=False, kind="stable")
    for count in range(1, min(len(shares) // 2, 2) + 1):
        names, share = list(shares.index[:count]), shares.iloc[:count].sum()
        if share >= _DECIDES or (share >= _LEADS and _reproduce(diagnostics, names)):
            return [
                f"The clusters are decided mainly by {listing(map(shown.get, names))}, "
                f"with {share:.0%} of the separation."
            ]
    return []


def _reproduce(diagnostics: Diagnostics, names: list[Hashable]) -> bool:
    table, labels = diagnostics.sample
    encoder, rows = as_levels(table, _FINE_BINS // len(names) ** 2)
    kept = [r for r, name in enumerate(encoder.names) if name in names]
    chosen = Rows.of(len(rows), rows.codes[kept], rows.n_levels[kept])
    return reproduced(chosen, table.weights.total, labels, diagnostics.fit.k) >= _REPRODUCES
