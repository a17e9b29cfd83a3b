"""The choice of a latent class model's structure by BIC, given the rows' memberships.

Columns are ranked by how much they depend on the class, and a parent must rank above its child.
So the direct effects have no cycle, and the class acts through the columns that show it best.
"""

from dataclasses import replace

import numpy as np

from mixdist.algorithms.mixture.model import Mixture, MixtureParameters
from mixdist.algorithms.mixture.regressions import Regressions, ranks_of
from mixdist.algorithms.mixture.structure import Pairing, Structure
from mixdist.arrays import Floats, starts_of
from mixdist.engine.counting import count_pairs
from mixdist.engine.expectation import SufficientStatistics, level_counts, residual_moments
from mixdist.engine.rows import Rows
from mixdist.fitting.problem import Problem
from mixdist.memo import memoized
from mixdist.stats.entropy import x_log_x
from mixdist.workers import Workers, one_blas_thread

_MOST_LEVELS = 2000  # in all the columns that may have direct effects, since each two are counted
_CANDIDATES = 3  # the parents that are tried for a categorical column
_LEAST_EXPLAINED = 0.1  # of the child's entropy. In a large table, BIC alone would link every pair


@one_blas_thread
def estimate(mixture: Mixture, memberships: Floats, *, selects: bool = True) -> MixtureParameters:
    """The structure and the parameters, if the rows at hand have these weights (n, k) by class."""
    rows, settings, k = mixture.problem.encoded, mixture.settings, memberships.shape[1]
    structure, selects = mixture.independence, selects and settings.selects
    regressions = Regressions(mixture, memberships)
    variances = regressions.variances
    if selects:
        pairing, gains = _choose_parents(mixture, memberships)
        parents, slopes, noise, order, variances = regressions.choose()
        structure = Structure(structure.relevant, pairing, parents, slopes, noise, order)
    variances = np.repeat(variances[:, None], k, axis=1)
    rough = MixtureParameters(structure, np.ones(k), np.zeros(0), regressions.means, variances)
    moments = residual_moments(rows, memberships, mixture.normals(rough))
    if selects and settings.relevance:
        gains = np.append(gains, _numeric_gains(mixture, rough, moments))
        relevant = gains > 0
        relevant[gains.argmax()] = True  # or the classes could not differ
        rough = replace(rough, structure=replace(structure, relevant=relevant))
    counts = level_counts(rows.paired(structure.level_parents), memberships)
    sizes = memberships.sum(axis=0)
    return mixture.m_step(rough, SufficientStatistics(counts, sizes, moments, sizes))


def _choose_parents(mixture: Mixture, memberships: Floats) -> tuple[Pairing, Floats]:
    """The categorical columns' parents, and what each then gains by the class, net of BIC."""
    rows, k, settings = mixture.problem.encoded, memberships.shape[1], mixture.settings
    columns = np.arange(len(rows.codes))
    if not len(columns):
        return mixture.independence.pairing, np.zeros(0)
    tried, joined = _candidates(mixture.problem, mixture.penalty, settings.direct_effects)

    def net_fit(counts: Floats) -> Floats:
        known = counts.copy()  # the columns alone come first, and serve where a parent is missing
        known[tried.marginal_slots] = counts[tried.own_slots[tried.marginal_slots]]
        logs = np.log(np.maximum(tried.proportions(known), 1e-300))
        fit = tried.sum_by_child((counts * logs).sum(axis=1))
        penalty = mixture.penalty * counts.shape[1] * tried.n_free
        return np.asarray(fit * mixture.column_weights[tried.children] - penalty)

    counts = level_counts(joined, memberships)
    by_class = net_fit(counts)
    common = net_fit(counts.sum(axis=1, keepdims=True)) if k > 1 else by_class
    # Columns that gain nothing keep one order in every fit, or it would sway their comparison.
    # Those with more levels come first, as they can explain more.
    ranks = ranks_of(np.maximum(by_class - common, 0)[columns], rows.n_levels)
    scores = np.maximum(by_class, common) if settings.relevance else by_class.copy()
    scores[(tried.parents >= 0) & (ranks[tried.parents] > ranks[tried.children])] = -np.inf
    order = np.lexsort((-scores, tried.children))
    best = order[tried.children[order].searchsorted(columns)]
    return Pairing.of(rows.n_levels, tried.parents[best]), (by_class - common)[best]


@memoized
def _candidates(problem: Problem, penalty: float, direct_effects: bool) -> tuple[Pairing, Rows]:
    """Each categorical column alone, and then with each parent that is worth trying."""
    rows = problem.encoded
    children, parents = np.arange(len(rows.codes)), np.full(len(rows.codes), -1)
    order = rows.n_levels.argsort(stable=True)
    some = np.sort(order[rows.n_levels[order].cumsum() <= _MOST_LEVELS])
    if direct_effects and len(some) > 1:
        n_levels = rows.n_levels[some]
        counted = Rows.of(len(rows), rows.codes[some], n_levels)
        joint, firsts = count_pairs(counted, problem.weights, Workers()), starts_of(n_levels)[:-1]
        margins = np.add.reduceat(joint, firsts, axis=1)
        cells = np.add.reduceat(np.add.reduceat(x_log_x(joint), firsts), firsts, axis=1)
        levels = np.add.reduceat(x_log_x(margins), firsts)
        entropy = x_log_x(np.add.reduceat(margins, firsts)) - levels  # [child, parent], in all
        information = entropy + cells - levels.T
        net = information - penalty * np.outer(n_levels - 1, n_levels - 1)
        net -= np.log(len(some) - 1)  # the best of many gains more by chance
        net[information < _LEAST_EXPLAINED * entropy.diagonal()[:, None]] = 0
        net[np.outer(n_levels, n_levels + 1) >= 2**15] = 0  # their joint code would not fit
        np.fill_diagonal(net, 0)
        top = (-net).argsort(axis=1, stable=True)[:, :_CANDIDATES]
        child, place = np.nonzero(np.take_along_axis(net, top, axis=1) > 0)
        children = np.append(children, some[child])
        parents = np.append(parents, some[top[child, place]])
    return Pairing(rows.n_levels, children, parents), rows.joined(children, parents)


def _numeric_gains(mixture: Mixture, rough: MixtureParameters, moments: Floats) -> Floats:
    """What each numeric column gains by depending on the class, net of BIC's penalty."""
    (present, sums, squares), fits = moments, []
    for shifts, variances in mixture.normal_updates(rough, moments):
        deviance = squares - 2 * shifts * sums + present * (shifts**2 + mixture.floors[:, None])
        fits.append(-(present * np.log(variances) + deviance / variances).sum(axis=1) / 2)
    count = present.shape[1] + mixture.settings.n_variances(present.shape[1]) - 2
    weights = mixture.column_weights[len(rough.structure.level_parents) :]
    return np.asarray(weights * (fits[0] - fits[1]) - count * mixture.penalty)
