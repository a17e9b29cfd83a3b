"""Measures that compare two levels by their association with the other columns."""

import numbers

import numpy as np

from mixdist.arrays import Bools, Floats, divide
from mixdist.errors import MixdistError, check_choice, check_share
from mixdist.measures.counts import ColumnCounts, Pairs, TableCounts
from mixdist.measures.definition import Learnt, register_measure
from mixdist.measures.formulas import between_profiles
from mixdist.stats.entropy import entropy_terms

_FAMILY = {"ordered": False, "equal_at_zero": True}
_TOLERANCE = 1e-12  # rounding error must neither break a tie nor pass for an association


@register_measure(
    "le_ho",
    needs="table",
    combine="sum",
    citation="Le and Ho (2005), Pattern Recognition Letters 26(16), 2549-2557",
    verified="reconstructed",
    **_FAMILY,
)
def le_ho(table: TableCounts, epsilon: float = 1e-8) -> list[Floats]:
    """The symmetric Kullback-Leibler divergence of P(s | a) and P(s | b), summed over columns s.

    The sum leaves out the levels' own column. Probabilities below `epsilon` are raised to it before
    taking logs, so empty cells dominate the result.
    """
    if not isinstance(epsilon, numbers.Real) or not 0 < epsilon < 1:
        raise MixdistError(f"epsilon must lie between 0 and 1, not {epsilon!r}.")

    def divergences(pairs: Pairs) -> Floats:
        shares = pairs.of_others(pairs.conditionals)
        logs = np.log2(np.maximum(shares, epsilon))
        cross = (shares - shares[0]) @ (logs - logs[0]).T  # centered, to limit cancellation
        excess = cross.diagonal()[:, None] - cross
        return np.asarray(np.maximum(excess + excess.T, 0))

    return _require_association([divergences(pairs) for pairs in table.all_pairs()], "le_ho")


@register_measure(
    "ahmad_dey",
    needs="table",
    combine="sum",
    triangle=True,
    citation="Ahmad and Dey (2007), Pattern Recognition Letters 28(1), 110-118",
    verified="verified against cooccur of R kmed 0.4.2",
    **_FAMILY,
)
def ahmad_dey(table: TableCounts) -> list[Floats]:
    """The total variation distance of P(s | a) and P(s | b), averaged over the other columns s."""
    others = max(len(table.columns) - 1, 1)
    tables = [
        between_profiles(pairs.of_others(pairs.conditionals), "cityblock") / (2 * others)
        for pairs in table.all_pairs()
    ]
    return _require_association(tables, "ahmad_dey")


@register_measure(
    "cbdm",
    aliases=("dilca",),
    needs="table",
    combine="root",
    triangle=True,
    citation="Ienco, Pensa and Meo (2012), ACM TKDD 6(1), 1-25",
    verified="verified against the Python DILCA of Pensa's group",
    **_FAMILY,
)
def cbdm(table: TableCounts, context: str = "rr", sigma: float = 0.5) -> Learnt:
    """DILCA: the distance between two levels, judged by a context of associated columns::

        T(a, b) = sqrt(mean over the context's levels g of (P(a | g) - P(b | g))^2)

    Association is measured by symmetric uncertainty, a normalized mutual information.
    `context="rr"` takes columns from the most associated down (the earlier wins a tie), skipping
    any that is at least as associated with one already taken. `"m"` takes those whose association
    is at least `sigma` times the mean. With no association at all, T(a, b) is `|p(a) - p(b)|`.
    """
    check_choice("context", context, ["rr", "m"])
    check_share("sigma", sigma)
    margins, joint = pair_entropies(table)
    uncertainty = np.clip(2 * divide(margins - joint, margins), 0, 1)
    contexts, tables = [], []
    for pairs in table.all_pairs():
        own, kept = uncertainty[pairs.position], pairs.is_other
        if context == "rr":
            kept = _not_redundant(own, uncertainty, kept)
        elif kept.any():
            kept &= own >= sigma * own[kept].mean() - _TOLERANCE
        counts = pairs.counts.compress(table.by_level(kept), axis=1)
        distances = between_profiles(divide(counts, counts.sum(axis=0)), "euclidean")
        contexts.append(kept)
        tables.append(divide(distances, np.sqrt(counts.shape[1])))
    findings = {"contexts": table.labelled(contexts), "uncertainty": table.labelled(uncertainty)}
    return Learnt(_require_association(tables, "cbdm"), findings)


@register_measure(
    "cms",
    aliases=("csm",),
    needs="pairs",
    separates=True,
    citation="Jian, Cao, Lu and Gao (2018), IEEE TKDE 30(9), 1810-1823",
    verified="verified against the first author's MATLAB code",
    **_FAMILY,
)
def cms(column: ColumnCounts, pairs: Pairs, alpha: float = 0.5) -> Floats:
    """Coupled metric similarity: a weighted harmonic mean of two similarities::

        intra = A B / (A + B + A B),  A = ln(n(a) + 1),  B = ln(n(b) + 1)
        inter = the mean overlap of P(s | a) and P(s | b) on the levels where both are positive
        T     = 1 - 1 / (alpha / inter + (1 - alpha) / intra)

    Despite the name, this can break the triangle inequality.
    """
    check_share("alpha", alpha)
    inverse = 1 / np.log1p(column.counts)
    similarity = 1 / (1 + (inverse[:, None] + inverse))
    if alpha > 0 and len(pairs) > 1:
        inter = _overlaps(pairs)
        similarity = divide(inter * similarity, alpha * similarity + (1 - alpha) * inter)
    np.fill_diagonal(similarity, 1)
    return np.asarray(1 - similarity)


def pair_entropies(table: TableCounts) -> tuple[Floats, Floats]:
    """H(r) + H(s) and the joint entropy H(r, s), each (p, p), on the rows that have both."""
    margin, joint = np.empty((2, len(table.columns), len(table.columns)))
    for r, pairs in enumerate(table.all_pairs()):
        margin[r] = table.sum_by_column(entropy_terms(pairs.shares.sum(axis=0)))
        joint[r] = table.sum_by_column(entropy_terms(pairs.shares).sum(axis=0))
    return margin + margin.T, (joint + joint.T) / 2


def _not_redundant(own: Floats, uncertainty: Floats, candidates: Bools) -> Bools:
    """The context (p,) under "rr". `own` (p,) is the column's row of `uncertainty` (p, p)."""
    kept, ranks = np.zeros_like(candidates), own.round(12)
    while candidates.any():
        best = np.where(candidates, ranks, -1).argmax()
        kept[best] = True
        candidates = candidates & ~kept & (own > uncertainty[best] + _TOLERANCE)
    return kept


def _overlaps(pairs: Pairs) -> Floats:
    """The similarity `inter` of `cms` between each two levels, (V, V)."""
    shares = np.ascontiguousarray(pairs.of_others(pairs.conditionals).T)
    column_of = pairs.table.by_level(np.arange(len(pairs)))
    column_of = column_of[column_of != pairs.position]
    overlaps = np.zeros((shares.shape[1],) * 2)
    for a in range(1, len(overlaps)):
        filled = np.flatnonzero(shares[:, a])
        if len(filled):
            own, earlier = shares[filled, a, None], shares[filled, :a]
            firsts = np.flatnonzero(np.diff(column_of[filled], prepend=-1))
            low = np.add.reduceat(np.minimum(own, earlier), firsts)
            high = np.add.reduceat(np.maximum(own, earlier) * (earlier > 0), firsts)
            overlaps[a, :a] = divide(high, 2 * high - low).sum(axis=0)
    return np.asarray((overlaps + overlaps.T) / (len(pairs) - 1))


def _require_association(tables: list[Floats], name: str) -> list[Floats]:
    """The tables, unless all are 0 up to rounding. `learn_measure` refuses only exact zeros."""
    if max(table.max() for table in tables) < _TOLERANCE:
        raise MixdistError(
            f"The measure {name!r} uses only the association between columns. Here they are "
            "independent, or there is only one, so it would put all rows at distance 0. "
            'Use "udm" or "hamming".'
        )
    return tables
