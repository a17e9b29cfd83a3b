"""What a result shows and hands out describes the fit, once."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import mixdist as md
from tests.algorithms.tables import planted


def test_editing_what_was_handed_out_changes_nothing_else(tmp_path):
    result, untouched = (md.fit(planted(90), k=3) for _ in range(2))
    labels, centers = result.labels, result.centers
    labels += 1
    centers.iloc[:] = centers.iloc[::-1].set_axis(centers.index)
    centers["x1"] = 0

    assert_frame_equal(result.augment(), untouched.augment())
    assert_frame_equal(result.tidy(), untouched.tidy())
    assert str(result.summary()) == str(untouched.summary())
    assert_series_equal(md.load(result.save(tmp_path / "file")).labels, untouched.labels)


@pytest.mark.parametrize("table", [md.datasets.load("anes96"), planted(6000)], ids=len)
def test_the_chosen_line_of_the_criteria_is_the_fit_that_is_returned(table):
    result = md.fit(table, k=[2, 3, 4])
    line, indices = result.criteria.loc[result.k], result.diagnostics(runs=1).loc["silhouette"]

    assert line["objective"] == result.objective
    assert line["silhouette"] == result.glance()["silhouette"].item() == indices["observed"]
    assert line["silhouette_shuffled"] == indices["shuffled"]
    for each in result, md.fit(table, k=result.k):
        assert f"({line['silhouette_shuffled']:.3f} with shuffled" in str(each.summary())


def test_every_run_of_a_comparison_counts():
    table, keywords = planted(80, seed=3), {"k": 5, "algorithms": ["kmd"], "n_init": 1}
    keywords["measures"] = ["hamming", "udm"]
    whole = md.compare(table, runs=6, **keywords).table
    single = [md.compare(table, runs=1, seed=seed, **keywords).table["fit"] for seed in range(6)]

    assert np.ptp(single, axis=0).min() > 0.01
    np.testing.assert_allclose(whole["fit"], np.mean(single, axis=0))
    first = md.compare(table, runs=1, **keywords).table
    assert (whole["stability"] != first["stability"]).all()


@pytest.mark.parametrize("algorithm", ["auto", "kmd", "kpt", "lca", "ecc"])
def test_a_center_of_few_rows_shows_its_base_or_nothing(algorithm, tmp_path):
    group = np.repeat([0, 1, 2], [203, 150, 100])
    table = pd.DataFrame({f"q{n}": np.array(list("abc"))[group] for n in range(8)})
    answered = (group == 1) | (np.arange(453) < 3) | (np.arange(453) >= 423)
    table["car"] = np.where(answered, np.where(group, 2 + np.arange(453) % 3, 9), np.nan)
    result = md.fit(table, k=3, algorithm=algorithm)

    assert result.sizes.tolist() == [203, 150, 100]
    assert pd.isna(result.centers.loc[0, "car"])
    assert result.centers.loc[1, "car"] in (2, 3, 4)
    (line,) = [line for line in str(result.summary()).splitlines() if "(n=" in line]
    assert line.split()[:3] == ["car", "-", "(n=3)"]
    assert line.endswith("(n=30)")
    assert "(mean)" not in result.report(tmp_path / "report.html", runs=0).read_text()


@pytest.mark.parametrize("algorithm", md.list_algorithms().index)
def test_clusters_of_equal_size_are_numbered_one_way(algorithm):
    table = pd.DataFrame({f"q{n}": list("abcd") * 10 for n in range(3)})
    for seed in range(6):
        result = md.fit(
            table.sample(frac=1, random_state=seed), k=4, algorithm=algorithm, seed=seed
        )
        assert result.centers["q0"].tolist() == list("abcd")


@pytest.mark.parametrize("measure", ["gower", "goodall", "udm"])
@pytest.mark.parametrize("algorithm", ["hclust", "pam", "mic2mac"])
def test_fitted_rows_with_gaps_are_predicted_as_they_were_labelled(algorithm, measure, tmp_path):
    table = planted(400, numeric=0, gaps=0.3)
    result = md.fit(table, k=12, algorithm=algorithm, measure=measure)
    for each in result, md.load(result.save(tmp_path / "file")):
        assert_series_equal(each.predict(table), result.labels)


def test_how_a_fit_was_made_is_shown_and_saved(tmp_path):
    result = md.fit(planted(60), k=3, seed=4321, column_weights={"x0": 2.75})
    for each in result, md.load(result.save(tmp_path / "file")):
        assert (each.seed, each.version, each.column_weights) == (
            4321,
            md.__version__,
            {"x0": 2.75},
        )
        assert each.glance()["seed"].item() == 4321
        assert f"4321 (mixdist {md.__version__})" in str(each.summary())
        assert "2.75" in str(each.summary())


def test_a_path_means_what_it_says_or_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    result = md.fit(planted(60), k=3)
    assert result.save("~/x") == tmp_path / "x"
    assert md.load("~/x").k == 3
    for write in result.report, result.save, md.compare(planted(30), k=2, measures="udm").report:
        for path, cause in ("~/x.xlsx", "Name it 'x."), ("~/no/x", "no folder"), ("~", "a folder"):
            with pytest.raises(md.MixdistError, match=cause):
                write(path)
    assert [file.name for file in tmp_path.iterdir()] == ["x"]


def test_a_polars_table_may_be_supplementary():
    table = planted(60)
    result = md.fit(table, "~ . - x1", k=3)
    assert_frame_equal(result.profile(pl.from_pandas(table[["x1"]])), result.profile("x1"))


@pytest.mark.parametrize("call", [md.fit, md.dist])
def test_values_too_small_for_a_float_are_refused(call):
    with pytest.raises(md.MixdistError, match="column 'x' is too narrow for a float"):
        call(pd.DataFrame({"x": np.arange(2, 42) * 1e-320}))


def test_a_base_counts_rows_and_not_their_weights():
    table = pd.DataFrame({f"q{n}": ["a"] * 200 + ["b"] * 100 for n in range(6)})
    table["car"] = [5, 6, 5] + [None] * 197 + [1, 2] * 50
    for rows in table, dd.from_pandas(table, npartitions=2):
        weighted = rows.assign(w=1 + 11 * (rows["car"] > 4))
        result = md.fit(weighted, k=2, weights="w", algorithm="kmd")
        assert "- (n=3)" in str(result.summary())


def test_a_named_supplementary_column_is_tested_however_many_levels_it_has():
    table = planted(80).assign(state=[f"S{n % 45}" for n in range(80)])
    assert md.fit(table, "~ . - state", k=2).profile("state")["p_value"].count() == 90


@pytest.mark.parametrize("tiny", [1e-320, 1e-300, 1e-200])
def test_tiny_values_beside_ordinary_ones_are_clustered(tiny):
    table = pd.DataFrame(
        {"x": [*(np.arange(1, 41) * tiny), *[1] * 40], "c": ["a"] * 40 + ["b"] * 40}
    )
    result = md.fit(table, k=2)
    assert result.score("c")["ari"] == 1
    assert "Centers" in str(result.summary())
