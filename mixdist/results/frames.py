"""Labels and added columns, as results hand them out."""

import numpy as np
import pandas as pd

from mixdist.algorithms.predictor import NO_LABEL
from mixdist.arrays import Ints


def as_labels(labels: Ints, index: pd.Index) -> pd.Series:
    """Cluster numbers on an index, with ``<NA>`` for a row that has none."""
    array = pd.arrays.IntegerArray(labels.astype(np.int64), labels == NO_LABEL)
    return pd.Series(array, index, name="cluster", copy=False)


def beside(left: pd.DataFrame, right: pd.DataFrame, *, renames_left: bool = False) -> pd.DataFrame:
    """Two frames side by side. The user's names stay, and ours give way."""
    ours, theirs = (left, right) if renames_left else (right, left)

    def free(name: str) -> str:
        return free(f".{name}") if name in theirs.columns else name

    ours = ours.rename(columns=free).set_axis(theirs.index)
    return pd.concat([ours, theirs] if renames_left else [theirs, ours], axis=1)
