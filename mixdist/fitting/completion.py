"""Check what an algorithm returned, and work out from medoids whatever it left unsaid."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Ints
from mixdist.engine.distance import DistanceCosts
from mixdist.engine.medoids import find_medoids
from mixdist.errors import MixdistError, counted
from mixdist.fitting.algorithm import Clustering
from mixdist.fitting.problem import Problem
from mixdist.stats.sample_sizes import MEDOID_ROWS


def completed(returned: Any, problem: Problem, k: int, name: str) -> Clustering:
    """A clustering with checked labels, costs, centers and an objective."""
    found = returned if isinstance(returned, Clustering) else Clustering(returned)
    problem = found.problem or problem
    labels = _checked(found, problem, k, name)
    found = replace(found, labels=labels)
    rows, weights = problem.encoded, problem.weights

    centers, notes = found.centers, found.notes
    if centers is None:
        medoids = find_medoids(problem.distance, rows, weights, labels, k, problem.workers)
        centers = rows.take(medoids)
        if np.bincount(labels).max() > MEDOID_ROWS:
            notes += (f"The medoids of large clusters are those of {MEDOID_ROWS:,} sampled rows.",)
    costs = found.costs or DistanceCosts(problem.distance, centers)
    if not len(centers) == costs.k == k:
        raise MixdistError(f"The algorithm {name!r} is at fault: it must give {k} centers.")
    objective = found.objective
    if np.isnan(objective):
        to_center = DistanceCosts(problem.distance, centers).at(rows, labels)
        objective = np.einsum("i,i", to_center, weights)
    return replace(found, objective=float(objective), costs=costs, centers=centers, notes=notes)


def _checked(found: Clustering, problem: Problem, k: int, name: str) -> Ints:
    def refusal(fault: str) -> MixdistError:
        return MixdistError(f"The algorithm {name!r} is at fault: it returned {fault}.")

    labels = np.asarray(found.labels)
    if labels.shape != (len(problem),):
        raise refusal(f"labels of shape {labels.shape} for {counted(len(problem), 'distinct row')}")
    if found.costs is None and found.centers is None:
        labels, different = pd.factorize(labels, sort=True)
        if labels.min() < 0:
            raise refusal("missing labels")
        if len(different) != k:
            raise refusal(f"{counted(len(different), 'cluster')} for k = {k}")
    elif labels.dtype.kind not in "iu" or labels.min() < 0 or labels.max() >= k:
        raise refusal(f"labels that are not whole numbers from 0 to {k - 1}")
    return labels.astype(np.int16, copy=False)
