"""Write the manual's lists of measures and algorithms from the registry."""

import inspect
import textwrap
from collections.abc import Sequence

from mixdist.fitting.algorithm import ALGORITHMS, Algorithm
from mixdist.measures.definition import MEASURES, Measure
from mixdist.methods import list_measures
from mixdist.registry import Definition

_PROMISES = {
    "equal_at_zero": "identical rows are at distance 0",
    "separates": "different rows are at a positive distance",
    "triangle": "the triangle inequality holds",
}


def measures() -> str:
    """Markdown for every built-in measure."""
    kinds = list_measures()["kinds"]

    def facts(measure: Measure) -> dict[str, str]:
        promises = [words for name, words in _PROMISES.items() if getattr(measure, name)]
        return {
            "Kinds of column": ", ".join(kinds[measure.name]),
            "Combining rule": measure.combine,
            "Guaranteed properties": "; ".join(promises),
            "Column weights": "" if measure.column_weights else "not accepted",
        }

    return _listed({each: facts(each) for each in _built_in(MEASURES.all())})


def algorithms() -> str:
    """Markdown for every built-in algorithm."""

    def facts(algorithm: Algorithm) -> dict[str, str]:
        return {
            "Full name": algorithm.title,
            "Measure": f"`{algorithm.measure}` by default" if algorithm.measure else "takes none",
            "Column weights": "" if algorithm.column_weights else "not accepted",
            "Runs on Dask": "yes" if algorithm.on_dask else "no",
        }

    return _listed({each: facts(each) for each in _built_in(ALGORITHMS.all())})


def _built_in(methods: Sequence[Definition]) -> list[Definition]:
    ours = [method for method in methods if method.package == "mixdist"]
    return sorted(ours, key=lambda method: method.name)


def _listed(methods: dict[Definition, dict[str, str]]) -> str:
    entries = []
    for method, own in methods.items():
        facts = {
            "Also called": ", ".join(f"`{alias}`" for alias in method.aliases),
            **own,
            "Options": ", ".join(f"`{name}={value!r}`" for name, value in method.defaults.items()),
            "Status": method.verified,
            "Source": method.citation,
        }
        entries += [
            f"### {method.name}",
            f"```{{eval-rst}}\n{_description(method)}\n```",
            "\n".join(f"- **{name}:** {value}" for name, value in facts.items() if value),
        ]
    return "\n\n".join(entries)


def _description(method: Definition) -> str:
    """The docstring. A formula that is its whole body has lost its indent, and gets it back."""
    first, _, body = (inspect.getdoc(method.function) or "").partition("\n\n")
    if first.endswith("::") and not body.startswith(" "):
        body = textwrap.indent(body, "    ")
    return f"{first}\n\n{body}"
