"""What Lloyd's loop needs to know of an algorithm that has centers."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from mixdist.engine.costs import Costs, LookupCosts
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.fitting.problem import Problem

State = TypeVar("State")


class CenterModel(ABC, Generic[State]):
    """The two steps that set one center-based algorithm apart from another.

    `costs` gives a row's cost in each cluster, from a state such as the centers. `update` makes the
    next state from the counts of a partition. Lloyd's loop alternates between them.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @abstractmethod
    def start(self, rows: Rows) -> State:
        """The state with one cluster at each row. A missing value takes the overall center."""

    @abstractmethod
    def costs(self, state: State) -> Costs:
        """What any row costs in each cluster."""

    @abstractmethod
    def update(self, partition: Partition, state: State) -> State:
        """The next state. Where a cluster has no value, it keeps what it had."""

    def centers(self, partition: Partition, state: State) -> Rows:
        """One row to stand for each cluster: by default its modes and means."""
        return partition.modes()

    def objective(self, partition: Partition, state: State, cost: float) -> float:
        """What the starts are ranked by, given the `cost` of all rows in their clusters."""
        return cost

    def details(self, state: State) -> dict[str, Any]:
        """The algorithm's own findings."""
        return {}

    @property
    def starter(self) -> "CenterModel[Any]":
        """The model by whose costs the starting rows are chosen."""
        return self

    @cached_property
    def whole(self) -> Partition:
        """All rows as one cluster."""
        problem = self.problem
        whole, rows = problem.partition(1), problem.encoded
        nothing = np.zeros((len(rows.values), 1))
        whole.assign(LookupCosts(np.zeros((rows.slots[-1], 1)), nothing, nothing), problem.workers)
        return whole

    def costs_from(self, rows: Rows) -> Costs:
        """What any row would cost in a cluster that started at each of `rows`."""
        return self.costs(self.start(rows))
