"""Measures that depend only on whether two levels match, and on their frequencies.

Each column gives a similarity s, and S is its mean over the columns. Boriah, Chandola and Kumar
(2008) gather most of them; the conversions to a distance are those of Sulc and Rezankova (2019).
"""

import numpy as np

from mixdist.arrays import Floats, divide
from mixdist.measures.counts import ColumnCounts
from mixdist.measures.definition import METRIC, Ratio, register_measure
from mixdist.measures.formulas import mismatches, pair_probability, weight_between
from mixdist.stats.entropy import entropy_terms

BORIAH = "Boriah, Chandola and Kumar (2008), SIAM SDM, 243-254"
FAMILY = {"ordered": False, "keeps_constant": True, "verified": "verified against R nomclust 2.8.0"}

_SULC = "Sulc and Rezankova (2019), Journal of Classification 36, 58-72"
_GOODALL = f"Goodall (1966), Biometrics 22, 882-907; {BORIAH}"
_ON_MATCH = FAMILY | {"triangle": True, "separates": True}
_ODDS = FAMILY | {"combine": "ratio", "equal_at_zero": True}


@register_measure(
    "hamming", aliases=("hdm",), compares_unseen=True, citation=BORIAH, **METRIC, **FAMILY
)
def hamming(column: ColumnCounts) -> Floats:
    """Simple matching: the proportion of columns in which two rows differ."""
    return mismatches(len(column.levels))


@register_measure("goodall", aliases=("goodall1", "gsm"), citation=_GOODALL, **_ON_MATCH)
def goodall(column: ColumnCounts) -> Floats:
    """Goodall's measure: a match on a rare level counts for more. Identical rows are not at 0::

    s(a, a) = 1 - P(two random rows match on a level no more frequent than a);  D = 1 - S
    """
    counts = column.counts
    return _on_match(1 - weight_between(counts, 0 * counts, counts, _match_chance(column)))


@register_measure("goodall2", citation=_GOODALL, **_ON_MATCH)
def goodall2(column: ColumnCounts) -> Floats:
    """A variant of `goodall` that sums over the more frequent levels instead::

    s(a, a) = 1 - P(two random rows match on a level at least as frequent as a);  D = 1 - S
    """
    counts = column.counts
    return _on_match(1 - weight_between(counts, counts, counts + np.inf, _match_chance(column)))


@register_measure("goodall3", citation=_GOODALL, **_ON_MATCH)
def goodall3(column: ColumnCounts) -> Floats:
    """A variant of `goodall`: s(a, a) = 1 - P(two random rows both have level a);  D = 1 - S."""
    return _on_match(1 - _match_chance(column))


@register_measure("goodall4", citation=_GOODALL, **_ON_MATCH)
def goodall4(column: ColumnCounts) -> Floats:
    """The complement of `goodall3`: s(a, a) = P(two random rows both have level a);  D = 1 - S."""
    return _on_match(_match_chance(column))


@register_measure("ve", citation=_SULC, **_ON_MATCH)
def ve(column: ColumnCounts) -> Floats:
    """Variable entropy: s(a, a) = the column's entropy / log2 V;  D = 1 - S."""
    entropy, n_levels = entropy_terms(column.shares).sum(), len(column.levels)
    return _on_match(np.full(n_levels, divide(entropy, np.log2(n_levels))))


@register_measure("vm", citation=_SULC, **_ON_MATCH)
def vm(column: ColumnCounts) -> Floats:
    """Variable mutability: s(a, a) = (1 - sum of p^2) V / (V - 1);  D = 1 - S."""
    gini, n_levels = 1 - (column.shares**2).sum(), len(column.levels)
    return _on_match(np.full(n_levels, divide(gini * n_levels, n_levels - 1)))


@register_measure("gambaryan", combine="ratio", column_weights=False, citation=BORIAH, **_ON_MATCH)
def gambaryan(column: ColumnCounts) -> Ratio:
    """Gambaryan's measure: s(a, a) = the binary entropy of p(a);  D = 1 - sum of s / sum of V."""
    table = _on_match(entropy_terms(column.shares) + entropy_terms(1 - column.shares))
    return Ratio(len(table) - 1 + table, len(table), table)


@register_measure("burnaby", equal_at_zero=True, citation=BORIAH, **FAMILY)
def burnaby(column: ColumnCounts) -> Floats:
    """Burnaby's measure: a mismatch of frequent levels counts less. Binary columns add nothing::

    s(a, b) = L / (L + ln(odds(a) odds(b))),  L = 2 sum of ln(1 - p);  D = 1 - S
    """
    if len(column.levels) <= 2:
        return np.zeros((len(column.levels),) * 2)
    absent = np.log(column.counts.sum() - column.counts) - np.log(column.counts.sum())
    log_odds, whole = np.log(column.shares) - absent, 2 * absent.sum()
    both = (log_odds[:, None] + log_odds) * mismatches(len(absent))
    return np.asarray(both / (whole + both))


@register_measure("eskin", separates=True, citation=BORIAH, **_ODDS)
def eskin(column: ColumnCounts) -> Ratio:
    """Eskin's measure: a mismatch counts for less in a column with many levels::

    s(a, b) = V^2 / (V^2 + 2);  D = 1 / S - 1
    """
    n_levels = len(column.levels)
    return _odds_of_mismatch(np.full((n_levels, n_levels), 2 / n_levels**2))


@register_measure("iof", citation=BORIAH, **_ODDS)
def iof(column: ColumnCounts) -> Ratio:
    """Inverse occurrence frequency. A mismatch with a level that occurs once counts as a match::

    s(a, b) = 1 / (1 + ln n(a) ln n(b));  D = 1 / S - 1
    """
    logs = np.log(np.maximum(column.counts, 1))
    return _odds_of_mismatch(np.outer(logs, logs))


@register_measure("of", separates=True, citation=BORIAH, **_ODDS)
def occurrence_frequency(column: ColumnCounts) -> Ratio:
    """Occurrence frequency: s(a, b) = 1 / (1 + ln p(a) ln p(b));  D = 1 / S - 1."""
    logs = np.log(column.shares)
    return _odds_of_mismatch(np.outer(logs, logs))


@register_measure(
    "smirnov", combine="ratio", column_weights=False, separates=True, citation=BORIAH, **FAMILY
)
def smirnov(column: ColumnCounts) -> Ratio:
    """Smirnov's measure. With K the sum of the odds p / (1 - p) of all levels but a and b::

    s(a, a) = 2 + 1 / odds(a) + K,  s(a, b) = K;  D = 1 / (1 + sum of s / sum of V)
    """
    others = column.counts.sum() - column.counts
    odds, n_levels = divide(column.counts, others), len(others)
    similarity = odds.sum() - (odds[:, None] + odds)
    np.fill_diagonal(similarity, 2 + others / column.counts + odds.sum() - odds)
    top = np.full_like(similarity, n_levels)
    return Ratio(top, n_levels + similarity, similarity.max() - similarity)


def _match_chance(column: ColumnCounts) -> Floats:
    return pair_probability(column.counts, column.counts.sum())


def _on_match(similarity: Floats) -> Floats:
    """The level table 1 - s, where matches have the `similarity` (V,) and mismatches s = 0."""
    return np.asarray(1 - np.diag(np.clip(similarity, 0, 1)))


def _odds_of_mismatch(odds: Floats) -> Ratio:
    """The term of D = 1 / S - 1, where a match has s = 1 and a mismatch s = 1 / (1 + odds)."""
    np.fill_diagonal(odds, 0)
    table = odds / (1 + odds)
    return Ratio(table, 1 / (1 + odds), table)
