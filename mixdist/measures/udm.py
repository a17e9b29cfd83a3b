"""The unified distance metric, which learns each column's spacing from all the columns."""

import numpy as np

from mixdist.arrays import Bools, Floats
from mixdist.engine.counting import net_concordance
from mixdist.measures.counts import Pairs, TableCounts, divide
from mixdist.measures.definition import Learnt, register_measure
from mixdist.measures.formulas import along_steps, entropy_terms, pairs_among

CITATION = "Zhang and Cheung (2022), IEEE Transactions on Cybernetics 52(2), 758-771"


@register_measure(
    "udm",
    aliases=("zdm",),
    needs="table",
    combine="root",
    equal_at_zero=True,
    separates=True,
    citation=CITATION,
    verified="verified against the paper's worked example and interdependences",
)
def udm(table: TableCounts) -> Learnt:
    """Each column s, r itself included, gives its view of two levels of column r::

        E_s(a, b)   = entropy terms of the joint shares of s with "a or b"
        phi_s(a, b) = E_s(a, b) / log2 V_s; for ordinal r, summed over the steps from a to b
        T_r(a, b)   = mean over s of R(r, s) phi_s(a, b)

    R is the interdependence of two columns. Despite its name, UDM can break the triangle
    inequality in a nominal column with one dominant level beside nearly constant columns.
    """
    ordinal = table.of_kind("ordinal")
    relation = interdependence(table, ordinal)
    tables = merged_entropies(table, relation / np.log2(table.sizes), ordinal)
    return Learnt(tables, {"interdependence": table.labelled(relation)})


def interdependence(table: TableCounts, ordinal: Bools) -> Floats:
    """R: the share of pairs of rows that are equal in both columns or, on balance, concordant."""
    strips = [table.pairs(position) for position in range(len(table.columns))]
    equal = np.array([table.sum_by_column(pairs_among(s.counts).sum(axis=0)) for s in strips])
    net = net_concordance(table.joint, table.sizes, ordinal, table.workers)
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

    work = (table.sizes.max() > 100) * table.joint.size * 100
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
