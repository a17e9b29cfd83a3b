"""Clustering algorithms: small updates on the engine's loop. Importing one registers it."""

from mixdist.algorithms import (
    ecc,
    hclust,
    hybrid,
    kmeans,
    kmodes,
    kprototypes,
    lca,
    mic2mac,
    pam,
    scc,
    similarity,
    weighting,
)

__all__ = [
    "ecc",
    "hclust",
    "hybrid",
    "kmeans",
    "kmodes",
    "kprototypes",
    "lca",
    "mic2mac",
    "pam",
    "scc",
    "similarity",
    "weighting",
]
