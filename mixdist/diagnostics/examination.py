"""The diagnostics of one fit, each worked out when it is first asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mixdist.algorithms.fit import Fit
from mixdist.arrays import Floats, Ints
from mixdist.diagnostics.association import structure_notes
from mixdist.diagnostics.baseline import Baseline
from mixdist.diagnostics.information import level_counts, reproduced, separation
from mixdist.diagnostics.margins import tied_share
from mixdist.diagnostics.resampling import Refitter, Sampler, as_levels, shuffled
from mixdist.diagnostics.silhouette import MeanWidths, mean_widths
from mixdist.diagnostics.stability import DISSOLVED, bootstrap_jaccard, split_strength
from mixdist.engine.rows import Rows
from mixdist.errors import listing
from mixdist.measures.view import ColumnView
from mixdist.table.table import Table

RESAMPLED_ROWS = 2000

_SHUFFLED_COPIES = 5
_SMALL_CLUSTER = 5
_DECIDES = 0.8
_LEADS = 0.6
_REPRODUCES = 0.9
_FINE_BINS = 32  # for one numeric column; two have a quarter as many each
_MANY_TIES = 0.1
_NO_BETTER = 0.01


@dataclass(frozen=True, eq=False)
class Examination:
    """Whatever needs resampling works on at most RESAMPLED_ROWS rows, drawn by `seed`."""

    fit: Fit
    seed: int
    sampler: Sampler

    @cached_property
    def widths(self) -> MeanWidths:
        """The mean silhouette widths."""
        return mean_widths([self.fit], self.seed, size=RESAMPLED_ROWS)[0]

    @cached_property
    def baseline(self) -> Baseline:
        """What the method finds when the columns are shuffled."""
        return Baseline(self.fit, self.sampler, self.seed)

    @property
    def shuffled_width(self) -> float:
        """The mean width on shuffled columns, where it can be had unasked."""
        measure = self.fit.problem.measure
        if self.fit.k == 1 or (measure and measure.method.definition.needs == "rows"):
            return np.nan  # a function of two rows is too slow
        return self.baseline.silhouette(self.fit.k)

    @cached_property
    def counts(self) -> dict[ColumnView, Floats]:
        """Levels by clusters for each column."""
        return level_counts(self.fit)

    @cached_property
    def separation(self) -> pd.DataFrame:
        """Each column's share of the separation."""
        return separation(self.counts, self.fit.sizes.sum())

    @cached_property
    def ties(self) -> float:
        """The share of rows that are tied between clusters."""
        exact = 10**7 // (self.fit.k * self.fit.problem.encoded.width)
        return tied_share(self.fit, RESAMPLED_ROWS if self.widths.is_estimate else exact, self.seed)

    @property
    def sampled_rows(self) -> int | None:
        """How many rows resampling works on, if that is not all."""
        return RESAMPLED_ROWS if self.sampler.rows > RESAMPLED_ROWS else None

    def stability(self, runs: int) -> pd.DataFrame:
        """Hennig's Jaccard by cluster, beside its mean over clusters on shuffled columns."""
        refit = Refitter.of(self.fit)
        real, baseline = self._beside_shuffled(
            lambda table, labels, rng: bootstrap_jaccard(refit, table, labels, rng),
            runs,
            "Bootstrap",
        )
        found = pd.DataFrame(real)
        return pd.DataFrame(
            {
                "jaccard": found.mean(),
                "dissolved": (found <= DISSOLVED).sum() / found.count(),
                "shuffled": pd.DataFrame(baseline).mean().mean(),
            }
        ).rename_axis(index="cluster")

    def prediction_strength(self, runs: int) -> tuple[float, float]:
        """The mean over splits, and the same on shuffled columns."""
        refit = Refitter.of(self.fit)
        real, baseline = self._beside_shuffled(
            lambda table, _, rng: np.array([split_strength(refit, table, rng)]), runs, "Splits"
        )
        return float(pd.DataFrame(real).mean().mean()), float(pd.DataFrame(baseline).mean().mean())

    def indices(self, runs: int, stability: pd.DataFrame | None = None) -> pd.DataFrame:
        """Each index beside its value on shuffled columns."""
        stability = self.stability(runs) if stability is None else stability
        pairs = {
            "silhouette": (self.widths.overall, self.baseline.silhouette(self.fit.k)),
            "jaccard": (stability["jaccard"].mean(), stability["shuffled"].mean()),
            "prediction_strength": self.prediction_strength(runs),
        }
        table = pd.DataFrame.from_dict(pairs, "index", columns=["observed", "shuffled"])
        return table.assign(excess=table["observed"] - table["shuffled"])

    @cached_property
    def doubts(self) -> list[str]:
        """Notes on what is doubtful about the clusters."""
        if self.fit.k == 1:
            return []
        doubts = [*self._on_structure(), *self._on_columns()]
        if self.ties >= _MANY_TIES:
            doubts.append(
                f"{self.ties:.0%} of rows are tied between clusters, and were placed "
                "arbitrarily. margins() flags them."
            )
        sizes = self.fit.sizes
        if small := np.flatnonzero(
            (sizes > 0) & (sizes < min(_SMALL_CLUSTER, sizes.sum() / 50))
        ).tolist():
            doubts.append(f"Fewer than {_SMALL_CLUSTER} rows are in cluster {listing(small)}.")
        return doubts

    def _on_structure(self) -> list[str]:
        if notes := structure_notes(self._sample[0]):
            return notes
        if len(self.counts) > 1 and self.widths.overall < self.shuffled_width + _NO_BETTER:
            return [
                f"The silhouette ({self.widths.overall:.2f}) is no better than with each column "
                f"shuffled on its own ({self.shuffled_width:.2f}). These clusters may be "
                "arbitrary: see diagnostics()."
            ]
        return []

    def _on_columns(self) -> list[str]:
        shares = self.separation["share"].sort_values(ascending=False, kind="stable")
        for count in (1, 2):
            if len(shares) < 2 * count:
                break
            names, share = shares.index[:count], shares.iloc[:count].sum()
            # Other columns borrow from those they go with, so the shares alone can miss it.
            if share >= _DECIDES or (share >= _LEADS and self._reproduced(names) >= _REPRODUCES):
                return [
                    f"The clusters are decided almost wholly by {listing(names)}, "
                    f"with {share:.0%} of the separation."
                ]
        return []

    def _reproduced(self, names: pd.Index) -> float:
        table, labels = self._sample
        view, rows = as_levels(table, _FINE_BINS // len(names) ** 2)
        kept = [r for r, each in enumerate(view.columns) if each.column.name in list(names)]
        chosen = Rows.of(len(rows), rows.codes[kept], rows.sizes[kept])
        return reproduced(chosen, table.weights, labels, self.fit.k)

    @cached_property
    def _sample(self) -> tuple[Table, Ints]:
        table, positions = self.sampler.draw(RESAMPLED_ROWS, np.random.default_rng(self.seed))
        return table, self.fit.labels[positions]

    @cached_property
    def _shuffled(self) -> list[tuple[Table, Fit]]:
        rng, refit = np.random.default_rng([self.seed, 1]), Refitter.of(self.fit)
        copies = [shuffled(self._sample[0], rng) for _ in range(_SHUFFLED_COPIES)]
        return [(copy, fit) for copy in copies if (fit := refit(copy, self.seed))]

    def _beside_shuffled(
        self, index: Callable[[Table, Ints, np.random.Generator], Floats], runs: int, title: str
    ) -> tuple[list[Floats], list[Floats]]:
        """An index `runs` times on the sample, and half as often on its shuffled copies."""
        copies = [(table, fit.labels) for table, fit in self._shuffled]
        tables = [self._sample] * runs + (copies * runs)[: -(-runs // 2)]
        rngs = np.random.default_rng([self.seed, 2]).spawn(len(tables))
        steps = self.fit.problem.workers.watch(zip(tables, rngs, strict=True), len(tables), title)
        values = [index(*table, rng) for table, rng in steps]
        return values[:runs], values[runs:]
