"""The bundled data sets, against the facts published with them."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from statsmodels.datasets import anes96

from mixdist import datasets
from mixdist.errors import MixdistError

ROOT = Path(__file__).parent.parent

# Rows; then ordinal, nominal and numeric columns; then gaps.
SHAPES = {
    "anes96": (944, 6, 0, 3, 0),
    "dermatology": (358, 32, 1, 1, 0),
    "hayes_roth": (132, 2, 2, 0, 0),
    "lenses": (24, 1, 3, 0, 0),
    "mammographic_mass": (830, 2, 2, 1, 0),
    "nursery": (12960, 7, 1, 0, 0),
    "tictactoe": (958, 0, 9, 0, 0),
    "voting": (435, 0, 16, 0, 392),
    "zoo": (101, 1, 15, 0, 0),
}

# For dermatology and mammographic_mass, these count the complete rows.
CLASSES = {
    "anes96": {"Clinton": 551, "Dole": 393},
    "dermatology": {
        "psoriasis": 111,
        "seborrheic_dermatitis": 60,
        "lichen_planus": 71,
        "pityriasis_rosea": 48,
        "chronic_dermatitis": 48,
        "pityriasis_rubra_pilaris": 20,
    },
    "hayes_roth": {1: 51, 2: 51, 3: 30},
    "lenses": {"hard": 4, "soft": 5, "none": 15},
    "mammographic_mass": {"benign": 427, "malignant": 403},
    "nursery": {
        "not_recom": 4320,
        "recommend": 2,
        "very_recom": 328,
        "priority": 4266,
        "spec_prior": 4044,
    },
    "tictactoe": {"positive": 626, "negative": 332},
    "voting": {"democrat": 267, "republican": 168},
    "zoo": {
        "mammal": 41,
        "bird": 20,
        "reptile": 5,
        "fish": 13,
        "amphibian": 4,
        "insect": 8,
        "invertebrate": 10,
    },
}


def kind(dtype):
    if isinstance(dtype, pd.CategoricalDtype):
        return "ordinal" if dtype.ordered else "nominal"
    return str(dtype)


def test_names_are_a_sorted_list():
    assert datasets.names() == sorted(SHAPES)


@pytest.mark.parametrize("name", SHAPES)
def test_rows_kinds_and_gaps(name):
    rows, ordinal, nominal, numeric, gaps = SHAPES[name]
    table = datasets.load(name)

    kinds = sorted(kind(dtype) for dtype in table.dtypes)
    assert kinds == ["int64"] * numeric + ["nominal"] * nominal + ["ordinal"] * ordinal
    assert table.index.equals(pd.RangeIndex(rows))
    assert table.isna().sum().sum() == gaps


@pytest.mark.parametrize("name", SHAPES)
def test_truth_adds_the_class_last(name):
    table = datasets.load(name, truth=True)

    assert table.columns[-1] == "class"
    assert table["class"].value_counts(dropna=False).to_dict() == CLASSES[name]
    pd.testing.assert_frame_equal(table.iloc[:, :-1], datasets.load(name))


@pytest.mark.parametrize(
    ("name", "column", "levels"),
    [
        ("dermatology", "eosinophils_in_the_infiltrate", [0, 1, 2, 3]),  # No patient has a 3.
        ("mammographic_mass", "density", ["fat_containing", "low", "iso", "high"]),
        ("nursery", "children", ["1", "2", "3", "more"]),
        ("nursery", "health", ["recommended", "priority", "not_recom"]),
        ("zoo", "legs", [0, 2, 4, 5, 6, 8]),
    ],
)
def test_ordinal_levels_follow_the_scale(name, column, levels):
    assert list(datasets.load(name)[column].cat.categories) == levels


def test_voting_has_its_gaps_in_the_right_columns():
    gaps = datasets.load("voting").isna()

    assert gaps.sum().tolist() == [12, 48, 11, 11, 15, 11, 14, 15, 22, 7, 21, 31, 25, 17, 28, 104]
    assert (~gaps.any(axis=1)).sum() == 232


@pytest.mark.parametrize("name", ["lenses", "nursery", "tictactoe"])
def test_enumerated_sets_repeat_no_row(name):
    assert not datasets.load(name).duplicated().any()


def test_labels_mean_what_they_say():
    zoo = datasets.load("zoo", truth=True)
    assert (zoo["milk"] == "yes").equals(zoo["class"] == "mammal")
    assert (zoo["feathers"] == "yes").equals(zoo["class"] == "bird")

    masses = datasets.load("mammographic_mass", truth=True)
    assert masses["density"].mode().tolist() == ["low"]
    malignant = masses["class"] == "malignant"
    assert malignant.groupby(masses["shape"], observed=True).mean().idxmax() == "irregular"
    assert malignant.groupby(masses["margin"], observed=True).mean().idxmin() == "circumscribed"


def test_anes96_is_the_statsmodels_survey_with_labels():
    table = datasets.load("anes96", truth=True).rename(columns={"class": "vote"})
    survey = anes96.load_pandas().data.drop(columns="logpopul")

    assert list(table) == list(survey)
    for name, column in table.items():
        values = column.cat.codes + survey[name].min() if column.dtype == "category" else column
        assert (values == survey[name]).all(), name
    assert set(table["PID"][survey["PID"] == 0]) == {"Strong Democrat"}
    assert set(table["income"][survey["income"] == 15]) == {"$25,000-$29,999"}


@pytest.mark.parametrize("name", ["anes96", "mammographic_mass"])
def test_loads_are_independent(name):
    changed = datasets.load(name)
    original = changed.copy(deep=True)
    changed.loc[:, "age"] = -1
    del changed[changed.columns[0]]

    pd.testing.assert_frame_equal(datasets.load(name), original)


def test_a_name_may_be_in_any_letter_case():
    pd.testing.assert_frame_equal(datasets.load("Hayes_ROTH"), datasets.load("hayes_roth"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nursary", r"no data set named 'nursary'\. Did you mean 'nursery'\?"),
        ("iris", r"Choose from 'anes96', .*'zoo'\."),
        (None, "no data set named None"),
    ],
)
def test_an_unknown_name_is_refused(name, message):
    with pytest.raises(MixdistError, match=message):
        datasets.load(name)


def test_an_installed_package_finds_its_data_without_statsmodels(tmp_path):
    shutil.copytree(ROOT / "mixdist", tmp_path / "mixdist")
    shutil.copytree(ROOT / "data", tmp_path / "mixdist" / "data")
    script = (
        "import sys; from mixdist import datasets; "
        "print(len(datasets.load('zoo')), 'statsmodels' in sys.modules, datasets.__file__)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)

    assert printed.strip() == f"101 False {tmp_path.resolve() / 'mixdist' / 'datasets.py'}"
