"""The smallest case of each fault that the property tests have found."""

import dask.dataframe as dd
import numpy as np

import mixdist as md
from tests.algorithms.tables import planted

TABLE = planted(40, nominal=2, ordinal=1, numeric=1).astype({"n0": object})


def test_naming_the_index_of_augment_changes_nothing_else():
    result, new = md.fit(TABLE, k=2, n_init=1), TABLE.head(3)
    result.augment(new).index.name = result.augment().index.name = "edited"
    assert new.index.name is None
    assert result.augment().index.name is None


def test_a_row_of_weight_0_that_a_coding_cannot_place():
    table = TABLE.copy()
    table.loc[0, "n0"], table.loc[1, "x0"] = "unseen", np.nan
    found = md.dist(table, measure="udmc", weights=np.arange(40) > 1).to_numpy()
    np.testing.assert_allclose(found[2:, 2:], md.dist(table[2:], measure="udmc").to_numpy())
    assert np.isnan(found[:2, 2:]).all()


def test_the_class_of_a_dropped_row_on_dask():
    table = TABLE.assign(known=["of the dropped row"] + ["u", "v", "w"] * 13)
    table.loc[0, "x0"] = np.nan
    parts = dd.from_pandas(table, npartitions=2)
    result = md.fit(parts, truth="known", k=2, n_init=1, missing="drop")
    assert "of the dropped row" not in result.summary().as_text()
