"""Tables with known classes: the bundled ones, and six that are fetched from other packages.

The six are never bundled. `era`, `esl`, `lev` and `swd` were donated to Weka's collection by
A. Ben-David (`esl` is Y. Ganzach's) with no stated licence. `lymphography` and `breast_cancer` are
from M. Zwitter and M. Soklic, Institute of Oncology, Ljubljana, through the UCI repository.
"""

from collections.abc import Callable
from functools import partial

import pandas as pd

import mixdist as md
from tools.downloads import COMMON_DATASETS, SKORDINAL, WEKA, UnavailableError

__all__ = ["UnavailableError", "load", "names"]

_LYMPHOGRAPHY = """
    lymphatics block_of_afferent block_of_lymph_c block_of_lymph_s by_pass extravasates
    regeneration early_uptake nodes_diminished nodes_enlarged changes_in_lymph defect_in_node
    changes_in_node changes_in_structure special_forms dislocation exclusion_of_node
    number_of_nodes class
"""
_BREAST_CANCER = """
    age menopause tumor_size involved_nodes node_caps degree_of_malignancy breast breast_quadrant
    irradiated class
"""


def names() -> list[str]:
    """Every name that `load` knows."""
    return sorted([*md.datasets.names(), *_FETCHED])


def load(name: str) -> pd.DataFrame:
    """A table with each column's kind in its dtype, and `class` last.

    Raises UnavailableError, with the reason, if the table has to be fetched and cannot be.
    The rows of `era`, `esl`, `lev` and `swd` are sorted by class.
    """
    return _FETCHED[name]() if name in _FETCHED else md.datasets.load(name, truth=True)


def _ratings(name: str) -> pd.DataFrame:
    rows = SKORDINAL.rows(name)[1:]  # the first line gives the table's size
    columns = [*(f"in{number}" for number in range(1, len(rows[0]))), "class"]
    table = pd.DataFrame(rows, columns=columns).astype(int)
    table["class"] += 1  # as the donor counts them
    return table.astype(pd.CategoricalDtype(ordered=True))


def _lymphography() -> pd.DataFrame:
    table = pd.DataFrame(COMMON_DATASETS.rows("lymphography"), columns=_LYMPHOGRAPHY.split())
    return _typed(table, ["nodes_diminished", "nodes_enlarged", "number_of_nodes"])


def _breast_cancer() -> pd.DataFrame:
    table = pd.DataFrame(WEKA.rows("breast-cancer"), columns=_BREAST_CANCER.split())
    return _typed(table, ["age", "tumor_size", "involved_nodes", "degree_of_malignancy"])


def _typed(table: pd.DataFrame, ordinal: list[str]) -> pd.DataFrame:
    """Ordinal labels are numbers or ranges such as "5-9", so their first number orders them."""
    typed = table.mask(table == "").astype("category")
    for name in ordinal:
        levels = sorted(typed[name].cat.categories, key=lambda label: int(label.split("-")[0]))
        typed[name] = typed[name].cat.reorder_categories(levels, ordered=True)
    return typed


_FETCHED: dict[str, Callable[[], pd.DataFrame]] = {
    "breast_cancer": _breast_cancer,
    "lymphography": _lymphography,
    **{name: partial(_ratings, name) for name in ("era", "esl", "lev", "swd")},
}
