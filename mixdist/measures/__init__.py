"""Measures: small functions from counts to level tables. Importing a family registers it."""

from mixdist.measures import emd, frequency, gower, udm

__all__ = ["emd", "frequency", "gower", "udm"]
