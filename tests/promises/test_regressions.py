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
