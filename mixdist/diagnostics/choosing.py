"""Choose the number of clusters."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.definition import ConfiguredAlgorithm
from mixdist.algorithms.fit import Fit
from mixdist.algorithms.method import Method
from mixdist.algorithms.problem import Problem
from mixdist.arrays import Floats
from mixdist.diagnostics.association import structure_notes
from mixdist.diagnostics.evidence import Evidence
from mixdist.diagnostics.resampling import Sampler, shuffled
from mixdist.diagnostics.silhouette import mean_widths
from mixdist.errors import MixdistError, check_whole, counted, listing
from mixdist.limits import MAX_CLUSTERS, require_time_to_cluster
from mixdist.measures.formulas import entropy_terms
from mixdist.table.table import Table

DEFAULT_KS = range(2, 11)
CHOOSING_ROWS = 2000

_BASELINE_ROWS = 1000
_NEARLY_BEST = 0.03  # bits for each row
_WORTHWHILE = 0.4  # of the best return that any k gets on the bits of its labels


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen fit and, if there were several numbers of clusters, the search among them."""

    fit: Fit
    search: "Search | None" = None
    notes: tuple[str, ...] = ()

    @property
    def criteria(self) -> pd.DataFrame | None:
        """The criteria for each k."""
        return self.search.criteria if self.search else None


@dataclass(frozen=True, eq=False)
class Search:
    """A fit for each k, to the table or to a `sample` of it, and the `evidence` for each."""

    fits: list[Fit]
    evidence: Floats
    sample: Table
    seed: int

    @cached_property
    def criteria(self) -> pd.DataFrame:
        """Each criterion beside its value when the columns are shuffled, the deciding one first."""
        ks = pd.Index([fit.k for fit in self.fits], name="k")
        table = pd.DataFrame(
            {
                "net_evidence": _net(self.evidence, self.fits),
                "evidence": self.evidence,
                "silhouette": [each.overall for each in mean_widths(self.fits, self.seed)],
                "objective": [fit.found.objective for fit in self.fits],
            },
            ks,
        ).join(self._baseline())
        shown = ["evidence", "evidence_shuffled", "silhouette", "silhouette_shuffled"]
        return table[["net_evidence", *shown, "objective"]]

    def _baseline(self) -> pd.DataFrame:
        rng, first = np.random.default_rng(self.seed), self.fits[0]
        copy = shuffled(Sampler(self.sample).draw(_BASELINE_ROWS, rng)[0], rng)
        hasty = Method(first.algorithm, None).hastened().algorithm
        fits = _fits_to(copy, first.problem, hasty, [f.k for f in self.fits], self.seed, 2)
        evidence = Evidence(copy)
        widths = mean_widths(fits, self.seed) if fits else []
        lines = [
            (evidence(fit.labels, fit.k), w.overall) for fit, w in zip(fits, widths, strict=True)
        ]
        names = ["evidence_shuffled", "silhouette_shuffled"]
        return pd.DataFrame(lines, [fit.k for fit in fits], names, dtype=float)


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
    fits = _fits_to(sample, problem, algorithm, ks, seed) if sampler.rows > size else []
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
    net = _net(evidence, fits)
    best = fits[int((net >= net.max() - _NEARLY_BEST).argmax())]
    if evidence.max() <= _NEARLY_BEST:
        if best.k == 1 or not structure_notes(sample):  # or else the result says so already
            notes.append(
                "The data support no clusters: no k describes the rows better than one group does."
            )
    elif best is fits[-1] and best.k < problem.most_clusters:
        notes.append("The chosen k is the largest that was tried, so a larger one may be better.")
    if best.problem.table.cells is not problem.table.cells:
        best = Fit.of(problem, algorithm, best.k, seed)
    return Choice(best, Search(fits, evidence, sample, seed), tuple(notes))


def _net(evidence: Floats, fits: list[Fit]) -> Floats:
    """Evidence, less a charge on the entropy of the labels.

    Real columns stay dependent within any clusters, so further splits always gain a little. They
    must gain at a fair part of the rate at which the best split did.
    """
    bits = np.array([entropy_terms(fit.sizes / fit.sizes.sum()).sum() for fit in fits])
    best_rate = max((evidence / np.maximum(bits, 1)).max(), 0)
    return np.asarray(evidence - _WORTHWHILE * best_rate * bits)


def _fits_to(
    table: Table,
    like: Problem,
    algorithm: ConfiguredAlgorithm,
    ks: list[int],
    seed: int,
    most_starts: float = np.inf,
) -> list[Fit]:
    """The same method on another table, for each k that it allows."""
    method = Method(algorithm, like.measure.method if like.measure else None)
    try:
        problem, _ = method.prepare(table, int(min(like.n_init, most_starts)), like.workers)
        steps = like.workers.watch(ks, len(ks), "Numbers of clusters")
        return [Fit.of(problem, algorithm, k, seed) for k in steps if k <= problem.most_clusters]
    except MixdistError:
        return []
