"""The size and power of profile's tests and of "No structure", by simulation."""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import mixdist as md

QUICK = {"k": 2, "algorithm": "kmd", "measure": "hamming", "n_init": 1}
Rng = np.random.Generator


def raked(rng: Rng, *margins: np.ndarray) -> np.ndarray:
    """Weights that move each margin's shares to targets up to twice or half as great."""
    weights = np.ones(len(margins[0]))
    targets = [np.bincount(m) * 2 ** rng.uniform(-1, 1, m.max() + 1) for m in margins]
    for _ in range(10):
        for margin, target in zip(margins, targets, strict=True):
            weights *= target[margin] / target.sum() / np.bincount(margin, weights)[margin]
    return weights * len(weights)


# Each gives weights, from a trait of the rows (the cluster, or the first column) and the second.
WEIGHTS: dict[str, Callable[[Rng, np.ndarray, np.ndarray], np.ndarray]] = {
    "none": lambda rng, a, b: np.ones(len(a)),
    "raking": lambda rng, a, b: raked(rng, a, b, rng.integers(5, size=len(a))),
    "3": lambda rng, a, b: np.where(a == 0, 3.0, 1),
    "1/5": lambda rng, a, b: np.where(a == 0, 0.2, 1),
    "lognormal": lambda rng, a, b: rng.lognormal(0, 0.8, len(a)),
    "product": lambda rng, a, b: 2.0 ** (a > 0) * 2.0 ** (b > 0),
    "extreme": lambda rng, a, b: np.where(np.arange(len(a)) < 5, 50.0, 1),
}


def fit(table: pd.DataFrame, *, on_dask: bool, **keywords: object) -> md.ClusterResult:
    if on_dask:
        import dask.dataframe as dd

        table = dd.from_pandas(table, npartitions=2)
    return md.fit(table, weights="w", **{**QUICK, **keywords})


def rejections(
    weights: str, draws: int, *, shift: float = 0, small: int = 200, on_dask: bool = False
) -> dict[str, float]:
    """How often profile rejects at 5%: 2,000 rows in three clusters, of which 0 is `small`."""
    rng, p_values = np.random.default_rng(0), []
    cluster = np.append(np.zeros(small, int), 1 + np.arange(2000 - small) % 2)
    for _ in range(-(-draws // 100)):
        table = {"cluster": pd.Categorical(cluster)}
        table["w"] = WEIGHTS[weights](rng, cluster, rng.integers(2, size=2000))
        cuts = {"4 levels": [-0.7, 0, 0.7], "rare levels": [0, 1.6, 2, 2.3, 2.6]}
        for r in range(100):
            x = rng.normal(size=2000) + shift * (cluster == 0)
            table[f"numbers:{r}"] = np.where(rng.random(2000) < 0.1, np.nan, x)
            table |= {f"{n}:{r}": pd.Categorical(np.digitize(x, cut)) for n, cut in cuts.items()}
        result = fit(pd.DataFrame(table), on_dask=on_dask, formula="~ cluster", k=3)
        p_values.append(result.profile(list(table)[2:]).groupby("column")["p_value"].first())
    found = pd.concat(p_values).drop("cluster")
    return (found < 0.05).groupby(lambda name: name.split(":")[0]).mean().to_dict()


# Rows, columns, the odds of the levels, the share of gaps, and the strength of weak clusters.
SHAPES = {
    "yes/no": (2000, 6, [1, 1], 0, 0.19),
    "ordinal, gaps": (300, 10, [8, 4, 2, 1, 1], 0.3, 0.36),
    "rare levels": (500, 12, [90, 7, 3], 0, 0.1),
}


def noted(
    weights: str, shape: tuple, draws: int, *, clustered: bool = False, on_dask: bool = False
) -> float:
    """How often the note is given. Rows are drawn with chances inverse to their weights."""
    rows, columns, odds, gaps, strength = shape
    rng, count = np.random.default_rng(0), 0
    for _ in range(draws):
        size = (rows * (8 if weights in ("3", "1/5", "product") else 1), columns)
        codes = rng.choice(len(odds), size, p=np.divide(odds, sum(odds)))
        if clustered:  # some cells take the level of their row's cluster
            codes = np.where(rng.random(size) < strength, rng.integers(2, size=(size[0], 1)), codes)
        w = WEIGHTS[weights](rng, codes[:, 0], codes[:, 1])
        if len(w) > rows:
            kept = np.flatnonzero(rng.random(len(w)) < w.min() / w)[:rows]
            codes, w = codes[kept], w[kept]
        codes[rng.random(codes.shape) < gaps] = -1
        level = partial(pd.Categorical.from_codes, categories=range(len(odds)), ordered=gaps > 0)
        table = pd.DataFrame({f"q{r}": level(codes[:, r]) for r in range(columns)}).assign(w=w)
        count += any("No structure" in note for note in fit(table, on_dask=on_dask).notes)
    return count / draws


def show(title: str, lines: dict[str, dict[str, float]]) -> None:
    print(f"{title}, in %\n{(100 * pd.DataFrame(lines).T).round(1).to_string()}\n", flush=True)


def profile(draws: int) -> None:
    for title, keywords in {
        "size (3 to 7)": {},
        "size with a cluster of 20 rows": {"small": 20},
        "power at a shift of 0.2": {"shift": 0.2},
    }.items():
        lines = {w: rejections(w, 5 * draws, **keywords) for w in list(WEIGHTS)[:5]}
        show(f"profile: {title}", lines)


def structure(draws: int, *, clustered: bool = False) -> None:
    lines = {
        w: {name: noted(w, shape, draws, clustered=clustered) for name, shape in SHAPES.items()}
        for w in WEIGHTS
    }
    tables = (
        "weak clusters (100 less the power)" if clustered else "independent columns (95 or more)"
    )
    show(f'"No structure" on {tables}', lines)


def dask(draws: int) -> None:
    lines = {w: rejections(w, 5 * draws, on_dask=True) for w in ("none", "raking", "3", "1/5")}
    show("profile on Dask: size (3 to 7)", lines)
    shapes = {"2,000 rows": SHAPES["yes/no"], "40,000 rows": (40_000, 12, [1] * 5, 0, 0)}
    lines = {
        w: {name: noted(w, shape, draws, on_dask=True) for name, shape in shapes.items()}
        for w in ("none", "product")
    }
    show('"No structure" on Dask, on independent columns (95 or more)', lines)


def main() -> None:
    parts = {"profile": profile, "structure": structure, "dask": dask}
    parts["power"] = partial(structure, clustered=True)
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--draws", type=int, default=400, help="profile takes five times as many")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in given.parts or parts:
        parts[name](given.draws)


if __name__ == "__main__":
    main()
