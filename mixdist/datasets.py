"""Small public tables with known classes, ready to cluster.

``data/README.md`` gives each one's source and licence, and how it differs from the original.
"""

import json
from pathlib import Path
from typing import NotRequired, TypedDict

import pandas as pd

from mixdist.errors import MixdistError, suggestion

__all__ = ["load", "names"]

_INSTALLED = Path(__file__).parent / "data"
_FOLDER = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parent.parent / "data"


class _Column(TypedDict):
    """The kind and levels of a bundled table's column."""

    kind: str
    levels: NotRequired[list[str] | list[int]]


def names() -> list[str]:
    """List the data sets that `load` knows.

    Returns
    -------
    list of str
        The names, in alphabetical order.

    Examples
    --------
    >>> from mixdist import datasets
    >>> datasets.names()[:3]
    ['anes96', 'dermatology', 'hayes_roth']
    """
    return sorted(_columns())


def load(name: str, truth: bool = False) -> pd.DataFrame:
    """Load a data set, with each column's kind in its dtype.

    Parameters
    ----------
    name : str
        One of `names`, in any letter case.
    truth : bool, default False
        Whether to add the known class as a last column, ``class``.

    Returns
    -------
    pandas.DataFrame
        A new table on every call. Ordinal columns are ordered Categoricals, nominal columns are
        unordered Categoricals, and numeric columns hold numbers.

    Raises
    ------
    MixdistError
        If there is no data set of that name.

    Examples
    --------
    >>> from mixdist import datasets
    >>> lenses = datasets.load("lenses", truth=True)
    >>> list(lenses["age"].cat.categories)
    ['young', 'pre-presbyopic', 'presbyopic']
    >>> lenses["class"].value_counts().to_dict()
    {'none': 15, 'soft': 5, 'hard': 4}
    """
    known = _columns()
    key = str(name).casefold()
    if key not in known:
        raise MixdistError(f"There is no data set named {name!r}. {suggestion(name, known)}")
    columns = known[key]
    table = _anes96(columns) if key == "anes96" else pd.read_csv(_FOLDER / f"{key}.csv")
    for label, column in columns.items():
        if column["kind"] != "numeric":
            dtype = pd.CategoricalDtype(column["levels"], ordered=column["kind"] == "ordinal")
            table[label] = table[label].astype(dtype)
    return table if truth else table.drop(columns="class")


def _columns() -> dict[str, dict[str, _Column]]:
    """Read the kind and levels of every column of every data set."""
    text = (_FOLDER / "columns.json").read_text(encoding="utf-8")
    columns: dict[str, dict[str, _Column]] = json.loads(text)
    return columns


def _anes96(columns: dict[str, _Column]) -> pd.DataFrame:
    """Take the survey from statsmodels, and put labels in place of its codes."""
    from statsmodels.datasets import anes96

    survey: pd.DataFrame = anes96.load_pandas().data
    table = survey.rename(columns={"vote": "class"})[list(columns)].astype("int64")
    for label, column in columns.items():
        if column["kind"] != "numeric":
            first_code = 0 if label in ("PID", "class") else 1
            table[label] = table[label].map(dict(enumerate(column["levels"], first_code)))
    return table
