"""The note that the clusters cut a continuum."""

import dask.dataframe as dd
import numpy as np
import pytest

import mixdist as md
from benchmarks.awkward import clear, independent
from benchmarks.harder import COLUMN_KINDS, TRAITS, across_a_factor, likert, one_trait, symptoms


def says_continuum(table, **keywords):
    return any("continuum" in note for note in md.fit(table, **keywords).notes)


@pytest.mark.parametrize("trait", TRAITS)
@pytest.mark.parametrize("kind", COLUMN_KINDS)
def test_one_trait_is_called_a_continuum(kind, trait):
    assert says_continuum(one_trait(np.random.default_rng(0), 600, kind=kind, trait=trait), k=3)


def test_it_is_so_with_weights_and_missing_values_on_dask_and_under_lca():
    rng = np.random.default_rng(0)
    table = one_trait(rng, 600, kind="Likert")
    assert says_continuum(table.mask(rng.random(table.shape) < 0.1), weights=rng.uniform(1, 4, 600))
    assert says_continuum(dd.from_pandas(table, npartitions=2), k=2)
    assert says_continuum(table, k=3, algorithm="lca")


def in_a_line(rng):
    table = one_trait(rng, 600, loading=0)
    return table.add(3 * rng.integers(4, size=600), axis=0), None


CLUSTERED = {
    "two classes": lambda rng: clear(rng, 300, 2, numeric=0),
    "two classes of Likert items": lambda rng: likert(rng, 300, 2),
    "two classes of yes or no": lambda rng: symptoms(rng, 300, 2, each=4),
    "two parties": lambda _: (md.datasets.load("voting"), None),
    "three classes": lambda rng: clear(rng, 60),
    "across a common factor": across_a_factor,
    "four clusters in a line": in_a_line,
}


@pytest.mark.parametrize("k", [2, None])
@pytest.mark.parametrize("name", CLUSTERED)
def test_clear_clusters_are_not_even_if_too_few_are_asked_for(name, k):
    assert not says_continuum(CLUSTERED[name](np.random.default_rng(0))[0], k=k)


def test_independent_columns_are_no_continuum():
    assert not says_continuum(independent(np.random.default_rng(0), 500), k=2)
