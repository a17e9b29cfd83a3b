"""Tests under sampling weights: against R's survey 4.5, and their size and power."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixdist as md
from tests.diagnostics.tables import says

QUICK = {"algorithm": "kmd", "measure": "hamming", "n_init": 1}


def survey(rows=120):
    rng = np.random.default_rng(0)
    three, answer = rng.choice(3, rows, p=[0.2, 0.3, 0.5]), rng.choice(list("abcd"), rows)
    x, gaps = rng.normal(size=rows) + 0.3 * three, rng.random(rows) < 0.2
    columns = {
        "two": pd.Categorical(three > 1),
        "three": pd.Categorical(three),
        "level": answer,
        "level_gaps": pd.Series(answer).mask(gaps),
        "empty_cells": np.where((three == 0) & (answer < "c"), "d", answer),
        "number": x,
        "number_gaps": np.where(gaps, np.nan, x),
        "one_constant": np.where(three == 0, 0.5, x),
        "w": rng.lognormal(0, 0.6, rows) * np.where(three == 0, 3, 1),
    }
    return pd.DataFrame(columns)


SURVEY = survey()
HELD_BACK = list(SURVEY.columns[2:-1])
# With d = svydesign(ids=~1, weights=~w): svychisq(~ level + three, d), svyttest(number ~ two, d)
# and regTermTest(svyglm(number ~ three, d), ~three).
FROM_R = {
    "two": [0.6424836, 0.7963119, 0.0001246104, 1.506661e-07, 3.374274e-05, 0.001565906],
    "three": [0.8666168, 0.9357343, 3.539529e-05, 1.842208e-07, 0.0001042601, 0.0003471878],
}


def p_values(table, names, by="three", **keywords):
    k = len(table[by].cat.categories)
    profile = md.fit(table, f"~ {by}", k=k, **QUICK, **keywords).profile(names)
    return profile.groupby("column")["p_value"].first()[names]


@pytest.mark.parametrize("by", FROM_R)
def test_p_values_are_those_of_r(by):
    assert_allclose(p_values(SURVEY, HELD_BACK, by, weights="w"), FROM_R[by], rtol=1e-6)


def test_equal_weights_are_no_weights():
    assert_allclose(
        p_values(SURVEY.assign(w=0.3), HELD_BACK, weights="w"), p_values(SURVEY, HELD_BACK)
    )


@pytest.mark.parametrize("on_dask", [False, True])
@pytest.mark.parametrize("equal", [False, True])
def test_freq_weights_are_repeated_rows_under_sampling_weights(on_dask, equal):
    table = SURVEY.assign(n=SURVEY.index % 4, sparse=pd.Categorical(SURVEY.index % 37))
    table["w"], names = 0.3 if equal else table["w"], [*HELD_BACK, "sparse"]
    repeated = table.loc[table.index.repeat(table["n"])]
    table = dd.from_pandas(table, npartitions=3) if on_dask else table
    assert_allclose(
        p_values(table, names, weights="w", freq_weights="n"),
        p_values(repeated, names, weights="w"),
    )


@pytest.mark.parametrize("weight", [3, 1 / 5])
def test_noise_is_rejected_at_the_stated_rate_when_one_cluster_has_its_own_weight(weight):
    rng, small = np.random.default_rng(0), np.arange(1000) < 100
    noise = pd.DataFrame(rng.normal(size=(1000, 200)))
    table = pd.concat([noise.add_prefix("x"), (noise > 0.3).add_prefix("q")], axis=1)
    names, weights = list(table), np.where(small, weight, 1)
    table = pd.concat([table, pd.Series(small, name="two", dtype="category")], axis=1)
    assert 0.025 < (p_values(table, names, "two", weights=weights) < 0.05).mean() < 0.08


def test_thousands_of_levels_are_tested():
    rng = np.random.default_rng(0)
    three, place = rng.integers(3, size=20_000), rng.integers(3000, size=20_000)
    moved = np.where(rng.random(20_000) < 0.3, place - place % 3 + three, place)
    noise = {f"noise{r}": rng.permutation(place) for r in range(20)}
    table = pd.DataFrame({"three": three, "real": moved, **noise}, dtype="category")
    found = p_values(table, ["real", *noise], weights=rng.lognormal(0, 0.6, 20_000))
    assert (found[list(noise)] < 0.05).sum() <= 3
    assert found["real"] < 1e-6


def test_columns_that_the_clusters_decide_differ_and_a_constant_is_not_tested():
    codes = SURVEY["three"].astype(int)
    table = SURVEY.assign(same=codes.astype(str), steps=codes // 2 * 1.5, flat=2.5)
    table["four"] = pd.Categorical(np.where(SURVEY.index % 2, codes, 3))
    table["copy"] = table["four"]
    assert (p_values(table, ["same", "steps"], weights="w") < 1e-9).all()
    assert p_values(table, ["copy"], "four", weights="w").item() < 1e-6
    assert p_values(table, ["flat"], weights="w").isna().all()


def independent(rng, rows, columns, odds=(1, 1)):
    return pd.DataFrame(rng.choice(len(odds), (rows, columns), p=np.divide(odds, sum(odds))))


def has_note(table, weights):
    result = md.fit(table, k=2, ordinal=list(table), weights=np.asarray(weights), **QUICK)
    return says(result, "No structure")


def test_weights_that_are_a_product_over_columns_are_no_structure():
    rng = np.random.default_rng(0)
    tables = [independent(rng, 2000, 6) for _ in range(10)]
    assert sum(has_note(table, 2.0 ** (table[0] + table[1])) for table in tables) >= 9


def test_association_that_only_the_sampling_made_is_no_structure():
    rng, noted = np.random.default_rng(0), 0
    for _ in range(10):
        table = independent(rng, 2000, 4, (1, 1, 1))
        table = table[(table[0] != table[1]) | (rng.random(2000) < 1 / 8)]
        noted += has_note(table, np.where(table[0] == table[1], 8, 1))
    assert noted >= 9


@pytest.mark.parametrize("heavy", [[300], [50] * 5])
@pytest.mark.parametrize("odds", [(1, 2, 1), (50, 1)])
def test_a_few_extreme_weights_are_no_structure(heavy, odds):
    rng, weights = np.random.default_rng(0), np.append(heavy, np.ones(300 - len(heavy)))
    tables = [independent(rng, 300, 20, odds).mask(rng.random((300, 20)) < 0.1) for _ in range(10)]
    assert sum(has_note(table, weights) for table in tables) >= 9


@pytest.mark.parametrize(("share", "usual", "marked"), [(0.5, 0.35, 0.65), (0.06, 0.04, 0.3)])
def test_weak_and_rare_clusters_are_found_under_weights(share, usual, marked):
    rng = np.random.default_rng(0)
    for _ in range(5):
        chances = np.where(rng.random((1000, 1)) < share, marked, usual)
        table = pd.DataFrame(rng.random((1000, 10)) < chances)
        assert not has_note(table, rng.lognormal(0, 0.6, 1000))


def test_the_note_does_not_depend_on_the_order_of_rows():
    table = SURVEY[["three", "level", "level_gaps", "w"]].assign(level=np.roll(SURVEY["level"], 1))
    one, other = (md.fit(t, k=2, weights="w", **QUICK) for t in (table, table[::-1]))
    assert says(one, "No structure")
    assert one.notes == other.notes


def test_a_small_weighted_cluster_and_rare_levels_are_not_rejected_too_often():
    rng, small = np.random.default_rng(0), np.arange(600) < 8
    noise = pd.DataFrame(rng.normal(size=(600, 400)))
    rare = pd.DataFrame(np.digitize(noise, [0, 1.6, 2, 2.3])).astype("category")
    table = pd.concat([noise.add_prefix("x"), rare.add_prefix("q")], axis=1)
    names = list(table)
    table = pd.concat([table, pd.Series(small, name="two", dtype="category")], axis=1)
    rejected = p_values(table, names, "two", weights=rng.lognormal(0, 0.8, 600)) < 0.05
    assert 0.015 < rejected[:400].mean() < 0.08
    assert 0 < rejected[400:].mean() < 0.08  # so sparse a table cannot reach 5%
