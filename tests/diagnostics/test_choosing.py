"""Choosing the number of clusters."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

import mixdist as md
from tests.algorithms.tables import counts_for, planted, weights_for


def blobs(groups, rows):
    rng = np.random.default_rng(0)
    group = np.arange(rows) % groups
    return pd.DataFrame({"kind": np.array(list("abcdefg"))[group], "x": rng.normal(8 * group)})


@pytest.mark.parametrize("groups", [2, 3, 6])
def test_clear_groups_are_counted(groups):
    result = md.fit(blobs(groups, 120), measure="gower")
    assert result.k == groups
    assert result.criteria.index.tolist() == list(range(2, 11))


def test_criteria_are_those_of_each_k_alone():
    table = planted(gaps=0.1)
    result = md.fit(table, k=[5, 2, 3, 2], seed=4)
    matrix = md.dist(table, measure=result.measure).to_numpy()
    alone = {k: md.fit(table, k=k, seed=4) for k in (2, 3, 5)}
    widths = {
        k: silhouette_score(matrix, each.labels, metric="precomputed") for k, each in alone.items()
    }
    assert result.criteria["silhouette"].to_dict() == pytest.approx(widths)
    assert result.criteria["objective"].tolist() == [each.objective for each in alone.values()]
    pd.testing.assert_series_equal(result.labels, alone[max(widths, key=widths.get)].labels)


@pytest.mark.parametrize(
    ("keyword", "make"), [("weights", weights_for), ("freq_weights", counts_for)]
)
def test_the_mean_width_is_weighted(keyword, make):
    table = planted(numeric=0)
    result = md.fit(table, k=[3, 4], **{keyword: make(table)})
    expected = np.average(result.silhouette(), weights=make(table))
    assert result.criteria.loc[result.k, "silhouette"] == pytest.approx(expected)


def test_k_goes_only_as_far_as_the_distinct_rows():
    table = pd.DataFrame({"kind": list("aaabbccd")})
    assert md.fit(table).criteria.index.tolist() == [2, 3, 4]
    result = md.fit(table, k=range(3, 7))
    assert result.criteria.index.tolist() == [3, 4]
    assert any("5, 6 was not tried" in note for note in result.notes)
    with pytest.raises(md.MixdistError, match="4 distinct rows"):
        md.fit(table, k=[5, 6])


def test_one_cluster_is_never_preferred():
    assert md.fit(planted(40), k=[1, 2]).k == 2


def test_a_choice_on_a_sample_is_close_and_says_so():
    table = blobs(3, 6000)
    result = md.fit(table, k=[2, 3], measure="gower", n_init=1)
    assert result.k == 3
    assert any("sample" in note for note in result.notes)
    exact = result.silhouette().mean()
    assert result.criteria.loc[3, "silhouette"] == pytest.approx(exact, abs=0.002)
