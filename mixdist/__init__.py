"""Distances and clustering for tables of ordinal, nominal and numeric columns."""

__version__ = "0.1.0"
