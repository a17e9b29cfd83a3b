import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import mixdist as md
from benchmarks.awkward import clear
from mixdist.estimators import Clusterer, Embedder

pytestmark = pytest.mark.filterwarnings("ignore::mixdist.MixdistWarning")


@parametrize_with_checks([Clusterer(2, n_init=2), Embedder()])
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
