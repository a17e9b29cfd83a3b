"""Run several methods on one table, and judge them by criteria that favour no measure."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.diagnostics.association import structure_notes
from mixdist.diagnostics.geometry import Geometry
from mixdist.diagnostics.information import predictive_gains
from mixdist.diagnostics.stability import bootstrap_jaccard
from mixdist.diagnostics.totals import confusion
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError
from mixdist.fitting.choosing import possible_ks
from mixdist.fitting.fit import Fit
from mixdist.fitting.method import Method
from mixdist.fitting.problem import Problem
from mixdist.fitting.resampling import Sampler, as_levels
from mixdist.measures.definition import DEFAULT_BINS
from mixdist.stats.agreement import adjusted_rand, agreement
from mixdist.stats.contingency import contingency_table
from mixdist.stats.sample_sizes import BOOTSTRAP_ROWS, CORRELATED_ROWS, JUDGED_ROWS
from mixdist.table.table import Table
from mixdist.workers import Workers

BOOTSTRAPS = 10  # few, but all methods get the same ones

Key = tuple[str | None, str, int]  # measure, algorithm, k


@dataclass(eq=False)
class Entry:
    """One line of a comparison: one method at one k, with its results over the runs.

    `fit` is the first run's, or None with the `reason` why there is none. `scores` has each run's
    agreement with known classes. `gains` has the predictive gain of each judged row, as its mean
    over the runs, and `run_gains` that of each run, as its mean over the rows.
    """

    key: Key
    fit: Fit | None = None
    reason: str = ""
    scores: list[pd.Series] = field(default_factory=list)
    stability: float = np.nan
    gains: Floats = field(default_factory=lambda: np.zeros(0))
    run_gains: Floats = field(default_factory=lambda: np.zeros(0))


class Experiment:
    """The conditions under which methods are compared: one table, and a number of seeded runs.

    All entries share the table's counts, the seeds and the resamples, so differences are paired.
    """

    def __init__(self, table: Table, runs: int, seed: int, workers: Workers) -> None:
        self.table, self.runs, self.seed = table, runs, seed
        self.workers, self.sampler = workers, Sampler(table)

    def run(self, methods: list[Method], ks: list[int]) -> list[Entry]:
        """An entry for each method and k. One that cannot run does not stop the others."""
        quiet, entries = Workers(self.workers.n_jobs), []
        with self.table.sharing():
            for method in self.workers.watch(methods, len(methods), "Comparing"):
                measure = repr(method.measure) if method.measure else None
                keys = [(measure, repr(method.algorithm), k) for k in ks]
                try:
                    problem = method.prepare(self.table, quiet)
                except (MixdistError, MemoryError) as refusal:
                    entries += [Entry(key, reason=_reason(refusal)) for key in keys]
                else:
                    entries += [self._entry(key, problem, method) for key in keys]
        return entries

    @cached_property
    def judged(self) -> tuple[Table, Ints, Rows]:
        """The rows on which fit is judged, their positions, and their levels."""
        table, positions = self.sampler.draw(JUDGED_ROWS, np.random.default_rng(self.seed))
        return table, positions, as_levels(table, DEFAULT_BINS)[1]

    def agreement(self, fits: list[Fit]) -> Floats:
        """The adjusted Rand index between each two partitions."""
        matrix, weights = np.ones((len(fits), len(fits))), self.table.weights.total
        for i, one in enumerate(fits):
            for j, other in enumerate(fits[:i]):
                both = contingency_table(one.labels, other.labels, weights, one.k, other.k)
                matrix[i, j] = matrix[j, i] = adjusted_rand(both)
        return matrix

    def correlation(self, fits: dict[str, Fit]) -> pd.DataFrame:
        """Spearman's correlation between the measures' distances, over the pairs of a sample."""
        _, positions = self.sampler.draw(CORRELATED_ROWS, np.random.default_rng(self.seed))
        cells, ranks = self.table.cells.take(positions), {}
        for name, fit in fits.items():
            geometry = Geometry.of_measure(fit.problem)
            distances = geometry.distance.condensed(geometry.encoder.encode(cells), Workers())
            ranks[name] = pd.Series(distances.astype(np.float32)).rank()  # so that ties stay ties
        return pd.DataFrame(ranks).corr().rename_axis(index="measure", columns="measure")

    def _entry(self, key: Key, problem: Problem, method: Method) -> Entry:
        entry, k = Entry(key), key[2]
        table, positions, rows = self.judged
        rng = np.random.default_rng([self.seed, 1])
        resampled, places = self.sampler.draw(max(BOOTSTRAP_ROWS, 10 * k), rng)
        entry.gains, entry.run_gains = np.zeros(len(rows)), np.zeros(self.runs)
        labellings = []
        try:
            possible_ks(problem, [k])
            for run in range(self.runs):
                fit = method.fit(problem, k, self.seed + run)
                entry.fit = entry.fit or fit
                gains = predictive_gains(rows, table.weights.total, fit.labels[positions], k)
                entry.gains += gains / self.runs
                entry.run_gains[run] = np.average(gains, weights=table.weights.total)
                labellings.append(fit.labels[places])
                if (counts := confusion(fit)) is not None:
                    entry.scores.append(agreement(counts.to_numpy()))
        except (MixdistError, MemoryError) as refusal:
            return Entry(key, reason=_reason(refusal))
        method = Method.used_by(fit, most_starts=3)
        jaccards = [
            bootstrap_jaccard(method, k, resampled, np.array(labellings), each).ravel()
            for each in rng.spawn(BOOTSTRAPS)
        ]
        entry.stability = float(pd.DataFrame(jaccards).mean().mean())
        return entry

    @cached_property
    def structure_notes(self) -> list[str]:
        """A note if the judged rows show no association between columns."""
        return structure_notes(self.judged[0])


def _reason(error: Exception) -> str:
    return "It ran out of memory." if isinstance(error, MemoryError) else str(error)
