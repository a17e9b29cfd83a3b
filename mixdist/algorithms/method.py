"""An algorithm paired with a measure, and what `algorithm="auto"` stands for."""

from dataclasses import dataclass, replace
from typing import Any

from mixdist.algorithms.definition import ALGORITHMS, ConfiguredAlgorithm
from mixdist.algorithms.problem import Problem
from mixdist.errors import MixdistError
from mixdist.measures.definition import MEASURES, ConfiguredMeasure
from mixdist.table.roles import as_names
from mixdist.table.selection import without_constants
from mixdist.table.table import Table
from mixdist.workers import Workers

AUTO = "auto"


@dataclass(frozen=True)
class Method:
    """Only under `is_auto` may the algorithm still give way to one that suits the measure."""

    algorithm: ConfiguredAlgorithm
    measure: ConfiguredMeasure | None
    is_auto: bool = False

    @classmethod
    def of(cls, algorithm: Any, measure: Any) -> "Method":
        """Read the user's keywords. Without a measure, an algorithm takes its published one."""
        is_auto = isinstance(algorithm, str) and algorithm.strip().casefold() == AUTO
        chosen = ALGORITHMS.configure(
            ("hybrid" if measure is None else "kms") if is_auto else algorithm
        )
        if chosen.definition.measure is None and measure is not None:
            raise MixdistError(
                f"The algorithm {chosen.name!r} takes no measure. Leave out measure=, or use "
                f'{measure!r} with "kmd" or "pam".'
            )
        if measure is None:
            measure = chosen.definition.measure
        return cls(chosen, None if measure is None else MEASURES.configure(measure), is_auto)

    @classmethod
    def pairs(cls, algorithms: Any, measures: Any) -> list["Method"]:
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
                earlier = methods.setdefault((repr(chosen), repr(measure)), cls(chosen, measure))
                if earlier.algorithm.options.get("init") is not chosen.options.get(
                    "init"
                ) and "<table>" in repr(chosen):
                    raise MixdistError(
                        f"{chosen!r} is given with two tables of starting rows. Keep one."
                    )
        if not methods:
            raise MixdistError("There is nothing to compare: measures or algorithms is empty.")
        return list(methods.values())

    @property
    def keeps_constant(self) -> bool:
        """Whether constant columns stay in the table: a function of two rows may ask for any."""
        return self.measure is not None and self.measure.definition.needs == "rows"

    def hastened(self) -> "Method":
        """The same with the options that the algorithm offers for a rough result."""
        hasty = self.algorithm.definition.hasty
        return replace(self, algorithm=ALGORITHMS.configure(self.algorithm, **hasty))

    def prepare(
        self, table: Table, n_init: int, workers: Workers
    ) -> tuple[Problem, ConfiguredAlgorithm]:
        """The problem, and the algorithm that will solve it."""
        if self.measure:
            workers = self.measure.definition.suited(workers)
        table = table if self.keeps_constant else without_constants(table)
        problem = Problem.of(table, self.measure, self.algorithm.definition, n_init, workers)
        if self.is_auto and problem.measure and not problem.measure.splits:
            problem.require_all_rows("pam, which this measure calls for,", 'Use algorithm="kmd".')
            return problem, ALGORITHMS.configure("pam")
        return problem, self.algorithm
