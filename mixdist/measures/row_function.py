"""A measure that is any Python function of two rows."""

import math
import numbers
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.encoding.encoder import Encoder
from mixdist.engine.distance import Distance
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.measures.definition import ConfiguredMeasure


@dataclass(frozen=True, eq=False)
class RowFunction(Distance):
    """A distance that calls a Python function on each two rows, as Series of original values."""

    measure: ConfiguredMeasure
    encoder: Encoder

    def steps_per_pair(self, rows: Rows) -> float:
        return 100_000  # a call into Python

    def fill(self, a: Rows, b: Rows, out: Floats, places: Ints, diagonal: int) -> None:
        others = self._series(b)
        for i, row in enumerate(self._series(a.take(slice(len(places))))):
            for j in range(max(i + diagonal, 0), len(b)):
                out[places[i] + j] = self._between(row, others[j])

    def _series(self, rows: Rows) -> list[pd.Series]:
        return [row for _, row in self.encoder.decode(rows).iterrows()]

    def _between(self, x: pd.Series, y: pd.Series) -> float:
        distance = self.measure(x, y, **self.measure.options)
        distance = distance.item() if isinstance(distance, np.generic) else distance
        if not isinstance(distance, numbers.Real) or distance < 0 or math.isinf(distance):
            raise MixdistError(
                f"The measure {self.measure.name!r} is at fault: it returned {distance!r}. A "
                "distance is a finite number, not negative, or NaN if it is unknown."
            )
        return float(distance)
