"""The published figures, and the rule by which ours agree with them."""

import math
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

INDICES = ["ca", "ari", "nmi"]

_LEAST_TOLERANCE = 0.01


def published(table: str) -> pd.DataFrame:
    """One of the papers' tables, with a row for each data set and method."""
    figures = pd.read_csv(Path(__file__).with_name("published.csv"), comment="#")
    return figures[figures["table"] == table]


@dataclass(frozen=True)
class Cell:
    """Our mean and deviation beside the published ones. A figure that is lacking is NaN."""

    ours: float
    our_sd: float
    theirs: float
    their_sd: float

    @property
    def is_published(self) -> bool:
        return not math.isnan(self.theirs)

    @property
    def agrees(self) -> bool:
        """Whether the means are within the larger of the two deviations."""
        return self.agrees_strictly or abs(self.ours - self.theirs) <= self.our_sd

    @property
    def agrees_strictly(self) -> bool:
        """The same, giving no credit for a wide spread of our own."""
        gap = abs(self.ours - self.theirs)
        return gap <= _LEAST_TOLERANCE or gap <= self.their_sd
