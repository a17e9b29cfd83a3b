"""Generated tables whose clusters are obvious, each with one thing that trips methods up."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

Planted = tuple[pd.DataFrame, np.ndarray]


def clear(
    rng: Generator,
    rows: int = 1000,
    k: int = 3,
    *,
    categorical: int = 8,
    numeric: int = 3,
    levels: int | None = None,
    purity: float = 0.7,
    gap: float = 3.0,
    shares: list[float] | None = None,
) -> Planted:
    """A categorical cell is typical of its cluster with chance `purity`, and otherwise any level.

    Numeric means are `gap` standard deviations apart.
    """
    cluster = rng.choice(k, rows, p=shares)
    columns: dict[str, object] = {}
    for column in range(categorical):
        size = levels or int(rng.integers(3, 8))
        typical = rng.permutation(np.resize(rng.permutation(size), k))[cluster]
        codes = np.where(rng.random(rows) < purity, typical, rng.integers(size, size=rows))
        columns[f"c{column}"] = pd.Categorical(
            codes, range(size), ordered=not levels and column % 2 == 1
        )
    for column in range(numeric):
        columns[f"x{column}"] = gap * rng.permutation(k)[cluster] + rng.normal(size=rows)
    return pd.DataFrame(columns), cluster


def independent(rng: Generator, rows: int) -> pd.DataFrame:
    """Skewed columns of every kind that have nothing to do with each other."""
    columns: dict[str, object] = {}
    for column in range(int(rng.integers(3, 12))):
        size = int(rng.integers(2, 8))
        codes = rng.choice(size, rows, p=rng.dirichlet(np.full(size, 2)))
        columns[f"c{column}"] = pd.Categorical(codes, ordered=column % 2 == 1)
    for column in range(int(rng.integers(4))):
        columns[f"x{column}"] = rng.gamma(1 + 3 * column, size=rows)
    return pd.DataFrame(columns)


def _with(
    change: Callable[[pd.DataFrame, Generator], pd.DataFrame], **shape: object
) -> Callable[[Generator], Planted]:
    def make(rng: Generator) -> Planted:
        table, cluster = clear(rng, **shape)
        return change(table, rng), cluster

    return make


def _noise(rng: Generator, rows: int, levels: int) -> pd.Categorical:
    return pd.Categorical(rng.integers(levels, size=rows))


def _outlier(table: pd.DataFrame, _: Generator) -> pd.DataFrame:
    return table.assign(x0=table["x0"].mask(table.index == 0, 1e9))


def _code(table: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return table.assign(x0=table["x0"].mask(rng.random(len(table)) < 0.08, 9999))


def _duplicated(table: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    noise = _noise(rng, len(table), 3)
    return table.assign(noise=noise, again=noise)


def _many_copies(table: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return table.assign(**dict.fromkeys("pqrs", _noise(rng, len(table), 3)))


def _dependent(table: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    common = rng.normal(size=len(table))
    return table.assign(**{name: common + rng.normal(scale=0.5, size=len(table)) for name in "uv"})


def _skipped_block(table: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    skipped = rng.random(len(table)) < 0.4
    return table.mask(np.outer(skipped, np.arange(table.shape[1]) < table.shape[1] // 2))


def _noise_columns(table: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    noise = {f"n{column}": _noise(rng, len(table), 4) for column in range(20)}
    return table.assign(
        **noise, **{f"z{column}": rng.normal(size=len(table)) for column in range(5)}
    )


def _zero_inflated(table: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return table.assign(spend=rng.exponential(size=len(table)) * (rng.random(len(table)) < 0.3))


def _skewed(table: pd.DataFrame, _: Generator) -> pd.DataFrame:
    return table.assign(**np.exp(table.select_dtypes("number")))


def _distant(rng: Generator, *, only_numeric: bool) -> Planted:
    table, cluster = clear(rng, shares=[0.5, 0.45, 0.05], purity=0 if only_numeric else 0.7)
    return table.assign(**table.select_dtypes("number").add(20 * (cluster == 2), axis=0)), cluster


AWKWARD: dict[str, Callable[[Generator], Planted]] = {
    "plain": clear,
    "signal in numeric columns": lambda rng: clear(rng, purity=0),
    "signal in one numeric pair": lambda rng: clear(rng, purity=0, numeric=2, gap=4),
    "signal in categorical columns": lambda rng: clear(rng, gap=0),
    "30-level nominals": lambda rng: clear(rng, levels=30, categorical=5, gap=0),
    "a huge outlier": _with(_outlier, purity=0, gap=4),
    "a code 9999": _with(_code, purity=0, gap=4),
    "a 300-level noise column": _with(lambda t, rng: t.assign(town=_noise(rng, len(t), 300))),
    "a duplicated noise column": _with(_duplicated, categorical=5, numeric=0, purity=0.8),
    "a noise column four times": _with(_many_copies, numeric=0),
    "dependent noise columns": _with(_dependent, numeric=0),
    "30% gaps": _with(lambda t, rng: t.mask(rng.random(t.shape) < 0.3)),
    "a skipped block": _with(_skipped_block),
    "200 columns": lambda rng: clear(rng, categorical=180, numeric=20, purity=0.2, gap=0.3),
    "25 noise columns": _with(_noise_columns, categorical=4, numeric=1),
    "a zero-inflated column": _with(_zero_inflated),
    "skewed numbers": _with(_skewed, purity=0),
    "unequal sizes": lambda rng: clear(rng, k=4, shares=[0.65, 0.2, 0.1, 0.05]),
    "a distant 5%": lambda rng: _distant(rng, only_numeric=False),
    "a distant 5%, numeric only": lambda rng: _distant(rng, only_numeric=True),
    "eight clusters": lambda rng: clear(rng, k=8),
    "numeric only, five clusters": lambda rng: clear(rng, k=5, categorical=0, numeric=2, gap=4),
}
