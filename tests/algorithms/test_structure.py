"""Relevant columns and direct effects, against textbook formulas and planted structures."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

import mixdist as md
from benchmarks.awkward import clear
from mixdist.algorithms.mixture.regressions import forward_selection
from mixdist.encoding.asinh import AsinhEncoder
from mixdist.engine.expectation import e_step
from mixdist.engine.mixture import MixtureCosts, Normals
from mixdist.engine.rows import Rows
from mixdist.stats.divisive import Divisions
from mixdist.workers import Workers

SELECTING = md.algorithm("lca", relevance=True, direct_effects=True)


def with_structure(rows=1500):
    """Three clusters, two noise columns, a noisy copy of `c0`, and a number that follows `x0`."""
    rng = np.random.default_rng(0)
    table, _ = clear(rng, rows, categorical=4, numeric=2)
    copy = table["c0"].mask(
        rng.random(rows) < 0.2, table["c0"].sample(frac=1, random_state=0).values
    )
    noise = {"hue": pd.Categorical(rng.integers(4, size=rows)), "hum": rng.normal(size=rows)}
    return table.assign(**noise, copy=copy, echo=table["x0"] + 2 * rng.normal(size=rows))


@pytest.mark.parametrize("algorithm", ["auto", SELECTING], ids=["default", "lca"])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_the_planted_structure_is_found(algorithm, missing):
    table = with_structure()
    table = table.mask(np.random.default_rng(1).random(table.shape) < missing)
    result = md.fit(table, k=3, algorithm=algorithm)
    relevant, effects = result.details["relevant"], result.details["direct_effects"]
    # The default's floor on variances shrinks slopes, so the class may still tell of `echo`.
    assert set(relevant.index[~relevant]) | {"echo"} == {"hue", "hum", "copy", "echo"}
    assert algorithm == "auto" or not relevant["echo"]
    assert effects.to_numpy().tolist() == [["c0", "copy"], ["x0", "echo"]]
    summary = str(result.summary())
    assert "all columns but 'hue', 'hum', 'copy'" in summary
    assert "'c0' -> 'copy', 'x0' -> 'echo'" in summary


def test_parameters_are_counted_by_the_structure():
    table = with_structure()
    free = {name: table[name].nunique() - 1 for name in table.select_dtypes("category")}
    by_class = sum(free[f"c{n}"] for n in range(4)) + 2 * 2
    common = free["hue"] + (free["c0"] + 1) * free["copy"] + 2 + 3
    assert (
        md.fit(table, k=3, algorithm=SELECTING).details["parameters"] == 2 + 3 * by_class + common
    )


@pytest.mark.parametrize(
    ("options", "irrelevant", "effects"),
    [({"relevance": True}, 2, 0), ({"direct_effects": True}, 0, 2)],
)
def test_each_option_of_lca_works_alone(options, irrelevant, effects):
    details = md.fit(with_structure(3000), k=3, algorithm=md.algorithm("lca", **options)).details
    assert ((~details["relevant"]).sum(), len(details["direct_effects"])) == (irrelevant, effects)


def test_one_class_with_direct_effects_is_the_multivariate_normal():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 3)) @ [[1, 2, 3], [0, 1, 1], [0, 0, 1]]
    algorithm = md.algorithm("lca", direct_effects=True, smoothing=0)
    found = md.fit(pd.DataFrame(values), k=1, algorithm=algorithm).details
    normal = multivariate_normal(values.mean(axis=0), np.cov(values.T, bias=True))
    assert found["log_likelihood"] == pytest.approx(normal.logpdf(values).sum())
    assert found["parameters"] == 3 + 6


def test_one_class_with_a_direct_effect_is_the_saturated_two_way_table():
    counts = np.array([[40, 5, 5], [3, 30, 17]])
    a, b = np.indices(counts.shape).reshape(2, -1)
    table = pd.DataFrame({"a": a, "b": b}).astype("category")
    algorithm = md.algorithm("lca", direct_effects=True, smoothing=0)
    found = md.fit(table, k=1, algorithm=algorithm, freq_weights=counts.ravel()).details
    assert found["log_likelihood"] == pytest.approx((counts * np.log(counts / 100)).sum())


def test_the_default_does_not_depend_on_the_sign_of_a_column():
    table = with_structure(400).assign(skewed=lambda t: np.exp(t["x1"] / 2))
    mirrored = table.assign(skewed=-table["skewed"], x0=-table["x0"])
    result, other = md.fit(table, k=3), md.fit(mirrored, k=3)
    pd.testing.assert_series_equal(result.labels, other.labels)
    assert result.objective == pytest.approx(other.objective)


def test_costs_and_the_e_step_follow_their_formulas():
    rng, k = np.random.default_rng(0), 9
    values = rng.normal(size=(2, 50))
    values[0, :10], values[1, 5:15], values[1, 20] = np.nan, np.nan, 40
    codes = rng.integers(3, size=(2, 50))  # 2 is missing
    means, variances = rng.normal(size=(2, k)), rng.uniform(0.5, 2, (2, k))
    parents, slopes, noise = np.array([[-1], [0]]), np.array([[0], [0.7]]), np.array([[0], [1.5]])
    normals = Normals(means, variances, parents, slopes, noise, np.full(2, 9.0), np.array([1.0, 2]))
    by_slot = rng.random((3 + 7, k))
    by_slot[[2, 9]] = 0
    costs = MixtureCosts(rng.random(k), by_slot, (-1, 0), normals)

    x, y = values[..., None]
    given = np.where(np.isnan(x), 0, 0.7 * (x - means[0]))
    spread = np.sqrt(variances[1] * np.where(np.isnan(x), 1 + 1.5**2, 1))
    cells = (
        -norm.logpdf(x, means[0], np.sqrt(variances[0])),
        -norm.logpdf(y, means[1] + given, spread),
    )
    paired = np.where(codes[1] == 2, 6, 2 * codes[0] + codes[1])
    expected = costs.base + by_slot[codes[0]] + by_slot[3 + paired]
    expected += np.nan_to_num(np.minimum(cells[0], 9)) + 2 * np.nan_to_num(np.minimum(cells[1], 9))
    rows, weights = Rows.of(50, codes, [2, 2], values), rng.random(50)
    np.testing.assert_allclose(costs.matrix(rows), expected)

    joint = np.exp(-expected)
    chances = joint / joint.sum(axis=1, keepdims=True)
    found = e_step(costs, rows, weights, Workers())
    assert found.log_likelihood == pytest.approx(weights @ np.log(joint.sum(axis=1)))
    assert found.uncertainty == pytest.approx(-weights @ (chances * np.log(chances)).sum(axis=1))
    np.testing.assert_allclose(found.sizes, weights @ chances)
    np.testing.assert_allclose(found.modal, np.bincount(chances.argmax(axis=1), weights, k))
    np.testing.assert_allclose(found.counts[3 + 1], (weights * (paired == 1)) @ chances)
    terms = np.where(cells[0] < 9, chances * (x - means[0]), 0)
    np.testing.assert_allclose(found.moments[1, 0], weights @ terms)


def test_forward_selection_equals_least_squares_one_step_at_a_time():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 7)) @ np.triu(rng.normal(size=(7, 7)))
    values -= values.mean(axis=0)
    parents, slopes, left = forward_selection(values.T @ values / 200, np.array(0.05), 3)

    def regress(child, given):
        own = np.linalg.lstsq(values[:, given], values[:, child])[0]
        return own, (values[:, child] - values[:, given] @ own).var()

    for child in range(7):
        chosen = []
        while len(chosen) < min(3, child):
            rest = {c: regress(child, [*chosen, c])[1] for c in range(child) if c not in chosen}
            if 1 - min(rest.values()) / regress(child, chosen)[1] < 0.05:
                break
            chosen.append(min(rest, key=rest.get))
        assert parents[child].tolist() == chosen + [-1] * (3 - len(chosen))
        np.testing.assert_allclose(slopes[child, : len(chosen)], regress(child, chosen)[0])
        assert left[child] == pytest.approx(regress(child, chosen)[1])


def transformed(values):
    values = np.sort(values)
    encoder, out = AsinhEncoder.likeliest(None, values, np.ones(len(values))), np.empty(len(values))
    encoder.encode(values, out)
    return out


@pytest.mark.parametrize("sign", [1, -1])
def test_a_lognormal_column_is_made_nearly_normal(sign):
    scores = np.sort(np.random.default_rng(0).normal(size=2000))
    assert np.corrcoef(transformed(sign * np.exp(sign * scores)), scores)[0, 1] > 0.99


def test_three_modes_do_not_pass_for_skew():
    values = np.sort(np.random.default_rng(0).normal(8 * (np.arange(1500) % 3)))
    assert np.corrcoef(transformed(values), values)[0, 1] > 0.99


def test_a_partition_does_not_depend_on_those_asked_for_before():
    points, weights = np.random.default_rng(0).normal(size=(300, 4)), np.full(300, 1 / 300)
    used = Divisions(points, weights)
    used.partition(9)
    np.testing.assert_array_equal(used.partition(3), Divisions(points, weights).partition(3))


def test_a_wide_table_gets_few_false_effects_and_keeps_its_clusters():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 200)) + rng.integers(2, size=(60, 1)))
    result = md.fit(table, k=[1, 2])
    assert result.k == 2
    assert len(result.details["direct_effects"]) < 40  # of 19,900 pairs


@pytest.mark.parametrize("outlier", [9999, 1e12, 1e300])
def test_an_outlier_is_left_out_of_the_estimates(outlier):
    table, _ = clear(np.random.default_rng(0), 300)
    result = md.fit(table.assign(x0=table["x0"].mask(table.index == 0, outlier)), k=3)
    members = table["x0"][1:].groupby(result.labels).agg(["mean", "std"]).T
    np.testing.assert_allclose(result.details["classes"].loc["x0"], members, atol=0.05)


def test_parents_that_are_not_whole_numbers_never_reach_a_kernel():
    ones, parents = np.ones((2, 1)), np.array([[np.nan], [1e9]])
    with pytest.raises(ValueError, match="do not fit together"):
        Normals(ones, ones, parents, ones, ones, ones[:, 0], ones[:, 0])
