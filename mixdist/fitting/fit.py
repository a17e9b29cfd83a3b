"""One finished clustering of a table, numbered as the user sees it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.encoding.encoder import Encoder
from mixdist.engine.costs import Costs
from mixdist.engine.rows import Rows
from mixdist.fitting.algorithm import Clustering, ConfiguredAlgorithm, Deferred, DeferredByRow
from mixdist.fitting.predictor import NO_LABEL, Predictor
from mixdist.fitting.problem import Problem
from mixdist.table.frames import trimmed


def by_falling_size(sizes: Floats | Ints, labels: Ints) -> Ints:
    """The clusters from largest to smallest. Of equal ones, that of the earlier row comes first.

    The rows are in canonical order, so one partition has one numbering however it was found.
    """
    firsts = np.full(len(sizes), len(labels))
    if len(np.unique(sizes)) < len(sizes):
        occurring, places = np.unique(labels, return_index=True)
        firsts[occurring] = places
    return np.lexsort((firsts, -sizes))


@dataclass(frozen=True, eq=False)
class Fit:
    """One algorithm's solution for one k, mapped back to the table's rows.

    Clusters are renumbered by falling size. `clustering`, `costs` and `own_centers` keep the
    algorithm's own numbers, by which ties between centers are broken.
    """

    problem: Problem
    algorithm: ConfiguredAlgorithm
    k: int
    seed: int
    clustering: Clustering
    costs: Costs
    own_centers: Rows

    @property
    def has_given_starts(self) -> bool:
        """Whether the user gave the starting rows."""
        return isinstance(self.algorithm.options.get("init"), pd.DataFrame)

    @cached_property
    def _own_sizes(self) -> Floats:
        if self.problem.table.backend.is_distributed and self.clustering.sizes is not None:
            return self.clustering.sizes
        return np.bincount(self.clustering.labels, self.problem.weights, self.k).astype(float)

    @cached_property
    def order(self) -> Ints:
        """The algorithm's number for each of the user's."""
        if self.has_given_starts:  # no chance is involved, and their order settles ties
            return np.argsort(-self._own_sizes, stable=True)
        return by_falling_size(self._own_sizes, self.clustering.labels)

    @cached_property
    def _numbering(self) -> Ints:
        return np.append(self.order.argsort(), NO_LABEL).astype(np.int16)

    @property
    def sizes(self) -> Floats:
        """The weight in each cluster."""
        return self._own_sizes[self.order]

    @cached_property
    def distinct_labels(self) -> Ints:
        """The cluster of each distinct row."""
        return self.renumbered(self.clustering.labels)

    @cached_property
    def labels(self) -> Ints:
        """The cluster of each row that takes part, or NO_LABEL."""
        return np.append(self.distinct_labels, np.int16(NO_LABEL)).take(self.problem.inverse)

    @cached_property
    def whole_labels(self) -> Ints:
        """The cluster of each of the user's rows. One that takes no part is labelled as if new."""
        table = self.problem.table
        if table.excluded is None:
            return self.labels
        others = self.predictor.label(table.excluded.cells, self.problem.workers)
        return table.interleaved(self.labels, others)

    @cached_property
    def positions(self) -> Ints:
        """Where each distinct row first occurs among all the user's."""
        return self.problem.table.positions[self.problem.firsts]

    @cached_property
    def alternatives(self) -> list[Clustering]:
        """The other groupings that the algorithm offers, which may be a sample's."""
        return list(self.clustering.alternatives())

    def applied_to(self, problem: Problem) -> "Fit":
        """This fit or, if it is a sample's, its labels for all of `problem`, without refitting."""
        if self.clustering.carry_on is None:
            return self
        labels, _ = self.costs.cheapest(problem.encoded, problem.workers)
        return replace(
            self, problem=problem, clustering=Clustering(labels, self.clustering.objective)
        )

    @cached_property
    def likelihood_figures(self) -> dict[str, float]:
        """What `criteria` and `glance` show of a likelihood. Empty if there is none."""
        likelihood, problem, table = self.clustering.likelihood, self.problem, self.problem.table
        if likelihood is None:
            return {}
        found = likelihood.figures(self.k) | {"smallest": self.sizes.min() / self.sizes.sum()}
        if (
            self.clustering.carry_on
            or table.backend.is_distributed
            or problem.encoded.has_missing.any()
            or any(
                c.kind == "numeric" or table.column_weight(c.name) != 1 for c in table.schema.used
            )
        ):
            return found
        # The distinct rows are the occupied cells of the full contingency table.
        total, cells = problem.weights.sum(), math.prod(problem.encoded.n_levels.tolist())
        saturated = (problem.weights * np.log(problem.weights / total)).sum()
        g2 = max(2 * (saturated - likelihood.log_likelihood), 0.0)
        return found | {"g2": g2, "df": min(round(total), cells - 1) - likelihood.parameters}

    def without_excluded(self) -> "Fit":
        """The same fit, had the user left out the rows that take no part."""
        cells = self.problem.table.cells
        index = trimmed(cells.index)
        if self.problem.table.excluded is None and index is cells.index:
            return self  # with all that it has worked out
        cells = replace(cells, index=index)
        table = replace(self.problem.table, cells=cells, excluded=None)
        return replace(self, problem=replace(self.problem, table=table))

    @cached_property
    def counts(self) -> Floats:
        """The (n_slots, k) weight at each level in each cluster, over the whole table."""
        problem = self.problem
        partition = problem.partition(self.k)
        if problem.table.backend.is_distributed:
            partition.assign(self.costs, problem.workers)
        else:
            partition.relabel(self.clustering.labels)
        return partition.counts[:, self.order]

    def with_excluded(self, encoder: Encoder, rows: Rows) -> tuple[Rows, Ints, Ints]:
        """The distinct `rows` followed by the labelled ones that take no part, and their clusters.

        Last comes the place among them of each of the user's rows, or -1 if it has no cluster.
        """
        table, labels = self.problem.table, self.distinct_labels
        if table.excluded is None:
            return rows, labels, self.problem.inverse
        others = self.whole_labels[~table.excluded.takes_part]
        labelled = np.flatnonzero(others >= 0)
        places = np.where(others >= 0, len(rows) + (others >= 0).cumsum() - 1, -1)
        rows = rows.followed_by(encoder.encode(table.excluded.cells.take(labelled)))
        places = table.interleaved(self.problem.inverse, places)
        return rows, np.append(labels, others[labelled]), places

    @cached_property
    def predictor(self) -> Predictor:
        """The frozen part of this fit that labels new rows."""
        problem = self.problem
        schema, encoder, n_levels = problem.table.schema, problem.encoder, problem.encoded.n_levels
        return Predictor(schema, encoder, n_levels, self.costs, self._numbering, self._pinned())

    def _pinned(self) -> tuple[Rows, Ints] | None:
        """The rows that the algorithm pinned or that fill a cluster alone, if they need it."""
        labels = self.clustering.labels
        chosen = np.flatnonzero((np.bincount(labels) == 1)[labels])
        if self.clustering.pinned is not None:
            chosen = np.union1d(chosen, self.clustering.pinned)
        if not len(chosen):
            return None
        cheapest, _ = self.costs.cheapest(self.problem.encoded.take(chosen), self.problem.workers)
        chosen = chosen[cheapest != labels[chosen]]
        return (self.problem.encoded.take(chosen), labels[chosen]) if len(chosen) else None

    def details(self) -> dict[str, Any]:
        """The algorithm's own findings, by the user's numbering and the table's rows."""
        is_distributed = self.problem.table.backend.is_distributed
        return {
            name: each(self) if isinstance(each, Deferred) else each
            for name, each in self.clustering.details.items()
            if not (is_distributed and isinstance(each, DeferredByRow))
        }

    def by_row(self, by_distinct: Any, name: str) -> pd.Series:
        """Whole numbers by distinct row as a Series by table row, `<NA>` where it took no part."""
        inverse = self.problem.table.interleaved(self.problem.inverse, -1)
        array = pd.arrays.IntegerArray(np.asarray(by_distinct, np.int64)[inverse], inverse < 0)
        return pd.Series(array, self.problem.table.whole_index, name=name)

    def renumbered(self, own_labels: Ints) -> Ints:
        """The user's numbers for the algorithm's."""
        return self._numbering.take(own_labels)
