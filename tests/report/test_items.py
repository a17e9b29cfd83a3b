"""The plot of item probabilities."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.stats.proportion import proportion_confint

import mixdist as md
from tests.algorithms.tables import planted


def names(ax):
    return [each.get_text() for each in ax.get_yticklabels()]


def test_one_class_shows_proportions_with_wilsons_intervals():
    table = pd.DataFrame({"pet": ["cat"] * 5 + ["dog"] * 15 + ["hen"] * 30, "old": [0, 1] * 25})
    ax = md.fit(table, k=1, algorithm="lca", nominal="old").plot("items")
    counts = np.array([5, 15, 30, 25])
    assert names(ax) == ["pet: cat", "pet: dog", "pet: hen", "old: 1"]
    assert_allclose(ax.lines[0].get_xdata(), counts / 50)
    ends = np.array(ax.collections[0].get_segments())[:, :, 0].T
    assert_allclose(ends, proportion_confint(counts, 50, method="wilson"), atol=5e-3)


def test_a_loaded_result_draws_chosen_columns_and_clusters(tmp_path):
    result = md.fit(planted(), k=3, algorithm="lca")
    loaded = md.load(result.save(tmp_path / "fit.mixdist"))
    (line,) = loaded.plot("items", columns="o0", clusters=[2]).lines
    assert_allclose(line.get_xdata(), result.details["classes"].xs("o0")[2])
    assert "Item probabilities" in loaded.report(tmp_path / "report.html").read_text()
    with pytest.raises(md.MixdistError, match="no categorical column 'x0'"):
        loaded.plot("items", columns="x0")


def test_a_file_without_errors_has_no_intervals():
    ax = md.load(Path(__file__).parents[1] / "saving/version_1/lca.mixdist").plot("items")
    assert "region: 50% & $5" in names(ax)
    assert not any(each.get_parse_math() for each in ax.get_yticklabels())
    assert "none in this file" in ax.texts[0].get_text()


def test_many_items_are_cut_to_a_page():
    ax = md.fit(planted(100, 30, 0, 0), k=2, algorithm="lca", n_init=1).plot("items")
    assert ax.figure.get_figheight() <= 10
    assert "of 30 items" in ax.texts[0].get_text().replace("\n", " ")


@pytest.mark.parametrize(("algorithm", "reason"), [("kms", "latent class"), ("lca", "categorical")])
def test_it_says_why_it_does_not_apply(algorithm, reason):
    with pytest.raises(md.MixdistError, match=f"Cannot plot 'items'.*{reason}"):
        md.fit(planted(50, 0, 0, 2), k=2, algorithm=algorithm).plot("items")
