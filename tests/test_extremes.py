"""Odd input that random calls have turned up."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import mixdist as md
from tests.algorithms.tables import planted

TABLE = planted(40, nominal=2, ordinal=1, numeric=1)


def test_augment_takes_one_row_as_predict_does():
    result = md.fit(TABLE, k=2, n_init=1)
    for row in (TABLE.iloc[3], TABLE.iloc[3].to_dict()):
        found = result.augment(row)
        assert list(found) == [*TABLE, "cluster"]
        assert found["cluster"].tolist() == [result.labels[3]]


def test_counts_whose_sum_overflows():
    with pytest.raises(md.MixdistError, match="add up"):
        md.learn(TABLE, freq_weights=np.full(40, 1e308))


@pytest.mark.parametrize("weight", [1e-320, 1e100])
def test_column_weights_beyond_the_range_of_floats(weight):
    with pytest.raises(md.MixdistError, match=r"column_weights.*n0"):
        md.dist(TABLE, measure="lin", column_weights={"n0": weight})
