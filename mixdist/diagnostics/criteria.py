"""What users are shown of the search for k: the table of criteria, and notes on the choice."""

import numpy as np
import pandas as pd

from mixdist.diagnostics.association import structure_notes
from mixdist.diagnostics.baseline import Baseline
from mixdist.diagnostics.silhouette import silhouettes
from mixdist.fitting.choosing import NEARLY_BEST, Search
from mixdist.fitting.fit import Fit
from mixdist.fitting.preparing import max_clusters


def criteria_table(search: Search, baseline: Baseline, width: float) -> pd.DataFrame:
    """Each criterion beside its value when the columns are shuffled, the deciding one first.

    The line of the chosen fit, which is the baseline's, has its own objective and mean `width`.
    """
    chosen, ks = baseline.fit, [fit.k for fit in search.fits]
    shuffled, place = baseline.criteria(ks), ks.index(chosen.k)
    widths = [each.overall for each in silhouettes(search.fits)]
    objectives = np.array([fit.clustering.objective for fit in search.fits])
    # A sample's objectives are brought to the table's scale by the one k that has both.
    own, sampled = chosen.clustering.objective, objectives[place]
    rows = chosen.problem.table.n_rows / search.fits[place].problem.table.n_rows
    objectives *= own / sampled if np.sign(own) == np.sign(sampled) != 0 else rows
    widths[place], objectives[place] = width, own
    return pd.DataFrame(
        {
            "net_evidence": search.net_evidence,
            "evidence": search.evidence,
            "evidence_shuffled": shuffled["evidence"],
            "silhouette": widths,
            "silhouette_shuffled": shuffled["silhouette"],
            "objective": objectives,
        }
    )


def search_notes(search: Search, chosen: Fit) -> list[str]:
    """A note if no k was better than one group, or if a larger k might have been better."""
    if search.evidence.max() <= NEARLY_BEST:
        if chosen.k > 1 and structure_notes(search.sample):  # the result says so already
            return []
        return ["The data support no clusters: no k describes the rows better than one group does."]
    if search.fits[-1].k == chosen.k < max_clusters(chosen.problem):
        return ["The chosen k is the largest that was tried, so a larger one may be better."]
    return []
