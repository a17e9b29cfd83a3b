"""The ridit distance, as a mixdist plugin."""

import numpy as np

import mixdist as md


@md.register_measure(
    "ridit",
    needs="counts",
    combine="mean",
    equal_at_zero=True,
    separates=True,
    triangle=True,
    citation="Bross (1958), Biometrics 14, 18-38",
    verified="verified against mid-ranks from SciPy",
)
def ridit(column: md.ColumnCounts) -> np.ndarray:
    """Two ordered levels are as far apart as the share of rows that lies between them::

        ridit(a) = the share of rows below a, plus half the share at a
        T(a, b)  = |ridit(a) - ridit(b)|

    Bross defined the score; taking its differences as distances is our choice. In a nominal
    column any two levels are at 1.
    """
    if column.kind == "nominal":
        return 1 - np.eye(len(column.levels))
    ridits = column.shares.cumsum() - column.shares / 2
    return np.abs(ridits[:, None] - ridits)
