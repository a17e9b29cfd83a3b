"""Measures that know only whether two levels match, and how common they are."""

from mixdist.arrays import Floats
from mixdist.measures.counts import ColumnCounts
from mixdist.measures.definition import register_measure
from mixdist.measures.formulas import mismatches


@register_measure(
    "hamming",
    aliases=("hdm",),
    ordered=False,
    keeps_constant=True,
    compares_unseen=True,
    equal_at_zero=True,
    separates=True,
    triangle=True,
    citation="Sokal and Michener (1958)",
    verified="verified against R nomclust 2.8.0",
)
def hamming(column: ColumnCounts) -> Floats:
    """The share of columns in which two rows differ."""
    return mismatches(len(column.levels))
