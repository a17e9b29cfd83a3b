"""Convert a table from any supported library to a pandas DataFrame."""

from typing import Any

import numpy as np
import pandas as pd

from mixdist.errors import MixdistError


def is_dask(data: object) -> bool:
    """Whether this is a Dask DataFrame, without importing Dask."""
    return type(data).__module__.startswith("dask") and hasattr(data, "columns")


def as_frame(data: Any, argument: str = "The table") -> pd.DataFrame:
    """A DataFrame for whatever table the user gave."""
    if isinstance(data, pd.DataFrame):
        # pandas copies `attrs` whole with every column that is taken, which is slow if it is wide.
        return pd.DataFrame(data) if data.attrs else data
    if is_dask(data):
        raise MixdistError(
            f"{argument} is a Dask DataFrame, and this needs all rows together. Only learn, fit, "
            "predict, score and profile work on Dask. Compute a sample first."
        )
    if hasattr(data, "to_pandas"):  # Polars and Arrow
        return pd.DataFrame(data.to_pandas())
    if isinstance(data, pd.Series | np.ndarray | list | dict):
        try:
            return pd.DataFrame(data)
        except (ValueError, TypeError) as error:
            raise MixdistError(f"{argument} is not rows by columns: {error}") from error
    raise MixdistError(
        f"{argument} must be a pandas DataFrame, not {type(data).__name__}. "
        "Read a file with md.read first."
    )


def trimmed(index: pd.Index) -> pd.Index:
    """The index without unused levels or categories, which would name rows that were removed."""
    if isinstance(index, pd.MultiIndex):
        index = index.remove_unused_levels()
        return index.set_levels([trimmed(level) for level in index.levels])  # type: ignore[misc]
    return index.remove_unused_categories() if isinstance(index, pd.CategoricalIndex) else index
