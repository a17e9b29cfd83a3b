"""Names, defaults, and refusals of options that cannot work."""

import pandas as pd
import pytest

import mixdist as md
from tests.algorithms.tables import planted

TABLE = planted(40)


@pytest.mark.parametrize(
    ("given", "algorithm", "measure"),
    [
        ("KModes", "kmd", "hamming"),
        ("kprototypes", "kpt", "hamming"),
        ("kmeans", "kms", "udm"),
    ],
)
def test_aliases_and_default_measures(given, algorithm, measure):
    result = md.fit(TABLE, k=2, algorithm=given)
    assert (result.algorithm, result.measure) == (algorithm, measure)


def test_auto_says_what_ran():
    result = md.fit(TABLE, k=3, measure="gower")
    named = md.fit(TABLE, k=3, measure="gower", algorithm=result.algorithm)
    assert (result.measure, result.objective) == ("gower", named.objective)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("gamma", 0),
        ("gamma", float("nan")),
        ("gamma", "auto"),
        ("scale", "no"),
        ("center", "median"),
        ("empty", "drop"),
        ("max_iter", 0),
        ("max_iter", 2.5),
        ("init", "kmeans"),
        ("init", None),
        ("init", TABLE.head(2)),
        ("init", TABLE.iloc[[0, 1, 0]]),
    ],
)
def test_a_bad_option_is_refused_by_name(option, value):
    with pytest.raises(md.MixdistError, match=option):
        md.fit(TABLE, k=3, algorithm=md.algorithm("kpt", **{option: value}))


@pytest.mark.parametrize(
    ("keyword", "value"),
    [*[("k", k) for k in (0, 2.5, "3", True, [], 10**6)], ("n_init", 0), ("seed", -1)],
)
def test_a_bad_keyword_is_refused_by_name(keyword, value):
    with pytest.raises(md.MixdistError, match=f"^{keyword} "):
        md.fit(TABLE, **{"k": 3, keyword: value})


def test_misspellings_get_a_suggestion():
    with pytest.raises(md.MixdistError, match="Did you mean 'kmodes'"):
        md.fit(TABLE, k=3, algorithm="kmodez")
    with pytest.raises(md.MixdistError, match="Did you mean 'center'"):
        md.algorithm("kmd", centre="mode")


@pytest.mark.parametrize("algorithm", ["kms", md.algorithm("kmd", center="best")], ids=repr)
def test_a_measure_that_does_not_split_is_refused_with_what_works(algorithm):
    table = TABLE.assign(flag=TABLE["x0"] > 10)
    with pytest.raises(md.MixdistError, match='center="mode"'):
        md.fit(table, k=2, measure=md.measure("gower", asymmetric="flag"), algorithm=algorithm)


def test_oriented_starts_need_a_categorical_column():
    with pytest.raises(md.MixdistError, match="categorical column"):
        md.fit(TABLE[["x0"]], k=2, algorithm=md.algorithm("kpt", init="oriented"))


def test_unscaled_numbers_whose_squares_overflow_are_refused():
    table = pd.DataFrame({"mass": [0, 1e200, 3e200]})
    with pytest.raises(md.MixdistError, match="mass"):
        md.fit(table, k=2, algorithm=md.algorithm("kpt", scale=False))
