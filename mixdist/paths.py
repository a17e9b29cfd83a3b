"""Check the paths that users give for reports and saved results."""

import os
from pathlib import Path

from mixdist.errors import MixdistError

# The suffixes of known formats. Output under a wrong one would not open, and might overwrite data.
_FORMATS = (
    ".csv .tsv .txt .json .xls .xlsx .ods .parquet .feather .sav .dta .rds .rda .rdata .pkl "
    ".pickle .joblib .gz .html .htm .pdf .doc .docx .odt .rtf .pptx .tex .md .png .jpg .svg "
    ".mixdist"
)


def as_path(path: object, example: str) -> Path:
    """A path in which "~" stands for the home folder."""
    if not isinstance(path, str | os.PathLike):
        raise MixdistError(f"path must name a file, such as {example!r}, not {path!r}.")
    return Path(os.path.expanduser(path))


def report_path(path: object) -> Path:
    """Where to write a report, checked before any work is done."""
    file = _destination(path, "report.html")
    if _has_wrong_suffix(file, ".html", ".htm"):
        raise MixdistError(
            f"A report is an HTML file, and {file.name!r} would not open as one. Name it "
            f"{file.stem + '.html'!r}. For other formats, write tidy() or profile() with pandas."
        )
    return file


def result_path(path: object) -> Path:
    """Where to save a result, checked before any work is done."""
    file = _destination(path, "result.mixdist")
    if _has_wrong_suffix(file, ".mixdist"):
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


def _has_wrong_suffix(file: Path, *own: str) -> bool:
    return file.suffix.lower() in set(_FORMATS.split()) - set(own)
