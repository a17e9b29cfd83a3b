"""The distance of Jia, Cheung and Liu, which looks at related columns in pairs."""

import numpy as np

from mixdist.arrays import divide, starts_of
from mixdist.engine.coupled import CoupledDistance
from mixdist.errors import check_share
from mixdist.measures.context import pair_entropies
from mixdist.measures.counts import TableCounts
from mixdist.measures.definition import Learnt, register_measure
from mixdist.measures.formulas import pair_probability


@register_measure(
    "jdm",
    needs="table",
    combine="ratio",
    ordered=False,
    column_weights=False,
    equal_at_zero=True,
    citation="Jia, Cheung and Liu (2016), IEEE TNNLS 27(5), 1065-1079",
    verified="reconstructed from two third-party programs",
)
def jdm(table: TableCounts, beta: float | None = None) -> Learnt:
    """The distance of Jia, Cheung and Liu, which compares rows on pairs of associated columns::

        I(r, s) = mutual information / joint entropy
        k(x)    = I(r, s) P(two random rows both have row x's levels of r and s)
        t_r     = sum of k(x) + k(y) over the s in r's context, where x and y differ in r or s
        D       = mean of t_r, weighted by the probability of a match in r if x and y differ
                  in r, and by that of a mismatch if they agree

    The context of r is r itself and each s whose redundancy I(r, s) exceeds `beta`, by default the
    mean of I. The measure has no level tables, and does not split by column.
    """
    margins, joint = pair_entropies(table)
    redundancy = np.clip(divide(margins - joint, joint), 0, 1)
    np.fill_diagonal(redundancy, 1)
    threshold = redundancy.mean() if beta is None else check_share("beta", beta)
    related = redundancy > threshold + 1e-12  # rounding error must not break a tie
    np.fill_diagonal(related, False)

    contexts = [[r, *np.flatnonzero(others).tolist()] for r, others in enumerate(related)]
    chances = []
    for pairs, context in zip(table.all_pairs(), contexts, strict=True):
        by_level = pair_probability(pairs.counts, table.by_level(pairs.totals))
        by_column = np.split(by_level, table.starts[1:-1], axis=1)
        chances += [redundancy[pairs.position, s] * by_column[s].ravel() for s in context]
    same = [pair_probability(column.counts, column.counts.sum()).sum() for column in table.columns]
    distance = CoupledDistance(
        np.array([(context[0], s) for context in contexts for s in context]).T,
        starts_of([len(context) for context in contexts]),
        starts_of([len(each) for each in chances])[:-1],
        np.concatenate(chances),
        # Weights stay positive, so that D is NaN only for rows with no column observed in both.
        np.clip(same, 1e-200, 1 - 1e-16),
    )
    np.fill_diagonal(related, True)
    findings = {"contexts": table.labelled(related), "redundancy": table.labelled(redundancy)}
    return Learnt(findings=findings, distance=distance)
