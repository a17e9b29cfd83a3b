"""Multi-select questions, tick boxes and dummies give the result of the columns they stand for."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_series_equal

import mixdist as md

DRINKS = ["beer", "coffee", "juice", "milk", "tea", "water"]


@pytest.fixture(scope="module")
def ticks():
    rng = np.random.default_rng(0)
    chances = np.where(rng.random((300, 1)) < 0.5, [0.8, 0.2] * 3, [0.2, 0.7] * 3)
    return pd.DataFrame(rng.random(chances.shape) < chances, columns=DRINKS)


def lists(ticks, separator=";", items=DRINKS, shuffle=False):
    rng, chosen = np.random.default_rng(1), [np.array(items)[row] for row in ticks.to_numpy()]
    answers = [separator.join(rng.permutation(row) if shuffle else row) or None for row in chosen]
    return pd.DataFrame({"apps": answers})


def boxes(ticks, mark):
    return pd.DataFrame({name: own.map({True: mark or name}) for name, own in ticks.items()})


def assert_same_distances(table, clean, **keywords):
    assert_allclose(md.dist(table, **keywords).condensed, md.dist(clean).condensed)


def names(table, *formula, **keywords):
    columns = md.learn(table, *formula, **keywords).columns
    return columns.index[columns["used"]].tolist()


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("separator", [";", "; ", ",", ", ", "|"])
@pytest.mark.parametrize("items", [DRINKS, list("123456")])
def test_each_item_of_a_list_is_a_column(ticks, separator, items, shuffle):
    table = lists(ticks, separator, items, shuffle)
    assert names(table) == [f"apps: {item}" for item in items]
    assert_same_distances(table, ticks)


def test_an_item_may_have_commas(ticks):
    items = ["Apps (maps, mail)", "Books", "Films", "Games", "Radio, TV or print", "Sport"]
    assert names(lists(ticks, ", ", items)) == [f"apps: {item}" for item in items]


@pytest.mark.parametrize(
    ("answers", "items"),
    [
        (["tea;milk", "milk;tea", "beer"], ["beer", "milk", "tea"]),
        (["1,3", "2", "1,2", "3"], "123"),
    ],
)
def test_a_few_answers_are_enough(answers, items):
    assert names(pd.DataFrame({"apps": answers * 3})) == [f"apps: {item}" for item in items]


@pytest.mark.parametrize(
    "answers",
    [
        ["Yes, often", "No, never"],
        ["Yes, often", "Yes, rarely", "No, often", "No, rarely", "No"],
        ["Leeds, UK", "York, UK", "UK", "Lyon, France", "France"],
        ["Married, spouse present", "Married, spouse absent", "Married", "Single"],
        ["A;B;C;", "B;A;C;", "C;A;B;"],  # a ranking
        ["1", "1,5", "2", "2,5", "3", "5"],
        ["1,200", "2,200", "200", "1", "2"],
    ],
)
def test_other_commas_are_left_alone(answers):
    assert names(pd.DataFrame({"x": answers * 5})) == ["x"]


def test_a_list_may_be_declared_or_overridden(ticks):
    table, split = lists(ticks, " / "), [f"apps: {item}" for item in DRINKS]
    assert names(table) == ["apps"]
    assert names(table, multi={"apps": "/"}) == names(table, "~ multi(apps, '/')") == split
    assert names(lists(ticks), nominal="apps") == ["apps"]
    few = pd.DataFrame({"x": ["a;b", "c"]})
    assert names(few, multi="x") == names(few, "~ multi(x)") == ["x: a", "x: b", "x: c"]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"multi": "aps"}, "multi= names 'aps'.*Did you mean 'apps'"),
        ({"multi": {"apps": 1}}, "the separator 1"),
        ({"multi": "apps", "nominal": "apps"}, "both nominal and multi"),
        ({"formula": "~ multi(apps, 3)"}, "a separator in quotes"),
    ],
)
def test_a_wrong_declaration_is_refused(ticks, keywords, cause):
    with pytest.raises(md.MixdistError, match=cause):
        md.learn(lists(ticks), **keywords)


def test_a_blank_is_missing_if_none_was_on_offer():
    answers = ["a;b", "b;c", "b", "c", "None of these", None, "Refused"]
    assert set(md.learn(pd.DataFrame({"x": answers})).columns["gaps"]) == {2}
    assert set(md.learn(pd.DataFrame({"x": answers[:4] + answers[5:]})).columns["gaps"]) == {1}


def test_new_lists_are_split_in_the_same_way(ticks):
    learned = md.learn(lists(ticks), measure="gower")
    new = pd.DataFrame({"apps": ["tea; MILK", "milk;tea;cocoa", None, "beer"]})
    with pytest.warns(md.MixdistWarning, match="ignored: 'cocoa' in column 'apps'"):
        assert_allclose(learned.pairwise(new.head(1), new) * 6, [[0, 0, 2, 3]])


def test_each_item_has_the_weight_and_the_label_of_its_question(ticks):
    table = lists(ticks).assign(x=np.linspace(0, 1, len(ticks)))
    found = md.dist(table, measure="gower", column_weights={"apps": 2})
    clean = md.dist(
        ticks.assign(x=table.x), measure="gower", column_weights=dict.fromkeys(DRINKS, 2)
    )
    assert_allclose(found.condensed, clean.condensed)
    assert "Drinks: tea" in str(md.fit(table, k=2, variable_labels={"apps": "Drinks"}).summary())


@pytest.mark.parametrize("keywords", [{"weights": "w"}, {"missing": "drop"}])
def test_an_item_of_an_excluded_row_leaves_no_trace(ticks, keywords):
    table = lists(ticks).assign(x=np.linspace(0, 1, len(ticks)), w=1)
    table.loc[0] = ["tea;secret", np.nan, 0]
    result = md.fit(table, "~ apps + x", k=2, **keywords)
    assert "secret" not in f"{result.summary()} {result.columns.index}"


@pytest.mark.parametrize("mark", ["Selected", 1, True, "x", None])
def test_a_blank_box_is_no(ticks, mark):
    assert_same_distances(boxes(ticks, mark), ticks, missing="raise")


def test_the_boxes_of_one_question_may_each_have_their_own_code(ticks):
    ticks = ticks.assign(water=ticks.index > 9)
    table = pd.DataFrame({f"q5_{n}": ticks[x].map({True: n}) for n, x in enumerate(DRINKS, 1)})
    assert_same_distances(table, ticks)
    assert_same_distances(boxes(ticks[["tea", "milk"]], None), ticks[["tea", "milk"]])


@pytest.mark.parametrize("values", [["UK", "en", "GBP"], ["No"] * 3])
def test_other_constants_with_their_own_blanks_are_no_boxes(ticks, values):
    blanks = zip(["country", "language", "currency"], values, (5, 6, 7), strict=True)
    others = {name: pd.Series(x, ticks.index).where(ticks.index % n > 0) for name, x, n in blanks}
    assert names(ticks.assign(**others)) == DRINKS


def test_the_last_of_a_series_of_sparse_measurements_are_no_boxes(ticks):
    weeks = {"wk64": pd.Series(50, [0, 1]), "wk65": pd.Series(49, [0])}
    assert names(ticks.assign(**weeks)) == DRINKS


def test_constant_columns_with_blanks_are_still_constant(ticks):
    few, wave = np.arange(len(ticks)) > 3, np.arange(len(ticks)) > 150
    constants = {"country": "UK", "consent": 1, "adult": 1}
    table = ticks.assign(**{n: pd.Series(x, ticks.index).where(few) for n, x in constants.items()})
    table = table.assign(**{n: pd.Series(n, ticks.index).where(wave) for n in ("web", "en", "w2")})
    assert names(table) == DRINKS


def test_a_row_without_any_answer_is_not_a_row_of_noes(ticks):
    table = boxes(ticks, "Selected").assign(x=np.linspace(0, 1, len(ticks)))
    padded = table.reindex(range(len(table) + 5))
    result = md.fit(padded, k=2)
    assert result.labels.isna().sum() == 5
    assert_series_equal(result.labels.dropna(), md.fit(table, k=2).labels)
    assert_series_equal(result.predict(padded), result.labels)


@pytest.fixture(scope="module")
def nominal():
    rng = np.random.default_rng(2)
    levels = {
        "job": ["blue_collar", "clerk", "nurse"],
        "home_type": list("ab"),
        "home_size": list("sml"),
    }
    return pd.DataFrame({name: rng.choice(each, 300) for name, each in levels.items()})


@pytest.mark.parametrize("options", [{}, {"dtype": int}, {"drop_first": True}, {"prefix_sep": "="}])
def test_a_set_of_dummies_is_one_column_again(nominal, options):
    assert_same_distances(pd.get_dummies(nominal, **options), nominal)


def test_dummies_may_share_a_prefix_or_stand_for_a_scale(nominal):
    often = nominal["home_size"].map({"s": "Never", "m": "Sometimes", "l": "Always"})
    table = nominal[["job"]].assign(job_type=nominal["home_type"], often=often)
    assert_same_distances(pd.get_dummies(table), table)


def test_dummies_of_independent_columns_have_no_clusters(nominal):
    result = md.fit(pd.get_dummies(nominal))
    assert result.columns.index.tolist() == ["job", "home_type", "home_size"]
    assert any("support no clusters" in note for note in result.notes)


def test_flags_that_overlap_or_are_rare_are_not_dummies(ticks, nominal):
    flags = ticks.add_prefix("likes_").assign(has_cat=ticks.index < 9, has_dog=ticks.index > 290)
    assert names(flags) == flags.columns.tolist()
    late = pd.get_dummies(nominal[["job"]])
    late.iloc[-1] = True
    assert names(late) == late.columns.tolist()
    assert names(late[:-1], nominal=late.columns) == late.columns.tolist()


@pytest.fixture(scope="module")
def raw(ticks, nominal):
    scale = np.resize(["Never", "Sometimes", "Always", "Don't know", "Always"], len(ticks))
    parts = lists(ticks), boxes(ticks[::-1].reset_index(drop=True), 1), pd.get_dummies(nominal)
    score = np.resize([1, 2, 99, 3, 4, 5, 5], len(ticks))
    return pd.concat(parts, axis=1).assign(often=scale, score=score, w=np.resize([0, 1, 2.5], 300))


OPTIONS = {"k": 2, "missing_values": [99], "weights": "w"}


def test_what_was_decided_is_saved_and_replayed(raw, tmp_path):
    result = md.fit(raw, **OPTIONS)
    result.save(tmp_path / "fit.mixdist")
    loaded = md.load(tmp_path / "fit.mixdist")
    assert_series_equal(loaded.predict(raw), result.labels)
    alone = [loaded.predict(raw.iloc[row]).item() for row in range(12)]
    assert alone == result.labels[:12].tolist()


def test_a_results_own_centers_are_new_rows(raw):
    result = md.fit(raw, algorithm="kmd", **OPTIONS)
    assert result.predict(result.centers).tolist() == [0, 1]


def test_an_invalid_source_in_a_row_of_weight_0_stops_nothing(raw):
    spoilt = raw.astype({"job_clerk": float, "apps": object})
    spoilt.loc[0, "job_clerk"], spoilt.at[0, "apps"] = np.inf, ["tea"]
    kept = raw["w"] > 0
    assert_series_equal(md.fit(spoilt, **OPTIONS).labels[kept], md.fit(raw, **OPTIONS).labels[kept])


def test_dask_decides_the_same(raw):
    lazy, result = dd.from_pandas(raw, npartitions=3), md.fit(raw, **OPTIONS)
    on_dask = md.fit(lazy, **OPTIONS)
    pd.testing.assert_frame_equal(on_dask.columns, result.columns)
    assert [n for n in on_dask.notes if n in result.notes][:8] == result.notes[:8]
    assert_series_equal(on_dask.labels.compute(), result.labels)
    assert_series_equal(result.predict(lazy).compute(), result.labels)


@pytest.mark.parametrize("lazy", [False, True])
def test_supplementary_columns_are_read_by_the_same_rules(raw, lazy):
    table = dd.from_pandas(raw, npartitions=3) if lazy else raw
    result = md.fit(table, "~ . - apps - score - often", **OPTIONS)
    profile = result.profile(supplementary=["apps", "score", "often"])
    assert "apps: tea" in set(profile["column"])
    assert "Don't know" not in set(profile["level"])
    assert profile.loc[profile["column"] == "score", "mean"].between(1, 5).all()
