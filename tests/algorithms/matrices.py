"""Full matrices of distances, for checking the algorithms that do without one."""

import numpy as np

import mixdist as md


def square(table, measure, **keywords):
    """With a diagonal of 0, and the mean distance for two rows that share no column."""
    distances = md.dist(table, measure=measure, **keywords)
    return np.nan_to_num(distances.to_numpy(), nan=np.nanmean(distances.condensed))
