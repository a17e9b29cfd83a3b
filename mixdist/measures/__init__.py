"""The built-in measures, and the code that fits them. Importing a module registers them."""

from mixdist.measures import codings, context, emd, frequency, gower, jdm, order, ratios, udm

__all__ = ["codings", "context", "emd", "frequency", "gower", "jdm", "order", "ratios", "udm"]
