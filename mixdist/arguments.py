"""Check and read the arguments that the public functions share: table, formula and keywords."""

from collections.abc import Mapping
from typing import Any

from mixdist.distributed.reading import read_dask
from mixdist.errors import MixdistError, suggestion
from mixdist.table.faults import TableError
from mixdist.table.frames import as_frame, is_dask
from mixdist.table.reading import TableKeywords, read_table
from mixdist.table.remedy import mended_call
from mixdist.table.table import Table
from mixdist.workers import Workers

# What other packages call our keywords.
_SYNONYMS = {
    "n_clusters": "k",
    "random_state": "seed",
    "metric": "measure",
    "method": "algorithm",
    "nstart": "n_init",
    "sample_weight": "weights",
}


def read_call(
    call: Any,
    arguments: Mapping[str, Any],
    *,
    keeps_constant: bool,
    on_dask: bool = False,
) -> tuple[Table, Workers]:
    """The Table that the public function `call` was given, and its workers.

    `arguments` are that function's local variables on entry.
    """
    positional, keywords = arguments["table_and_formula"], arguments["keywords"]
    data, formula = arguments["data"], arguments["formula"]
    known = [*call.__kwdefaults__, *TableKeywords.__annotations__]
    for keyword in keywords:
        if keyword not in known:
            hint = suggestion(_SYNONYMS.get(keyword, keyword), known)
            raise MixdistError(
                f"{call.__name__}() has no keyword {keyword!r}. {hint} "
                "A method's own options go in md.measure(name, ...) or md.algorithm(name, ...)."
            )
    formulas = [each for each in positional if isinstance(each, str)]
    tables = [each for each in positional if not isinstance(each, str) and each is not None]
    formulas += [] if formula is None else [formula]
    tables += [] if data is None else [data]
    if len(tables) != 1 or len(formulas) > 1 or not all(isinstance(f, str) for f in formulas):
        raise MixdistError(
            f"{call.__name__}() takes one DataFrame and at most one formula, as text. All else "
            f'is given by name, as in {call.__name__}(df, "~ a + b", missing="drop"). To use a '
            "file, read it with md.read first."
        )
    if hasattr(type(tables[0]), "to_frame") and hasattr(tables[0], "condensed"):
        raise MixdistError(
            f"{call.__name__}() takes the table itself, and not its distances, as in "
            'fit(df, k=3, measure="gower", algorithm="pam").'
        )
    workers = Workers.asked(keywords.get("n_jobs"), keywords.get("progress"))
    data, formula = tables[0], formulas[0] if formulas else None
    given = data, formula, keywords, arguments.get("truth")
    try:
        if on_dask and is_dask(data):
            return read_dask(*given, keeps_constant=keeps_constant), workers
        return read_table(*given, workers, keeps_constant=keeps_constant), workers
    except TableError as error:
        lines = [str(error)]
        if error.remedy:
            own = {
                name: arguments[name]
                for name, default in call.__kwdefaults__.items()
                if name not in ("data", "formula") and arguments[name] is not default
            }
            frame = data._meta if is_dask(data) else as_frame(data)
            lines.append(mended_call(call.__name__, frame, formula, own | keywords, error.remedy))
        raise MixdistError("\n".join(lines)) from None
