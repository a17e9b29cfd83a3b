"""Renew the README's summary and picture from its own example: `python -m tools.readme`."""

import io
import re
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

from tools.examples import execute

README = Path(__file__).parents[1] / "README.md"
PICTURE = README.parent / "docs" / "profile.png"

_EXAMPLE = re.compile(r"```python\n(.*?)```", re.S)
_SUMMARY = re.compile(r"(?<=```text\n).*?(?=\n```)", re.S)


def renewed(page: str) -> str:
    """The page with the top of the summary that its examples print. Their figure stays open."""
    plt.switch_backend("agg")
    printed = execute("".join(_EXAMPLE.findall(page)), README.name, {})
    top = printed.partition("\n\nColumns:\n")[0]
    return _SUMMARY.sub(lambda _: top, page, count=1)


if __name__ == "__main__":
    README.write_text(renewed(README.read_text("utf-8")), "utf-8")
    plt.savefig(drawn := io.BytesIO(), dpi=90)
    Image.open(drawn).convert("RGB").quantize(128).save(PICTURE, optimize=True)
