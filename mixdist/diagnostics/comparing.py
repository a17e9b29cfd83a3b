"""Run several methods on one table, and judge them by criteria that favour no measure."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mixdist.algorithms.fit import Fit
from mixdist.algorithms.method import Method
from mixdist.algorithms.problem import Problem
from mixdist.arrays import Floats, Ints
from mixdist.diagnostics.agreement import adjusted_rand, agreement, confusion, crossed
from mixdist.diagnostics.association import has_no_structure
from mixdist.diagnostics.choosing import possible_ks
from mixdist.diagnostics.information import predictive_gains
from mixdist.diagnostics.resampling import Refitter, Sampler, as_levels
from mixdist.diagnostics.stability import bootstrap_jaccard
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.table.table import Table
from mixdist.workers import Workers

JUDGED_ROWS = 2000
BOOTSTRAP_ROWS = 400
BOOTSTRAPS = 10
CORRELATED_ROWS = 300

Key = tuple[str | None, str, int]  # measure, algorithm, k


@dataclass(eq=False)
class Cell:
    """One method at one k: its first run's fit and the `scores` of all, or the `reason` for none.

    `gains` has the predictive gain of each judged row, as its mean over the runs, and `run_gains`
    that of each run, as its mean over the rows. `is_arbitrary` says that those rows show no
    structure for any method to find.
    """

    key: Key
    fit: Fit | None = None
    reason: str = ""
    scores: list[pd.Series] = field(default_factory=list)
    stability: float = np.nan
    gains: Floats = field(default_factory=lambda: np.zeros(0))
    run_gains: Floats = field(default_factory=lambda: np.zeros(0))
    is_arbitrary: bool = False


class Trial:
    """Cells share the table's counts, the seeds and the resamples, so differences are paired."""

    def __init__(self, table: Table, n_init: int, runs: int, seed: int, workers: Workers) -> None:
        self.table, self.n_init, self.runs, self.seed = table, n_init, runs, seed
        self.workers, self.sampler = workers, Sampler(table)

    def run(self, methods: list[Method], ks: list[int]) -> list[Cell]:
        """A cell for each method and k. One that cannot run does not stop the others."""
        quiet, cells = Workers(self.workers.n_jobs), []
        with self.table.sharing():
            for method in self.workers.watch(methods, len(methods), "Comparing"):
                measure = repr(method.measure) if method.measure else None
                keys = [(measure, repr(method.algorithm), k) for k in ks]
                try:
                    problem, algorithm = method.prepare(self.table, self.n_init, quiet)
                except (MixdistError, MemoryError) as refusal:
                    cells += [Cell(key, reason=_reason(refusal)) for key in keys]
                else:
                    cells += [
                        self._cell(key, problem, Method(algorithm, method.measure)) for key in keys
                    ]
        return cells

    @cached_property
    def judged(self) -> tuple[Table, Ints, Rows]:
        """The rows on which fit is judged, their positions, and their levels."""
        table, positions = self.sampler.draw(JUDGED_ROWS, np.random.default_rng(self.seed))
        return table, positions, as_levels(table, DEFAULT_BINS)[1]

    def agreement(self, fits: list[Fit]) -> Floats:
        """The adjusted Rand index between each two partitions."""
        matrix = np.ones((len(fits), len(fits)))
        for i, one in enumerate(fits):
            for j, other in enumerate(fits[:i]):
                both = crossed(one.labels, other.labels, self.table.weights, one.k, other.k)
                matrix[i, j] = matrix[j, i] = adjusted_rand(both)
        return matrix

    def correlation(self, fits: dict[str, Fit]) -> pd.DataFrame:
        """Spearman's correlation between the measures' distances, over the pairs of a sample."""
        _, positions = self.sampler.draw(CORRELATED_ROWS, np.random.default_rng(self.seed))
        cells, ranks = self.table.cells.take(positions), {}
        for name, fit in fits.items():
            geometry = fit.measure_geometry
            distances = geometry.distance.condensed(geometry.view.encode(cells), Workers())
            ranks[name] = pd.Series(distances.astype(np.float32)).rank()  # so that ties stay ties
        return pd.DataFrame(ranks).corr().rename_axis(index="measure", columns="measure")

    def _cell(self, key: Key, problem: Problem, method: Method) -> Cell:
        cell, k = Cell(key), key[2]
        table, positions, rows = self.judged
        rng = np.random.default_rng([self.seed, 1])
        resampled, places = self.sampler.draw(max(BOOTSTRAP_ROWS, 10 * k), rng)
        cell.gains, cell.run_gains = np.zeros(len(rows)), np.zeros(self.runs)
        labellings = []
        try:
            possible_ks(problem, [k])
            for run in range(self.runs):
                fit = Fit.of(problem, method.algorithm, k, self.seed + run)
                cell.fit = cell.fit or fit
                gains = predictive_gains(rows, table.weights, fit.labels[positions], k)
                cell.gains += gains / self.runs
                cell.run_gains[run] = np.average(gains, weights=table.weights)
                labellings.append(fit.labels[places])
                if self.table.truth is not None:
                    weights = self.table.weights, self.table.copies
                    counts = confusion(self.table.truth, fit.labels, *weights, k)
                    cell.scores.append(agreement(counts.to_numpy()))
        except (MixdistError, MemoryError) as refusal:
            return Cell(key, reason=_reason(refusal))
        refit = Refitter.like(problem, method.algorithm, k, most_starts=3)
        jaccards = [
            bootstrap_jaccard(refit, resampled, np.array(labellings), each).ravel()
            for each in rng.spawn(BOOTSTRAPS)
        ]
        cell.stability = float(pd.DataFrame(jaccards).mean().mean())
        cell.is_arbitrary = self._has_no_structure
        return cell

    @cached_property
    def _has_no_structure(self) -> bool:
        return has_no_structure(self.judged[0])


def _reason(error: Exception) -> str:
    return "It ran out of memory." if isinstance(error, MemoryError) else str(error)
