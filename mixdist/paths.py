"""The files that users name."""

import os
from pathlib import Path

from mixdist.errors import MixdistError

_HTML = (".html", ".htm", "")
# Other programs' formats. A saved result would not open in them, and might replace the user's data.
_FOREIGN = (
    ".csv .tsv .txt .json .xls .xlsx .ods .parquet .feather .sav .dta .rds .rdata .pkl .pickle "
    ".joblib .html .htm .pdf .doc .docx .tex .md .png .svg"
)


def as_path(path: object, example: str) -> Path:
    """A path in which "~" stands for the home folder."""
    if not isinstance(path, str | os.PathLike):
        raise MixdistError(f"path must name a file, such as {example!r}, not {path!r}.")
    return Path(os.path.expanduser(path))


def report_path(path: object) -> Path:
    """Where to write a report, checked before any work is done."""
    file = _destination(path, "report.html")
    if file.suffix.lower() not in _HTML:
        raise MixdistError(
            f"A report is an HTML file, and {file.name!r} would not open as one. Name it "
            f"{file.stem + '.html'!r}. For other formats, write tidy() or profile() with pandas."
        )
    return file


def result_path(path: object) -> Path:
    """Where to save a result, checked before any work is done."""
    file = _destination(path, "result.mixdist")
    if file.suffix.lower() in _FOREIGN.split():
        raise MixdistError(
            f"A result is saved in mixdist's own format, and not as {file.suffix}. Name it "
            f"{file.stem + '.mixdist'!r}. For a table, write augment() or tidy() with pandas."
        )
    return file


def _destination(path: object, example: str) -> Path:
    file = as_path(path, example)
    if file.is_dir():
        raise MixdistError(f"{str(file)!r} is a folder. Name a file, such as {example!r}.")
    if not file.parent.is_dir():
        raise MixdistError(f"There is no folder {str(file.parent)!r}. Create it.")
    return file
