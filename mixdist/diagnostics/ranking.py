"""The table of a comparison, and the recommendation drawn from it."""

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.diagnostics.experiment import Entry, Experiment

_SCORES = ["ca", "ari", "nmi"]
_STANDARD_ERRORS = 2.5  # wider than 2, since the best of several is picked


def comparison_table(experiment: Experiment, entries: list[Entry]) -> pd.DataFrame:
    """One row for each entry. Ranks are within one algorithm and k, where 1 is best."""
    table = pd.DataFrame([entry.key for entry in entries], columns=["measure", "algorithm", "k"])
    groups, weights = [table["algorithm"], table["k"]], experiment.judged[0].weights.total
    if experiment.table.truth is not None:
        runs = [pd.DataFrame([*entry.scores], columns=_SCORES, dtype=float) for entry in entries]
        for score in _SCORES:
            table[score] = [each[score].mean() for each in runs]
            table[f"{score}_sd"] = [each[score].std() for each in runs]
        ranks = table[_SCORES].round(12).groupby(groups).rank(ascending=False)
        table["mean_rank"] = ranks.mean(axis=1)
    table["fit"] = [np.average(c.gains, weights=weights) if c.fit else np.nan for c in entries]
    table["stability"] = [entry.stability for entry in entries]
    table["reason"] = [entry.reason for entry in entries]
    return table


def recommendations(
    experiment: Experiment, entries: list[Entry], table: pd.DataFrame
) -> pd.DataFrame:
    """For each algorithm and k: the measure of best fit, and those within noise of it.

    Without structure all are tied: a lead then shows only whose arbitrary cut costs least.
    """
    lines, weights = [], experiment.judged[0].weights.total
    ran = table[table["fit"].notna() & table["measure"].notna()]
    for (algorithm, k), group in ran.groupby(["algorithm", "k"], sort=False):
        order = group.round(9).sort_values(["fit", "stability"], ascending=False)
        best, *others = (entries[position] for position in order.index)
        tied = [
            other.key[0]
            for other in others
            if experiment.structure_notes or _within_noise(best, other, weights)
        ]
        lines.append((algorithm, k, best.key[0], tied, bool(others) and not tied))
    return pd.DataFrame(lines, columns=["algorithm", "k", "measure", "tied_with", "is_clear"])


def _within_noise(best: Entry, other: Entry, weights: Floats) -> bool:
    """Whether a lead could come from the rows that were judged, or from the luck of the starts."""
    leads, shares = best.gains - other.gains, weights / weights.sum()
    mean = (shares * leads).sum()
    variance = (shares**2 * (leads - mean) ** 2).sum()
    if (runs := len(best.run_gains)) > 1:
        variance += (best.run_gains - other.run_gains).var(ddof=1) / runs
    return bool(mean <= _STANDARD_ERRORS * np.sqrt(variance) + 1e-9)
