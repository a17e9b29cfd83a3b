"""Conformance checks for plugin authors. The built-in methods pass the same ones."""

from mixdist.testing.algorithms import check_algorithm
from mixdist.testing.measures import check_measure

__all__ = ["check_algorithm", "check_measure"]
