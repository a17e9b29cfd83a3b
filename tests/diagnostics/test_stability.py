"""Hennig's Jaccard and prediction strength, against literal versions on the same resamples."""

import itertools

import numpy as np
import pandas as pd
import pytest

import mixdist as md
from mixdist.diagnostics import stability, suite
from tests.diagnostics.tables import clear, shuffled

SINGLE = md.algorithm("hclust", linkage="single")


def at_widest_gaps(x, k=3):
    """What single linkage does on a line."""
    values = np.unique(x)
    return np.searchsorted(np.sort(values[np.diff(values).argsort()[1 - k :]]), x)


@pytest.fixture(params=[False, True], ids=["plain", "weighted"])
def line(request, monkeypatch):
    """Rising values, their weights, their fit, and the rows of each resample that is then drawn."""
    rng, drawn, rows_of = np.random.default_rng(3), [], stability.rows_of
    x = np.sort(rng.normal(size=40))
    weights = rng.uniform(0.1, 3, 40) if request.param else np.ones(40)
    monkeypatch.setattr(
        stability, "rows_of", lambda t, rows: drawn.append(rows) or rows_of(t, rows)
    )
    return x, weights, md.fit(pd.DataFrame({"x": x}), k=3, algorithm=SINGLE, weights=weights), drawn


def test_jaccard_is_the_mean_best_match_among_the_rows_drawn(line):
    x, weights, result, drawn = line
    found, best = result.stability(runs=8), []
    for rows in drawn[:8]:
        assert len(set(rows)) < len(rows) == 40
        again = [set(rows[at_widest_gaps(x[rows]) == j]) for j in range(3)]
        for j in range(3):
            if own := set(np.flatnonzero(result.labels == j)) & set(rows):
                ratios = [
                    weights[list(own & b)].sum() / weights[list(own | b)].sum() for b in again
                ]
                best.append((j, max(ratios)))
    best = pd.DataFrame(best).set_index(0)[1]
    assert best.min() < 0.9
    np.testing.assert_allclose(found["jaccard"], best.groupby(level=0).mean())
    np.testing.assert_allclose(found["dissolved"], (best <= 0.5).groupby(level=0).mean())


def test_prediction_strength_is_the_worst_clusters_share_of_pairs_kept(line):
    x, weights, result, drawn = line
    found, worst = result.prediction_strength(runs=4), []
    for halves in zip(drawn[:8:2], drawn[1:8:2], strict=True):
        assert sorted(np.concatenate(halves)) == list(range(40))
        for test, train in itertools.permutations(halves):
            predicted = at_widest_gaps(x[train])[np.abs(x[:, None] - x[train]).argmin(axis=1)]
            shares = []
            for j in range(3):
                if pairs := list(itertools.combinations(test[at_widest_gaps(x[test]) == j], 2)):
                    kept = [predicted[a] == predicted[b] for a, b in pairs]
                    shares.append(np.average(kept, weights=weights[pairs].prod(axis=1)))
            worst.append(min(shares))
    assert np.mean(worst) < 0.95
    assert found["observed"] == pytest.approx(np.mean(worst))


def test_halves_without_a_pair_have_no_strength():
    result = md.fit(pd.DataFrame({"x": [0.0, 1, 5, 9]}), k=2, measure="gower")
    assert result.prediction_strength(runs=2).isna().all()


def test_only_real_clusters_exceed_their_baselines():
    table = clear(300)
    real, none = (md.fit(t, k=3, n_init=3).diagnostics(runs=20) for t in (table, shuffled(table)))
    assert (real["excess"] > 0.15).all()
    assert (real.loc[["jaccard", "prediction_strength"], "observed"] > 0.85).all()
    assert (none["excess"] < 0.15).all()


def test_a_sample_is_declared(monkeypatch):
    assert "sampled_rows" not in md.fit(clear(), k=3, n_init=1).stability(runs=1)
    monkeypatch.setattr(suite, "RESAMPLED_ROWS", 100)
    result = md.fit(clear(), k=3, n_init=1)
    assert result.stability(runs=1)["sampled_rows"].tolist() == [100] * 3
    assert result.prediction_strength(runs=1)["sampled_rows"] == 100
