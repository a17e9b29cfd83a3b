"""Whole tables: their shapes, their indexes, and that they stay the user's own."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal

import mixdist as md


@pytest.fixture
def messy():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "pet": rng.choice(["cat", "cat ", "dog", "", None], 40),
            "size": pd.Categorical(rng.choice(["l", "m", "s"], 40), ordered=True),
            "town": pd.Categorical(rng.choice(["a", "b", None], 40)),
            "code": rng.integers(0, 3, 40, dtype="int16"),
            "height": rng.normal(1.7, 0.1, 40),
            "w": rng.uniform(1, 2, 40),
            "party": rng.integers(0, 2, 40),
        }
    )


def fit(table, **keywords):
    return md.fit(table, k=3, nominal="code", weights="w", truth="party", **keywords)


@pytest.mark.parametrize("missing", ["skip", "level", "drop"])
def test_the_table_is_never_changed(messy, missing):
    before = messy.copy(deep=True)
    result = fit(messy, missing=missing)
    result.summary(), result.predict(messy), md.dist(messy, missing=missing)
    assert_frame_equal(messy, before)


@pytest.mark.parametrize("measure", ["udm", "gower"])
def test_later_edits_do_not_reach_a_result(messy, measure):
    original = messy.copy(deep=True)
    result, untouched = fit(messy, measure=measure), fit(original, measure=measure)
    for place in range(messy.shape[1]):
        messy.iloc[1:, place] = messy.iloc[0, place]
    messy.index.name = "edited"
    assert str(result.summary()) == str(untouched.summary())
    assert_series_equal(result.silhouette(), untouched.silhouette())
    assert_series_equal(result.predict(original), untouched.labels)


def test_later_edits_to_arguments_do_not_reach_a_result():
    values, truth, scale = np.array([[1.0], [1], [2]]), np.array([0, 0, 1]), [1, 2]
    result = md.fit(values, k=2, truth=truth, ordinal={0: scale})
    values[:], truth[:] = 0, [0, 1, 0]
    scale.reverse()
    assert result.score()["ca"] == 1
    assert result.centers[0].tolist() == [1, 2]


def test_row_order_does_not_matter(messy):
    shuffled = fit(messy.sample(frac=1, random_state=1))
    assert_series_equal(shuffled.labels.sort_index(), fit(messy).labels, check_index_type=False)


def test_threads_do_not_matter_and_progress_is_shown_only_on_request(messy, capsys):
    long = messy.sample(25_000, replace=True, random_state=0)
    one, two = (fit(long, n_init=1, n_jobs=jobs, progress=False) for jobs in (1, 2))
    assert_series_equal(one.labels, two.labels)
    assert capsys.readouterr().err == ""
    fit(messy, progress=True)
    assert capsys.readouterr().err != ""


@pytest.mark.parametrize("measure", ["udm", "gower", "emd"])
def test_units_do_not_matter(messy, measure):
    millimetres = messy.assign(height=messy["height"] * 1000)
    assert_series_equal(
        fit(millimetres, measure=measure).labels, fit(messy, measure=measure).labels
    )


def test_names_and_order_of_levels_and_columns_do_not_change_distances(messy):
    changed = messy.iloc[:, ::-1].assign(
        town=messy["town"].cat.rename_categories(["z", "y"]),
        size=messy["size"].cat.reorder_categories(["s", "m", "l"]),
    )
    assert_allclose(md.dist(changed).condensed, md.dist(messy).condensed)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([7, 7, 3]),
        pd.Index(["b", None, "a"], name="who"),
        pd.MultiIndex.from_tuples([("b", 1), ("a", 2), ("a", 1)]),
    ],
)
def test_the_index_is_kept(index):
    table = pd.DataFrame({"x": ["a", "b", "a"]}, index)
    result = md.fit(table, k=2)
    for kept in (result.labels, result.predict(table), md.dist(table).to_frame()):
        assert_index_equal(kept.index, index)


@pytest.mark.parametrize("names", [[2, 1, 0], [("q", "a"), ("q", "b"), ("w", "")]])
def test_column_names_need_not_be_text(names):
    table = pd.DataFrame([[1, 5, 3], [2, 9, 1]], columns=pd.Index(names))
    result = md.fit(table, k=2, nominal=names[0], freq_weights=names[2])
    assert result.columns["kind"].to_dict() == {names[0]: "nominal", names[1]: "numeric"}
    assert result.sizes.tolist() == [3, 1]


@pytest.mark.parametrize(
    "data",
    [
        pd.Series(["a", "b", "a"]),
        np.array([[1, 5], [2, 9], [1, 5]]),
        {"x": ["a", "b", "a"], "y": ["u", "v", "u"]},
        [{"x": "a"}, {"x": "b"}, {"x": "a"}],
        pa.table({"x": [1, 2, 1]}),
    ],
)
def test_other_tables_are_accepted(data):
    assert_array_equal(md.fit(data, k=2).labels, [0, 1, 0])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame({"x": []}), "no rows"),
        (pd.DataFrame(index=[1, 2]), "No column"),
        (pd.DataFrame({"x": [None, None]}), r"'x' \(no values\)"),
        ({"x": [1, 2], "y": [1]}, "not rows by columns"),
        ({"x": {1, 2}}, "not rows by columns"),
        (np.zeros((2, 2, 2)), "not rows by columns"),
        (42, "must be a pandas DataFrame, not int"),
        ("survey.csv", "read it with md.read"),
    ],
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(md.MixdistError, match=message):
        md.fit(data, k=2)


def test_k_is_bounded_by_the_distinct_rows():
    pairs = pd.DataFrame({"x": list("aabb")})
    with pytest.raises(md.MixdistError, match="2 distinct rows"):
        md.fit(pairs, k=3)
    assert md.fit(pairs, k=2).sizes.tolist() == [2, 2]
    nine = pd.DataFrame({"x": list("aaabbbccc"), "y": list("pqr" * 3)})
    assert md.fit(nine, k=8).sizes.tolist() == [2, 1, 1, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("measure", ["udm", "gower"])
def test_a_constant_column_is_named_in_a_note(measure):
    table = pd.DataFrame({"x": list("aab"), "wave": 3})
    result = md.fit(table, k=2, measure=measure)
    assert result.labels.tolist() == [0, 0, 1]
    for notes in (result.notes, md.dist(table, measure=measure).notes):
        assert any("'wave'" in note for note in notes)
