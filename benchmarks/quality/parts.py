"""The parts of the quality benchmark. Each prints its own tables."""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import mixdist as md
from benchmarks import awkward
from benchmarks.papers.layout import figure, print_heading, print_table
from benchmarks.quality import peers, tables

_OBVIOUS = 0.8
_MOST_K = 10  # that the default tries
_NOTES = {
    "no clusters": "support no clusters",
    "overlap": "no well-separated clusters",
    "continuum": "cut a continuum",
}


def real() -> None:
    for title, source in tables.REAL.items():
        print_heading(f"{title} tables: ARI with k the number of classes")
        scores = _scores(source())
        _print(scores.rename(lambda name: name + " (reserved)" * (name in tables.RESERVED)), 2)
        _print(_means(scores))
        leads = scores[list(peers.METHODS)].rsub(scores["mixdist"], axis=0)
        reserved = leads[leads.index.isin(tables.RESERVED)]
        lines = {
            "mean lead": leads.mean().map(figure),
            "its standard error": leads.sem().map(figure),
            "tables won by over .02": (leads > 0.02).sum(),
            "tables lost by over .02": (leads < -0.02).sum(),
            "mean lead, reserved": reserved.mean().map(figure),
            "its standard error, reserved": reserved.sem().map(figure),
        }
        print_table(["mixdist against", *leads], [[n, *map(str, v)] for n, v in lines.items()])
    print_heading("Outside the means")
    _print(_scores(tables.extra()), 2)


def generated() -> None:
    print_heading("Generated tables: ARI with the planted k")
    scores = _scores(tables.generated()).drop(columns="best of 3")
    _print(scores, 2)
    summary = {"mean": scores.mean(), f"share at {_OBVIOUS} or more": (scores >= _OBVIOUS).mean()}
    _print(pd.DataFrame(summary).T)

    print_heading("Twelve draws of a kind: ARI of the default")
    found = _with_k_omitted(tables.redrawn)
    given = [_ari(truth, md.fit(table, k=3)) for _, (table, truth) in tables.redrawn()]
    lines = [
        [kind, *(figure(x, 2) for x in (g.given.min(), g.ari.min())), _count(g.k == g.planted)]
        for kind, g in found.assign(given=given).groupby(lambda n: n.split(":")[0], sort=False)
    ]
    print_table(["", "lowest, k given", "lowest, k omitted", "k found"], lines)


def k() -> None:
    for title, source in (("Well-separated", tables.separated), ("Generated", tables.generated)):
        print_heading(f"{title} tables: where the chosen k is not the planted one")
        found = _with_k_omitted(source).query(f"planted <= {_MOST_K}")
        missed = found[found.k != found.planted].itertuples()
        lines = [[m.Index, str(m.planted), str(m.k), figure(m.ari, 2)] for m in missed]
        print_table(["", "planted", "chosen", "ARI"], lines)
        print(f"Found in {_count(found.k == found.planted)}")

    print_heading("Field tables: k omitted, with three seeds")
    found, agree = _with_k_omitted(tables.field), []
    for name, (table, _) in tables.field():
        runs = [found.labels[name], *(_labels(md.fit(table, seed=seed)) for seed in (1, 2))]
        least = min(adjusted_rand_score(*pair) for pair in combinations(runs, 2))
        agree.append([len({each.max() for each in runs}) == 1 and least >= _OBVIOUS, least == 1])
    close, same = np.transpose(agree)
    print(f"The same k and an ARI of {_OBVIOUS} or more between the seeds: {_count(close)}")
    print(f"The same labels: {_count(same)}")
    print(f"Mean ARI with the classes: {figure(found.ari.mean())}")
    print(f"k is the number of classes in {_count(found.k == found.planted)}", end="")
    print(f", and greater in {_count(found.k > found.planted)}\n")
    counts = found.k.value_counts().sort_index()
    print_table(["chosen k", *map(str, counts.index)], [["tables", *map(str, counts)]])


def note() -> None:
    print_heading("Independent columns: the note that there are no clusters")
    lines = []
    for rows in (100, *tables.ROWS):
        rng = np.random.default_rng([tables.SEED, rows])
        noted = [_notes(md.fit(awkward.independent(rng, rows)))["no clusters"] for _ in range(15)]
        lines.append([f"{rows:,}", _count(noted)])
    print_table(["rows", "with the note"], lines)

    print_heading("One trait: the note that the clusters cut a continuum")
    traits = pd.DataFrame(
        [kind, trait, *(_notes(md.fit(table, k=each))["continuum"] for each in (None, 3))]
        for kind, trait, table in tables.one_trait()
    ).set_axis(["columns", "trait", "k omitted", "k = 3"], axis=1)
    groups = [(f"{name} {by}", g) for by in traits.columns[:2] for name, g in traits.groupby(by)]
    lines = [[n, _count(g["k omitted"]), _count(g["k = 3"])] for n, g in [*groups, ("all", traits)]]
    print_table(["", "k omitted", "k = 3"], lines)

    print_heading("Tables with classes that get a note, with k omitted")
    for source in (tables.separated, tables.generated, tables.redrawn, tables.field):
        for name, noted in _with_k_omitted(source)[list(_NOTES)].items():
            print(f"{source.__name__}, {name}: {_count(noted)}", *noted.index[noted], sep="; ")


def recommendation() -> None:
    print_heading("UCI tables: ARI of the measure that compare recommends, under pam")
    lines = {}
    for name, (table, truth) in tables.uci():
        comparison = md.compare(table, k=len(set(truth)))
        by_measure = pd.Series(
            {measure: _ari(truth, result) for (measure, _, _), result in comparison.results.items()}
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


def _scores(named: tables.Named) -> pd.DataFrame:
    """With k given. "best of 3" is of the answer and its first two alternatives, in hindsight."""
    lines = {}
    for name, (table, truth) in named:
        result = md.fit(table, k=len(set(truth)))
        own = [_ari(truth, each) for each in (result, *result.alternatives[:2])]
        lines[name] = {"mixdist": own[0], **peers.scores(table, truth), "best of 3": max(own)}
    return pd.DataFrame(lines).T


@cache
def _with_k_omitted(source: Callable[[], tables.Named]) -> pd.DataFrame:
    """A line for the default fit of each table. Several parts read it."""
    lines = {}
    for name, (table, truth) in source():
        result = md.fit(table)
        found = {"k": result.k, "labels": _labels(result), "ari": _ari(truth, result)}
        lines[name] = {"planted": len(set(truth)), **found, **_notes(result)}
    return pd.DataFrame(list(lines.values()), list(lines))


def _labels(result: md.ClusterResult) -> np.ndarray:
    return result.labels.fillna(-1).to_numpy(int)


def _ari(truth: np.ndarray, result: md.ClusterResult) -> float:
    return adjusted_rand_score(truth, _labels(result))


def _notes(result: md.ClusterResult) -> dict[str, bool]:
    return {name: any(words in each for each in result.notes) for name, words in _NOTES.items()}


def _means(scores: pd.DataFrame) -> pd.DataFrame:
    reserved = scores.index.isin(tables.RESERVED)
    groups = {"development": scores[~reserved], "reserved": scores[reserved], "all": scores}
    return pd.DataFrame(
        {f"{name} ({len(g)})": g.mean(skipna=False) for name, g in groups.items()}
    ).T


def _count(flags: pd.Series | np.ndarray | list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}"


def _print(scores: pd.DataFrame, digits: int = 3) -> None:
    lines = [[name, *(figure(each, digits) for each in line)] for name, line in scores.iterrows()]
    print_table(["", *scores], lines)


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part for part in (real, generated, k, note, recommendation)
}
