"""What `algorithm="auto"` runs. It may improve between releases."""

from mixdist.algorithms.definition import ALGORITHMS, ConfiguredAlgorithm
from mixdist.algorithms.problem import Problem

AUTO = "auto"
AUTO_MEASURE = "udm"


def best_algorithm(problem: Problem) -> ConfiguredAlgorithm:
    """The best algorithm in which the problem's measure alone decides."""
    assert problem.measure is not None
    return ALGORITHMS.configure("kms" if problem.measure.splits else "kmd")
