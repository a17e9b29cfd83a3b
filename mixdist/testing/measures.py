"""The conformance checks of a measure: those that all must pass, and its declared properties."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from mixdist.api import dist, fit, learn
from mixdist.arrays import Floats
from mixdist.measures.definition import MEASURES, ConfiguredMeasure
from mixdist.testing.harness import require, run_checks, sample_table, with_missing


def check_measure(measure: Any) -> None:
    """Raise an AssertionError that lists whatever a measure gets wrong on seeded tables.

    Every measure must be symmetric, finite and repeatable; must not depend on the order of rows,
    the names of levels or the direction of a scale; must accept missing values and weights; and
    must work in `fit`. It must also have the properties that it declares. A function of two rows
    sees the user's own values, so it may depend on them.

    Parameters
    ----------
    measure : name, configured measure, or registered function

    Examples
    --------
    >>> import mixdist as md
    >>> md.testing.check_measure("hamming")
    """
    configured = MEASURES.configure(measure)
    checks, declared = _Checks(configured), configured.definition
    by_counts = not declared.compares_rows
    applies = {
        checks.is_a_distance: True,
        checks.ignores_row_order: True,
        checks.counts_frequency_weights: True,
        checks.clusters: True,
        checks.skips_missing: not declared.coding,
        checks.ignores_names_and_units: by_counts,
        checks.ignores_direction: by_counts,
        checks.ignores_order: not declared.ordered,
        checks.puts_equal_rows_at_zero: declared.equal_at_zero,
        checks.separates: declared.separates,
        checks.obeys_triangle_inequality: declared.triangle,
    }
    chosen = [check for check, wanted in applies.items() if wanted]
    run_checks(f"The measure {configured!r}", chosen, seeds=4 if by_counts else 1)


@dataclass(frozen=True, eq=False)
class _Checks:
    """The conformance checks of one measure, each a method."""

    measure: ConfiguredMeasure

    def is_a_distance(self, rng: Generator) -> None:
        table = self._table(rng)
        square = self._distances(table)
        require(np.isfinite(square).all(), "some distances between complete rows are not finite")
        require(_same(square, square.T), "it is not symmetric")
        require(square.max() > square.min(), "all its distances are equal")
        require(_same(square, self._distances(table)), "it gives other distances when run again")

    def ignores_row_order(self, rng: Generator) -> None:
        table = self._table(rng)
        shuffled = learn(table.sample(frac=1, random_state=rng), measure=self.measure)
        same = _same(shuffled.pairwise(table, table), self._distances(table))
        require(same, "it depends on the order of rows")

    def counts_frequency_weights(self, rng: Generator) -> None:
        table = self._table(rng)
        freq = rng.integers(1, 4, len(table))
        weighted = learn(table, measure=self.measure, freq_weights=freq).pairwise(table)
        repeated = learn(table.loc[table.index.repeat(freq)], measure=self.measure)
        require(_same(weighted, repeated.pairwise(table)), "freq_weights differ from repeated rows")
        fractional = dist(table, measure=self.measure, weights=rng.uniform(0.05, 2, len(table)))
        require(np.isfinite(fractional.condensed).all(), "fractional weights break it")

    def clusters(self, rng: Generator) -> None:
        result = fit(self._table(rng), k=3, measure=self.measure, n_init=1)
        require(result.labels.nunique() == 3, "it does not give k clusters")

    def skips_missing(self, rng: Generator) -> None:
        distances = dist(with_missing(self._table(rng), rng), measure=self.measure).condensed
        require(np.isfinite(distances).all(), "a missing value makes a distance unknown")

    def ignores_names_and_units(self, rng: Generator) -> None:
        table = self._table(rng)
        changed = table.assign(price=table["price"] * 1000 - 7)
        for name, column in table.select_dtypes("category").items():
            names = [f"level {rank}" for rank in rng.permutation(len(column.cat.categories))]
            changed[name] = column.cat.rename_categories(names)
        same = _same(self._distances(changed), self._distances(table))
        require(same, "it depends on the names or the coding order of levels, or on units")

    def ignores_direction(self, rng: Generator) -> None:
        table = self._table(rng)
        same = _same(self._distances(_reordered(table, [4, 3, 2, 1, 0])), self._distances(table))
        require(same, "reversing an ordinal scale changes it")

    def ignores_order(self, rng: Generator) -> None:
        table = self._table(rng)
        same = _same(self._distances(_reordered(table, [2, 0, 4, 1, 3])), self._distances(table))
        require(same, "it declares ordered=False, but depends on the order of levels")

    def puts_equal_rows_at_zero(self, rng: Generator) -> None:
        itself = self._distances(self._table(rng)).diagonal()
        require((itself < 1e-12).all(), "it declares equal_at_zero, but equal rows are not at 0")

    def separates(self, rng: Generator) -> None:
        table = self._table(rng)
        levels = table.select_dtypes("category").astype(str).to_numpy()
        differ = (levels[:, None] != levels).any(axis=2)
        apart = (self._distances(table)[differ] > 0).all()
        require(apart, "it declares separates, but puts different rows at 0")

    def obeys_triangle_inequality(self, rng: Generator) -> None:
        # A violation in one level table shows between rows that differ in that column alone.
        table = self._table(rng)
        probes = [table]
        for name in table.columns:
            values = table[name].drop_duplicates().iloc[:6]
            probes.append(table.iloc[[0] * len(values)].assign(**{name: values.to_numpy()}))
        rows = pd.concat(probes, ignore_index=True)
        square = learn(table, measure=self.measure).pairwise(rows, rows)
        shortest_detour = (square[:, :, None] + square).min(axis=1)
        holds = (square <= shortest_detour * (1 + 1e-9) + 1e-12).all()
        require(holds, "it declares triangle, but breaks the triangle inequality")

    def _table(self, rng: Generator) -> pd.DataFrame:
        return sample_table(rng, 24 if self.measure.definition.compares_rows else 60)[0]

    def _distances(self, table: pd.DataFrame) -> Floats:
        return learn(table, measure=self.measure).pairwise(table, table)


def _reordered(table: pd.DataFrame, order: list[int]) -> pd.DataFrame:
    scale = table["size"].cat
    return table.assign(size=scale.reorder_categories(scale.categories[order]))


def _same(one: Floats, other: Floats) -> bool:
    return np.allclose(one, other, rtol=1e-8, atol=1e-10)
