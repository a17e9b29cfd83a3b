"""Seeded tables with clear clusters, and with none."""

import numpy as np
import pandas as pd


def clear(rows=150, categorical=5, numeric=1, k=3, *, gaps=0.0, seed=0):
    """A cell has its group's own level 80% of the time, and group means are 3 deviations apart."""
    rng = np.random.default_rng(seed)
    group, size = rng.integers(k, size=rows), max(k, 4)
    columns = {}
    for r in range(categorical):
        typical, anything = rng.permutation(size)[group], rng.integers(size, size=rows)
        codes = np.where(rng.random(rows) < 0.8, typical, anything)
        columns[f"c{r}"] = pd.Categorical(codes, ordered=r % 2 == 1)
    for r in range(numeric):
        columns[f"x{r}"] = 3 * rng.permutation(k)[group] + rng.normal(size=rows)
    table = pd.DataFrame(columns)
    return table.mask(rng.random(table.shape) < gaps)


def shuffled(table, seed=0):
    """Each column in an order of its own."""
    rng = np.random.default_rng(seed)
    return table.apply(lambda column: column.sample(frac=1, random_state=rng).set_axis(table.index))


def says(result, words):
    """Whether any note has these words."""
    return any(words in note for note in result.notes)
