"""Models of level frequencies whose first assignment is by mismatches with the starting rows."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from mixdist.algorithms.centers.kmodes import Prototypes
from mixdist.algorithms.centers.model import CenterModel, State
from mixdist.arrays import Floats
from mixdist.engine.costs import LookupCosts
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows


class Frequencies(CenterModel[Rows | State]):
    """A center model in which a cluster is a table of level frequencies, and no single row.

    Its state is the starting rows at first, and then what `learn` makes of the counts.
    """

    @abstractmethod
    def learn(self, partition: Partition) -> State:
        """The state of a partition."""

    @abstractmethod
    def learnt_costs(self, state: State) -> LookupCosts:
        """What any row costs in each cluster."""

    @cached_property
    def starter(self) -> Prototypes:
        return Prototypes.plain(self.problem)

    def start(self, rows: Rows) -> Rows:
        return self.starter.start(rows)

    def costs(self, state: Rows | State) -> LookupCosts:
        return self.starter.costs(state) if isinstance(state, Rows) else self.learnt_costs(state)

    def update(self, partition: Partition, state: Rows | State) -> State:
        return self.learn(partition)


def level_costs(rows: Rows, by_slot: Floats, sizes: Floats) -> LookupCosts:
    """Costs by level alone. A cluster that has become empty takes no more rows."""
    nothing = np.zeros((0, len(sizes)))
    base = np.where(sizes > 0, 0, np.inf)
    return LookupCosts(rows.zero_missing(by_slot), nothing, nothing, base=base)
