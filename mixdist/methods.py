"""The public functions that configure and list measures and algorithms."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from mixdist.fitting.algorithm import ALGORITHMS, Algorithm, ConfiguredAlgorithm
from mixdist.fitting.method import AUTO
from mixdist.measures.definition import MEASURES, ConfiguredMeasure, Measure
from mixdist.registry import Defined


def measure(name: str | ConfiguredMeasure, /, **options: Any) -> ConfiguredMeasure:
    """A measure with options, to pass as ``measure=``.

    Examples
    --------
    >>> import mixdist as md
    >>> md.measure("EMD", numeric="range")
    emd(numeric='range')
    """
    return MEASURES.configure(name, **options)


def algorithm(name: str | ConfiguredAlgorithm, /, **options: Any) -> ConfiguredAlgorithm | str:
    """An algorithm with options, to pass as ``algorithm=``.

    Examples
    --------
    >>> import mixdist as md
    >>> md.algorithm("kmodes", center="mode", init="random")
    kmd(center='mode', init='random')
    """
    if isinstance(name, str) and name.casefold() == AUTO and not options:
        return AUTO
    return ALGORITHMS.configure(name, **options)


def list_measures() -> pd.DataFrame:
    """A table of the measures, indexed by name, with each one's declared properties."""

    def properties(measure: Measure) -> dict[str, Any]:
        kinds = ["nominal", *["ordinal"] * measure.ordered, *["numeric"] * measure.numeric]
        declared = ["needs", "combine", "equal_at_zero", "separates", "triangle", "column_weights"]
        return {"kinds": tuple(kinds), **{name: getattr(measure, name) for name in declared}}

    return _catalogue(MEASURES.all(), properties)


def list_algorithms() -> pd.DataFrame:
    """A table of the algorithms, indexed by name, with each one's declared properties."""

    def properties(algorithm: Algorithm) -> dict[str, Any]:
        levels_only = algorithm.measure is None and not algorithm.own_numeric
        kinds = ("nominal",) if levels_only else ("nominal", "ordinal", "numeric")
        return {"title": algorithm.title, "kinds": kinds, "measure": algorithm.measure}

    listed = _catalogue(ALGORITHMS.all(), properties)
    measures = listed["measure"].astype(object)
    return listed.assign(measure=measures.where(measures.notna(), None))


def _catalogue(
    methods: Sequence[Defined], properties: Callable[[Defined], dict[str, Any]]
) -> pd.DataFrame:
    rows = [
        {
            "name": method.name,
            "aliases": method.aliases,
            **properties(method),
            "options": method.defaults,
            "citation": method.citation,
            "verified": method.verified,
            "package": method.package,
        }
        for method in methods
    ]
    return pd.DataFrame(rows).set_index("name")
