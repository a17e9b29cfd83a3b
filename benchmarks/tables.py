"""Generated tables with planted clusters."""

import numpy as np
import pandas as pd


def planted(
    rows: int,
    categorical: int,
    numeric: int = 0,
    k: int = 5,
    seed: int = 0,
    levels: int | None = None,
) -> pd.DataFrame:
    """Categoricals of 3 to 7 levels or as given, every other one ordered, and normal numbers.

    A categorical cell has its cluster's level 60% of the time, and otherwise any level.
    """
    rng = np.random.default_rng(seed)
    cluster = rng.integers(k, size=rows)
    columns: dict[str, object] = {}
    for column in range(categorical):
        size = levels or int(rng.integers(3, 8))
        typical = rng.integers(size, size=k)[cluster]
        codes = np.where(rng.random(rows) < 0.6, typical, rng.integers(size, size=rows))
        labels = pd.Index([f"level {code}" for code in range(size)])
        columns[f"c{column}"] = pd.Categorical.from_codes(codes, labels, ordered=column % 2 == 1)
    for column in range(numeric):
        columns[f"x{column}"] = rng.normal(size=k)[cluster] + rng.normal(size=rows)
    return pd.DataFrame(columns)


def level_codes(table: pd.DataFrame) -> np.ndarray:
    """The categorical columns as a matrix of codes: the cheapest way to feed a peer."""
    return np.column_stack([c.cat.codes for _, c in table.select_dtypes("category").items()])


def unit_scaled(table: pd.DataFrame) -> np.ndarray:
    """The numeric columns, each from 0 to 1."""
    values = table.select_dtypes("number").to_numpy()
    return (values - values.min(axis=0)) / np.ptp(values, axis=0)
