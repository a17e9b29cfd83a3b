"""What a result hands out belongs to the user: editing it changes nothing else."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import mixdist as md
from mixdist.estimators import Clusterer, Embedder
from tests.promises.outputs import RESAMPLING, assert_same, flat, outputs, parts
from tests.promises.tables import (
    FITS,
    MEASURES,
    compare,
    draw,
    draw_for,
    estimator,
    fit,
    on_dask,
)


def spoil(value):
    """Edit in place all of a value that can be edited."""
    if isinstance(value, pd.Series | pd.DataFrame):
        for cell in np.ravel(value.to_numpy(object)):
            if isinstance(cell, list | dict):
                spoil(cell)
        for axis in value.axes:
            spoil(axis)
        if isinstance(value, pd.Series):
            value.iloc[:], value.name = value.values[::-1].copy(), "spoilt"
        else:
            for place in range(value.shape[1]):
                value.iloc[:, place] = value.iloc[::-1, place].values.copy()
        value.attrs["spoilt"] = True
    elif isinstance(value, pd.Index):
        value.names = [f"spoilt {level}" for level in range(value.nlevels)]
    elif isinstance(value, np.ndarray):
        value[...] = 77
    elif named := parts(value):
        for part in named.values():
            spoil(part)
    if isinstance(value, list):
        value.insert(0, "spoilt")
    elif isinstance(value, dict):
        value.clear()


def assert_edits_stay_local(call, drawn, skipped=RESAMPLING):
    """Each output is spoilt at once, so also before the later ones are first worked out."""
    expected = flat(dict(outputs(call(copy.deepcopy(drawn)), drawn.new, skipped)))
    result, new = call(drawn), drawn.new
    given = flat([drawn.table, drawn.keywords, new])
    for _ in range(2):
        found = {}
        for name, value in outputs(result, new, skipped):
            found |= flat({name: value})
            spoil(value)
        assert_same(found, expected)
        assert flat([drawn.table, drawn.keywords, new]) == given
        # Nor does the result follow the user's table.
        spoil([drawn.table, drawn.keywords])
        given = flat([drawn.table, drawn.keywords, new])


@pytest.mark.parametrize("name", FITS)
def test_every_algorithm(name):
    skipped = () if name == "plugin" else (*RESAMPLING, "learned", "profile")
    assert_edits_stay_local(lambda each: fit(each, **FITS[name]), draw(f"edit {name}"), skipped)


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure(measure):
    def learn(each):
        return md.learn(each.table, measure=measure, **each.keywords)

    alike_for_all = "accuracy", "explain", "neighbors", "summary", "transform"  # see test_dist
    assert_edits_stay_local(learn, draw_for(measure, "edit"), alike_for_all)


@pytest.mark.parametrize("name", ["default-chooses-k", "hclust", "mic2mac"])
def test_loaded_results(name, tmp_path):
    drawn = draw(f"edit loaded {name}")
    path = fit(drawn, **FITS[name]).save(tmp_path / "result.mixdist")
    assert_edits_stay_local(lambda _: md.load(path), drawn)


def test_dist():
    # `condensed` is the object's own content.
    assert_edits_stay_local(
        lambda each: md.dist(each.table, **each.keywords), draw("edit dist"), ["condensed"]
    )


def test_compare():
    assert_edits_stay_local(compare, draw("edit compare"))


def test_dask():
    def on_a_copy(each):  # Dask reads the table that it was given anew for each output
        return fit(on_dask(copy.deepcopy(each)), k=2, algorithm="kmd")

    assert_edits_stay_local(on_a_copy, draw("edit dask"))


def test_files_and_plots(tmp_path):
    drawn = draw("edit files")
    result, twin = (fit(drawn, k=2, algorithm="lca") for _ in range(2))
    for _, value in outputs(result, drawn.new):
        spoil(value)
    figures = [each.plot(ax=Figure().subplots()).figure for each in (result, twin)]
    assert len({FigureCanvasAgg(each).print_to_buffer()[0] for each in figures}) == 1
    loaded = [md.load(each.save(tmp_path / "result.mixdist")) for each in (result, twin)]
    assert_same(*(dict(outputs(each, drawn.new)) for each in loaded))


@pytest.mark.parametrize("pickled", [False, True])
def test_estimators(pickled):
    drawn = draw("edit estimators")
    (clusterer, table), (embedder, _) = (
        estimator(Clusterer, drawn, n_clusters=3, n_init=1),
        estimator(Embedder, drawn),
    )
    if pickled:
        clusterer, embedder = pickle.loads(pickle.dumps([clusterer, embedder]))
    rows = table[drawn.takes_part]

    def handed_out():
        yield from (clusterer.cluster_centers_, clusterer.predict(rows), clusterer.result_.labels)
        yield from (embedder.transform(rows), embedder.get_feature_names_out())

    expected = flat([*handed_out(), rows])
    spoil([*handed_out(), clusterer.labels_])
    assert flat([*handed_out(), rows]) == expected


@pytest.mark.parametrize("call", [md.list_measures, md.list_algorithms, md.datasets.names])
def test_listings(call):
    expected = flat(call())
    spoil(call())
    assert flat(call()) == expected
