"""Choose the number of clusters."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.definition import ConfiguredAlgorithm
from mixdist.algorithms.fit import Fit
from mixdist.algorithms.problem import Problem
from mixdist.arrays import Floats
from mixdist.diagnostics.association import structure_notes
from mixdist.diagnostics.baseline import Baseline
from mixdist.diagnostics.evidence import Evidence
from mixdist.diagnostics.resampling import Refitter, Sampler
from mixdist.diagnostics.silhouette import mean_widths
from mixdist.errors import MixdistError, check_whole, counted, listing
from mixdist.limits import MAX_CLUSTERS, require_time_to_cluster
from mixdist.measures.formulas import entropy_terms

DEFAULT_KS = range(2, 11)
CHOOSING_ROWS = 2000

_NEARLY_BEST = 0.03  # bits for each row
_WORTHWHILE = 0.4  # of the best return that any k gets on the bits of its labels


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen fit and, if there were several numbers of clusters, the search among them."""

    fit: Fit
    search: "Search | None" = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Search:
    """A fit for each k, to the table or to a sample of it, and the criteria that decided."""

    fits: list[Fit]
    evidence: Floats
    net_evidence: Floats

    def criteria(self, chosen: Fit, width: float, baseline: Baseline) -> pd.DataFrame:
        """Each criterion beside its value when the columns are shuffled, the deciding one first.

        The line of the `chosen` fit has its own objective and mean silhouette `width`.
        """
        ks = [fit.k for fit in self.fits]
        shuffled, place = baseline.criteria(ks), ks.index(chosen.k)
        widths = [each.overall for each in mean_widths(self.fits, baseline.seed)]
        objectives = np.array([fit.found.objective for fit in self.fits])
        # A sample's objectives are brought to the table's scale by the one k that has both.
        own, sampled = chosen.found.objective, objectives[place]
        rows = chosen.problem.table.rows / self.fits[place].problem.table.rows
        objectives *= own / sampled if np.sign(own) == np.sign(sampled) != 0 else rows
        widths[place], objectives[place] = width, own
        return pd.DataFrame(
            {
                "net_evidence": self.net_evidence,
                "evidence": self.evidence,
                "evidence_shuffled": shuffled["evidence"],
                "silhouette": widths,
                "silhouette_shuffled": shuffled["silhouette"],
                "objective": objectives,
            }
        )


def read_ks(k: int | Iterable[int] | None) -> list[int] | None:
    """The numbers of clusters that the user asked for, rising."""
    if k is None:
        return None
    given: Any = k if pd.api.types.is_list_like(k) else [k]
    ks = {check_whole("k", each, 1, MAX_CLUSTERS) for each in given}
    if not ks:
        raise MixdistError("k is empty. Give a number of clusters, or several to choose among.")
    return sorted(ks)


def possible_ks(problem: Problem, asked: list[int] | None) -> list[int]:
    """Those of the numbers asked for that the distinct rows allow."""
    wanted = asked or DEFAULT_KS
    if ks := [k for k in wanted if k <= problem.most_clusters]:
        return ks
    raise MixdistError(
        f"Cannot make {wanted[0]} clusters: the table has "
        f"{counted(problem.most_clusters, 'distinct row')}, as the measure sees them. "
        "Ask for fewer clusters, or use more columns."
    )


def choose_k(
    problem: Problem, algorithm: ConfiguredAlgorithm, asked: list[int] | None, seed: int
) -> Choice:
    """Take the least k whose net evidence is within 0.03 bits for each row of the greatest."""
    ks, notes = possible_ks(problem, asked), []
    if asked and len(ks) < len(asked):
        notes.append(
            f"k = {listing(asked[len(ks) :])} was not tried: there are only "
            f"{counted(problem.most_clusters, 'distinct row')}."
        )
    if len(ks) == 1:
        return Choice(Fit.of(problem, algorithm, ks[0], seed), notes=tuple(notes))

    # A bounded sample also keeps the choice from drifting upwards as rows grow.
    size = max(CHOOSING_ROWS, 50 * ks[-1])
    cells = min(len(problem), size) * problem.encoded.width
    purpose = f"Trying {len(ks):,} numbers of clusters"
    require_time_to_cluster(problem.n_init, cells, sum(ks), purpose)
    sampler = Sampler.of(problem)
    sample, positions = sampler.draw(size, np.random.default_rng(seed))
    refit = Refitter.like(problem, algorithm, ks[0])
    fits = refit.each(sample, ks, seed, problem.workers) if sampler.rows > size else []
    labellings = [fit.labels for fit in fits]
    if not fits:
        steps = problem.workers.watch(ks, len(ks), "Numbers of clusters")
        fits = [Fit.of(problem, algorithm, k, seed) for k in steps]
        labellings = [fit.labels[positions] for fit in fits]
    if sampler.rows > size:
        notes.append(f"k was chosen on a sample of {size:,} rows.")

    judge = Evidence(sample)
    evidence = np.array(
        [judge(labels, fit.k) for labels, fit in zip(labellings, fits, strict=True)]
    )
    # The winner is fitted to all rows and judged again, so its line describes the fit returned.
    whole = {fit.k: fit for fit in fits if fit.problem.table.cells is problem.table.cells}
    judged = list(fits)
    while True:
        net = _net(evidence, judged)
        place = int((net >= net.max() - _NEARLY_BEST).argmax())
        if (best := judged[place]).k in whole:
            break
        judged[place] = whole[best.k] = Fit.of(problem, algorithm, best.k, seed)
        evidence[place] = judge(whole[best.k].labels[positions], best.k)
    if evidence.max() <= _NEARLY_BEST:
        if best.k == 1 or not structure_notes(sample):  # or else the result says so already
            notes.append(
                "The data support no clusters: no k describes the rows better than one group does."
            )
    elif best is judged[-1] and best.k < problem.most_clusters:
        notes.append("The chosen k is the largest that was tried, so a larger one may be better.")
    return Choice(best, Search(fits, evidence, net), tuple(notes))


def _net(evidence: Floats, fits: list[Fit]) -> Floats:
    """Evidence, less a charge on the entropy of the labels.

    Real columns stay dependent within any clusters, so further splits always gain a little. They
    must gain at a fair part of the rate at which the best split did.
    """
    bits = np.array([entropy_terms(fit.sizes / fit.sizes.sum()).sum() for fit in fits])
    best_rate = max((evidence / np.maximum(bits, 1)).max(), 0)
    return np.asarray(evidence - _WORTHWHILE * best_rate * bits)
