"""Nothing here imports the plugin: mixdist must find it by its entry point."""

import numpy as np
import pandas as pd
import pytest

import mixdist as md


def test_it_is_listed():
    assert md.list_algorithms().loc["spectral", "package"] == "mixdist_spectral"


@pytest.mark.parametrize("measure", ["gower", "udm", "lin"])
def test_it_conforms(measure):
    md.testing.check_algorithm("spectral", measure)


@pytest.mark.parametrize("rows", [300, 1500])
def test_it_separates_rings_that_k_means_cannot(rows):
    rng = np.random.default_rng(0)
    ring, angle = np.arange(rows) % 2, np.linspace(0, 2 * np.pi, rows)
    radius = 1 + 2 * ring + rng.normal(scale=0.05, size=rows)
    table = pd.DataFrame({"x": radius * np.cos(angle), "y": radius * np.sin(angle)})

    assert md.fit(table, k=2, algorithm="spectral").score(ring)["ari"] == 1
    assert md.fit(table, k=2, algorithm="kpt").score(ring)["ari"] < 0.2


def test_a_bad_option_is_named():
    with pytest.raises(md.MixdistError, match="neighbors must be"):
        md.fit(md.datasets.load("zoo"), k=2, algorithm=md.algorithm("spectral", neighbors=0))
