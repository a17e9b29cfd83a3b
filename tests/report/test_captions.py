import html
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import mixdist as md
from mixdist.report import latex
from mixdist.report.captions import abridged
from mixdist.report.lettering import width

STEM = "How much do you agree with the following statements about your stay? - "
ITEMS = ["The staff were kind", "The staff were quick", "$5-$9 <script> 50% _x", "It was clean"]
LABELS = {f"q{j}": STEM + item for j, item in enumerate(ITEMS)}
SCALE = ["Very dissatisfied", "Dissatisfied", "Neither satisfied nor dissatisfied", "Satisfied"]


def shortened(texts, room):
    return list(abridged(dict(enumerate(texts)), room).values())


def section(summary, title):
    return next(part for part in str(summary).split("\n\n") if part.startswith(title))


@pytest.fixture(scope="module")
def answers():
    rng = np.random.default_rng(0)
    group = rng.integers(4, size=200)
    codes = np.where(rng.random((4, 200)) < 0.8, group, rng.integers(4, size=(4, 200)))
    columns = [pd.Categorical.from_codes(each, SCALE, ordered=True) for each in codes]
    return pd.DataFrame(dict(zip(LABELS, columns, strict=True)))


@pytest.fixture(scope="module")
def labelled(answers):
    return md.fit(answers, k=3, variable_labels=LABELS, n_init=2)


@pytest.mark.parametrize("form", ["{} - {}", "{} [{}]", "{}: {}", "{} {}", "{1} - {0}"])
def test_the_item_of_a_matrix_question_survives(form):
    short = shortened([form.format(STEM[:-3], item) for item in ITEMS], 50)
    assert all(item in text for item, text in zip(ITEMS, short, strict=True))


def test_an_item_survives_between_a_shared_start_and_end():
    texts = [f"{STEM}{item} - Selected Choice, on a scale from one to five" for item in ITEMS]
    assert all(item in text for item, text in zip(ITEMS, shortened(texts, 60), strict=True))


def test_one_item_under_two_stems_keeps_what_differs_in_both():
    pairs = [(place, item) for place in ("hospital", "pharmacy") for item in ("Cost", "Waiting")]
    form = "Thinking about your most recent visit to the {} this year, how would you rate: {}"
    for (place, item), text in zip(
        pairs, shortened([form.format(*p) for p in pairs], 38), strict=True
    ):
        assert place in text
        assert item in text


@pytest.mark.parametrize("room", [8, 17, 29, 38, 80])
def test_shortened_texts_fit_and_stay_distinct(room):
    rng = np.random.default_rng(room)
    words = ["the ", "staff ", "- ", "? ", "[", "非常に長い", "x" * 30, "a_b", "\n", " "]
    texts = set()
    for _ in range(20):
        base = rng.choice(words, rng.integers(1, 40))
        for place in rng.integers(len(base), size=10):
            texts.add("".join([*base[:place], rng.choice(words), *base[place:]]))
    short = shortened(sorted(texts), room)
    assert len(set(short)) == len(texts)
    assert max(map(width, short)) <= room


@pytest.mark.parametrize("k", [2, 4, 6])
def test_names_that_are_questions_are_printed_once_in_80_columns(answers, k):
    summary = md.fit(answers.rename(columns=LABELS), k=k, algorithm="kmd", n_init=1).summary()
    assert max(map(len, str(summary).splitlines())) <= 80
    centers = section(summary, "Centers")
    assert centers.splitlines()[1].split() == list(map(str, range(k)))
    assert [centers.count(item) for item in ITEMS] == [1] * 4
    cells = [line for line in centers.splitlines()[2:] if line.startswith(" ")]
    assert set(" ".join(cells).split()) <= set(" ".join(SCALE).split())  # no word is cut


def test_short_names_stay_beside_their_cells(answers):
    result = md.fit(answers, k=2, algorithm="kmd", n_init=1)
    assert re.search(r"^q0  +ordinal +4 +0 +\d+%$", str(result.summary()), re.MULTILINE)
    assert "label" not in result.columns


def test_the_table_of_columns_leads_from_each_whole_label_to_its_name(labelled, answers):
    for summary in labelled.summary(), md.learn(answers, variable_labels=LABELS).summary():
        text = " ".join(str(summary).split())
        for name, label in LABELS.items():
            assert f"{label} {name} ordinal" in text
            assert f'{html.escape(label)}</th><td class="left">{name}<' in summary.as_html()
            assert latex.escape(label) in summary.as_latex()
        assert "<script" not in summary.as_html()


def test_frames_keep_the_names(labelled):
    assert labelled.columns["label"].to_dict() == LABELS
    assert list(labelled.centers) == list(labelled.details["relevant"].index) == list(LABELS)


def test_a_label_that_is_not_unique_is_followed_by_the_name(answers):
    texts = {"q0": "Other", "q1": "Other", "q2": "q3"}
    rows = md.learn(answers, variable_labels=texts).summary().document.sections[0].rows
    assert [row[0] for row in rows] == ["Other (q0)", "Other (q1)", "q3 (q2)", "q3"]


def test_facts_quote_shortened_labels_on_one_line(answers):
    rng = np.random.default_rng(1)
    noise = rng.integers(3, size=200)
    echo = np.where(rng.random(200) < 0.7, noise, 0)
    table = answers.assign(a=pd.Categorical(noise), b=pd.Categorical(echo))
    texts = LABELS | {"a": STEM + "It rained", "b": STEM + "I got wet"}
    summary = md.fit(table, k=4, variable_labels=texts).summary()
    facts = dict(summary.document.facts)
    for name in "Relevant", "Direct effects", "Alternative 0":
        assert "...It rained'" in facts[name]
        assert STEM not in facts[name]
    assert all(line.count("'") % 2 == 0 for line in section(summary, "Rows").splitlines())


def test_a_doubt_quotes_the_label():
    table = pd.DataFrame({"q0": np.repeat(["a", "b"], 100), "noise": np.tile(["a", "b"], 100)})
    options = {"column_weights": {"q0": 100}, "variable_labels": {"q0": "Kindness"}}
    result = md.fit(table, k=2, algorithm="kmd", **options)
    assert any("decided mainly by 'Kindness'" in note for note in result.notes)


@pytest.mark.parametrize("kind", ["profile", "items", "spacing", "levels"])
def test_plots_show_labels_as_typed_within_the_figure(labelled, kind):
    ax = labelled.plot(kind, **{"column": "q2"} if kind == "levels" else {})
    ax.figure.draw_without_rendering()
    shown = [each for each in ax.findobj(Text) if ITEMS[2] in each.get_text()]
    assert shown
    for each in shown:
        assert not each.get_parse_math()
        assert each.get_window_extent().x1 <= ax.figure.bbox.x1
    assert not any(re.search(r"\bq\d", each.get_text()) for each in ax.findobj(Text))


def test_a_loaded_result_shows_the_same(labelled, tmp_path):
    loaded = md.load(labelled.save(tmp_path / "fit.mixdist"))
    assert str(loaded.summary()) == str(labelled.summary())
    page = loaded.report(tmp_path / "fit.html").read_text(encoding="utf-8")
    highlights = page.partition("What distinguishes")[2].partition("</table>")[0]
    assert html.escape(LABELS["q2"]) in highlights
    assert "<script" not in page
