"""Clustering algorithms: small updates on the engine's loop. Importing one registers it."""

from mixdist.algorithms import kmodes, kprototypes, kmeans  # isort: skip

__all__ = ["kmeans", "kmodes", "kprototypes"]
