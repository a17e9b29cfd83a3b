"""The promises, for the default, every algorithm and every measure."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_series_equal

import mixdist as md
from tests.algorithms.tables import counts_for, planted, weights_for

# Online updates visit rows in the table's order, so they promise nothing about it.
FITS = {"default": {"k": 3}, "default-chooses-k": {}} | {
    name: {"k": 3, "algorithm": md.algorithm(name, update="batch") if "update" in options else name}
    for name, options in md.list_algorithms()["options"].items()
}
MEASURES = md.list_measures().index
COMPLETE = planted(90).round(1).pipe(lambda rows: pd.concat([rows, rows[:20]], ignore_index=True))
GAPPED = COMPLETE.mask(np.random.default_rng(3).random(COMPLETE.shape) < 0.07)
NEW = planted(300, gaps=0.2, seed=1)


def fit(name, table=GAPPED, **keywords):
    return md.fit(table, n_init=2, **FITS[name], **keywords)


fitted = cache(fit)


def in_other_dtypes(table):
    types = {"n0": object, "n1": "string[pyarrow]", "o0": "string", "x0": "Float64"}
    other = table.astype(types | {"x1": "double[pyarrow]"})
    other["n2"] = other["n2"].cat.reorder_categories(list("ebdac"))
    return other, {"ordinal": {"o0": list(table["o0"].cat.categories)}}


@pytest.fixture
def always_threads(monkeypatch):
    monkeypatch.setattr("mixdist.workers._WORTH_THREADS", 0)


@pytest.mark.parametrize("name", FITS)
class TestLabels:
    def assert_same(self, result, expected):
        assert_series_equal(result.labels, expected.labels[result.labels.index])
        assert_series_equal(result.sizes, expected.sizes, check_exact=True)
        assert result.objective == expected.objective

    def test_order_of_rows(self, name):
        shuffled, weights = GAPPED.sample(frac=1, random_state=0), pd.Series(weights_for(GAPPED))
        self.assert_same(fit(name, shuffled), fitted(name))
        self.assert_same(fit(name, shuffled, weights=weights), fit(name, weights=weights))

    def test_dtypes(self, name):
        table, keywords = in_other_dtypes(GAPPED)
        self.assert_same(fit(name, table, **keywords), fitted(name))
        assert_series_equal(
            fitted(name).predict(in_other_dtypes(NEW)[0]), fitted(name).predict(NEW)
        )

    @pytest.mark.usefixtures("always_threads")
    def test_threads(self, name):
        self.assert_same(fit(name, n_jobs=3), fit(name, n_jobs=1))

    def test_counts_are_repeated_rows(self, name):
        counts = counts_for(GAPPED, least=0)
        repeated = fit(name, GAPPED.loc[GAPPED.index.repeat(counts)])
        self.assert_same(repeated, fit(name, freq_weights=counts))

    def test_one_row_against_a_batch(self, name):
        result, beside = fitted(name), pd.concat([NEW, NEW.tail(1).assign(x0=1e9)])
        alone = pd.concat([result.predict(NEW.iloc[[row], ::-1]) for row in range(8)])
        assert_series_equal(alone, result.predict(beside).head(8))

    def test_saving_and_pickling(self, name, tmp_path):
        result = fitted(name)
        for copy in (pickle.loads(pickle.dumps(result)), md.load(result.save(tmp_path / "file"))):
            self.assert_same(copy, result)
            assert_series_equal(copy.predict(NEW), result.predict(NEW))


def table_for(measure):
    """Codings have no place for a gap."""
    return COMPLETE if md.measure(measure).definition.coding else GAPPED


@cache
def distances(measure):
    return md.dist(table_for(measure), measure=measure).to_numpy()


@pytest.mark.parametrize("measure", MEASURES)
class TestDistances:
    def assert_unchanged(self, measure, table):
        found = md.dist(table, measure=measure).to_numpy()
        assert_allclose(found, distances(measure), rtol=1e-9, atol=1e-12)

    def test_order_of_rows(self, measure):
        shuffled = table_for(measure).sample(frac=1, random_state=0)
        found = md.dist(shuffled, measure=measure).to_frame().sort_index().sort_index(axis=1)
        assert_array_equal(found, distances(measure))

    def test_dtypes(self, measure):
        table, keywords = in_other_dtypes(table_for(measure))
        found = md.dist(table, measure=measure, **keywords)
        assert_array_equal(found.to_numpy(), distances(measure))

    @pytest.mark.usefixtures("always_threads")
    def test_threads(self, measure):
        table = planted(300)  # more than one strip of rows
        one, three = (md.dist(table, measure=measure, n_jobs=n).condensed for n in (1, 3))
        assert_array_equal(one, three)

    def test_counts_are_repeated_rows(self, measure):
        table = table_for(measure)
        counts = counts_for(table)
        repeated = md.learn(table.loc[table.index.repeat(counts)], measure=measure)
        counted = md.dist(table, measure=measure, freq_weights=counts)
        assert_allclose(counted.to_numpy(), repeated.pairwise(table), rtol=1e-12)

    def test_one_row_against_a_batch_and_after_pickling(self, measure):
        table = table_for(measure)
        learned = pickle.loads(pickle.dumps(md.learn(table, measure=measure)))
        assert_array_equal(learned.pairwise(table[:1], table[1:])[0], distances(measure)[0, 1:])

    def test_saving(self, measure, tmp_path):
        table = table_for(measure)
        result = md.fit(table, k=2, measure=measure, algorithm="pam", n_init=1)
        loaded = md.load(result.save(tmp_path / "file"))
        assert_array_equal(loaded.learned.pairwise(table), distances(measure))

    def test_order_of_columns(self, measure):
        self.assert_unchanged(measure, table_for(measure).iloc[:, [5, 2, 4, 0, 6, 3, 1]])

    def test_renamed_levels(self, measure):
        table = table_for(measure).copy()
        for name, column in table.select_dtypes("category").items():
            table[name] = column.cat.rename_categories(list("xzvyw")[: len(column.cat.categories)])
        self.assert_unchanged(measure, table)

    def test_a_reversed_scale(self, measure):
        table = table_for(measure)
        scale = table["o0"].cat
        self.assert_unchanged(
            measure, table.assign(o0=scale.reorder_categories(scale.categories[::-1]))
        )

    def test_changed_units(self, measure):
        table = table_for(measure)
        self.assert_unchanged(measure, table.assign(x0=table["x0"] * 1000, x1=table["x1"] / 8 - 40))
