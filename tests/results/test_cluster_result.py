"""What a ClusterResult holds, and how it treats new rows and known classes."""

import numpy as np
import pandas as pd
import pytest

import mixdist as md
from tests.algorithms.tables import planted


@pytest.fixture
def people():
    return pd.DataFrame(
        {
            "region": ["south", "south", "north", "north", "north", None],
            "health": pd.Categorical(
                ["poor", "poor", "good", "good", "fair", None], ["poor", "fair", "good"], True
            ),
            "age": [70, 80, 20, 22, 30, None],
            "joined": pd.to_datetime(["2001", "2003", "2021", "2022", "2023", None]),
        },
        index=pd.Index(list("uvwxyz"), name="person"),
    )


@pytest.fixture
def result(people):
    return md.fit(people, k=2, algorithm="kpt")


def test_labels_are_on_the_tables_index_and_an_empty_row_has_none(result, people):
    expected = pd.Series([1, 1, 0, 0, 0, None], people.index, "Int64", "cluster")
    pd.testing.assert_series_equal(result.labels, expected)
    assert (result.k, result.sizes.tolist(), result.converged) == (2, [3, 2], True)


def test_centers_are_in_the_tables_labels_and_units(result):
    centers = result.centers
    assert list(centers) == ["region", "health", "age", "joined"]
    assert centers["region"].tolist() == ["north", "south"]
    assert centers["health"].tolist() == ["good", "poor"]
    assert centers["age"].tolist() == pytest.approx([24, 75])
    assert centers["joined"].dt.round("s").tolist() == list(pd.to_datetime(["2022", "2002"]))


def test_binned_centers_are_medians(people):
    centers = md.fit(people, k=2, measure="udm").centers
    assert centers["age"].tolist() == [22, 75]
    assert centers["joined"].tolist() == list(pd.to_datetime(["2022", "2002"]))


def test_dropped_rows_have_no_label_and_no_width(people):
    people.loc["x", "age"] = np.nan
    result = md.fit(people, k=2, missing="drop")
    dropped = [False, False, False, True, False, True]
    assert result.labels.isna().tolist() == dropped
    assert result.silhouette().isna().tolist() == dropped
    pd.testing.assert_series_equal(result.predict(people), result.labels)


def test_predict_matches_columns_by_name(result):
    new = pd.DataFrame(
        {
            "unrelated": [1, 2, 3],
            "age": [95, None, None],
            "joined": pd.NaT,
            "health": [None, "good", None],
            "region": None,
        },
        index=[7, 7, 3],
    )
    expected = pd.Series([1, 0, None], new.index, "Int64", "cluster")
    pd.testing.assert_series_equal(result.predict(new), expected)
    assert result.predict(new.head(0)).empty
    with pytest.raises(md.MixdistError, match="'age'"):
        result.predict(new.drop(columns="age"))


@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize("measure", ["hamming", "gower", "udm"])
def test_an_unseen_level_is_reported_and_counts_as_missing(measure, declared):
    table, new = planted(), planted(300, seed=1).astype({"n0": object})
    if declared:
        table["n0"] = table["n0"].cat.add_categories("z")
    result = md.fit(table, k=5, measure=measure, algorithm="kms")
    new.loc[50:, "n0"] = None
    with pytest.warns(md.MixdistWarning, match="'z'"):
        labels = result.predict(new.fillna({"n0": "z"}))
    pd.testing.assert_series_equal(labels, result.predict(new))


@pytest.mark.filterwarnings("ignore::mixdist.MixdistWarning")
def test_a_row_with_an_unseen_level_gets_the_same_answer_in_any_batch():
    table = planted()
    result, new = md.fit(table, k=3), table.head(1).assign(n0="z")
    in_company = result.predict(pd.concat([new, table]))
    pd.testing.assert_series_equal(result.predict(new), in_company.head(1))
    with pytest.raises(md.MixdistError, match="None of the new values of column 'n0'"):
        result.predict(table.assign(n0="z"))


def test_truth_takes_no_part_however_it_is_given(people):
    classes = pd.Series(list("aabbab"), people.index, name="party")
    with_classes, plain = people.assign(party=classes), md.fit(people, k=2)
    for result in (
        md.fit(with_classes, "party ~ .", k=2),
        md.fit(with_classes, truth="party", k=2),
        md.fit(people, truth=classes[::-1], k=2),
    ):
        assert result.objective == plain.objective
        assert result.score()["ca"] == pytest.approx(4 / 5)
    assert plain.score(classes.sample(frac=1, random_state=1))["ca"] == pytest.approx(4 / 5)


@pytest.mark.parametrize("truth", [None, "absent", ["a", "b"], [None] * 6])
def test_score_refuses_what_gives_no_classes(result, truth):
    with pytest.raises(md.MixdistError, match="truth"):
        result.score(truth)


def test_later_changes_to_the_table_do_not_reach_the_result(people):
    people["party"] = list("aabbab")
    result, expected = (md.fit(rows, "party ~ .", k=2) for rows in (people, people.copy()))
    people.loc[:, "age"], people.loc[:, "party"] = 0.0, "a"
    pd.testing.assert_frame_equal(result.centers, expected.centers)
    pd.testing.assert_series_equal(result.score(), expected.score())


@pytest.mark.filterwarnings("ignore::mixdist.MixdistWarning")
@pytest.mark.parametrize("measure", ["hamming", "gower", "udm"])
def test_a_level_found_only_at_weight_zero_is_unseen(measure):
    table = planted(400).astype({"n0": object})
    table.loc[150:, "n0"] = "z"
    weights = np.where(table.index < 150, 1, 0)
    result = md.fit(table, k=5, measure=measure, algorithm="kms", weights=weights)
    pd.testing.assert_series_equal(result.labels, result.predict(table))
