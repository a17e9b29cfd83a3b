"""Each data set as the papers used it."""

from collections.abc import Callable, Iterable
from functools import cache

import pandas as pd

from benchmarks import sources


def _masses(table: pd.DataFrame) -> pd.DataFrame:
    # Inferred from the paper's 824 rows: neither 0 nor 55 lies on the scale.
    return table[~table["bi_rads"].isin([0, 55])].drop(columns="age")


def _nursery(table: pd.DataFrame) -> pd.DataFrame:
    # Inferred from the paper's four classes in 12,960 rows: "recommend" has only two rows.
    table.loc[table["class"] == "recommend", "class"] = "very_recom"
    return table


def _all_nominal(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{name: table[name].cat.as_unordered() for name in table.columns})


def _shuffled(table: pd.DataFrame) -> pd.DataFrame:
    # These rows come sorted by class, which an online algorithm would profit from.
    return table.sample(frac=1, random_state=0)


_RECIPES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "mammographic_mass": _masses,
    "nursery": _nursery,
    "lenses": _all_nominal,
    "zoo": _all_nominal,
    "esl": _shuffled,
    "swd": _shuffled,
}


@cache
def prepared(name: str) -> pd.DataFrame:
    """The table, with `class` last. Where both papers use a set, they prepare it alike."""
    table = sources.load(name)
    return _RECIPES[name](table) if name in _RECIPES else table


def available(names: Iterable[str]) -> list[str]:
    """The sets that can be had. Each of the others gets a line that says why not."""
    found = []
    for name in names:
        try:
            prepared(name)
        except sources.UnavailableError as error:
            print(f"Skipped {name}: {error}")
        else:
            found.append(name)
    return found
