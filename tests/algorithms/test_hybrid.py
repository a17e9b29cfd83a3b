"""The default fit: obvious clusters are found, and the promises hold on each of its paths."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import mixdist as md
from benchmarks.awkward import AWKWARD, clear
from benchmarks.harder import HARDER, REDRAWN, across_a_factor, blobs, likert
from tests.algorithms.tables import counts_for, planted, weights_for

OBVIOUS = AWKWARD | HARDER


def ari(truth, result):
    return adjusted_rand_score(truth, result.labels.fillna(-1).astype(int))


def assert_identical(result, other):
    pd.testing.assert_series_equal(result.labels.sort_index(), other.labels.sort_index())
    pd.testing.assert_frame_equal(result.centers, other.centers, check_exact=True)
    assert result.objective == other.objective


@pytest.mark.parametrize("name", OBVIOUS)
def test_obvious_clusters_are_found(name):
    table, truth = OBVIOUS[name](np.random.default_rng(0))
    assert ari(truth, md.fit(table, k=len(set(truth)))) >= 0.8


def test_copied_questions_do_not_hide_small_clusters():
    table, truth = HARDER["repeated questions, unequal sizes"](np.random.default_rng(1))
    assert ari(truth, md.fit(table, k=4)) > 0.9


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", REDRAWN)
def test_a_common_factor_tiny_clusters_and_repeated_noise_do_not_mislead(name, seed):
    table, truth = REDRAWN[name](np.random.default_rng(seed))
    assert ari(truth, md.fit(table, k=None if "factor" in name else 3)) >= 0.9


@pytest.mark.parametrize("seed", range(4))
def test_a_cut_that_many_columns_show_does_not_beat_far_better_clusters(seed):
    table, truth = across_a_factor(np.random.default_rng(seed), columns=5, loading=10)
    assert ari(truth, md.fit(table, k=3)) >= 0.9
    table, truth = clear(np.random.default_rng(seed), gap=10, shares=[0.98, 0.01, 0.01])
    assert ari(truth, md.fit(table, k=3)) >= 0.9


def test_missing_values_do_not_hide_clusters_across_a_factor():
    rng = np.random.default_rng(0)
    table, truth = across_a_factor(rng)
    assert ari(truth, md.fit(table.mask(rng.random(table.shape) < 0.1))) >= 0.9


@pytest.mark.parametrize("share", [0.2, 0.45])
def test_a_spike_in_a_noise_column_gets_no_cluster(share):
    rng = np.random.default_rng(0)
    table, _ = clear(rng, categorical=4, numeric=2)
    spending = rng.lognormal(size=1000) * (rng.random(1000) > share)
    assert md.fit(table.assign(spending=spending), k=[3, 4, 6]).k == 3


def two_groupings(rows):
    """Five columns show one grouping, and three others an unrelated one."""
    rng = np.random.default_rng(0)
    one, first = clear(rng, rows, 2, categorical=5, numeric=0, purity=0.85)
    other, second = blobs(rng, rows, 2, columns=3, apart=5)
    return one.join(other), first, second


@pytest.mark.parametrize("rows", [400, 6000])
def test_a_second_grouping_is_the_first_alternative(rows):
    table, *truths = two_groupings(rows)
    result = md.fit(table, k=2)
    both = result, result.alternatives[0]
    scores = np.array([[ari(truth, each) for truth in truths] for each in both])
    assert sorted(scores.argmax(axis=1)) == [0, 1]
    assert scores.max(axis=1).min() > 0.85
    named = "'c" if scores[1].argmax() == 0 else "'x"
    assert f"Alternative 0:  by {named}" in str(result.summary())
    pd.testing.assert_series_equal(both[1].predict(table), both[1].labels)


def test_one_clear_grouping_has_no_alternative():
    table, _ = clear(np.random.default_rng(0), 500, 2)
    assert md.fit(table, k=2).alternatives == []


def test_the_seed_matters_only_through_the_sample():
    table = planted(300, gaps=0.1)
    assert_identical(md.fit(table, k=4, seed=1), md.fit(table, k=4, seed=2))


def test_a_large_table_keeps_the_fit_that_was_scored():
    table, _ = clear(np.random.default_rng(0), 9000)
    result = md.fit(table, k=[2, 3, 4])
    assert_identical(result, md.fit(table, k=3))
    assert result.criteria["sampled_rows"].between(3800, 4000).all()  # some are drawn twice


PATHS = {
    "independent columns": lambda rng: clear(rng, 300),
    "dependent levels": lambda rng: likert(rng, 300, style=1),
    "dependent numbers": lambda rng: across_a_factor(rng, 300),
    "skewed numbers": AWKWARD["skewed numbers"],
    "searched on a sample": lambda rng: clear(rng, 6000),
    "dependent levels on a sample": lambda rng: likert(rng, 6000, style=1),
}


@pytest.fixture(params=PATHS)
def table(request):
    rng = np.random.default_rng(0)
    rows, _ = PATHS[request.param](rng)
    return rows.mask(rng.random(rows.shape) < 0.02)


def test_each_row_is_in_its_most_probable_class(table):
    result = md.fit(table, k=3)
    assert result.algorithm == "hybrid"
    np.testing.assert_array_equal(result.details["probabilities"].idxmax(axis=1), result.labels)
    pd.testing.assert_series_equal(result.predict(table[table.columns[::-1]]), result.labels)


def test_row_order_and_threads_do_not_matter(table):
    keywords = {"k": 3, "weights": pd.Series(weights_for(table))}
    shuffled = table.sample(frac=1, random_state=0)
    assert_identical(md.fit(table, n_jobs=1, **keywords), md.fit(shuffled, n_jobs=3, **keywords))


def test_freq_weights_repeat_rows(table):
    counts = counts_for(table, least=0)
    result = md.fit(table, k=3, freq_weights=counts)
    repeated = md.fit(table.loc[table.index.repeat(counts)], k=3)
    pd.testing.assert_series_equal(result.labels[repeated.labels.index], repeated.labels)
    assert result.objective == repeated.objective


@pytest.mark.parametrize(("factor", "shift"), [(1000, 0), (1e-200, 0), (1, 1.7e9)])
def test_units_do_not_matter(factor, shift):
    table = planted(200, gaps=0.1)
    other = table.assign(x0=factor * table["x0"] + shift)
    pd.testing.assert_series_equal(md.fit(other, k=4).labels, md.fit(table, k=4).labels)


def test_a_small_cluster_survives_the_sample():
    table, truth = blobs(np.random.default_rng(0), 20_000, 3, apart=10, shares=[0.55, 0.4, 0.05])
    assert ari(truth, md.fit(table, k=3)) > 0.99


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1.0, 2.0]},
        {"x": list("aabb")},
        {"x": list("abcdefghi")},
        {"x": np.arange(9.0) ** 2},
        {"x": [0, 0, 0, 0, 0, 1, 1e9], "same": 3},
        {"x": [1, 2, None, None, 1], "y": [None, None, "a", "b", "b"]},
        {"x": np.arange(12.0) / 3, "y": [0.5, 7] + [None] * 10},
    ],
)
def test_tiny_tables_give_exactly_k_clusters_or_a_refusal(columns):
    table = pd.DataFrame(columns)
    distinct = len(table.drop_duplicates())
    for k in {1, 2, distinct - 1, distinct}:
        assert sorted(md.fit(table, k=k).labels.unique()) == list(range(k))
    with pytest.raises(md.MixdistError, match=f"{distinct} distinct rows"):
        md.fit(table, k=distinct + 1)


@pytest.mark.parametrize(("rows", "k"), [(300, 60), (5000, 12)])
def test_there_are_k_clusters_when_the_table_has_fewer(rows, k):
    table, _ = clear(np.random.default_rng(0), rows, 2)
    assert md.fit(table, k=k).labels.nunique() == k


def test_column_weights_choose_between_two_structures():
    (one, first), (other, second) = (clear(np.random.default_rng(seed), 300) for seed in (0, 1))
    table = one.join(other.add_prefix("other_"))
    assert ari(first, md.fit(table, k=3, column_weights=dict.fromkeys(one, 10))) > 0.9
    assert ari(second, md.fit(table, k=3, column_weights=dict.fromkeys(one, 0.1))) > 0.9
    assert_identical(
        md.fit(table, k=3, column_weights=dict.fromkeys(one, 0)),
        md.fit(table.drop(columns=list(one)), k=3),
    )


@pytest.mark.parametrize("weight", [2**-6, 64])
def test_only_the_ratios_of_column_weights_matter(weight):
    table = planted(200)
    weighted = md.fit(table, k=4, column_weights=dict.fromkeys(table, weight))
    assert_identical(weighted, md.fit(table, k=4))


@pytest.mark.parametrize("measure", ["hamming", "goodall", "cbdm", "emd", "gower", "udmc"])
def test_other_measures_can_give_the_start(measure):
    table, truth = clear(np.random.default_rng(0), 300)
    assert ari(truth, md.fit(table, k=3, algorithm="hybrid", measure=measure)) > 0.95


@pytest.mark.parametrize(("measure", "algorithm"), [("udm", "kms"), ("jdm", "pam")])
def test_a_named_measure_decides_alone(measure, algorithm):
    assert md.fit(planted(40), k=2, measure=measure).algorithm == algorithm
