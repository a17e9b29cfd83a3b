"""Latent classes, against StepMix and against the formulas written out."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import xlogy
from scipy.stats import norm
from sklearn.metrics import adjusted_rand_score

import mixdist as md
from benchmarks.awkward import clear
from tests.algorithms.tables import counts_for, planted, weights_for


def fit(table, k=2, *, options=None, **keywords):
    return md.fit(table, k=k, algorithm=md.algorithm("lca", **options or {}), **keywords)


def fit_unsmoothed(table, k=2, **keywords):
    return fit(table, k, options={"smoothing": 0, "tolerance": 1e-12, "max_iter": 5000}, **keywords)


def joint_densities(table, classes):
    """Rows by classes, straight from the published parameters."""
    joint = np.tile(classes.loc[("(class)", "share")].to_numpy(), (len(table), 1))
    for name, column in table.items():
        own = classes.xs(name)
        values, known = column.dropna().to_numpy(), column.notna().to_numpy()
        if column.dtype == "category":
            joint[known] *= own.loc[values].to_numpy()
        else:
            joint[known] *= norm.pdf(values[:, None], own.loc["mean"], own.loc["model_sd"])
    return joint


def maximized(table, shared):
    """The textbook M step, where `shared` has each row's weight in each class."""
    lines = {("(class)", "share"): shared.sum(axis=0) / shared.sum()}
    for name, column in table.items():
        values, part = column.dropna().to_numpy(), shared[column.notna()]
        part = part / part.sum(axis=0)
        if column.dtype == "category":
            lines |= {(name, level): part[values == level].sum(axis=0) for level in set(values)}
        else:
            lines[name, "mean"] = mean = values @ part
            lines[name, "model_sd"] = np.sqrt((part * (values[:, None] - mean) ** 2).sum(axis=0))
    return pd.DataFrame(lines).T


# From StepMix 3.0.0: the best of 5 starts (40 for "weights") with abs_tol=1e-12, and its
# "categorical" and "continuous" models, or their "_nan" forms. The weights averaged 1.
STEPMIX = {
    "categorical": ({"numeric": 0}, False, -2225.1238, 33),
    "gaps": ({"numeric": 0, "gaps": 0.15}, False, -1927.8075, 33),
    "weights": ({"numeric": 0}, True, -2213.7277, 33),
    "numeric": ({"nominal": 0, "ordinal": 0, "numeric": 3}, False, -2469.9044, 13),
    "mixed": ({}, False, -3682.6103, 41),
    "mixed, gaps and weights": ({"gaps": 0.15}, True, -3152.9512, 41),
}


@pytest.mark.parametrize("case", STEPMIX)
def test_maximum_likelihood_is_that_of_stepmix(case):
    shape, weighted, log_likelihood, parameters = STEPMIX[case]
    table = planted(400, groups=2, **shape)
    result = fit(table, options={"smoothing": 0}, weights=weights_for(table) if weighted else None)
    assert result.details["log_likelihood"] == pytest.approx(log_likelihood, abs=1e-3)
    assert result.details["parameters"] == parameters


def test_a_literal_em_from_the_true_classes_ends_at_the_same_model():
    table, truth = clear(np.random.default_rng(0), 60, 2, categorical=2, numeric=1, purity=0.4)
    table = table.mask(np.eye(60, 3, dtype=bool))
    counts, probabilities = counts_for(table), 0.1 + 0.8 * np.eye(2)[truth]
    for _ in range(80):
        joint = joint_densities(table, maximized(table, probabilities * counts[:, None]))
        probabilities = joint / joint.sum(axis=1, keepdims=True)
    result = fit_unsmoothed(table, freq_weights=counts)
    assert result.objective == pytest.approx(-counts @ np.log(joint.sum(axis=1)), abs=1e-3)
    assert adjusted_rand_score(result.labels, joint.argmax(axis=1)) == 1


@pytest.mark.parametrize("k", [1, 3, 9, 17])
def test_the_statistics_follow_from_the_parameters(k):
    table = planted(80, gaps=0.1)
    counts = counts_for(table)
    result = fit(table, k, freq_weights=counts, n_init=1)
    details, size = result.details, counts.sum()
    joint = joint_densities(table, details["classes"])
    probabilities = joint / joint.sum(axis=1, keepdims=True)
    log_likelihood = counts @ np.log(joint.sum(axis=1))
    bic = (k - 1 + k * (2 + 3 + 4 + 4 + 3 + 2 * 2)) * np.log(size) - 2 * log_likelihood
    entropy = -counts @ xlogy(probabilities, probabilities).sum(axis=1)

    np.testing.assert_allclose(details["probabilities"], probabilities, atol=1e-9)
    np.testing.assert_array_equal(result.predict(table), probabilities.argmax(axis=1))
    assert details["log_likelihood"] == pytest.approx(log_likelihood) == -result.objective
    assert details["bic"] == pytest.approx(bic)
    assert details["icl"] == pytest.approx(bic + 2 * entropy)
    assert details["entropy"] == pytest.approx(1 - entropy / (size * np.log(k)) if k > 1 else 1)


def test_parameters_are_counted_by_levels_whatever_their_codes():
    table = pd.DataFrame({"two": [1, 99] * 15, "six": [0, 2, 3, 7, 50, 51] * 4 + [0] * 6})
    assert fit(table, 3, nominal=["two", "six"]).details["parameters"] == 2 + 3 * (1 + 5)


def test_a_wholly_pooled_variance_is_one_parameter():
    details = fit(planted(80, 0, 0, 2), 3, options={"pooling": 1}).details
    assert details["parameters"] == 2 + 2 * (3 + 1)
    assert details["classes"].loc[("x0", "model_sd")].nunique() == 1


@pytest.mark.parametrize("ordered", [True, False])
def test_smoothing_favours_neighbouring_levels_only_if_they_have_an_order(ordered):
    rating = np.append(np.zeros(60, int), np.tile([1, 2, 3, 4], 10))
    table = pd.DataFrame(dict.fromkeys("abcd", rating > 0))
    table["rating"] = pd.Categorical(rating, ordered=ordered)
    unused = fit(table).details["classes"].xs("rating")[0].to_numpy()[1:]
    assert (unused > 0).all()
    if ordered:
        assert (np.diff(unused) < 0).all()
    else:
        assert unused == pytest.approx(unused[0], rel=1e-3)


@pytest.mark.parametrize("column", ["zero-inflated", "0/1"])
def test_a_heap_of_ties_in_a_noise_column_does_not_capture_a_class(column):
    rng = np.random.default_rng(0)
    table, truth = clear(rng, 500, numeric=0)
    sizes = rng.exponential(size=500) if column == "zero-inflated" else 1
    result = fit(table.assign(noise=sizes * (rng.random(500) < 0.3)), 3)
    assert adjusted_rand_score(truth, result.labels) > 0.9
    assert result.details["classes"].loc[("noise", "model_sd")].min() > 0.1


def test_twelve_classes_are_found():
    table, truth = clear(np.random.default_rng(0), 1200, 12, categorical=14, numeric=2)
    assert adjusted_rand_score(truth, fit(table, 12).labels) > 0.95


def test_a_change_of_units_only_shifts_the_likelihood():
    table = planted(100, gaps=0.1)
    result, other = fit(table), fit(table.assign(x0=1000 * table["x0"] + 5))
    pd.testing.assert_series_equal(result.labels, other.labels)
    assert other.objective == pytest.approx(result.objective + table["x0"].count() * np.log(1000))


def test_a_column_weight_of_two_is_the_column_twice():
    table, _ = clear(np.random.default_rng(0), 200, 2)
    weighted = fit(table, column_weights={"c0": 2, "x0": 2})
    assert weighted.objective == pytest.approx(
        fit(table.assign(c=table["c0"], x=table["x0"])).objective
    )


def test_an_empty_row_has_no_probabilities_and_a_weightless_one_has():
    table = planted(40)
    table.loc[0] = np.nan
    probabilities = fit(table, weights=1.0 * (np.arange(40) != 1)).details["probabilities"]
    assert probabilities.loc[0].isna().all()
    np.testing.assert_allclose(probabilities[1:].sum(axis=1), 1)


@pytest.mark.parametrize("ratio", [2, 5])
def test_a_wide_class_is_not_split(ratio):
    rng = np.random.default_rng(0)
    is_wide = rng.random((600, 1)) < 0.5
    table = pd.DataFrame(
        np.where(is_wide, rng.normal(20, ratio, (600, 3)), rng.normal(size=(600, 3)))
    )
    assert fit(table, range(1, 5)).k == 2


def test_true_is_not_taken_for_the_level_one():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"b": rng.random(80) < 0.5, "o": pd.Categorical(rng.integers(3, size=80))})
    classes = fit(table).details["classes"]
    assert list(map(str, classes.xs("b").index)) == ["False", "True"]
    assert list(map(str, classes.xs("o").index)) == ["0", "1", "2"]


def test_the_adjusted_bic_needs_over_22_rows():
    assert fit(planted(22), [1, 2]).criteria["abic"].isna().all()
    with pytest.raises(md.MixdistError, match="over 22 effective rows"):
        fit(planted(22), [1, 2], criterion="abic")
