"""An ordinal level has its place on the scale, whether or not a fitted row had it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixdist as md

SCALE = ["none", "mild", "moderate", "severe", "extreme"]
FITTED = pd.DataFrame({"pain": ["none"] * 6 + ["severe"] * 4})
EVERY_LEVEL = pd.DataFrame({"pain": SCALE})
pytestmark = pytest.mark.filterwarnings("ignore:Levels not seen")


@pytest.mark.parametrize("algorithm", ["auto", *md.list_algorithms().index])
def test_it_joins_the_cluster_of_the_nearest_level(algorithm, tmp_path):
    result = md.fit(FITTED, k=2, ordinal={"pain": SCALE}, algorithm=algorithm)
    for each in result, md.load(result.save(tmp_path / "file")):
        with pytest.warns(md.MixdistWarning, match="placed by their order: 'extreme', 'mild'"):
            assert each.predict(EVERY_LEVEL).tolist() == [0, 0, 1, 1, 1]


@pytest.mark.parametrize("measure", ["udm", "ebdm", "lsm", "gud", "nc", "gower"])
def test_it_divides_a_step_evenly_and_goes_on_beyond_the_ends(measure):
    learned = md.learn(FITTED, ordinal={"pain": SCALE}, measure=measure)
    three_steps = learned.pairwise(FITTED[:1], FITTED[-1:]).item()
    places = np.arange(5)
    assert_allclose(
        learned.pairwise(EVERY_LEVEL), np.abs(places[:, None] - places) * three_steps / 3
    )


def test_its_distances_are_the_same_on_the_reversed_scale_and_in_any_batch():
    table = pd.DataFrame({"x": [1, 1, 1, 3, 3, 3, 4, 7], "y": list("aababbbb")})
    new = pd.DataFrame({"x": range(9), "y": "a"})
    up, down = (md.learn(table, ordinal={"x": scale}) for scale in (range(9), range(8, -1, -1)))
    whole = up.pairwise(new)
    assert_allclose(down.pairwise(new), whole)
    assert_allclose(up.pairwise(new[2:3], new[5:6]), whole[2, 5])
    assert (np.diff(whole[0]) > 0).all()


def test_a_scale_that_is_ordered_by_value_places_a_new_value():
    result = md.fit(pd.DataFrame({"x": [1, 1, 1, 4, 4]}), k=2, ordinal="x")
    assert result.predict(pd.DataFrame({"x": [0, 1, 2, 3, 5]})).tolist() == [0, 0, 0, 1, 1]


def test_a_row_of_weight_0_and_coordinates_are_placed_too():
    table, keywords = pd.concat([FITTED, EVERY_LEVEL[-1:]]), {"ordinal": {"pain": SCALE}}
    assert md.fit(table, k=2, weights=[1] * 10 + [0], **keywords).labels.iloc[-1] == 1
    points = md.learn(FITTED, **keywords).transform(EVERY_LEVEL)
    assert points["pain"].iloc[4] == points["pain"].iloc[3]
    assert not points.attrs["exact"]
