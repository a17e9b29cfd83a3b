"""Choosing the number of clusters."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.metrics import silhouette_score

import mixdist as md
from benchmarks import harder
from benchmarks.awkward import clear, independent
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
    pd.testing.assert_series_equal(result.labels, alone[result.k].labels)


@pytest.mark.parametrize("seed", range(2))
def test_the_stated_rule_decides(seed):
    table = planted(300, nominal=8, seed=seed)
    result = md.fit(table, k=range(2, 7), criterion="evidence")
    evidence = result.criteria["evidence"]
    bits = evidence.index.map(lambda k: entropy(md.fit(table, k=k).sizes, base=2)).to_numpy()
    net = evidence - 0.4 * max((evidence / np.maximum(bits, 1)).max(), 0) * bits
    np.testing.assert_allclose(result.criteria["net_evidence"], net)
    assert result.k == net.index[net >= net.max() - 0.03].min()


def test_evidence_is_the_bits_saved_by_coding_the_rows_one_by_one():
    def bits(values, prior):
        seen, total = dict(prior), 0.0
        for value in values:
            total -= np.log2(seen[value] / sum(seen.values()))
            seen[value] += 1
        return total

    table = planted(120, nominal=6, numeric=0, gaps=0.1, groups=3)
    result = md.fit(table, k=[2, 3])
    saved = -bits(result.labels, dict.fromkeys(range(result.k), 0.5))
    for _, column in table.items():
        values = column.dropna()
        prior = values.value_counts(normalize=True) * values.nunique() / 2
        apart = sum(bits(part, prior) for _, part in values.groupby(result.labels))
        saved += max(bits(values, prior) - apart, 0)
    assert result.criteria.loc[result.k, "evidence"] == pytest.approx(saved / len(table))


@pytest.mark.parametrize("k", [2, 5, 8])
@pytest.mark.parametrize("make", [clear, harder.blobs, harder.likert])
@pytest.mark.parametrize(("criterion", "rows"), [("evidence", 500), ("icl", 1000)])
def test_the_planted_k_is_found(make, k, criterion, rows):
    # ICL needs more rows to pay for the 390 parameters of eight classes of Likert items.
    result = md.fit(make(np.random.default_rng(k), rows, k)[0], criterion=criterion)
    assert result.k == k
    assert not no_cluster_notes(result)


@pytest.mark.parametrize("name", ["2% wild cells", "unequal spreads", "one column", "a grid"])
def test_the_shape_of_numeric_clusters_does_not_mislead(name):
    table, truth = harder.HARDER[name](np.random.default_rng(0))
    assert md.fit(table).k == len(set(truth))


@pytest.mark.parametrize("rows", [500, 50_000])
def test_evidence_does_not_drift_with_rows_when_columns_depend_within_clusters(rows):
    table, _ = harder.likert(np.random.default_rng(0), rows, style=0.5)
    assert md.fit(table, criterion="evidence").k == 3


def no_cluster_notes(result):
    return [note for note in result.notes if "support no clusters" in note]


@pytest.mark.parametrize(("rows", "ks"), [(100, None), (3000, [2, 3, 4]), (500, [1, 2, 3])])
def test_independent_columns_get_one_note(rows, ks):
    result = md.fit(independent(np.random.default_rng(0), rows), k=ks)
    assert len(no_cluster_notes(result)) == 1
    assert result.k == min(ks or [2])


def test_uneven_weights_are_no_evidence():
    rng = np.random.default_rng(0)
    result = md.fit(independent(rng, 1000), k=[2, 9], weights=rng.lognormal(0, 1.5, 1000))
    assert (result.criteria["evidence"] < 0).all()


def test_column_weights_count_in_the_choice():
    (two, _), (four, _) = (clear(np.random.default_rng(k), 400, k, numeric=0) for k in (2, 4))
    table = two.join(four.add_prefix("other_"))
    for faint, k in ((two, 4), (four.add_prefix("other_"), 2)):
        assert md.fit(table, k=[2, 4, 8], column_weights=dict.fromkeys(faint, 0.02)).k == k


def test_row_order_and_freq_weights_do_not_change_the_choice():
    table = planted(900, gaps=0.1)
    counts = counts_for(table)
    repeated = table.loc[table.index.repeat(counts)][::-1]
    pd.testing.assert_frame_equal(
        md.fit(table, k=[2, 3], freq_weights=counts).criteria, md.fit(repeated, k=[2, 3]).criteria
    )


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
    assert md.fit(table).criteria.index.tolist() == [1, 2, 3, 4]
    assert md.fit(table, algorithm="kmd").criteria.index.tolist() == [2, 3, 4]
    result = md.fit(table, k=range(3, 7))
    assert result.criteria.index.tolist() == [3, 4]
    assert any("5, 6 was not tried" in note for note in result.notes)
    with pytest.raises(md.MixdistError, match="4 distinct rows"):
        md.fit(table, k=[5, 6])


def test_one_cluster_loses_to_clear_groups():
    assert md.fit(blobs(2, 40), k=[1, 2]).k == 2


def test_a_choice_on_a_sample_is_close_and_says_so():
    table = blobs(3, 6000)
    result = md.fit(table, k=[2, 3], measure="gower", n_init=1)
    assert result.k == 3
    assert any("sample" in note for note in result.notes)
    exact = result.silhouette().mean()
    assert result.criteria.loc[3, "silhouette"] == pytest.approx(exact, abs=0.002)
