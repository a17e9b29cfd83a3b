import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from scipy.spatial.distance import pdist

import mixdist as md
from mixdist.diagnostics import silhouette, suite
from mixdist.results.snapshot import Snapshot


def texts(ax):
    return [each.get_text() for each in ax.findobj(Text) if each.get_visible()]


def bars(ax, read):
    """Levels by bars."""
    return np.array([[read(bar) for bar in level] for level in ax.containers])


def shares(result, column):
    lines = result.profile().query("column == @column")
    by_cluster = lines["share"].to_numpy().reshape(result.k, -1)
    return np.vstack([by_cluster, lines["overall"][: by_cluster.shape[1]]]).T


@pytest.mark.parametrize("column", ["pet", "walks"])
def test_bars_are_as_wide_as_the_shares(result, column):
    ax = result.plot(columns=column)
    np.testing.assert_allclose(bars(ax, lambda bar: bar.get_width()), shares(result, column))


def test_ordinal_bars_diverge_from_the_middle_of_the_declared_scale(result):
    middles = bars(result.plot(columns="walks"), lambda bar: bar.get_center()[0])
    np.testing.assert_allclose(middles[1], 0, atol=1e-12)  # "sometimes", as "never" is not drawn


def test_means_are_in_the_users_units(result, survey):
    shown = texts(result.plot(columns=["age", "joined"]))
    assert f"{np.average(survey['age'], weights=np.tile([1, 2, 3], 20)):.4g}" in shown
    assert any(text.startswith("2020-01-01 (-") for text in shown)


def test_a_small_axes_gets_the_most_separating_columns(result, survey):
    _, ax = pyplot.subplots(figsize=(6, 3.5))
    assert result.plot(ax=ax) is ax
    order = result.separation()["share"].sort_values(ascending=False, kind="stable").index
    assert [text for text in texts(ax) if text in survey] == list(order[:2])
    assert len(pyplot.get_fignums()) == 1


@pytest.mark.parametrize("ordered", [False, True])
def test_many_levels_are_pooled_without_loss(ordered):
    table = pd.DataFrame({"a": pd.Categorical(np.arange(100) // 2, ordered=ordered)})
    widths = bars(md.fit(table, k=2, algorithm="kmd").plot(), lambda bar: bar.get_width())
    assert len(widths) == 10
    np.testing.assert_allclose(widths.sum(axis=0), 1)


@pytest.mark.parametrize("kind", ["profile", "levels", "spacing"])
def test_labels_are_drawn_as_typed(awkward, typed, kind):
    before = dict(matplotlib.rcParams)
    ax = awkward.plot(kind, **{"columns": awkward.columns.index} if kind == "profile" else {})
    ax.figure.draw_without_rendering()  # raises if the column named like bad maths is parsed
    assert set(typed) <= set(texts(ax))
    assert not any(each.get_parse_math() for each in ax.findobj(Text) if "$" in each.get_text())
    assert dict(matplotlib.rcParams) == before


def test_silhouettes_are_as_thick_as_the_weights(result):
    widths = result.silhouette()
    for cluster, patch in enumerate(result.plot("silhouette").patches):
        values, edges, _ = patch.get_data()
        np.testing.assert_allclose(values, np.sort(widths[result.labels == cluster])[::-1])
        assert np.ptp(edges) == pytest.approx(result.sizes[cluster])
    assert cluster == 2


def test_silhouettes_of_a_sample_average_to_the_means_shown(survey, monkeypatch):
    monkeypatch.setattr(silhouette, "SILHOUETTE_ROWS", 10)
    monkeypatch.setattr(suite, "RESAMPLED_ROWS", 25)
    result = md.fit(survey, k=3, algorithm="pam")
    drawn = [patch.get_data() for patch in result.plot("silhouette").patches]
    assert sum(len(each.values) for each in drawn) <= 25
    means = [np.average(each.values, weights=np.abs(np.diff(each.edges))) for each in drawn]
    np.testing.assert_allclose(means, result.tidy()["silhouette"])


def test_a_map_of_a_plane_keeps_its_distances():
    table = pd.DataFrame(np.random.default_rng(0).random((30, 2)))
    result = md.fit(table, k=2, algorithm="pam", measure="heom", weights=np.arange(1, 31))
    ax = result.plot("map")
    points = np.vstack([each.get_offsets() for each in ax.collections])
    np.testing.assert_allclose(np.sort(pdist(points)), np.sort(md.dist(table, measure="heom")))
    assert "show 100% of" in " ".join(texts(ax)).replace("\n", " ")


def test_samples_say_so_and_keep_a_tiny_cluster():
    values = np.append(np.random.default_rng(0).random(6000), [50, 51])
    result = md.fit(pd.DataFrame({"x": values}), k=2, algorithm="kms", measure="heom", n_init=2)
    assert result.sizes.tolist() == [6000, 2]
    ax = result.plot("map")
    assert len(ax.collections[1].get_offsets()) == 2
    assert "a sample of" in " ".join(texts(ax))
    assert "sample" in " ".join(texts(result.plot("silhouette")))


def test_the_deciding_criterion_is_drawn_beside_its_baseline(survey, monkeypatch):
    criteria = {"gap": [1, 3], "gap_shuffled": [0.5, 0.7], "objective": [9, 8], "other": [4, 5]}
    monkeypatch.setattr(Snapshot, "criteria", pd.DataFrame(criteria, [2, 3]))
    result = md.fit(survey, k=3, n_init=1)
    observed, shuffled, chosen = result.plot("k").lines
    assert (list(observed.get_ydata()), list(shuffled.get_ydata())) == ([1, 3], [0.5, 0.7])
    assert chosen.get_xdata()[0] == 3
    assert list(result.plot("k", criterion="objective").lines[0].get_ydata()) == [9, 8]


def test_levels_and_spacing_are_those_learnt(result):
    table = result.learned.levels("walks")
    ax = result.learned.plot(column="walks")
    np.testing.assert_allclose(ax.images[0].get_array(), table)
    assert [tick.get_text() for tick in ax.get_yticklabels()] == list(table.index)
    steps = np.diff(result.plot("spacing").lines[1].get_xdata())
    np.testing.assert_allclose(steps, np.diag(table, 1) / np.diag(table, 1).sum())


def test_the_dendrogram_has_the_merges_and_the_rows(survey):
    table = survey[::4].rename(index="row {}".format)
    result = md.fit(table, k=3, algorithm="hclust")
    ax = result.plot("dendrogram")
    heights = [segment[-1, 0] for segment in ax.collections[0].get_segments()]
    np.testing.assert_allclose(heights[::2], result.details["linkage"][:, 2])
    in_order = result.labels[[tick.get_text() for tick in ax.get_yticklabels()]]
    assert len(in_order) == 15
    assert np.count_nonzero(np.diff(in_order)) == 2


def test_layers_have_their_groups(survey):
    result = md.fit(survey, k=3, algorithm="mic2mac")
    dividers = result.plot("layers").collections[1::2]
    counts = [len(each.get_segments()) + 1 for each in dividers]
    assert counts == result.details["layers"].nunique().tolist()


def test_a_comparison_is_drawn_from_its_tables(comparison):
    table = comparison.table.set_index("measure")
    for score, line in [("ari", 1), ("fit", 0)]:
        ax = comparison.plot(score=None if score == "ari" else score)
        names = [tick.get_text() for tick in ax.get_yticklabels()]
        assert list(ax.lines[line].get_xdata()) == sorted(table[score], reverse=True)
        assert list(ax.lines[line].get_xdata()) == table.loc[names, score].tolist()
    for kind in ("agreement", "correlation"):
        image = comparison.plot(kind).images[0]
        np.testing.assert_allclose(image.get_array(), getattr(comparison, kind))


def test_scores_for_several_k_are_a_heat_map(survey):
    compared = md.compare(survey, k=[2, 3], algorithms=["ecc"], n_init=1)
    np.testing.assert_allclose(compared.plot().images[0].get_array(), [compared.table["fit"]])
    with pytest.raises(md.MixdistError, match=r"are 'scores', 'agreement'\."):
        compared.plot("correlation")


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("dendrogram", {}, r"hclust.*are 'profile', 'silhouette', 'map', 'levels', 'spacing'\."),
        ("k", {}, "only one k"),
        ("profiles", {}, "Did you mean 'profile'"),
        ("profile", {"columns": ["walk"]}, "Did you mean 'walks'"),
        ("profile", {"columns": []}, "No column was given"),
        ("profile", {"clusters": [3]}, "no cluster 3"),
        ("map", {"column": "pet"}, "does not take column="),
        ("spacing", {"column": "pet"}, "no ordered column 'pet'"),
        ("map", {"ax": [1]}, "one matplotlib Axes"),
    ],
)
def test_a_refusal_gives_the_remedy_and_opens_no_figure(result, kind, options, message):
    with pytest.raises(md.MixdistError, match=message):
        result.plot(kind, **options)
    assert not pyplot.get_fignums()


def test_without_a_measure_nothing_was_learned(survey):
    result = md.fit(survey, k=2, algorithm="ecc", n_init=1)
    assert result.learned is None
    with pytest.raises(md.MixdistError, match="the algorithm used no measure"):
        result.plot("levels")


def test_importing_the_package_does_not_import_matplotlib():
    code = "import sys, mixdist; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
