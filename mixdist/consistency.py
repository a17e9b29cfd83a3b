"""Label-order consistency: how well a measure's distances agree with ordered classes."""

from collections.abc import Iterator, Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd

from mixdist.arguments import read_call
from mixdist.arrays import Bools, Floats, Ints, blocks
from mixdist.diagnostics.label_order import Blocks, quadruples
from mixdist.errors import MixdistError, check_flag, listing
from mixdist.fitting.method import Method
from mixdist.fitting.problem import Problem
from mixdist.measures.definition import ConfiguredMeasure
from mixdist.results.dissimilarity import Dissimilarity
from mixdist.table.alignment import aligned
from mixdist.table.columns import read_column
from mixdist.table.reading import TableKeywords
from mixdist.table.roles import Role

_MAX_CLASSES = 50  # the number of nested pairs grows as the fourth power of this
_BLOCK_SIZE = 2**22  # distances held in memory at once


def label_order_consistency(
    *table_and_formula: Any,
    data: Any = None,
    formula: str | None = None,
    truth: Any = None,
    measure: str | ConfiguredMeasure = "udm",
    detail: bool = False,
    **keywords: Unpack[TableKeywords],
) -> float | pd.DataFrame:
    """A score from 0 to 1 of how well a measure's distances reflect the order of known classes.

    Classes 1 and 4, say, should be further apart than classes 2 and 3, which lie between them. The
    score is the proportion, over all such nested pairs, of the outer pair's distances that exceed
    the inner pair's mean plus one standard deviation (Zhang and Cheung 2022). Nothing is clustered.

    The table, the formula and the keywords are those of `fit`. In place of the table and a measure
    it also takes a `Dissimilarity`, followed by the classes; every row then counts once.

    Parameters
    ----------
    truth : column name or Series
        Three or more classes: numbers, an ordered Categorical, or a column that `ordinal` orders.
    detail : bool, default False
        Return a row for each inner and outer pair instead, with its own `loc`.

    Examples
    --------
    >>> import mixdist as md, pandas as pd
    >>> table = pd.DataFrame({"x": [0, 1, 1, 3, 2, 5], "rank": [1, 1, 2, 2, 3, 3]})
    >>> md.label_order_consistency(table, "rank ~ x", measure="gower")
    0.5
    """
    arguments = dict(locals())
    check_flag("detail", detail)
    ordinal = keywords.get("ordinal")
    if table_and_formula and isinstance(given := table_and_formula[0], Dissimilarity):
        others = {"data": data, "formula": formula, **keywords, "ordinal": None}
        others["measure"] = None if measure == "udm" else measure
        if unused := [name for name, value in others.items() if value is not None]:
            raise MixdistError(
                f"A Dissimilarity is already computed, so {listing(unused)} would have no effect. "
                "Pass the table in its place."
            )
        truth = table_and_formula[1] if len(table_and_formula) > 1 else truth
        between, names = _from_matrix(given, truth, ordinal)
    else:
        method = Method.of("pam", measure, 1)
        call = label_order_consistency, arguments
        table, workers = read_call(*call, keeps_constant=method.compares_rows)
        between, names = _from_table(method.prepare(table, workers), ordinal)

    found = quadruples(between, len(names))
    if not detail:
        return float(found["above"].sum() / found["pairs"].sum())
    return found.assign(**{end: [names[code] for code in found[end]] for end in found.columns[:4]})


def _classes(truth: pd.Series | None, ordinal: Any, used: Bools) -> tuple[Ints, list[Any]]:
    """Each row's class (n,) as its rank among those that occur, or -1; and the classes' names."""
    if truth is None:
        raise MixdistError("Give the ordered classes, as truth= or on the left of the formula.")
    name = "truth" if truth.name is None else truth.name
    levels = ordinal.get(name) if isinstance(ordinal, Mapping) else None
    draft = read_column(truth, Role(name, "ordinal", levels and list(levels), named=True), None)
    padded = np.append(np.where(used, draft.cells, -1), -1)  # so that -1 always has rank 0
    occurring, codes = np.unique(padded, return_inverse=True)
    names = [draft.column.levels[code] for code in occurring[1:]]
    if not 3 <= len(names) <= _MAX_CLASSES:
        raise MixdistError(
            f"Label-order consistency needs from 3 to {_MAX_CLASSES} classes, and there are "
            f"{len(names)}: {listing(names)}."
        )
    return codes[:-1] - 1, names


def _from_table(problem: Problem, ordinal: Any) -> tuple[Blocks, list[Any]]:
    codes, names = _classes(problem.table.truth, ordinal, problem.inverse >= 0)
    members, row_weights = [], problem.table.weights.total
    for rows in (np.flatnonzero(codes == code) for code in range(len(names))):
        weights = np.bincount(problem.inverse[rows], row_weights[rows]).astype(float)
        members.append((problem.encoded.take(np.flatnonzero(weights)), weights[weights > 0]))

    def between(i: int, j: int) -> Iterator[tuple[Floats, Floats, Floats]]:
        (a, left), (b, right) = members[i], members[j]
        for part in blocks(len(b), _BLOCK_SIZE // len(a)):
            yield problem.distance.between(a, b.take(part), problem.workers), left, right[part]

    return between, names


def _from_matrix(distances: Dissimilarity, truth: Any, ordinal: Any) -> tuple[Blocks, list[Any]]:
    square = distances.to_numpy()
    unknown = np.isnan(square)
    truth = None if truth is None else aligned(distances.index, truth, "truth")
    # A row that can be compared with no other has no value, and takes no part.
    codes, names = _classes(truth, ordinal, unknown.sum(axis=1) < len(square) - 1)
    square[unknown] = np.nanmean(distances.condensed)

    def between(i: int, j: int) -> Iterator[tuple[Floats, Floats, Floats]]:
        block = square[np.ix_(codes == i, codes == j)]
        yield block, np.ones(block.shape[0]), np.ones(block.shape[1])

    return between, names
