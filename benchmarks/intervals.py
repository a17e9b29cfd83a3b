"""The coverage of 95% intervals for latent classes: `python -m benchmarks.intervals [samples]`."""

import sys
from typing import Any

import numpy as np
import pandas as pd

import mixdist as md

CHANCES = np.array([[0.85, 0.8, 0.75, 0.8, 0.7, 0.75], [0.2, 0.3, 0.25, 0.15, 0.3, 0.35]])
CASES = [
    ("complete", "lca"),
    ("missing", "lca"),
    ("weights", "lca"),
    ("missing, numeric", "lca"),
    ("direct effect, noise, skew", "hybrid"),
]


def draw(rng: np.random.Generator, case: str) -> tuple[pd.DataFrame, Any, pd.DataFrame]:
    """A sample of about 600 rows from two classes, its weights, and the true values."""
    rows = 2000 if "weights" in case else 600
    group = (rng.random(rows) < 0.35) * 1
    table = pd.DataFrame(rng.random((rows, 6)) < CHANCES[group], columns=list("abcdef"))
    truth = {("(class)", "share"): [0.65, 0.35]}
    truth |= {(name, "yes"): CHANCES[:, r] for r, name in enumerate(table)}
    if "direct" in case:
        table["f"] = table["f"].where(rng.random(rows) < 0.4, table["e"])
        truth["f", "yes"] = CHANCES[:, 4:] @ [0.6, 0.4]
    if "noise" in case:
        table["noise"] = rng.random(rows) < 0.5
    table = pd.DataFrame(np.where(table, "yes", "no"), columns=table.columns)
    if "numeric" in case:
        table["x"], truth["x", "mean"] = rng.normal(2 * group, 1 + group), [0, 2]
    if "skew" in case:
        table["x"], truth["x", "mean"] = rng.lognormal(group, 0.6), np.exp([0.18, 1.18])
    if "missing" in case:
        table = table.mask(rng.random(table.shape) < 0.15)
    if "weights" not in case:
        return table, None, pd.DataFrame(truth).T
    chances = np.where(table["a"] == "yes", 0.3, 1) * rng.uniform(0.3, 0.75, rows)
    drawn = rng.random(rows) < chances
    return table[drawn], 1 / chances[drawn], pd.DataFrame(truth).T


def main(samples: int = 300) -> None:
    """Print how often an estimate is within 1.96 standard errors of the truth."""
    for case, algorithm in CASES:
        rng, covered = np.random.default_rng(1), []
        for _ in range(samples):
            table, weights, truth = draw(rng, case)
            details = md.fit(table, k=2, algorithm=algorithm, weights=weights, n_init=1).details
            found, errors = (details[n].loc[truth.index] for n in ("classes", "standard_errors"))
            covered.append(((found - truth).abs() < 1.96 * errors).to_numpy())
        each = np.mean(covered, axis=0)
        print(f"{case}; {algorithm}: mean {each.mean():.3f}, least {each.min():.3f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
