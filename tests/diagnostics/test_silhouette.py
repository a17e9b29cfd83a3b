"""Silhouette widths against scikit-learn on the full matrix."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_samples

import mixdist as md
from mixdist.diagnostics import silhouette
from tests.algorithms.tables import counts_for, planted, weights_for

MEASURES = ["hamming", "gower", "udm", "emd"]


def matrix_of(table, measure, **keywords):
    """The distances, with their mean where two rows share no column."""
    distances = md.dist(table, measure=measure, **keywords)
    return np.nan_to_num(distances.to_numpy(), nan=np.nanmean(distances.condensed))


def peer_widths(table, labels, measure, **keywords):
    matrix = matrix_of(table, measure, **keywords)
    return silhouette_samples(matrix, np.asarray(labels, dtype=int), metric="precomputed")


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("measure", MEASURES)
def test_widths_with_duplicates_gaps_and_column_weights(measure, gaps):
    table = planted(300, gaps=gaps).sample(500, replace=True, random_state=0)
    keywords = {"measure": measure, "column_weights": {"n0": 2, "x1": 0.5}}
    result = md.fit(table, k=5, n_init=1, **keywords)
    widths = result.silhouette()
    assert widths.name == "silhouette"
    assert widths.index.equals(table.index)
    np.testing.assert_allclose(widths, peer_widths(table, result.labels, **keywords), atol=1e-12)


@pytest.mark.parametrize("measure", MEASURES)
def test_freq_weights_repeat_rows(measure):
    table = planted(280, gaps=0.1)
    counts = counts_for(table)
    result = md.fit(table, k=4, n_init=1, measure=measure, freq_weights=counts)
    copies = table.index.repeat(counts)
    expected = peer_widths(table.loc[copies], result.labels[copies], measure)
    np.testing.assert_allclose(result.silhouette()[copies], expected, atol=1e-12)


def test_rows_that_share_no_column_are_the_mean_distance_apart():
    table = planted(80, nominal=1, ordinal=0, numeric=1)
    table.loc[:19, "n0"], table.loc[60:, "x0"] = np.nan, np.nan
    result = md.fit(table, k=3, measure="gower")
    assert np.isnan(md.dist(table, measure="gower").condensed).any()
    expected = peer_widths(table, result.labels, "gower")
    np.testing.assert_allclose(result.silhouette(), expected, atol=1e-12)


def test_copies_that_an_asymmetric_measure_cannot_compare():
    table = pd.DataFrame(np.random.default_rng(0).random((80, 4)) < 0.3, columns=list("pqrs"))
    measure = md.measure("gower", asymmetric=list(table))
    result = md.fit(table, k=3, measure=measure)
    assert (~table.any(axis=1)).sum() > 1
    expected = peer_widths(table, result.labels, measure)
    np.testing.assert_allclose(result.silhouette(), expected, atol=1e-12)


def test_a_lone_row_has_width_zero_and_twins_have_one():
    table = pd.DataFrame({"x": [0.0, 1.0, 2.0, 50.0, 50.0, 100.0, np.nan]})
    widths = md.fit(table, k=3, measure="gower").silhouette()
    np.testing.assert_allclose(widths, [1 - 1.5 / 50, 1 - 1 / 49, 1 - 1.5 / 48, 1, 1, 0, np.nan])


def test_one_cluster_has_no_widths():
    assert md.fit(planted(30), k=1).silhouette().isna().all()


def test_sampling_weights_weigh_the_other_rows():
    table = planted(60)
    weights = weights_for(table) * (table.index >= 5)
    result = md.fit(table, k=3, measure="gower", weights=weights)
    labels = result.labels.to_numpy(dtype=int)
    expected = []
    for i, distances in enumerate(matrix_of(table, "gower", weights=weights)):
        others = weights * (table.index != i)
        means = [np.average(distances, weights=others * (labels == j)) for j in range(3)]
        within = means.pop(labels[i])
        expected.append((min(means) - within) / max(min(means), within))
    np.testing.assert_allclose(result.silhouette(), expected, atol=1e-10)


def test_kpt_on_numbers_alone_is_judged_by_euclidean_distance():
    table = planted(100, nominal=0, ordinal=0, numeric=3)
    result = md.fit(table, k=3, algorithm=md.algorithm("kpt", scale=False))
    expected = silhouette_samples(table, result.labels.to_numpy(dtype=int))
    np.testing.assert_allclose(result.silhouette(), expected, atol=1e-10)


def test_sampled_widths_are_close_and_say_so(monkeypatch):
    table = planted(1500, nominal=1, ordinal=0)
    table.loc[:3, "x0"] += 500
    result = md.fit(table, k=4, algorithm=md.algorithm("kpt", scale=False))
    exact = result.silhouette()
    monkeypatch.setattr(silhouette, "EXACT_SILHOUETTE_ROWS", 1000)
    monkeypatch.setattr(silhouette, "SILHOUETTE_ROWS", 500)
    sampled = result.silhouette()

    assert result.sizes[3] == 4
    assert "sample" in sampled.name
    assert 0 < (sampled - exact).abs().mean() < 0.02
    np.testing.assert_allclose(sampled[:4], exact[:4], atol=0.01)
