"""wkm, mwkm, scc, ecc, cil and woc end where a literal loop ends, from the same starting rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mixdist as md
from tests.algorithms.literal import Description
from tests.algorithms.literal_weights import Ecc, Mwkm, Scc, Similarity, Wkm, batch
from tests.algorithms.tables import counts_for, first_rows, planted, weights_for

each_condition = pytest.mark.parametrize(
    ("condition", "k"),
    [("plain", 1), ("plain", 4), ("gaps", 3), ("freq_weights", 4), ("gaps and weights", 11)],
)


def described(condition, rows=150, **columns):
    table = planted(rows, gaps=0.15 * ("gaps" in condition), **columns)
    keywords = {"weights": weights_for(table), "freq_weights": counts_for(table)}
    return Description(
        table, **{key: keywords[key] for key in condition.split() if key in keywords}
    )


def run(description, name, starts, measure=None, **options):
    algorithm = md.algorithm(name, init=description.table.iloc[starts], **options)
    return md.fit(description.table, algorithm=algorithm, measure=measure, **description.keywords)


def starts_in(description, k):
    return first_rows(description.table, k).index.to_numpy()


def check(result, model, labels, converged, has_starts=True):
    """Returns the model's number for each of the result's clusters."""
    ties = range(result.k) if has_starts else [list(labels).index(j) for j in range(result.k)]
    order = np.lexsort((ties, -np.bincount(labels, model.weights, result.k)))
    assert_array_equal(result.labels.to_numpy(dtype=int), order.argsort()[labels][model.inverse])
    assert result.converged == converged
    assert result.objective == pytest.approx(model.objective(labels))
    return order


def check_wkm(description, starts, measure="hamming", empty="refill", **options):
    model = Wkm(description, measure, **options)
    result = run(description, "wkm", starts, measure, empty=empty, **options)
    order = check(result, model, *batch(model, starts, empty))
    weights = model.w[order] if model.scope == "cluster" else model.w[0]
    assert_allclose(result.details["weights"], weights, atol=1e-12)
    return result


@each_condition
@pytest.mark.parametrize(
    ("measure", "numeric", "options"),
    [
        ("hamming", 0, {}),
        ("udm", 2, {"beta": 3.5, "center": "mode"}),
        ("udm", 0, {"scope": "cluster", "smoothing": 2.5}),
        ("goodall", 2, {"scope": "cluster"}),
        ("hamming", 2, {"smoothing": 0}),
    ],
)
def test_wkm(measure, numeric, options, condition, k):
    description = described(condition, numeric=numeric)
    check_wkm(description, starts_in(description, k), measure, **options)


def test_wkm_with_column_weights():
    description = Description(planted(), column_weights={"n0": 2.5, "x1": 0.3})
    check_wkm(description, starts_in(description, 4), "udm")


def test_unsmoothed_global_weights_cycle():
    description = described("plain", numeric=0)
    result = check_wkm(description, starts_in(description, 3), smoothing=0)
    assert not result.converged


@pytest.mark.parametrize("empty", ["keep", "refill"])
def test_unsmoothed_cluster_weights_collapse(empty):
    description = described("plain", numeric=0)
    starts = starts_in(description, 9)
    result = check_wkm(description, starts, scope="cluster", smoothing=0, empty=empty)
    assert (result.details["weights"] == 0).any(axis=None)
    assert (result.sizes == 0).any() == (empty == "keep")


@each_condition
@pytest.mark.parametrize("options", [{}, {"beta": 1.3, "Tv": 0.2, "Ts": 7}])
def test_mwkm(options, condition, k):
    description = described(condition, numeric=0)
    model, starts = Mwkm(description, **options), starts_in(description, k)
    result = run(description, "mwkm", starts, **options)
    order = check(result, model, *batch(model, starts))
    assert_allclose(result.details["mismatch_weights"], model.u[order])
    assert_allclose(result.details["match_weights"], model.s[order])


@each_condition
@pytest.mark.parametrize("theta", [2, 0.4, 0, -2])
def test_scc(theta, condition, k):
    description = described(condition, numeric=0)
    model, starts = Scc(description, theta), starts_in(description, k)
    result = run(description, "scc", starts, theta=theta)
    labels, converged = batch(model, starts)
    weights, bandwidths = model.w.copy(), model.bandwidths.copy()
    order = check(result, model, labels, converged)
    assert_allclose(result.details["weights"], weights[order])
    assert_allclose(result.details["bandwidths"], bandwidths[order], atol=1e-12)
    assert any("experimental" in note for note in result.notes)


@each_condition
def test_ecc_in_batch(condition, k):
    description = described(condition, numeric=0)
    model, starts = Ecc(description), starts_in(description, k)
    check(run(description, "ecc", starts, update="batch"), model, *batch(model, starts))


@each_condition
def test_ecc_online(condition, k):
    description = described(condition, rows=50, numeric=0)
    model, (rng,) = Ecc(description), np.random.default_rng(0).spawn(1)
    result = md.fit(description.table, k=k, algorithm="ecc", n_init=1, **description.keywords)
    check(result, model, model.online(k, rng), True, has_starts=False)


def test_ecc_online_where_one_row_is_a_small_share_of_every_count():
    description = described("plain", rows=300, nominal=2, ordinal=1, numeric=0)
    counts = np.resize([1, 1, 1, 400], 300)
    description = Description(description.table, freq_weights=counts)
    model, (rng,) = Ecc(description), np.random.default_rng(0).spawn(1)
    result = md.fit(description.table, k=3, algorithm="ecc", n_init=1, freq_weights=counts)
    check(result, model, model.online(3, rng), True, has_starts=False)


def test_ecc_predicts_the_cluster_whose_entropy_grows_least():
    table = planted(120, numeric=0, gaps=0.1)
    result = md.fit(table[:80], k=4, algorithm="ecc")
    model = Ecc(Description(table))
    model.x, model.weights = model.x[model.inverse], np.ones(120)
    clusters = [np.append(result.labels == j, [False] * 40).astype(bool) for j in range(4)]
    added = [
        [model.entropy(c | (np.arange(120) == i)) - model.entropy(c) for c in clusters]
        for i in range(80, 120)
    ]
    assert_array_equal(result.predict(table[80:]), np.argmin(added, axis=1))


each_similarity = pytest.mark.parametrize(
    ("name", "measure", "columns"),
    [
        ("cil", None, {"numeric": 0}),
        ("cil", None, {}),
        ("woc", "hamming", {"numeric": 0}),
        ("woc", "udm", {}),
        ("woc", "hamming", {"nominal": 0, "ordinal": 0}),
    ],
)


def check_similarity(description, name, measure, starts, update, **options):
    model = Similarity(description, measure, merge=update == "batch")
    found = batch(model, starts, **options) if update == "batch" else model.online(starts, 4)
    if update == "online":
        options = {"empty": "keep", "max_iter": 4}
    result = run(description, name, starts, measure, update=update, **options)
    order, split = check(result, model, *found), len(model.levels)
    expected = model.w[order] if name == "woc" else model.w[0, :split] / split
    assert_allclose(result.details["weights"], expected, atol=1e-9)
    return result


@each_condition
@each_similarity
@pytest.mark.parametrize(("update", "rows"), [("batch", 150), ("online", 60)])
def test_cil_and_woc(update, rows, name, measure, columns, condition, k):
    description = described(condition, rows, **columns)
    table = description.table
    if update == "online" and not description.numeric:
        table = table.dropna()  # a start with gaps would give way to any row that fits it
    check_similarity(description, name, measure, first_rows(table, k).index.to_numpy(), update)


@pytest.mark.parametrize(
    ("update", "empty"), [("batch", "keep"), ("batch", "refill"), ("online", "keep")]
)
def test_a_cluster_of_woc_that_empties(update, empty):
    result = check_similarity(described("plain"), "woc", "udm", np.arange(20), update, empty=empty)
    assert (result.sizes == 0).any() == (empty == "keep")


def test_online_passes_stop_when_a_refilled_cluster_keeps_emptying():
    options = {"update": "online", "max_iter": 10**9}
    result = run(described("plain"), "woc", np.arange(9), "udm", **options)
    assert (result.sizes > 0).all()
    assert not result.converged


def test_a_cluster_of_scc_that_stays_empty_has_gaps_for_a_center():
    description = described("gaps", numeric=0)
    model, starts = Scc(description), starts_in(description, 30)
    result = run(description, "scc", starts, empty="keep")
    check(result, model, *batch(model, starts, "keep"))
    assert result.sizes.iloc[-1] == 0
    assert result.centers.iloc[-1].isna().all()


def test_weights_are_labelled_in_the_order_of_the_table():
    table = planted()
    mixed = table[["x0", "n0", "n1", "x1", "n2", "o0", "o1"]]
    for name, options in [("wkm", {}), ("wkm", {"scope": "cluster"}), ("woc", {}), ("cil", {})]:
        algorithm = md.algorithm(name, init=first_rows(table, 3), **options)
        usual, found = (
            pd.DataFrame(md.fit(each, algorithm=algorithm).details["weights"].T)
            for each in (table, mixed)
        )
        pd.testing.assert_frame_equal(found, usual.loc[[c for c in mixed if c in usual.index]])
