"""The conformance checks of an algorithm."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from mixdist.api import fit
from mixdist.fitting.algorithm import ALGORITHMS, ConfiguredAlgorithm
from mixdist.results.cluster_result import ClusterResult
from mixdist.testing.harness import require, run_checks, sample_table, with_missing


def check_algorithm(algorithm: Any, measure: Any = None) -> None:
    """Raise an AssertionError that lists whatever an algorithm gets wrong on seeded tables.

    It must give exactly k clusters; give the same ones for the same seed, in any order of rows
    and on any number of threads; leave the global random state alone; accept missing values and
    weights; predict a row alike alone and in a batch; and find well-separated clusters.

    Parameters
    ----------
    algorithm : name, configured algorithm, or registered function
    measure : name or configured measure, optional
        By default, the algorithm's own.

    Examples
    --------
    >>> import mixdist as md
    >>> md.testing.check_algorithm("kmd")
    """
    checks = _Checks(ALGORITHMS.configure(algorithm), measure)
    every = [
        checks.gives_k_clusters,
        checks.is_repeatable,
        checks.accepts_missing_and_weights,
        checks.predicts,
        checks.finds_obvious_clusters,
    ]
    run_checks(f"The algorithm {checks.algorithm!r}", every, seeds=2)


@dataclass(frozen=True, eq=False)
class _Checks:
    """The conformance checks of one algorithm, each a method."""

    algorithm: ConfiguredAlgorithm
    measure: Any

    def gives_k_clusters(self, rng: Generator) -> None:
        table, _ = sample_table(rng, 60)
        few = sample_table(rng, 60, numeric=False)[0].drop_duplicates().iloc[:6]
        for rows, k in ((table, 1), (table, 2), (table, 7), (few, 5), (few, 6)):
            result = self._fit(rows, k)
            require(result.labels.nunique() == k, f"it does not give {k} clusters for k = {k}")
            require(np.isfinite(result.objective), "its objective is not finite")

    def is_repeatable(self, rng: Generator) -> None:
        table, _ = sample_table(rng, 60, noise=0.9)
        labels = self._fit(table, 4).labels
        again = self._fit(table.sample(frac=1, random_state=rng), 4, n_jobs=1).labels
        require(again.sort_index().equals(labels), "the same seed gives other clusters")

    def accepts_missing_and_weights(self, rng: Generator) -> None:
        table = with_missing(sample_table(rng, 60)[0], rng)
        freq = rng.integers(1, 4, len(table))
        weighted = self._fit(table, 3, freq_weights=freq).labels
        repeated = self._fit(table.loc[table.index.repeat(freq)], 3).labels
        same = weighted.repeat(freq.tolist()).equals(repeated)
        require(same, "freq_weights differ from repeated rows")
        fractional = self._fit(table, 3, weights=rng.uniform(0.05, 2, len(table)))
        require(fractional.labels.nunique() == 3, "fractional weights break it")

    def predicts(self, rng: Generator) -> None:
        table, _ = sample_table(rng, 60)
        result = self._fit(table, 3)
        alone = pd.concat([result.predict(table.iloc[[row]]) for row in range(5)])
        require(alone.equals(result.predict(table).iloc[:5]), "a row's label depends on its batch")

    def finds_obvious_clusters(self, rng: Generator) -> None:
        # The clusters are nearly pure, so an ARI of 0.8 leaves room for a few misplaced rows.
        table, planted = sample_table(rng, 120, noise=0.05)
        require(self._fit(table, 3).score(planted)["ari"] > 0.8, "it misses obvious clusters")

    def _fit(self, table: pd.DataFrame, k: int, **keywords: Any) -> ClusterResult:
        return fit(table, k=k, algorithm=self.algorithm, measure=self.measure, **keywords)
