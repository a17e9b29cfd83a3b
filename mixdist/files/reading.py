"""`read`: choose a file's reader by its suffix, and explain its failures."""

import os
from typing import Any

import pandas as pd

from mixdist.errors import MixdistError
from mixdist.files.labelled import read_spss, read_stata
from mixdist.files.sheets import read_excel, read_text
from mixdist.paths import as_path

_READERS: dict[str, Any] = {
    ".csv": read_text,
    ".tsv": read_text,
    ".txt": read_text,
    ".xlsx": read_excel,
    ".parquet": pd.read_parquet,
    ".sav": read_spss,
    ".dta": read_stata,
}


def read(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """Read a data file into a DataFrame whose dtypes carry the columns' kinds.

    The formats are .csv, .tsv, .txt, .xlsx, .parquet, .sav (SPSS) and .dta (Stata). They need the
    extra `files`. Value labels become Categoricals, and the header rows of Qualtrics and
    SurveyMonkey become names and question texts, which are in `df.attrs["variable_labels"]`.

    `options` go to `pandas.read_csv`, `read_excel` or `read_parquet`, or to `pyreadstat.read_sav`
    or `read_dta`, and override mixdist's choices.
    """
    file = as_path(path, "survey.csv")
    if not file.is_file():
        raise MixdistError(f"There is no file {str(file)!r}. Check its name and its folder.")
    if (suffix := file.suffix.lower()) not in _READERS:
        raise MixdistError(
            f"{file.name!r} is not in a format that md.read knows: {', '.join(_READERS)}. Save it "
            "as one of these, or read it with pandas."
        )
    if not file.stat().st_size:
        raise MixdistError(f"{file.name!r} is empty. Export or copy it again.")
    try:
        frame: pd.DataFrame = _READERS[suffix](file, **options)
    except MixdistError:
        raise
    except ImportError as error:
        raise MixdistError(
            f"Reading {suffix} files needs the extra `files`. In your clone of mixdist, run: "
            f'pip install ".[files]" ({error})'
        ) from error
    except Exception as error:  # the libraries' errors share no narrower class
        raise MixdistError(
            f"{file.name!r} cannot be read as a {suffix} file: {str(error).strip().rstrip('.')}. "
            "Check that it is one, and any options given to md.read."
        ) from error
    frame.attrs.setdefault("variable_labels", {})
    return frame
