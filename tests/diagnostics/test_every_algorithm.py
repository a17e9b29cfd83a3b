"""What holds for all diagnostics, whichever algorithm ran."""

import numpy as np
import pandas as pd
import pytest

import mixdist as md
from mixdist.diagnostics import suite
from tests.algorithms.tables import counts_for, weights_for
from tests.diagnostics.tables import clear

ALGORITHMS = list(md.list_algorithms().index)
TABLE = clear(60, 4, gaps=0.1).reindex(range(61))  # the last row is empty


@pytest.fixture(autouse=True)
def _few_refits(monkeypatch):
    monkeypatch.setattr(suite, "_SHUFFLED_COPIES", 1)


def examined(table, **keywords):
    """Every diagnostic, with those by row in the order of the index, and copies once."""
    result = md.fit(table, n_init=1, **keywords)
    by_row = result.augment().assign(runner_up=result.margins()["runner_up"].array)
    return {
        "rows": by_row[~by_row.index.duplicated()].sort_index(),
        "diagnostics": result.diagnostics(runs=1),
        "separation": result.separation(),
        "profile": result.profile(),
        "tidy": result.tidy(),
        "glance": result.glance(),
        "doubts": pd.DataFrame(sorted(result.notes)),
    }


def assert_same(one, other):
    for name, frame in one.items():
        pd.testing.assert_frame_equal(frame, other[name], obj=name, atol=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_counts_are_repeats_in_any_order(algorithm):
    counts = counts_for(TABLE)
    repeated = TABLE.loc[TABLE.index.repeat(counts)].sample(frac=1, random_state=0)
    found = examined(TABLE, k=3, algorithm=algorithm, freq_weights=counts)
    assert found["diagnostics"].notna().all(axis=None)
    assert found["rows"]["silhouette"].isna().tolist() == [False] * 60 + [True]
    assert_same(found, examined(repeated, k=3, algorithm=algorithm))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_weights_go_with_their_rows_and_only_ratios_matter(algorithm):
    weights = pd.Series(weights_for(TABLE) * (TABLE.index >= 5))
    found = examined(TABLE, k=3, algorithm=algorithm, weights=weights)
    assert found["rows"][["silhouette", "margin"]][:60].notna().all(axis=None)
    assert_same(found, examined(TABLE[::-1], k=3, algorithm=algorithm, weights=8 * weights))


def test_rows_of_weight_zero_change_nothing():
    found = examined(TABLE, k=3, weights=(TABLE.index >= 20) * 1.0)
    expected = examined(TABLE[20:], k=3)
    for name in ("diagnostics", "separation"):
        pd.testing.assert_frame_equal(found[name], expected[name])


def test_a_sample_does_not_depend_on_row_order(monkeypatch):
    monkeypatch.setattr(suite, "RESAMPLED_ROWS", 40)
    assert_same(examined(TABLE, k=3), examined(TABLE[::-1], k=3))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_one_cluster(algorithm):
    found = examined(TABLE, k=1, algorithm=algorithm)
    np.testing.assert_array_equal(found["diagnostics"]["observed"], [np.nan, 1, 1])
    assert found["rows"]["margin"].isna().all()
    np.testing.assert_allclose(found["separation"], 0, atol=1e-9)
    assert found["glance"]["tied"][0] == 0
    np.testing.assert_allclose(found["profile"]["effect"], 0, atol=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_two_rows(algorithm):
    found = examined(pd.DataFrame({"a": ["p", "q"], "x": [1.0, 2.0]}), k=2, algorithm=algorithm)
    assert found["rows"]["silhouette"].tolist() == [0, 0]
    assert found["separation"]["cramers_v"].tolist() == [1, 1]
    assert found["diagnostics"].loc["prediction_strength"].isna().all()
