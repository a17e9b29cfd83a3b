"""Turn a run of EM into a clustering, and say what the model found."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.mixture.em import EMRun, Mixture, MixtureParameters
from mixdist.algorithms.mixture.estimates import class_table, probabilities
from mixdist.algorithms.mixture.precision import error_method, standard_errors
from mixdist.algorithms.mixture.structure import Structure
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.errors import listing
from mixdist.fitting.algorithm import Clustering, Deferred, DeferredByRow

_MOST_EFFECTS = 6  # that the summary names


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureClustering(Clustering):
    """The clustering by a latent class model, with that model's `parameters`."""

    parameters: MixtureParameters


def classified(mixture: Mixture, run: EMRun) -> MixtureClustering:
    """Each row in its most probable class, with the model's statistics as details."""
    problem, parameters, k = mixture.problem, run.parameters, len(run.parameters.mixing_weights)
    costs = mixture.costs(parameters)
    partition, notes = problem.partition(k), []
    partition.assign(costs, problem.workers)
    if partition.refill():
        notes.append("Some classes were most probable for no row, and got the least likely ones.")

    likelihood = mixture.likelihood(run)
    most = likelihood.rows * np.log(k)
    details: dict[str, Any] = {
        "probabilities": DeferredByRow(probabilities),
        "log_likelihood": likelihood.log_likelihood,
        "parameters": likelihood.parameters,
        "bic": likelihood.bic,
        "icl": likelihood.icl,
        "entropy": float(1 - likelihood.uncertainty / most) if most else 1.0,
        "classes": Deferred(class_table, parameters),
        "standard_errors": Deferred(standard_errors, mixture, run),
        "error_method": Deferred(error_method, mixture, run),
    }
    findings = _describe_structure(mixture, parameters.structure, details)
    return MixtureClustering(
        partition.labels,
        -likelihood.log_likelihood,
        costs,
        _centers(partition, mixture),
        run.converged,
        run.passes,
        details=details,
        notes=tuple(notes),
        sizes=partition.sizes.copy(),
        likelihood=likelihood,
        findings=findings,
        parameters=parameters,
    )


def _describe_structure(
    mixture: Mixture, structure: Structure, details: dict[str, Any]
) -> tuple[tuple[str, str], ...]:
    return ()


def _centers(partition: Partition, mixture: Mixture) -> Rows:
    """The members' means and commonest levels or, where levels have an order, their median."""
    centers, slots = partition.modes(), partition.rows.slots
    for r, encoder in enumerate(mixture.problem.encoder.categorical):
        if encoder.column.kind != "nominal":
            running = partition.counts[slots[r] : slots[r + 1]].cumsum(axis=0)
            medians = (running >= running[-1] / 2).argmax(axis=0)
            centers.codes[r] = np.where(running[-1] > 0, medians, centers.codes[r])
    return centers
