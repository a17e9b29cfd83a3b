"""Estimates of latent classes and their errors, against poLCA, formulas and refits."""

from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import mixdist as md
from mixdist.algorithms.mixture import precision
from tests.algorithms.tables import counts_for, planted, weights_for

CHANCES = np.array([[0.85, 0.8, 0.75, 0.8, 0.7], [0.2, 0.3, 0.25, 0.15, 0.3]])


def published(name):
    table = pd.read_csv(Path(__file__).parents[1] / "data" / f"{name}.csv")
    return table.drop(columns="n").astype("category"), table["n"].to_numpy()


def fit(table, k=2, options=None, **keywords):
    return md.fit(table, k=k, algorithm=md.algorithm("lca", **options or {}), **keywords)


def answers(rng, rows):
    group = (rng.random(rows) < 0.35) * 1
    return pd.DataFrame(rng.random((rows, 5)) < CHANCES[group], columns=list("abcde")), group


@pytest.mark.parametrize(("options", "within"), [({"smoothing": 0}, 1.5e-4), ({}, 2.5e-3)])
def test_estimates_and_errors_are_those_of_polca(options, within):
    table, counts = published("values")
    details = fit(table, options=options, freq_weights=counts).details
    lines = [("(class)", "share"), *((name, 1) for name in "ABCD")]
    estimates = [[0.7208, 0.2864, 0.6704, 0.646, 0.8676], [0.2792, 0.0068, 0.0602, 0.0735, 0.2309]]
    errors = [[0.0561, 0.0393, 0.0489, 0.0482, 0.0379], [0.0561, 0.0254, 0.0649, 0.0642, 0.0929]]
    assert_allclose(details["classes"].loc[lines].T, estimates, atol=within)
    assert_allclose(details["standard_errors"].loc[lines].T, errors, atol=within / 2)
    assert details["standard_errors"].index.equals(details["classes"].index)
    assert details["error_method"] == "empirical information"


@pytest.mark.parametrize("weighted", [False, True])
def test_one_class_has_the_errors_of_a_sample_mean(weighted):
    table = planted(200, 2, 0, 1, gaps=0.1)
    weights = weights_for(table) if weighted else np.ones(200)
    errors = fit(table, 1, {"smoothing": 0}, weights=weights).details["standard_errors"][0]
    for line, values in {("x0", "mean"): table["x0"], ("n1", "a"): table["n1"] == "a"}.items():
        known = table[line[0]].notna()
        own, y = weights[known] / weights[known].sum(), values[known].to_numpy(float)
        assert errors[line] == pytest.approx(np.linalg.norm(own * (y - own @ y)), rel=1e-3)


@pytest.mark.parametrize("case", ["numeric", "column weights", "direct effect"])
def test_the_sandwich_is_the_infinitesimal_jackknife(case):
    rng = np.random.default_rng(0)
    table, group = answers(rng, 3000)
    options, keywords = {"tolerance": 1e-15, "max_iter": 5000}, {"n_init": 2}
    if case == "numeric":  # of unequal spread, which the model pools
        x = (2 * group + rng.integers(-1, 2, 3000) * (1 + group)).astype(float)
        table = table[["a", "b"]].assign(x=np.where(rng.random(3000) < 0.1, np.nan, x))
    elif case == "column weights":
        table, keywords["column_weights"] = table.drop(columns="e"), {"a": 0.7}
    else:
        table["e"] = table["e"].where(rng.random(3000) < 0.4, table["d"])
        options["direct_effects"] = True
    counts = table.value_counts(dropna=False)
    table, counts = counts.index.to_frame(index=False), counts.to_numpy()

    def details(added):
        return fit(table, 2, options, freq_weights=counts + added, **keywords).details

    own = details(0)
    moves = [details(one)["classes"] - own["classes"] for one in np.eye(len(table), dtype=int)]
    expected = np.sqrt(sum(n * move**2 for n, move in zip(counts, moves, strict=True)))
    errors = own["standard_errors"].dropna()
    assert own["error_method"] == "sandwich"
    assert set(errors.index.get_level_values(0)) == {"(class)", *table}
    assert (own["parameters"] > 11) == (case == "direct effect")
    assert_allclose(errors, expected.loc[errors.index], rtol=0.02)


@pytest.mark.parametrize("weighted", [False, True])
def test_intervals_cover(weighted):
    rng, covered = np.random.default_rng(0), []
    truth = np.vstack([[0.65, 0.35], CHANCES.T])
    for _ in range(40):
        table, weights = answers(rng, 2000 if weighted else 800)[0], None
        if weighted:  # the chance of being drawn depends on an answer
            chances = np.where(table["a"], 0.2, 1)
            drawn = rng.random(len(table)) < chances
            table, weights = table[drawn], 1 / chances[drawn]
        details = fit(table, weights=weights, n_init=1).details
        misses = np.abs(details["classes"].iloc[::2] - truth)
        covered.append(misses < 1.96 * details["standard_errors"].iloc[::2])
    assert 0.91 < np.mean(covered) < 0.98


@pytest.mark.parametrize(("numeric", "weighted"), [(0, False), (1, False), (1, True)])
def test_counts_are_repeated_rows(numeric, weighted):
    table = planted(200, numeric=numeric, gaps=0.1, groups=2)
    table, counts = table.assign(w=weights_for(table) if weighted else 1), counts_for(table)
    counted = fit(table, weights="w", freq_weights=counts).details
    repeated = fit(table.loc[table.index.repeat(counts)], weights="w").details
    assert counted["standard_errors"].notna().mean(axis=None) > 0.7
    for name in "classes", "standard_errors":
        assert_frame_equal(counted[name], repeated[name], rtol=1e-5)


@pytest.mark.parametrize("options", [{"smoothing": 0}, {}])
def test_only_estimates_on_the_boundary_have_no_error(options):
    table, counts = published("carcinoma")
    details = fit(table, 3, options, freq_weights=counts).details
    classes, errors = details["classes"].to_numpy(), details["standard_errors"].to_numpy()
    inside = np.abs(classes - 0.5) < 0.495
    assert (np.isnan(errors) == ~inside).all()
    assert 0.01 < errors[inside].min() < errors[inside].max() < 0.13


def test_many_parameters_do_not_inflate_the_errors():
    rng = np.random.default_rng(0)
    group = np.arange(300) % 2
    table = pd.DataFrame(rng.binomial(4, 0.3 + 0.4 * group, (30, 300)).T).astype("category")
    details = fit(table, n_init=2).details
    chances, errors = (details[name].xs(2, level=1) for name in ("classes", "standard_errors"))
    assert_allclose(errors, np.sqrt(chances * (1 - chances) / 150), rtol=0.02)


def test_a_column_that_is_the_same_in_every_class_has_no_errors():
    rng = np.random.default_rng(0)
    table = answers(rng, 500)[0].assign(coin=rng.random(500) < 0.5, noise=rng.normal(size=500))
    errors = fit(table, options={"relevance": True}).details["standard_errors"]
    assert set(errors.dropna().index.get_level_values(0)) == {"(class)", *"abcde"}


def test_it_says_why_there_are_no_errors(monkeypatch):
    table, group = answers(np.random.default_rng(0), 300)
    x, y = np.random.default_rng(1).normal(size=(2, 300))
    found = {
        "identify": fit(table[["a", "b"]]).details,
        "direct": fit(table.assign(x=x + group, y=x + y / 2), 2, {"direct_effects": True}).details,
    }
    monkeypatch.setattr(precision, "_MOST_SUMS", 10)
    for reason, details in (found | {"too large": fit(table).details}).items():
        assert reason in details["error_method"]
        assert details["standard_errors"].isna().all(axis=None)


@pytest.mark.parametrize("algorithm", ["lca", "hybrid"])
def test_a_class_has_its_own_mean_and_spread_in_the_users_units(algorithm):
    rng = np.random.default_rng(0)
    table, group = answers(rng, 400)
    table["pay"] = np.where(rng.random(400) < 0.1, np.nan, 1e3 * rng.lognormal(2 * group))
    result = md.fit(table, k=2, algorithm=algorithm, weights=(weights := weights_for(table)))
    known = table["pay"].notna()
    shares, pay = result.predict_proba().mul(weights, axis=0)[known], table["pay"][known]
    own = result.details["classes"].xs("pay")
    assert ("model_sd" in own.index) == (algorithm == "lca")
    for j in range(2):
        mean = np.average(pay, weights=shares[j])
        spread = np.sqrt(np.average((pay - mean) ** 2, weights=shares[j]))
        assert_allclose(own.loc[["mean", "sd"], j], [mean, spread], rtol=1e-3)


def test_the_spread_of_zeros_and_ones_follows_from_their_mean():
    table = answers(np.random.default_rng(0), 500)[0].astype(float)
    own = fit(table, numeric=list(table)).details["classes"].xs("a")
    assert_allclose(own.loc["sd"] ** 2, own.loc["mean"] * (1 - own.loc["mean"]), atol=1e-4)


def test_on_dask_there_are_estimates_but_no_errors():
    table = planted(300, groups=2, gaps=0.1)
    details = fit(dd.from_pandas(table, npartitions=2), n_init=2).details
    assert_frame_equal(details["classes"], fit(table, n_init=2).details["classes"], atol=2e-3)
    assert "Dask" in details["error_method"]
