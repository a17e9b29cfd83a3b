"""Label-order consistency, by hand and against a literal version."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixdist as md
from tests.algorithms.matrices import square
from tests.algorithms.tables import counts_for, planted

loc = md.label_order_consistency


def graded(classes=5, **keywords):
    table = planted(90, **keywords)
    score = table["o0"].cat.codes + np.random.default_rng(0).normal(size=len(table))
    return table.assign(grade=pd.qcut(score, classes, labels=False))


def literal(distances, grades):
    def between(i, j):
        return distances[grades == i][:, grades == j].ravel()

    above = size = 0
    for low, i, j, high in itertools.combinations_with_replacement(sorted(set(grades)), 4):
        if i < j and (i, j) != (low, high):
            above += (between(low, high) > between(i, j).mean() + between(i, j).std(ddof=1)).sum()
            size += between(low, high).size
    return above / size


def test_points_on_a_line_by_hand():
    """The outer distances 1, 2, 4 and 5 meet the limits 2.79 and 3.41."""
    table = pd.DataFrame({"x": [0, 1, 1, 3, 2, 5], "rank": list("aabbcc")})
    found = loc(table, "rank ~ x", ordinal={"rank": list("abc")}, measure="gower", detail=True)
    assert found.to_numpy().tolist() == [
        ["a", "c", "a", "b", 2, 4, 1, 0.5],
        ["a", "c", "b", "c", 2, 4, 1, 0.5],
    ]


@pytest.mark.parametrize(("outer", "above"), [(2.79, 1), (2.792, 2), (3.414, 2), (3.415, 3)])
def test_the_limits_by_hand(outer, above):
    """The inner distances are those of the points on a line, and one outer distance varies."""
    distances = md.dist(pd.DataFrame({"x": [0.0, 1, 1, 3, 2, 5]}), measure="gower")
    distances.condensed *= 5
    distances.condensed[[3, 4, 7, 8]] = [outer, 3, 0, 0]
    assert loc(distances, [1, 1, 2, 2, 3, 3]) == above / 8


@pytest.mark.parametrize(("classes", "quadruples", "gaps"), [(9, 294, 7), (5, 25, 3), (4, 9, 2)])
def test_the_counts_of_zhang_and_cheung(classes, quadruples, gaps):
    found = loc(graded(classes), truth="grade", detail=True)
    assert (len(found), found["range_gap"].nunique()) == (quadruples, gaps)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("measure", ["udm", "hamming", "goodall", "gower", "jdm"])
def test_against_a_literal_version(measure, gaps):
    table = graded(gaps=gaps)
    features, grades = table.drop(columns="grade"), table["grade"]
    expected = pytest.approx(literal(square(features, measure), grades.to_numpy()))
    assert loc(table, "grade ~ .", measure=measure) == expected
    assert loc(md.dist(features, measure=measure), grades[::-1]) == expected


def test_a_distance_equal_to_the_limit_is_not_above_it():
    table = pd.DataFrame({"x": list("aaabbbccc"), "y": list("pppqqqppp"), "z": list("ppppppqqq")})
    grades = np.repeat([1, 2, 3], 3)
    assert loc(table, truth=grades, measure="gower") == 0
    assert loc(table[::3], truth=grades[::3], measure="gower") == 0


def test_weights_count_as_repeated_rows():
    table = graded()
    counts = counts_for(table, least=0)
    repeated = table.loc[table.index.repeat(counts)]
    found = loc(table, truth="grade", freq_weights=counts, detail=True)
    pd.testing.assert_frame_equal(found, loc(repeated, truth="grade", detail=True))


def test_only_the_ratios_of_sampling_weights_matter():
    table = graded()
    weights = counts_for(table)
    found = [loc(table, truth="grade", weights=w) for w in (weights, weights * 1e-9, None)]
    assert_allclose(found[0], found[1])
    assert found[0] != found[2]


def test_rows_without_a_class_or_a_value_take_no_part():
    table = graded()
    expected = loc(table, truth="grade", measure="gower")
    padded = table.reindex([*table.index, 0, -1, -1]).reset_index(drop=True)
    padded.loc[90:, "grade"] = [np.nan, 2, 7]
    assert loc(padded, truth="grade", measure="gower") == expected
    assert loc(md.dist(padded, "~ . - grade", measure="gower"), padded["grade"]) == expected


def test_classes_are_never_put_in_alphabetical_order():
    table, names = graded(3), ["low", "mid", "high"]
    expected, distances = loc(table, truth="grade"), md.dist(table, "~ . - grade")
    table["grade"] = np.array(names)[table["grade"]]
    assert loc(table, truth="grade", ordinal={"grade": names}) == expected
    assert loc(distances, table["grade"], ordinal={"grade": names}) == expected
    assert loc(distances, pd.Categorical(table["grade"], names, ordered=True)) == expected
    assert loc(table, truth="grade") == expected  # the words are those of a known scale
    with pytest.raises(md.MixdistError, match="order"):
        loc(table.replace({"grade": {"mid": "halfway"}}), truth="grade")


def test_refusals():
    table = graded()
    distances = md.dist(table, "~ . - grade")
    with pytest.raises(md.MixdistError, match="Give the ordered classes"):
        loc(table)
    with pytest.raises(md.MixdistError, match="there are 2"):
        loc(graded(2), truth="grade")
    with pytest.raises(md.MixdistError, match="detail"):
        loc(table, truth="grade", detail="no")
    for keyword, value in [("weights", counts_for(table)), ("measure", "gower")]:
        with pytest.raises(md.MixdistError, match=keyword):
            loc(distances, table["grade"], **{keyword: value})
