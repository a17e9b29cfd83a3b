"""Agglomerative hierarchical clustering."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints, starts_of
from mixdist.engine.agglomeration import WEIGHTED_LINKAGES, weighted_linkage
from mixdist.engine.distance import MemberCosts
from mixdist.errors import MixdistError, check_choice, check_whole
from mixdist.fitting.algorithm import Clustering, Deferred, register_algorithm
from mixdist.fitting.fit import Fit, by_falling_size
from mixdist.fitting.problem import Problem
from mixdist.limits import require_memory
from mixdist.memo import memoized

_LINKAGES = ["average", "complete", "single", "weighted", "ward", "centroid", "median"]
_ON_SQUARES = ("ward", "centroid", "median")


@register_algorithm(
    "hclust",
    title="hierarchical clustering",
    citation="Lance and Williams (1967), The Computer Journal 9(4), 373-380",
    verified="verified against SciPy's linkage",
)
def hclust(
    problem: Problem, k: int, rng: np.random.Generator, linkage: str = "average"
) -> Clustering:
    """Merge the two nearest clusters until one is left, then cut the tree at k.

    `linkage` is any of SciPy's. Ward's, centroid and median work on squared distances: they square
    a measure that is combined by root, and take any other as a square already. Ward's then
    minimizes the sum of those squares within clusters, over the clusters' sizes, which is sound
    whether or not the measure is Euclidean. A new row joins the cluster of its nearest row.
    """
    check_choice("linkage", linkage, _LINKAGES)
    merges = _linkage(problem, linkage)
    labels = cut_merges(merges, k)
    members = problem.encoded.take(labels.argsort(stable=True))
    costs = MemberCosts(problem.distance, members, starts_of(np.bincount(labels)))
    details = {"tree": Deferred(_tree, merges), "linkage": merges}
    # Between different complete rows such a measure is positive, so each is nearest to itself.
    declared = problem.measure.configured.definition if problem.measure else None
    is_strict = declared and declared.equal_at_zero and declared.separates
    finds_itself = is_strict and problem.distance.plain_sum(problem.encoded)
    pinned = None if finds_itself else np.arange(len(problem))
    return Clustering(labels, costs=costs, details=details, pinned=pinned)


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A dendrogram whose leaves are the distinct rows. SciPy reads it as a linkage matrix.

    Attributes
    ----------
    linkage : ndarray
        In SciPy's form.
    leaves : Series
        The leaf of each row of the table.
    weights : ndarray
        The weight of each leaf.
    """

    linkage: Floats
    leaves: pd.Series
    weights: Floats

    def cut(self, k: int) -> pd.Series:
        """Each row's cluster when k are left, numbered by falling size."""
        if check_whole("k", k, 1) > len(self.weights):
            raise MixdistError(f"Cannot cut at {k}: there are {len(self.weights):,} distinct rows.")
        labels = cut_merges(self.linkage, k)
        numbers = by_falling_size(np.bincount(labels, self.weights), labels).argsort()
        by_row = numbers[labels][self.leaves.fillna(0).to_numpy(dtype=int)]
        clusters = pd.Series(by_row, self.leaves.index, dtype="Int64", name="cluster")
        return clusters.mask(self.leaves.isna().to_numpy())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.linkage, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Tree of {len(self.weights):,} leaves>"


def cut_merges(merges: Floats, k: int) -> Ints:
    """Label the leaves after all but the last k - 1 merges. Tied heights still give exactly k."""
    leaves = len(merges) + 1
    top = np.arange(2 * leaves - k)
    top[merges[: leaves - k, :2].astype(int)] = top[leaves:, None].copy()
    while not np.array_equal(top, higher := top[top]):
        top = higher
    return pd.factorize(top[:leaves])[0]


def _tree(merges: Floats, fit: Fit) -> Tree:
    return Tree(merges, fit.by_row(np.arange(len(fit.problem)), "leaf"), fit.problem.weights)


@memoized
def _linkage(problem: Problem, method: str) -> Floats:
    from scipy.cluster import hierarchy

    if len(problem) == 1:
        return np.zeros((0, 4))
    remedy = 'Use fewer rows, or an algorithm such as "pam" or "mic2mac".'
    require_memory(len(problem) ** 2, f"A tree of {len(problem):,} distinct rows", remedy)
    distances = problem.distance.condensed(problem.encoded, problem.workers)
    assert problem.measure is not None
    if method in _ON_SQUARES and not problem.measure.squares:
        np.sqrt(distances, out=distances)
    # SciPy takes no weights, and on a large tree it cannot be interrupted.
    if method in WEIGHTED_LINKAGES and ((problem.weights != 1).any() or len(problem) > 5000):
        return weighted_linkage(distances, problem.weights, method)
    linkage: Any = hierarchy.linkage
    return np.asarray(linkage(distances, method))
