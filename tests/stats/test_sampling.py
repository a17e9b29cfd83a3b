"""Weighted samples that stand for all rows."""

import numpy as np
import pytest

from mixdist.stats.sampling import pps_sample


@pytest.mark.parametrize("importance", [None, np.linspace(3, 1, 12)])
def test_each_row_keeps_its_weight_on_average(importance):
    weights, rng = np.array([30.0, *range(2, 13)]), np.random.default_rng(0)
    totals = np.zeros(len(weights))
    for _ in range(3000):
        rows, standing = pps_sample(weights, 6, rng, importance)
        assert len(rows) <= 6
        totals[rows] += standing
    np.testing.assert_allclose(totals / 3000, weights, rtol=0.15)
