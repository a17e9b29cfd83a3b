"""Choose the number of clusters."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.errors import MixdistError, check_choice, check_whole, counted, listing
from mixdist.fitting.algorithm import CRITERIA
from mixdist.fitting.evidence import Evidence
from mixdist.fitting.fit import Fit
from mixdist.fitting.likelihood import INFORMATION_CRITERIA
from mixdist.fitting.method import Method, carried_on
from mixdist.fitting.preparing import max_clusters
from mixdist.fitting.problem import Problem
from mixdist.fitting.resampling import Sampler
from mixdist.limits import MAX_CLUSTERS, require_time_to_cluster
from mixdist.stats.entropy import entropy
from mixdist.stats.sample_sizes import CHOICE_OF_K_ROWS, SILHOUETTE_ROWS
from mixdist.table.table import Table

DEFAULT_KS = range(2, 11)

# In bits for each row. Evidence closer than this is taken as equal, and the smaller k is preferred.
NEARLY_BEST = 0.03
# Real columns stay dependent within any clusters, so further splits always gain a little. They must
# gain at this share of the rate, for each bit of their labels, at which the best k did.
_WORTHWHILE = 0.4
_STRONG = 6  # Raftery's (1995) bound for strong evidence, as a difference in BIC
_PATIENCE = 3  # successive k that are worse than the best, after which the default search stops


@dataclass(frozen=True, eq=False)
class Search:
    """A search over several numbers of clusters: a fit for each, and the criterion that decided.

    The fits are of the table or, if it is large, of `sample`, on which evidence is judged. `scores`
    has a row for each, with the deciding criterion first. Values of it that differ by no more than
    `margin` are about as good.
    """

    fits: list[Fit]
    sample: Table
    scores: pd.DataFrame
    margin: float

    @property
    def losses(self) -> pd.Series:
        """The deciding criterion by k, signed so that lower is better."""
        return _losses(self.scores.iloc[:, 0])


@dataclass(frozen=True, eq=False)
class Choice:
    """The outcome of choosing k: the chosen fit, and the search if there was more than one k.

    `criterion` is the one asked for, if any. `alternative` is the fit's place among the
    alternatives of another, if it is one.
    """

    fit: Fit
    search: Search | None = None
    notes: tuple[str, ...] = ()
    criterion: str = ""
    alternative: int | None = None


def read_criterion(criterion: Any, method: Method) -> str:
    """The name of the criterion that chooses k: the user's in any letter case, or the default."""
    algorithm = method.algorithm.definition
    if criterion is None:
        return algorithm.criterion
    name = str(criterion).strip().casefold()
    check_choice("criterion", name if name in CRITERIA else criterion, CRITERIA)
    if name in INFORMATION_CRITERIA and not algorithm.has_likelihood:
        who = '"auto" with a measure' if method.is_auto else f"the algorithm {algorithm.name!r}"
        raise MixdistError(
            f"criterion={criterion!r} needs a likelihood, and {who} has none. Use "
            '"evidence" or "silhouette", or a model such as algorithm="lca" with no measure.'
        )
    return name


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


def choose_k(
    method: Method,
    problem: Problem,
    asked: list[int] | None,
    seed: int,
    criterion: str,
    widths: Callable[[list[Fit]], list[float]],
) -> Choice:
    """Fit each k, and take the best by the criterion. `widths` gives fits' mean silhouettes.

    A model with a likelihood is scored on the rows that its algorithm fits at first, with k = 1 as
    a baseline if no k was asked for. Any other is fitted to a sample if the table is large.
    """
    method, ks, notes = method.settled(problem), possible_ks(problem, asked), []
    if asked and len(ks) < len(asked):
        notes.append(
            f"k = {listing(asked[len(ks) :])} was not tried: there are only "
            f"{counted(max_clusters(problem), 'distinct row')}."
        )
    is_model = method.algorithm.definition.has_likelihood
    tried = [1, *ks] if is_model and not asked else ks
    if len(tried) == 1:
        return Choice(method.fit(problem, ks[0], seed), None, tuple(notes), criterion)

    size = max(CHOICE_OF_K_ROWS, 50 * ks[-1])
    cells = min(len(problem), size) * problem.encoded.width
    purpose = f"Trying {len(ks):,} numbers of clusters"
    require_time_to_cluster(problem.n_init, cells, sum(ks), purpose)
    sampler, fits = Sampler.of(problem), []
    sample, positions = sampler.draw(size, np.random.default_rng(seed))
    if sampler.n_rows > size and not is_model:
        fits = method.refit(sample, ks, seed, problem.workers)
    labellings, begun = [fit.labels for fit in fits], {}
    if not fits:
        begun = _begin_each(method, problem, tried, seed, None if asked else criterion)
        fits = [fit.applied_to(problem) for fit in begun.values()]
        labellings = [fit.labels[positions] for fit in fits]

    scores, judge = _model_scores([begun.get(fit.k, fit) for fit in fits]), Evidence(sample)
    scores["evidence"] = [judge(own, fit.k) for own, fit in zip(labellings, fits, strict=True)]
    if criterion == "silhouette":
        scores["silhouette"] = widths(fits)
    deciding, margin = ("net_evidence", NEARLY_BEST) if criterion == "evidence" else (criterion, 0)
    # The winner is fitted to all rows and judged again, so its line describes the fit returned.
    whole: dict[int, Fit] = {}
    while True:
        latest = [whole.get(fit.k, fit) for fit in fits]
        scores["net_evidence"] = _net(scores["evidence"].to_numpy(), latest)
        if deciding not in scores:
            raise MixdistError(
                f"The algorithm {method.algorithm.name!r} is at fault: it returned no likelihood. "
                'Use criterion="evidence".'
            )
        if deciding == "abic" and scores[deciding].isna().all():
            raise MixdistError('criterion="abic" needs over 22 effective rows. Use "bic" or "aic".')
        losses = _losses(scores[deciding]).loc[ks[0] :]
        if (k := int((losses <= losses.min() + margin).idxmax())) in whole:
            break
        whole[k] = carried_on(begun[k], problem) if begun else method.fit(problem, k, seed)
        scores.loc[k, "evidence"] = judge(whole[k].labels[positions], k)
        if criterion == "silhouette":
            scores.loc[k, "silhouette"] = widths([whole[k]])[0]

    rows = size * (sampler.n_rows > size)
    if criterion in INFORMATION_CRITERIA and (likelihood := begun[k].clustering.likelihood):
        rows, margin = np.max(scores.get("sampled_rows", 0)), _STRONG * likelihood.design_effect
    elif criterion == "silhouette" and begun:
        rows = SILHOUETTE_ROWS * (len(problem) > SILHOUETTE_ROWS)
    if rows:
        notes.append(f"k was chosen on a sample of {rows:,} rows.")
    scores.insert(0, deciding, scores.pop(deciding))
    return Choice(whole[k], Search(fits, sample, scores, margin), tuple(notes), criterion)


def _begin_each(
    method: Method, problem: Problem, ks: list[int], seed: int, stop_by: str | None
) -> dict[int, Fit]:
    """A fit for each k, until the information criterion `stop_by`, if any, has stopped falling."""
    begun, values = {}, {}
    for k in problem.workers.watch(ks, len(ks), "Numbers of clusters"):
        begun[k] = method.begin(problem, k, seed)
        if k > 1 and stop_by in INFORMATION_CRITERIA:
            values[k] = begun[k].likelihood_figures.get(stop_by, np.inf)
            # Clusters on a grid get worse before they get better, so a falling value goes on.
            if k - min(values, key=values.__getitem__) >= _PATIENCE and values[k] >= values[k - 1]:
                break
    return begun


def _model_scores(fits: list[Fit]) -> pd.DataFrame:
    """The likelihood figures by k, with no column unless the algorithm declares a likelihood."""
    first, ks = fits[0], pd.Index([fit.k for fit in fits], name="k")
    if not first.algorithm.definition.has_likelihood:
        return pd.DataFrame(index=ks)
    scores = pd.DataFrame([fit.likelihood_figures for fit in fits], ks)
    if first.clustering.carry_on:
        scores["sampled_rows"] = round(first.problem.weights.sum())
    return scores


def _losses(values: pd.Series) -> pd.Series:
    return (values if values.name in INFORMATION_CRITERIA else -values).fillna(np.inf)


def _net(evidence: Floats, fits: list[Fit]) -> Floats:
    """Evidence, less a penalty on the entropy of the labels."""
    bits = np.array([entropy(fit.sizes) for fit in fits])
    best_rate = max((evidence / np.maximum(bits, 1)).max(), 0)
    return np.asarray(evidence - _WORTHWHILE * best_rate * bits)
