"""Clusters as level shares and numeric means, which several algorithms build on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mixdist.algorithms.centers.model import CenterModel, State
from mixdist.arrays import Floats
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.fitting.algorithm import Deferred
from mixdist.fitting.fit import Fit


@dataclass(frozen=True, eq=False)
class Profiles:
    """Clusters described by (n_slots, k) level `shares` and (n_numeric, k) `means`."""

    shares: Floats
    means: Floats

    def updated(self, partition: Partition) -> "Profiles":
        """Those of a partition. Where a cluster has no value, it keeps these."""
        return Profiles(partition.shares(self.shares), partition.means(self.means))


class ProfileModel(CenterModel[State]):
    """A center model whose clusters are `Profiles`, and start as those of single rows."""

    def profiles_of(self, rows: Rows) -> Profiles:
        """A cluster for each row. A missing value takes the profile of the whole table."""
        shares = np.zeros((rows.slots[-1], len(rows)))
        shares[rows.slots[:-1, None] + rows.codes, np.arange(len(rows))] = 1
        if not rows.has_missing.any():
            return Profiles(shares, rows.values)
        lacks = (rows.codes == rows.n_levels[:, None])[rows.column_of_slot]
        means = np.where(np.isnan(rows.values), self.overall.means, rows.values)
        return Profiles(np.where(lacks, self.overall.shares, shares), means)

    @cached_property
    def overall(self) -> Profiles:
        """The whole table as one cluster."""
        rows = self.problem.encoded
        nothing = Profiles(np.zeros((rows.slots[-1], 1)), np.zeros((len(rows.values), 1)))
        return nothing.updated(self.whole)


def by_column(values: Floats) -> Deferred:
    """A detail with a value for each column, categorical ones first, and perhaps each cluster."""
    return Deferred(_labelled, values)


def _labelled(values: Floats, fit: Fit) -> pd.Series | pd.DataFrame:
    encoder = fit.problem.encoder
    own_order = encoder.stacked[: len(values)]
    places = [own_order.index(column) for column in encoder.columns if column in own_order]
    names = pd.Index([own_order[place].column.name for place in places], tupleize_cols=False)
    if values.ndim == 1:
        return pd.Series(values[places], names, name="weight")
    return pd.DataFrame(values[places].T[fit.order], pd.RangeIndex(fit.k, name="cluster"), names)
