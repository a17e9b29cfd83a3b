"""The parts of the quality benchmark. Each prints its own tables."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import mixdist as md
from benchmarks import awkward, harder
from benchmarks.papers.layout import figure, print_heading, print_table
from benchmarks.quality import tables
from benchmarks.quality.peers import METHODS

_OBVIOUS = 0.8
_ROWS = (500, 5000, 100_000)
_CLEAR = {
    "mixed": awkward.clear,
    "numeric": harder.blobs,
    "Likert": harder.likert,
    "yes or no": harder.symptoms,
    "nominal": harder.profiles,
}


def real() -> None:
    print_heading("Real tables: ARI with k the number of classes")
    scores = _scores(tables.real())
    _print(scores.rename(lambda name: name + " (held out)" * (name in tables.HELD_OUT)), 2)
    _print(_means(scores))
    leads = scores.drop(columns="mixdist").rsub(scores["mixdist"], axis=0)
    lines = {
        "mean lead": leads.mean().map(figure),
        "its standard error": leads.sem().map(figure),
        "tables won by over .02": (leads > 0.02).sum(),
        "tables lost by over .02": (leads < -0.02).sum(),
    }
    print_table(["mixdist against", *leads], [[name, *map(str, v)] for name, v in lines.items()])
    best = scores.drop(columns="mixdist").mean().max()
    ours, one_hot = scores["mixdist"].mean(), scores["one-hot"].mean()
    print(f"Over the best peer: {ours / best - 1:+.0%} (target: ahead)")
    print(f"Over one-hot k-means: {ours / one_hot - 1:+.0%} (target: +15%)")


def generated() -> None:
    print_heading("Generated tables: ARI with the planted k")
    scores = _scores(tables.generated())
    _print(scores, 2)
    summary = {"mean": scores.mean(), f"share at {_OBVIOUS} or more": (scores >= _OBVIOUS).mean()}
    _print(pd.DataFrame(summary).T)


def k() -> None:
    print_heading("Clear clusters: the chosen k, for a planted k of 2 to 8")
    planted, lines, found = range(2, 9), [], []
    for number, (name, make) in enumerate(_CLEAR.items()):
        cells = []
        for rows in _ROWS:
            rng = np.random.default_rng([tables.SEED, number, rows])
            chosen = [md.fit(make(rng, rows, each)[0]).k for each in planted]
            found += list(np.equal(chosen, planted))
            cells.append(" ".join(map(str, chosen)))
        lines.append([name, *cells])
    print_table(["", *(f"{rows:,} rows" for rows in _ROWS)], lines)
    print(f"Found in {sum(found)} of {len(found)}: {np.mean(found):.0%} (target: 80%)")

    print_heading("Awkward and harder tables: where the chosen k is not the planted one")
    counts = [(name, len(set(truth)), table) for name, (table, truth) in tables.generated()]
    results = [(name, true, md.fit(table).k) for name, true, table in counts if true <= 10]
    missed = [list(map(str, line)) for line in results if line[1] != line[2]]
    print_table(["", "planted", "chosen"], missed)
    print(f"Found in {len(results) - len(missed)} of {len(results)}")


def note() -> None:
    print_heading("Independent columns: the note that there are no clusters")
    lines, noted = [], []
    for rows in (100, *_ROWS):
        rng = np.random.default_rng([tables.SEED, rows])
        batch = [_has_note(awkward.independent(rng, rows)) for _ in range(15)]
        lines.append([f"{rows:,}", f"{sum(batch)} of {len(batch)}"])
        noted += batch
    print_table(["rows", "with the note"], lines)
    print(f"Noted in {np.mean(noted):.0%} (target: 90%)")
    for kind, source in (("generated", tables.generated), ("real", tables.real)):
        names = [name for name, (table, _) in source() if _has_note(table)]
        print(f"Of the {kind} tables, these get it too: {'; '.join(names) or 'none'}")


def recommendation() -> None:
    print_heading("Real tables: ARI of the measure that compare recommends, under pam")
    lines = {}
    for name, (table, truth) in tables.real():
        comparison = md.compare(table, k=len(set(truth)))
        by_measure = pd.Series(
            {
                measure: adjusted_rand_score(truth, result.labels.fillna(-1).astype(int))
                for (measure, _, _), result in comparison.results.items()
            }
        )
        lines[name] = {
            "recommended": by_measure[comparison.recommendation["measure"].item()],
            "at random": by_measure.mean(),
            "best in hindsight": by_measure.max(),
            **by_measure.add_prefix("always "),
        }
    scores = pd.DataFrame(lines).T
    _print(_means(scores).T)
    leads = scores["recommended"] - scores["at random"]
    print(
        f"Lead over a measure at random: {leads.mean():.3f} (standard error {leads.sem():.3f}); "
        f"by over .02, {(leads > 0.02).sum()} tables are won and {(leads < -0.02).sum()} lost"
    )


def _scores(named: Iterable[tuple[str, awkward.Planted]]) -> pd.DataFrame:
    lines = {
        name: [
            adjusted_rand_score(truth, run(table, len(set(truth)), 0)) for run in METHODS.values()
        ]
        for name, (table, truth) in named
    }
    return pd.DataFrame(lines, list(METHODS)).T


def _means(scores: pd.DataFrame) -> pd.DataFrame:
    held_out = scores.index.isin(tables.HELD_OUT)
    groups = {"design": scores[~held_out], "held out": scores[held_out], "all": scores}
    return pd.DataFrame(
        {f"{name} ({len(g)})": g.mean(skipna=False) for name, g in groups.items()}
    ).T


def _has_note(table: pd.DataFrame) -> bool:
    return any("support no clusters" in each for each in md.fit(table).notes)


def _print(scores: pd.DataFrame, digits: int = 3) -> None:
    lines = [[name, *(figure(each, digits) for each in line)] for name, line in scores.iterrows()]
    print_table(["", *scores], lines)


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part for part in (real, generated, k, note, recommendation)
}
