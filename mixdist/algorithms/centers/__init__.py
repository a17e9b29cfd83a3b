"""Algorithms that describe each cluster by a center, and share Lloyd's loop."""

from mixdist.algorithms.centers import ecc, kmeans, kmodes, kprototypes, scc, similarity, weighting

__all__ = ["ecc", "kmeans", "kmodes", "kprototypes", "scc", "similarity", "weighting"]
