import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import mixdist as md

matplotlib.use("Agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="session")
def typed():
    """Labels that HTML, LaTeX or matplotlib would read as markup."""
    return ["<18", "a & b", "50% & $5", "$5-$9", "_other", "<script>", r"\textbf{x}", "~^#{}"]


@pytest.fixture(scope="session")
def awkward(typed):
    """Each of the labels is a cluster's center."""
    codes = np.repeat(np.arange(8), np.arange(12, 4, -1))
    table = pd.DataFrame(
        {
            "_$x$ <b>": pd.Categorical.from_codes(codes, typed),
            r"$\bad{$": pd.Categorical.from_codes(codes, typed, ordered=True),
        }
    )
    return md.fit(table, k=8, algorithm="pam", measure="udm", n_init=1)


@pytest.fixture(scope="session")
def survey():
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1, 2], [30, 20, 10])
    scale = ["never", "rarely", "sometimes", "often", "always"]  # nobody says "never"
    return pd.DataFrame(
        {
            "noise": rng.choice(["x", "y"], 60),
            "pet": np.where(rng.random(60) < 0.2, "fish", np.array(["cat", "dog", "hen"])[group]),
            "walks": pd.Categorical.from_codes(1 + group + rng.integers(2, size=60), scale, True),
            "age": 30 + 15 * group + rng.normal(0, 4, 60),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(100 * group, "D"),
        }
    )


@pytest.fixture(scope="session")
def result(survey):
    weights = np.tile([1, 2, 3], 20)
    return md.fit(survey, k=3, algorithm="kms", measure="udm", weights=weights, n_init=2)


@pytest.fixture(scope="session")
def comparison(survey):
    measures = ["hamming", "udm", "gower"]
    return md.compare(survey, truth="pet", k=2, measures=measures, runs=2, n_init=1)
