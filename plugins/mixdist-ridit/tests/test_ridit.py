"""Nothing here imports the plugin: mixdist must find it by its entry point."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import rankdata

import mixdist as md


def test_it_is_listed():
    assert md.list_measures().loc["ridit", "package"] == "mixdist_ridit"


def test_it_conforms():
    md.testing.check_measure("ridit")


def test_a_table_worked_by_hand():
    # The shares 0.5, 0.25 and 0.25 give the ridits 0.25, 0.625 and 0.875.
    table = pd.DataFrame({"pain": ["none", "none", "mild", "severe"]})
    learned = md.learn(table, ordinal={"pain": ["none", "mild", "severe"]}, measure="ridit")
    assert learned.levels("pain").loc["none"].tolist() == [0, 0.375, 0.625]


def test_it_is_the_mean_difference_in_mid_ranks():
    table = pd.DataFrame(np.random.default_rng(0).integers(5, size=(50, 3)))
    found = md.dist(table, ordinal=list(table), measure="ridit").condensed
    np.testing.assert_allclose(found, pdist(rankdata(table, axis=0) / 50, "cityblock") / 3)
