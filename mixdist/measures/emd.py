"""Earth mover's distances between the other columns' distributions, given each level."""

import numpy as np

from mixdist.arrays import Bools, Floats
from mixdist.errors import check_choice, check_flag
from mixdist.measures.counts import Pairs, TableCounts
from mixdist.measures.definition import METRIC, Term, register_measure
from mixdist.measures.formulas import along_steps, between_profiles, mismatches


@register_measure(
    "emd",
    needs="table",
    combine="root",
    ordered=False,
    numeric=True,
    **METRIC,
    citation="Zhang, Luo, Chen, Zou, Zhang and Cheung (2024), ICPR",
    verified="partly verified: categorical columns match the paper's example and its group's code",
)
def emd(table: TableCounts, numeric: str = "balanced", average: bool = False) -> list[Term]:
    """The distance of Mic2Mac. For categorical r, with s over all columns, r included::

        cost_s(a, b) = the mass to move from P(s | a) to P(s | b); for numeric s, in five
                       bins of equal width, times how far it moves
        T_r(a, b)    = sum over s of cost_s(a, b) times the mean of cost_s over all a < b

    A numeric column's term is its difference as a share of the range. With
    `numeric="balanced"` that is rescaled to the mean squared term of the categorical columns;
    with `"range"` it is not. `average=True` divides each T_r by the number of columns.
    """
    check_choice("numeric", numeric, ["balanced", "range"])
    check_flag("average", average)
    is_numeric = table.of_kind("numeric")
    tables = {
        r: weighted_transport(table.pairs(r), is_numeric) / (len(is_numeric) if average else 1)
        for r in np.flatnonzero(~is_numeric).tolist()
    }
    squares = [table.columns[r].shares @ t**2 @ table.columns[r].shares for r, t in tables.items()]

    def slope(variance: float) -> float:
        balanced = numeric == "balanced" and squares
        return float(np.sqrt(np.mean(squares) / (2 * variance))) if balanced else 1.0

    return [
        tables[r] if r in tables else slope(column.variance)
        for r, column in enumerate(table.columns)
    ]


@register_measure(
    "gud",
    needs="table",
    combine="root",
    numeric=True,
    **METRIC,
    citation="Zhang and Cheung (2023), IEEE TNNLS 34(9), 6530-6544",
    verified="verified against the authors' MATLAB code",
)
def gud(table: TableCounts) -> list[Term]:
    """The order-aware parent of `emd`: mass also moves along an ordinal column s.

    A nominal column has the table of `emd` over the number of columns. An ordinal one adds up
    such costs between neighbouring levels, scaled so that its two ends are at 1. A numeric
    column's term is its difference as a share of the range.
    """
    on_a_line = ~table.of_kind("nominal")

    def term(kind: str, pairs: Pairs) -> Term:
        if kind == "numeric":
            return 1.0
        if kind == "nominal":
            return weighted_transport(pairs, on_a_line) / len(pairs)
        costs = table.sum_by_column(np.abs(np.diff(transport_profiles(pairs, on_a_line), axis=0)))
        steps = costs @ costs.mean(axis=0)
        return along_steps(steps / steps.sum())

    return [term(column.kind, table.pairs(r)) for r, column in enumerate(table.columns)]


def transport_profiles(pairs: Pairs, on_a_line: Bools) -> Floats:
    """A row for each level, such that cost_s is the L1 distance within the levels of s."""
    table = pairs.table
    profiles = pairs.conditionals / 2
    for s in np.flatnonzero(on_a_line):
        levels = slice(table.starts[s], table.starts[s + 1])
        profiles[:, levels] = pairs.conditionals[:, levels].cumsum(axis=1) / (table.n_levels[s] - 1)
    return profiles


def weighted_transport(pairs: Pairs, on_a_line: Bools) -> Floats:
    """The sum over columns of each cost times its own mean. The column's own cost is 1."""
    table, size = pairs.table, len(pairs.counts)
    profiles = transport_profiles(pairs, on_a_line)
    # Among sorted values, the i-th is the greater in i pairs and the lesser in all others.
    signs: Floats = 2.0 * np.arange(size) - (size - 1)
    weights = table.sum_by_column(signs @ np.sort(profiles, axis=0)) / (size * (size - 1) / 2)
    others = pairs.of_others(profiles * table.by_level(weights))
    return mismatches(size) + between_profiles(others, "cityblock")
