"""The tables on which quality is measured, each with its true classes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks import sources
from benchmarks.awkward import AWKWARD, Planted
from benchmarks.harder import HARDER

MOST_ROWS = 2000
SEED = 100  # the default was tuned on tables from lower seeds

# No choice in the design of the default may rest on these.
HELD_OUT = [
    "australian",
    "bands",
    "cleveland",
    "flare",
    "heart",
    "labor",
    "mushroom",
    "post-operative",
    "soybean",
    "tae",
    "wdbc",
]


def real() -> Iterator[tuple[str, Planted]]:
    """Every labelled table that can be had, cut to a seeded sample if it is long."""
    for name in sources.names():
        try:
            table = sources.load(name)
        except sources.UnavailableError as reason:
            print(f"Skipped {name}: {reason}")
            continue
        table = table.sample(min(len(table), MOST_ROWS), random_state=0, ignore_index=True)
        yield name, (table.drop(columns="class"), pd.factorize(table["class"])[0])


def generated() -> Iterator[tuple[str, Planted]]:
    """One table of each awkward and harder kind."""
    for name, make in (AWKWARD | HARDER).items():
        yield name, make(np.random.default_rng(SEED))
