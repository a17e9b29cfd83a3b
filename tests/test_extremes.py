"""Odd input that random calls have turned up."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import mixdist as md
from mixdist.estimators import Clusterer
from tests.algorithms.tables import planted

TABLE = planted(40, nominal=2, ordinal=1, numeric=1)


def test_augment_takes_one_row_as_predict_does():
    result = md.fit(TABLE, k=2, n_init=1)
    for row in (TABLE.iloc[3], TABLE.iloc[3].to_dict()):
        found = result.augment(row)
        assert list(found) == [*TABLE, "cluster"]
        assert found["cluster"].tolist() == [result.labels[3]]


def test_counts_whose_sum_overflows():
    with pytest.raises(md.MixdistError, match="add up"):
        md.learn(TABLE, freq_weights=np.full(40, 1e308))


@pytest.mark.parametrize("weight", [1e-320, 1e100])
def test_column_weights_beyond_the_range_of_floats(weight):
    with pytest.raises(md.MixdistError, match=r"column_weights.*n0"):
        md.dist(TABLE, measure="lin", column_weights={"n0": weight})


def test_two_rows_that_share_only_a_very_light_column():
    table = pd.DataFrame({"light": list("abab"), "heavy": [None, "u", "v", "u"]})
    found = md.dist(table, measure="hamming", column_weights={"light": 1e-30})
    assert np.isfinite(found.condensed).all()


def test_a_level_of_almost_no_weight():
    table = TABLE[["n0", "n1"]].astype(object)
    table.loc[0] = "rare"
    faint, fainter = (
        md.dist(table, measure="anderberg", weights=np.append(weight, np.ones(39))).to_numpy()
        for weight in (1e-4, 1e-12)
    )
    np.testing.assert_allclose(fainter[1:, 1:], faint[1:, 1:])


@pytest.mark.parametrize("weight", [1e-320, 1e308])
def test_extreme_weights_on_dask(weight):
    with pytest.raises(md.MixdistError, match="divide them"):
        md.learn(dd.from_pandas(TABLE.assign(w=weight), npartitions=2), weights="w")


def test_bins_of_huge_numbers():
    table = pd.DataFrame({"x": [1.5, 2, 3, 1e30, 2e30], "y": list("aabbb")})
    levels = md.learn(table, measure=md.measure("hamming", bins=2)).levels("x")
    assert levels.index[-1].right == 2e30


def test_levels_takes_one_name():
    with pytest.raises(md.MixdistError, match="one column"):
        md.learn(TABLE).levels(["n0", "n1"])


def test_wrong_arguments_of_an_estimator():
    with pytest.raises(md.MixdistError, match="random_state"):
        Clusterer(2, random_state="7").fit(TABLE)
    with pytest.raises(md.MixdistError, match="sample_weight"):
        Clusterer(2).fit(TABLE, sample_weight="x0")


def test_intervals_on_dask():
    table = TABLE.assign(x0=pd.cut(TABLE["x0"], 3).astype("interval"))
    found = md.learn(dd.from_pandas(table, npartitions=2)).levels("x0")
    pd.testing.assert_frame_equal(found, md.learn(table).levels("x0"))


@pytest.mark.parametrize("names", [range(4), [3, 2, 1, 0]])
def test_true_is_not_the_column_named_1(names):
    with pytest.raises(md.MixdistError, match="names True"):
        md.learn(TABLE.set_axis(names, axis=1), weights=True)


def test_a_huge_whole_number_as_smoothing():
    algorithm = md.algorithm("lca", smoothing=10**30)
    assert np.isfinite(md.fit(TABLE, k=2, algorithm=algorithm, n_init=1).objective)


def test_too_many_runs(tmp_path):
    result = md.fit(TABLE, k=2, n_init=1)
    for call in (result.stability, result.prediction_strength, result.diagnostics):
        with pytest.raises(md.MixdistError, match="limit"):
            call(10**30)
    with pytest.raises(md.MixdistError, match="limit"):
        result.report(tmp_path / "report.html", runs=10**30)
