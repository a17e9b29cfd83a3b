"""What is left out has no influence and leaves no trace."""

import dataclasses
import pickle
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mixdist as md
from mixdist.estimators import Clusterer, Embedder
from mixdist.report.summary import Summary
from tests.promises.outputs import RESAMPLING, assert_same, outputs
from tests.promises.tables import (
    FITS,
    MEASURES,
    SECRET,
    USED,
    WILD,
    compare,
    draw,
    draw_for,
    estimator,
    fit,
    on_dask,
)

RULES = ["skip", "level", "drop", "raise"]
# By design these stay: a left-out column's name, kind and weight, and counts of missing values.
STAYS = r"column_weights|columns/cells/gaps|augment/cells/private"


def without_mentions(notes):
    return [note for note in notes if not re.search("took no part|the weight 0", note)]


def reduced(value, drawn, name=""):
    """An output without the lines of rows and columns that took no part."""
    if isinstance(value, dict):
        return {key: reduced(each, drawn, key) for key, each in value.items()}
    if isinstance(value, Summary):
        document = value.document
        facts = [
            (fact, re.sub(", with .* missing values?", "", text)) for fact, text in document.facts
        ]
        sections = [each for each in document.sections if each.title != "Columns"]
        return [document.title, facts, sections, without_mentions(document.notes)]
    if dataclasses.is_dataclass(value):
        return reduced(vars(value), drawn)
    if name.endswith("notes"):
        return without_mentions(value)
    if name.endswith("columns"):
        return value.drop(index="private", errors="ignore")
    places = drawn.takes_part.cumsum() - 1  # these details are positions in the table
    if name in ("medoids", "representatives"):
        return places[value]
    if name == "layers":
        return value[drawn.takes_part].map(places.__getitem__)
    if name == "objects":
        return value.assign(position=places[value["position"]], parent=places[value["parent"]])
    if isinstance(value, pd.Series | pd.DataFrame) and value.index.equals(drawn.readable.index):
        return value[drawn.takes_part]
    return value


def assert_as_if_removed(call, drawn, skipped=RESAMPLING):
    """Returns the results with and without what takes no part."""
    tables = drawn, drawn.removed()
    results = [call(each) for each in tables]
    found, expected = (
        reduced(dict(outputs(result, each.new, skipped)), each)
        for result, each in zip(results, tables, strict=True)
    )
    assert_same(found, expected, but=STAYS)
    return results


def assert_labelled_as_new(labels, predict, drawn):
    rows = drawn.readable
    can = rows[USED].notna().all(axis=1).to_numpy() | (drawn.keywords["missing"] != "raise")
    others = ~drawn.takes_part[can]
    assert_same(labels[can][others].tolist(), predict(rows[can])[others].tolist())


def assert_no_trace(content):
    traces = [SECRET.encode(), b"987654.", b"987655.", b"987,65", b"9.877e"]
    traces += [np.array(WILD, order).tobytes() for order in ("<f8", ">f8")]
    assert not [trace for trace in traces if trace in content]


def saved(result, path):
    """The loaded result, from a file without a trace."""
    with zipfile.ZipFile(result.save(path)) as file:
        assert_no_trace(b"".join(map(file.read, file.namelist())))
    return md.load(path)


def check_fit(drawn, keywords, folder, skipped):
    results = assert_as_if_removed(lambda each: fit(each, **keywords), drawn, skipped)
    assert_labelled_as_new(results[0].labels, results[0].predict, drawn)
    loaded = [saved(result, folder / "result.mixdist") for result in results]
    kept = drawn.removed()
    assert_same(*(reduced(dict(outputs(each, kept.new)), kept) for each in loaded), but=STAYS)


@pytest.mark.parametrize("name", FITS)
def test_every_algorithm(name, tmp_path):
    check_fit(draw(name), FITS[name], tmp_path, () if name == "plugin" else RESAMPLING)


@pytest.mark.parametrize("missing", RULES)
def test_every_rule_for_missing_values(missing, tmp_path):
    drawn = draw(missing, missing)
    check_fit(drawn, {"k": 2, "algorithm": "kmd"}, tmp_path, RESAMPLING[:2])
    copies = drawn.weights if "freq_weights" in drawn.keywords else drawn.weights > 0
    gaps = md.learn(drawn.table, **drawn.keywords).columns["gaps"]
    assert_array_equal(gaps[USED], copies.astype(int) @ drawn.table[USED].isna())


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure(measure, tmp_path):
    drawn = draw_for(measure, "left out")
    tables = drawn, drawn.removed()
    learned, _ = assert_as_if_removed(
        lambda each: md.learn(each.table, measure=measure, **each.keywords), drawn
    )
    assert_no_trace(pickle.dumps(learned))

    found, expected = (md.dist(each.table, measure=measure, **each.keywords) for each in tables)
    own = found.index.isin(drawn.table.index[drawn.takes_part])
    assert_allclose(found.to_numpy()[np.ix_(own, own)], expected.to_numpy(), atol=1e-12)

    drawn = draw_for(measure, "left out", fits=True)
    found, expected = (fit(each, k=3, measure=measure) for each in (drawn, drawn.removed()))
    assert_same(
        [found.labels[drawn.takes_part], found.objective], [expected.labels, expected.objective]
    )
    assert_labelled_as_new(found.labels, found.predict, drawn)
    saved(found, tmp_path / "result.mixdist")


@pytest.mark.parametrize("missing", RULES)
def test_label_order_consistency(missing):
    def detail(each):
        ordinal = each.keywords["ordinal"] | {"class": ["u", "v", "w"]}
        keywords = each.keywords | {"ordinal": ordinal}
        return md.label_order_consistency(each.table, detail=True, **keywords)

    drawn = draw(f"order {missing}", missing)
    assert_same(detail(drawn), detail(drawn.removed()))


def test_compare():
    assert_as_if_removed(compare, draw("compare", "drop"))


@pytest.mark.parametrize("missing", RULES)
def test_estimators_and_their_pickles(missing):
    drawn = draw(f"estimators {missing}", missing)
    (model, table), (other, kept) = (
        estimator(Clusterer, each, n_clusters=3, n_init=1) for each in (drawn, drawn.removed())
    )
    rows = table[drawn.takes_part]
    assert_no_trace(pickle.dumps(model))
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert_same(
            [each.labels_[drawn.takes_part], each.cluster_centers_, each.predict(rows)],
            [other.labels_, other.cluster_centers_, other.predict(kept)],
        )
        assert each.score(table, sample_weight=drawn.weights) == pytest.approx(
            other.score(kept, sample_weight=drawn.weights[drawn.takes_part])
        )
    (model, _), (other, _) = (estimator(Embedder, each) for each in (drawn, drawn.removed()))
    assert_no_trace(pickle.dumps(model))
    assert_allclose(model.transform(rows), other.transform(kept), atol=1e-9)
    assert_array_equal(model.get_feature_names_out(), other.get_feature_names_out())


@pytest.mark.parametrize("missing", ["skip", "drop"])
def test_dask(missing, tmp_path):
    drawn = draw(f"dask {missing}", missing)
    result, expected = assert_as_if_removed(
        lambda each: fit(on_dask(each), k=3, algorithm="kms"),
        drawn,
        [*RESAMPLING, "labels", "augment"],
    )
    labels = result.labels.compute()
    assert_same(labels[drawn.takes_part], expected.labels.compute())
    assert_labelled_as_new(labels, result.predict, drawn)
    saved(result, tmp_path / "result.mixdist")


@pytest.mark.parametrize(
    "call",
    [lambda each: fit(each, k=[2, 3], algorithm="hclust"), compare],
    ids=["fit", "compare"],
)
def test_reports_and_their_plots(call, tmp_path):
    drawn = draw("report", "skip")
    keywords = {} if call is compare else {"runs": 0}
    pages = [
        call(each).report(tmp_path / "report.html", **keywords).read_text()
        for each in (drawn, drawn.removed())
    ]
    assert SECRET not in pages[0]
    found, expected = (re.findall(r"<svg.*?</svg>|<img.*?>", page, re.DOTALL) for page in pages)
    assert [one == other for one, other in zip(found, expected, strict=True)] == [True] * len(found)
    assert found
