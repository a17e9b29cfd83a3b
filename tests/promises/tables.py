"""Seeded tables with every kind of thing that is left out at once, and the methods to try."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

import mixdist as md
from tests.algorithms.tables import planted

ROWS = 60
USED = ["n0", "n1", "o0", "o1", "x0", "x1"]
SCALE = ["below", "none", "low", "between", "mid", "high", "top", "above"]
SECRET, WILD = "secret", 987654.321  # only what takes no part holds these

ALGORITHMS = [*md.list_algorithms().index, "plugin"]
MEASURES = [*md.list_measures().index, "plugin"]
FITS = (
    {"default": {"k": 3}, "default-chooses-k": {"k": [2, 3]}}
    | {name: {"k": 3, "algorithm": name} for name in ALGORITHMS if name != "hybrid"}  # the default
    | {"pam-chooses-k": {"algorithm": "pam"}}
)


def rarity(column):
    """A plugin measure."""
    return (1 - np.eye(len(column.levels))) * (2 - np.add.outer(column.shares, column.shares))


def farthest(problem, k, rng):
    """A plugin algorithm."""
    distances, chosen = problem.distances(), [problem.weights.argmax()]
    while len(chosen) < k:
        chosen.append(distances[chosen].min(axis=0).argmax())
    return distances[chosen].argmin(axis=0)


@dataclass
class Drawn:
    """A table, the keywords to read it with, and what is known of its rows.

    `readable` is the table with missing values for the cells that `predict` would refuse.
    """

    table: pd.DataFrame
    keywords: dict
    readable: pd.DataFrame
    weights: np.ndarray
    takes_part: np.ndarray

    @cached_property
    def new(self):
        """Complete rows to predict and to measure."""
        return planted(8, nominal=2, seed=99).assign(constant="same")

    def removed(self):
        """The same without the rows and the column that take no part, in plain dtypes."""
        table = self.table[self.takes_part].drop(columns="private").infer_objects()
        table["n1"] = table["n1"].cat.remove_unused_categories()
        table.index = pd.Index(table.index.tolist())
        keywords = self.keywords | {"column_weights": None}
        weights = self.weights[self.takes_part]
        return Drawn(table, keywords, table, weights, np.ones(len(table), dtype=bool))


def draw(name, missing=None, used=USED):
    """The table for a test of this name, of which the `used` columns decide the rows' fate."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    missing = missing or rng.choice(["skip", "level", "drop", "raise"]).item()
    weighting = rng.choice(["weights", "freq_weights"]).item()
    table = planted(ROWS, nominal=2, seed=rng.integers(99)).round(1).assign(constant="same")
    table = table.astype({"n0": object, "o1": object})
    table["n1"] = table["n1"].cat.add_categories([f"{SECRET} level", f"{SECRET} and unused"])
    table["o0"] = table["o0"].cat.set_categories(SCALE)
    table.iloc[:6] = table.iloc[6:12].to_numpy()
    if missing != "raise":
        table = table.mask(rng.random(table.shape) < [0.05] * 6 + [0.3])
        table.loc[rng.choice(ROWS, 3), USED] = np.nan

    weights = rng.uniform(1, 9, ROWS) if weighting == "weights" else rng.integers(1, 4, ROWS)
    weightless = np.append(0, rng.choice(range(1, ROWS), 11, replace=False))
    weights[weightless] = 0
    present = table[used].notna()
    has_values = {"skip": present.any(axis=1), "drop": present.all(axis=1)}.get(missing, True)
    takes_part = np.asarray((weights > 0) & has_values)

    wild = [*weightless[:2], *np.flatnonzero(~takes_part & (weights > 0) & present["x0"])[:2]]
    table.loc[wild, "x0"] = WILD
    for column in ("n0", "n1"):
        table.loc[[row for row in wild if present.loc[row, column]], column] = f"{SECRET} level"
    table.loc[weightless[2], ["o0", "o1", "constant"]] = "above", "between", f"{SECRET} other"
    readable, table = table.copy(), table.astype({"x1": object})
    unreadable = {"x0": np.inf, "x1": f"{SECRET} text", "o1": f"{SECRET} answer"}
    for row, (column, value) in zip(weightless[3:], unreadable.items(), strict=False):
        table.loc[row, column], readable.loc[row, column] = value, np.nan

    private = [[f"{SECRET} {n % 3}" for n in range(ROWS)], WILD + np.arange(ROWS) % 2]
    table.insert(rng.integers(7), "private", private[rng.integers(2)])
    table["private"] = table["private"].mask(rng.random(ROWS) < 0.2)
    table["class"] = np.where(takes_part, rng.choice(["u", "v", "w"], ROWS), f"{SECRET} class")
    table["w"] = weights
    labels = [f"{'row' if takes else SECRET} {n:02}" for n, takes in enumerate(takes_part)]
    indexes = [pd.Index(labels), pd.CategoricalIndex(labels)]
    indexes += [pd.MultiIndex.from_arrays([each, np.arange(ROWS) % 2]) for each in indexes]
    table.index = readable.index = indexes[rng.integers(4)]
    keywords = {"missing": missing, weighting: "w", "column_weights": {"private": 0}}
    keywords |= {"ordinal": {"o1": list(SCALE)}, "formula": "class ~ ."}
    return Drawn(table, keywords, readable, weights, takes_part)


def draw_for(measure, name, *, fits=False):
    """A coding takes no missing values, and outside `fit` some measures count a constant column."""
    definition = md.measure(measure).definition
    used = USED + ["constant"] * (definition.keeps_constant and not fits)
    return draw(f"{name} {measure}", "drop" if definition.coding else None, used)


def fit(drawn, **keywords):
    return md.fit(drawn.table, n_init=1, **drawn.keywords, **keywords)


def compare(drawn):
    methods = {"measures": ["udm", "plugin"], "algorithms": ["pam", "cil"]}
    return md.compare(drawn.table, k=3, n_init=1, runs=1, **methods, **drawn.keywords)


def estimator(sort, drawn, **parameters):
    """A fitted scikit-learn estimator, and the table as it takes it."""
    keywords = {name: drawn.keywords[name] for name in ("missing", "ordinal", "column_weights")}
    table = drawn.table.drop(columns=["class", "w"])
    return sort(**keywords, **parameters).fit(table, sample_weight=drawn.weights), table


def on_dask(drawn):
    import dask.dataframe as dd

    table = drawn.table.set_axis([str(label) for label in drawn.table.index])
    parts = dd.from_pandas(table, npartitions=2, sort=False)
    return Drawn(parts, drawn.keywords, drawn.readable, drawn.weights, drawn.takes_part)
