"""Turn a run of EM into a clustering, and say what the model found."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.mixture.em import EMRun
from mixdist.algorithms.mixture.estimates import class_table, probabilities
from mixdist.algorithms.mixture.model import Mixture, MixtureParameters, Settings
from mixdist.algorithms.mixture.precision import error_method, standard_errors
from mixdist.algorithms.mixture.structure import Structure
from mixdist.encoding.encoder import Encoder
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.fitting.algorithm import Clustering, Deferred, DeferredByRow


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureClustering(Clustering):
    """The clustering by a latent class model, with that model's `settings` and `parameters`."""

    settings: Settings
    parameters: MixtureParameters


def classified(mixture: Mixture, run: EMRun) -> MixtureClustering:
    """Each row in its most probable class, with the model's statistics as details."""
    problem, parameters, k = mixture.problem, run.parameters, len(run.parameters.mixing_weights)
    costs = mixture.costs(parameters)
    partition, notes = problem.partition(k), []
    partition.assign(costs, problem.workers)
    if partition.refill():
        notes.append("Some classes were most probable for no row, and got the least likely ones.")

    likelihood = mixture.likelihood(parameters, run.statistics)
    details: dict[str, Any] = {
        "probabilities": DeferredByRow(probabilities),
        "log_likelihood": likelihood.log_likelihood,
        "parameters": likelihood.parameters,
        "bic": likelihood.bic,
        "icl": likelihood.icl,
        "entropy": likelihood.figures(k)["entropy"],
        "classes": Deferred(class_table, parameters),
        "standard_errors": Deferred(standard_errors, mixture, run),
        "error_method": Deferred(error_method, mixture, run),
    }
    if mixture.settings.selects:
        relevant, effects = _named(parameters.structure, problem.encoder)
        details |= {"relevant": relevant, "direct_effects": effects}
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
        settings=mixture.settings,
        parameters=parameters,
    )


def _named(structure: Structure, encoder: Encoder) -> tuple[pd.Series, pd.DataFrame]:
    """Whether each column depends on the class, and each direct effect, in the table's order."""
    place = {each: r for r, each in enumerate(encoder.columns)}
    places = np.array([place[each] for each in encoder.stacked])
    names = pd.Index(encoder.names, name="column", tupleize_cols=False)
    pairs = places[np.array(structure.effects, dtype=int).reshape(-1, 2)]
    parents, children = pairs[np.lexsort(pairs.T)].T
    effects = pd.DataFrame({"parent": names[parents], "child": names[children]}, dtype=object)
    return pd.Series(structure.relevant[places.argsort()], names, name="relevant"), effects


def _centers(partition: Partition, mixture: Mixture) -> Rows:
    """The members' means and commonest levels or, where levels have an order, their median."""
    centers, slots = partition.modes(), partition.rows.slots
    for r, encoder in enumerate(mixture.problem.encoder.categorical):
        if encoder.column.kind != "nominal":
            running = partition.counts[slots[r] : slots[r + 1]].cumsum(axis=0)
            medians = (running >= running[-1] / 2).argmax(axis=0)
            centers.codes[r] = np.where(running[-1] > 0, medians, centers.codes[r])
    return centers
