"""What users are shown of the search for k: the table of criteria, and notes on the choice."""

import numpy as np
import pandas as pd

from mixdist.diagnostics.association import structure_notes
from mixdist.diagnostics.baseline import Baseline
from mixdist.diagnostics.silhouette import silhouettes
from mixdist.fitting.choosing import NEARLY_BEST, Search
from mixdist.fitting.fit import Fit
from mixdist.fitting.likelihood import INFORMATION_CRITERIA
from mixdist.fitting.preparing import max_clusters
from mixdist.stats.sample_sizes import RESAMPLED_ROWS, SILHOUETTE_ROWS


def mean_widths(fits: list[Fit]) -> list[float]:
    """The mean silhouette of each fit of one problem. A lone fit has that of its summary."""
    size = SILHOUETTE_ROWS if len(fits) > 1 else RESAMPLED_ROWS
    return [each.overall for each in silhouettes(fits, size)]


def criteria_table(search: Search, baseline: Baseline, width: float) -> pd.DataFrame:
    """Each criterion beside its value when the columns are shuffled, the deciding one first.

    The line of the chosen fit, which is the baseline's, has its own objective and mean `width`.
    """
    chosen, scores, ks = baseline.fit, search.scores, [fit.k for fit in search.fits]
    shuffled, place = baseline.criteria(ks), ks.index(chosen.k)
    widths = scores["silhouette"].tolist() if "silhouette" in scores else mean_widths(search.fits)
    objectives = np.array([fit.clustering.objective for fit in search.fits])
    # A sample's objectives are brought to the table's scale by the one k that has both.
    own, sampled = chosen.clustering.objective, objectives[place]
    rows = chosen.problem.table.n_rows / search.fits[place].problem.table.n_rows
    if "sampled_rows" in scores:  # a log-likelihood may be near 0, which would spoil that ratio
        objectives *= chosen.problem.table.n_rows / scores["sampled_rows"].max()
    else:
        objectives *= own / sampled if np.sign(own) == np.sign(sampled) != 0 else rows
    widths[place], objectives[place] = width, own
    common = {
        "net_evidence": scores["net_evidence"],
        "evidence": scores["evidence"],
        "evidence_shuffled": shuffled["evidence"],
        "silhouette": widths,
        "silhouette_shuffled": shuffled["silhouette"],
        "objective": objectives,
    }
    order = [scores.columns[0], *(name for name in scores if name not in common), *common]
    return scores.assign(**common)[list(dict.fromkeys(order))]


def search_notes(search: Search, chosen: Fit) -> list[str]:
    """Notes if no k was better than one group, if several are as good, or if a larger may be."""
    losses, notes = search.losses, []
    name = INFORMATION_CRITERIA.get(str(losses.name))
    has_baseline = name is not None and 1 in losses.index
    if losses.idxmin() == 1 if has_baseline else search.scores["evidence"].max() <= NEARLY_BEST:
        reason = "no k describes the rows better than one group does."
        if has_baseline:
            reason = f"k = 1 has the lowest {name}."
            reason += " It is returned only if k= includes it." * (chosen.k > 1)
        if chosen.k > 1 and structure_notes(search.sample):  # the result says so already
            return [reason] if has_baseline else []
        # With ICL that may only mean that the clusters overlap.
        bic = search.scores["bic"] if losses.name == "icl" and has_baseline else None
        if bic is not None and bic.min() + search.margin < bic.loc[1]:
            overlap = f"BIC, which does not charge for overlap, prefers k = {bic.idxmin()}."
            return [f"The data support no well-separated clusters: {reason} {overlap}"]
        return [f"The data support no clusters: {reason}"]
    *others, last = losses.index[losses <= losses.min() + search.margin]
    if others and search.margin:
        notes.append(
            f"k = {', '.join(map(str, others))} and {last} are about as good: their "
            f"{name or 'net evidence'} is within {search.margin:.3g} of the best."
        )
    if search.fits[-1].k == chosen.k < max_clusters(chosen.problem):
        notes.append("The chosen k is the largest that was tried, so a larger one may be better.")
    return notes
