"""Coordinates for rows, in which the Euclidean distance follows a measure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.encoding.encoder import CategoricalEncoder
from mixdist.encoding.levels import LevelEncoder
from mixdist.encoding.numeric import NumericEncoder
from mixdist.engine.level_tables import lies_on_a_line
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.limits import require_memory
from mixdist.measures.euclidean import numeric_scales
from mixdist.measures.fitted import FittedMeasure, level_table
from mixdist.stats.mds import classical_mds

_EXACT = 1e-7  # errors pass through a square root, which raises rounding error to about 1e-8


@dataclass(frozen=True, eq=False)
class Axes:
    """The coordinates that represent one column, with a name for each axis.

    `points` (V + 1, axes) has the levels and then their mean; for a numeric column it is a factor.
    `error` is the relative root mean square error of its term over pairs of fitted rows.
    """

    names: list[str]
    points: Floats
    error: float


class Embedding:
    """A map from rows to Euclidean coordinates, with separate `axes` for each column.

    It approximates the measure's distance if the combining rule is root, and else its square root.
    """

    def __init__(self, measure: FittedMeasure) -> None:
        if not measure.splits:
            raise MixdistError(
                f"{measure.configured!r} is not a sum over columns, so it has no coordinates. Pass "
                'pairwise() as a precomputed distance, or use a measure such as "udm".'
            )
        self.measure, encoder = measure, measure.encoder
        combine = measure.configured.definition.combine
        self._scale = 1.0 if combine in ("sum", "root") else 1 / sum(measure.weights)
        scales = measure.numeric_costs if measure.squares else numeric_scales(measure)
        by_encoder: dict[object, Axes] = {
            column: self._categorical(column, weight, level_table(term))
            for column, (weight, term) in zip(encoder.categorical, measure.level_terms, strict=True)
        }
        by_encoder |= {c: self._numeric(c, s) for c, s in zip(encoder.numeric, scales, strict=True)}
        self.axes = [by_encoder[column] for column in encoder.columns]

    @property
    def reproduces(self) -> str:
        """What the Euclidean distance between two complete rows' coordinates stands for."""
        if self.measure.configured.definition.combine == "ratio":
            return "the square root of the mean level distance"
        return "the distance" if self.measure.squares else "the square root of the distance"

    def accuracy(self) -> pd.DataFrame:
        """For each column, its number of `axes`, its `error`, and whether it is `exact`."""
        errors = np.array([axes.error for axes in self.axes])
        return pd.DataFrame(
            {
                "axes": [len(axes.names) for axes in self.axes],
                "error": np.where(errors < _EXACT, 0, errors),
                "exact": errors < _EXACT,
            },
            index=pd.Index(self.measure.encoder.names, name="column", tupleize_cols=False),
        )

    def coordinates(self, rows: Rows, index: pd.Index) -> pd.DataFrame:
        """The rows' coordinates (n, axes). A missing value is placed at the fitted rows' mean."""
        names = [name for axes in self.axes for name in axes.names]
        require_memory(len(rows) * len(names), "The coordinates", "Transform fewer rows at a time.")
        encoder = self.measure.encoder
        stored = [*encoder.categorical, *encoder.numeric]
        cells = dict(zip(stored, [*rows.codes, *rows.values], strict=True))
        out = np.empty((len(names), len(rows)))
        lines = iter(out)
        for column, axes in zip(encoder.columns, self.axes, strict=True):
            if isinstance(column, NumericEncoder):
                np.multiply(np.nan_to_num(cells[column], nan=column.mean), axes.points, next(lines))
            else:
                codes = cells[column].astype(np.intp)
                for axis in axes.points.T:
                    axis.take(codes, out=next(lines), mode="clip")
        return pd.DataFrame(out.T, index, names, copy=False)

    def _categorical(self, encoder: CategoricalEncoder, weight: float, table: Floats) -> Axes:
        name = encoder.column.name
        squared = table**2 if self.measure.squares else table
        is_nominal = isinstance(encoder, LevelEncoder) and encoder.column.kind == "nominal"
        if is_nominal and self.measure.configured.definition.coding:
            levels, order = encoder.levels, encoder.column.display_order(encoder.levels)
            points, names = np.eye(len(table))[:, order], [f"{name}[{levels[a]}]" for a in order]
        else:
            if self.measure.squares and lies_on_a_line(table):
                points = table[:1].T  # one axis: each level's distance from the first
            else:
                points = classical_mds(squared - np.diag(squared.diagonal()))[0]
            axes = points.shape[1]
            names = [str(name)] if axes == 1 else [f"{name}[{axis}]" for axis in range(axes)]

        shares = encoder.counts / encoder.counts.sum()
        inner = points @ points.T
        placed = np.maximum(inner.diagonal()[:, None] + inner.diagonal() - 2 * inner, 0)
        np.fill_diagonal(placed, 0)
        misfit = (np.sqrt(placed) - table if self.measure.squares else placed - table) ** 2
        error = np.sqrt(shares @ misfit @ shares / (shares @ table**2 @ shares or 1))
        points = np.vstack([points, shares @ points]) * np.sqrt(weight * self._scale)
        return Axes(names, points, float(error))

    def _numeric(self, encoder: NumericEncoder, scale: float) -> Axes:
        # One axis cannot make a squared difference follow an absolute one; only their means agree.
        error = 0.0 if self.measure.squares or not encoder.column.varies else np.nan
        return Axes([str(encoder.column.name)], np.sqrt(np.array(scale * self._scale)), error)
