"""The built-in algorithms. Each registers as a plugin would, when its module is imported here."""

from mixdist.algorithms import centers, hclust, mic2mac, mixture, pam

__all__ = ["centers", "hclust", "mic2mac", "mixture", "pam"]
