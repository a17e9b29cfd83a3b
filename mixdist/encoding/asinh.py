"""The encoder that brings a numeric column nearer to normal, for a mixture model."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixdist._tune import O
from mixdist.arrays import Floats
from mixdist.encoding.numeric import NumericEncoder
from mixdist.table.schema import Column

_POINTS = 200  # quantiles that stand for the column
_FARTHEST = 1e100  # in units of `span`


@dataclass(frozen=True, eq=False)
class AsinhEncoder(NumericEncoder):
    """Johnson's (1949) transform `asinh((value - low) / span) / unit`.

    It is linear near `low` and logarithmic far from it. With `low` in the middle of the column it
    only draws in the tails, and with `low` at one end it removes skew. `unit` is the standard
    deviation that the bulk of the column then has.
    """

    is_linear: ClassVar[bool] = False

    unit: float = 1.0

    @classmethod
    def likeliest(cls, column: Column, values: Floats, counts: Floats) -> "AsinhEncoder":
        """The transform under which a column's distribution is most like one or two normals."""
        ranks = (counts.cumsum() - counts / 2) / counts.sum()
        scaled = (values - values[0]) / (values[-1] - values[0])
        points = np.interp((np.arange(_POINTS) + 0.5) / _POINTS, ranks, scaled)
        tail = _POINTS // 20
        low, middle, high = (
            points[at - tail // 2 : at + tail // 2].mean() for at in (tail, _POINTS // 2, -tail)
        )
        width = max(high - low, 1e-100) * O.get("wide", 1)
        steps = width / 2.0 ** np.arange(O.get("steps", 12))
        steps = np.maximum(steps, min(O.get("st", 2) * np.median(np.diff(scaled)), width))
        origins = np.concatenate([[middle], np.repeat([low, high], len(steps))])
        spans = np.concatenate([[width], steps, steps])
        ratios = (points - origins[:, None]) / spans[:, None]
        scores = np.arcsinh(ratios)
        fits = _fit_of_normals(scores) - np.log(np.hypot(1, ratios) * spans[:, None]).mean(axis=1)
        fits[0] += O.get("lin", 0.05)
        best = int(fits.argmax())
        unit = float(scores[best].clip(scores[best, tail], scores[best, -tail - 1]).std())
        span = values[-1] - values[0]
        rough = cls(column, values[0] + origins[best] * span, spans[best] * span, unit=unit)
        rough.encode(values, scaled)
        gaps = np.diff(scaled)
        nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps)).clip(max=1)
        step = float(np.sqrt(np.average(nearest**2, weights=counts)))
        return cls(column, rough.low, rough.span, *cls.moments(scaled, counts)[:3], step, unit=unit)

    def encode(self, cells: NDArray[Any], out: Floats) -> None:
        super().encode(cells, out)
        np.arcsinh(out, out=out)
        out /= self.unit

    def decode(self, scaled: Floats) -> pd.Index:
        return super().decode(np.sinh(scaled * self.unit))


def _fit_of_normals(scores: Floats) -> Floats:
    """The mean log-likelihood of each line of rising `scores`, cut in two if that raises it."""
    n = scores.shape[1]
    scores = scores - scores.mean(axis=1, keepdims=True)
    whole = scores.var(axis=1)
    if O.get("seg", 2) == 1:
        return -np.log(whole) / 2
    counts = np.arange(1, n + 1)

    def side(ordered: Floats) -> Floats:
        means = ordered.cumsum(axis=1) / counts
        variances = (
            (ordered**2).cumsum(axis=1) / counts
            - means**2
            + O.get("segfloor", 0.01) * whole[:, None]
        )
        return counts / n * (np.log(counts / n) - np.log(variances) / 2)

    below, above = side(scores), side(scores[:, ::-1])
    split = (below[:, :-1] + above[:, -2::-1]).max(axis=1)
    return np.asarray(np.maximum(below[:, -1], split))
