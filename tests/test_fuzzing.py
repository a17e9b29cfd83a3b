"""A quick part of the random calls in fuzzing.py."""

import warnings

import numpy as np
import pytest

import mixdist as md
from tests import fuzzing
from tests.algorithms.tables import planted


def test_random_calls():
    counts, failures = fuzzing.run(0, 500)
    assert not failures
    assert counts["cases with a result"] > 0.6 * counts["cases"]
    assert 0 < counts["refused"] < 0.1 * counts["calls"]


@pytest.mark.parametrize(
    ("function", "cause"),
    [(lambda: {}["a"], "KeyError"), (lambda: np.log(np.zeros(1)), "RuntimeWarning")],
)
def test_the_fuzzer_notes_raw_errors_and_warnings(function, cause, tmp_path):
    case = fuzzing.Case(0, tmp_path)
    case.call(warnings.warn, "allowed", md.MixdistWarning)
    case.call(md.fit, planted(9), k=0)
    case.call(function)
    assert [found for found, _ in case.failures] == [cause]
