"""Mic2Mac, which merges rows into ever fewer representatives."""

from mixdist.algorithms.mic2mac import hierarchy as hierarchy
