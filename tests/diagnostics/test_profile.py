"""Profiles against pandas, SciPy and statsmodels."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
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


def test_rare_levels_in_a_small_cluster_are_not_rejected_too_often():
    rng, odds = np.random.default_rng(0), 1 / np.arange(1, 31) ** 1.5
    table = pd.DataFrame({"group": np.repeat(list("abc"), [500, 495, 5])})
    noise = pd.DataFrame(rng.choice(30, (1000, 300), p=odds / odds.sum()), dtype="category")
    profile = md.fit(table, k=3, algorithm="kmd", measure="hamming").profile(noise)
    assert 0.02 < (profile.groupby("column", sort=False)["p_value"].first() < 0.05).mean() < 0.08


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize(("scale", "origin"), [(1e-200, 0), (1e200, 0), (1e-280, 0), (60, 1.7e9)])
def test_the_unit_of_a_number_changes_no_effect_or_p_value(weights, scale, origin):
    result = md.fit(TABLE, "~ . - x1", k=3, weights=weights, n_init=1)
    usual, found = (
        lines_of(result.profile(x), "x1") for x in (TABLE["x1"], TABLE["x1"] * scale + origin)
    )
    np.testing.assert_allclose(found[["effect", "p_value"]], usual[["effect", "p_value"]], 1e-6)
    np.testing.assert_allclose(found["mean"], usual["mean"] * scale + origin)


@pytest.mark.parametrize(
    ("convert", "names"),
    [
        (pl.from_pandas, ["n1", "x1"]),
        (pa.Table.from_pandas, ["n1", "x1"]),
        (lambda table: pl.from_pandas(table)["x1"], ["x1"]),
        (lambda table: {"x1": table["x1"].tolist()}, ["x1"]),
    ],
)
def test_columns_without_an_index_are_matched_by_position(convert, names):
    table = TABLE.set_axis(TABLE.index[::-1]).astype({"n1": object})
    result = md.fit(table, "~ . - n1 - x1", k=3, n_init=1)
    pd.testing.assert_frame_equal(result.profile(convert(table[names])), result.profile(names))


@pytest.mark.parametrize(
    "nonsense",
    [
        3.5,
        len,
        [["x1"]],
        [TABLE["x1"]],
        {"y": 1},
        np.ones((200, 2)),
        pa.array([1.0]),
        pl.DataFrame({"y": [1.0]}),
        pl.LazyFrame({"y": [1.0]}),
        pl.col("x1"),
    ],
    ids=lambda given: type(given).__name__,
)
def test_nonsense_is_refused(nonsense):
    with pytest.raises(md.MixdistError, match="supplementary"):
        md.fit(TABLE, k=2, n_init=1).profile(nonsense)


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
