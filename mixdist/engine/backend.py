"""The back end: where a table's rows are stored, and how a computation reaches all of them."""

from collections.abc import Callable
from typing import Any, TypeVar

from mixdist.arrays import Floats
from mixdist.engine.partition import Partition
from mixdist.engine.rows import Rows
from mixdist.workers import Workers

Solution = TypeVar("Solution")
# Calls a function of rows and their weights on the whole table, and adds up what it returns.
Total = Callable[[Callable[[Rows, Floats], Any]], Any]


class Backend:
    """The back end of a table that is wholly in memory.

    Its one subclass is `DaskBackend`, which holds only a sample of the rows in memory. Code that
    reaches the rows through these methods runs on both without knowing which it has.
    """

    is_distributed = False

    def total(
        self,
        function: Callable[..., Any],
        at_hand: tuple[Any, ...],
        prepare: Callable[..., tuple[Any, ...]] | None = None,
    ) -> Any:
        """The sum of `function` over all parts of the table. In memory there is only one part.

        `at_hand` are the arguments for the rows in memory. `prepare` turns the cells and weights of
        any other part into such arguments.
        """
        return function(*at_hand)

    def partition(self, rows: Rows, weights: Floats, k: int, total: Total) -> Partition:
        """An empty partition of the whole table into k clusters, given the rows in memory."""
        return Partition(rows, weights, k)

    def finish(self, solution: Solution, carry_on: Callable[[Solution], Solution]) -> Solution:
        """A solution for the whole table, from one for the rows in memory."""
        return solution

    def within_part(self, workers: Workers) -> Workers:
        """The threads that a function may use inside `total`."""
        return workers

    def require_all_rows(self, who: str, remedy: str) -> None:
        """Refuse work that needs all rows together, unless they are in memory."""


IN_MEMORY = Backend()
