"""Which columns take part, and as what kind."""

import ast
import enum

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixdist as md

SCALE = ["low", "medium", "high"]


@pytest.fixture
def people():
    return pd.DataFrame(
        {
            "rating": ["low", "high", "medium", "low"],
            "region": [3, 1, 2, 2],
            "age": [20, 60, 30, 40],
        }
    )


def gower(values, **keywords):
    return md.dist(pd.DataFrame({"x": values}), measure="gower", **keywords).condensed


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (pd.Categorical(["b", "a"], ordered=True), "ordinal"),
        (pd.Categorical([1, 2]), "nominal"),
        (["a", "b"], "nominal"),
        ([True, False], "nominal"),
        (pd.array([True, False], dtype="boolean"), "nominal"),
        ([1, 2], "numeric"),
        ([0.5, 2], "numeric"),
        (pd.to_datetime(["2020-01-01", "2021-01-01"]), "numeric"),
        (pd.to_timedelta([1, 2], "D"), "numeric"),
    ],
)
def test_kind_follows_dtype(values, kind):
    assert md.learn(pd.DataFrame({"x": values})).columns.loc["x", "kind"] == kind


@pytest.mark.parametrize("call", [md.fit, md.dist, md.learn])
def test_keywords_set_kinds_and_do_not_select(people, call):
    kinds = call(people, ordinal={"rating": SCALE}, nominal="region").columns["kind"]
    assert kinds.to_dict() == {"rating": "ordinal", "region": "nominal", "age": "numeric"}


@pytest.mark.parametrize("holder", [list, tuple, set, pd.Index, np.array])
def test_names_come_in_any_collection(people, holder):
    kinds = md.learn(people, nominal=holder(["region", "age"])).columns["kind"]
    assert kinds.tolist() == ["ordinal", "nominal", "nominal"]


@pytest.mark.parametrize(
    "levels",
    [SCALE, np.array(SCALE), dict.fromkeys(SCALE).keys(), pd.CategoricalDtype(SCALE, True)],
)
def test_order_comes_from_the_mapping(levels):
    assert_allclose(gower(["low", "high", "medium"], ordinal={"x": levels}), [1, 0.5, 0.5])


def test_order_comes_from_a_categorical_unless_the_mapping_overrides_it():
    values = pd.Categorical(["low", "high", "medium"], SCALE, ordered=True)
    assert_allclose(gower(values), [1, 0.5, 0.5])
    assert_allclose(gower(values, ordinal={"x": ["low", "high", "medium"]}), [0.5, 1, 0.5])
    assert_allclose(gower(values, nominal="x"), [1, 1, 1])


def test_order_comes_from_numeric_value():
    assert_allclose(gower([100, 2, 10], ordinal="x"), [1, 0.5, 0.5])


def test_a_declared_level_that_nobody_chose_keeps_its_place():
    assert_allclose(gower([1, 2, 4], ordinal={"x": [1, 2, 3, 4]}), [1 / 3, 1, 2 / 3])


@pytest.mark.parametrize(
    "values",
    [
        ["low", "high", "halfway"],
        pd.Categorical(["low", "high", "halfway"]),
        [b"low", b"high", b"medium"],
        list(enum.Enum("Rating", SCALE)),
    ],
)
def test_order_is_never_alphabetical(values):
    with pytest.raises(md.MixdistError, match=r"'x'.*no order.*low.*ordinal=\{'x': \["):
        gower(values, ordinal=["x"])


def test_the_refusal_lists_levels_that_must_be_ordered_before_they_are_pasted():
    with pytest.raises(md.MixdistError, match=r"'cold' \| 'hot' \| 'mild'") as refusal:
        gower(["cold", "mild", "hot"], ordinal="x")
    with pytest.raises(SyntaxError):
        ast.literal_eval(str(refusal.value).partition("ordinal=")[2].rstrip("."))


def test_a_value_outside_the_declared_levels_is_refused():
    with pytest.raises(md.MixdistError, match=r"'x' has 'hihg'.*Did you mean 'high'"):
        gower(["low", "hihg"], ordinal={"x": SCALE})


@pytest.mark.parametrize(("values", "levels"), [(["1", "3", "2"], [1, 2, 3]), ([1, 3, 2], "123")])
def test_digits_match_declared_numbers(values, levels):
    assert_allclose(gower(values, ordinal={"x": list(levels)}), [1, 0.5, 0.5])


@pytest.mark.parametrize("values", [["0", " 1", "4.0"], pd.Categorical([0, 1, 4])])
def test_labels_can_be_declared_numeric(values):
    assert_allclose(gower(values, numeric="x"), [0.25, 1, 0.75])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"ordinal": "age", "nominal": "age"}, "'age' is declared both ordinal and nominal"),
        ({"nominal": "regoin"}, "'regoin'.*Did you mean 'region'"),
        ({"nominal": {"region": [1, 2, 3]}}, "Only ordinal= has levels"),
        ({"numeric": "rating"}, "'rating' should hold numbers.*'low'"),
        ({"ordinal": SCALE}, r"write ordinal=\{'rating': \['low'"),
        ({"ordinal": {"rating": set(SCALE)}}, "'rating' must be a list"),
        ({"ordinal": {"rating": "low"}}, "'rating' must be a list"),
        ({"ordinal": {"rating": []}}, "'rating' is given no levels"),
        ({"ordinal": {"rating": [*SCALE, "low"]}}, "'rating' list 'low' twice"),
        ({"ordinal": {"rating": [*SCALE, None]}}, "None cannot be a level of column 'rating'"),
        ({"nomnal": "region"}, "Did you mean 'nominal'"),
    ],
)
def test_faulty_declarations_are_refused(people, keywords, message):
    with pytest.raises(md.MixdistError, match=message):
        md.learn(people, **keywords)


def test_a_name_in_the_index_is_pointed_out(people):
    with pytest.raises(md.MixdistError, match=r"'region'.*reset_index"):
        md.learn(people.set_index("region"), nominal="region")


def test_two_columns_of_one_name_are_refused_if_they_take_part(people):
    people.columns = ["rating", "age", "age"]
    with pytest.raises(md.MixdistError, match="More than one column is named 'age'"):
        md.learn(people)
    assert list(md.learn(people, "~ rating").columns.index) == ["rating"]


@pytest.mark.parametrize("kind", ["numeric", "ordinal", "nominal"])
def test_infinity_is_refused(kind):
    with pytest.raises(md.MixdistError, match=r"'x' holds infinity, first in row 7\."):
        gower(pd.Series([1, 2, -np.inf], [3, 5, 7]), **{kind: "x"})


def test_too_many_levels_are_refused():
    with pytest.raises(md.MixdistError, match="'x' has 10,001 levels"):
        md.learn(pd.DataFrame({"x": range(10_001)}), nominal="x")


def test_nominal_levels_are_sorted_but_a_categorical_is_shown_in_its_own_order():
    table = pd.DataFrame({"text": list("cab"), "own": pd.Categorical(list("abc"), list("cba"))})
    assert md.learn(table).columns["levels"].tolist() == [list("abc"), list("cba")]
