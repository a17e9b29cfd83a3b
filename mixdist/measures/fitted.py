"""A measure after fitting: its terms, and the distance and the costs that they make."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, divide
from mixdist.encoding.encoder import Encoder
from mixdist.engine.distance import Distance
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.lookup import LookupDistance
from mixdist.errors import MixdistError, listing
from mixdist.measures.definition import ConfiguredMeasure, Ratio, Term


@dataclass(frozen=True, eq=False)
class FittedMeasure:
    """A measure with its parameters estimated from a table, ready to give distances.

    Each column that `learnt_on` encodes has a weight and a term. A measure that has `own_distance`
    has no terms. `findings` and `ceiling` are as in `Learnt`.
    """

    configured: ConfiguredMeasure
    learnt_on: Encoder
    terms: list[Term]
    weights: list[float]
    findings: Mapping[str, pd.DataFrame]
    ceiling: float
    own_distance: Distance | None
    cache: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @cached_property
    def encoder(self) -> Encoder:
        """The encoder of the columns that enter the distance: those of positive weight.

        Only a measure from a file of format version 1 has others.
        """
        columns = zip(self.learnt_on.columns, self.weights, strict=True)
        return Encoder([column for column, weight in columns if weight > 0])

    @property
    def squares(self) -> bool:
        """Whether terms are squared before they are added."""
        return self.configured.definition.combine == "root"

    @property
    def splits(self) -> bool:
        """Whether the distance is an increasing function of a sum of one cost for each column."""
        return self.own_distance is None and all(
            term.table is not None for _, term in self.level_terms if isinstance(term, Ratio)
        )

    def require_split(self, algorithm: str) -> None:
        """Refuse a measure that does not split by column, naming what works."""
        if not self.splits:
            raise MixdistError(
                f"{algorithm} needs a distance that is a sum over columns, and "
                f'{self.configured!r} is not. Use it with "pam", "hclust", "mic2mac", or '
                '"kmd" with center="mode", or use a measure such as "udm".'
            )

    @cached_property
    def ignored_columns(self) -> list[Hashable]:
        """The columns that vary, but add nothing to any distance."""
        return [
            encoder.column.name
            for encoder, term in zip(self.learnt_on.columns, self.terms, strict=False)
            if encoder.column.varies and not np.any(numerator(term))
        ]

    def notes(self) -> list[str]:
        """A note that names the `ignored_columns`, if there are any."""
        name, names = self.configured.name, self.ignored_columns
        return [f"The measure {name!r} sees no difference in {listing(names)}."] if names else []

    @cached_property
    def by_name(self) -> dict[Hashable, tuple[float, Any]]:
        """Each column's weight and term."""
        weighted = zip_longest(self.weights, self.terms)
        return dict(zip(self.learnt_on.names, weighted, strict=True))

    @property
    def level_terms(self) -> list[tuple[float, Any]]:
        """The weight and the term of each categorical column of `encoder`."""
        return [self.by_name[encoder.column.name] for encoder in self.encoder.categorical]

    @property
    def numeric_terms(self) -> list[tuple[float, float]]:
        """The weight and the slope of each numeric column of `encoder`."""
        return [self.by_name[encoder.column.name] for encoder in self.encoder.numeric]

    @cached_property
    def level_costs(self) -> LevelTables:
        """What each categorical column adds to the sum, weight included, if the measure splits."""
        return LevelTables([self._cost(w, level_table(term)) for w, term in self.level_terms])

    @cached_property
    def numeric_costs(self) -> Floats:
        """The factor of each numeric column's difference, which is squared if terms are."""
        return np.array([self._cost(weight, slope) for weight, slope in self.numeric_terms])

    @cached_property
    def distance(self) -> Distance:
        """The distance between rows encoded by `encoder`."""
        if self.own_distance:
            return self.own_distance
        terms = [*self.level_terms, *self.numeric_terms]
        if any(isinstance(term, Ratio) for _, term in terms):
            tops = LevelTables([w * numerator(term) for w, term in self.level_terms])
        else:
            tops = self.level_costs
        bottoms = [w * term.bottom if isinstance(term, Ratio) else w for w, term in terms]
        scale = sum(self.weights) if self.configured.definition.combine in ("sum", "root") else 1.0
        return LookupDistance(tops, self.numeric_costs, bottoms, scale, self.squares, self.ceiling)

    def _cost(self, weight: float, term: Any) -> Any:
        cost = term**2 if self.squares else term
        return cost if weight == 1 else weight * cost


def numerator(term: Any) -> Any:
    """The `top` of a ratio, and any other term as it is."""
    return term.top if isinstance(term, Ratio) else term


def level_table(term: Any) -> Floats:
    """A term's level table (V, V). For a ratio without one, the distance by that column alone."""
    if not isinstance(term, Ratio):
        return np.asarray(term)
    return divide(term.top, term.bottom) if term.table is None else term.table
