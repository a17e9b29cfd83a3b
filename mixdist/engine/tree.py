"""A k-d tree on level codes and values, for distances that add up by column."""

from dataclasses import dataclass

import numpy as np

from mixdist.arrays import Floats, Ints, blocks
from mixdist.engine.lookup import LookupDistance
from mixdist.engine.neighbors import Neighbors, in_order
from mixdist.engine.rows import Rows
from mixdist.limits import require_memory, require_time
from mixdist.workers import Workers

# These trade speed and memory. They change no distance, only which of tied neighbors is found.
_FEWEST_ROWS = 3000  # below this, a scan of all pairs is cheap
_MOST_LEVELS = 64  # every node stores a bound for each level of the largest column
_LEAF = 16  # rows in a node that is not split further
_TRIALS = 64  # searches from which the tree's speed is estimated
_SCANS_PER_VISIT = 12  # a scan compares this many rows in the time that the tree takes for one


@dataclass(frozen=True, eq=False)
class SearchTree:
    """A k-d tree for exact nearest neighbors under a plain sum. `kernels.trees` has the layout."""

    distance: LookupDistance
    order: Ints  # (n,): the rows' positions, in tree order
    cells: tuple[Ints, Floats]  # slots (n, p_cat) and values (n, p_num), in tree order
    nodes: Ints  # (n_nodes, FIELDS)
    bounds: Floats  # (n_nodes, most levels)

    @classmethod
    def if_worthwhile(cls, distance: LookupDistance, rows: Rows) -> "SearchTree | None":
        """A tree, unless it would visit so many rows that a scan is quicker."""
        if len(rows) < _FEWEST_ROWS or rows.n_levels.max(initial=0) > _MOST_LEVELS:
            return None
        tree = cls.of(distance, rows)
        trials = np.linspace(0, len(rows) - 1, _TRIALS).astype(np.int64)
        _, _, visited = tree._search(trials, 5, None)
        scans = visited * _SCANS_PER_VISIT / _TRIALS
        require_time(
            len(rows) * min(scans, len(rows)) * distance.steps_per_pair(rows),
            f"Finding the neighbors of {len(rows):,} rows",
            "Use a sample of the rows.",
        )
        return tree if scans < len(rows) else None

    @classmethod
    def of(cls, distance: LookupDistance, rows: Rows) -> "SearchTree":
        """The tree that splits on the column of greatest dispersion, down to small leaves."""
        from mixdist.engine.kernels import trees

        slots = np.ascontiguousarray(rows.codes.T + rows.slots[:-1], dtype=np.uint32)
        cells, order = (slots, np.array(rows.values.T, order="C")), np.arange(len(rows))
        nodes = np.empty((len(rows) // 2 + 3, trees.FIELDS), dtype=np.int64)
        bounds = np.empty((len(nodes), rows.n_levels.max(initial=2)))
        scratch = np.empty(rows.slots[-1] + 1)
        size = trees.build(cells, order, _terms(distance), _LEAF, nodes, bounds, scratch)
        return cls(distance, order, cells, nodes[:size], bounds[:size])

    def nearest(self, queries: Ints, n: int, rank: Ints | None, workers: Workers) -> Neighbors:
        """The n nearest rows to each of `queries` (m,) or, with a `rank` by row, of lower rank."""
        from mixdist.engine.kernels import trees

        require_memory(5 * len(queries) * n, f"{n:,} neighbors for each row", "Use fewer rows.")
        places = self.order.argsort()[queries]
        in_turn = places.argsort()  # nearby queries visit the same nodes
        ranks = None
        if rank is not None:
            ranks = (rank[self.order], np.empty(len(self.nodes), dtype=np.int64))
            trees.find_least_ranks(self.nodes, *ranks)
        heaps, positions = np.empty((len(queries), n)), np.empty((len(queries), n), dtype=np.int64)

        def search(block: slice) -> None:
            asked = in_turn[block]
            heaps[asked], positions[asked], _ = self._search(places[asked], n, ranks)

        workers.map(search, blocks(len(queries), 1024), work=len(queries) * 2000, title="Neighbors")
        heaps *= self.distance.factor
        return in_order(np.sqrt(heaps) if self.distance.root else heaps, self.order[positions])

    def _search(
        self, places: Ints, n: int, ranks: tuple[Ints, Ints] | None
    ) -> tuple[Floats, Ints, int]:
        from mixdist.engine.kernels import trees

        heaps, positions = np.full((len(places), n), np.inf), np.zeros((len(places), n), np.int64)
        visited = trees.search(
            (self.cells, self.nodes, self.bounds),
            _terms(self.distance),
            places,
            ranks or (places[:0], places[:0]),
            (heaps, positions),
            (np.empty(self.distance.tops.slots[-1]), np.empty((len(self.nodes) + 1, 2))),
        )
        return heaps, positions, visited


def _terms(distance: LookupDistance) -> tuple[Floats, Ints, Ints, Floats, bool]:
    return *distance.tops.flat, distance.tops.slots, distance.slopes, distance.root
