"""Earth mover's distances between the other columns' distributions, given each level."""

import numpy as np

from mixdist.arrays import Bools, Floats
from mixdist.errors import check_choice, check_flag
from mixdist.measures.counts import Pairs, TableCounts
from mixdist.measures.definition import METRIC, Term, register_measure
from mixdist.measures.formulas import along_steps, between_profiles, mismatches

_FAMILY = METRIC | {"needs": "table", "combine": "root", "numeric": True}


@register_measure(
    "emd",
    ordered=False,
    **_FAMILY,
    citation="Zhang, Luo, Chen, Zou, Zhang and Cheung (2024), ICPR",
    verified="partly verified: categorical columns match the paper's example and its group's code",
)
def emd(table: TableCounts, numeric: str = "balanced", average: bool = False) -> list[Term]:
    """The earth mover's distance of Mic2Mac. For a categorical r, with s over all columns::

        cost_s(a, b) = the total variation distance of P(s | a) and P(s | b); for numeric s,
                       their earth mover's distance on five bins of equal width
        T_r(a, b)    = sum over s, r included, of cost_s(a, b) times its mean over all a < b

    A numeric column's term is its difference as a share of the range. With
    `numeric="balanced"` that is rescaled to the mean squared term of the categorical columns;
    with `"range"` it is not. `average=True` divides each T_r by the number of columns.
    """
    check_choice("numeric", numeric, ["balanced", "range"])
    check_flag("average", average)
    is_numeric = table.of_kind("numeric")
    categorical, divisor = np.flatnonzero(~is_numeric).tolist(), len(is_numeric) if average else 1
    tables = {r: weighted_transport(table.pairs(r), is_numeric) / divisor for r in categorical}
    squares = [table.columns[r].shares @ t**2 @ table.columns[r].shares for r, t in tables.items()]

    def slope(variance: float) -> float:
        balanced = numeric == "balanced" and squares
        return float(np.sqrt(np.mean(squares) / (2 * variance))) if balanced else 1.0

    return [tables[r] if r in tables else slope(c.variance) for r, c in enumerate(table.columns)]


@register_measure(
    "gud",
    **_FAMILY,
    citation="Zhang and Cheung (2023), IEEE TNNLS 34(9), 6530-6544",
    verified="verified against the authors' MATLAB code",
)
def gud(table: TableCounts) -> list[Term]:
    """As `emd`, which derives from it, but cost_s is an earth mover's distance for ordinal s too.

    A nominal column's level table is T_r divided by the number of columns. In an ordinal column,
    such costs between adjacent levels are added up, and scaled so that the extreme levels are at
    distance 1. A numeric column's term is its difference as a share of the range.
    """
    is_ordered = ~table.of_kind("nominal")

    def term(kind: str, pairs: Pairs) -> Term:
        if kind == "numeric":
            return 1.0
        if kind == "nominal":
            return weighted_transport(pairs, is_ordered) / len(pairs)
        costs = table.sum_by_column(np.abs(np.diff(transport_profiles(pairs, is_ordered), axis=0)))
        steps = costs @ costs.mean(axis=0)
        return along_steps(steps / steps.sum())

    return [term(column.kind, table.pairs(r)) for r, column in enumerate(table.columns)]


def transport_profiles(pairs: Pairs, is_ordered: Bools) -> Floats:
    """Profiles (V, L) whose L1 distance, within the levels of a column s, is cost_s of `emd`."""
    table = pairs.table
    profiles = pairs.conditionals / 2
    for s in np.flatnonzero(is_ordered):
        levels = slice(table.starts[s], table.starts[s + 1])
        profiles[:, levels] = pairs.conditionals[:, levels].cumsum(axis=1) / (table.n_levels[s] - 1)
    return profiles


def weighted_transport(pairs: Pairs, is_ordered: Bools) -> Floats:
    """The level table T_r (V, V) of `emd`, in which the column's own cost is 1 for a mismatch."""
    table, n = pairs.table, len(pairs.counts)
    profiles = transport_profiles(pairs, is_ordered)
    # Among sorted values, the i-th is the greater in i pairs and the lesser in all others.
    signs: Floats = 2.0 * np.arange(n) - (n - 1)
    weights = table.sum_by_column(signs @ np.sort(profiles, axis=0)) / (n * (n - 1) / 2)
    others = pairs.of_others(profiles * table.by_level(weights))
    return mismatches(n) + between_profiles(others, "cityblock")
