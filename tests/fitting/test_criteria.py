"""The criteria of a model with a likelihood, and the choice of k by each criterion."""

from dataclasses import replace
from pathlib import Path

import dask.dataframe as dd
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import mixdist as md
from benchmarks.awkward import independent
from mixdist.__main__ import main
from mixdist.algorithms.mixture.lca import lca
from mixdist.diagnostics.baseline import Baseline
from mixdist.estimators import Clusterer
from mixdist.fitting.likelihood import Likelihood
from tests.algorithms.tables import planted

MAXIMUM_LIKELIHOOD = md.algorithm("lca", smoothing=0)
FIGURES = ["log_likelihood", "parameters", "aic", "bic", "abic", "icl", "entropy", "smallest"]
# From poLCA 1.6.0.2 with 30 starts, for k = 1, 2, ...: log-likelihood, parameters, AIC, BIC, G², df
POLCA = {
    "carcinoma": [
        [-524.4648, 7, 1062.9296, 1082.3244, 476.7814, 111],
        [-317.2568, 15, 664.5137, 706.0739, 62.3654, 103],
        [-293.7050, 23, 633.4100, 697.1357, 15.2617, 95],
        [-289.2858, 31, 640.5717, 726.4629, 6.4235, 87],
    ],
    "values": [
        [-543.6498, 4, 1095.2996, 1108.8008, 81.0842, 11],
        [-504.4677, 9, 1026.9353, 1057.3128, 2.7199, 6],
        [-503.3011, 14, 1034.6023, 1081.8562, 0.3869, 1],
    ],
}


def published(name):
    """A row for each slide or person."""
    counts = pd.read_csv(Path(__file__).parents[1] / "data" / f"{name}.csv")
    rows = counts.loc[counts.index.repeat(counts.pop("n"))].reset_index(drop=True)
    return rows.map({1: "no", 2: "yes"}.get)


def classes(table, **keywords):
    return md.fit(table, algorithm=MAXIMUM_LIKELIHOOD, **keywords)


def notes_with(phrase, result):
    return [note for note in result.notes if phrase in note]


def scripted(values, design_effect=1.0):
    """An algorithm whose criteria for k = 1, 2, ... are `values`."""

    @md.register_algorithm("scripted", measure=None, own_numeric=True, criterion="bic")
    def run(problem, k, rng):
        likelihood = Likelihood(-values[min(k, len(values)) - 1] / 2, 0, 100, 0, design_effect)
        return replace(lca(problem, k, rng, max_iter=2), likelihood=likelihood)

    return {"algorithm": "scripted", "n_init": 1}


@pytest.mark.parametrize(("name", "k"), [("carcinoma", 3), ("values", 2)])
def test_the_criteria_are_those_of_polca(name, k):
    result = classes(published(name), n_init=30)
    found = result.criteria[["log_likelihood", "parameters", "aic", "bic", "g2", "df"]]
    assert_allclose(found.loc[: len(POLCA[name])], POLCA[name], atol=2e-3, rtol=0)
    assert result.k == k
    assert result.criteria.columns[0] == "bic"
    assert {"net_evidence", "evidence_shuffled", "silhouette", "objective"} < {*result.criteria}


@pytest.mark.parametrize(("name", "k"), [("carcinoma", 3), ("values", 2)])
def test_the_default_prior_leaves_bic_within_one_of_maximum_likelihood(name, k):
    result = md.fit(published(name), algorithm="lca")
    assert result.k == k
    assert_allclose(result.criteria.loc[1:4, "bic"][:3], np.array(POLCA[name])[:3, 3], atol=1)


def test_the_other_figures_follow_their_formulas():
    table = published("carcinoma")
    result = classes(table, k=[2, 3])
    line, posterior = result.criteria.loc[3], result.details["probabilities"].to_numpy()
    uncertainty = -(posterior * np.log(np.maximum(posterior, 1e-300))).sum()
    assert line["abic"] == pytest.approx(2 * 293.7050 + 23 * np.log(120 / 24), abs=1e-3)
    assert line["icl"] == pytest.approx(697.1357 + 2 * uncertainty, abs=1e-3)
    assert line["entropy"] == pytest.approx(1 - uncertainty / (118 * np.log(3)))
    assert line["smallest"] == result.labels.value_counts(normalize=True).min()

    given, shared = classes(table, k=3), [*FIGURES, "g2", "df"]
    assert_frame_equal(given.glance(), result.glance())
    assert given.glance()[shared].iloc[0].tolist() == line[shared].tolist()
    assert_series_equal(given.labels, result.labels)


def test_the_design_effect_multiplies_the_penalties_and_divides_the_rows():
    found = Likelihood(-100, 5, 188, 3, design_effect=2)
    expected = [220, 200 + 10 * np.log(94), 200 + 10 * np.log(4), 206 + 10 * np.log(94)]
    assert_allclose([found.aic, found.bic, found.abic, found.icl], expected)


@pytest.mark.parametrize(
    ("criterion", "first", "k"),
    [
        ("aic", "aic", 3),
        ("BIC", "bic", 3),
        ("aBIC", "abic", 3),
        ("icl", "icl", 2),
        ("evidence", "net_evidence", 2),
        ("silhouette", "silhouette", 2),
    ],
)
def test_the_named_criterion_decides(criterion, first, k):
    result = classes(published("carcinoma"), k=range(1, 5), criterion=criterion)
    values = result.criteria.iloc[:, 0]
    assert values.name == first
    assert result.k == k == (values.idxmin() if first.endswith(("ic", "icl")) else values.idxmax())
    text = str(result.summary())
    assert f"chosen by {first.replace('_', ' ')}" in text.casefold()
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("rows", [200, 2500])
def test_the_silhouette_can_choose_for_any_algorithm(rows):
    result = md.fit(planted(rows), k=range(1, 5), algorithm="kms", criterion="silhouette")
    widths = result.criteria.iloc[:, 0]
    assert (widths.name, widths.idxmax()) == ("silhouette", result.k)
    assert widths.max() == result.glance()["silhouette"].item()
    assert "smallest k within" not in " ".join(str(result.summary()).split())


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"criterion": "gap"}, "'gap' is not known.*'bic'"),
        ({"criterion": ["bic"]}, "is not known"),
        ({"criterion": "bic", "algorithm": "pam", "k": 2}, "likelihood, and the algorithm 'pam'"),
        ({"criterion": "icl", "measure": "gower"}, '"auto" with a measure has none'),
    ],
)
def test_a_criterion_that_cannot_be_had_is_refused(keywords, message):
    with pytest.raises(md.MixdistError, match=message):
        md.fit(planted(), **keywords)


def test_a_plugin_is_held_to_its_declared_criterion():
    def by_turns(problem, k, rng):
        return np.arange(len(problem)) % k

    with pytest.raises(md.MixdistError, match="'gap' is not known"):
        md.register_algorithm("turns", criterion="gap")(by_turns)
    md.register_algorithm("turns", criterion="bic")(by_turns)
    with pytest.raises(md.MixdistError, match="'turns' is at fault: it returned no likelihood"):
        md.fit(planted(), algorithm="turns")
    assert md.fit(planted(), algorithm="turns", k=[2, 3], criterion="evidence").k == 2


def test_one_class_is_a_baseline_unless_it_is_asked_for():
    table = independent(np.random.default_rng(0), 200)
    result = md.fit(table, algorithm="lca", n_init=2)
    assert (result.k, result.criteria["bic"].idxmin()) == (2, 1)
    assert len(notes_with("support no clusters", result)) == 1
    assert notes_with("k = 1 has the lowest BIC", result)
    assert md.fit(table, algorithm="lca", k=[1, 2, 3], n_init=2).k == 1

    associated = md.fit(published("carcinoma"), **scripted([10, 20, 30]))
    assert notes_with("support no clusters: k = 1 has the lowest BIC", associated)


def test_only_the_default_search_stops_early():
    table, keywords = planted(), scripted([90, 80, 81, 82, 70, 71, 72, 73, 60, 50])
    result, every = md.fit(table, **keywords), md.fit(table, k=range(2, 11), **keywords)
    assert (result.k, result.criteria.index.tolist()) == (5, list(range(1, 9)))
    assert (every.k, every.criteria.index.tolist()) == (10, list(range(2, 11)))
    assert notes_with("largest that was tried", every)
    assert not notes_with("largest that was tried", result)


def test_the_default_search_goes_on_while_the_criterion_falls():
    assert md.fit(planted(), **scripted([90, 60, 80, 75, 70, 50, 55])).k == 6


@pytest.mark.parametrize(
    ("design_effect", "expected"),
    [
        (0.5, []),
        (1, ["k = 2 and 3 are about as good: their BIC is within 6 of the best."]),
        (2, ["k = 2, 3 and 4 are about as good: their BIC is within 12 of the best."]),
    ],
)
def test_a_note_names_the_ks_that_are_about_as_good(design_effect, expected):
    result = md.fit(planted(), **scripted([90, 55.9, 50, 56.1, 70], design_effect))
    assert (result.k, notes_with("about as good", result)) == (3, expected)


def test_evidence_names_them_too():
    table = pd.DataFrame(dict.fromkeys("uvw", ["a"] * 500 + ["b"] * 500 + ["c"]))
    result = md.fit(table, k=[1, 2, 3], algorithm="kmd")
    net = result.criteria["net_evidence"]
    assert net.index[net >= net.max() - 0.03].tolist() == [2, 3]
    assert notes_with("k = 2 and 3 are about as good: their net evidence is within 0.03", result)


def test_counts_are_repeated_rows():
    table = published("values")
    counts = table.value_counts().reset_index()
    assert_frame_equal(
        classes(counts, k=[1, 2], freq_weights="count").criteria, classes(table, k=[1, 2]).criteria
    )


def test_g2_compares_weighted_counts_with_those_expected():
    table = published("values")
    weights = np.where(table["A"] == "yes", 2.0, 1.0)
    cells = table.assign(w=weights / weights.mean()).groupby(list(table))["w"].sum()
    expected = 216 * np.prod([cells.groupby(c).transform("sum") / 216 for c in table], axis=0)
    found = classes(table, k=1, weights=weights).glance()
    assert found["g2"].item() == pytest.approx(2 * (cells * np.log(cells / expected)).sum())
    assert found["df"].item() == 11


def test_g2_is_left_out_where_it_cannot_be_had():
    table = published("values")
    incomplete = table.assign(A=table["A"].mask(table.index < 5))
    for rows, keywords in [
        (incomplete, {}),
        (table.assign(x=np.sin(table.index)), {}),
        (table, {"column_weights": {"A": 2}}),
        (dd.from_pandas(table, npartitions=2), {}),
    ]:
        result = classes(rows, k=[1, 2], n_init=2, **keywords)
        for frame in result.criteria, result.glance():
            assert {*FIGURES, "g2", "df"} - {*frame} == {"g2", "df"}
        assert "G2" not in str(result.summary())
    for keywords in {"missing": "drop"}, {"column_weights": {"A": 0}}:
        assert "g2" in classes(incomplete, k=2, **keywords).glance()


def test_a_model_of_all_rows_is_scored_on_all_rows():
    table = pd.concat([published("values")] * 20, ignore_index=True)
    for rows in table, dd.from_pandas(table, npartitions=2):
        result = classes(rows, k=[1, 2])
        assert_allclose(result.criteria["log_likelihood"] / 20, [-543.6498, -504.4677], atol=1e-3)
        assert "sampled_rows" not in result.criteria
        assert not notes_with("chosen on a sample", result)


def test_the_summary_has_the_table_and_needs_no_baseline_for_other_k(monkeypatch):
    result, asked, criteria = classes(published("carcinoma")), [], Baseline.criteria
    monkeypatch.setattr(
        Baseline, "criteria", lambda own, ks, **more: asked.extend(ks) or criteria(own, ks, **more)
    )
    lines = [" ".join(line.split()) for line in str(result.summary()).splitlines()]
    assert asked == [3]
    assert "Clusters: 3, chosen by BIC" in lines
    assert "BIC: 697.14 (23 parameters)" in lines
    assert "k log L par AIC BIC aBIC ICL entropy least G2 df" in lines
    assert "3* -293.7 23 633.4 697.1 624.4 716.4 0.926 19.5% 15.3 95" in lines
    assert any(line.startswith("Log-likelihood: -293.70 ") for line in lines)
    assert not any(line.startswith("Objective") for line in lines)


def test_the_plot_draws_the_deciding_criterion(tmp_path):
    result = classes(published("values"), k=[1, 2, 3], n_init=30)
    ax = md.load(result.save(tmp_path / "result.mixdist")).plot("k")
    assert_allclose(ax.lines[0].get_ydata(), [1108.8008, 1057.3128, 1081.8562], atol=0.01)
    assert ax.get_ylabel() == "BIC (lower is better)"
    plt.close(ax.figure)


def test_the_estimator_and_the_command_line_take_the_criterion(tmp_path, capsys):
    table = published("carcinoma")
    found = [Clusterer(algorithm=MAXIMUM_LIKELIHOOD, criterion=c) for c in (None, "icl")]
    assert [each.fit(table).n_clusters_ for each in found] == [3, 2]
    table.to_csv(tmp_path / "slides.csv", index=False)
    main([str(tmp_path / "slides.csv"), "--algorithm", "lca", "--criterion", "aic"])
    assert "chosen by AIC" in capsys.readouterr().out


def test_overlapping_clusters_are_not_called_absent():
    rng = np.random.default_rng(0)
    group = rng.random((3000, 1)) < 0.5
    table = pd.DataFrame(rng.random((3000, 14)) < np.where(group, 0.6, 0.4))
    result = md.fit(table)
    assert (result.criteria["icl"].idxmin(), result.criteria["bic"].idxmin()) == (1, 2)
    assert len(notes_with("BIC, which does not charge for overlap, prefers k = 2", result)) == 1
    assert not notes_with("support no clusters", result)


@pytest.mark.parametrize("seed", range(4))
def test_a_tiny_distant_cluster_is_structure(seed):
    values = np.random.default_rng(seed).normal(size=(1000, 4))
    values[:10, :2] += 10
    assert not notes_with("No structure", md.fit(pd.DataFrame(values), k=2))
    values[:, 1] = values[::-1, 1]
    assert notes_with("No structure", md.fit(pd.DataFrame(values), k=2))
