"""The standard errors of a latent class model's estimates.

The M step sees the rows only through each class's sums of F *features*: 1, an indicator for each
slot, and the powers 0 to 2 of each numeric residual. A row's log density is linear in the same
features, so both kinds of error follow from their (k * F, k * F) sums of products.
"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from mixdist.algorithms.mixture.em import EMRun
from mixdist.algorithms.mixture.estimates import labelled, untransformed
from mixdist.algorithms.mixture.model import Mixture
from mixdist.arrays import Bools, Floats, blocks, divide
from mixdist.engine.expectation import responsibilities
from mixdist.engine.mixture import Normals
from mixdist.engine.rows import Rows
from mixdist.fitting.fit import Fit
from mixdist.fitting.problem import Problem
from mixdist.memo import memoized
from mixdist.workers import one_blas_thread

# Every `details` and `save` pays for the errors, so they get about a second at most.
_MOST_SUMS = 800
_MOST_STEPS = 1e10
_BOUNDARY = 0.1  # a level with fewer expected rows in a class has its probability on the boundary
_ROWS_EACH = 5  # with fewer for each parameter, the empirical information overstates the errors
_WIDEST = 0.5  # no estimate between 0 and 1 can vary more
_STEP = 1e-5  # of numerical derivatives, relatively
_UNIDENTIFIED = "none, as the data do not identify the classes"


def standard_errors(mixture: Mixture, run: EMRun, fit: Fit) -> pd.DataFrame:
    """The errors of the shares, probabilities and means in `class_table`, or NaN for none."""
    errors, encoders = _errors(mixture.problem, mixture, run)[0], fit.problem.encoder.numeric
    sizes, shares, means = np.split(errors, [1, len(errors) - len(encoders)])
    spans, none = [each.span for each in encoders], np.full(fit.k, np.nan)
    numbers = [[span * own, none, none] for span, own in zip(spans, means, strict=True)]
    return labelled(fit, sizes[0], shares, numbers)


def error_method(mixture: Mixture, run: EMRun, _: Fit) -> str:
    """How the standard errors were found, or why there are none."""
    return _errors(mixture.problem, mixture, run)[1]


@memoized
@one_blas_thread
def _errors(problem: Problem, mixture: Mixture, run: EMRun) -> tuple[Floats, str]:
    """The errors (1 + n_slots + p_num, k) of the shares, slots and means, and the method."""
    rows, structure, k = problem.encoded, run.parameters.structure, len(run.statistics.sizes)
    none, sums = np.full((1 + rows.slots[-1] + len(rows.values), k), np.nan), _Sums(mixture, run)
    size = k * sums.kept.sum()
    if problem.table.backend.is_distributed:
        return none, "none, as the table is on Dask"
    if (structure.parents >= 0).any():  # EM holds their slopes fixed, so it hides their errors
        return none, "none, as numeric columns have direct effects"
    if size > _MOST_SUMS or len(rows) * size * max(size, 400) > _MOST_STEPS:
        return none, "none, as the model or the table is too large"
    relevant, numeric = np.split(structure.relevant, [len(rows.codes)])
    cells = math.prod(rows.n_levels[relevant].tolist())
    if k > 1 and not numeric.any() and cells < k * int(1 + structure.pairing.n_free @ relevant):
        return none, _UNIDENTIFIED

    counts = structure.pairing.marginal(run.statistics.counts)
    is_free = counts >= _BOUNDARY
    is_free &= rows.sum_by_column(is_free.astype(float))[rows.column_of_slot] > 1  # or else it is 1
    is_free = np.vstack([np.full(k, k > 1), is_free, run.statistics.moments[0] > 1])
    depends = sums.depends
    is_free &= np.r_[True, depends[rows.column_of_slot], depends[len(rows.codes) :]][:, None]

    products = sums.products()
    is_plain = structure.relevant.all() and not structure.effects and not len(rows.values)
    is_plain &= problem.weights.sum() >= _ROWS_EACH * structure.n_parameters(k, k)
    if is_plain and (mixture.column_weights == 1).all() and not problem.table.weights.is_weighted:
        errors = sums.empirical(products[0], is_free)
        if (errors <= _WIDEST).all():  # or else that matrix is singular, as for a small class
            return np.where(is_free, errors, np.nan), "empirical information"
    errors = sums.sandwich(*products)
    if (errors[0] > _WIDEST).any():
        return none, _UNIDENTIFIED
    is_free[: 1 + rows.slots[-1]] &= errors[: 1 + rows.slots[-1]] <= _WIDEST
    return np.where(is_free, errors, np.nan), "sandwich"


class _Sums:
    """The classes' sums of features under a fitted model, and the errors that follow from them.

    Two more features for each numeric column give its mean in the user's units. Only the `kept`
    features are worked with: those of observed values in columns that `depends` on the class.
    """

    def __init__(self, mixture: Mixture, run: EMRun) -> None:
        self.mixture, self.run, self.problem = mixture, run, mixture.problem
        structure, self.k = run.parameters.structure, len(run.statistics.sizes)
        pairing, first = structure.pairing, len(structure.level_parents)
        self.depends = structure.relevant.copy()
        self.depends[:first] |= pairing.parents >= 0
        slots = self.depends[pairing.child_of_slot] & run.statistics.counts.any(axis=1)
        self.kept = np.r_[True, slots, np.tile(self.depends[first:], 5)]
        self.end = 1 + len(slots)  # of the features that are counts
        deviations = np.sqrt(run.parameters.variances)
        self.units = np.stack([deviations**0, deviations, deviations**2])

    def products(self) -> tuple[Floats, Floats, Floats]:
        """The covariance of the kept sums, that due to the unknown classes, and the sums."""
        problem, weights, k = self.problem, self.problem.table.weights, self.k
        squares = np.bincount(problem.inverse + 1, weights.total * weights.sampling())[1:]
        costs, size = self.mixture.costs(self.run.parameters), k * int(self.kept.sum())
        sampling, hidden, totals = np.zeros((size, size)), np.zeros((size, size)), np.zeros(size)
        for block in blocks(len(problem), 2**20 // (k * len(self.kept))):
            rows, roots = problem.encoded.take(block), np.sqrt(problem.weights[block])
            chances = responsibilities(costs.matrix(rows)).T[:, None]
            within = self._features(rows, costs.normals) * (np.sqrt(chances) * roots)
            terms = (within * np.sqrt(chances)).reshape(size, -1)
            totals += terms @ roots
            hidden -= (outer := terms @ terms.T)
            if weights.is_weighted:
                terms *= np.sqrt(squares[block]) / roots
                outer = terms @ terms.T
            sampling += outer
            for own, place in zip(within, blocks(size, size // k), strict=True):
                hidden[place, place] += own @ own.T
        return sampling, hidden, totals

    def empirical(self, products: Floats, is_free: Bools) -> Floats:
        """The errors from the outer products of the rows' scores, as poLCA finds them."""
        parameters, columns = self.run.parameters, self.problem.encoded.column_of_slot
        estimates = np.vstack([parameters.mixing_weights, parameters.shares])[self.kept].T.ravel()
        groups = np.vstack([np.full(self.k, -1), columns[:, None] * self.k + np.arange(self.k)])
        free = np.flatnonzero(is_free[self.kept].T)
        groups = groups[self.kept].T.ravel()[free]
        # Each probability of a distribution moves against the first of them.
        _, firsts, group = np.unique(groups, return_index=True, return_inverse=True)
        identity = np.eye(len(estimates))
        moves = np.delete(identity[free] - identity[free[firsts[group]]], firsts, axis=0)
        scores = divide(moves, estimates)
        information = scores @ products @ scores.T
        information += 1e-12 * np.diag(information.diagonal())  # a singular one gives vast errors
        variances, errors = (
            (moves * np.linalg.solve(information, moves)).sum(axis=0),
            np.zeros(is_free.shape),
        )
        errors[self.kept] = np.sqrt(np.abs(variances)).reshape(self.k, -1).T
        return errors

    def sandwich(self, sampling: Floats, hidden: Floats, totals: Floats) -> Floats:
        """The errors from linearizing EM's fixed point, with its priors, pooling and weights."""
        sizes = np.repeat(totals[:: len(totals) // self.k], len(totals) // self.k)
        is_count = np.tile(np.flatnonzero(self.kept) < self.end, self.k)
        steps = _STEP * np.where(is_count, np.maximum(totals, 1e-6 * sizes), sizes) + 1e-100
        at_fit = self._response(totals)
        slopes = np.array([self._response(totals + step) - at_fit for step in np.diag(steps)]).T
        of_density, of_estimates = np.split(slopes / steps, [len(totals)])
        influence = np.linalg.solve(np.eye(len(totals)) - (hidden @ of_density).T, of_estimates.T)
        # The prior's counts vary as others do, so what only the prior decides gets a vast error.
        sampling = sampling + np.diag(is_count * max(self.mixture.settings.smoothing, 1e-3))
        variances: Floats = (influence * (sampling @ influence)).sum(axis=0)
        return np.sqrt(np.abs(variances)).reshape(-1, self.k)

    def _features(self, rows: Rows, normals: Normals) -> Floats:
        """The kept features (k, any, n). An outlying cell counts for nothing."""
        parameters, is_known = self.run.parameters, ~np.isnan(rows.values)
        paired = rows.paired(parameters.structure.level_parents)
        features = np.zeros((self.k, len(self.kept), len(rows)))
        features[:, 0] = 1
        features[:, 1 + paired.slots[:-1, None] + paired.codes, np.arange(len(rows))] = 1
        means, variances = parameters.means.T[..., None], parameters.variances.T[..., None]
        z = np.nan_to_num(rows.values - means) / np.sqrt(variances)
        counts = np.tile(is_known, (self.k, 1, 1))
        for q, values in enumerate(rows.values):
            counts[:, q] &= ~normals.is_outlying(q, values)
        plain = np.nan_to_num(untransformed(self.problem.encoder.numeric, rows.values))
        numeric = np.broadcast_arrays(counts, counts * z, counts * z**2, counts, counts * plain)
        features[:, self.end :] = np.concatenate(numeric, axis=1)
        return features[:, self.kept]

    def _response(self, totals: Floats) -> Floats:
        """The kept features' coefficients in the log density, then the estimates, for `totals`."""
        last, statistics = self.run.parameters, self.run.statistics
        moments = (statistics.moments / self.units).reshape(-1, self.k)
        sums = np.vstack([statistics.sizes, statistics.counts, moments, 0 * last.means, last.means])
        sums[self.kept] = totals.reshape(self.k, -1).T
        numeric, counts = sums[self.end :].reshape(5, -1, self.k), sums[1 : self.end]
        moved = replace(statistics, sizes=sums[0], counts=counts, moments=numeric[:3] * self.units)
        new = self.mixture.m_step(last, moved)
        costs, shift = self.mixture.costs(new), (new.means - last.means) / self.units[1]
        ratio = last.variances / new.variances
        normal = [np.log(ratio) - ratio * shift**2, 2 * ratio * shift, -ratio, 0 * ratio, 0 * ratio]
        weighted = np.stack(normal) * costs.normals.weights[:, None] / 2
        density = np.vstack([-costs.base, -costs.by_slot, *weighted])[self.kept]
        shares = new.shares[last.structure.pairing.marginal_slots]
        estimates = np.vstack([new.mixing_weights, shares, divide(numeric[4], numeric[3])])
        return np.append(density.T, estimates)
