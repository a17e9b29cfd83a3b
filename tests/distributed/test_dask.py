"""Dask against the same table in memory."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import mixdist as md
from mixdist.distributed import columns, reading
from mixdist.table import distribution

ALGORITHMS = md.list_algorithms()


def survey(rows=3000, gaps=0.05):
    rng = np.random.default_rng(0)
    group = np.sort(rng.choice(3, rows, p=[0.5, 0.3, 0.2]))  # so that partitions differ

    def answers(levels):
        stray = rng.integers(len(levels), size=rows)
        return np.take(levels, np.where(rng.random(rows) < 0.35, stray, rng.permutation(3)[group]))

    sizes = ["S", "M", "L", "XL"]
    table = pd.DataFrame({f"q{number}": answers(list("abcde")) for number in range(5)})
    table["size"] = pd.Categorical(answers(sizes), sizes, ordered=True)
    table["age"] = 30 + 12 * group + rng.normal(scale=5, size=rows)
    table = table.mask(rng.random(table.shape) < gaps)
    table.loc[7] = None
    table.loc[rows - 1, "q0"] = " A"
    return table.assign(group=group, wt=rng.integers(0, 4, rows))


TABLE = survey()
LEVELS = "group ~ . - age"


@pytest.fixture(autouse=True)
def _sample_in_earnest(monkeypatch):
    monkeypatch.setattr(reading, "DASK_ROWS", 400)
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture
def parts():
    return dd.from_pandas(TABLE, npartitions=3)


@pytest.mark.parametrize("measure", ["udm", "cbdm", "goodall", "emd"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"weights": "wt"},
        {"freq_weights": "wt", "missing": "level"},
        {"weights": "wt", "missing": "drop"},
    ],
    ids=str,
)
def test_the_same_level_tables(parts, measure, keywords):
    spread, whole = (md.learn(t, LEVELS, measure=measure, **keywords) for t in (parts, TABLE))
    assert_frame_equal(spread.columns, whole.columns)
    for name in whole.columns.index:
        assert_frame_equal(spread.levels(name), whole.levels(name), rtol=1e-9)


@pytest.mark.parametrize("name", ["kmd", "kpt", "kms", "wkm", "mwkm", "ecc", "scc", "cil", "woc"])
@pytest.mark.parametrize("formula", [LEVELS, "group ~ ."])
def test_the_same_labels_from_the_same_starts(parts, name, formula):
    options = {"update": "batch"} if name == "ecc" else {}
    algorithm = md.algorithm(name, init=TABLE.iloc[[0, 1600, 2900]], **options)
    spread, whole = (
        md.fit(t, formula, algorithm=algorithm, freq_weights="wt") for t in (parts, TABLE)
    )

    assert isinstance(spread.labels, dd.Series)
    assert_series_equal(spread.labels.compute(), whole.labels)
    assert_series_equal(spread.sizes, whole.sizes)
    assert spread.objective == pytest.approx(whole.objective)


@pytest.mark.parametrize("algorithm", ["auto", "lca", "kms"])
def test_a_result_counts_every_row(parts, algorithm, tmp_path):
    result = md.fit(parts, "group ~ . - wt", algorithm=algorithm)
    labels = result.labels.compute()

    assert result.k == 3
    assert result.sizes.tolist() == labels.value_counts().sort_index().tolist()
    assert result.score()["ari"] > 0.85
    assert_series_equal(result.predict(TABLE), labels)
    assert_series_equal(result.augment().compute()["cluster"], labels)
    assert_series_equal(md.load(result.save(tmp_path / "saved")).predict(parts).compute(), labels)
    profile = result.profile("wt").set_index(["column", "cluster"]).sort_index()
    assert_allclose(profile.loc["age", "mean"], TABLE.groupby(labels)["age"].mean())
    assert_allclose(profile.loc["wt", "mean"], TABLE.groupby(labels)["wt"].mean())
    assert profile.loc["wt", "p_value"].notna().all()
    summary = str(result.summary())
    assert "2,999 (on Dask)" in summary
    assert "sample" in summary


def test_scores_and_likelihood_equal_those_in_memory(parts):
    spread, whole = (
        md.fit(t, "group ~ .", k=3, algorithm="lca", weights="wt") for t in (parts, TABLE)
    )
    assert spread.details["bic"] == pytest.approx(whole.details["bic"], rel=1e-6)
    assert_series_equal(spread.score("q1"), whole.score("q1"), atol=2e-3)


def test_cuts_from_quantiles_are_close(parts, monkeypatch):
    monkeypatch.setattr(distribution, "QUANTILES", 200)
    monkeypatch.setattr(columns, "_MOST_NUMBERS", 200)
    spread, whole = (md.learn(t, "~ age + size") for t in (parts, TABLE))
    assert_allclose(spread.levels("age"), whole.levels("age"), atol=0.01)
    ends = [learned.levels("age").index for learned in (spread, whole)]
    assert (ends[0][0].left, ends[0][-1].right) == (ends[1][0].left, ends[1][-1].right)


def test_identifiers_are_left_out(monkeypatch):
    monkeypatch.setattr(columns, "_MOST_NUMBERS", 200)
    table = TABLE.assign(number=range(len(TABLE)), name=[f"p{n}" for n in range(len(TABLE))])
    with pytest.warns(md.MixdistWarning, match="'number', 'name'"):
        md.learn(dd.from_pandas(table, npartitions=3))


def test_empty_partitions_change_nothing(parts):
    some = parts[parts["group"] == 2]
    expected = md.learn(some.compute(), LEVELS, weights="wt").levels("size")
    assert_frame_equal(md.learn(some, LEVELS, weights="wt").levels("size"), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda parts: md.fit(parts, k=3, algorithm="pam"), "pam needs all rows together"),
        (lambda parts: md.fit(parts, k=3, algorithm="ecc"), 'update="batch"'),
        (lambda parts: md.fit(parts, k=3, measure="lin"), "needs all rows together"),
        (lambda parts: md.dist(parts), "needs all rows together"),
        (lambda parts: md.compare(parts), "needs all rows together"),
        (lambda parts: md.fit(parts, k=3).silhouette(), "needs all rows together"),
        (lambda parts: md.fit(parts, weights=parts["wt"]), "name of a column"),
        (lambda parts: md.fit(parts, truth="grup"), "Did you mean 'group'"),
        (lambda parts: md.fit(TABLE, k=3).predict(parts[["q0"]]), "no column named"),
        (lambda parts: md.learn(parts, missing="raise"), "missing value"),
    ],
)
def test_refusals(parts, call, message):
    with pytest.raises(md.MixdistError, match=message):
        call(parts)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_parquet_on_worker_processes(parts, tmp_path):
    parts.to_parquet(tmp_path)
    algorithm = md.algorithm("kms", init=TABLE.iloc[[0, 1600, 2900]])
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
        "local_directory": tmp_path / "_work",
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        Client(cluster) as client,
        dask.config.set(scheduler=client),
    ):
        stored = dd.read_parquet(tmp_path / "*.parquet")
        labels = md.fit(stored, LEVELS, algorithm=algorithm).labels.compute()
        assert md.fit(stored, "group ~ . - wt", k=3).score()["ari"] > 0.85
    assert labels.tolist() == md.fit(TABLE, LEVELS, algorithm=algorithm).labels.tolist()


def test_sampled_rows_are_not_taken_for_repeats():
    def independent(seed):
        table = pd.DataFrame(np.random.default_rng(seed).integers(3, size=(6000, 12)))
        return dd.from_pandas(table.add_prefix("q"), npartitions=3)

    results = [md.fit(independent(seed), "~ C(.)", k=2, algorithm="kmd") for seed in range(5)]
    assert sum("No structure" in " ".join(result.notes) for result in results) >= 4


@pytest.mark.parametrize("missing", ["skip", "drop", "level"])
def test_columns_are_chosen_and_notes_are_given_as_in_memory(missing, monkeypatch):
    monkeypatch.setattr(columns, "_MOST_NUMBERS", 200)
    rows = np.arange(len(TABLE))
    table = TABLE.assign(
        store_id=rows % 1000,
        subject_id=rows % 900,
        case_id=rows * 7,
        late_id=np.minimum(rows, 2500),
        run=rows + 0.0,
        wave=np.where(rows % 3, 3, np.nan),
        copy=TABLE["q1"],
        town=[f"t{n % 1200}" for n in rows],
    )
    with pytest.warns(md.MixdistWarning, match="identifier: 'subject_id', 'case_id', 'run'\\."):
        spread, whole = (
            md.learn(each, "~ . - wt", missing=missing, measure="ebdm")
            for each in (dd.from_pandas(table, npartitions=3), table)
        )
    assert_frame_equal(spread.columns, whole.columns)
    assert spread.notes == whole.notes


@pytest.mark.parametrize(
    ("value", "keywords"), [(np.inf, {}), (np.nan, {"missing": "raise"})], ids=["inf", "gap"]
)
def test_an_error_names_the_row_as_in_memory(value, keywords, monkeypatch):
    monkeypatch.setattr(columns, "_MOST_NUMBERS", 200)
    table = pd.DataFrame({"x": np.sqrt(np.arange(3000.0))})
    table.loc[[1400, 2900], "x"] = value
    messages = []
    for each in dd.from_pandas(table, npartitions=3), table:
        with pytest.raises(md.MixdistError, match="first in row 1400") as caught:
            md.fit(each, **keywords)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_booleans_held_as_objects_are_predicted_either_way():
    table = pd.DataFrame({"flag": [True, False, None, True] * 10, "x": [1, 5, 5, 2] * 10})
    parts = dd.from_pandas(table, npartitions=2)
    spread, whole = md.fit(parts, k=2), md.fit(table, k=2)
    for labels in (
        whole.predict(parts).compute(),
        whole.predict(parts.compute()),
        spread.predict(table),
    ):
        assert_series_equal(labels, whole.labels)


def test_the_summary_and_the_profile_show_the_same_shares(parts):
    result = md.fit(parts, "~ q0 + q1 + q2", k=3, algorithm="kmd")
    shares = result.profile().query("column == 'q1'").groupby("cluster")["share"].max()
    (line,) = [line for line in str(result.summary()).splitlines() if "%)" in line and "q1" in line]
    assert line.split()[2::2] == [f"({share:.0%})" for share in shares]
