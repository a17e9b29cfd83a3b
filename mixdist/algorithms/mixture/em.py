"""The latent class model: within a class, columns are independent, and numeric ones normal."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import cast

import numpy as np

from mixdist.arrays import Floats, Ints, divide
from mixdist.engine.costs import LookupCosts
from mixdist.engine.expectation import SufficientStatistics, e_step
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.partition import Partition
from mixdist.fitting.problem import Problem

_NEIGHBOUR = 0.5  # how much of an ordinal level's prior goes to the next, and so on outwards
_TRACE = 1e-300  # stands in for 0 under a logarithm


@dataclass(frozen=True, eq=False)
class MixtureParameters:
    """The parameters of a latent class model with k classes.

    `mixing_weights` is (k,), the level probabilities `shares` are (n_slots, k), and `means` and
    `variances` are (n_numeric, k).
    """

    mixing_weights: Floats
    shares: Floats
    means: Floats
    variances: Floats


@dataclass(frozen=True, eq=False)
class EMRun:
    """The outcome of one run of EM: the last parameters, and the E step's statistics under them."""

    parameters: MixtureParameters
    statistics: SufficientStatistics
    passes: int
    converged: bool

    @property
    def objective(self) -> float:
        """Minus the log-likelihood."""
        return -self.statistics.log_likelihood


class Mixture:
    """The latent class model of a problem, with the E and M steps that fit it.

    `smoothing` is the prior count for each level. `pooling` is the part of each variance that all
    classes share.
    """

    def __init__(self, problem: Problem, smoothing: float, pooling: float) -> None:
        self.problem, self.smoothing, self.pooling = problem, smoothing, pooling
        names = [each.column.name for each in problem.encoder.stacked]
        self.column_weights = np.array([problem.table.column_weight(name) for name in names])

    def n_parameters(self, k: int) -> int:
        """The number of free parameters."""
        rows = self.problem.encoded
        variances = 1 if self.pooling == 1 else k
        return int(k - 1 + k * (rows.n_levels - 1).sum() + (k + variances) * len(rows.values))

    def from_labels(self, labels: Ints, k: int) -> MixtureParameters:
        """The parameters that a hard partition gives."""
        partition = Partition.of(self.problem.encoded, self.problem.weights, labels, k)
        return self.m_step(SufficientStatistics.of(partition))

    def run_em(self, parameters: MixtureParameters, tolerance: float, max_iter: int) -> EMRun:
        """Run EM until the log-likelihood of a row changes by less than `tolerance`."""
        previous, passes, total = -np.inf, 0, self.problem.weights.sum()
        while True:
            statistics, passes = self.e_step(parameters), passes + 1
            converged = abs(statistics.log_likelihood - previous) <= tolerance * total
            if converged or passes > max_iter:
                return EMRun(parameters, statistics, passes, bool(converged))
            previous, parameters = statistics.log_likelihood, self.m_step(statistics)

    def e_step(self, parameters: MixtureParameters) -> SufficientStatistics:
        """The E step."""
        workers = self.problem.table.backend.within_part(self.problem.workers)
        expect = partial(e_step, self.costs(parameters), workers=workers)
        return cast(SufficientStatistics, self.problem.total(expect))

    def classification_likelihood(self, parameters: MixtureParameters) -> float:
        """The log-likelihood with each row in its most probable class, so overlap is paid for."""
        _, least = self.costs(parameters).cheapest(self.problem.encoded, self.problem.workers)
        return -float(np.einsum("i,i", least, self.problem.weights))

    def m_step(self, statistics: SufficientStatistics) -> MixtureParameters:
        """The M step. Where a class has no value in a column, it takes the whole table's."""
        rows, counts = self.problem.encoded, statistics.counts
        overall = self._as_shares(counts.sum(axis=1, keepdims=True))
        prior = overall
        if self._neighbours:  # an ordinal level borrows from those beside it
            nearby = overall * self._neighbours.times(self._as_shares(counts) + _TRACE * overall)
            prior = (overall + self._as_shares(nearby)) / 2
        strength = max(self.smoothing, _TRACE**0.5) * rows.n_levels[rows.column_of_slot, None]
        shares = self._as_shares(counts + strength * prior)

        present, sums, squares = statistics.moments
        whole = divide(sums.sum(axis=1), present.sum(axis=1))[:, None]
        means = np.where(present > 1e-12, divide(sums, present), whole)
        within = np.maximum(squares - means * sums, 0)
        pooled = divide(within.sum(axis=1), present.sum(axis=1))[:, None]
        prior_rows = max(4 * self.smoothing, _TRACE**0.5)
        own = (within + prior_rows * pooled) / (present + prior_rows)
        variances = self.pooling * pooled + (1 - self.pooling) * own + self._least_variances

        sizes = statistics.sizes + max(self.smoothing, _TRACE)
        return MixtureParameters(sizes / sizes.sum(), shares, means, variances)

    def costs(self, parameters: MixtureParameters) -> LookupCosts:
        """Minus the logarithm of the joint density of a row and each class."""
        rows = self.problem.encoded
        levels, numeric = np.split(self.column_weights[:, None], [len(rows.codes)])
        by_slot = -np.log(np.maximum(parameters.shares, _TRACE)) * levels[rows.column_of_slot]
        return LookupCosts(
            rows.zero_missing(by_slot),
            parameters.means,
            numeric / (2 * parameters.variances),
            base=-np.log(parameters.mixing_weights),
            offsets=numeric * np.log(2 * np.pi * parameters.variances) / 2,
        )

    def _as_shares(self, by_slot: Floats) -> Floats:
        rows = self.problem.encoded
        return divide(by_slot, rows.sum_by_column(by_slot)[rows.column_of_slot])

    @cached_property
    def _neighbours(self) -> LevelTables | None:
        encoders = self.problem.encoder.categorical
        is_ordered = [each.column.kind != "nominal" for each in encoders]
        if not self.smoothing or not any(is_ordered):
            return None
        places = [np.arange(len(e.counts)) * so for e, so in zip(encoders, is_ordered, strict=True)]
        return LevelTables([_NEIGHBOUR ** np.abs(each[:, None] - each) for each in places])

    @cached_property
    def _least_variances(self) -> Floats:
        """The floor of each variance: under smoothing, the variance of rounding to its step."""
        encoders = self.problem.encoder.numeric
        least = [1e-12 * e.variance + bool(self.smoothing) * e.step**2 / 12 for e in encoders]
        return np.array(least)[:, None]
