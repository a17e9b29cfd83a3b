"""Rows and columns that take no part, and tables whose columns nothing links."""

import re

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal

import mixdist as md
from tests.algorithms.tables import planted


def titanic():
    """R's table of counts, as `as.data.frame` lays it out (Dawson 1995). Zeros come first."""
    levels = [["No", "Yes"], ["Child", "Adult"], ["Male", "Female"], ["1st", "2nd", "3rd", "Crew"]]
    counts = [0, 0, 35, 0, 0, 0, 17, 0, 118, 154, 387, 670, 4, 13, 89, 3]
    counts += [5, 11, 13, 0, 1, 13, 14, 0, 57, 14, 75, 192, 140, 80, 76, 20]
    index = pd.MultiIndex.from_product(levels, names=["survived", "age", "sex", "class"])
    return index.to_frame(index=False).assign(n=counts)


@pytest.mark.parametrize(
    ("table", "keyword"),
    [
        (md.datasets.load("voting").assign(n=np.arange(435) % 2), "weights"),
        (titanic(), "freq_weights"),
        (titanic(), "weights"),
    ],
    ids=["voting", "counts", "counts as weights"],
)
def test_rows_of_weight_0_may_come_first(table, keyword, tmp_path):
    both = table, table[table["n"] > 0]
    result, without = (md.fit(rows, **{keyword: "n"}) for rows in both)

    assert str(result.summary()) == str(without.summary())
    assert_series_equal(result.labels, without.predict(table))
    assert_frame_equal(result.stability(2), without.stability(2))
    assert_series_equal(md.load(result.save(tmp_path / "file")).labels, without.labels)
    compared = (md.compare(rows, k=2, measures=["udm"], **{keyword: "n"}).table for rows in both)
    assert_frame_equal(*compared)


@pytest.mark.parametrize("odd", [np.inf, "n/a", [1, 2], 1j, pd.Timestamp("2020")], ids=repr)
@pytest.mark.parametrize("name", ["x0", "o0", "n0"])
def test_no_value_in_a_row_of_weight_0_stops_a_fit(name, odd):
    table = planted(60)
    keywords = {"k": 3, "ordinal": {"o0": list(table["o0"].cat.categories)}}
    spoilt = table.astype({name: object})
    spoilt.at[0, name] = odd
    result, without = (
        md.fit(spoilt, weights=table.index > 0, **keywords),
        md.fit(table[1:], **keywords),
    )

    assert result.objective == without.objective
    assert_series_equal(result.labels[:1], without.predict(table[:1].assign(**{name: None})))


@pytest.mark.parametrize("measure", ["cbdm", "ahmad_dey", "udm", "emd", "jdm", "nc"])
def test_a_column_of_weight_0_does_not_train_the_measure(measure):
    table = md.datasets.load("zoo", truth=True)
    found = md.dist(table, measure=measure, column_weights={"class": 0})
    assert_array_equal(found.condensed, md.dist(table, "~ . - class", measure=measure).condensed)
    assert found.columns.loc["class", "left_out"] == "column weight 0"


@pytest.mark.parametrize("missing", ["drop", "raise"])
def test_a_column_of_weight_0_drops_no_row(missing):
    table = planted(60).assign(spare=[np.nan, 1, 2] * 20)
    result = md.fit(table, k=3, missing=missing, column_weights={"spare": 0})
    assert_series_equal(result.labels, md.fit(planted(60), k=3).labels)


def test_the_gaps_of_a_constant_column_drop_no_row():
    table = planted(300).assign(wave=[3, 3, None] * 100)
    result = md.fit(table, k=3, missing="drop")

    assert_series_equal(result.labels, md.fit(planted(300), k=3).labels)
    assert_series_equal(result.predict(table), result.labels)
    assert re.search(r"Rows: +300 ", str(result.summary()))
    assert len(md.dist(table, missing="drop").index) == 300


def test_a_column_that_dropping_makes_constant_drops_new_rows_too():
    table = planted(300).assign(smoker=["yes", "no", None] * 100)
    table["cigarettes"] = np.where(table["smoker"] == "no", np.nan, np.arange(300) % 7)
    result = md.fit(table, k=3, missing="drop")

    assert_series_equal(result.labels.dropna(), md.fit(table.dropna(), k=3).labels)
    with pytest.warns(md.MixdistWarning, match="'no' in column 'smoker'"):
        assert_series_equal(result.predict(table), result.labels)
    assert re.search(r"Rows: +100 ", str(result.summary()))


def two_forms():
    table = planted(300)
    is_first = np.arange(300)[:, None] < 250
    return table.where(is_first == table.columns.isin(["n0", "n1", "o0"])).assign(wave=3)


@pytest.mark.parametrize(
    "call",
    [
        lambda table: md.fit(table),
        lambda table: md.fit(table, k=3, algorithm="pam"),
        lambda table: md.fit(dd.from_pandas(table, npartitions=2), k=3),
        lambda table: md.compare(table, k=3),
        lambda table: md.fit(pd.concat([table, planted(1)]), weights=[1] * 300 + [0], k=3),
    ],
)
def test_forms_that_share_no_column_are_refused(call):
    with pytest.raises(
        md.MixdistError, match=r"2 groups.*'n0', 'n1', 'o0'; 'n2', 'o1', 'x0', 'x1'"
    ):
        call(two_forms())


def test_forms_that_a_chain_of_rows_links_are_clustered():
    bridge = planted(30, seed=1)[["o0", "x0"]]
    assert md.fit(pd.concat([two_forms(), bridge], ignore_index=True), k=3).labels.notna().all()
