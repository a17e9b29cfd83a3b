"""The diagnostics of one fit, each worked out when it is first asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from mixdist.arrays import Floats, Ints
from mixdist.diagnostics.baseline import Baseline
from mixdist.diagnostics.centers import Bases, count_bases
from mixdist.diagnostics.information import level_counts, separation
from mixdist.diagnostics.margins import tied_share
from mixdist.diagnostics.silhouette import Silhouette, silhouettes
from mixdist.diagnostics.stability import DISSOLVED, bootstrap_jaccard, split_strength
from mixdist.diagnostics.totals import ColumnSums, clustered_sums
from mixdist.encoding.encoder import ColumnEncoder
from mixdist.fitting.fit import Fit
from mixdist.fitting.method import Method
from mixdist.fitting.resampling import Sampler, shuffled
from mixdist.stats.sample_sizes import EXACT_TIES_STEPS, RESAMPLED_ROWS
from mixdist.table.table import Table
from mixdist.workers import Workers

_SHUFFLED_COPIES = 5  # for the baselines of stability, since one would be noisy


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """All that describes and judges one fit, each part worked out when it is first asked for.

    Whatever resamples works on at most RESAMPLED_ROWS rows, which the fit's seed draws.
    """

    fit: Fit
    sampler: Sampler

    @cached_property
    def silhouette(self) -> Silhouette:
        """The mean silhouette widths."""
        return silhouettes([self.fit], RESAMPLED_ROWS)[0]

    @cached_property
    def baseline(self) -> Baseline:
        """What the method finds when the columns are shuffled."""
        return Baseline(self.fit, self.sampler)

    @property
    def may_refit(self) -> bool:
        """Whether to fit again unasked. A measure that calls Python for each pair is too slow."""
        return not Method.used_by(self.fit).compares_rows

    @property
    def shuffled_width(self) -> float:
        """The mean silhouette width on shuffled columns, or NaN if it cannot be had unasked."""
        return self.baseline.silhouette(self.fit.k) if self.fit.k > 1 and self.may_refit else np.nan

    @cached_property
    def bases(self) -> Bases:
        """How many rows each center rests on."""
        return count_bases(self.fit)

    @cached_property
    def sums(self) -> list[ColumnSums]:
        """The sums by cluster of each column that took part."""
        return clustered_sums(self.fit)

    @cached_property
    def counts(self) -> dict[ColumnEncoder, Floats]:
        """Levels by clusters for each column."""
        return level_counts(self.fit)

    @cached_property
    def separation(self) -> pd.DataFrame:
        """Each column's share of the separation."""
        return separation(self.counts, self.fit.sizes.sum())

    @cached_property
    def ties(self) -> float:
        """The share of rows that are tied between clusters."""
        exact = EXACT_TIES_STEPS // (self.fit.k * self.fit.problem.encoded.width)
        return tied_share(self.fit, RESAMPLED_ROWS if self.silhouette.is_estimate else exact)

    @property
    def sampled_rows(self) -> int | None:
        """How many rows resampling works on, if that is not all."""
        return RESAMPLED_ROWS if self.sampler.n_rows > RESAMPLED_ROWS else None

    def stability(self, runs: int) -> pd.DataFrame:
        """Hennig's Jaccard by cluster, beside its mean over clusters on shuffled columns."""
        jaccard = partial(bootstrap_jaccard, Method.used_by(self.fit), self.fit.k)
        real, baseline = self._real_and_shuffled(jaccard, runs, "Bootstrap")
        dissolved = (real <= DISSOLVED).sum() / real.count()
        columns = {
            "jaccard": real.mean(),
            "dissolved": dissolved,
            "shuffled": baseline.mean().mean(),
        }
        return pd.DataFrame(columns).rename_axis(index="cluster")

    def prediction_strength(self, runs: int) -> tuple[float, float]:
        """The mean over splits, and the same on shuffled columns."""
        strength = partial(split_strength, Method.used_by(self.fit), self.fit.k)
        real, baseline = self._real_and_shuffled(
            lambda table, _, rng: np.array([strength(table, rng)]), runs, "Splits"
        )
        return float(real.mean().mean()), float(baseline.mean().mean())

    def indices(self, runs: int, stability: pd.DataFrame | None = None) -> pd.DataFrame:
        """Each index beside its value on shuffled columns."""
        stability = self.stability(runs) if stability is None else stability
        pairs = {
            "silhouette": (self.silhouette.overall, self.baseline.silhouette(self.fit.k)),
            "jaccard": (stability["jaccard"].mean(), stability["shuffled"].mean()),
            "prediction_strength": self.prediction_strength(runs),
        }
        table = pd.DataFrame.from_dict(pairs, "index", columns=["observed", "shuffled"])
        return table.assign(excess=table["observed"] - table["shuffled"])

    @cached_property
    def sample(self) -> tuple[Table, Ints]:
        """The rows that resampling works on, as a table, and their clusters."""
        table, positions = self.sampler.draw(RESAMPLED_ROWS, np.random.default_rng(self.fit.seed))
        return table, self.fit.labels[positions]

    @cached_property
    def _shuffled(self) -> list[tuple[Table, Ints]]:
        rng, method = np.random.default_rng([self.fit.seed, 1]), Method.used_by(self.fit)
        copies = [shuffled(self.sample[0], rng) for _ in range(_SHUFFLED_COPIES)]
        refit = partial(method.refit, ks=[self.fit.k], seed=self.fit.seed, workers=Workers())
        return [(copy, fit.labels) for copy in copies for fit in refit(copy)]

    def _real_and_shuffled(
        self, index: Callable[[Table, Ints, np.random.Generator], Floats], runs: int, title: str
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """An index `runs` times on the sample, and half as often on its shuffled copies."""
        tables = [self.sample] * runs + (self._shuffled * runs)[: -(-runs // 2)]
        rngs = np.random.default_rng([self.fit.seed, 2]).spawn(len(tables))
        steps = self.fit.problem.workers.watch(zip(tables, rngs, strict=True), len(tables), title)
        values = [index(*table, rng) for table, rng in steps]
        return pd.DataFrame(values[:runs]), pd.DataFrame(values[runs:])
