"""A quantity has one value wherever it appears."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mixdist as md
from mixdist.estimators import Clusterer, Embedder
from tests.promises.outputs import assert_same, outputs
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

RULES = ["skip", "level", "drop", "raise"]


def assert_shown(texts, values, places=3):
    """Numbers as a summary prints them."""
    shown = [float(text.replace(",", "").rstrip("%")) for text in texts]
    assert_allclose(shown, values, rtol=0, atol=0.5001 * 10**-places)


def own_rows(drawn):
    """The rows that take part, their weights as a result counts them, and their number."""
    weights = drawn.weights[drawn.takes_part]
    number = weights.sum() if "freq_weights" in drawn.keywords else len(weights)
    return drawn.removed().table, weights * number / weights.sum(), number


def check_labels(result, drawn, labels):
    """What follows from the labels of the rows that take part."""
    rows, weights, number = own_rows(drawn)
    assert_allclose(result.sizes, np.bincount(labels, weights, result.k))
    assert result.sizes.round(9).is_monotonic_decreasing
    if result.algorithm != "plugin":  # which gives labels alone, so the nearest medoid predicts
        assert_array_equal(result.predict(rows), labels)
    assert result.glance()["rows"].item() == number

    profile = result.profile()
    for line in profile[profile["column"].isin(["n1", "o0", "x0"])].itertuples():
        cells = rows[line.column]
        inside = weights * (labels == line.cluster) * cells.notna().to_numpy()
        if line.kind == "numeric":
            assert (inside * cells).sum() == pytest.approx(np.nan_to_num(line.mean) * line.count)
        elif line.level is not None:
            assert line.count == pytest.approx(inside[cells == line.level].sum())

    classes = pd.crosstab(rows["class"].to_numpy(), labels, weights, aggfunc="sum").fillna(0)
    shown = next(s for s in result.summary().document.sections if s.title.startswith("Known"))
    assert_shown(np.ravel([row[1:] for row in shown.rows]), classes.to_numpy().ravel(), 1)
    assert_same(result.score("class"), result.score())


def check_tables(result):
    """The summary, glance, tidy and criteria against each other and the attributes."""
    document, glance, tidy = result.summary().document, result.glance().iloc[0], result.tidy()
    facts = {fact: text.replace(", ", " ").split() for fact, text in document.facts}
    sections = {each.title: np.array(each.rows) for each in document.sections}
    shared = [name for name in glance.index if not callable(getattr(result, name, callable))]
    shared.remove("columns")  # there a number, and here a table
    assert_same(dict(glance[shared]), {name: getattr(result, name) for name in shared})
    assert_same(glance[["ca", "ari", "nmi"]].tolist(), result.score().tolist())
    assert_same(tidy[list(result.centers)], result.centers.reset_index(drop=True))
    assert_allclose(tidy["size"], result.sizes)
    assert tidy["share"] @ tidy["silhouette"] == pytest.approx(glance["silhouette"])
    assert glance["columns"] == result.columns["used"].sum()

    assert document.notes == result.notes
    counts = {"Rows": "rows", "Columns": "columns", "Clusters": "k", "Seed": "seed"}
    assert [int(facts[fact][0]) for fact in counts] == glance[list(counts.values())].tolist()
    if "log_likelihood" in glance:
        name = "BIC" if result.algorithm == "lca" else "ICL"
        shown = [facts["Log-likelihood"][0], facts[name][0]]
        assert_shown(shown, [-result.objective, glance[name.lower()]], 2)
        assert glance["log_likelihood"] == -result.objective
    else:
        objective = float(facts["Objective"][0].replace(",", ""))
        assert objective == pytest.approx(result.objective, 1e-5)
    assert_shown(facts["Silhouette"][:1], [glance["silhouette"]])
    assert_shown(facts["Ties"][:1], [100 * glance["tied"]], 1)
    assert_shown(facts["Agreement"][1:6:2], result.score())
    assert_shown(sections["Clusters"][:, 1], result.sizes, 1)
    assert_shown(sections["Clusters"][:, 2], 100 * tidy["share"], 1)
    assert_shown(sections["Clusters"][:, 3], tidy["silhouette"])
    shown, shares = {row[0]: row[-2] for row in sections["Columns"]}, result.separation()["share"]
    assert_shown([shown[name] for name in shares.index], 100 * shares, 0)
    if (criteria := result.criteria) is not None:
        line = criteria.loc[result.k]
        assert_allclose(line[["silhouette", "objective"]], [glance["silhouette"], result.objective])
        assert_shown([facts["Silhouette"][1].lstrip("(")], [line["silhouette_shuffled"]])
        if "log_likelihood" in criteria:
            names = ["log_likelihood", "parameters", "aic", "bic", "abic", "icl"]
            assert_shown(sections["Choice of k"][:, 1:7].ravel(), np.ravel(criteria[names]), 1)
            names += ["entropy", "smallest"]
            assert line[names].tolist() == glance[names].tolist()
        else:
            assert_shown(sections["Choice of k"][:, 1:6].ravel(), np.ravel(criteria.iloc[:, :5]))


def check_rows(result, drawn):
    """What is given for each row, against the labels and the means."""
    (_, weights, _), labels = own_rows(drawn), result.labels
    added = result.augment()[["cluster", "silhouette", "margin", "tied"]]
    margins, details = result.margins(), result.details
    assert_same(added, pd.concat([labels, result.silhouette(), margins.iloc[:, 1:]], axis=1))
    assert_array_equal(added[["silhouette", "margin"]].isna().T, [labels.isna()] * 2)
    assert not (margins["runner_up"] == labels).any()

    own, glance = added[drawn.takes_part], result.glance().iloc[0]
    assert np.average(own["tied"], weights=weights) == pytest.approx(glance["tied"])
    totals = np.bincount(own["cluster"].to_numpy(int), weights * own["silhouette"])
    assert_allclose(totals / result.sizes, result.tidy()["silhouette"], atol=1e-9)
    if "probabilities" in details:
        probabilities = details["probabilities"][labels.notna()]
        assert_array_equal(probabilities.idxmax(axis=1), labels.dropna())
    for name in {"medoids", "representatives"} & set(details):
        assert_array_equal(labels.iloc[details[name]], range(result.k))
    if "tree" in details:
        assert_same(details["tree"].cut(result.k)[drawn.takes_part], labels[drawn.takes_part])
    if "log_likelihood" in details:
        assert details["log_likelihood"] == -result.objective


@pytest.mark.parametrize("name", FITS)
def test_every_algorithm(name, tmp_path):
    drawn = draw(f"value {name}")
    result = fit(drawn, **FITS[name])
    check_labels(result, drawn, result.labels[drawn.takes_part].to_numpy(int))
    check_tables(result)
    check_rows(result, drawn)

    # A file has the rows that took part, and refuses what needs the table.
    loaded = md.load(result.save(tmp_path / "result.mixdist"))
    found = {
        name: value
        for name, value in outputs(loaded, drawn.new, ["labels", "details", "predict_proba"])
        if not (isinstance(value, str) and "needs the fitted table" in value)
    }
    expected = dict(outputs(result, drawn.new))
    assert_same(found, {name: expected[name] for name in found})
    assert {"summary", "tidy", "glance", "predict", "centers"} <= set(found)
    assert_same(loaded.labels, result.labels[drawn.takes_part])
    assert_same(loaded.score(drawn.table["class"]), result.score())


@pytest.mark.parametrize("name", ["default-chooses-k", "pam-chooses-k"])
def test_diagnostics_and_the_chosen_k(name):
    drawn = draw(f"diagnostics {name}")
    result = fit(drawn, **FITS[name])
    found, stability = result.diagnostics(1), result.stability(1)
    shown = dict(result.summary().document.facts)["Silhouette"].replace("(", "").split()
    assert_shown(shown[:2], found.loc["silhouette", ["observed", "shuffled"]])
    assert_allclose(found.loc["jaccard"].iloc[:2], stability[["jaccard", "shuffled"]].mean())
    assert_allclose(found.loc["prediction_strength"].iloc[:2], result.prediction_strength(1))
    given = fit(drawn, **FITS[name] | {"k": result.k})
    assert_same([result.labels, result.glance()], [given.labels, given.glance()])
    weights = {name: "w" for name in ("weights", "freq_weights") if name in drawn.keywords}
    evidence = result.evidence(drawn.removed().table, **weights)
    assert evidence == pytest.approx(result.criteria.loc[result.k, "evidence"])


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure(measure):
    drawn = draw_for(measure, "value", fits=True)
    if md.measure(measure).definition.keeps_constant:  # `learn` would count it, and `fit` not
        drawn.keywords["column_weights"]["constant"] = 0
    rows, weights, number = own_rows(drawn)
    keywords = drawn.keywords | {"measure": measure}
    learned, distances = md.learn(drawn.table, **keywords), md.dist(drawn.table, **keywords)
    result = fit(drawn, k=3, measure=measure, algorithm="pam")
    square = learned.pairwise(rows)
    own = distances.index.isin(drawn.table.index[drawn.takes_part])
    assert_allclose(distances.to_frame().loc[own, own], square, atol=1e-12)
    assert_allclose(result.learned.pairwise(rows), square)
    assert_allclose(np.asarray(distances), distances.to_numpy()[np.triu_indices(len(own), 1)])
    assert_same([distances.columns, distances.notes], [learned.columns, learned.notes])

    across = learned.pairwise(drawn.new, rows)
    assert_allclose(learned.neighbors(drawn.new, rows, 2)[0], np.sort(across)[:, :2])
    if measure != "jdm":  # which compares whole rows
        parts = learned.explain(drawn.new[:1], rows[:1])["contribution"]
        assert parts.sum() == pytest.approx(across[0, 0])
    labels = result.labels[drawn.takes_part].to_numpy(int)
    assert_array_equal(result.predict(rows), labels)
    assert_allclose(result.sizes, np.bincount(labels, weights))
    assert result.sizes.sum() == pytest.approx(number)


def test_compare():
    drawn = draw("value compare", "skip")
    comparison = compare(drawn)
    table, results = comparison.table, comparison.results
    for line, ((measure, algorithm, k), result) in enumerate(results.items()):
        alone = fit(drawn, measure=measure, algorithm=algorithm, k=k)
        assert_same(dict(outputs(result, drawn.new)), dict(outputs(alone, drawn.new)))
        assert_allclose(table.loc[line, ["ca", "ari", "nmi"]].tolist(), alone.score())
        agreements = [alone.score(other.labels)["ari"] for other in results.values()]
        assert_allclose(comparison.agreement.iloc[line], agreements)
    best = table[table["algorithm"] == "pam"].set_index("measure")["fit"].idxmax()
    assert comparison.recommendation["measure"].tolist() == [best]
    document = comparison.summary().document
    assert document.notes == comparison.notes
    shown = {row[0]: row for section in document.sections for row in section.rows}
    shown = np.array([shown[name] for name in table["measure"].fillna("(none)")])
    assert_shown(shown[:, [1, 3, 4, 5]].ravel(), np.ravel(table[["fit", "ca", "ari", "nmi"]]))
    assert_shown(shown[:, 2], table["stability"], 2)


def test_label_order_consistency():
    drawn = draw("value order", "skip")
    rows = drawn.removed().table.drop(columns="w")
    keywords = {"ordinal": drawn.keywords["ordinal"], "truth": np.arange(len(rows)) % 4}
    overall = md.label_order_consistency(rows, **keywords)
    detail = md.label_order_consistency(rows, detail=True, **keywords)
    assert np.average(detail["loc"], weights=detail["pairs"]) == pytest.approx(overall)
    distances = md.dist(rows, ordinal=keywords["ordinal"])
    assert md.label_order_consistency(distances, keywords["truth"]) == pytest.approx(overall)


@pytest.mark.parametrize("missing", RULES)
def test_estimators(missing):
    drawn = draw(f"value estimators {missing}", missing)
    model, table = estimator(Clusterer, drawn, n_clusters=3, n_init=1)
    result, rows = fit(drawn, k=3), table[drawn.takes_part]
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert_array_equal(each.labels_, result.labels.fillna(-1))
        assert_array_equal(each.predict(rows), each.labels_[drawn.takes_part])
        assert_same([each.cluster_centers_, each.result_.tidy()], [result.centers, result.tidy()])
        assert each.score(rows) == result.evidence(rows)
    expected = md.learn(drawn.table, **drawn.keywords).transform(rows)
    model = pickle.loads(pickle.dumps(estimator(Embedder, drawn)[0]))
    assert_allclose(model.transform(rows), expected)
    assert_array_equal(model.get_feature_names_out(), expected.columns)


@pytest.mark.parametrize(("missing", "name"), [("skip", "lca"), ("drop", "kmd")])
def test_dask(missing, name):
    drawn = draw(f"value dask {missing}", missing)
    result = fit(on_dask(drawn), **FITS[name] | {"k": [2, 3]})
    labels = result.labels.compute()
    check_labels(result, drawn, labels[drawn.takes_part].to_numpy(int))
    check_tables(result)
    assert_same(result.augment()["cluster"].compute(), labels)
