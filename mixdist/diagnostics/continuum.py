"""Whether one continuous latent trait explains the columns as well as the latent classes do.

The trait model is a latent class model whose classes are the nodes of a grid. Along it the means
and the levels' log odds are linear, as in factor analysis and Bock's (1972) nominal response model.
"""

from dataclasses import replace

import numpy as np

from mixdist.algorithms.mixture.em import EMRun, run_em
from mixdist.algorithms.mixture.model import Mixture, MixtureParameters
from mixdist.algorithms.mixture.outcome import MixtureClustering
from mixdist.algorithms.mixture.selection import estimate
from mixdist.arrays import Floats, divide
from mixdist.engine.expectation import SufficientStatistics
from mixdist.engine.rows import Rows
from mixdist.fitting.fit import Fit
from mixdist.stats.entropy import x_log_x
from mixdist.stats.sample_sizes import RESAMPLED_ROWS
from mixdist.workers import one_blas_thread

_NODES = np.linspace(-1, 1, 24)
_ITERATIONS = 30  # enough, as the first principal component is a close start
# What a free density must gain for each row to show clusters along the trait. On simulated tables
# it gained at most 0.03 from a smooth trait, and 0.06 or more from clusters.
_LUMPY = 0.04
# Steep items let a flat trait mimic two camps. So there is no continuum if the middle third of the
# scores' range has under this share of the rows in each outer third.
_VALLEY = 0.55


@one_blas_thread
def is_continuum(fit: Fit) -> bool:
    """True if a trait with one mode has a BIC at least as good as the classes', on a sample."""
    found = fit.clustering
    if not isinstance(found, MixtureClustering) or fit.problem.encoded.width < 2:
        return False
    sample = fit.problem.sample(RESAMPLED_ROWS, np.random.default_rng(fit.seed))
    memberships = _first_memberships(sample.encoded, sample.weights)
    low, middle, high = memberships.sum(axis=0).reshape(3, -1).sum(axis=1)
    if middle < _VALLEY * min(low, high):
        return False
    classes = Mixture(sample, found.settings)
    fitted = run_em(classes, EMRun.at(classes, found.parameters), 1e-4, 5)
    rival = classes.penalty * classes.n_parameters(fitted.parameters)
    rival -= fitted.statistics.log_likelihood

    independent = replace(found.settings, relevance=False, direct_effects=False)
    trait = _Trait(Mixture(sample, independent), memberships)
    statistics = trait.fit(_ITERATIONS)
    gains, penalties = trait.gains(statistics), classes.penalty * trait.n_slopes
    # A column whose slopes do not pay their penalty is taken as irrelevant, as for the classes.
    count = classes.independence.n_parameters(1, 1) + 2
    own = classes.penalty * count + np.minimum(gains, penalties).sum() - statistics.log_likelihood
    if own > rival or (gains > penalties).sum() < 2:
        return False
    gain = trait.fit(_ITERATIONS // 2, is_free=True).log_likelihood - statistics.log_likelihood
    return bool(gain < max(_LUMPY * statistics.sizes.sum(), 3 * classes.penalty))


class _Trait:
    """The model of one trait, whose density is a truncated normal and so may be flat or skewed."""

    def __init__(self, mixture: Mixture, memberships: Floats) -> None:
        self.mixture, rows = mixture, mixture.problem.encoded
        self.n_slopes = np.append(rows.n_levels - 1, np.ones(len(rows.values)))
        self.parameters = estimate(mixture, memberships)
        counts = rows.sum_by_column(np.ones((rows.slots[-1], len(_NODES))))[rows.column_of_slot]
        self._shares, self._shape = 1 / counts, np.zeros(2)  # with no slopes, and flat

    def fit(self, iterations: int, *, is_free: bool = False) -> SufficientStatistics:
        """Run EM, perhaps with a free density, and give the last E step's statistics."""
        for _ in range(iterations):
            statistics = self.mixture.e_step(self.parameters)
            sizes = np.maximum(statistics.sizes / statistics.sizes.sum(), 1e-300)
            self.parameters = MixtureParameters(
                self.mixture.independence,
                sizes if is_free else self._density(sizes),
                self._logits(statistics.counts),
                *self._lines(statistics.moments),
            )
        return self.mixture.e_step(self.parameters)

    def gains(self, statistics: SufficientStatistics) -> Floats:
        """What each column (p,) gains in log-likelihood by depending on the trait."""
        rows, counts, own = self.mixture.problem.encoded, statistics.counts, self.parameters
        overall = counts.sum(axis=1, keepdims=True)
        fits = (counts * np.log(np.maximum(own.shares, 1e-300))).sum(axis=1, keepdims=True)
        levels = rows.sum_by_column(fits - x_log_x(overall)) + x_log_x(rows.sum_by_column(overall))
        center = own.means @ own.mixing_weights
        between = (own.means - center[:, None]) ** 2 @ own.mixing_weights
        numeric = statistics.moments[0].sum(axis=1) * np.log1p(between / own.variances[:, 0]) / 2
        return np.asarray(np.append(levels, numeric) * self.mixture.column_weights)

    def _lines(self, moments: Floats) -> tuple[Floats, Floats]:
        """The numeric columns' regressions on the trait."""
        present, sums, squares = moments
        total, last = present.sum(axis=1, keepdims=True), self.parameters.means
        nodes = _NODES - divide(present @ _NODES[:, None], total)
        values = present * last + sums
        slopes = divide((values * nodes).sum(axis=1), (present * nodes**2).sum(axis=1))
        means = divide(values.sum(axis=1, keepdims=True), total) + slopes[:, None] * nodes
        left = squares - 2 * (means - last) * sums + present * (means - last) ** 2
        variances = divide(left.sum(axis=1, keepdims=True), total) + self.mixture.floors[:, None]
        return means, variances + np.zeros_like(means)

    def _logits(self, counts: Floats) -> Floats:
        """The levels' probabilities, by Newton steps for each level with the others held fixed."""
        rows = self.mixture.problem.encoded
        if not len(counts):
            return counts
        totals = rows.sum_by_column(counts)[rows.column_of_slot]
        margins = counts.sum(axis=1, keepdims=True)
        shares = self._shares
        for _ in range(3):
            expected = totals * shares
            size = expected.sum(axis=1, keepdims=True)
            nodes = _NODES - divide(expected @ _NODES[:, None], size)
            step = divide(
                ((counts - expected) * nodes).sum(axis=1), (expected * nodes**2).sum(axis=1) + 0.01
            )
            step = step.clip(-1, 1)[:, None]
            shares = shares * divide(margins, size) * np.exp(step * nodes)
            shares = divide(shares, rows.sum_by_column(shares)[rows.column_of_slot])
        self._shares = shares
        return shares

    def _density(self, sizes: Floats) -> Floats:
        """The nodes' weights, by a Newton step for a log density that is a concave parabola."""
        powers = np.array([_NODES, _NODES**2])
        for _ in range(2):
            weights = np.exp(self._shape @ powers)
            weights /= weights.sum()
            spread = np.cov(powers, aweights=weights, bias=True) + 1e-9 * np.eye(2)
            self._shape += np.linalg.solve(spread, powers @ (sizes - weights)).clip(-2, 2)
            self._shape[1] = min(self._shape[1], 0)
        weights = np.exp(self._shape @ powers)
        return np.asarray(weights / weights.sum())


def _first_memberships(rows: Rows, weights: Floats) -> Floats:
    """The rows' weights (n, nodes) around their first principal scores, by reciprocal averaging."""
    shares = weights / weights.sum()
    known, numbers = ~np.isnan(rows.values), np.nan_to_num(rows.values)
    numbers = known * (numbers - divide(numbers @ shares, known @ shares)[:, None])
    numbers = divide(numbers, np.sqrt(numbers**2 @ shares)[:, None])
    scores = np.cos(np.arange(len(rows)) ** 2.0) + np.linspace(-1, 1, len(rows))
    for _ in range(20):
        scores -= scores @ shares
        weighted = divide(scores, np.sqrt(scores**2 @ shares)) * shares
        scores = numbers @ weighted @ numbers
        for codes in rows.codes:
            sums, totals = (np.bincount(codes, each).astype(float) for each in (weighted, shares))
            scores += divide(sums, totals)[codes]
    low, high = np.quantile(scores, [0.002, 0.998], weights=weights, method="inverted_cdf")
    places = divide(2 * scores - low - high, high - low).clip(-1, 1)
    near = np.exp(-(((places[:, None] - _NODES) / 0.1) ** 2))
    return np.asarray(near * (weights / near.sum(axis=1))[:, None])
