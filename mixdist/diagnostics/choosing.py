"""Choose the number of clusters."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.definition import ConfiguredAlgorithm
from mixdist.algorithms.fit import Fit
from mixdist.algorithms.problem import Problem
from mixdist.arrays import first_least
from mixdist.diagnostics.silhouette import SAMPLE_ROWS, mean_widths
from mixdist.errors import MixdistError, check_whole, counted, listing
from mixdist.limits import MAX_CLUSTERS

DEFAULT_KS = range(2, 11)


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen fit and, if there were several, the `criteria` for each k."""

    fit: Fit
    criteria: pd.DataFrame | None = None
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
    """Fit each k, and keep the one of greatest mean silhouette width, the least on a tie."""
    ks = possible_ks(problem, asked)
    notes = []
    if asked and len(ks) < len(asked):
        notes.append(
            f"k = {listing(asked[len(ks) :])} was not tried: there are only "
            f"{counted(problem.most_clusters, 'distinct row')}."
        )
    if len(ks) == 1:
        return Choice(Fit.of(problem, algorithm, ks[0], seed), notes=tuple(notes))

    steps = problem.workers.watch(ks, len(ks), "Numbers of clusters")
    fits = [Fit.of(problem, algorithm, k, seed) for k in steps]
    means = mean_widths(fits, seed)
    widths = np.array([mean.overall for mean in means])
    if means[0].is_estimate:
        notes.append(f"k was chosen on a sample of at most {SAMPLE_ROWS:,} rows.")
    criteria = pd.DataFrame(
        {"objective": [fit.found.objective for fit in fits], "silhouette": widths},
        index=pd.Index(ks, name="k"),
    )
    best = int(first_least(np.nan_to_num(-widths, nan=np.inf)))
    return Choice(fits[best], criteria, tuple(notes))
