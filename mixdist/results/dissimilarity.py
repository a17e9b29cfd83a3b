"""The result of `dist`."""

from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.limits import require_memory
from mixdist.report.measure_summary import distances_summary
from mixdist.report.summary import Summary
from mixdist.results.learned_measure import LearnedMeasure


class Dissimilarity:
    """The distance between each two rows of a table.

    ``np.asarray`` gives the condensed vector, as SciPy's `linkage` takes it. scikit-learn takes
    the square `to_numpy()`.

    Attributes
    ----------
    condensed : ndarray
        The distances (0, 1), (0, 2), ..., (1, 2), ..., and NaN where two rows share no column.
        This array is the object's content, and too large to copy: edit it to change the distances.
    learned : LearnedMeasure
        The measure as fitted. `measure`, `columns` and `notes` are its own.
    """

    def __init__(self, condensed: Floats, index: pd.Index, learned: LearnedMeasure) -> None:
        self.condensed, self._index, self.learned = condensed, index, learned
        self.measure = learned.measure

    @property
    def index(self) -> pd.Index:
        """The rows' labels."""
        return self._index.copy(deep=True)

    @property
    def columns(self) -> pd.DataFrame:
        """How each column was used."""
        return self.learned.columns

    @property
    def notes(self) -> list[str]:
        """What was done to the table."""
        return self.learned.notes

    def to_numpy(self) -> Floats:
        """The square matrix, with a diagonal of 0."""
        from scipy.spatial import distance

        rows = len(self._index)
        require_memory(rows**2, f"A square matrix of {rows:,} rows", "Use .condensed instead.")
        return np.asarray(distance.squareform(self.condensed, checks=False))

    def to_frame(self) -> pd.DataFrame:
        """The square matrix under the rows' labels."""
        return pd.DataFrame(self.to_numpy(), self.index, self.index, copy=False)

    def summary(self) -> Summary:
        """The distances' quartiles, the columns and the notes, as text, HTML or LaTeX."""
        measure = self.learned.summary().document
        return Summary(distances_summary(measure, self.condensed, len(self._index)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.condensed, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Dissimilarity: {self.measure} between {len(self._index):,} rows>"
