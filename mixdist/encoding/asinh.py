"""The encoder that brings a numeric column nearer to normal, for a mixture model."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist.arrays import Floats
from mixdist.encoding.numeric import NumericEncoder
from mixdist.table.schema import Column

_POINTS, _TAIL = 200, 10  # quantiles that stand for the column, and how many lie beyond its bulk
_HALVINGS = 12  # of the span, which go from nearly linear to the logarithm of 3.5 decades
_MOST_PARTS = 3  # with two, a skewed transform could gain by squeezing two modes of three into one
_LEAST_VARIANCE = 0.02  # of a part of the column, relatively, so that ties cannot decide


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
        """The transform that makes a distribution most like one normal, and a few side by side.

        A skewed one counts by the lesser of those two gains over the symmetric one. Otherwise a
        distant cluster would pass for skew, or a tight one be stretched at the cost of the others.
        """
        ranks = (counts.cumsum() - counts / 2) / counts.sum()
        places = np.interp((np.arange(_POINTS) + 0.5) / _POINTS, ranks, np.arange(len(values)))
        below, steps = np.minimum(places.astype(int), len(values) - 2), np.diff(values)
        points = values[below] + (places - below) * steps[below]
        # Means of ten quantiles each, so that none is one person's value.
        middle = points[_POINTS // 2]
        ends = (points - middle).reshape(-1, _TAIL // 2).mean(axis=1)
        low, center, high = (ends[[1, len(ends) // 2 - 1, -3]] + ends[[2, len(ends) // 2, -2]]) / 2
        # A logarithm would tear 0 from the rest. So a span is at least two usual steps, and reaches
        # from a spike at its end as far as half as many rows again.
        reach = (1.5 * _POINTS * counts[[0, -1]] / counts.sum()).astype(int)
        beyond = np.array([points[reach[0]] - middle - low, high + middle - points[-1 - reach[1]]])
        least = np.maximum(beyond, 2 * np.median(steps))[:, None]
        narrow = np.maximum((high - low) / 2.0 ** np.arange(_HALVINGS), least)
        spans = np.append(high - low, narrow.clip(max=high - low))
        lows = middle + np.repeat([center, low, high], [1, _HALVINGS, _HALVINGS])
        with np.errstate(over="ignore"):
            ratios = ((points - lows[:, None]) / spans[:, None]).clip(-1e100, 1e100)
        scores = np.arcsinh(ratios)
        jacobians = np.log(np.hypot(1, ratios)).mean(axis=1) + np.log(spans / spans[0])
        fits = np.array([_fit_of_normals(scores), -np.log(scores.var(axis=1)) / 2]) - jacobians
        best = int((fits - fits[:, :1]).min(axis=0).round(9).argmax())
        unit = float(scores[best].clip(*scores[best, [_TAIL, -_TAIL - 1]]).std())
        encoder, encoded = cls(column, lows[best], spans[best], unit=unit), np.empty(len(values))
        encoder.encode(values, encoded)
        variance, mean, difference, _ = cls.moments(encoded, counts)
        step = _coarseness(encoded, counts / counts.sum())
        return replace(encoder, variance=variance, mean=mean, mean_difference=difference, step=step)

    def encode(self, cells: NDArray[Any], out: Floats) -> None:
        """Write the transformed values."""
        super().encode(cells, out)
        np.arcsinh(out, out=out)
        out /= self.unit

    def decode(self, scaled: Floats) -> pd.Index:
        return super().decode(np.sinh(scaled * self.unit))


def _coarseness(encoded: Floats, shares: Floats) -> float:
    """The step whose rounding error has the variance that ties hide in a transformed column.

    A spike at either end, such as many zeros, stands for a whole tail. In a normal column its
    variance would be about its share, and without that a class would form on the spike.
    """
    steps = np.diff(encoded, prepend=-np.inf, append=np.inf)
    nearest = np.minimum(steps[:-1], steps[1:]).clip(max=1)
    spike = max(shares[0] - shares[1], shares[-1] - shares[-2], 0)
    return float(np.sqrt(np.einsum("i,i", shares, nearest**2) + 12 * spike))


def _fit_of_normals(scores: Floats) -> Floats:
    """The mean log-likelihood of each line of rising `scores`, as normals side by side.

    The line is cut into the parts that give the greatest, by dynamic programming.
    """
    scores = scores - scores.mean(axis=1, keepdims=True)
    bulk = scores.clip(scores[:, [_TAIL]], scores[:, [-_TAIL - 1]]).var(axis=1)
    cuts = np.unique(
        np.r_[0:_TAIL:2, _TAIL : _POINTS - _TAIL : 6, _POINTS - _TAIL : _POINTS + 1 : 2]
    )
    powers = np.pad([scores, scores**2], ((0, 0), (0, 0), (1, 0))).cumsum(axis=2)[..., cuts]
    counts = np.maximum(cuts - cuts[:, None], 1)
    means, squares = (powers[:, :, None] - powers[..., None]) / counts
    variances = np.maximum(squares - means**2, 0) + _LEAST_VARIANCE * bulk[:, None, None]
    parts = counts / _POINTS * (np.log(counts / _POINTS) - np.log(variances) / 2)
    parts = np.where(cuts > cuts[:, None], parts, -np.inf)
    best = parts[:, 0]
    for _ in range(_MOST_PARTS - 1):
        best = np.maximum(best, (best[:, :, None] + parts).max(axis=1))
    return np.asarray(best[:, -1])
