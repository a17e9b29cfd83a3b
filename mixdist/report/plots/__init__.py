"""Plots of plain pandas objects. Importing these modules imports matplotlib."""
