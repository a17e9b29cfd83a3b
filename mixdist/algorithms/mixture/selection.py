"""The choice of a latent class model's structure by BIC, given the rows' responsibilities."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from mixdist._tune import O
from mixdist.algorithms.mixture.structure import Pairing, Structure
from mixdist.arrays import Bools, Floats, Ints, divide, starts_of
from mixdist.engine.counting import count_pairs
from mixdist.engine.expectation import level_counts
from mixdist.engine.rows import Rows
from mixdist.stats.entropy import x_log_x
from mixdist.workers import Workers

_MOST_LEVELS = 2000  # in all columns that may have direct effects, since each two are counted
_MOST_NUMERIC = 500  # likewise
_CANDIDATES = 3  # parents that are tried for a categorical column
_MOST_PARENTS = 4
_OUTLYING = 3.5  # standard deviations within a class


class Selector:
    """Chooses direct effects and relevant columns among some weighted rows.

    `penalty` is BIC's for one parameter, on the scale of the log-likelihood. `floors` (p_num,) are
    the least variances. Columns are ranked by how much they depend on the class, and a parent must
    rank above its child, so the effects have no cycle.
    """

    def __init__(
        self,
        rows,
        weights,
        column_weights,
        penalty,
        floors,
        *,
        relevance,
        direct_effects,
        is_robust,
    ):
        self.rows, self.weights, self.penalty, self.floors = rows, weights, penalty, floors
        self.relevance, self.direct_effects, self.is_robust = relevance, direct_effects, is_robust
        self.level_weights, self.numeric_weights = np.split(column_weights, [len(rows.codes)])
        self._observed = ~np.isnan(rows.values)
        self._values = np.where(self._observed, rows.values, 0)

    def for_levels(self, shares: Floats) -> tuple[Pairing, Floats, Floats]:
        """The parents of the categorical columns, and each one's net and marginal gain from the class."""
        (tried, joined), k, columns = self._candidates, shares.shape[1], len(self.rows.codes)
        counts = level_counts(joined, shares)
        own = counts[: self.rows.slots[-1]]
        fits = []
        for table, marginal in (
            (counts, own),
            (counts.sum(axis=1, keepdims=True), own.sum(axis=1, keepdims=True)),
        ):
            known = table.copy()
            known[tried.marginal_slots] = marginal[tried.own_slots[tried.marginal_slots]]
            logs = np.log(np.maximum(tried.proportions(known), 1e-300))
            fits.append(
                tried.sum_by_child((table * logs).sum(axis=1)) * self.level_weights[tried.children]
            )
        by_class, common = (
            fits[0] - self.penalty * k * tried.n_free,
            fits[1] - self.penalty * tried.n_free,
        )
        gains = (by_class - common)[:columns]
        ranks = _ranks(gains)
        scores = np.maximum(by_class, common) if self.relevance else by_class
        scores = np.where(
            (tried.parents < 0) | (ranks[tried.parents] < ranks[tried.children]), scores, -np.inf
        )
        order = np.lexsort((-scores, tried.children))
        best = order[tried.children[order].searchsorted(np.arange(columns))]
        pairing = Pairing(self.rows.n_levels, np.arange(columns), tried.parents[best])
        return pairing, (by_class - common)[best], gains

    def for_numbers(self, shares: Floats) -> tuple[Floats, Floats, Ints, Floats, Floats, Ints]:
        """Class means, residual variances, and parents, slopes, noise and order."""
        values, kept, columns = self._values, self._observed, len(self._values)
        sizes, chances = shares.sum(axis=0), shares / self.weights[:, None]
        for _ in range(3):
            present = kept @ shares
            sums = (values * kept) @ shares
            whole = divide(sums.sum(axis=1), present.sum(axis=1))[:, None]
            means = np.where(present > 1e-12, divide(sums, present), whole)
            deviations = (values - means @ chances.T) * self._observed
            overlap = means @ (np.diag(sizes) - chances.T @ shares) / sizes.sum()
            squares = deviations**2
            spread = (
                divide((squares * kept) @ self.weights, present.sum(axis=1))
                + (overlap * means).sum(axis=1)
                + self.floors
            )
            inside = self._observed & (squares < _OUTLYING**2 * spread[:, None])
            if not self.is_robust or np.array_equal(inside, kept):
                break
            kept = inside
        between = divide((present * (means - whole) ** 2).sum(axis=1), present.sum(axis=1))
        gains = self.numeric_weights * present.sum(axis=1) / 2 * np.log1p(between / spread)
        ranks = _ranks(gains)
        most = (
            min(O.get("parents", _MOST_PARENTS), columns - 1)
            if self.direct_effects and columns
            else 0
        )
        parents, slopes = np.full((columns, most), -1), np.zeros((columns, most))
        residual = spread.copy()
        if most:
            some = ranks.argsort()[:_MOST_NUMERIC]
            roots = kept[some] * np.sqrt(self.weights)
            scaled, both = deviations[some] * roots, roots @ roots.T
            covariances = divide(scaled @ scaled.T, both) + overlap[some] @ means[some].T
            if not self._observed.all() or not kept.all():
                eigenvalues, vectors = np.linalg.eigh(covariances)
                covariances = (vectors * np.maximum(eigenvalues, 0)) @ vectors.T
            covariances += np.diag(self.floors[some])
            least = -np.expm1(
                -2 * self.penalty / np.maximum(both * self.numeric_weights[some, None], 1e-9)
            )
            chosen, slopes[some], residual[some] = _regressions(
                covariances, np.maximum(least, O.get("r2", 0.1)), most
            )
            parents[some] = np.where(chosen < 0, -1, some[chosen])
        noise = np.abs(slopes) * np.sqrt(spread[parents] / residual[:, None])
        order = ranks.argsort()
        return means, residual, parents, slopes, noise, order[(parents[order] >= 0).any(axis=1)]

    @cached_property
    def _candidates(self) -> tuple[Pairing, Rows]:
        """Each categorical column alone, and then with each parent that is worth trying."""
        rows = self.rows
        children, parents = np.arange(len(rows.codes)), np.full(len(rows.codes), -1)
        order = rows.n_levels.argsort(stable=True)
        some = np.sort(order[rows.n_levels[order].cumsum() <= _MOST_LEVELS])
        if self.direct_effects and len(some) > 1:
            n_levels = rows.n_levels[some]
            joint = count_pairs(
                Rows.of(len(rows), rows.codes[some], n_levels), self.weights, Workers()
            )
            firsts = starts_of(n_levels)[:-1]
            margins = np.add.reduceat(joint, firsts, axis=1)
            cells = np.add.reduceat(np.add.reduceat(x_log_x(joint), firsts), firsts, axis=1)
            levels, total = (
                np.add.reduceat(x_log_x(margins), firsts),
                x_log_x(np.add.reduceat(margins, firsts)),
            )
            information = cells - levels - levels.T + total  # [child, parent], times the rows
            entropy = (total - levels).diagonal()[:, None]
            net = information - self.penalty * np.outer(n_levels - 1, n_levels - 1)
            fits = n_levels[:, None] * (n_levels + 1) < 2**16 - 1
            net[
                (information < O.get("cat", 0.05) * entropy) | ~fits | np.eye(len(some), dtype=bool)
            ] = 0
            top = (-net).argsort(axis=1, stable=True)[:, : O.get("cands", _CANDIDATES)]
            child, place = np.nonzero(np.take_along_axis(net, top, axis=1) > 0)
            children, parents = (
                np.append(children, some[child]),
                np.append(parents, some[top[child, place]]),
            )
        return Pairing(rows.n_levels, children, parents), rows.joined(children, parents)


def _ranks(gains: Floats) -> Ints:
    return (-gains).argsort(stable=True).argsort()


def _regressions(covariances: Floats, least: Floats, most: int) -> tuple[Ints, Floats, Floats]:
    """Each column's regression on earlier ones, by forward selection for all columns at once."""
    size, each = len(covariances), np.arange(len(covariances))
    variances, cross = covariances.diagonal().copy(), np.tril(covariances, -1)
    others = np.tile(variances, (size, 1))  # [child, candidate], given the child's parents
    parents, axes = np.full((size, most), -1), []
    is_open = np.tri(size, k=-1, dtype=bool)
    for step in range(most):
        explained = divide(cross**2, others * variances[:, None])
        explained[~is_open | (explained < least)] = 0
        best = explained.argmax(axis=1)
        if not (goes_on := explained[each, best] > 0).any():
            break
        parents[goes_on, step] = best[goes_on]
        axis = covariances[best] - sum(old * old[each, best, None] for old in axes)
        axes.append(
            axis := axis * (goes_on / np.sqrt(np.abs(others[each, best]) + 1e-300))[:, None]
        )
        own = axis.diagonal()
        variances, cross, others = variances - own**2, cross - own[:, None] * axis, others - axis**2
        is_open &= goes_on[:, None]
        is_open[each, best] = False
    used = parents >= 0
    among = np.where(
        used[:, :, None] & used[:, None],
        covariances[parents[:, :, None], parents[:, None]],
        np.eye(most),
    )
    slopes = np.linalg.solve(among, (covariances[each[:, None], parents] * used)[..., None])[..., 0]
    return parents, slopes, variances
