"""What a file, a report or a pickled estimator must not give away."""

import pickle
import zipfile

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline

import mixdist as md
from mixdist.estimators import Clusterer, Embedder
from tests.algorithms.tables import planted

NAMES = [f"{'kept' if n < 100 else 'removed'}-{n}" for n in range(200)]
pytestmark = pytest.mark.filterwarnings("ignore:Left out as an identifier")


@pytest.fixture
def contents(tmp_path):
    def read(result):
        with zipfile.ZipFile(result.save(tmp_path / "result.mixdist")) as file:
            return b"".join(map(file.read, file.namelist()))

    return read


def stored(values, whole):
    """Which of some numbers can be found, as text or in an array."""
    found = (x.tobytes() in whole or repr(float(x)).encode() in whole for x in values)
    return np.compress(list(found), values)


@pytest.mark.parametrize("algorithm", ["auto", "lca", "hclust", "mic2mac"])
@pytest.mark.parametrize(
    "named",
    [
        lambda table: table.set_axis(pd.MultiIndex.from_arrays([np.arange(200) % 2, NAMES])),
        lambda table: table.set_axis(pd.CategoricalIndex(NAMES)),
        lambda table: table.set_axis(pd.MultiIndex.from_arrays([pd.Categorical(NAMES), NAMES])),
        lambda table: table.assign(town=pd.Categorical(np.repeat(NAMES[::25], 25))),
    ],
    ids=["MultiIndex", "CategoricalIndex", "both", "Categorical"],
)
def test_people_who_were_removed_are_not_named(contents, named, algorithm):
    table = named(planted(200))[:100]
    estimator = Clusterer(3, algorithm=algorithm).fit(table)
    for whole in contents(estimator.result_), pickle.dumps(estimator):
        assert b"kept-0" in whole
        assert b"removed" not in whole


@pytest.mark.parametrize("keywords", [{"weights": np.arange(200) < 100}, {"missing": "drop"}])
def test_rows_that_took_no_part_are_not_named(contents, keywords):
    table = planted(200).assign(town=np.repeat(NAMES[::25], 25)).set_axis(NAMES)
    table.loc["removed-100":, "x0"] = np.nan
    assert b"removed" not in contents(md.fit(table, k=3, algorithm="lca", **keywords))


@pytest.mark.parametrize(
    "secrets",
    [
        [f"secret{n % 174}@example.org" for n in range(200)],
        [f"secret{n % 40}@example.org" for n in range(200)],
        [f"Ann secret{n % 130}" for n in range(200)],
        [f"Bob <secret{n}@example.org>" if n < 15 else None for n in range(200)],
        [f"Ann secret{n}" if n < 90 else "n/a" for n in range(200)],
    ],
    ids=["87% different", "five rows each", "names", "seldom given", "a filler"],
)
def test_an_identifier_that_repeats_is_left_out(contents, secrets, tmp_path):
    result = md.fit(planted(200).assign(who=secrets), k=3)
    assert result.columns.loc["who", "left_out"] == "identifier"
    assert (
        b"secret" not in contents(result) + result.report(tmp_path / "r.html", runs=0).read_bytes()
    )


def test_no_value_of_a_column_that_was_left_out_is_stored(contents):
    numbers = 7_654_321.0 + 13 * np.arange(60)
    table = planted(60).assign(id=numbers, fee=numbers[1], spare=numbers + 1, site="secret")
    whole = contents(md.fit(table, k=3, column_weights={"spare": 0}))
    assert not len(stored(np.append(numbers, numbers + 1), whole))
    assert b"secret" not in whole


@pytest.mark.parametrize("on_dask", [False, True])
def test_no_note_quotes_a_dropped_row(contents, on_dask):
    table = planted(60).assign(town=["York", "Hull", "hull "] + ["York", "Hull"] * 28 + ["Hull"])
    table.loc[50:55, "town"], table.loc[50:55, "x0"] = ["Secret"] * 5 + ["SECRET"], np.nan
    result = md.fit(dd.from_pandas(table, npartitions=2) if on_dask else table, k=3, missing="drop")
    assert "Spellings were merged in column 'town': 'hull ' as 'Hull'." in result.notes
    assert b"secret" not in contents(result).lower()


@pytest.mark.parametrize(("decimals", "copies", "earners"), [(0, 1, 150), (2, 2, 150), (2, 1, 60)])
@pytest.mark.parametrize("algorithm", ["auto", "kmd", "ecc"])
def test_of_salaries_only_the_range_and_the_medians_are_stored(
    contents, algorithm, decimals, copies, earners
):
    salaries = np.random.default_rng(0).lognormal(12, 0.5, 150).round(decimals)
    salaries[earners:] = 0
    table = planted(150, numeric=0).assign(salary=salaries)
    result = md.fit(table, k=3, algorithm=algorithm, freq_weights=[copies] * 150)
    centers = pd.concat([each.centers for each in (result, *result.alternatives)])
    listed = {salaries.min(), salaries.max(), *centers["salary"]}
    assert {salaries.min()} <= set(stored(salaries, contents(result))) <= listed


@pytest.mark.parametrize("algorithm", ["auto", "kpt", "pam"])
def test_a_pickled_estimator_holds_no_table_and_still_predicts(algorithm):
    table = planted(300, gaps=0.1).assign(remark="a private remark")
    clusterer = Clusterer(3, algorithm=algorithm, formula="~ . - remark", n_jobs=1)
    pipeline = make_pipeline(clusterer).fit(table)
    whole = pickle.dumps([pipeline, Embedder(formula="~ . - remark").fit(table)])

    assert b"a private remark" not in whole
    values = table["x0"].dropna().to_numpy()
    scaled = (values - values.min()) / np.ptp(values)
    groupings = 1 + len(clusterer.result_.alternatives)
    assert len(stored(values, whole)) <= 2 + 3 * groupings  # the range, and their centers
    assert len(stored(scaled, whole)) <= 5
    restored = pickle.loads(whole)[0]
    assert_array_equal(restored.predict(table), clusterer.labels_)
    assert restored[0].result_._workers.n_jobs == 1
    assert restored.score(table) == pipeline.score(table)
    assert str(restored[0].result_.summary()) == str(clusterer.result_.summary())
    assert len(clusterer.result_.augment()) == 300  # pickling took nothing from the original
