"""The experiments, each of which can be run alone."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

import mixdist as md
from benchmarks.papers.comparison import compare
from benchmarks.papers.layout import figure, print_heading, print_table
from benchmarks.papers.protocol import scores
from benchmarks.papers.published import INDICES, published
from benchmarks.papers.recipes import available, prepared

# The UDM paper's data sets, by the kinds of their columns.
_MIXED = ["hayes_roth", "lymphography", "mammographic_mass", "nursery"]
_ORDINAL = ["era", "lev", "swd"]
_NOMINAL = ["lenses", "tictactoe", "voting", "zoo"]

_PUBLISHED_INTERDEPENDENCE = {"era": 0.0695, "lev": 0.0807, "swd": 0.1989}


def measures(starts: int) -> None:
    print_heading("UDM paper, Table V: measures and codings")
    compare("udm", published("V"), starts)


def algorithms(starts: int) -> None:
    print_heading("UDM paper, Table VI: algorithms (its KMD cells repeat Table V)")
    compare("udm", published("VI"), starts)


def partitions(starts: int) -> None:
    """Where the paper's starts all but agree, one partition can be matched digit for digit."""
    print_heading("UDM paper: the commonest outcome on mammographic_mass")
    figures = pd.concat([published("V"), published("VI")]).query("dataset == 'mammographic_mass'")
    rows = []
    for _, line in figures[figures["ca_sd"] == 0].drop_duplicates("method").iterrows():
        outcomes = scores("udm", line["dataset"], line["method"], starts)[INDICES].round(9)
        shares = outcomes.value_counts(normalize=True)
        ours, theirs = (", ".join(map(figure, each)) for each in (shares.index[0], line[INDICES]))
        same = "yes" if ours == theirs else "no"
        rows.append([line["method"], ours, theirs, f"{shares.iloc[0]:.0%}", same])
    print_table(["Method", "Our CA, ARI, NMI", "Published", "Share of starts", "Same"], rows)


def ablation(starts: int) -> None:
    print_heading("UDM paper: KMD with DM1 to DM5 (ours only)")
    names = ["DM1", "DM2", "DM3", "DM4", "DM5", "UDM"]
    datasets = available([*_MIXED, *_ORDINAL, *_NOMINAL])
    for index in INDICES:
        means = {
            dataset: [scores("udm", dataset, f"KMD {name}", starts)[index].mean() for name in names]
            for dataset in datasets
        }
        means["Mean"] = list(np.mean(list(means.values()), axis=0))
        _print_scores(index.upper(), names, means)


def loc(starts: int) -> None:
    print_heading("UDM paper: label-order consistency (ours only; the paper plots it)")
    names = ["HDM", "GSM", "LSM", "CBDM", "JDM", "EBDM", "UDM"]
    found = {dataset: [_loc(dataset, name) for name in names] for dataset in available(_ORDINAL)}
    _print_scores("LOC", names, found)


def interdependence(starts: int) -> None:
    print_heading("UDM paper: mean interdependence of two different columns")
    rows = []
    for dataset in available(_PUBLISHED_INTERDEPENDENCE):
        learned = md.learn(prepared(dataset).drop(columns="class"), measure="udm", n_jobs=1)
        relation = learned.details["interdependence"].to_numpy()
        ours = figure(relation[np.triu_indices_from(relation, 1)].mean(), 4)
        theirs = figure(_PUBLISHED_INTERDEPENDENCE[dataset], 4)
        rows.append([dataset, ours, theirs, "yes" if ours == theirs else "no"])
    print_table(["Data", "Ours", "Published", "Same"], rows)


def baselines(starts: int) -> None:
    print_heading("Mic2Mac paper, Tables 2 and 3: the other methods")
    compare("mic2mac", published("2-3").query("method != 'Mic2Mac'"), starts)


def mic2mac(starts: int) -> None:
    full = published("2-3").query("method == 'Mic2Mac'")
    print_heading("Mic2Mac paper, Tables 2 and 3: our repaired default, and the printed rules")
    compare("mic2mac", pd.concat([full, full.assign(method="Mic2Mac printed")]), starts)
    print_heading("Mic2Mac paper: ablations of the repaired version, beside the paper's bar chart")
    compare("mic2mac", published("chart"), starts)


def _loc(dataset: str, measure: str) -> float:
    found = md.label_order_consistency(prepared(dataset), truth="class", measure=measure, n_jobs=1)
    assert isinstance(found, float)
    return found


def _print_scores(title: str, names: Iterable[str], found: dict[str, list[float]]) -> None:
    print_table([title, *names], [[name, *map(figure, line)] for name, line in found.items()])


# Each takes the number of starts, which the parts that draw nothing at random ignore.
PARTS: dict[str, Callable[[int], None]] = {
    part.__name__: part
    for part in (
        measures,
        algorithms,
        partitions,
        ablation,
        loc,
        interdependence,
        baselines,
        mic2mac,
    )
}
