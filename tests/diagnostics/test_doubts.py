"""Separation, and the notes that doubt a clustering."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association
from sklearn.metrics import mutual_info_score

import mixdist as md
from tests.diagnostics.tables import clear, says, shuffled

ANES = md.datasets.load("anes96")
QUICK = {"k": 2, "algorithm": "kmd", "measure": "hamming", "n_init": 1}


def test_separation_is_information_beyond_chance_and_gaps_tell_nothing():
    table = clear(400, numeric=0)
    table.loc[:299, "c0"] = np.nan
    result = md.fit(table, k=3)
    found, bits = result.separation(), []
    for name in table:
        counts = pd.crosstab(table[name], result.labels).to_numpy()
        nats = mutual_info_score(None, None, contingency=counts) - 3 * 2 / (2 * counts.sum())
        bits.append(nats / np.log(2) * counts.sum() / 400)
        assert found.loc[name, "cramers_v"] == pytest.approx(association(counts))
    np.testing.assert_allclose(found["bits"], bits)
    np.testing.assert_allclose(found["share"], bits / np.sum(bits))


def test_a_cross_table_of_two_nominal_columns_is_named():
    survey = md.datasets.load("anes96", truth=True).rename(columns={"class": "vote"})
    survey["region"] = np.random.default_rng(0).choice(list("nsw"), len(survey))
    result = md.fit(survey, k=6, algorithm="pam", measure="gower")
    assert survey.groupby(result.labels)[["vote", "region"]].value_counts().nlargest(6).sum() > 850
    assert says(result, "decided mainly by 'region'")
    assert says(result, "'vote'")


def test_an_age_split_is_named():
    unscaled = md.algorithm("kpt", scale=False, gamma=8)
    result = md.fit(ANES, "~ . - popul", k=6, algorithm=unscaled)
    assert result.separation()["share"].idxmax() == "age"
    assert says(result, "decided mainly by 'age',")
    assert says(result, "no better than")


def test_anes96_has_structure_until_it_is_shuffled():
    assert not says(md.fit(ANES, k=6, algorithm="pam", n_init=1), "No structure")
    assert says(md.fit(shuffled(ANES), k=6, algorithm="pam", n_init=1), "No structure")


@pytest.mark.parametrize("algorithm", ["auto", "pam", "kmd"])
@pytest.mark.parametrize(("rows", "gaps"), [(50, 0), (300, 0.15)])
def test_clear_clusters_raise_no_doubt(algorithm, rows, gaps):
    result = md.fit(clear(rows, gaps=gaps), k=3, algorithm=algorithm, n_init=3)
    assert not any(says(result, words) for words in ("No structure", "no better", "decided"))


@pytest.mark.parametrize(
    ("rows", "columns", "odds"),
    [(50, 6, [1, 1, 1]), (200, 30, [50, 1]), (1500, 30, [50, 1]), (600, 2, 1 / np.arange(1, 301))],
    ids=["few rows", "single meetings", "rare levels", "many levels"],
)
def test_independent_columns_have_no_structure(rows, columns, odds):
    rng, noted = np.random.default_rng(0), 0
    for _ in range(10):
        table = pd.DataFrame(rng.choice(len(odds), (rows, columns), p=odds / np.sum(odds)))
        noted += says(md.fit(table, nominal=list(table), **QUICK), "No structure")
    assert noted >= 9


def test_one_associated_pair_is_found_among_noise():
    table = shuffled(clear(300, 40, 0))
    table.loc[:149, "c2"] = table["c0"]
    assert not says(md.fit(table, **QUICK), "No structure")


def test_structure_is_that_of_the_weighted_population():
    table = pd.DataFrame(np.random.default_rng(0).random((400, 2)) < 0.5)
    weights = np.where(table[0] == table[1], 9, 1)
    assert says(md.fit(table, **QUICK), "No structure")
    assert not says(md.fit(table, weights=weights, **QUICK), "No structure")


def test_gaps_in_the_same_rows_are_no_structure():
    table = shuffled(clear(300))
    table.iloc[:150, 2:] = np.nan
    assert says(md.fit(table, **QUICK), "No structure")


def test_a_tiny_cluster_is_named():
    table = pd.DataFrame({"x": np.append(np.linspace(0, 1, 200), 9)})
    assert says(md.fit(table, k=2, measure="gower"), "Fewer than 5 rows are in cluster 1")
