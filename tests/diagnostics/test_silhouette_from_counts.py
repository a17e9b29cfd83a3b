"""The silhouettes that need no distances between rows."""

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

import mixdist as md
from mixdist.diagnostics import silhouette
from mixdist.engine.distance import Distance
from tests.algorithms.tables import planted, weights_for

MEASURES = ["gower", "hamming", "goodall"]


def without_distances(result, monkeypatch):
    monkeypatch.delattr(Distance, "scan")
    monkeypatch.setattr(silhouette, "EXACT_SILHOUETTE_ROWS", 10)
    widths = result.silhouette()
    assert widths.name == "silhouette"
    return widths


@pytest.mark.parametrize("k", [2, 9, 19])
@pytest.mark.parametrize("measure", MEASURES)
def test_widths_equal_scikit_learns(measure, k, monkeypatch):
    table = planted(150).round(1).sample(240, replace=True, random_state=0)
    result = md.fit(table, k=k, measure=measure, n_init=1)
    matrix = md.dist(table, measure=measure).to_numpy()
    expected = silhouette_samples(matrix, result.labels.to_numpy(int), metric="precomputed")
    assert result.glance()["silhouette"][0] == pytest.approx(expected.mean())
    np.testing.assert_allclose(without_distances(result, monkeypatch), expected, atol=1e-10)


@pytest.mark.parametrize("measure", MEASURES)
def test_weights_count_for_the_other_rows_and_zero_for_nothing(measure, monkeypatch):
    table = planted(120, numeric=0).assign(x=np.arange(120) % 7 * 1.5)
    weights = weights_for(table) * (table.index >= 10)
    result = md.fit(table, k=10, measure=measure, weights=weights, n_init=1)
    labels, expected = result.labels.to_numpy(int), []
    for i, distances in enumerate(md.dist(table, measure=measure, weights=weights).to_numpy()):
        others = weights * (table.index != i)
        means = [np.average(distances, weights=others * (labels == j)) for j in range(10)]
        within = means.pop(labels[i])
        expected.append((min(means) - within) / max(min(means), within))
    assert result.glance()["silhouette"][0] == pytest.approx(np.average(expected, weights=weights))
    np.testing.assert_allclose(without_distances(result, monkeypatch), expected, atol=1e-10)
