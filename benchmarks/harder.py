"""More generated tables with obvious clusters, drawn from other models than those of `awkward`."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.awkward import Planted, clear

_ROWS = 1000


def likert(
    rng: Generator, rows: int = _ROWS, k: int = 3, *, items: int = 12, style: float = 0.0
) -> Planted:
    """Five-point items cut from normal scores. `style` is the spread of a person's yea-saying."""
    cluster = rng.integers(k, size=rows)
    means = 1.3 * _corners(rng, k, items)
    scores = means[cluster] + rng.normal(size=(rows, items)) + style * rng.normal(size=(rows, 1))
    codes = np.digitize(scores, [-1.5, -0.5, 0.5, 1.5])
    return _named(codes, "q").astype(pd.CategoricalDtype(range(5), ordered=True)), cluster


def symptoms(
    rng: Generator, rows: int = _ROWS, k: int = 4, *, each: int = 8, chance: float = 0.7
) -> Planted:
    """Yes or no columns, `each` of them common in one cluster and rare in the rest."""
    cluster = rng.integers(k, size=rows)
    chances = np.where(np.arange(k * each) // each == cluster[:, None], chance, 0.04)
    return _named(rng.random(chances.shape) < chances, "s"), cluster


def blobs(
    rng: Generator,
    rows: int = _ROWS,
    k: int = 4,
    *,
    columns: int = 4,
    apart: float = 7.0,
    shares: list[float] | None = None,
    noise: Callable[[tuple[int, int]], np.ndarray] | None = None,
) -> Planted:
    """Round clusters at random places, the nearest two `apart` standard deviations apart."""
    cluster = rng.choice(k, rows, p=shares)
    centers = max((rng.random((k, columns)) for _ in range(20)), key=_least_gap)
    draws = (noise or rng.standard_normal)((rows, columns))
    return _named(apart / _least_gap(centers) * centers[cluster] + draws, "x"), cluster


def profiles(rng: Generator, rows: int = _ROWS, k: int = 4) -> Planted:
    """Nominal columns whose shares are drawn afresh for each cluster, and unequal sizes."""
    cluster = rng.choice(k, rows, p=rng.dirichlet(np.full(k, 8)))
    running = rng.dirichlet(np.full(5, 0.3), (k, 14)).cumsum(axis=2)
    codes = (rng.random((rows, 14, 1)) > running[cluster]).sum(axis=2)
    return _named(codes, "c").astype("category"), cluster


def across_a_factor(
    rng: Generator, rows: int = _ROWS, *, columns: int = 6, loading: float = 3.0
) -> Planted:
    """Three clusters whose centres differ only at right angles to a factor common to all columns.

    The nearest two are 6.5 standard deviations of the noise apart.
    """
    cluster = rng.integers(3, size=rows)
    centers = rng.normal(size=(3, columns))
    centers -= centers.mean(axis=1, keepdims=True)
    cells = 6.5 / _least_gap(centers) * centers[cluster] + loading * rng.normal(size=(rows, 1))
    return _named(cells + rng.normal(size=cells.shape), "x"), cluster


def one_trait(
    rng: Generator,
    rows: int = _ROWS,
    *,
    kind: str = "numeric",
    trait: str = "normal",
    columns: int = 10,
    loading: float = 1.5,
) -> pd.DataFrame:
    """No clusters: each column is one smooth trait times about `loading` or minus that, plus noise.

    `kind` is one of `COLUMN_KINDS`, and `trait` one of `TRAITS`.
    """
    scores = TRAITS[trait](rng, rows)
    cuts = list(_CUTS.values()) if kind == "mixed" else [_CUTS[kind]]
    table = {}
    for column in range(columns):
        slope = loading * rng.uniform(0.7, 1.3) * rng.choice([-1, 1])
        values = slope * scores + rng.normal(size=rows)
        table[f"v{column}"] = cuts[column % len(cuts)](values / values.std(), rng.normal())
    return pd.DataFrame(table)


def _named(cells: np.ndarray, prefix: str) -> pd.DataFrame:
    return pd.DataFrame(cells).add_prefix(prefix)


def _least_gap(points: np.ndarray) -> float:
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    return gaps[np.triu_indices(len(points), 1)].min()


def _corners(rng: Generator, k: int, columns: int) -> np.ndarray:
    return max((rng.choice([-1, 1], (k, columns)) for _ in range(200)), key=_least_gap)


def _beside_noise(planted: Planted, rng: Generator, numeric: int, categorical: int) -> Planted:
    table, cluster = planted
    numbers = _named(rng.normal(size=(len(table), numeric)), "z")
    levels = _named(rng.integers(3, size=(len(table), categorical)), "n").astype("category")
    return table.join([numbers, levels]), cluster


def _counts(rng: Generator) -> Planted:
    cluster = rng.integers(3, size=_ROWS)
    rates = np.where(np.arange(6) % 3 == cluster[:, None], 7, 1)
    return _named(rng.poisson(rates), "x"), cluster


def _spending(rng: Generator) -> Planted:
    cluster = rng.integers(3, size=_ROWS)
    buys = rng.random((_ROWS, 12)) < np.where(np.arange(12) % 3 == cluster[:, None], 0.85, 0.05)
    return _named(buys * rng.lognormal(3, 1, buys.shape), "x"), cluster


def _spreads(rng: Generator) -> Planted:
    cluster = rng.integers(3, size=_ROWS)
    centers, spreads = np.array([[0, 0, 0], [3, 3, 0], [12, 0, 9]]), np.array([0.3, 0.7, 3])
    return _named(
        centers[cluster] + spreads[cluster, None] * rng.normal(size=(_ROWS, 3)), "x"
    ), cluster


def _correlated(rng: Generator) -> Planted:
    def draws(shape: tuple[int, int]) -> np.ndarray:
        return 0.7 * rng.normal(size=shape) + 0.7 * rng.normal(size=(shape[0], 1))

    return blobs(rng, columns=6, apart=9, noise=draws)


def _small_and_correlated(rng: Generator) -> Planted:
    table, cluster = blobs(rng, k=3, columns=5, apart=14, shares=[0.8, 0.15, 0.05])
    return table.add(1.5 * rng.normal(size=_ROWS), axis=0), cluster


def _one_column(rng: Generator) -> Planted:
    return blobs(rng, k=3, columns=1, apart=8)


def _twin_questions(rng: Generator) -> Planted:
    table, cluster = clear(rng, k=4, numeric=0, categorical=10, shares=[0.6, 0.25, 0.1, 0.05])
    return table.join(table.iloc[:, :3].add_suffix("_again")), cluster


def _nested_noise(rng: Generator) -> Planted:
    table, cluster = clear(rng, numeric=0)
    town = rng.integers(40, size=_ROWS)
    places = pd.DataFrame({"town": town, "county": town // 4, "region": town // 10})
    return table.join(places.astype("category")), cluster


def _repeated_number(rng: Generator) -> Planted:
    table, cluster = blobs(rng, k=3)
    height = rng.normal(170, 10, _ROWS)
    return table.assign(cm=height, inches=(height / 2.54).round()), cluster


def _three_units(rng: Generator) -> Planted:
    table, cluster = blobs(rng, k=3)
    height = rng.normal(170, 10, _ROWS)
    units = {"cm": height, "inches": (height / 2.54).round(1), "m": (height / 100).round(2)}
    return table.assign(**units), cluster


def _wild_cells(rng: Generator) -> Planted:
    table, cluster = blobs(rng, columns=6, apart=9)
    return table.mask(rng.random(table.shape) < 0.02, table * 100), cluster


def _gaps_in_numbers(rng: Generator) -> Planted:
    table, cluster = blobs(rng, columns=8, apart=9)
    return table.mask(rng.random(table.shape) < 0.3), cluster


def _grid(rng: Generator) -> Planted:
    cluster = rng.integers(6, size=_ROWS)
    return _named(
        8 * np.column_stack(divmod(cluster, 2)) + rng.normal(size=(_ROWS, 2)), "x"
    ), cluster


HARDER: dict[str, Callable[[Generator], Planted]] = {
    "Likert items": likert,
    "Likert items with yea-saying": lambda rng: likert(rng, style=0.7),
    "sparse yes or no": symptoms,
    "sparse 0/1 numbers": lambda rng: (lambda t, c: (t.astype(int), c))(*symptoms(rng)),
    "random profiles": profiles,
    "Poisson counts": _counts,
    "zero-inflated spending": _spending,
    "heavy tails": lambda rng: blobs(rng, apart=9, noise=lambda shape: rng.standard_t(2.5, shape)),
    "unequal spreads": _spreads,
    "correlation within clusters": _correlated,
    "small clusters with correlation": _small_and_correlated,
    "90%, 7% and 3%": lambda rng: blobs(rng, k=3, apart=10, shares=[0.9, 0.07, 0.03]),
    "one column": _one_column,
    "one column among noise": lambda rng: _beside_noise(_one_column(rng), rng, 3, 3),
    "two columns among 20 of noise": lambda rng: _beside_noise(blobs(rng, columns=2), rng, 10, 10),
    "levels among 30 noisy numbers": lambda rng: _beside_noise(clear(rng, numeric=0), rng, 30, 0),
    "a grid": _grid,
    "repeated questions, unequal sizes": _twin_questions,
    "town, county and region as noise": _nested_noise,
    "a noise number in two units": _repeated_number,
    "2% wild cells": _wild_cells,
    "30% gaps in numbers": _gaps_in_numbers,
    "15 clusters": lambda rng: blobs(rng, k=15, columns=5),
    "60 rows": lambda rng: clear(rng, 60),
}

# Kinds on which a method can be right in one draw and wrong in the next, so they are drawn often.
REDRAWN: dict[str, Callable[[Generator], Planted]] = {
    "across a common factor": across_a_factor,
    "90%, 7% and 3%": HARDER["90%, 7% and 3%"],
    "98%, 1% and 1%": lambda rng: blobs(rng, k=3, apart=10, shares=[0.98, 0.01, 0.01]),
    "a noise number in three units": _three_units,
}

# Each has mean 0 and variance 1.
TRAITS: dict[str, Callable[[Generator, int], np.ndarray]] = {
    "normal": lambda rng, rows: rng.normal(size=rows),
    "uniform": lambda rng, rows: np.sqrt(3) * rng.uniform(-1, 1, rows),
    "skewed": lambda rng, rows: (rng.gamma(4, size=rows) - 4) / 2,
}
_CUTS: dict[str, Callable[[np.ndarray, float], object]] = {
    "numeric": lambda values, _: values,
    "Likert": lambda values, shift: pd.Categorical(
        np.digitize(values + 0.3 * shift, [-1.2, -0.4, 0.4, 1.2]), ordered=True
    ),
    "binary": lambda values, shift: values > 0.6 * shift,
}
COLUMN_KINDS = (*_CUTS, "mixed")
