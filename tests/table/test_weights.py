"""Sampling weights, counts, column weights and known classes."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import mixdist as md

EITHER = pytest.mark.parametrize("keyword", ["weights", "freq_weights"])


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    columns = {
        "diet": rng.choice(["fish", "meat", "vegan", None], 30),
        "health": pd.Categorical(rng.integers(1, 5, 30), ordered=True),
        "age": rng.integers(18, 90, 30),
    }
    return pd.DataFrame(columns, [f"r{row}" for row in range(30)])


@pytest.fixture
def three():
    return pd.DataFrame({"x": [0, 1, 10], "w": [1, 1, 8]}, list("abc"))


def test_weights_are_rescaled_to_the_number_of_rows(three):
    result = md.fit(three, k=2, weights="w", measure="gower")
    assert_allclose(result.sizes, [2.4, 0.6])
    assert result.labels.tolist() == [1, 1, 0]
    assert list(result.columns.index) == ["x"]


def test_counts_are_not_rescaled(three):
    assert md.fit(three, k=2, freq_weights="w", measure="gower").sizes.tolist() == [8, 2]


def test_weights_and_counts_multiply(three):
    result = md.fit(three, k=2, freq_weights="w", weights=[6, 6, 1], measure="gower")
    assert_allclose(result.sizes, [6, 4])


@pytest.mark.parametrize("factor", [1e-200, 1 / 3, 1e200])
def test_only_ratios_matter(survey, factor):
    weights = np.arange(1.0, 31)
    plain, scaled = (md.dist(survey, weights=w).condensed for w in (weights, weights * factor))
    assert_allclose(scaled, plain)
    assert not np.allclose(plain, md.dist(survey).condensed)


@pytest.mark.parametrize(
    "given",
    [
        lambda w: w,
        lambda w: w.iloc[::-1],
        lambda w: w / w.sum(),
        lambda w: w.astype("Float64"),
        lambda w: pd.concat([pd.Series({"spare": 99}, name="w"), w]),
    ],
)
def test_a_series_is_aligned_and_its_column_stays_out(three, given):
    result = md.fit(three, k=2, weights=given(three["w"]), measure="gower")
    assert_allclose(result.sizes, [2.4, 0.6])
    assert list(result.columns.index) == ["x"]


def test_weights_that_only_derive_from_a_column_leave_it_in(three):
    assert list(md.learn(three, weights=1 / three["w"]).columns.index) == ["x", "w"]


def test_a_repeated_index_aligns_only_with_itself(three):
    three.index = ["a", "a", "b"]
    assert_allclose(md.fit(three, k=2, weights=three["w"], measure="gower").sizes, [2.4, 0.6])
    with pytest.raises(md.MixdistError, match=r"repeats labels.*to_numpy"):
        md.learn(three, weights=three["w"].iloc[::-1])


@pytest.mark.parametrize("algorithm", ["kmd", "kpt", "kms"])
def test_counts_are_repeated_rows(survey, algorithm):
    counts = np.resize([1, 1, 8, 0], 30)
    counted = md.fit(survey, k=[2, 3], algorithm=algorithm, freq_weights=counts)
    repeated = md.fit(survey.loc[survey.index.repeat(counts)], k=[2, 3], algorithm=algorithm)
    assert_series_equal(counted.labels.repeat(counts), repeated.labels)
    assert_series_equal(counted.sizes, repeated.sizes)
    for table in ("centers", "criteria", "columns"):
        assert_frame_equal(getattr(counted, table), getattr(repeated, table))


@EITHER
@pytest.mark.parametrize("measure", ["gower", "udm", "emd"])
def test_a_row_of_weight_0_teaches_nothing_and_is_labelled_as_new(survey, keyword, measure):
    survey.loc["r0", ["diet", "age"]] = ["insects", 900]
    result = md.fit(survey, k=3, measure=measure, **{keyword: [0] + [1] * 29})
    without = md.fit(survey.iloc[1:], k=3, measure=measure)
    assert result.objective == pytest.approx(without.objective)
    assert_frame_equal(result.columns, without.columns)
    with pytest.warns(md.MixdistWarning, match="'insects'"):
        assert_series_equal(result.labels, without.predict(survey))


@EITHER
def test_rows_of_weight_0_have_no_say_in_spelling(keyword):
    table = pd.DataFrame({"x": ["yes", "YES", "YES", "no"]})
    assert md.learn(table, **{keyword: [1, 0, 0, 1]}).columns.loc["x", "levels"] == ["no", "yes"]


def test_a_row_that_takes_no_part_needs_no_weight():
    table = pd.DataFrame({"x": [1, 2, None], "w": [3, 1, None]})
    assert_allclose(md.fit(table, k=2, weights="w").sizes, [1.5, 0.5])


@EITHER
@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([1, -1, 1], "negative in 1 row, first in row 'b'"),
        ([1, None, 1], "missing in 1 row, first in row 'b'"),
        ([1, np.inf, 1], "infinity, first in row 'b'"),
        (["1", "heavy", "1"], "'heavy'"),
        ([1, 2], "3 rows"),
        ([[1], [1], [1]], r"shape \(3, 1\)"),
        ([[1], [1, 2], [1]], "several values"),
        ({"a": 1}, "not dict"),
        (pd.Series([1, 1, 1]), "no value for row 'a'"),
        (pd.to_timedelta([1, 2, 3]), "not durations"),
        ("ww", "Did you mean 'w'"),
    ],
)
def test_faulty_weights_are_refused(three, keyword, given, cause):
    with pytest.raises(md.MixdistError, match=f"^{keyword}.*{cause}"):
        md.learn(three, **{keyword: given})


@EITHER
def test_weights_cannot_all_be_0(three, keyword):
    with pytest.raises(md.MixdistError, match="are 0"):
        md.learn(three, **{keyword: [0, 0, 0]})


def test_counts_must_be_whole(three):
    with pytest.raises(md.MixdistError, match=r"not a whole number.*use weights="):
        md.learn(three, freq_weights=[1, 1.5, 1])


def test_column_weight_2_is_the_column_twice_and_0_is_none(survey):
    def gower(table, **weights):
        return md.dist(table, measure="gower", column_weights=weights).condensed

    assert_allclose(gower(survey, diet=2), gower(survey.assign(again=survey["diet"])))
    assert_allclose(gower(survey, diet=0), gower(survey.drop(columns="diet")))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"deit": 2}, "Did you mean 'diet'"),
        ({"diet": -1}, "'diet' the weight -1"),
        ({"diet": np.nan}, "'diet' the weight nan"),
        ({"diet": "2"}, "'diet' the weight '2'"),
        ([1, 2, 3], "must map names to weights"),
    ],
)
def test_faulty_column_weights_are_refused(survey, given, message):
    with pytest.raises(md.MixdistError, match=message):
        md.learn(survey, column_weights=given)
