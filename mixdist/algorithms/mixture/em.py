"""The latent class model, and the EM algorithm that fits it."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from mixdist._tune import O
from mixdist.algorithms.mixture.selection import Selector
from mixdist.algorithms.mixture.structure import Structure
from mixdist.arrays import Floats, Ints, divide
from mixdist.engine.expectation import (
    SufficientStatistics,
    e_step,
    level_counts,
    residual_moments,
    responsibilities,
)
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.mixture import MixtureCosts, Normals
from mixdist.engine.rows import Rows
from mixdist.fitting.likelihood import Likelihood
from mixdist.fitting.problem import Problem

_NEIGHBOUR = 0.5  # how much of an ordinal level's prior goes to the next, and so on outwards
_TRACE = 1e-300  # stands in for 0 under a logarithm
_REVISIONS = (2, 5, 10, 20)  # the iterations after which the structure is chosen again


@dataclass(frozen=True)
class Settings:
    """What kind of latent class model is fitted."""

    smoothing: float
    pooling: float
    relevance: bool = False
    direct_effects: bool = False
    is_robust: bool = False

    @property
    def selects(self) -> bool:
        """Whether the structure is chosen from the data."""
        return self.relevance or self.direct_effects


@dataclass(frozen=True, eq=False)
class MixtureParameters:
    """The parameters of a latent class model with k classes.

    `mixing_weights` is (k,). `shares` (n_slots, k) are the probabilities of the slots of the
    structure's pairing. `means` and the residuals' `variances` are (p_num, k).
    """

    structure: Structure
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
    penalty: float = 0.0

    @property
    def objective(self) -> float:
        """Minus the log-likelihood, plus BIC's `penalty`, since runs may differ in structure."""
        return self.penalty - self.statistics.log_likelihood


class Mixture:
    """The latent class model of a problem, with the E and M steps that fit it."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings = problem, settings
        rows, table = problem.encoded, problem.table
        weights = np.array([table.column_weight(e.column.name) for e in problem.encoder.stacked])
        self.column_weights = weights / weights.mean() if settings.is_robust else weights
        self.independence = Structure.independent(rows.n_levels, len(rows.values))
        self.design_effect = (
            table.weights.freq.sum() / table.weights.effective_rows
            if table.weights.is_weighted
            else 1.0
        )

    def likelihood(self, run: EMRun) -> Likelihood:
        """A run's likelihood. Densities are per unit of the user's own, unless transformed."""
        statistics, count = run.statistics, self._n_parameters(run.parameters)
        rows = float(statistics.sizes.sum())
        return Likelihood(
            statistics.log_likelihood - self._unit_shift,
            count,
            rows,
            statistics.uncertainty,
            self.design_effect,
        )

    def from_labels(self, labels: Ints, k: int, *, selects: bool = True) -> MixtureParameters:
        """The parameters that a hard partition of the rows at hand gives."""
        return self.from_shares(np.eye(k)[labels] * self.problem.weights[:, None], selects=selects)

    def from_shares(self, shares: Floats, *, selects: bool = True) -> MixtureParameters:
        """The structure and the parameters for rows that have `shares` (n, k) in the classes."""
        rows, k, selector = self.problem.encoded, shares.shape[1], self._selector
        means, variances, *effects = selector.for_numbers(shares)
        pairing, gains, _ = selector.for_levels(shares)
        selects &= self.settings.selects
        structure = (
            Structure(self.independence.relevant, pairing, *effects)
            if selects
            else self.independence
        )
        rough = MixtureParameters(
            structure, np.ones(k), np.zeros(0), means, np.repeat(variances[:, None], k, axis=1)
        )
        moments = residual_moments(rows, shares, self._normals(rough))
        if selects and self.settings.relevance:
            gains = np.append(gains, self._numeric_gains(rough, moments))
            relevant = gains > 0
            relevant[gains.argmax()] = True
            rough = replace(rough, structure=replace(structure, relevant=relevant))
        counts, sizes = (
            level_counts(rows.paired(structure.level_parents), shares),
            shares.sum(axis=0),
        )
        return self.m_step(rough, SufficientStatistics(counts, sizes, moments, sizes))

    def run_em(
        self,
        parameters: MixtureParameters,
        tolerance: float,
        max_iter: int,
        *,
        revises: bool = False,
    ) -> EMRun:
        """Run EM until the log-likelihood of a row changes by less than `tolerance`."""
        run = self._evaluated(parameters, 1)
        revises &= self.settings.selects
        pending = False
        while run.passes <= max_iter:
            if revised := revises and (run.passes in O.get("rev", _REVISIONS) or pending):
                parameters = self.from_shares(self.shares(run.parameters))
            else:
                parameters = self.m_step(run.parameters, run.statistics)
            last, run = run, self._evaluated(parameters, run.passes + 1)
            if (
                self.settings.is_robust
                and last.statistics.modal.all()
                and not run.statistics.modal.all()
            ):
                return replace(last, converged=True)
            change = abs(run.objective - last.objective)
            settled = change <= tolerance * run.statistics.sizes.sum()
            if settled and (revised or not revises or run.passes > _REVISIONS[-1]):
                return replace(run, converged=True)
            pending = settled
        return run

    def _evaluated(self, parameters: MixtureParameters, passes: int) -> EMRun:
        penalty = self._penalty * self._n_parameters(parameters) if self.settings.selects else 0
        return EMRun(parameters, self.e_step(parameters), passes, False, penalty)

    def _n_parameters(self, parameters: MixtureParameters) -> int:
        k = len(parameters.mixing_weights)
        return parameters.structure.n_parameters(k, 1 if self.settings.pooling == 1 else k)

    @cached_property
    def _penalty(self) -> float:
        rows = self.problem.weights.sum() / self.design_effect
        return float(self.design_effect * np.log(max(rows, 2)) / 2 * O.get("pen", 1))

    def shares(self, parameters: MixtureParameters) -> Floats:
        """The weight (n, k) in each class of each row at hand."""
        costs = self.costs(parameters).matrix(self.problem.encoded)
        return responsibilities(costs) * self.problem.weights[:, None]

    def e_step(self, parameters: MixtureParameters) -> SufficientStatistics:
        """The E step."""
        workers = self.problem.table.backend.within_part(self.problem.workers)
        expect = partial(e_step, self.costs(parameters), workers=workers)
        return cast(SufficientStatistics, self.problem.total(expect))

    def m_step(
        self, last: MixtureParameters, statistics: SufficientStatistics
    ) -> MixtureParameters:
        """The M step. Where a class has no value in a column, it takes the whole table's."""
        structure = last.structure
        relevant = structure.relevant[len(structure.level_parents) :, None]
        means, variances = last.means, last.variances
        if len(means):
            (shifts, own), (common_shifts, common) = self._by_class_and_common(
                last, statistics.moments
            )
            means = means + structure.through_parents(np.where(relevant, shifts, common_shifts))
            variances = np.where(relevant, own, common)
        sizes = statistics.sizes + max(self.settings.smoothing, _TRACE)
        shares = self._level_shares(structure, statistics.counts)
        return MixtureParameters(structure, sizes / sizes.sum(), shares, means, variances)

    def costs(self, parameters: MixtureParameters) -> MixtureCosts:
        """Minus the logarithm of the joint density of a row and each class."""
        structure, pairing = parameters.structure, parameters.structure.pairing
        weights = self.column_weights[pairing.child_of_slot, None]
        by_slot = -np.log(np.maximum(parameters.shares, _TRACE)) * weights
        by_slot[pairing.slots[1:] - 1] = 0
        base = -np.log(parameters.mixing_weights)
        return MixtureCosts(base, by_slot, structure.level_parents, self._normals(parameters))

    def _normals(self, parameters: MixtureParameters) -> Normals:
        own, weights = parameters.structure, self.column_weights[len(self.problem.encoded.codes) :]
        effects = own.parents, own.slopes, own.noise
        return Normals(parameters.means, parameters.variances, *effects, self._caps, weights)

    def _level_shares(self, structure: Structure, counts: Floats) -> Floats:
        """The probabilities of the levels, given the parent's level and perhaps the class."""
        if not len(counts):
            return counts
        pairing, plain = structure.pairing, self.independence.pairing
        marginal = pairing.marginal(counts)
        prior = overall = plain.proportions(marginal.sum(axis=1, keepdims=True))
        if self._neighbours:  # an ordinal level borrows from those beside it
            nearby = overall * self._neighbours.times(
                plain.proportions(marginal) + _TRACE * overall
            )
            prior = (overall + plain.proportions(nearby)) / 2
        strength = (
            max(self.settings.smoothing, _TRACE**0.5) * plain.n_levels[plain.child_of_slot, None]
        )
        if pairing is plain and structure.relevant.all():
            return plain.proportions(counts + strength * prior)
        common = counts.sum(axis=1, keepdims=True) + (strength * overall)[pairing.own_slots]
        by_class = counts + (strength * prior)[pairing.own_slots]
        smoothed = np.where(structure.relevant[pairing.child_of_slot, None], by_class, common)
        is_free = (structure.relevant[: len(plain.children)] | (pairing.parents >= 0))[
            plain.child_of_slot, None
        ]
        smoothed[pairing.marginal_slots] = np.where(
            is_free, marginal + strength * prior, smoothed[pairing.marginal_slots]
        )
        return pairing.proportions(smoothed)

    def _by_class_and_common(self, last, moments):
        """The changes in the intercepts, and the variances: each class's own, and common ones."""
        present, sums, squares = moments
        total, own = present.sum(axis=1, keepdims=True), last.structure
        # Intercepts, as the means less what the parents' means explain.
        intercepts = last.means - np.einsum("qm,qmk->qk", own.slopes, last.means[own.parents])
        shifts = divide(sums, present)
        common = (
            divide((present * intercepts + sums).sum(axis=1, keepdims=True), total) - intercepts
        )
        shifts = np.where(present > 1e-12, shifts, common)
        within = np.maximum(squares - shifts * sums, 0)
        pooled = divide(within.sum(axis=1, keepdims=True), total)
        between = divide((present * (shifts - common) ** 2).sum(axis=1, keepdims=True), total)
        prior_rows, pooling = (
            O.get("prows", 2) if self.settings.smoothing else _TRACE**0.5,
            self.settings.pooling,
        )
        variances = pooling * pooled + (1 - pooling) * (within + prior_rows * pooled) / (
            present + prior_rows
        )
        floors = self._floors[:, None]
        return (shifts, variances + floors), (common, pooled + between + floors)

    def _numeric_gains(self, last: MixtureParameters, moments: Floats) -> Floats:
        """What each numeric column gains by depending on the class, less BIC's penalty."""
        present, sums, squares = moments
        fits = [
            -(
                present * np.log(variances)
                + (squares - 2 * shifts * sums + present * (shifts**2 + self._floors[:, None]))
                / variances
            ).sum(axis=1)
            / 2
            for shifts, variances in self._by_class_and_common(last, moments)
        ]
        count = (present.shape[1] - 1) * (1 if self.settings.pooling == 1 else O.get("npar", 2))
        return self._selector.numeric_weights * (fits[0] - fits[1]) - count * self._selector.penalty

    @cached_property
    def _unit_shift(self) -> float:
        encoders, first = self.problem.encoder.numeric, len(self.problem.encoded.codes)
        logs = self.column_weights[first:] * [np.log(e.span) * e.is_linear for e in encoders]
        return float(logs @ self.problem.total(_observed_weights)) if logs.any() else 0.0

    @cached_property
    def _selector(self) -> Selector:
        problem, settings = self.problem, self.settings
        return Selector(
            problem.encoded,
            problem.weights,
            self.column_weights,
            self._penalty,
            self._floors,
            relevance=settings.relevance,
            direct_effects=settings.direct_effects,
            is_robust=settings.is_robust,
        )

    @cached_property
    def _neighbours(self) -> LevelTables | None:
        encoders = self.problem.encoder.categorical
        is_ordered = [each.column.kind != "nominal" for each in encoders]
        if not self.settings.smoothing or not any(is_ordered):
            return None
        places = [np.arange(len(e.counts)) * so for e, so in zip(encoders, is_ordered, strict=True)]
        return LevelTables([_NEIGHBOUR ** np.abs(each[:, None] - each) for each in places])

    @cached_property
    def _floors(self) -> Floats:
        """The floor of each variance: under smoothing, the variance of rounding to its step."""
        encoders, settings = self.problem.encoder.numeric, self.settings
        least = [1e-12 * e.variance + bool(settings.smoothing) * e.step**2 / 12 for e in encoders]
        return np.array(least) + O.get("floor", 0.002) * settings.is_robust

    @cached_property
    def _caps(self) -> Floats:
        """The cost of an outlying cell."""
        encoders = self.problem.encoder.numeric
        if not self.settings.is_robust:
            return np.full(len(encoders), np.inf)
        ends = np.empty((len(encoders), 2))
        for each, out in zip(encoders, ends):
            each.encode(np.array([each.column.low, each.column.high]), out)
        return np.log((ends[:, 1] - ends[:, 0]) / O.get("eps", 0.01))


def _observed_weights(rows: Rows, weights: Floats) -> Floats:
    return np.array([weights[~np.isnan(values)].sum() for values in rows.values])
