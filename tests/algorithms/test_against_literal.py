"""kmd, kpt and kms end where a literal loop ends, from the same starting rows."""

import numpy as np
import pandas as pd
import pytest

import mixdist as md
from tests.algorithms.literal import Description, Loop, assert_same
from tests.algorithms.tables import counts_for, first_rows, planted, weights_for

CONDITIONS = ["plain", "gaps", "weights", "freq_weights", "column_weights", "everything"]


def described(condition, numeric=2):
    table = planted(numeric=numeric, gaps=0.15 * (condition in ("gaps", "everything")))
    keywords = {
        "weights": weights_for(table),
        "freq_weights": counts_for(table),
        "column_weights": {"n0": 2.5, "o1": 0.4} | ({"x1": 3.0} if numeric else {}),
    }
    wanted = ["weights", "column_weights"] if condition == "everything" else [condition]
    return Description(table, **{key: keywords[key] for key in wanted if key in keywords})


def check(description, name, measure, k=4, *, init=None, max_iter=100, empty="refill", **options):
    table = description.table
    init = first_rows(table, k) if init is None else init
    columns = getattr(description, name)(measure, **options)
    expected = Loop(columns, table, description.weights).run(init, max_iter, empty)
    algorithm = md.algorithm(name, init=init, max_iter=max_iter, empty=empty, **options)
    result = md.fit(table, measure=measure, algorithm=algorithm, n_jobs=2, **description.keywords)
    assert_same(result, expected)
    return result, expected


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("center", ["best", "mode"])
@pytest.mark.parametrize(
    ("measure", "numeric"), [("hamming", 0), ("udm", 0), ("gower", 2), ("emd", 2)]
)
def test_kmd(measure, numeric, center, condition):
    result, expected = check(described(condition, numeric), "kmd", measure, center=center)
    assert result.converged == expected.converged


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("gamma", [0.3, "huang", "variance"])
def test_kpt(gamma, scale, condition):
    description = described(condition)
    result, _ = check(description, "kpt", "hamming", gamma=gamma, scale=scale)
    assert result.details["gamma"] == pytest.approx(description.gamma)


@pytest.mark.parametrize("center", ["best", "mode"])
@pytest.mark.parametrize("measure", ["udm", "gower"])
def test_kpt_fits_its_measure_on_the_categorical_columns_alone(measure, center):
    check(described("everything"), "kpt", measure, gamma="variance", center=center)


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize(
    ("measure", "numeric"), [("hamming", 0), ("udm", 0), ("gower", 2), ("emd", 2)]
)
def test_kms(measure, numeric, condition):
    result, _ = check(described(condition, numeric), "kms", measure)
    assert result.converged


METHODS = [("kmd", "gower", {}), ("kpt", "hamming", {"gamma": 0.05}), ("kms", "emd", {})]
each_method = pytest.mark.parametrize(("name", "measure", "options"), METHODS)


@each_method
@pytest.mark.parametrize("k", [1, 8, 9, 16, 17, 25])
def test_numbers_of_clusters_around_the_kernels_chunks(name, measure, options, k):
    check(described("gaps"), name, measure, k, **options)


@pytest.mark.parametrize("k", [9, 17, 33])
def test_ties_across_chunks_go_to_the_earlier_start(k):
    check(described("plain", numeric=0), "kmd", "hamming", k)


@each_method
@pytest.mark.parametrize("max_iter", [1, 2])
def test_max_iter_counts_updates(name, measure, options, max_iter):
    result, expected = check(Description(planted(600)), name, measure, max_iter=max_iter, **options)
    assert not expected.converged
    assert not result.converged
    assert any("did not converge" in note for note in result.notes)


@pytest.mark.parametrize(
    ("name", "measure", "numeric", "options"),
    [("kmd", "udm", 0, {}), ("kpt", "hamming", 2, {"gamma": "variance"}), ("kms", "udm", 0, {})],
)
def test_a_table_large_enough_to_fuse_columns(name, measure, numeric, options):
    table = planted(9000, nominal=7, ordinal=4, numeric=numeric, gaps=0.03)
    description = Description(table, weights=weights_for(table))
    check(description, name, measure, 10, max_iter=4, **options)


def with_two_useless_starts(table):
    init = first_rows(table, 5).copy()
    init.loc[init.index[[1, 3]], "x0"] = [500.0, -900.0]
    return init


@each_method
@pytest.mark.parametrize("condition", ["plain", "everything"])
def test_empty_clusters_take_the_costliest_rows(name, measure, options, condition):
    description = described(condition)
    description = Description(description.table.fillna({"x0": 10}), **description.keywords)
    init = with_two_useless_starts(description.table)
    result, expected = check(description, name, measure, init=init, **options)
    assert expected.refills >= 2
    assert (result.sizes > 0).all()


@each_method
def test_empty_clusters_can_be_kept(name, measure, options):
    description = described("plain")
    init = with_two_useless_starts(description.table)
    result, _ = check(description, name, measure, init=init, empty="keep", **options)
    assert result.sizes.tolist()[3:] == [0, 0]
    assert result.centers["x0"].tolist()[3:] == pytest.approx([500, -900])
    assert "2 clusters stayed empty." in result.notes


@each_method
def test_a_cluster_with_no_value_in_a_column_keeps_its_start(name, measure, options):
    table = pd.DataFrame(
        {
            "kind": ["a", "a", "a", "b", "b"],
            "size": ["s", "s", "t", None, None],
            "x": [0.0, 1.0, 2.0, np.nan, np.nan],
            "y": [0.0, 0.5, 1.0, 9.0, 10.0],
        }
    )
    init = table.iloc[[0, 4]].fillna({"size": "t", "x": 5.0})
    result, _ = check(Description(table), name, measure, init=init, **options)
    assert result.centers.loc[1, "size"] == "t"
    assert result.centers.loc[1, "x"] == pytest.approx(5)


def test_a_measure_that_does_not_split_compares_rows_with_modes():
    table = pd.DataFrame(np.random.default_rng(0).random((120, 6)) < 0.4, columns=list("pqrstu"))
    table = table[table.any(axis=1)]
    result = md.fit(
        table, k=4, algorithm="kmd", measure=md.measure("gower", asymmetric=list(table))
    )
    rows, centers = table.to_numpy()[:, None], result.centers.to_numpy(dtype=bool)
    jaccard = (rows ^ centers).sum(axis=2) / (rows | centers).sum(axis=2)
    labels = result.labels.to_numpy(dtype=int)

    assert (result.algorithm, result.converged) == ("kmd", True)
    np.testing.assert_array_equal(centers, table.groupby(labels).mean() > 0.5)
    np.testing.assert_allclose(jaccard[np.arange(len(table)), labels], jaccard.min(axis=1))
    assert result.objective == pytest.approx(jaccard.min(axis=1).sum())
