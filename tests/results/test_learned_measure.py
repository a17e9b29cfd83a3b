import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.neighbors import NearestNeighbors

import mixdist as md

MEASURES = md.list_measures()
WITH_GAPS = MEASURES.index.difference(["nc", "ebdmc", "udmc"])


@pytest.fixture(scope="module")
def survey():
    return md.datasets.load("anes96").assign(
        region=np.random.default_rng(0).choice(["north", "south", "west"], 944)
    )


@pytest.fixture(scope="module")
def gappy(survey):
    return survey.mask(np.random.default_rng(1).random(survey.shape) < 0.15)


def test_new_values_use_the_fitted_range():
    learned = md.learn(pd.DataFrame({"x": [0, 10]}), measure="gower")
    found = learned.pairwise(pd.DataFrame({"x": [0, 10]}), pd.DataFrame({"x": [4, 1, 30]}))
    assert_allclose(found, [[0.4, 0.1, 3], [0.6, 0.9, 2]])


def test_a_new_value_takes_the_bin_of_the_nearest_fitted_one():
    learned = md.learn(pd.DataFrame({"x": [0, 10, 100]}), measure="hamming")
    found = learned.pairwise(
        pd.DataFrame({"x": [-5, 5, 5.1, 56]}), pd.DataFrame({"x": [0, 10, 100]})
    )
    assert found.argmin(axis=1).tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize("measure", ["hamming", "gower"])
def test_unseen_levels_compare_as_usual(measure):
    learned = md.learn(pd.DataFrame({"pet": ["cat", "dog"], "size": ["S", "L"]}), measure=measure)
    a = pd.DataFrame({"pet": ["emu", "yak", "cat"], "size": "S"})
    with pytest.warns(md.MixdistWarning, match="not seen"):
        found = learned.pairwise(a, a.iloc[::-1])
    assert found.tolist() == [[0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]]


def test_other_measures_take_an_unseen_level_as_missing(survey):
    learned = md.learn(survey)
    with pytest.warns(md.MixdistWarning, match="'east'"):
        unseen = learned.pairwise(survey.iloc[:1].assign(region="east"), survey)
    assert_array_equal(unseen, learned.pairwise(survey.iloc[:1].assign(region=None), survey))


def test_gower_keeps_the_place_of_a_declared_level():
    order = {"size": ["S", "M", "L", "XL"]}
    learned = md.learn(pd.DataFrame({"size": ["S", "L"]}), ordinal=order, measure="gower")
    with pytest.warns(md.MixdistWarning):
        assert learned.pairwise(pd.DataFrame(order))[0].tolist() == [0, 0.5, 1, 1.5]


@pytest.mark.parametrize("values", [[1, 0, 0], [True, False, False]])
def test_asymmetric_columns_of_any_dtype(values):
    table = pd.DataFrame({"rare": values, "pet": ["cat", "cat", "dog"]})
    found = md.dist(table, measure=md.measure("gower", asymmetric="rare"))
    assert found.condensed.tolist() == [0.5, 1, 1]


def test_asymmetric_labels_must_say_which_means_present():
    table = pd.DataFrame({"rare": ["yes", "no", "no"], "pet": ["cat", "cat", "dog"]})
    with pytest.raises(md.MixdistError, match="means present"):
        md.dist(table, measure=md.measure("gower", asymmetric=["rare"]))
    with pytest.raises(md.MixdistError, match="Did you mean 'rare'"):
        md.dist(table, measure=md.measure("gower", asymmetric=["rar"]))
    found = md.dist(table, measure=md.measure("gower", asymmetric={"rare": "yes"}))
    assert found.condensed.tolist() == [0.5, 1, 1]


@pytest.mark.parametrize("measure", WITH_GAPS)
def test_a_distance_is_frozen(gappy, measure):
    learned = md.learn(gappy, measure=measure)
    whole = learned.pairwise(gappy, gappy)
    assert_allclose(learned.pairwise(gappy.iloc[[700]], gappy), whole[[700]], rtol=1e-14)
    assert_allclose(squareform(whole, checks=False), md.dist(gappy, measure=measure), rtol=1e-14)
    again = pickle.loads(pickle.dumps(learned))
    assert_array_equal(again.pairwise(gappy, gappy), whole)


@pytest.mark.parametrize("measure", ["udm", "gower", "hamming", "lin", "jdm", "goodall"])
@pytest.mark.parametrize("n", [1, 7, 944])
def test_neighbors_are_those_of_the_full_matrix(gappy, measure, n):
    among = gappy.copy()
    among.iloc[3] = None
    learned, query = md.learn(gappy, measure=measure), among.iloc[:300]
    whole = learned.pairwise(query, among)
    expected = whole.argsort(axis=1, kind="stable")[:, :n]

    distances, indices = learned.neighbors(query, among, n)
    assert_array_equal(indices, expected)
    assert_array_equal(distances, np.take_along_axis(whole, expected, axis=1))


def test_neighbors_across_blocks():
    table = pd.DataFrame(np.random.default_rng(0).random((9000, 3)))
    scaled = (table - table.min()) / (table.max() - table.min())
    expected = NearestNeighbors(n_neighbors=4, p=1).fit(scaled).kneighbors(scaled[:300])
    found = md.learn(table, measure="gower").neighbors(table[:300], table, 4)
    assert_array_equal(found.indices, expected[1])
    with pytest.raises(md.MixdistError, match="only 3 rows"):
        md.learn(table).neighbors(table, table[:3], 4)


@pytest.mark.parametrize("measure", ["udm", "ebdm", "cbdm", "nc", "udmc", "emd"])
def test_coordinates_reproduce_a_root_measure(survey, measure):
    table = survey[["PID", "region", "age"]] if measure != "emd" else survey[["region", "age"]]
    weights = {"age": 3} if MEASURES.loc[measure, "column_weights"] else None
    learned = md.learn(table, measure=measure, column_weights=weights)
    points = learned.transform(table)
    assert points.attrs == {"reproduces": "the distance", "exact": True}
    assert_allclose(squareform(pdist(points)), learned.pairwise(table), atol=1e-7)


def test_coordinates_reproduce_the_root_of_a_mean_measure(survey):
    learned = md.learn(survey, measure="hamming")
    points = learned.transform(survey)
    assert points.attrs == {"reproduces": "the square root of the distance", "exact": True}
    assert_allclose(squareform(pdist(points, "sqeuclidean")), learned.pairwise(survey), atol=1e-12)


def test_inexact_coordinates_say_by_how_much(survey):
    learned = md.learn(survey[["income", "PID"]], measure="emd")
    points = learned.transform(survey).filter(like="income")
    codes = survey["income"].cat.codes.to_numpy()
    terms = learned.levels("income").to_numpy()[np.ix_(codes, codes)]
    error = np.sqrt(((squareform(pdist(points)) - terms) ** 2).mean() / (terms**2).mean())
    assert learned.accuracy().loc["income", "error"] == pytest.approx(error, abs=1e-7)
    assert not md.learn(survey, measure="gower").transform(survey).attrs["exact"]
    assert not md.learn(survey, measure="goodall").transform(survey).attrs["exact"]


def test_a_gap_is_placed_at_the_mean(survey):
    learned = md.learn(survey, measure="gud")
    points = learned.transform(survey.iloc[:1].assign(age=np.nan, PID=None))
    means = learned.transform(survey).mean()
    assert_allclose(points[["age", "PID"]].iloc[0], means[["age", "PID"]])
    assert not points.attrs["exact"]


def test_explain_by_hand():
    table = pd.DataFrame({"age": [20, 30, 60], "pet": ["cat", "dog", "dog"], "x": [1, None, 2]})
    found = md.learn(table, measure="gower").explain(table.iloc[0], table.iloc[[1]])
    assert found["a"].tolist() == [20, "cat", 1]
    assert_allclose(found["contribution"], [0.125, 0.5, np.nan])
    assert_allclose(found["share"], [0.2, 0.8, np.nan])


@pytest.mark.parametrize("measure", WITH_GAPS)
def test_contributions_add_up_to_the_distance(gappy, measure):
    learned, a, b = md.learn(gappy, measure=measure), gappy.iloc[[5]], gappy.iloc[[9]]
    explained = learned.explain(a, b)
    assert explained["contribution"].sum() == pytest.approx(learned.pairwise(a, b).item())
    assert explained["share"].isna().tolist() == (a.iloc[0].isna() | b.iloc[0].isna()).tolist()


@pytest.mark.parametrize(
    ("measure", "call", "message"),
    [
        ("udm", lambda learned, _: learned.levels("edu"), "Did you mean 'educ'"),
        ("gower", lambda learned, _: learned.levels("age"), "numeric"),
        ("jdm", lambda learned, _: learned.levels("educ"), "no level tables"),
        ("lin", lambda learned, table: learned.transform(table), "no coordinates"),
        ("udm", lambda learned, table: learned.explain(table, table), "one row"),
        ("nc", lambda learned, table: learned.transform(table.assign(age=np.nan)), "missing"),
    ],
)
def test_refusals(survey, measure, call, message):
    with pytest.raises(md.MixdistError, match=message):
        call(md.learn(survey, measure=measure), survey)


@pytest.mark.parametrize("measure", ["anderberg", "gambaryan", "smirnov", "jdm", "nc"])
def test_some_measures_take_no_column_weights(survey, measure):
    with pytest.raises(md.MixdistError, match="takes no column_weights"):
        md.learn(survey, measure=measure, column_weights={"age": 2})


def test_scipy_and_scikit_learn_read_a_dissimilarity():
    table = pd.DataFrame(np.random.default_rng(0).random((40, 3)), index=range(100, 140))
    scaled = (table - table.min()) / (table.max() - table.min()) / 3
    found = md.dist(table, measure="gower")

    assert_allclose(linkage(found, "average"), linkage(scaled, "average", "cityblock"))
    precomputed = NearestNeighbors(metric="precomputed").fit(found.to_numpy()).kneighbors()
    assert_array_equal(precomputed[1], NearestNeighbors(p=1).fit(scaled).kneighbors()[1])
    assert found.to_frame().loc[100, 101] == found.condensed[0]


def test_a_matrix_too_large_for_memory_is_refused():
    table = pd.DataFrame({"x": np.arange(2_000_000) % 7})
    with pytest.raises(md.MixdistError, match="GB of memory"):
        md.dist(table, measure="hamming")
