"""The latent class model: within a class, columns are independent, and numeric ones normal."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from mixdist.algorithms.problem import Problem
from mixdist.arrays import Floats, Ints
from mixdist.engine.costs import LookupCosts
from mixdist.engine.expectation import Expected, expect
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.partition import Partition
from mixdist.measures.counts import divide
from mixdist.measures.view import BinnedView
from mixdist.workers import Workers

_NEIGHBOUR = 0.5  # how much of an ordinal level's prior goes to the next, and so on outwards
_TRACE = 1e-300


@dataclass(frozen=True, eq=False)
class Classes:
    """Each class's `sizes` as shares, its `shares` by slot, and its `means` and `variances`."""

    sizes: Floats
    shares: Floats
    means: Floats
    variances: Floats


@dataclass(frozen=True, eq=False)
class Climb:
    """Where EM stopped, and the statistics that those classes expect."""

    classes: Classes
    expected: Expected
    passes: int
    converged: bool


class Mixture:
    """`smoothing` is a prior of so many rows for each level. `pooling` mixes in one variance."""

    def __init__(self, problem: Problem, smoothing: float, pooling: float) -> None:
        self.problem, self.smoothing, self.pooling = problem, smoothing, pooling
        view = problem.view
        columns = [each.column for each in (*view.categorical, *view.numeric)]
        self.column_weights = np.array([problem.table.column_weight(c.name) for c in columns])

    def parameters(self, k: int) -> int:
        """The number of free parameters."""
        rows = self.problem.encoded
        variances = 1 if self.pooling == 1 else k
        return int(k - 1 + k * (rows.sizes - 1).sum() + (k + variances) * len(rows.values))

    def from_labels(self, labels: Ints, k: int) -> Classes:
        """The classes of a partition."""
        problem = self.problem
        return self.maximize(Expected.of(Partition.of(problem.encoded, problem.weights, labels, k)))

    def climb(self, classes: Classes, tolerance: float, max_iter: int) -> Climb:
        """Run EM until the log-likelihood of a row changes by less than `tolerance`."""
        previous, passes, total = -np.inf, 0, self.problem.weights.sum()
        while True:
            expected, passes = self.expect(classes), passes + 1
            converged = abs(expected.log_likelihood - previous) <= tolerance * total
            if converged or passes > max_iter:
                return Climb(classes, expected, passes, bool(converged))
            previous, classes = expected.log_likelihood, self.maximize(expected)

    def expect(self, classes: Classes) -> Expected:
        """The E step."""
        workers = Workers() if self.problem.is_sample else self.problem.workers
        expected: Expected = self.problem.total(
            partial(expect, self.costs(classes), workers=workers)
        )
        return expected

    def classification_likelihood(self, classes: Classes) -> float:
        """The log-likelihood with each row in its most probable class, so overlap is paid for."""
        _, least = self.costs(classes).cheapest(self.problem.encoded, self.problem.workers)
        return -float(np.einsum("i,i", least, self.problem.weights))

    def maximize(self, expected: Expected) -> Classes:
        """The M step. Where a class has no value in a column, it takes the whole table's."""
        rows, counts = self.problem.encoded, expected.counts
        overall = self._as_shares(counts.sum(axis=1, keepdims=True))
        prior = overall
        if self._neighbours:  # an ordinal level borrows from those beside it
            nearby = overall * self._neighbours.times(self._as_shares(counts) + _TRACE * overall)
            prior = (overall + self._as_shares(nearby)) / 2
        strength = max(self.smoothing, _TRACE**0.5) * rows.sizes[rows.column_of_slot, None]
        shares = self._as_shares(counts + strength * prior)

        present, sums, squares = expected.moments
        whole = divide(sums.sum(axis=1), present.sum(axis=1))[:, None]
        means = np.where(present > 1e-12, divide(sums, present), whole)
        spread = np.maximum(squares - means * sums, 0)
        pooled = divide(spread.sum(axis=1), present.sum(axis=1))[:, None]
        lent = max(4 * self.smoothing, _TRACE**0.5)
        own = (spread + lent * pooled) / (present + lent)
        variances = self.pooling * pooled + (1 - self.pooling) * own + self._least_variances

        sizes = expected.sizes + max(self.smoothing, _TRACE)
        return Classes(sizes / sizes.sum(), shares, means, variances)

    def costs(self, classes: Classes) -> LookupCosts:
        """Minus the logarithm of the joint density of a row and each class."""
        rows = self.problem.encoded
        levels, numeric = np.split(self.column_weights[:, None], [len(rows.codes)])
        by_slot = -np.log(np.maximum(classes.shares, _TRACE)) * levels[rows.column_of_slot]
        return LookupCosts(
            rows.without_gaps(by_slot),
            classes.means,
            numeric / (2 * classes.variances),
            base=-np.log(classes.sizes),
            offsets=numeric * np.log(2 * np.pi * classes.variances) / 2,
        )

    def _as_shares(self, by_slot: Floats) -> Floats:
        rows = self.problem.encoded
        return divide(by_slot, rows.sum_by_column(by_slot)[rows.column_of_slot])

    @cached_property
    def _neighbours(self) -> LevelTables | None:
        views = self.problem.view.categorical
        ordinal = [isinstance(view, BinnedView) or view.column.kind == "ordinal" for view in views]
        if not self.smoothing or not any(ordinal):
            return None
        places = [
            np.arange(len(view.counts)) * is_so for view, is_so in zip(views, ordinal, strict=True)
        ]
        return LevelTables([_NEIGHBOUR ** np.abs(each[:, None] - each) for each in places])

    @cached_property
    def _least_variances(self) -> Floats:
        """Under smoothing, that of rounding to the column's own step, so ties cannot collapse."""
        views = self.problem.view.numeric
        least = [1e-12 * view.variance + bool(self.smoothing) * view.step**2 / 12 for view in views]
        return np.array(least)[:, None]
