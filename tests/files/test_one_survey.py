"""One survey gives the same clusters in every form in which it can arrive."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

import mixdist as md

AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
REGIONS = ["North", "East", "South", "West"]
DRINKS = np.array(["beer", "milk", "tea", "wine"])
ITEMS = [f"q{number}" for number in range(1, 7)]
ROWS = 400


@pytest.fixture(scope="module")
def parts():
    """Three overlapping groups, so that a misread column would change some labels."""
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=ROWS)
    means = np.array([[2, 2, 2, 4, 4, 4], [4, 4, 4, 2, 2, 3], [3, 4, 2, 4, 2, 2]])[group]
    answers = np.clip(np.round(rng.normal(means, 1.2)), 1, 5).astype(int)
    codes = pd.DataFrame(np.where(rng.random(answers.shape) < 0.05, 99, answers), columns=ITEMS)
    codes["region"] = 1 + (group + rng.integers(2, size=ROWS)) % 4
    codes["age"] = rng.integers(18, 70, ROWS) + 15 * group
    ticks = rng.random((ROWS, 4)) < np.where(group[:, None] == [0, 1, 2, 0], 0.7, 0.3)
    return codes.assign(drinks=[";".join(DRINKS[row]) for row in ticks]), ticks


LABELS = dict.fromkeys(ITEMS, dict(enumerate(AGREE, 1)) | {99: "Don't know"})
LABELS["region"] = dict(enumerate(REGIONS, 1))


def in_words(codes):
    return codes.assign(**{name: codes[name].map(labels) for name, labels in LABELS.items()})


def write_qualtrics(codes, path):
    times = pd.date_range("2024-05-01", periods=ROWS, freq="37min")
    records = {"StartDate": times, "Progress": 100, "Duration (in seconds)": 60 + codes.index % 97}
    records |= {"RecordedDate": times, "ResponseId": [f"R_{row}" for row in range(ROWS)]}
    table = pd.concat([pd.DataFrame(records), in_words(codes)], axis=1).astype(str)
    headers = [[f"Text of {n}" for n in table], [f'{{"ImportId":"{n}"}}' for n in table]]
    pd.concat([pd.DataFrame(headers, columns=table.columns), table]).to_csv(path, index=False)


FORMS = {
    "words.csv": lambda codes, path: in_words(codes).to_csv(path, index=False),
    "codes.csv": lambda codes, path: codes.to_csv(path, index=False),
    "qualtrics.csv": write_qualtrics,
    "words.xlsx": lambda codes, path: in_words(codes).to_excel(path, index=False),
    "labels.sav": lambda codes, path: pyreadstat.write_sav(
        codes, path, variable_value_labels=LABELS, missing_ranges={name: [99] for name in ITEMS}
    ),
    "labels.dta": lambda codes, path: codes.to_stata(path, write_index=False, value_labels=LABELS),
}
DECLARED = {"ordinal": ITEMS, "nominal": "region", "missing_values": dict.fromkeys(ITEMS, 99)}


@pytest.mark.parametrize("algorithm", ["auto", "kpt"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clusters_of_the_clean_table(parts, form, algorithm, tmp_path):
    codes, ticks = parts
    clean = codes.drop(columns="drinks").assign(**dict(zip(DRINKS, ticks.T, strict=True)))
    clean[ITEMS] = clean[ITEMS].mask(clean[ITEMS] == 99)
    expected = md.fit(clean, k=3, algorithm=algorithm, ordinal=ITEMS, nominal="region")

    FORMS[form](codes, tmp_path / form)
    keywords = DECLARED if form == "codes.csv" else {}
    result = md.fit(md.read(tmp_path / form), k=3, algorithm=algorithm, **keywords)
    assert_array_equal(result.labels, expected.labels)
    assert result.objective == pytest.approx(expected.objective)
