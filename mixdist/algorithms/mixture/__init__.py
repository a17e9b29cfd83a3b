"""Algorithms that fit a latent class model by EM."""

from mixdist.algorithms.mixture import hybrid, lca

__all__ = ["hybrid", "lca"]
