"""Algorithms that weight the columns in each cluster still give k real clusters."""

import itertools

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mixdist as md
from tests.algorithms.tables import counts_for, planted


def factorial():
    """Every combination of levels, as in `nursery`. Two clusters can be pure in the last column."""
    rows = itertools.product(*(list("abcde")[:size] for size in (3, 4, 3, 3, 3, 2)))
    return pd.DataFrame(rows).add_prefix("q").astype("category")


def rare_answers():
    """Most answers are "no", so a cluster that is pure in a few columns can hold most rows."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.random((200, 30)) < np.linspace(0.02, 0.3, 30)).add_prefix("q")


def was_repaired(result):
    return any("collapsed" in note for note in result.notes)


each_collapse = pytest.mark.parametrize(
    ("table", "name", "options", "measure"),
    [
        (factorial(), "woc", {}, "udm"),
        (planted(gaps=0.1), "woc", {}, "udm"),
        (factorial(), "scc", {}, None),
        (rare_answers(), "scc", {}, None),
        (rare_answers(), "wkm", {"scope": "cluster"}, "hamming"),
    ],
)


@each_collapse
def test_no_cluster_is_a_remnant(table, name, options, measure):
    result = md.fit(table, k=7, algorithm=md.algorithm(name, **options), measure=measure)
    assert result.sizes.min() >= len(table) / 50
    assert was_repaired(result)
    assert result.converged
    assert result.predict(table).equals(result.labels)
    assert_allclose(result.details["weights"].sum(axis=1), 1)


@each_collapse
def test_a_repaired_fit_takes_counts_as_repeats_in_any_order(table, name, options, measure):
    keywords = {"k": 7, "algorithm": md.algorithm(name, **options), "measure": measure}
    counts = counts_for(table)
    counted = md.fit(table, freq_weights=counts, **keywords)
    repeated = md.fit(table.loc[table.index.repeat(counts)][::-1], n_jobs=2, **keywords)
    assert_array_equal(repeated.labels[::-1], counted.labels.repeat(counts))
    assert repeated.objective == counted.objective


def test_the_weights_and_objective_are_those_of_the_repaired_fit():
    table = factorial()
    result = md.fit(table, k=5, algorithm="woc")
    assert result.sizes.min() >= 30
    labels, expected = result.labels.to_numpy(dtype=int), 0
    for name in table:
        coded = pd.get_dummies(table[name], dtype=float)
        similar = 1 - ((coded - coded.groupby(labels).transform("mean")) ** 2).sum(axis=1) / 2
        expected += similar @ result.details["weights"][name].to_numpy()[labels]
    assert result.objective == pytest.approx(len(table) - expected / table.shape[1])


@pytest.mark.parametrize("name", ["woc", "scc"])
def test_the_repair_on_dask(name):
    with dask.config.set(scheduler="synchronous"):
        result = md.fit(dd.from_pandas(factorial(), npartitions=2), k=5, algorithm=name)
        assert result.sizes.min() >= 30
        assert_array_equal(result.labels.compute().value_counts().sort_index(), result.sizes)


def test_the_published_procedure_is_left_to_collapse():
    result = md.fit(factorial(), k=5, algorithm=md.algorithm("woc", empty="keep"))
    assert result.sizes.min() <= 1
    assert not was_repaired(result)


@pytest.mark.parametrize("few", [1, 4])
@pytest.mark.parametrize(
    "algorithm", ["woc", "scc", md.algorithm("wkm", scope="cluster")], ids=["woc", "scc", "wkm"]
)
def test_a_small_cluster_that_lies_apart_is_kept(algorithm, few):
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1, 2], [60, 50, few])
    answers = np.where(rng.random((len(group), 12)) < 0.02, 3, group[:, None])
    table = pd.DataFrame(answers).add_prefix("q").astype("category")
    result = md.fit(table, k=3, algorithm=algorithm)
    assert_array_equal(result.labels, group)


@pytest.mark.parametrize("spread", [1, 2])
def test_ecc_predicts_its_own_labels_for_rows_of_little_weight(spread):
    table = planted(numeric=0, gaps=0.1)
    weights = np.random.default_rng(0).lognormal(0, spread, len(table))
    result = md.fit(table, k=8, algorithm="ecc", weights=weights)
    assert result.predict(table).equals(result.labels)
