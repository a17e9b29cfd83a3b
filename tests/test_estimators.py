import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import mixdist as md
from benchmarks.awkward import clear
from mixdist.estimators import Clusterer, Embedder
from tests.algorithms.tables import planted

pytestmark = pytest.mark.filterwarnings("ignore::mixdist.MixdistWarning")


# Listed here, since older releases of parametrize_with_checks give pytest a generator.
@pytest.mark.parametrize(
    ("estimator", "check"),
    [
        pytest.param(estimator, check, id=f"{type(each).__name__}-{check.func.__name__}")
        for each in (Clusterer(2, n_init=2), Embedder())
        for estimator, check in estimator_checks.estimator_checks_generator(each)
    ],
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_clusterer_is_fit_by_another_name():
    survey = md.datasets.load("anes96")
    keywords = {"formula": "~ . - popul", "measure": md.measure("udm", bins=4), "nominal": "TVnews"}
    model = clone(Clusterer(3, **keywords)).fit(survey)
    assert model.labels_.tolist() == md.fit(survey, k=3, **keywords).labels.tolist()
    assert model.predict(survey).tolist() == model.labels_.tolist()


def test_a_search_finds_the_planted_k_without_labels():
    search = GridSearchCV(Clusterer(), {"n_clusters": [2, 3, 6]}, cv=KFold(3)).fit(
        clear(np.random.default_rng(0))[0]
    )
    assert search.best_params_ == {"n_clusters": 3}


def test_the_embedder_feeds_a_classifier_in_a_search():
    votes = md.datasets.load("voting", truth=True)
    pipeline = make_pipeline(Embedder().set_output(transform="pandas"), LogisticRegression())
    grid = {"embedder__measure": ["udm", "hamming"]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(votes.drop(columns="class"), votes["class"])
    assert search.best_score_ > 0.9
    assert "crime" in search.best_estimator_[-1].feature_names_in_


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_tables(convert):
    table = md.datasets.load("zoo").astype({"legs": int})
    result = md.fit(convert(table), k=4)
    assert result.labels.tolist() == md.fit(table, k=4).labels.tolist()
    assert result.predict(convert(table)).tolist() == result.labels.tolist()


def test_numpy_arrays():
    cells = np.random.default_rng(0).integers(4, size=(50, 3))
    found = md.dist(cells, ordinal=[0], nominal=[1]).condensed
    assert (
        found.tolist() == md.dist(pd.DataFrame(cells), "~ ordinal(0) + C(1) + 2").condensed.tolist()
    )


def test_names_that_are_numbers_are_matched_by_name():
    table = planted(60).set_axis(range(7), axis=1)
    model = Clusterer(3).fit(table)
    assert model.predict(table[[0, 1, 2, 3, 4, 6, 5]]).tolist() == model.labels_.tolist()


def test_a_list_of_mixed_rows_keeps_its_numbers():
    table = planted(60, ordinal=0)
    model = Clusterer(3).fit(table.to_numpy().tolist())
    assert model.labels_.tolist() == Clusterer(3).fit(table).labels_.tolist()
    assert model.cluster_centers_[3].dtype == float


def test_one_number_weighs_every_row():
    assert Clusterer(2).fit(planted(60), sample_weight=2).result_.sizes.sum() == 120


def test_coordinates_take_their_names_from_an_earlier_step():
    cells = planted(60, nominal=1, ordinal=0, numeric=1).to_numpy()
    names = Embedder().fit(cells).get_feature_names_out(["pet", "age"])
    assert names.tolist() == ["pet[0]", "pet[1]", "age"]
    estimator_checks.check_transformer_get_feature_names_out("Embedder", Embedder())
    estimator_checks.check_transformer_get_feature_names_out_pandas("Embedder", Embedder())


@pytest.mark.parametrize("routing", [False, True])
def test_a_pipeline_scores_with_or_without_metadata_routing(routing):
    table = md.datasets.load("zoo")
    expected = md.fit(table, k=2).evidence(table)
    with sklearn.config_context(enable_metadata_routing=routing):
        pipeline = make_pipeline(Clusterer(2))
        assert pipeline.fit(table).score(table) == expected
        search = GridSearchCV(pipeline, {"clusterer__n_clusters": [2, 3]}, cv=2).fit(table)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()


def test_whole_weights_in_a_score_are_repeated_rows():
    table = md.datasets.load("zoo")
    fitted, counts = Clusterer(3).fit(table), np.arange(len(table)) % 3
    repeated = fitted.score(table.loc[table.index.repeat(counts)])
    assert fitted.score(table, sample_weight=counts) == pytest.approx(repeated)
    assert repeated != pytest.approx(fitted.score(table))
