"""Distances and clustering for tables of ordinal, nominal and numeric columns."""

from mixdist import algorithms as algorithms  # importing registers them
from mixdist import datasets, testing
from mixdist.api import compare, dist, fit, learn
from mixdist.consistency import label_order_consistency
from mixdist.errors import MixdistError, MixdistWarning
from mixdist.files.reading import read
from mixdist.fitting.algorithm import Clustering, register_algorithm
from mixdist.fitting.likelihood import Likelihood
from mixdist.fitting.problem import Problem
from mixdist.measures.counts import ColumnCounts, Pairs, TableCounts
from mixdist.measures.definition import Learnt, Ratio, register_measure
from mixdist.methods import algorithm, list_algorithms, list_measures, measure
from mixdist.results.cluster_result import ClusterResult
from mixdist.results.comparison import Comparison
from mixdist.results.dissimilarity import Dissimilarity
from mixdist.results.learned_measure import LearnedMeasure
from mixdist.results.loading import load
from mixdist.version import __version__ as __version__

__all__ = [
    "ClusterResult",
    "Clustering",
    "ColumnCounts",
    "Comparison",
    "Dissimilarity",
    "LearnedMeasure",
    "Learnt",
    "Likelihood",
    "MixdistError",
    "MixdistWarning",
    "Pairs",
    "Problem",
    "Ratio",
    "TableCounts",
    "algorithm",
    "compare",
    "datasets",
    "dist",
    "fit",
    "label_order_consistency",
    "learn",
    "list_algorithms",
    "list_measures",
    "load",
    "measure",
    "read",
    "register_algorithm",
    "register_measure",
    "testing",
]
