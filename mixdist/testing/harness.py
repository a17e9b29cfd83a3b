"""Seeded tables for the checks, and the loop that runs them."""

import pickle
import random
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from mixdist.errors import MixdistError


def sample_table(
    rng: np.random.Generator, rows: int, *, noise: float = 0.5, numeric: bool = True
) -> tuple[pd.DataFrame, pd.Series]:
    """A table with every kind of column, and the three planted clusters of its rows."""
    cluster = rng.permutation(np.arange(rows) % 3)

    def column(typical: list[int], labels: list[str], *, ordered: bool) -> Any:
        random_codes = rng.choice(len(labels), rows, p=rng.dirichlet(np.full(len(labels), 3)))
        codes = np.where(rng.random(rows) < noise, random_codes, np.take(typical, cluster))
        return pd.Categorical.from_codes(codes, pd.Index(labels), ordered)

    table = pd.DataFrame(
        {
            "size": column([0, 2, 4], ["XS", "S", "M", "L", "XL"], ordered=True),
            "color": column([0, 1, 3], ["blue", "green", "grey", "red"], ordered=False),
            "grade": column([2, 0, 1], ["low", "mid", "high"], ordered=True),
            "shape": column([1, 2, 0], ["flat", "long", "round"], ordered=False),
            "fabric": column([2, 0, 1], ["cotton", "silk", "wool"], ordered=False),
            "lined": column([0, 1, 1], ["no", "yes"], ordered=False),
        }
    )
    if numeric:
        table["price"] = 10 + 3 * cluster + rng.normal(scale=4 * noise, size=rows)
    return table, pd.Series(cluster)


def with_missing(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The table with about 10% of cells missing, but none in column 0, so rows stay comparable."""
    blank = rng.random(table.shape) < 0.1
    np.fill_diagonal(blank, True)
    blank[:, 0] = False
    return table.mask(blank)


def require(holds: Any, failure: str) -> None:
    """Fail the check, even when Python runs without assertions."""
    if not holds:
        raise AssertionError(failure)


def run_checks(
    what: str, checks: Iterable[Callable[[np.random.Generator], None]], seeds: int
) -> None:
    """Run each check with several seeds, and raise one AssertionError for all that failed."""
    failures = []
    for check in checks:
        try:
            for seed in range(seeds):
                before = _global_random_state()
                check(np.random.default_rng(seed))
                require(_global_random_state() == before, "it uses the global random state")
        except (AssertionError, MixdistError) as failure:
            failures.append(str(failure))
    listed = "".join(f"\n- {failure}" for failure in dict.fromkeys(failures))
    require(not failures, f"{what} does not conform:{listed}")


def _global_random_state() -> bytes:
    return pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002
