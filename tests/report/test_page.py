import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from matplotlib import pyplot

import mixdist as md
from mixdist.report.highlights import highlights, with_mean_texts


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.words, self.pictures = set(), [], [], {}
        self.source = path.read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.tags.add(tag)
        self.links += [attrs[name] for name in ("src", "href") if name in attrs]
        if tag == "img":
            picture = ElementTree.fromstring(base64.b64decode(attrs["src"].partition(",")[2]))
            self.pictures[attrs["alt"]] = set(picture.itertext())

    def handle_data(self, data):
        self.words.append(data)


def test_a_report_is_self_contained_and_leaves_no_trace(awkward, typed, tmp_path):
    with matplotlib.rc_context({"text.usetex": True}):
        before = dict(matplotlib.rcParams)
        path = awkward.report(str(tmp_path / "report.html"), runs=0)
        assert dict(matplotlib.rcParams) == before
    assert not pyplot.get_fignums()
    assert list(tmp_path.iterdir()) == [path]
    page = Page(path)
    assert not page.tags & {"script", "link", "iframe", "b"}
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert not re.search(r"url\(|@import|://", page.source)
    assert set(typed) <= set(page.words)
    assert set(typed) <= page.pictures["Cluster profiles"]
    assert len(page.pictures) == 5


def test_a_report_has_the_diagnostics_and_the_plots_that_apply(survey, tmp_path):
    table = survey[["pet", "age"]].rename(columns={"age": "年齢\x07"})
    result = md.fit(table, k=[2, 3], algorithm="hclust")
    page = Page(result.report(tmp_path / "report.html", runs=2))
    at = page.words.index("Bootstrap Jaccard")
    expected = result.diagnostics(runs=2).loc["jaccard", ["observed", "shuffled"]]
    assert page.words[at + 1 : at + 3] == [f"{value:.2f}" for value in expected]
    assert {"Dendrogram", "The objective for each k"} <= set(page.pictures)
    assert not any("Spacing" in title for title in page.pictures)
    assert r"年齢\x07" in page.pictures["Cluster profiles"]


def test_slow_diagnostics_are_left_out_with_a_word(tmp_path):
    @md.register_measure("apart", needs="rows")
    def apart(x, y):
        return float(abs(x["x"] - y["x"]))

    result = md.fit(pd.DataFrame({"x": [1, 2, 8, 9]}), k=2, measure="apart")
    page = Page(result.report(tmp_path / "report.html"))
    assert "pass runs=10" in page.source
    assert "Map of the rows" in page.pictures


def test_highlights_name_what_marks_a_cluster():
    table = pd.DataFrame({"pet": ["cat"] * 6 + ["dog"] * 2, "coin": ["x", "y"] * 4})
    result = md.fit(table, k=2, algorithm="hclust", column_weights={"pet": 3})
    profile = with_mean_texts(result.profile(), result._snapshot.predictor.schema)
    assert highlights(profile, {"pet": "pet"}).rows == [
        ["0", "pet", "cat", "100%", "75%", "+1.05"],
        ["1", "pet", "dog", "100%", "25%", "+2.09"],
    ]


def test_the_report_of_a_comparison(comparison, tmp_path):
    page = Page(comparison.report(tmp_path / "report.html"))
    assert any(word.startswith("Recommended") for word in page.words)
    assert len(page.pictures) == 5
    assert all({"hamming", "udm", "gower"} <= words for words in page.pictures.values())


@pytest.mark.parametrize(("name", "message"), [("", "is a folder"), ("a/b.html", "no folder")])
def test_a_path_that_cannot_be_written_is_refused(result, tmp_path, name, message):
    with pytest.raises(md.MixdistError, match=message):
        result.report(tmp_path / name)
