"""A method of clustering, and the one way to run it. It says what `algorithm="auto"` stands for."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mixdist.errors import MixdistError
from mixdist.fitting.algorithm import ALGORITHMS, Clustering, ConfiguredAlgorithm
from mixdist.fitting.completion import completed
from mixdist.fitting.fit import Fit
from mixdist.fitting.preparing import max_clusters, prepare_problem
from mixdist.fitting.problem import Problem
from mixdist.measures.definition import MEASURES, ConfiguredMeasure
from mixdist.table.roles import as_names
from mixdist.table.selection import without_constants
from mixdist.table.table import Table
from mixdist.workers import Workers

AUTO = "auto"


@dataclass(frozen=True)
class Method:
    """An algorithm with its measure and its number of random starts.

    `prepare` does the work that every k shares, and `fit` clusters. Nothing else runs an algorithm.
    `is_auto` says that the user left the algorithm open, so that `pam` may still replace it.
    """

    algorithm: ConfiguredAlgorithm
    measure: ConfiguredMeasure | None
    n_init: int
    is_auto: bool = False

    @classmethod
    def of(cls, algorithm: Any, measure: Any, n_init: int) -> "Method":
        """The method that the user's keywords name. An algorithm defaults to its own measure."""
        is_auto = isinstance(algorithm, str) and algorithm.strip().casefold() == AUTO
        default = "hybrid" if measure is None else "kms"
        chosen = ALGORITHMS.configure(default if is_auto else algorithm)
        if chosen.definition.measure is None and measure is not None:
            raise MixdistError(
                f"The algorithm {chosen.name!r} takes no measure. Leave out measure=, or use "
                f'{measure!r} with "kmd" or "pam".'
            )
        if measure is None:
            measure = chosen.definition.measure
        configured = None if measure is None else MEASURES.configure(measure)
        return cls(chosen, configured, n_init, is_auto)

    @classmethod
    def pairs(cls, algorithms: Any, measures: Any, n_init: int) -> list["Method"]:
        """Each algorithm with each measure, once. One that takes no measure stands alone."""
        configured = [MEASURES.configure(measure) for measure in as_names(measures)]
        methods: dict[tuple[str, str], Method] = {}
        for algorithm in as_names(algorithms):
            if isinstance(algorithm, str) and algorithm.casefold() == AUTO:
                raise MixdistError(
                    'compare() cannot use "auto", which would mix up measure and algorithm. '
                    'Name the algorithms, such as "kms" and "pam".'
                )
            chosen = ALGORITHMS.configure(algorithm)
            for measure in configured if chosen.definition.measure else [None]:
                method = cls(chosen, measure, n_init)
                earlier = methods.setdefault((repr(chosen), repr(measure)), method).algorithm
                is_other = earlier.options.get("init") is not chosen.options.get("init")
                if is_other and "<table>" in repr(chosen):
                    raise MixdistError(
                        f"{chosen!r} is given with two tables of starting rows. Keep one."
                    )
        if not methods:
            raise MixdistError("There is nothing to compare: measures or algorithms is empty.")
        return list(methods.values())

    @classmethod
    def used_by(cls, fit: Fit, most_starts: float = np.inf) -> "Method":
        """The method that made a fit, perhaps with fewer starts."""
        n_init = int(min(fit.problem.n_init, most_starts))
        return cls(fit.algorithm, None, n_init).settled(fit.problem)

    @property
    def compares_rows(self) -> bool:
        """Whether the measure is a Python function of two rows, which may read constant columns."""
        return self.measure is not None and self.measure.definition.compares_rows

    def hastened(self) -> "Method":
        """The same method with the options that the algorithm offers for a quick result."""
        hasty = self.algorithm.definition.hasty
        return replace(self, algorithm=ALGORITHMS.configure(self.algorithm, **hasty))

    def settled(self, problem: Problem) -> "Method":
        """The method as it runs on a problem: "auto" is decided, and an unused measure dropped."""
        algorithm, measure = self.algorithm, problem.measure
        if self.is_auto and measure and not measure.splits:
            who, remedy = "pam, which this measure calls for,", 'Use algorithm="kmd", or a sample.'
            problem.table.backend.require_all_rows(who, remedy)
            algorithm = ALGORITHMS.configure("pam")
        return Method(algorithm, measure.configured if measure else None, self.n_init)

    def prepare(self, table: Table, workers: Workers) -> Problem:
        """The problem that this method makes of a table."""
        if self.measure:
            workers = self.measure.definition.suited(workers)
        table = table if self.compares_rows else without_constants(table)
        return prepare_problem(table, self.algorithm.definition, self.measure, self.n_init, workers)

    def fit(self, problem: Problem, k: int, seed: int) -> Fit:
        """Cluster a prepared problem. The result does not depend on which other k are tried."""
        return carried_on(self.begin(problem, k, seed), problem)

    def begin(self, problem: Problem, k: int, seed: int) -> Fit:
        """The fit as the algorithm returns it, which may be a sample's until it is `carried_on`."""
        algorithm = self.settled(problem).algorithm
        returned = algorithm(problem, k, np.random.default_rng(seed), **algorithm.options)
        return _as_fit(returned, problem, algorithm, k, seed)

    def refit(self, table: Table, ks: list[int], seed: int, workers: Workers) -> list[Fit]:
        """Prepare and fit a resampled table, for each k that it allows. It may allow none."""
        try:
            problem = self.prepare(table, workers)
            steps = workers.watch(ks, len(ks), "Numbers of clusters" * (len(ks) > 1))
            return [self.fit(problem, k, seed) for k in steps if k <= max_clusters(problem)]
        except MixdistError:
            return []


def carried_on(fit: Fit, problem: Problem) -> Fit:
    """The fit of all the problem's rows, from one that may be a sample's."""
    if fit.clustering.carry_on is None:
        return fit
    return _as_fit(_finished(fit.clustering, problem), problem, fit.algorithm, fit.k, fit.seed)


def alternative_fits(fit: Fit) -> list[Fit]:
    """The other groupings that a finished fit offers, each finished and with none of its own."""
    found = [_finished(each, fit.problem) for each in fit.alternatives]
    shared = fit.problem, fit.algorithm, fit.k, fit.seed
    return [_as_fit(replace(each, alternatives=tuple), *shared) for each in found]


def _finished(begun: Clustering, problem: Problem) -> Clustering:
    if begun.carry_on is None:
        return begun
    kept: dict[str, Any] = {
        name: getattr(begun, name) for name in ("starts", "columns", "alternatives")
    }
    return replace(begun.carry_on(problem), carry_on=None, **kept)


def _as_fit(
    returned: Any, problem: Problem, algorithm: ConfiguredAlgorithm, k: int, seed: int
) -> Fit:
    found = completed(returned, problem, k, algorithm.name)
    assert found.costs is not None
    assert found.centers is not None
    return Fit(found.problem or problem, algorithm, k, seed, found, found.costs, found.centers)
