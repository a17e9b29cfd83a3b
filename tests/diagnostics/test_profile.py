"""Profiles against pandas, SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.oneway import anova_oneway
from statsmodels.stats.proportion import proportion_effectsize
from statsmodels.stats.weightstats import DescrStatsW

import mixdist as md
from tests.algorithms.tables import planted, weights_for

TABLE = planted(200, gaps=0.1)
WEIGHTS = pd.Series(weights_for(TABLE) * (TABLE.index >= 10))


def lines_of(profile, name):
    return profile[profile["column"] == name]


def test_levels_have_weighted_shares_lifts_and_cohens_h():
    result = md.fit(TABLE, k=3, weights=WEIGHTS, n_init=1)
    counts = pd.crosstab(result.labels, TABLE["o0"], WEIGHTS, aggfunc="sum").fillna(0)
    shares, overall = counts.div(counts.sum(axis=1), axis=0), counts.sum() / counts.sum().sum()
    lines = lines_of(result.profile(), "o0")
    assert lines["level"].tolist() == ["none", "low", "mid", "high", "top"] * 3
    expected = {
        "count": counts / WEIGHTS[10:].mean(),
        "share": shares,
        "lift": shares / overall,
        "effect": proportion_effectsize(shares.to_numpy(), overall.to_numpy()),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(lines[name], np.ravel(values), atol=1e-12)


def test_numbers_have_weighted_means_and_standardized_differences():
    result = md.fit(TABLE.assign(x0=TABLE["x0"] + 1e9), k=3, weights=WEIGHTS, n_init=1)
    x = TABLE["x0"].dropna()
    whole = DescrStatsW(x, WEIGHTS[x.index])
    means = x.groupby(result.labels).apply(lambda g: np.average(g, weights=WEIGHTS[g.index]))
    lines = lines_of(result.profile(), "x0")
    np.testing.assert_allclose(lines["mean"] - 1e9, means, atol=1e-5)
    np.testing.assert_allclose(lines["overall"] - 1e9, whole.mean, atol=1e-5)
    np.testing.assert_allclose(lines["effect"], (means - whole.mean) / whole.std, atol=1e-5)


def test_only_supplementary_columns_are_tested_and_an_untestable_one_spoils_nothing():
    result = md.fit(TABLE.assign(wave="first"), "~ n0 + n1 + o0 + x0", k=3, n_init=1)
    assert "p_value" not in result.profile()
    profile = result.profile(["n0", "o1", "x1", "wave"])
    found = profile.groupby("column")[["p_value", "p_adjusted"]].first()
    counts = pd.crosstab(result.labels, TABLE["o1"])
    groups = [group.dropna() for _, group in TABLE["x1"].groupby(result.labels)]
    p = pd.Series({"o1": stats.chi2_contingency(counts)[1], "x1": anova_oneway(groups).pvalue})
    p = p.sort_values()
    assert set(found.dropna().index) == {"o1", "x1"}
    np.testing.assert_allclose(found.loc[p.index, "p_value"], p, rtol=1e-6)
    np.testing.assert_allclose(found.loc[p.index, "p_adjusted"], (p * [2, 1]).cummax(), rtol=1e-6)


def test_sampling_weights_test_on_the_effective_number_of_rows():
    result = md.fit(TABLE, "~ . - o1", k=3, weights=WEIGHTS, n_init=1)
    counts = pd.crosstab(result.labels, TABLE["o1"], WEIGHTS, aggfunc="sum").fillna(0)
    expected = stats.chi2_contingency(counts * WEIGHTS.sum() / (WEIGHTS**2).sum())[1]
    np.testing.assert_allclose(lines_of(result.profile("o1"), "o1")["p_value"], expected, rtol=1e-6)


def test_a_series_is_aligned_by_index():
    result = md.fit(TABLE.drop(columns="x1"), k=3, n_init=1)
    lines = lines_of(result.profile(TABLE["x1"][::-1]), "x1")
    np.testing.assert_allclose(lines["mean"], TABLE["x1"].groupby(result.labels).mean())


def test_a_misspelt_column_is_refused_by_name():
    with pytest.raises(md.MixdistError, match="x11"):
        md.fit(TABLE, k=2, n_init=1).profile("x11")


def test_freq_weights_1_1_8_are_ten_rows():
    table = pd.DataFrame({"a": list("ppq"), "x": [0.0, 1, 9], "s": list("uvv"), "y": [1.0, 2, 4]})
    counted = md.fit(table, "~ a + x", k=2, measure="gower", freq_weights=np.array([1, 1, 8]))
    repeated = md.fit(table.loc[table.index.repeat([1, 1, 8])], "~ a + x", k=2, measure="gower")
    profile = counted.profile(["s", "y"])
    pd.testing.assert_frame_equal(profile, repeated.profile(["s", "y"]))
    assert lines_of(profile, "a")["lift"].tolist() == pytest.approx([0, 1.25, 5, 0])
    expected = stats.chi2_contingency([[0, 8], [1, 1]], correction=False)[1]
    np.testing.assert_allclose(lines_of(profile, "s")["p_value"], expected)
