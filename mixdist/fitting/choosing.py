"""Choose the number of clusters."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.errors import MixdistError, check_whole, counted, listing
from mixdist.fitting.evidence import Evidence
from mixdist.fitting.fit import Fit
from mixdist.fitting.method import Method
from mixdist.fitting.preparing import max_clusters
from mixdist.fitting.problem import Problem
from mixdist.fitting.resampling import Sampler
from mixdist.limits import MAX_CLUSTERS, require_time_to_cluster
from mixdist.stats.entropy import entropy
from mixdist.stats.sample_sizes import CHOICE_OF_K_ROWS
from mixdist.table.table import Table

DEFAULT_KS = range(2, 11)

# In bits for each row. Evidence closer than this is taken as equal, and the smaller k is preferred.
NEARLY_BEST = 0.03
# Real columns stay dependent within any clusters, so further splits always gain a little. They must
# gain at this share of the rate, for each bit of their labels, at which the best k did.
_WORTHWHILE = 0.4


@dataclass(frozen=True, eq=False)
class Search:
    """A search over several numbers of clusters: a fit for each, and the criterion that decided.

    The fits are of the table or, if it is large, of `sample`. The arrays have a value for each.
    """

    fits: list[Fit]
    sample: Table
    evidence: Floats
    net_evidence: Floats


@dataclass(frozen=True, eq=False)
class Choice:
    """The outcome of choosing k: the chosen fit, and the search if there was more than one k."""

    fit: Fit
    search: Search | None = None
    notes: tuple[str, ...] = ()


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
    if ks := [k for k in wanted if k <= max_clusters(problem)]:
        return ks
    raise MixdistError(
        f"Cannot make {wanted[0]} clusters: the table has "
        f"{counted(max_clusters(problem), 'distinct row')} under this measure. "
        "Ask for fewer clusters, or use more columns."
    )


def choose_k(method: Method, problem: Problem, asked: list[int] | None, seed: int) -> Choice:
    """Fit each k, and take the least whose net evidence is within NEARLY_BEST of the greatest."""
    method, ks, notes = method.settled(problem), possible_ks(problem, asked), []
    if asked and len(ks) < len(asked):
        notes.append(
            f"k = {listing(asked[len(ks) :])} was not tried: there are only "
            f"{counted(max_clusters(problem), 'distinct row')}."
        )
    if len(ks) == 1:
        return Choice(method.fit(problem, ks[0], seed), notes=tuple(notes))

    size = max(CHOICE_OF_K_ROWS, 50 * ks[-1])
    cells = min(len(problem), size) * problem.encoded.width
    purpose = f"Trying {len(ks):,} numbers of clusters"
    require_time_to_cluster(problem.n_init, cells, sum(ks), purpose)
    sampler, fits = Sampler.of(problem), []
    sample, positions = sampler.draw(size, np.random.default_rng(seed))
    if sampler.n_rows > size:
        fits = method.refit(sample, ks, seed, problem.workers)
        notes.append(f"k was chosen on a sample of {size:,} rows.")
    labellings, whole = [fit.labels for fit in fits], {}
    if not fits:
        steps = problem.workers.watch(ks, len(ks), "Numbers of clusters")
        whole = {k: method.fit(problem, k, seed) for k in steps}
        fits, labellings = [*whole.values()], [fit.labels[positions] for fit in whole.values()]

    judge = Evidence(sample)
    evidence = np.array([judge(own, fit.k) for own, fit in zip(labellings, fits, strict=True)])
    # The winner is fitted to all rows and judged again, so its line describes the fit returned.
    while True:
        net = _net(evidence, [whole.get(fit.k, fit) for fit in fits])
        place = int((net >= net.max() - NEARLY_BEST).argmax())
        if (k := fits[place].k) in whole:
            return Choice(whole[k], Search(fits, sample, evidence, net), tuple(notes))
        whole[k] = method.fit(problem, k, seed)
        evidence[place] = judge(whole[k].labels[positions], k)


def _net(evidence: Floats, fits: list[Fit]) -> Floats:
    """Evidence, less a penalty on the entropy of the labels."""
    bits = np.array([entropy(fit.sizes) for fit in fits])
    best_rate = max((evidence / np.maximum(bits, 1)).max(), 0)
    return np.asarray(evidence - _WORTHWHILE * best_rate * bits)
