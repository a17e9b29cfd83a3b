"""The README and the map of the code. The manual's examples run in `make docs`."""

import re

import matplotlib.pyplot as plt
import pytest

import mixdist as md
from tools.examples import with_output
from tools.readme import README, renewed

PAGE = README.read_text("utf-8")


def test_the_readme_shows_what_its_example_prints():
    try:
        assert renewed(PAGE) == PAGE, "Run `make readme`."
    finally:
        plt.close("all")


def test_the_readme_links_to_every_page_and_to_nothing_missing():
    linked = {README.parent / target for target in re.findall(r"\]\(([^):#]+)\)", PAGE)}
    pages = {*README.parent.glob("docs/*.md"), *README.parent.glob("vignettes/*.md")}
    assert not pages - linked
    assert all(path.exists() for path in linked)


def test_the_architecture_page_names_only_files_that_exist():
    root = README.parent
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", (root / "docs/architecture.md").read_text("utf-8"))
    assert len(paths) > 50
    assert [p for p in paths if not ((root / "mixdist" / p).exists() or (root / p).exists())] == []


def test_output_is_shown_and_checks_are_not():
    page = "```python\nx = 6\nx * 7\n```\n<!-- check\nassert x == 6\n-->\n"
    shown = with_output(page, "page.md", str)
    assert "42" in shown
    assert "assert" not in shown
    with pytest.raises(AssertionError):
        with_output(page.replace("== 6", "== 5"), "page.md", str)


@pytest.mark.parametrize(
    ("name", "phrases"),
    [("mic2mac", ["density 0", "never updated"]), ("lca", ["`icl`", "entropy", "mclust"])],
)
def test_a_method_says_where_it_departs_from_its_source(name, phrases):
    text = " ".join(md.algorithm(name).definition.function.__doc__.split())
    assert all(phrase in text for phrase in phrases)
