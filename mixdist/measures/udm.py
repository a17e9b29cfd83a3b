"""The unified distance metric, which learns each column's spacing from all the columns."""

import numpy as np

from mixdist.arrays import Bools, Floats, divide
from mixdist.engine.counting import net_concordance
from mixdist.measures.counts import Pairs, TableCounts
from mixdist.measures.definition import Learnt, register_measure
from mixdist.measures.formulas import along_steps, sums_of_two
from mixdist.stats.contingency import pairs_among
from mixdist.stats.entropy import entropy_terms

CITATION = "Zhang and Cheung (2022), IEEE Transactions on Cybernetics 52(2), 758-771"
_FAMILY = {
    "needs": "table",
    "combine": "root",
    "equal_at_zero": True,
    "separates": True,
    "citation": CITATION,
}
_ABLATION = _FAMILY | {"verified": "reconstructed: transcribed from the paper"}


@register_measure(
    "udm",
    aliases=("zdm",),
    verified="verified against the paper's worked example and interdependences",
    **_FAMILY,
)
def udm(table: TableCounts) -> Learnt:
    """Each column s, r itself included, gives its view of two levels of column r::

        E_s(a, b)   = entropy terms of the joint shares of s with "a or b"
        phi_s(a, b) = E_s(a, b) / log2 V_s; for ordinal r, summed over the steps from a to b
        T_r(a, b)   = mean over s of R(r, s) phi_s(a, b)

    R is the interdependence of two columns. Despite its name, UDM can break the triangle
    inequality in a nominal column with one dominant level beside nearly constant columns.
    """
    return _weighted_by(table, interdependence(table, table.of_kind("ordinal")))


@register_measure("dm1", ordered=False, triangle=True, **_ABLATION)
def dm1(table: TableCounts) -> list[Floats]:
    """UDM's first ablation: the two levels' own joint entropies with each column, added."""
    entropies = (entropy_terms(pairs.shares).sum(axis=1) for pairs in table.all_pairs())
    return [sums_of_two(each / len(table.columns)) for each in entropies]


@register_measure("dm2", ordered=False, **_ABLATION)
def dm2(table: TableCounts) -> list[Floats]:
    """UDM's second ablation: phi is E_s, and R is 1."""
    size = len(table.columns)
    return merged_entropies(table, np.ones((size, size)), np.zeros(size, dtype=bool))


@register_measure("dm3", ordered=False, **_ABLATION)
def dm3(table: TableCounts) -> list[Floats]:
    """UDM's third ablation: phi is E_s / log2 V_s with no regard to order, and R is 1."""
    size = len(table.columns)
    weights = np.ones((size, size)) / np.log2(table.n_levels)
    return merged_entropies(table, weights, np.zeros(size, dtype=bool))


@register_measure("dm4", **_ABLATION)
def dm4(table: TableCounts) -> Learnt:
    """UDM's fourth ablation: R is 1."""
    return _weighted_by(table, np.ones((len(table.columns),) * 2))


@register_measure("dm5", **_ABLATION)
def dm5(table: TableCounts) -> Learnt:
    """UDM's fifth ablation: R takes every column as nominal."""
    return _weighted_by(table, interdependence(table, np.zeros(len(table.columns), dtype=bool)))


def _weighted_by(table: TableCounts, relation: Floats) -> Learnt:
    tables = merged_entropies(table, relation / np.log2(table.n_levels), table.of_kind("ordinal"))
    return Learnt(tables, {"interdependence": table.labelled(relation)})


def interdependence(table: TableCounts, ordinal: Bools) -> Floats:
    """R: the share of pairs of rows that are equal in both columns or, on balance, concordant."""
    strips = list(table.all_pairs())
    equal = np.array([table.sum_by_column(pairs_among(s.counts).sum(axis=0)) for s in strips])
    net = net_concordance(table.joint, table.n_levels, ordinal, table.workers)
    totals = np.array([strip.totals for strip in strips])
    relation = np.where(totals < 2, 0, np.minimum(divide(equal + net, pairs_among(totals)), 1))
    np.fill_diagonal(relation, 1)
    return relation


def merged_entropies(table: TableCounts, weights: Floats, stepwise: Bools) -> list[Floats]:
    """For each column r, the mean over s of `weights[r, s]` times E_s, by steps if `stepwise`."""

    def level_table(r: int) -> Floats:
        by_level = table.by_level(weights[r]) / len(weights)
        if stepwise[r]:
            shares = table.pairs(r).shares
            return along_steps(entropy_terms(shares[:-1] + shares[1:]) @ by_level)
        return _every_two_merged(table.pairs(r), by_level)

    work = (table.n_levels.max() > 100) * table.joint.size * 100
    return table.workers.map(level_table, range(len(weights)), work=work, title="Spacing levels")


def _every_two_merged(pairs: Pairs, by_level: Floats) -> Floats:
    """Merging b into a changes only the cells that a fills, so sparse tables stay cheap."""
    shares = np.ascontiguousarray(pairs.shares.T)
    alone = entropy_terms(shares)
    whole = by_level @ alone
    table = np.zeros((len(whole), len(whole)))
    for a in range(1, len(table)):
        filled = np.flatnonzero(shares[:, a])
        merged = entropy_terms(shares[filled, :a] + shares[filled, a, None]) - alone[filled, :a]
        table[a, :a] = whole[:a] + by_level[filled] @ merged
    return np.asarray(table + table.T)
