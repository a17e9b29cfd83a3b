"""The distance of Jia, Cheung and Liu, which looks at related columns in pairs."""

import numpy as np

from mixdist.arrays import divide, starts_of
from mixdist.engine.coupled import CoupledDistance
from mixdist.errors import check_share
from mixdist.measures.context import pair_entropies
from mixdist.measures.counts import TableCounts
from mixdist.measures.definition import Learnt, register_measure
from mixdist.measures.formulas import chance_of_two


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
    """A column's context is itself and each s whose redundancy I with it exceeds `beta`::

        I(r, s) = mutual information / joint entropy;  beta is by default its mean
        k(x)    = I(r, s) times the chance that two rows share x's levels of r and s
        t_r     = sum of k(x) + k(y) over the context, where the rows differ in r or in s
        D       = mean of t_r, weighted by the chance of a match where the rows differ in r,
                  and by the chance of a mismatch where they agree

    It has no level tables, and does not split by column.
    """
    margins, joint = pair_entropies(table)
    redundancy = np.clip(divide(margins - joint, joint), 0, 1)
    np.fill_diagonal(redundancy, 1)
    related = (
        redundancy > (redundancy.mean() if beta is None else check_share("beta", beta)) + 1e-12
    )
    np.fill_diagonal(related, False)

    contexts = [[r, *np.flatnonzero(others).tolist()] for r, others in enumerate(related)]
    chances = []
    for pairs, context in zip(table.all_pairs(), contexts, strict=True):
        by_level = chance_of_two(pairs.counts, table.by_level(pairs.totals))
        by_column = np.split(by_level, table.starts[1:-1], axis=1)
        chances += [redundancy[pairs.position, s] * by_column[s].ravel() for s in context]
    same = [chance_of_two(column.counts, column.counts.sum()).sum() for column in table.columns]
    distance = CoupledDistance(
        np.array([(context[0], s) for context in contexts for s in context]).T,
        starts_of([len(context) for context in contexts]),
        starts_of([len(each) for each in chances])[:-1],
        np.concatenate(chances),
        # A trace, so that a sum of weights of 0 gives 0, and only no shared column gives NaN.
        np.clip(same, 1e-200, 1 - 1e-16),
    )
    np.fill_diagonal(related, True)
    findings = {"contexts": table.labelled(related), "redundancy": table.labelled(redundancy)}
    return Learnt(findings=findings, distance=distance)
