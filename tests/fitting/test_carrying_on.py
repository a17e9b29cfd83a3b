"""Clusterings that are begun on a sample, and alternative groupings."""

import pickle
from dataclasses import replace
from functools import partial
from pathlib import Path

import dask.dataframe as dd
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import mixdist as md
from mixdist.algorithms.mixture.lca import lca
from mixdist.estimators import Clusterer
from mixdist.fitting.algorithm import Clustering
from tests.promises.outputs import assert_same

SAMPLE = 150
FINDING = "<b>50%</b> & more " + "of a long line " * 12


def crossed(rows):
    """Three groups in the numeric columns, and an unrelated grouping in `side`."""
    rng = np.random.default_rng(0)
    group = np.arange(rows) % 3
    numbers = {name: rng.normal(6 * group) for name in "xyz"}
    return pd.DataFrame(numbers | {"side": rng.choice(list("abc"), rows)})


def by_side(k, calls, problem):
    calls.append("alternative")
    return Clustering(
        problem.encoded.codes[0] % k, alternatives=partial(list, [Clustering(np.zeros(1))])
    )


def on_all_rows(k, begun, calls, problem):
    calls.append(k)
    found = lca(problem, k, np.random.default_rng(0))
    return replace(found, findings=begun.findings)


@pytest.fixture
def calls():
    """Registers the algorithm "staged", and lists each clustering that it has carried on."""
    made = []

    @md.register_algorithm("staged", on_dask=True, criterion="icl")
    def staged(problem, k, rng):
        sample = problem.sample(SAMPLE, rng)
        found = replace(lca(sample, k, rng), problem=sample, findings=(("Found", FINDING),))
        other = Clustering(found.labels, carry_on=partial(by_side, k, made), columns=("side",))
        found = replace(found, alternatives=partial(list, [other] * (k == 3)))
        if sample is problem:
            return found
        return replace(found, carry_on=partial(on_all_rows, k, found, made))

    return made


def staged(table, **keywords):
    return md.fit(table, algorithm="staged", n_init=3, **keywords)


@pytest.mark.parametrize("criterion", [None, "evidence", "silhouette"])
def test_only_the_winner_is_carried_on(calls, criterion):
    table = crossed(600)
    result = staged(table, criterion=criterion)
    assert (result.k, calls) == (3, [3])
    given = staged(table, k=3)
    assert_series_equal(result.labels, given.labels)
    assert_frame_equal(result.glance(), given.glance())
    assert result.sizes.tolist() == [200] * 3


def test_criteria_from_a_sample_say_so(calls):
    result = staged(crossed(600), k=[1, 2, 3])
    criteria, glance = result.criteria, result.glance().iloc[0]
    assert (criteria["sampled_rows"] == SAMPLE).all()
    assert_allclose(
        criteria["bic"], criteria["parameters"] * np.log(SAMPLE) - 2 * criteria["log_likelihood"]
    )
    assert_allclose(criteria["objective"][:2], -4 * criteria["log_likelihood"][:2])
    assert criteria.loc[3, "objective"] == result.objective == -glance["log_likelihood"]
    assert criteria.loc[3, "silhouette"] == glance["silhouette"]
    assert f"Choice of k, on a sample of {SAMPLE} rows" in str(result.summary())
    assert f"k was chosen on a sample of {SAMPLE} rows." in result.notes
    assert "sampled_rows" not in staged(crossed(SAMPLE), k=[2, 3]).criteria


def test_counts_are_repeated_rows(calls):
    table = crossed(300).mask(np.random.default_rng(1).random((300, 4)) < 0.03)
    counts = np.arange(300) % 4
    repeated = table.loc[table.index.repeat(counts)][::-1]
    assert_frame_equal(
        staged(table, k=[2, 3], freq_weights=counts).criteria, staged(repeated, k=[2, 3]).criteria
    )


def test_on_dask_and_in_a_comparison(calls):
    table = crossed(600)
    result = staged(dd.from_pandas(table, npartitions=2), k=[2, 3, 4])
    assert (calls, result.sizes.tolist()) == ([3], [200] * 3)
    assert "sampled_rows" in result.criteria
    truth = pd.Series(table.index % 3)
    compared = md.compare(table, k=3, algorithms="staged", measures="gower", truth=truth, n_init=2)
    assert compared.table["ari"].item() == 1


def test_findings_are_wrapped_and_stay_text(calls):
    summary = staged(crossed(90), k=2).summary()
    assert ("Found", FINDING) in summary.document.facts
    assert max(map(len, str(summary).splitlines())) <= 80
    assert "&lt;b&gt;50%" in summary.as_html()
    assert r"50\%" in summary.as_latex()


@pytest.mark.parametrize("rows", [90, 600])
def test_an_alternative_is_a_full_result_that_is_finished_when_read(calls, rows):
    table = crossed(rows)
    result = staged(table, k=[2, 3], truth=table["side"].copy().rename("known"))
    assert dict(result.summary().document.facts)["Alternative 0"].startswith("by 'side'")
    assert "alternative" not in calls

    (other,), _ = result.alternatives, result.alternatives
    assert calls.count("alternative") == 1
    assert (other.k, other.alternatives, other.criteria) == (3, [], None)
    assert other.score()["ari"] == 1 > 10 * result.score()["ari"]
    assert str(other.summary()).startswith("Alternative grouping 0 by")
    assert "alternative 0" in repr(other)
    assert other.predict(table).notna().all()
    assert len(other.stability(1)) == 3
    plt.close(other.plot().figure)


def shown(result, table):
    return [result.labels, result.predict(table), result.summary(), result.glance(), result.sizes]


def test_files_and_pickled_estimators_keep_the_alternatives(calls, tmp_path):
    table, weights = crossed(300), np.linspace(1, 2, 300)
    estimator = Clusterer(3, algorithm="staged", n_init=3).fit(table, sample_weight=weights)
    result, path = estimator.result_, tmp_path / "result.mixdist"
    loaded = md.load(md.load(result.save(path)).save(path))
    kept = [*loaded.alternatives, *pickle.loads(pickle.dumps(estimator)).result_.alternatives]
    kept.append(md.load(result.alternatives[0].save(path)))
    assert len(kept) == 3
    for other in kept:
        assert_same(shown(other, table), shown(result.alternatives[0], table))
        assert other.score(table["side"])["ari"] == pytest.approx(1)
        assert other.alternatives == []


def test_a_file_of_version_1_has_no_alternatives():
    assert md.load(Path(__file__).parents[1] / "saving/version_1/lca.mixdist").alternatives == []
