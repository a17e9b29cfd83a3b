import html
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest

import mixdist as md
from mixdist.report import latex
from mixdist.report.formats import label


def columns_taken(line):
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in line)


def test_text_and_html_show_labels_as_typed(awkward, typed):
    summary = awkward.summary()
    page = summary._repr_html_()
    cells = {html.unescape(cell) for cell in re.findall(r"<t[dh][^>]*>([^<]*)<", page)}
    assert {*typed, "_$x$ <b>"} <= cells
    assert "<script" not in page
    assert "<b>" not in page
    assert "mathjax_ignore" in page
    assert all(each in summary.as_text() for each in typed)


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("50% & $5", r"50\% \& \$5"),
        ("<18", r"\textless{}18"),
        ("_other", r"\_other"),
        (r"\textbf{x}", r"\textbackslash{}textbf\{x\}"),
        ("~^#{}", r"\textasciitilde{}\textasciicircum{}\#\{\}"),
        ("[a]", "{[}a{]}"),
        ("1--2", "1-{}-2"),
        ("a\n\nb", r"a\textbackslash{}n\textbackslash{}nb"),
    ],
)
def test_latex_escapes(text, escaped):
    assert latex.escape(text) == escaped


def test_latex_tables_keep_their_shape(awkward, typed):
    source = awkward.summary().as_latex()
    assert all(latex.escape(each) in source for each in typed)
    tables = re.findall(r"\\begin\{tabular\}\{@\{\}([lr]+)@\{\}\}\n(.*?)\\end", source, re.DOTALL)
    assert len(tables) > 3  # the centers are too wide for one
    for alignment, body in tables:
        rows = [row for row in body.splitlines() if row.endswith("tabularnewline")]
        assert {len(re.split(r"(?<!\\)&", row)) for row in rows} == {len(alignment)}


def test_many_long_columns_and_clusters_stay_within_the_page():
    rng = np.random.default_rng(0)
    levels = [f"{'非常に長い回答' * 5}{end}" for end in "甲乙丙"]
    table = pd.DataFrame({f"{'question ' * 9}{j}": rng.choice(levels, 80) for j in range(200)})
    summary = md.fit(table, k=50, algorithm="kmd", n_init=1).summary()
    text = summary.as_text()
    assert max(map(columns_taken, text.splitlines())) <= 80
    assert "180 more columns and 40 smaller clusters" in text
    assert all(f"回答{end}" in text for end in "甲乙丙")
    assert levels[0] in summary.as_html()


def test_one_cluster_has_no_separation(survey):
    assert "separat" not in str(md.fit(survey, k=1).summary())


def test_times_and_bins_are_short():
    assert label(pd.Timedelta(hours=6, seconds=24.314316)) == "06:00:24"
    assert label(pd.Timedelta(milliseconds=5)).endswith(".005000")
    assert label(pd.Interval(0.1 + 0.2, 18.0, "both")) == "[0.3, 18]"
    assert label(pd.Interval(0.5, 18.0)) == "(0.5, 18.0]"


def test_distances_are_summarized():
    table = pd.DataFrame({"x": [-8, -3, 0, None], "y": [None, None, None, "a"]})
    document = md.dist(table, measure="gower").summary().document
    assert ("Rows", "4 (6 pairs, of which 3 share no column)") in document.facts
    assert document.sections[0].rows == [["", "0.375", "0.5", "0.625", "0.8125", "1", "0.6667"]]
