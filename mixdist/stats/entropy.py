"""Entropy and mutual information."""

import numpy as np

from mixdist.arrays import Floats


def entropy_terms(shares: Floats) -> Floats:
    """-p log2 p for each share p, and 0 for a share of 0."""
    return np.asarray(-shares * np.log2(np.maximum(shares, 1e-300)))


def x_log_x(counts: Floats) -> Floats:
    """x ln x for each count x, and 0 for 0."""
    return np.asarray(counts * np.log(np.maximum(counts, 1e-300)))


def entropy(counts: Floats) -> float:
    """The entropy in bits of the distribution that these counts make."""
    return float(entropy_terms(counts / counts.sum()).sum())


def mutual_information(table: Floats) -> float:
    """The mutual information in bits between the rows and the columns of a contingency table."""
    return entropy(table.sum(axis=1)) + entropy(table.sum(axis=0)) - entropy(table)
