"""What every algorithm promises, whatever it minimizes."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import mixdist as md
from tests.algorithms.tables import counts_for, planted, weights_for

METHODS = [("kmd", "hamming"), ("kmd", "gower"), ("kpt", "udm"), ("kms", "udm"), ("kms", "emd")]


@pytest.fixture(params=METHODS, ids="-".join)
def fit(request):
    algorithm, measure = request.param
    defaults = {"algorithm": algorithm, "measure": measure, "k": 4, "n_init": 3}
    return lambda table, **keywords: md.fit(table, **defaults | keywords)


@pytest.fixture(scope="module")
def table():
    rows = planted(120, gaps=0.1)
    return pd.concat([rows, rows.head(30)], ignore_index=True)


def assert_identical(result, other):
    pd.testing.assert_series_equal(result.labels.sort_index(), other.labels.sort_index())
    pd.testing.assert_frame_equal(result.centers, other.centers, check_exact=True)
    assert result.objective == other.objective


@pytest.mark.parametrize("init", ["k-means++", "random", "huang", "cao", "oriented"])
def test_row_order_does_not_matter(fit, table, init, request):
    algorithm = md.algorithm(request.node.callspec.params["fit"][0], init=init)
    weights = pd.Series(weights_for(table))
    shuffled = table.sample(frac=1, random_state=0)
    assert_identical(
        *(fit(rows, algorithm=algorithm, weights=weights) for rows in (table, shuffled))
    )


def test_threads_and_row_order_do_not_matter_in_a_large_table(fit):
    table = planted(8000, nominal=8, ordinal=4, gaps=0.02, groups=6)
    keywords = {"k": 6, "weights": pd.Series(weights_for(table))}
    assert_identical(fit(table, n_jobs=1, **keywords), fit(table[::-1], n_jobs=3, **keywords))


def test_one_sweep_shared_among_threads_matches_the_nearest_center():
    table = planted(20_000, nominal=0, ordinal=0, numeric=4)
    algorithm = md.algorithm("kpt", scale=False, max_iter=1, init=table.head(400))
    result = md.fit(table, algorithm=algorithm, n_jobs=3)
    rows, centers = table.to_numpy(), result.centers.to_numpy()
    nearest = ((centers**2).sum(axis=1) - 2 * rows @ centers.T).argmin(axis=1)
    np.testing.assert_array_equal(result.labels.to_numpy(dtype=int), nearest)


def test_fits_and_predictions_may_run_side_by_side(fit, table):
    expected, fitted_once = fit(table), fit(table)
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda _: (fit(table), fitted_once.predict(table)), range(3))
        for result, predicted in results:
            assert_identical(result, expected)
            pd.testing.assert_series_equal(predicted, expected.labels)


def test_dtypes_and_display_order_do_not_matter(fit, table):
    other = table.assign(
        n0=table["n0"].astype(object),
        n1=table["n1"].cat.set_categories(list("zdcba")),
        x0=table["x0"].astype("Float64"),
    )
    pd.testing.assert_series_equal(fit(other).labels, fit(table).labels)


def test_freq_weights_repeat_rows(fit, table):
    counts = counts_for(table, least=0)
    result, repeated = fit(table, freq_weights=counts), fit(table.loc[table.index.repeat(counts)])
    pd.testing.assert_series_equal(result.labels[repeated.labels.index], repeated.labels)
    pd.testing.assert_frame_equal(result.centers, repeated.centers, check_exact=True)
    pd.testing.assert_series_equal(result.sizes, repeated.sizes)
    assert result.objective == repeated.objective


def test_only_the_ratios_of_sampling_weights_matter(fit, table):
    weights = weights_for(table)
    result, scaled = fit(table, weights=weights), fit(table, weights=weights * 1e-7)
    pd.testing.assert_series_equal(result.labels, scaled.labels)
    assert result.objective == pytest.approx(scaled.objective)
    assert_identical(fit(table, weights=np.full(len(table), 0.3)), fit(table))


@pytest.mark.parametrize("keyword", ["weights", "freq_weights"])
def test_rows_of_weight_zero_teach_nothing_and_are_labelled_as_new_rows(fit, table, keyword):
    extra = planted(40, seed=1).assign(x0=lambda rows: 50 * (rows["x0"] - 10))
    extra.index += len(table)
    weights = np.repeat([1, 0], [len(table), len(extra)])
    result, without = fit(pd.concat([table, extra]), **{keyword: weights}), fit(table)

    pd.testing.assert_series_equal(result.labels[table.index], without.labels)
    pd.testing.assert_series_equal(result.labels[extra.index], without.predict(extra))
    pd.testing.assert_frame_equal(result.centers, without.centers)


def test_a_column_of_weight_zero_decides_nothing(table):
    result = md.fit(table, k=4, algorithm="kpt", column_weights={"n1": 0, "x0": 0})
    assert_identical(result, md.fit(table.drop(columns=["n1", "x0"]), k=4, algorithm="kpt"))


def test_a_constant_column_decides_nothing(fit, table):
    assert_identical(fit(table.assign(site="north", year=2020.0)), fit(table))


def test_labels_are_numbered_by_falling_weight(fit, table):
    weights = weights_for(table) ** 3
    result = fit(table, k=7, weights=weights)
    sizes = pd.Series(weights / weights.mean()).groupby(result.labels).sum()
    assert sizes.is_monotonic_decreasing
    np.testing.assert_allclose(result.sizes, sizes)


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_there_are_k_clusters_up_to_the_number_of_distinct_rows(fit, gaps):
    table = planted(40, nominal=2, ordinal=0, numeric=0, gaps=gaps)
    pattern = table.groupby(list(table), dropna=False, observed=True).ngroup()
    distinct = pattern.nunique()
    for k in (1, distinct // 2, distinct - 1, distinct):
        labels = fit(table, k=k).labels
        assert sorted(labels.unique()) == list(range(k))
        assert labels.groupby(pattern).nunique().max() == 1
    with pytest.raises(md.MixdistError, match=f"{distinct} distinct rows"):
        fit(table, k=distinct + 1)


def test_distinct_rows_are_counted_after_binning():
    table = pd.DataFrame({"x": np.sqrt(np.arange(100))})
    with pytest.raises(md.MixdistError, match="8 distinct rows"):
        md.fit(table, k=9, measure="udm")


def test_no_global_random_state_is_read_or_changed(fit, table):
    def states():
        return pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002

    before, result = states(), fit(table, n_init=1, k=9)
    assert states() == before
    np.random.random(), random.random()  # noqa: NPY002
    assert_identical(fit(table, n_init=1, k=9), result)
    assert not fit(table, n_init=1, k=9, seed=1).labels.equals(result.labels)


def test_the_table_is_left_as_it_was(fit, table):
    mine = table.assign(w=weights_for(table))
    before = mine.copy(deep=True)
    fit(mine, weights="w").silhouette()
    pd.testing.assert_frame_equal(mine, before, check_exact=True)


def test_predicting_the_fitted_rows_gives_their_labels(fit, table):
    result = fit(table, k=11)
    assert result.converged
    pd.testing.assert_series_equal(result.predict(table[table.columns[::-1]]), result.labels)


def test_a_new_row_gets_the_same_answer_alone_or_in_a_batch(fit, table):
    result, new = fit(table, k=11), planted(3000, gaps=0.3, seed=1)
    alone = pd.concat([result.predict(new.iloc[[i]]) for i in range(20)])
    pd.testing.assert_series_equal(alone, result.predict(new).head(20))


def test_a_result_survives_pickling(fit, table):
    result, new = fit(table), planted(50, gaps=0.1, seed=1)
    copy = pickle.loads(pickle.dumps(result))
    assert_identical(copy, result)
    pd.testing.assert_series_equal(copy.predict(new), result.predict(new))
    assert str(copy.summary()) == str(result.summary())
