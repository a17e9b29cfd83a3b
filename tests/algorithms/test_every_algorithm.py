"""What holds for every registered algorithm, and for every measure under it."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

import mixdist as md
from tests.algorithms.tables import counts_for, planted, weights_for

ALGORITHMS, MEASURES = md.list_algorithms(), md.list_measures()
each_algorithm = pytest.mark.parametrize("name", ALGORITHMS.index)


def assert_sound(result, k):
    assert result.labels.nunique() == k
    assert result.labels.notna().all()
    assert np.isfinite(result.objective)


@each_algorithm
@pytest.mark.parametrize("condition", ["plain", "gaps", "weights"])
def test_every_measure_works_or_is_refused_with_a_pair_that_does(name, condition):
    table = planted(30, nominal=2, ordinal=1, numeric=1, gaps=0.15 * (condition == "gaps"))
    keywords = {
        "k": 3,
        "n_init": 1,
        "weights": weights_for(table) if condition == "weights" else None,
    }
    for measure in MEASURES.index:
        try:
            results = [md.fit(table, algorithm=name, measure=measure, **keywords)]
        except md.MixdistError as error:
            quoted = re.findall(r'"([^"]+)"', str(error))
            pairs = [(each, measure) for each in quoted if each in ALGORITHMS.index][:1]
            pairs += [(name, each) for each in quoted if each in MEASURES.index][:1]
            results = [md.fit(table, algorithm=a, measure=m, **keywords) for a, m in pairs]
        else:
            assert (results[0].algorithm, results[0].measure) == (name, measure)
        assert results, f"The refusal of {measure} names nothing that works."
        for result in results:
            assert_sound(result, 3)


@each_algorithm
def test_the_conformance_checks(name):
    md.testing.check_algorithm(name)


@each_algorithm
def test_results_pickle_and_print(name):
    table = planted(60, gaps=0.1)
    result = md.fit(table, k=[2, 3], algorithm=name, freq_weights=counts_for(table), n_init=2)
    restored = pickle.loads(pickle.dumps(result))
    assert name in str(result.summary())
    assert str(restored.summary()) == str(result.summary())
    assert restored.predict(table).equals(result.predict(table))
    assert repr(restored.details) == repr(result.details)


@each_algorithm
@pytest.mark.parametrize("bad", ["nonsense", -100, np.nan, [1, 2], np.arange(2)], ids=repr)
def test_bad_options_are_refused_by_name(name, bad):
    table = planted(20)
    for option in ALGORITHMS.loc[name, "options"]:
        with pytest.raises(md.MixdistError, match=option):
            md.fit(table, k=2, algorithm=md.algorithm(name, **{option: bad}))


def awkward_tables():
    table, rng = planted(24, gaps=0.1), np.random.default_rng(0)
    towns = pd.DataFrame({"town": pd.Categorical(range(12))})
    yield "all distances tied", towns, {}
    yield "all distances tied, with copies", towns, {"freq_weights": counts_for(towns)}
    apart = np.vstack([np.kron(np.eye(3), [[1], [2]]), [1, 2, 1]])
    yield "nothing shared but by one row", pd.DataFrame(apart).replace(0, np.nan), {}
    yield "numbers alone", table[["x0", "x1"]].dropna(), {}
    yield "one heavy row", table, {"weights": [1e300] + [1e-300] * 23}
    yield "weights of all sizes", table, {"weights": 10 ** rng.uniform(-30, 30, 24)}
    yield "huge counts", table, {"freq_weights": rng.choice([1, 10**14], 24)}


@each_algorithm
@pytest.mark.parametrize(
    ("table", "keywords"), [pytest.param(*case, id=title) for title, *case in awkward_tables()]
)
def test_awkward_tables(name, table, keywords):
    variants = [{}] + [
        {"update": update}
        for update in ["batch", "online"]
        if ALGORITHMS.loc[name, "options"].get("update", update) != update
    ]
    for options in variants:
        algorithm = md.algorithm(name, **options)
        result = md.fit(table, k=5, algorithm=algorithm, n_init=2, **keywords)
        assert_sound(result, 5)
        assert len(result.centers) == 5
