"""Probabilities, margins of new rows, the classification table and residuals, by hand."""

import itertools
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.stats import chi2_contingency, norm

import mixdist as md
from mixdist.diagnostics import residuals
from mixdist.distributed import reading
from tests.algorithms.tables import counts_for, planted, weights_for
from tests.saving import specimens

TABLE = planted(200, gaps=0.1, groups=3)
LINKED = md.algorithm("lca", direct_effects=True, smoothing=0)


def by_pair(result):
    return result.residuals().set_index(["column", "other"])


def test_probabilities_of_new_rows_follow_from_the_estimates(tmp_path):
    result = md.fit(TABLE, k=3, algorithm="lca")
    new, classes = planted(20, gaps=0.2, seed=1), result.details["classes"]
    joint = np.tile(classes.iloc[0], (20, 1))
    for (row, name), value in new.astype(object).stack().dropna().items():
        own = classes.xs(name)
        is_number = name.startswith("x")
        joint[row] *= (
            norm.pdf(value, *own.loc[["mean", "model_sd"]].values) if is_number else own.loc[value]
        )
    for each in result, md.load(result.save(tmp_path / "fit.mixdist")):
        assert_allclose(each.predict_proba(new), joint / joint.sum(axis=1, keepdims=True))
        assert_allclose(each.margins(new)["margin"], np.diff(np.log(np.sort(joint)))[:, -1])
        assert_frame_equal(each.predict_proba(), result.predict_proba(TABLE))
        assert_frame_equal(each.classification_table(), result.classification_table())


@pytest.mark.parametrize("call", ["predict_proba", "margins"])
def test_new_rows_are_read_as_predict_reads_them(call):
    table = TABLE.astype({"n0": object})
    find, new = getattr(md.fit(table, k=3), call), table[:3].copy()
    new.loc[0], new.loc[1, "n0"] = np.nan, "unheard of"
    with pytest.warns(md.MixdistWarning, match="not seen in fitting"):
        found = find(new.iloc[:, ::-1])
    assert found.iloc[:, 1].isna().tolist() == [True, False, False]
    assert_frame_equal(found[2:], find()[2:3])
    assert_frame_equal(found[:1], find(new[:1]))
    assert find(new[:0]).empty


@pytest.mark.parametrize("algorithm", md.list_algorithms().index)
def test_fitted_rows_have_the_same_margins_when_new(algorithm, tmp_path):
    table = planted(60, numeric=0)
    result = md.fit(table, k=3, algorithm=algorithm, n_init=1)
    loaded = md.load(result.save(tmp_path / "fit.mixdist"))
    same = (result.predict(table) == result.labels).to_numpy(bool)
    assert same.mean() > 0.8
    assert_frame_equal(loaded.margins(table)[same], result.margins()[same])


@pytest.mark.filterwarnings("ignore:Levels not seen")
@pytest.mark.parametrize("name", ["lca", "hybrid", "counts", "dask"])
def test_files_of_version_1_have_probabilities(name):
    loaded = md.load(Path(specimens.__file__).with_name("version_1") / f"{name}.mixdist")
    new = specimens.rows_for(name)
    labels = loaded.predict(new).dropna()
    assert loaded.predict_proba(new).dropna().idxmax(axis=1).tolist() == labels.tolist()
    if name != "dask":
        assert_frame_equal(loaded.predict_proba(), loaded.details["probabilities"])
        assert_allclose(loaded.classification_table().sum(axis=1), 1)
    with pytest.raises(md.MixdistError, match="saved result does not hold"):
        loaded.residuals()


@pytest.mark.parametrize("call", ["predict_proba", "classification_table", "residuals"])
def test_other_algorithms_refuse(call):
    with pytest.raises(md.MixdistError, match=rf"{call}\(\) needs a latent class model.*'kms'"):
        getattr(md.fit(TABLE, k=2, algorithm="kms", n_init=1), call)()


def test_the_classification_table_weights_each_rows_probabilities():
    weights = weights_for(TABLE) * (np.arange(200) > 5)
    result = md.fit(TABLE, k=3, weights=weights)
    shares = result.predict_proba().mul(weights, axis=0)
    expected = shares.groupby(result.labels).sum() / shares.sum()
    assert_allclose(result.classification_table(), expected.T)


def test_with_one_class_residuals_are_the_usual_statistics():
    table = planted(200)
    found = by_pair(md.fit(table, k=1, algorithm=md.algorithm("lca", smoothing=0)))
    test = chi2_contingency(pd.crosstab(table["n1"], table["o0"]))
    between = table.groupby("n0", observed=True)["x0"].transform("mean").var() / table["x0"].var()
    assert_allclose(found.loc[("n1", "o0"), ["chi2", "df"]].tolist(), [test.statistic, test.dof])
    assert found["residual"]["n0", "x0"] == pytest.approx(200 * between / 2)
    assert found["residual"]["x0", "x1"] == pytest.approx(200 * table["x0"].corr(table["x1"]) ** 2)
    assert len(found) == 21
    assert found["residual"].is_monotonic_decreasing


def test_residuals_with_missing_values_and_both_kinds_of_weight():
    table, weights, counts = TABLE.iloc[:, :5], weights_for(TABLE), counts_for(TABLE)
    result = md.fit(table, k=2, algorithm="lca", weights=weights, freq_weights=counts)
    found, classes, total = by_pair(result), result.details["classes"], weights * counts
    total *= total.sum() / (total @ weights)  # they add up to Kish's effective size
    for a, b in itertools.combinations(table, 2):
        both = table[[a, b]].notna().all(axis=1)
        observed = pd.crosstab(table[a], table[b], total, aggfunc="sum").fillna(0)
        left, right = classes.xs(a).loc[list(observed.index)], classes.xs(b).loc[list(observed)]
        expected = (left * (total[both] @ result.predict_proba()[both])).values @ right.values.T
        chi2 = ((observed.to_numpy() - expected) ** 2 / expected).sum()
        assert found["chi2"][a, b] == pytest.approx(chi2)


@pytest.mark.parametrize("is_numeric", [False, True])
def test_a_chain_of_direct_effects_explains_its_ends_too(is_numeric):
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=3000)
    table = pd.DataFrame(rng.random((3000, 5)) < 0.1 + 0.8 * group[:, None], columns=list("abcde"))
    last = rng.normal(group) if is_numeric else rng.binomial(2, 0.3 + 0.4 * group)
    for name in "xyz":
        table[name] = last if is_numeric else pd.Categorical(last)
        others = np.where(rng.random(3000) < 0.7, last, rng.integers(3, size=3000))
        last = rng.normal(last, 0.7) if is_numeric else others
    plain = by_pair(md.fit(table, k=2, algorithm="lca", n_init=2))
    assert set(plain.index[:3]) == {("x", "y"), ("y", "z"), ("x", "z")}
    assert plain["residual"]["x", "z"] > 50
    linked = by_pair(md.fit(table, k=2, algorithm=LINKED, n_init=2))
    assert set(linked.index[linked["direct_effect"]]) == {("x", "y"), ("y", "z")}
    assert linked["residual"].max() < 5


def test_a_pair_never_seen_together_has_no_residual():
    table = TABLE.assign(n1=TABLE["n1"][:100], x0=TABLE["x0"][100:])
    found = by_pair(md.fit(table, k=2, algorithm="lca"))["residual"]
    assert found.index[found.isna()].tolist() == [("n1", "x0")] == [found.index[-1]]


def test_too_wide_a_table_is_refused(monkeypatch):
    monkeypatch.setattr(residuals, "_MOST_COLUMNS", 6)
    with pytest.raises(md.MixdistError, match="up to 6 columns, not 7"):
        md.fit(TABLE, k=2, algorithm="lca", n_init=1).residuals()


def test_dask_counts_every_row(monkeypatch):
    monkeypatch.setattr(reading, "DASK_ROWS", 200)
    table = planted(500, gaps=0.1, groups=2).assign(n=np.arange(500) % 3)
    keywords = {"k": 2, "algorithm": md.algorithm("lca", tolerance=1e-12), "freq_weights": "n"}
    with dask.config.set(scheduler="synchronous"):
        parts = dd.from_pandas(table, npartitions=2)
        spread, whole = md.fit(parts, **keywords), md.fit(table, **keywords)
        assert_frame_equal(spread.predict_proba().compute(), whole.predict_proba(), atol=1e-3)
        assert_frame_equal(whole.predict_proba(parts).compute(), whole.predict_proba())
        assert_frame_equal(whole.margins(parts).compute(), whole.margins())
        assert_frame_equal(spread.classification_table(), whole.classification_table(), atol=1e-3)
        assert_frame_equal(by_pair(spread), by_pair(whole), atol=1e-2, check_like=True)
