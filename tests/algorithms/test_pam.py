"""pam, against brute force on a full matrix."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mixdist as md
from tests.algorithms.matrices import square
from tests.algorithms.tables import counts_for, planted, weights_for


def fit(table, k, options=None, **keywords):
    return md.fit(table, k=k, algorithm=md.algorithm("pam", **options or {}), **keywords)


def assert_no_swap_helps(result, distances, weights, candidates=slice(None)):
    medoids = result.details["medoids"].to_numpy()
    nearest = distances[medoids].min(axis=0)
    assert result.converged
    assert result.objective == pytest.approx(weights @ nearest)
    assert_allclose(distances[medoids[result.labels], range(len(weights))], nearest)
    for j in range(result.k):
        others = distances[np.delete(medoids, j)].min(axis=0, initial=np.inf)
        losses = np.minimum(distances[candidates], others) @ weights
        assert losses.min() >= result.objective * (1 - 1e-10)


@pytest.mark.parametrize("k", [1, 2, 5, 12])
@pytest.mark.parametrize(
    ("measure", "numeric"), [("gower", 2), ("emd", 2), ("hamming", 0), ("goodall", 0), ("lin", 0)]
)
def test_no_single_swap_helps(measure, numeric, k):
    table = planted(numeric=numeric)
    result = fit(table, k, measure=measure, n_init=1)
    assert_no_swap_helps(result, square(table, measure), np.ones(len(table)))
    assert_array_equal(result.centers, table.iloc[result.details["medoids"]])
    assert result.predict(table).equals(result.labels)


@pytest.mark.parametrize(("measure", "k"), [("gower", 1), ("gower", 9), ("goodall", 4)])
def test_no_single_swap_helps_where_candidates_are_screened(measure, k):
    table = planted(1500, nominal=6, ordinal=3, numeric=0)
    assert len(table.drop_duplicates()) > 1200
    result = fit(table, k, measure=measure, n_init=1, n_jobs=2)
    assert_no_swap_helps(result, square(table, measure), np.ones(len(table)))
    again = fit(table[::-1], k, measure=measure, n_init=1, n_jobs=1)
    assert again.labels.sort_index().equals(result.labels)


@pytest.mark.parametrize("rows", [100, 1200])
def test_sampling_weights(rows):
    table = planted(rows)
    weights = weights_for(table) ** 3
    result = fit(table, 4, weights=weights, n_init=1)
    assert_no_swap_helps(result, square(table, "gower"), weights / weights.mean())


def test_under_goodall_a_medoid_is_not_at_0_from_its_copies():
    table = planted(40, numeric=0).drop_duplicates()
    counts = counts_for(table) ** 2
    repeated = table.loc[table.index.repeat(counts)].reset_index(drop=True)
    result = fit(repeated, 3, measure="goodall")
    assert_no_swap_helps(result, square(repeated, "goodall"), np.ones(len(repeated)))
    assert fit(table, 3, measure="goodall", freq_weights=counts).objective == result.objective


@pytest.mark.parametrize("seed", range(5))
def test_the_optimum_of_a_tiny_table(seed):
    table = planted(12, seed=seed)
    distances = square(table, "gower")
    losses = [distances[[*m]].min(axis=0).sum() for m in itertools.combinations(range(12), 3)]
    assert fit(table, 3).objective == pytest.approx(min(losses))


def test_running_out_of_passes_is_reported():
    assert not fit(planted(), 8, {"max_iter": 1}, n_init=1).converged


def test_a_large_table_is_sampled_and_says_so():
    table = planted(900)
    exact, result = fit(table, 3), fit(table, 3, {"max_rows": 300})
    assert not any("sample" in note for note in exact.notes)
    assert any("chosen on a sample of" in note for note in result.notes)
    nearest = square(table, "gower")[result.details["medoids"]].min(axis=0)
    assert result.objective == pytest.approx(nearest.sum())
    assert result.objective < 1.05 * exact.objective


def test_a_sample_that_would_hold_every_row_is_no_sample():
    assert not any("sample" in note for note in fit(planted(40), 5, {"max_rows": 10}).notes)


def survey(rows, gaps, seed=0):
    """Four groups answer 16 questions. The last group skips half; 3% of rows are nearly empty."""
    rng = np.random.default_rng(seed)
    group = rng.integers(4, size=rows)
    typical = rng.integers(4, size=(4, 16))[group]
    answers = np.where(rng.random((rows, 16)) < 0.75, typical, rng.integers(4, size=(rows, 16)))
    absent = rng.random((rows, 16)) < np.where(rng.random((rows, 1)) < 0.03, 0.9, gaps)
    absent[group == 3, 8:] = True
    table = pd.DataFrame(answers).add_prefix("q").mask(absent).astype("category")
    return table.assign(group=group).dropna(thresh=2)


@pytest.mark.parametrize("rows", [400, 1500])
@pytest.mark.parametrize("gaps", [0.0, 0.3])
def test_medoids_are_well_filled_yet_a_group_that_skipped_a_block_has_one(gaps, rows):
    table = survey(rows, gaps)
    result = fit(table, 4, truth="group")
    medoids = table.iloc[result.details["medoids"]].set_index("group").sort_index()
    assert medoids.index.tolist() == [0, 1, 2, 3]
    assert (medoids.count(axis=1) >= [11, 11, 11, 6]).all()


def test_many_rows_that_broke_off_at_the_same_question_are_no_medoids():
    table = survey(400, 0.05).query("group < 3")
    table.iloc[::10, 2:16] = np.nan
    assert (fit(table, 3, truth="group").centers.count(axis=1) >= 15).all()


def test_thin_rows_serve_when_too_few_are_well_filled():
    table = planted(12, gaps=0.5)
    assert fit(table, 11).labels.nunique() == 11


def animals():
    """Six yes/no traits of 20 animals, with 5 gaps (Kaufman and Rousseeuw 1990)."""
    rows = """111121 121122 212112 111112 212222 212122 222121 222211 212221 121111
              1122.1 112121 212.22 112111 1111.1 212222 212122 1121.1 111.12 212221"""
    table = pd.DataFrame(map(list, rows.split())).add_prefix("trait")
    return table.mask(table == ".").astype("category")


@pytest.mark.parametrize(
    ("k", "in_r"), [(2, 0.1825), (3, 0.135833), (4, 0.105833), (6, 0.063333), (8, 0.03)]
)
def test_a_few_gaps_leave_the_objective_as_low_as_that_of_r(k, in_r):
    """R's is `pam(daisy(animals, "gower"), k)$objective["swap"]`."""
    assert fit(animals(), k).objective / 20 <= 1.01 * in_r


@pytest.mark.parametrize("gaps", [0.03, 0.15])
def test_with_scattered_gaps_no_swap_with_any_row_helps(gaps):
    table = planted(60, nominal=6, gaps=gaps)
    assert_no_swap_helps(fit(table, 5), square(table, "gower"), np.ones(len(table)))


@pytest.mark.parametrize("answers", [1, 3])
def test_a_nearly_empty_row_among_few_gaps_is_no_medoid(answers):
    table = planted(100, nominal=6, gaps=0.04)
    table.iloc[:3, answers:] = np.nan
    assert fit(table, 4).details["medoids"].min() >= 3
