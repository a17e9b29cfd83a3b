"""The tables on which quality is measured, each with its true classes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product

import numpy as np
import pandas as pd

from benchmarks import corpus, harder, sources
from benchmarks.awkward import AWKWARD, Planted, clear

Named = Iterator[tuple[str, Planted]]

SEED = 100  # the default was tuned on tables from lower seeds
EXTRA = "penguins"  # counts towards no mean

_FIELD = [name for name in corpus.names() if name != EXTRA]
_STUDIED = {"ahca_districts", "athletes", "colleges", "hawks", "olive", "possum"}
_UCI_RESERVED = "australian bands cleveland flare heart labor mushroom post-operative soybean tae"

# The default was developed on the other real tables.
RESERVED = {*_UCI_RESERVED.split(), *[name for name in _FIELD if name not in _STUDIED][::2]}

ROWS = (500, 5000, 100_000)
_CLEAR = {
    "mixed": clear,
    "numeric": harder.blobs,
    "Likert": harder.likert,
    "yes or no": harder.symptoms,
    "nominal": harder.profiles,
}
_DRAWS = 12
_TRAIT_SHAPES = [(300, 6, 1.0), (1000, 10, 1.5), (3000, 15, 0.7), (1000, 5, 3.0)]


def field() -> Named:
    """The 58 tables from many fields, most of them data sets of R packages."""
    return _available(_FIELD, corpus.load)


def uci() -> Named:
    """The 48 tables of machine learning collections, cut to a seeded sample if they are long."""

    def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
        table = sources.load(name)
        table = table.sample(min(len(table), corpus.MOST_ROWS), random_state=0, ignore_index=True)
        return table.drop(columns="class"), table["class"]

    return _available(sources.names(), load)


def extra() -> Named:
    """The Palmer penguins, by species."""
    return _available([EXTRA], corpus.load)


def generated() -> Named:
    """One table of each awkward and harder kind."""
    for name, make in (AWKWARD | harder.HARDER).items():
        yield name, make(np.random.default_rng(SEED))


def redrawn() -> Named:
    """Twelve tables of each kind that is drawn often, named "kind: draw"."""
    for (name, make), draw in product(harder.REDRAWN.items(), range(_DRAWS)):
        yield f"{name}: {draw}", make(np.random.default_rng(SEED + draw))


def separated() -> Named:
    """Tables of five kinds and three lengths, with 2 to 8 clear clusters."""
    for (number, (name, make)), rows in product(enumerate(_CLEAR.items()), ROWS):
        rng = np.random.default_rng([SEED, number, rows])
        for k in range(2, 9):
            yield f"{name}, {rows:,} rows, {k} clusters", make(rng, rows, k)


def one_trait() -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Tables without clusters, with the kind of their columns and the shape of their trait."""
    rng = np.random.default_rng(SEED)
    for kind, trait, shape in product(harder.COLUMN_KINDS, harder.TRAITS, _TRAIT_SHAPES):
        rows, columns, loading = shape
        options = {"kind": kind, "trait": trait, "columns": columns, "loading": loading}
        yield kind, trait, harder.one_trait(rng, rows, **options)


def _available(
    names: Iterable[str], load: Callable[[str], tuple[pd.DataFrame, pd.Series]]
) -> Named:
    for name in names:
        try:
            table, classes = load(name)
        except sources.UnavailableError as reason:
            print(f"Skipped {name}: {reason}")
        else:
            yield name, (table, pd.factorize(classes)[0])


REAL: dict[str, Callable[[], Named]] = {"Field": field, "UCI": uci}
