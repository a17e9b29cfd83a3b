"""Seeded tables for the tests of clustering."""

import numpy as np
import pandas as pd


def planted(rows=150, nominal=3, ordinal=2, numeric=2, *, gaps=0.0, groups=4, seed=0):
    """Overlapping groups, in columns n0..., o0... and x0.... The first column has no gaps."""
    rng = np.random.default_rng(seed)
    group = rng.integers(groups, size=rows)

    def codes(size):
        typical = rng.integers(size, size=groups)[group]
        return np.where(rng.random(rows) < 0.5, typical, rng.integers(size, size=rows))

    columns = {}
    for r in range(nominal):
        size = 3 + r % 3
        columns[f"n{r}"] = pd.Categorical.from_codes(codes(size), list("abcde")[:size])
    for r in range(ordinal):
        levels = ["none", "low", "mid", "high", "top"][: 5 - r % 2]
        columns[f"o{r}"] = pd.Categorical.from_codes(codes(len(levels)), levels, ordered=True)
    for r in range(numeric):
        columns[f"x{r}"] = 10 + (r + 1) * (rng.normal(size=groups)[group] + rng.normal(size=rows))
    table = pd.DataFrame(columns)
    absent = rng.random(table.shape) < gaps
    absent[:, 0] = False
    return table.mask(absent)


def first_rows(table, k):
    """The first k different rows, to start from."""
    return table.drop_duplicates().head(k)


def counts_for(table, least=1):
    """A small whole number for each row."""
    return np.random.default_rng(1).integers(least, 5, len(table))


def weights_for(table):
    """A sampling weight for each row, in no simple ratio to the others."""
    return np.random.default_rng(2).uniform(20, 300, len(table))
