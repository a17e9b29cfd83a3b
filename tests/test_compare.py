"""Measures side by side."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score

import mixdist as md
from mixdist.diagnostics import experiment
from tests.algorithms.tables import counts_for, planted, weights_for
from tests.diagnostics.tables import clear, says, shuffled

TABLE = planted(100, gaps=0.05)
TRUTH = pd.Series(np.arange(100) % 3)
TWO = {"k": 3, "measures": ["hamming", "udm"], "n_init": 1}


@pytest.fixture(autouse=True)
def _few_refits(monkeypatch):
    monkeypatch.setattr(experiment, "BOOTSTRAPS", 2)


def test_by_default_ten_measures_run_under_pam_as_separate_fits_do():
    found = md.compare(TABLE, k=3, n_init=2, seed=4)
    names = ["hamming", "goodall", "lin", "lsm", "cbdm", "jdm", "ebdm", "udm", "emd", "gower"]
    assert list(found.results) == [(name, "pam", 3) for name in names]
    assert list(found.table) == ["measure", "algorithm", "k", "fit", "stability", "reason"]
    assert found.table["stability"].between(0, 1).all()
    for (measure, algorithm, k), result in found.results.items():
        alone = md.fit(TABLE, k=k, measure=measure, algorithm=algorithm, n_init=2, seed=4)
        pd.testing.assert_series_equal(result.labels, alone.labels)


def test_scores_are_those_of_fits_on_the_same_seeds():
    found = md.compare(TABLE, algorithms="kmd", truth=TRUTH, runs=3, seed=7, **TWO).table
    for line in found.to_dict("records"):
        keywords = {"k": 3, "algorithm": "kmd", "measure": line["measure"], "n_init": 1}
        fits = [md.fit(TABLE, seed=seed, **keywords) for seed in (7, 8, 9)]
        scores = [adjusted_rand_score(TRUTH, fit.labels) for fit in fits]
        assert [line["ari"], line["ari_sd"]] == pytest.approx(
            [np.mean(scores), np.std(scores, ddof=1)]
        )
    ranks = found[["ca", "ari", "nmi"]].rank(ascending=False)
    np.testing.assert_allclose(found["mean_rank"], ranks.mean(axis=1))


def test_agreement_and_correlation():
    found = md.compare(TABLE, **TWO)
    labels = [result.labels for result in found.results.values()]
    assert found.agreement.loc["hamming", "udm"] == pytest.approx(adjusted_rand_score(*labels))
    distances = [md.dist(TABLE, measure=name).condensed.round(9) for name in TWO["measures"]]
    expected = spearmanr(*distances).statistic
    assert found.correlation.loc["hamming", "udm"] == pytest.approx(expected, abs=1e-5)


def test_fit_is_the_bits_saved_on_each_row_left_out():
    table = planted(30, 2, 1, 0, gaps=0.1)
    found = md.compare(table, k=2, measures="hamming")
    labels, gains = found.results["hamming", "pam", 2].labels, []
    for i, row in table.iterrows():
        rest, ratio = table.drop(index=i), 0
        for _, members in rest.groupby(labels):
            term = (len(members) + 1 / 2) / (len(rest) + 1)
            for name, level in row.dropna().items():
                overall = (rest[name] == level).sum() + 1 / table[name].nunique()
                overall /= rest[name].count() + 1
                share = ((members[name] == level).sum() + 2 * overall) / (members[name].count() + 2)
                term *= share / overall
            ratio += term
        gains.append(np.log2(ratio))
    assert found.table["fit"][0] == pytest.approx(np.mean(gains))


def test_cells_that_cannot_run_give_reasons_and_the_others_go_on():
    @md.register_measure("broken", needs="counts")
    def broken(column):
        raise ZeroDivisionError

    @md.register_measure("greedy", needs="counts")
    def greedy(column):
        raise MemoryError

    measures = ["broken", "greedy", "jdm", "udm"]
    found = md.compare(TABLE, k=[2, 500], measures=measures, algorithms="kms", truth=TRUTH, runs=1)
    reasons = found.table.set_index(["measure", "k"])["reason"]
    assert list(found.results) == [("udm", "kms", 2)]
    assert "ZeroDivisionError" in reasons["broken", 2]
    assert "memory" in reasons["greedy", 2]
    assert "pam" in reasons["jdm", 2]
    assert "distinct rows" in reasons["udm", 500]
    assert found.table["ari"].count() == found.table["fit"].count() == 1
    assert "ZeroDivisionError" in str(found.summary())


def test_nothing_that_runs_is_a_refusal():
    with pytest.raises(md.MixdistError, match="distinct rows"):
        md.compare(TABLE, k=500, measures="hamming")


def test_recommendations_stay_within_one_algorithm_and_k():
    found = md.compare(clear(), algorithms=["pam", "kmd", "ecc"], **TWO | {"k": [1, 3]})
    alone = found.table[found.table["algorithm"] == "ecc"]
    assert alone["measure"].isna().tolist() == [True, True]
    np.testing.assert_allclose(found.table.query("k == 1")["fit"], 0, atol=0.02)
    advice = found.recommendation.set_index(["algorithm", "k"])["measure"]
    assert list(advice.index) == [("pam", 1), ("pam", 3), ("kmd", 1), ("kmd", 3)]
    fits = found.table.set_index("measure").groupby(["algorithm", "k"])["fit"]
    for key, measure in advice.items():
        assert fits.get_group(key)[measure] == pytest.approx(fits.get_group(key).max())
    assert found.agreement.shape == (10, 10)
    assert "ecc, k = 3" in str(found.summary())


def test_plugins_and_configured_measures_take_part_like_any_other():
    @md.register_measure("differs", needs="counts", combine="mean")
    def differs(column, size=1):
        return size * (1 - np.eye(len(column.levels)))

    measures = ["hamming", "differs", md.measure("differs", size=64)]
    found = md.compare(clear(numeric=0), k=3, measures=measures)
    assert found.table["measure"].tolist() == ["hamming", "differs", "differs(size=64)"]
    np.testing.assert_allclose(found.table["fit"], found.table["fit"][0])
    assert found.recommendation["tied_with"][0] == ["differs", "differs(size=64)"]


def test_a_measure_is_not_rewarded_for_its_own_silhouette():
    @md.register_measure("blinkered", needs="counts")
    def blinkered(column):
        return (1 if column.name == "noise" else 1e-3) * (1 - np.eye(len(column.levels)))

    table = clear().assign(noise=np.resize(list("abc"), 150))
    found = md.compare(table, k=3, measures=["blinkered", "hamming"])
    narrow, wide = (result.silhouette().mean() for result in found.results.values())
    assert narrow > 0.95 > wide
    assert found.recommendation.loc[0, ["measure", "is_clear"]].tolist() == ["hamming", True]

    misled = md.compare(table, k=3, measures=["blinkered", "hamming"], truth=table["noise"].values)
    assert misled.table["mean_rank"].tolist() == [1, 2]
    pd.testing.assert_frame_equal(misled.recommendation, found.recommendation)
    pd.testing.assert_frame_equal(misled.table[found.table.columns], found.table)


@pytest.mark.parametrize("seed", range(3))
def test_differences_on_shuffled_columns_are_only_noise(seed):
    table = shuffled(md.datasets.load("anes96"), seed)
    found = md.compare(table, k=3, measures=["hamming", "cbdm", "udm", "lin"], n_init=1)
    assert len(found.recommendation["tied_with"][0]) == 3
    assert says(found, "No structure")


def test_counts_are_repeats_and_row_order_is_nothing():
    counts, weights = counts_for(TABLE), pd.Series(weights_for(TABLE))
    repeated = TABLE.loc[TABLE.index.repeat(counts)][::-1]
    pd.testing.assert_frame_equal(
        md.compare(TABLE, freq_weights=counts, **TWO).table, md.compare(repeated, **TWO).table
    )
    pd.testing.assert_frame_equal(
        *(md.compare(each, weights=weights, **TWO).table for each in (TABLE, TABLE[::-1]))
    )


def test_a_column_of_weight_zero_is_not_judged():
    table, keywords = clear(), TWO | {"measures": "hamming"}
    found = md.compare(table, column_weights={"c4": 0}, **keywords)
    expected = md.compare(table.drop(columns="c4"), **keywords)
    assert found.table["fit"][0] == pytest.approx(expected.table["fit"][0])


def test_two_rows_can_be_compared():
    found = md.compare(pd.DataFrame({"a": ["p", "q"], "b": ["r", "s"]}), **TWO | {"k": 2})
    assert not found.recommendation["is_clear"][0]
    assert "may be due to chance" in str(found.summary())


def test_one_bar_shows_progress(capsys):
    md.compare(TABLE, progress=True, **TWO)
    printed = capsys.readouterr().err
    assert "Comparing" in printed
    assert "Starts" not in printed
