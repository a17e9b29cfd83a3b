"""The site. Its source is the repository's root, so links between files work in both."""

import sys
from itertools import count
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT))  # for tools; mixdist is the installed one

from mixdist import __version__  # noqa: E402
from tools import catalogue, examples  # noqa: E402

project, release = "mixdist", __version__
root_doc = "docs/index"
include_patterns = ["docs/*.md", "vignettes/*.md", "data/README.md", "CHANGELOG.md"]
exclude_patterns = [".*", "build"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

default_role = "literal"
highlight_language = "text"
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_custom_sections = [("Attributes", "params_style")]  # so that names can share an entry
napoleon_use_param = napoleon_use_rtype = False

html_theme = "furo"
html_title = f"mixdist {release}"
html_static_path = html_css_files = ["site.css"]
html_show_copyright = html_copy_source = False


def _expand(app, name, source):
    numbers = count(1)

    def keep(figure):
        path = Path("build", "figures", f"{Path(name).name}-{next(numbers)}.png")
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(ROOT / path, dpi=120)
        return f"![The plot that the code above draws](/{path.as_posix()})"

    page = examples.with_output(source[0], str(app.env.doc2path(name)), keep)
    for mark, write in {"measures": catalogue.measures, "algorithms": catalogue.algorithms}.items():
        if (comment := f"<!-- registry: {mark} -->") in page:
            page = page.replace(comment, write())
    source[0] = page


def _add_entrance(app, _error):
    forward = f'<!doctype html><meta http-equiv="refresh" content="0; url={root_doc}.html">'
    Path(app.outdir, "index.html").write_text(forward)


def setup(app):
    app.connect("source-read", _expand)
    app.connect("build-finished", _add_entrance)
