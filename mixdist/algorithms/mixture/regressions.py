"""The direct effects between numeric columns: regressions with slopes common to the classes."""

import numpy as np

from mixdist.algorithms.mixture.model import Mixture
from mixdist.arrays import Floats, Ints, divide

_MOST_COLUMNS = 500  # that may have direct effects, since their covariance matrix is needed
_MOST_PARENTS = 8
_LEAST_EXPLAINED = 0.02  # a parent's partial R². In a large table, BIC alone would admit any
_FEW_CANDIDATES = 4  # among so few, BIC's own penalty keeps false effects rare
_ROWS_EACH = 10  # for each candidate, or in a wide table chance effects would outweigh the classes
_OUTLYING = 3.5  # standard deviations within a class: a little before a cell's cost is capped
_TRIMMINGS = 3  # each lowers the deviations, and so reveals more outliers


class Regressions:
    """The numeric columns within classes in which the rows have the weights `memberships` (n, k).

    `means` (p_num, k) and the pooled `variances` (p_num,) leave out the outlying cells.
    """

    def __init__(self, mixture: Mixture, memberships: Floats) -> None:
        self._mixture, rows, weights = mixture, mixture.problem.encoded, mixture.problem.weights
        self._kept = observed = ~np.isnan(rows.values)
        values, chances = np.where(observed, rows.values, 0), memberships.T / weights
        # The covariance of a row's class given its values, averaged over the rows.
        doubt = (np.diag(memberships.sum(axis=0)) - chances @ memberships) / weights.sum()
        for _ in range(_TRIMMINGS):
            present, sums = self._kept @ memberships, (values * self._kept) @ memberships
            total = present.sum(axis=1)
            whole = divide(sums.sum(axis=1), total)[:, None]
            self.means = np.where(present > 1e-12, divide(sums, present), whole)
            self._deviations = (values - self.means @ chances) * observed
            self._doubt, squares = self.means @ doubt, self._deviations**2
            self.variances = divide((squares * self._kept) @ weights, total) + mixture.floors
            self.variances += np.maximum((self._doubt * self.means).sum(axis=1), 0)
            inside = observed & (squares < _OUTLYING**2 * self.variances[:, None])
            if not mixture.settings.is_robust or np.array_equal(inside, self._kept):
                break
            self._kept = inside
        between = divide((present * (self.means - whole) ** 2).sum(axis=1), total)
        self._weights = mixture.column_weights[len(rows.codes) :]
        self._gains = self._weights * total * np.log1p(between / self.variances)
        self._present = total

    def choose(self) -> tuple[Ints, Floats, Floats, Ints, Floats]:
        """The `parents`, `slopes`, `noise` and `order` of a structure, and residual variances."""
        mixture, columns = self._mixture, len(self.means)
        most = min(_MOST_PARENTS, max(columns - 1, 0)) * mixture.settings.direct_effects
        parents, slopes = np.full((columns, most), -1), np.zeros((columns, most))
        order, residual = ranks_of(self._gains, self._present).argsort(), self.variances.copy()
        if most:
            some = order[:_MOST_COLUMNS]
            covariances, counts = self._covariances(some)
            # The best of many candidates gains more by chance (extended BIC, Chen and Chen 2008).
            allowed = max(mixture.problem.weights.sum() / mixture.design_effect // _ROWS_EACH, 1)
            candidates = np.arange(len(some)).clip(max=allowed)[:, None]
            search = mixture.design_effect * np.log(np.maximum(candidates / _FEW_CANDIDATES, 1))
            exponents = divide(2 * (mixture.penalty + search), counts * self._weights[some, None])
            least = np.where(counts > 0, np.maximum(-np.expm1(-exponents), _LEAST_EXPLAINED), 1)
            least[:, int(allowed) :] = np.inf
            chosen, slopes[some], residual[some] = forward_selection(covariances, least, most)
            parents[some] = np.where(chosen < 0, -1, some[chosen])
        used = (parents >= 0).any(axis=0).sum()
        parents, slopes = parents[:, :used].copy(), slopes[:, :used].copy()
        noise = np.abs(slopes) * np.sqrt(self.variances[parents] / residual[:, None])
        return parents, slopes, noise, order[(parents[order] >= 0).any(axis=1)], residual

    def _covariances(self, some: Ints) -> tuple[Floats, Floats]:
        """The pooled covariances of some columns, and the weight of the rows that have each two."""
        roots = self._kept[some] * np.sqrt(self._mixture.problem.weights)
        scaled, counts = self._deviations[some] * roots, roots @ roots.T
        covariances = divide(scaled @ scaled.T, counts) + self._doubt[some] @ self.means[some].T
        if not self._kept.all():  # pairwise deletion need not give a covariance matrix
            eigenvalues, vectors = np.linalg.eigh(covariances)
            covariances = (vectors * np.maximum(eigenvalues, 0)) @ vectors.T
        return covariances + np.diag(self._mixture.floors[some]), counts


def ranks_of(gains: Floats, tie_breakers: Floats | Ints) -> Ints:
    """Ranks from 0 for the greatest gain. Gains that differ only by rounding are tied."""
    return np.lexsort((-tie_breakers, -gains.round(6))).argsort()


def forward_selection(covariances: Floats, least: Floats, most: int) -> tuple[Ints, Floats, Floats]:
    """Each variable's regression on earlier ones: its `parents` and slopes, and what is left.

    At each of `most` steps every variable takes the parent of greatest partial R², if that reaches
    its entry of `least`. All arrays of two indices run by [child, candidate].
    """
    size, each = len(covariances), np.arange(len(covariances))
    variances, cross = covariances.diagonal().copy(), covariances
    others, is_open = np.tile(variances, (size, 1)), np.tri(size, k=-1, dtype=bool)
    parents, axes = np.full((size, most), -1), list[Floats]()
    for step in range(most):
        explained = divide(cross**2, others * variances[:, None])
        explained[~is_open | (explained < least)] = 0
        best = explained.argmax(axis=1)
        if not (goes_on := explained[each, best] > 0).any():
            break
        parents[goes_on, step] = best[goes_on]
        # The covariances with the part of the new parent that the earlier ones leave, of size 1.
        axis = covariances[best] - sum(old * old[each, best, None] for old in axes)
        axis *= (goes_on / np.sqrt(np.where(goes_on, others[each, best], 1)))[:, None]
        axes.append(axis)
        own = axis.diagonal()
        variances, cross, others = variances - own**2, cross - own[:, None] * axis, others - axis**2
        is_open &= goes_on[:, None]
        is_open[each, best] = False
    used = parents >= 0
    among = covariances[parents[:, :, None], parents[:, None]]
    among = np.where(used[:, :, None] & used[:, None], among, np.eye(most))
    slopes = np.linalg.solve(among, (covariances[each[:, None], parents] * used)[..., None])
    return parents, slopes[..., 0], variances
