"""Measures: small functions from counts to level tables. Importing a family registers it."""

from mixdist.measures import codings, context, emd, frequency, gower, jdm, order, ratios, udm

__all__ = ["codings", "context", "emd", "frequency", "gower", "jdm", "order", "ratios", "udm"]
