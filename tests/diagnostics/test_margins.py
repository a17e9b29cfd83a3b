"""Margins and ties, against mismatches counted one by one."""

import numpy as np
import pandas as pd
import pytest

import mixdist as md
from tests.algorithms.tables import planted, weights_for
from tests.diagnostics.tables import says


def test_margins_are_the_extra_mismatches_with_the_next_mode():
    table = planted(200, numeric=0)
    weights = weights_for(table) * (table.index >= 10)
    modes = md.algorithm("kmd", center="mode")
    result = md.fit(table, k=4, algorithm=modes, measure="hamming", weights=weights)
    costs = (table.to_numpy()[:, None] != result.centers.to_numpy()).sum(axis=2)
    least, second = np.sort(costs)[:, :2].T
    margins = result.margins()
    runner_up = margins["runner_up"].to_numpy(int)

    assert (runner_up != result.labels).all()
    np.testing.assert_array_equal(costs[np.arange(200), runner_up], second)
    np.testing.assert_allclose(margins["margin"], second - least)
    np.testing.assert_array_equal(margins["tied"], second == least)
    share = np.average(second == least, weights=weights)
    assert result.glance()["tied"][0] == pytest.approx(share)
    assert says(result, f"{share:.0%} of rows are tied")


def test_a_row_midway_is_tied_and_an_empty_one_has_no_margin():
    table = pd.DataFrame({"x": [0.1] * 3 + [0.7] * 3 + [0.4, 0.25, np.nan]}, list("abcdefghi"))
    result = md.fit(table, k=2, algorithm="pam")
    margins = result.margins()
    np.testing.assert_allclose(margins["margin"], [1] * 6 + [0, 0.5, np.nan])
    assert margins.index[margins["tied"]].tolist() == ["g"]
    assert margins["runner_up"]["i"] is pd.NA
    pd.testing.assert_frame_equal(result.augment()[["margin", "tied"]], margins[["margin", "tied"]])
