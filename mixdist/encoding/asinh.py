"""The encoder that brings a numeric column nearer to normal, for a mixture model."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist._tune import O
from mixdist.arrays import Floats, argmin
from mixdist.encoding.numeric import NumericEncoder
from mixdist.table.schema import Column

_POINTS, _TAIL = 200, 10  # quantiles that stand for the column, and how many lie beyond its bulk
_HALVINGS = 12  # of the span, which go from nearly linear to the logarithm of 3.5 decades
_WORTHWHILE = 0.05  # in log-likelihood for each row: what a skewed transform must gain
_LEAST_VARIANCE = 0.01  # of a part of the column, relatively, so that ties cannot decide


@dataclass(frozen=True, eq=False)
class AsinhEncoder(NumericEncoder):
    """Johnson's (1949) transform `asinh((value - low) / span) / unit`.

    It is linear near `low` and logarithmic far from it. With `low` in the middle of the column it
    only draws in the tails, and with `low` at one end it removes skew. `unit` gives the column a
    variance of 1 once it is winsorized at 5% and 95%.
    """

    is_linear: ClassVar[bool] = False

    unit: float = 1.0

    @classmethod
    def likeliest(cls, column: Column, values: Floats, counts: Floats) -> "AsinhEncoder":
        """The transform under which a distribution is most like one normal, or two side by side.

        Allowing for two keeps a small, distant cluster from passing for skew.
        """
        ranks = (counts.cumsum() - counts / 2) / counts.sum()
        places = np.interp((np.arange(_POINTS) + 0.5) / _POINTS, ranks, np.arange(len(values)))
        below, steps = np.minimum(places.astype(int), len(values) - 2), np.diff(values)
        points = values[below] + (places - below) * steps[below]
        # Means of ten quantiles each, so that none is one person's value.
        middle = points[_POINTS // 2]
        ends = (points - middle).reshape(-1, _TAIL // 2).mean(axis=1)
        low, center, high = (ends[[1, len(ends) // 2 - 1, -3]] + ends[[2, len(ends) // 2, -2]]) / 2
        # The logarithm of a count would tear 0 from 1, so a span is at least two usual steps.
        narrow = np.maximum((high - low) / 2.0 ** np.arange(_HALVINGS), 2 * np.median(steps))
        narrow = narrow.clip(max=high - low)
        spans = np.concatenate([[high - low], narrow, narrow])
        lows = middle + np.repeat([center, low, high], [1, _HALVINGS, _HALVINGS])
        with np.errstate(over="ignore"):
            ratios = ((points - lows[:, None]) / spans[:, None]).clip(-1e100, 1e100)
        scores = np.arcsinh(ratios)
        jacobians = np.log(np.hypot(1, ratios)).mean(axis=1) + np.log(spans / spans[0])
        losses = jacobians - _fit_of_normals(scores) + _WORTHWHILE * (np.arange(len(spans)) > 0)
        best = int(argmin(losses.round(9)))
        unit = float(scores[best].clip(*scores[best, [_TAIL, -_TAIL - 1]]).std())
        encoder, encoded = cls(column, lows[best], spans[best], unit=unit), np.empty(len(values))
        encoder.encode(values, encoded)
        variance, mean, difference, _ = cls.moments(encoded, counts)
        # The transform stretches some steps, and the variance of rounding is their mean square's.
        gaps = np.diff(encoded, prepend=-np.inf, append=np.inf)
        squares = np.minimum(gaps[:-1], gaps[1:]).clip(max=1) ** 2
        step = float(np.sqrt(np.average(squares, weights=counts)))
        return replace(encoder, variance=variance, mean=mean, mean_difference=difference, step=step)

    def encode(self, cells: NDArray[Any], out: Floats) -> None:
        """Write the transformed values."""
        super().encode(cells, out)
        np.arcsinh(out, out=out)
        out /= self.unit

    def decode(self, scaled: Floats) -> pd.Index:
        return super().decode(np.sinh(scaled * self.unit))


def _fit_of_normals(scores: Floats) -> Floats:
    """The mean log-likelihood of each line of rising `scores`, cut in two if that raises it."""
    scores = scores - scores.mean(axis=1, keepdims=True)
    counts, least = np.arange(1, _POINTS + 1), _LEAST_VARIANCE * scores.var(axis=1, keepdims=True)

    def of_first(ordered: Floats) -> Floats:
        variances = (ordered**2).cumsum(axis=1) / counts - (ordered.cumsum(axis=1) / counts) ** 2
        return np.asarray(counts / _POINTS * np.log(counts / _POINTS / np.sqrt(variances + least)))

    below, above = of_first(scores), of_first(scores[:, ::-1])
    return np.asarray(np.maximum(below[:, -1], (below[:, :-1] + above[:, -2::-1]).max(axis=1)))
