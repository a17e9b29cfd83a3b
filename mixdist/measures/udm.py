"""The unified distance metric, which learns each column's spacing from all the columns."""

import numpy as np

from mixdist.arrays import Bools, Floats, divide
from mixdist.engine.counting import net_concordance
from mixdist.measures.counts import Pairs, TableCounts
from mixdist.measures.definition import Learnt, register_measure
from mixdist.measures.formulas import along_steps, pairwise_sums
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
    """The unified distance metric: a weighted entropy of two levels pooled, over all columns::

        q_s(g)      = the proportion of rows that have level a or b of r, and level g of s
        E_s(a, b)   = -sum over g of q_s(g) log2 q_s(g)
        phi_s(a, b) = E_s(a, b) / log2 V_s; for ordinal r, its sum over the steps from a to b
        T_r(a, b)   = mean over all columns s, r included, of R(r, s) phi_s(a, b)

    R(r, s), the interdependence, is the number of pairs of rows that agree in both columns, plus
    the absolute difference of concordant and discordant pairs, as a proportion of all pairs. Unless
    both columns are ordinal, the absolute difference is taken in each 2 by 2 subtable and summed.

    Despite its name, UDM can break the triangle inequality, in a nominal column with one dominant
    level when the other columns are nearly constant.
    """
    return _weighted_by(table, interdependence(table, table.of_kind("ordinal")))


@register_measure("dm1", ordered=False, triangle=True, **_ABLATION)
def dm1(table: TableCounts) -> list[Floats]:
    """UDM's first ablation: as `dm2`, but E_s adds the entropies of a and b without pooling."""
    entropies = (entropy_terms(pairs.shares).sum(axis=1) for pairs in table.all_pairs())
    return [pairwise_sums(each / len(table.columns)) for each in entropies]


@register_measure("dm2", ordered=False, **_ABLATION)
def dm2(table: TableCounts) -> list[Floats]:
    """UDM's second ablation: as `dm3`, but E_s is not divided by log2 V_s."""
    return _pooled_entropies(table, 1.0, ordered=False)


@register_measure("dm3", ordered=False, **_ABLATION)
def dm3(table: TableCounts) -> list[Floats]:
    """UDM's third ablation: as `dm4`, but ordinal columns are treated as nominal."""
    return _pooled_entropies(table, 1 / np.log2(table.n_levels), ordered=False)


@register_measure("dm4", **_ABLATION)
def dm4(table: TableCounts) -> Learnt:
    """UDM's fourth ablation: as `udm`, but every interdependence R is 1."""
    return _weighted_by(table, np.ones((len(table.columns),) * 2))


@register_measure("dm5", **_ABLATION)
def dm5(table: TableCounts) -> Learnt:
    """UDM's fifth ablation: as `udm`, but the interdependence R treats all columns as nominal."""
    return _weighted_by(table, interdependence(table, np.zeros(len(table.columns), dtype=bool)))


def _weighted_by(table: TableCounts, relation: Floats) -> Learnt:
    tables = _pooled_entropies(table, relation / np.log2(table.n_levels), ordered=True)
    return Learnt(tables, {"interdependence": table.labelled(relation)})


def interdependence(table: TableCounts, ordinal: Bools) -> Floats:
    """R (p, p) of `udm`, where the mask `ordinal` (p,) says which columns' order is used."""
    pairs = list(table.all_pairs())
    equal = np.array([table.sum_by_column(pairs_among(each.counts).sum(axis=0)) for each in pairs])
    net = net_concordance(table.joint, table.n_levels, ordinal, table.workers)
    totals = np.array([each.totals for each in pairs])
    relation = np.where(totals < 2, 0, np.minimum(divide(equal + net, pairs_among(totals)), 1))
    np.fill_diagonal(relation, 1)
    return relation


def _pooled_entropies(table: TableCounts, factors: Floats | float, ordered: bool) -> list[Floats]:
    """Each column r's level table: the mean over s of E_s times `factors`, broadcast to (p, p)."""
    weights = np.broadcast_to(factors, (len(table.columns),) * 2)

    def level_table(r: int) -> Floats:
        by_level = table.by_level(weights[r]) / len(weights)
        if ordered and table.columns[r].kind == "ordinal":
            shares = table.pairs(r).shares
            return along_steps(entropy_terms(shares[:-1] + shares[1:]) @ by_level)
        return _every_two_pooled(table.pairs(r), by_level)

    work = (table.n_levels.max() > 100) * table.joint.size * 100
    return table.workers.map(level_table, range(len(weights)), work=work, title="Spacing levels")


def _every_two_pooled(pairs: Pairs, by_level: Floats) -> Floats:
    """A nominal level table. Pooling a with b changes only a's non-empty cells, which is cheap."""
    shares = np.ascontiguousarray(pairs.shares.T)
    alone = entropy_terms(shares)
    whole = by_level @ alone
    table = np.zeros((len(whole), len(whole)))
    for a in range(1, len(table)):
        filled = np.flatnonzero(shares[:, a])
        pooled = entropy_terms(shares[filled, :a] + shares[filled, a, None]) - alone[filled, :a]
        table[a, :a] = whole[:a] + by_level[filled] @ pooled
    return np.asarray(table + table.T)
