import random

import numpy as np
import pytest

import mixdist as md


@pytest.mark.parametrize("name", md.list_measures().index)
def test_every_measure_keeps_its_promises(name):
    md.testing.check_measure(name)


@pytest.mark.parametrize("name", md.list_algorithms().index)
def test_every_algorithm_keeps_its_promises(name):
    md.testing.check_algorithm(name)


def steps(column):
    """The number of steps between levels: a sound measure, to be spoilt below."""
    places = np.arange(len(column.levels))
    gaps = np.abs(places[:, None] - places)
    return gaps if column.kind == "ordinal" else np.sign(gaps)


def by_coding_order(column):
    places = np.arange(len(column.levels))
    return np.abs(places[:, None] - places)


def lopsided(column):
    places = np.arange(len(column.levels)) ** 2
    return np.abs(places[:, None] - places) if column.kind == "ordinal" else steps(column)


def test_a_sound_plugin_passes():
    md.register_measure("steps", triangle=True, equal_at_zero=True, separates=True)(steps)
    md.testing.check_measure(steps)


@pytest.mark.parametrize(
    ("function", "declared", "fault"),
    [
        (lambda column: steps(column) ** 2, {"triangle": True}, "triangle inequality"),
        (lambda column: steps(column) + 1, {"equal_at_zero": True}, "equal rows are not at 0"),
        (lambda column: steps(column) // 2, {"separates": True}, "different rows at 0"),
        (steps, {"ordered": False}, "depends on the order of levels"),
        (by_coding_order, {}, "names or the coding order"),
        (lopsided, {}, "reversing"),
        (lambda column: steps(column) * random.random(), {}, "run again"),
        (lambda column: steps(column) + 0 * random.random(), {}, "global random state"),
        (lambda column: 0 * steps(column), {}, "all its distances are equal"),
        (lambda column: -steps(column), {}, "negative"),
        (lambda x, y: max(x["price"] - y["price"], 0), {"needs": "rows"}, "not symmetric"),
        (lambda x, y: abs(x["price"] - y["price"]), {"needs": "rows"}, "a missing value makes"),
    ],
)
def test_a_wrong_measure_is_caught(function, declared, fault):
    md.register_measure("wrong", **declared)(function)
    with pytest.raises(AssertionError, match=fault):
        md.testing.check_measure("wrong")


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (lambda problem, k, rng: np.arange(len(problem)) % 2, "2 clusters for k"),
        (lambda problem, k, rng: np.arange(len(problem)) % k, "misses obvious clusters"),
        (
            lambda problem, k, rng: np.random.default_rng().permutation(len(problem)) % k,
            "same seed gives other clusters",
        ),
        (lambda problem, k, rng: np.argsort(np.argsort(problem.rows["price"])) % k, "KeyError"),
    ],
)
def test_a_wrong_algorithm_is_caught(function, fault):
    md.register_algorithm("wrong")(function)
    with pytest.raises(AssertionError, match=fault):
        md.testing.check_algorithm("wrong")
