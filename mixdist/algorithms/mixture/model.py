"""The latent class model: its settings, its parameters, and the E and M steps."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import cast

import numpy as np

from mixdist.algorithms.mixture.structure import Structure
from mixdist.arrays import Floats, divide
from mixdist.engine.expectation import SufficientStatistics, e_step, responsibilities
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.mixture import MixtureCosts, Normals
from mixdist.engine.rows import Rows
from mixdist.fitting.likelihood import Likelihood
from mixdist.fitting.problem import Problem

POOLING = 0.5  # so that no class can shrink onto a few equal values

_NEIGHBOUR = 0.5  # how much of an ordinal level's prior goes to the next, and so on outwards
_TRACE = 1e-300  # stands in for 0 under a logarithm
_PRIOR_ROWS = 2  # of the pooled variance, which steady that of a small class
_OUTLIERS = 0.002  # the prior share of outlying cells, which are uniform over the column's range

# The changes (p_num, k) in the numeric columns' intercepts, and their residuals' variances.
NormalUpdate = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Settings:
    """The kind of latent class model.

    `smoothing` is the prior count for each level. `pooling` is the part of each variance that all
    classes share: one number, or (p_num, 1). `relevance` and `direct_effects` say what is chosen
    from the data. `is_robust` allows for outlying cells, and keeps each class the most probable for
    some row. `floor` is added to each variance, as a share of the column's.
    """

    smoothing: float
    pooling: float | Floats
    relevance: bool = False
    direct_effects: bool = False
    is_robust: bool = False
    floor: float = 1e-12

    @property
    def selects(self) -> bool:
        """Whether the structure is chosen from the data."""
        return self.relevance or self.direct_effects

    def n_variances(self, k: int) -> int:
        """The number of variances of a numeric column that depends on the class."""
        return 1 if np.all(self.pooling == 1) else k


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


class Mixture:
    """The latent class model of a problem, with the E and M steps that fit it."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings = problem, settings
        rows, table = problem.encoded, problem.table
        weights = np.array([table.column_weight(e.column.name) for e in problem.encoder.stacked])
        if settings.is_robust:  # only their ratios matter, and uneven ones count as fewer columns
            weights *= weights.sum() / (weights**2).sum()
        self.column_weights = weights
        self.independence = Structure.independent(rows.n_levels, len(rows.values))
        self.design_effect = table.design_effect
        # BIC's penalty for one parameter, on the scale of the log-likelihood.
        effective = max(problem.weights.sum() / self.design_effect, 2)
        self.penalty = float(self.design_effect * np.log(effective) / 2)

    def n_parameters(self, parameters: MixtureParameters) -> int:
        """The number of free parameters."""
        k = len(parameters.mixing_weights)
        return parameters.structure.n_parameters(k, self.settings.n_variances(k))

    def likelihood(
        self, parameters: MixtureParameters, statistics: SufficientStatistics
    ) -> Likelihood:
        """The likelihood. Densities are per unit of the user's own, unless transformed."""
        value, rows = statistics.log_likelihood - self._unit_shift, float(statistics.sizes.sum())
        count = self.n_parameters(parameters)
        return Likelihood(value, count, rows, statistics.uncertainty, self.design_effect)

    def memberships(self, parameters: MixtureParameters) -> Floats:
        """The weight (n, k) that each row at hand has in each class."""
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
        structure, means, variances = last.structure, last.means, last.variances
        if len(means):
            relevant = structure.relevant[len(structure.level_parents) :, None]
            own, common = self.normal_updates(last, statistics.moments)
            means = means + structure.through_parents(np.where(relevant, own[0], common[0]))
            variances = np.where(relevant, own[1], common[1])
        sizes = statistics.sizes + max(self.settings.smoothing, _TRACE)
        shares = self._level_shares(structure, statistics.counts)
        return MixtureParameters(structure, sizes / sizes.sum(), shares, means, variances)

    def normal_updates(
        self, last: MixtureParameters, moments: Floats
    ) -> tuple[NormalUpdate, NormalUpdate]:
        """The M step for the numeric columns, if they depend on the class and if they do not."""
        (present, sums, squares), structure = moments, last.structure
        total = present.sum(axis=1, keepdims=True)
        explained = np.einsum("qm,qmk->qk", structure.slopes, last.means[structure.parents])
        intercepts = last.means - explained
        common = divide((present * intercepts + sums).sum(axis=1, keepdims=True), total)
        common = common - intercepts
        shifts = np.where(present > 1e-12, divide(sums, present), common)
        within = np.maximum(squares - shifts * sums, 0)
        pooled = divide(within.sum(axis=1, keepdims=True), total)
        between = divide((present * (shifts - common) ** 2).sum(axis=1, keepdims=True), total)
        prior = _PRIOR_ROWS if self.settings.smoothing else _TRACE**0.5
        own = (within + prior * pooled) / (present + prior) + self.floors[:, None]
        pooled, pooling = pooled + self.floors[:, None], self.settings.pooling
        # A geometric mean lets a wide class stay wide, but needs a floor to keep classes off ties.
        variances = own + pooling * (pooled - own)
        if self.settings.is_robust:
            variances = own * (pooled / own) ** pooling
        return (shifts, variances), (common, pooled + between)

    def costs(self, parameters: MixtureParameters) -> MixtureCosts:
        """Minus the logarithm of the joint density of a row and each class."""
        structure, pairing = parameters.structure, parameters.structure.pairing
        weights = self.column_weights[pairing.child_of_slot, None]
        by_slot = -np.log(np.maximum(parameters.shares, _TRACE)) * weights
        by_slot[pairing.slots[1:] - 1] = 0
        base = -np.log(parameters.mixing_weights)
        return MixtureCosts(base, by_slot, structure.level_parents, self.normals(parameters))

    def normals(self, parameters: MixtureParameters) -> Normals:
        """The numeric columns' part of the costs."""
        own, weights = parameters.structure, self.column_weights[len(self.problem.encoded.codes) :]
        effects = own.parents, own.slopes, own.noise
        return Normals(parameters.means, parameters.variances, *effects, self._caps, weights)

    @cached_property
    def floors(self) -> Floats:
        """What is added to each variance. Under smoothing it includes the variance of rounding."""
        floor, rounding = self.settings.floor, bool(self.settings.smoothing) / 12
        encoders = self.problem.encoder.numeric  # the bulk of a transformed one has variance 1
        bulks = [each.variance if each.is_linear else 1 for each in encoders]
        steps = np.array([each.step for each in encoders])
        return np.asarray(floor * np.array(bulks) + rounding * steps**2)

    def _level_shares(self, structure: Structure, counts: Floats) -> Floats:
        """The probabilities of the levels, given the parent's level and perhaps the class."""
        if not len(counts):
            return counts
        pairing, plain = structure.pairing, self.independence.pairing
        marginal = pairing.marginal(counts)
        prior = overall = plain.proportions(marginal.sum(axis=1, keepdims=True))
        if self._neighbours:  # an ordinal level borrows from those beside it
            nearby = self._neighbours.times(plain.proportions(marginal) + _TRACE * overall)
            prior = (overall + plain.proportions(overall * nearby)) / 2
        strength = max(self.settings.smoothing, _TRACE**0.5) * plain.n_levels[plain.child_of_slot]
        prior, overall = strength[:, None] * prior, strength[:, None] * overall
        common = counts.sum(axis=1, keepdims=True) + overall[pairing.own_slots]
        relevant = structure.relevant[pairing.child_of_slot, None]
        smoothed = np.where(relevant, counts + prior[pairing.own_slots], common)
        # A child's marginal distribution differs by class if its parent's does.
        is_child = pairing.parents[plain.child_of_slot] >= 0
        smoothed[pairing.marginal_slots[is_child]] = (marginal + prior)[is_child]
        return pairing.proportions(smoothed)

    @cached_property
    def _neighbours(self) -> LevelTables | None:
        encoders = self.problem.encoder.categorical
        is_ordered = [each.column.kind != "nominal" for each in encoders]
        if not self.settings.smoothing or not any(is_ordered):
            return None
        places = [np.arange(len(e.counts)) * so for e, so in zip(encoders, is_ordered, strict=True)]
        return LevelTables([_NEIGHBOUR ** np.abs(each[:, None] - each) for each in places])

    @cached_property
    def _caps(self) -> Floats:
        """The cost of an outlying cell, which no cell's cost exceeds."""
        encoders = self.problem.encoder.numeric
        if not self.settings.is_robust:
            return np.full(len(encoders), np.inf)
        ends = np.empty((len(encoders), 2))
        for each, out in zip(encoders, ends, strict=True):
            each.encode(np.array([each.column.low, each.column.high]), out)
        return np.log((ends[:, 1] - ends[:, 0]) / _OUTLIERS)

    @cached_property
    def _unit_shift(self) -> float:
        """The log-likelihood of the scaled columns, less that in the user's units."""
        encoders, first = self.problem.encoder.numeric, len(self.problem.encoded.codes)
        logs = self.column_weights[first:] * [np.log(e.span) * e.is_linear for e in encoders]
        return float(logs @ self.problem.total(_observed_weights)) if logs.any() else 0.0


def _observed_weights(rows: Rows, weights: Floats) -> Floats:
    return np.array([np.einsum("i,i", weights, ~np.isnan(values)) for values in rows.values])
