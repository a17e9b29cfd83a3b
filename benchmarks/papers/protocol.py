"""The papers' methods as calls of mixdist, and their scores over single starts."""

from functools import cache
from typing import Any, Literal

import pandas as pd

import mixdist as md
from benchmarks.papers.recipes import prepared

Paper = Literal["udm", "mic2mac"]

_BY_MODE = {"center": "mode"}
_ONLINE = {"update": "online"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "KMD": _BY_MODE,
    "KPT": _BY_MODE | {"gamma": 1},
    "WKM": _BY_MODE,
    "CIL": _ONLINE,
    "ECC": _ONLINE,
    "WOC": _ONLINE,
}
_MIC2MAC: dict[str, dict[str, Any]] = {
    "Mic2Mac": {},
    "Mic2Mac printed": {"rules": "printed"},
    "Mic2Mac-I": {"ablation": "I"},
    "Mic2Mac-II": {"ablation": "II", "init": "random"},
}


@cache
def scores(paper: Paper, dataset: str, method: str, starts: int) -> pd.DataFrame:
    """CA, ARI and NMI, with a row for each start. `method` is a label such as "KMD UDM"."""
    table = prepared(dataset)
    is_random = method not in _MIC2MAC or "init" in _MIC2MAC[method]
    keywords = _keywords(paper, method)
    keywords.update(k=table["class"].nunique(), missing="level")
    return pd.DataFrame(
        md.fit(table, truth="class", n_init=1, seed=seed, n_jobs=1, **keywords).score()
        for seed in range(starts if is_random else 1)
    )


def _keywords(paper: Paper, method: str) -> dict[str, Any]:
    if method in _MIC2MAC:
        algorithm = md.algorithm("mic2mac", **_MIC2MAC[method])
        return {"algorithm": algorithm, "measure": md.measure("emd", numeric="range")}
    name, _, measure = method.partition(" ")
    options = {"init": "random", "empty": "keep"} | _OPTIONS.get(name, {})
    if name == "WKM" and paper == "udm":
        options["smoothing"] = 0  # its figures are those of global weights with no smoothing
    return {"algorithm": md.algorithm(name, **options), "measure": measure or None}
