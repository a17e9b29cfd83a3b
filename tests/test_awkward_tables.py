"""Awkward tables get the same treatment in every call."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal

import mixdist as md
from tests.algorithms.tables import planted

TABLE = planted(40, nominal=2, ordinal=1, numeric=1).astype({"n0": object})
RATING = np.resize(["low", "high", "medium"], len(TABLE))


def compare(table, k=2, **keywords):
    return md.compare(table, k=k, measures=["gower"], runs=1, n_init=2, **keywords)


CALLS = {
    "fit": lambda table, k=2, **keywords: md.fit(table, k=k, n_init=2, **keywords),
    "lca": lambda table, k=2, **keywords: md.fit(table, k=k, n_init=2, algorithm="lca", **keywords),
    "compare": lambda table, **keywords: next(iter(compare(table, **keywords).results.values())),
    "dist": lambda table, **keywords: md.dist(table, measure="gower", **keywords),
    "learn": lambda table, **keywords: md.learn(table, **keywords),
}
clusterings = pytest.mark.parametrize("call", ["fit", "lca", "compare"])
every_call = pytest.mark.parametrize("call", CALLS)


def answer(call, table, **keywords):
    """The labels, with the predicted ones, or the distances."""
    result = CALLS[call](table, **keywords)
    if call in ("dist", "learn"):
        return result.to_numpy() if call == "dist" else result.pairwise(table)
    assert_index_equal(result.labels.index, table.index)
    assert_index_equal(result.predict(table).index, table.index)
    return np.array([result.labels, result.predict(table)], dtype=int)


@every_call
@pytest.mark.parametrize(
    ("table", "keywords", "message"),
    [
        (
            TABLE.assign(rating=np.resize(["hot", "cold", "mild"], 40)),
            {"ordinal": ["rating"]},
            "rating.*'hot'",
        ),
        (TABLE.assign(rating=RATING), {"ordinal": {"rating": ["low", "high"]}}, "rating.*medium"),
        (TABLE, {"ordinal": "x0", "nominal": "x0"}, "x0"),
        (TABLE.assign(rating=RATING), {"nominal": "ratng"}, "ratng.*rating"),
        (TABLE.rename(columns={"n1": "n0"}), {}, "n0"),
        (TABLE.assign(x0=np.resize([1, 2, np.inf], 40)), {}, "x0.*infinit"),
        (TABLE.assign(w=np.resize([1, -1], 40)), {"weights": "w"}, "negative"),
    ],
    ids=["no order", "stray", "two kinds", "misspelt", "doubled", "infinity", "negative"],
)
def test_refusals(call, table, keywords, message):
    with pytest.raises(md.MixdistError, match=f"(?s){message}"):
        CALLS[call](table, **keywords)


@every_call
def test_gaps_are_counted_and_every_row_gets_an_answer(call):
    table = TABLE.assign(pet=np.resize(["cat", None, "dog", " "], 40))
    assert CALLS[call](table).columns.loc["pet", "gaps"] == 20
    assert (answer(call, table) >= 0).all()


@every_call
def test_constant_and_empty_columns_are_named(call):
    notes = " ".join(CALLS[call](TABLE.assign(wave=3, unasked=None)).notes)
    assert "wave" in notes
    assert "unasked" in notes


@every_call
def test_shifts_and_units(call):
    seconds = np.arange(40) * 10 + np.repeat([0, 900], 20)
    epoch = TABLE.assign(x0=TABLE["x0"] * 1000, t=seconds + 1_700_000_000)
    assert_allclose(answer(call, epoch), answer(call, TABLE.assign(t=seconds - 500)), rtol=1e-9)


@clusterings
@pytest.mark.parametrize("values", [[1, 1, 2, 50, 50, 51], list("aaabbb")], ids=["whole", "text"])
def test_one_column(call, values):
    for labels in answer(call, pd.DataFrame({"only": values * 3})):
        assert_array_equal(labels == labels[0], np.resize(np.repeat([True, False], 3), 18))


@clusterings
def test_k_is_bounded_by_the_distinct_rows(call):
    pairs = pd.DataFrame({"x": list("aabb")})
    with pytest.raises(md.MixdistError, match="2 distinct rows"):
        CALLS[call](pairs, k=3)
    assert CALLS[call](pairs).sizes.tolist() == [2, 2]
    nine = pd.DataFrame({"x": list("aaabbbccc"), "y": list("uvwuvwuvw")})
    assert CALLS[call](nine, k=8).sizes.tolist() == [2] + [1] * 7


@every_call
def test_any_index_and_names_that_are_numbers(call):
    weights = np.arange(40) % 7 + 0.5
    expected = answer(call, TABLE, weights=weights)
    named = TABLE.set_axis([f"p{n}" for n in range(40)]).set_axis([3, 2, 1, 0], axis=1)
    assert_array_equal(answer(call, named, weights=pd.Series(weights, named.index)[::-1]), expected)
    for index in (pd.Index([7] * 40), pd.MultiIndex.from_product([range(20), list("ab")])):
        found = answer(call, TABLE.set_axis(index), weights=pd.Series(weights, index))
        assert_array_equal(found, expected)


@pytest.mark.parametrize("call", ["compare", "dist"])
def test_under_gower_a_column_of_weight_2_is_that_column_twice(call):
    twice = answer(call, TABLE.assign(again=TABLE["n0"]))
    assert_allclose(answer(call, TABLE, column_weights={"n0": 2}), twice)


@every_call
def test_groups_of_dtypes(call):
    table = TABLE.assign(count=np.arange(40) % 9, flag=np.arange(40) % 3 == 0)
    expected = answer(call, table)
    for text, whole, flag in [
        ("string", "Int64", "boolean"),
        ("string[pyarrow]", "int64[pyarrow]", "bool[pyarrow]"),
        ("category", "uint8", object),
    ]:
        other = table.astype({"n0": text, "count": whole, "flag": flag})
        assert_array_equal(answer(call, other), expected)


@clusterings
def test_fitted_whole_numbers_may_come_back_in_another_dtype_but_not_recoded(call):
    table = TABLE.assign(code=np.arange(40) % 3)
    result = CALLS[call](table, nominal="code")
    for dtype in (float, "category"):
        assert_series_equal(result.predict(table.astype({"code": dtype})), result.predict(table))
    with pytest.raises(md.MixdistError, match="code"):
        result.predict(table.assign(code=table["code"] + 10))


@pytest.mark.parametrize("algorithm", ["auto", "lca"])
def test_counts_are_repeated_rows_in_profiles_and_criteria(algorithm):
    table, counts = pd.DataFrame({"a": list("xyz"), "b": list("uuv"), "c": [1, 2, 5]}), [1, 1, 8]
    counted = md.fit(table, k=[2, 3], algorithm=algorithm, freq_weights=counts)
    repeated = md.fit(table.loc[table.index.repeat(counts)], k=[2, 3], algorithm=algorithm)
    assert_series_equal(counted.sizes, repeated.sizes)
    assert_frame_equal(counted.profile(), repeated.profile())
    assert_frame_equal(counted.criteria, repeated.criteria)


@pytest.mark.parametrize("codes", [[0, 1, 2, 3, 4, 5], [-9, 1, 2, 10, 77, 999]])
def test_latent_classes_count_the_parameters_of_levels_and_not_of_codes(codes):
    table = pd.DataFrame({"two": np.resize(codes[-2:], 70), "six": np.resize([*codes, 1], 70)})
    result = md.fit(table, k=2, algorithm="lca", nominal=["two", "six"])
    assert result.details["parameters"] == 2 * (1 + 5) + 1


def test_a_comparison_shows_signs_as_text(tmp_path):
    table = TABLE.assign(**{"<script>&_50%": 3})
    comparison = compare(table)
    summary = comparison.summary()
    assert "<script>&_50%" in summary.as_text()
    assert r"\&\_50\%" in summary.as_latex()
    for page in (summary.as_html(), comparison.report(tmp_path / "page.html").read_text()):
        assert "&lt;script&gt;&amp;_50%" in page
        assert "<script>&" not in page
