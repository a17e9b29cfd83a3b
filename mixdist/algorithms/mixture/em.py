"""The EM algorithm for a latent class model, which may revise the structure as it goes."""

from dataclasses import dataclass, replace

import numpy as np

from mixdist.algorithms.mixture.model import Mixture, MixtureParameters
from mixdist.algorithms.mixture.selection import estimate
from mixdist.arrays import Ints
from mixdist.engine.expectation import SufficientStatistics

# The iterations after which the structure is chosen again. The classes move most at first.
_REVISIONS = (2, 5, 10, 20, 40)


@dataclass(frozen=True, eq=False)
class EMRun:
    """The outcome of one run of EM: the last parameters, and the E step's statistics under them.

    The `objective` is minus the log-likelihood, plus BIC's penalty if runs may differ in structure.
    """

    parameters: MixtureParameters
    statistics: SufficientStatistics
    objective: float
    passes: int
    converged: bool = False

    @classmethod
    def at(cls, mixture: Mixture, parameters: MixtureParameters, passes: int = 1) -> "EMRun":
        """A run that stands at these parameters."""
        statistics, selects = mixture.e_step(parameters), mixture.settings.selects
        penalty = mixture.penalty * mixture.n_parameters(parameters) if selects else 0
        return cls(parameters, statistics, penalty - statistics.log_likelihood, passes)

    @property
    def is_full(self) -> bool:
        """Whether each class is the most probable for some row."""
        return bool(self.statistics.modal.all())


def from_labels(
    mixture: Mixture, labels: Ints, k: int, *, selects: bool = True
) -> MixtureParameters:
    """The parameters that a hard partition of the rows at hand gives."""
    return estimate(mixture, np.eye(k)[labels] * mixture.problem.weights[:, None], selects=selects)


def run_em(
    mixture: Mixture, run: EMRun, tolerance: float, max_iter: int, *, revises: bool = False
) -> EMRun:
    """Continue a run until the objective changes by less than `tolerance` for each row.

    If it `revises`, the structure is chosen again at a few iterations, and before it stops
    (Friedman 1998). That uses only the rows at hand. The choice is greedy, so a new structure is
    kept only if it lowers the objective.
    """
    revises &= mixture.settings.selects
    least_gain, stop = tolerance * run.statistics.sizes.sum(), run.passes + max_iter
    while run.passes < stop:
        last, parameters = run, mixture.m_step(run.parameters, run.statistics)
        run = EMRun.at(mixture, parameters, last.passes + 1)
        # Under the floor and the cap a step need not gain, and the run could go in circles.
        if mixture.settings.is_robust and run.objective > last.objective:
            run = replace(last, passes=run.passes)
        is_settled = abs(last.objective - run.objective) <= least_gain
        if revises and (is_settled or last.passes in _REVISIONS):
            parameters = estimate(mixture, mixture.memberships(last.parameters))
            revised = EMRun.at(mixture, parameters, run.passes)
            if revised.objective < run.objective - least_gain and revised.is_full >= run.is_full:
                run, is_settled = revised, False
        if mixture.settings.is_robust and last.is_full and not run.is_full:
            return replace(last, converged=True)
        if is_settled:
            return replace(run, converged=True)
    return run
