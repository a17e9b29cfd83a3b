"""Rerun a published table, and print it cell by cell and in summary."""

import math
from collections.abc import Iterable

import pandas as pd

import mixdist as md
from benchmarks.papers.layout import figure, print_table
from benchmarks.papers.protocol import Paper, scores
from benchmarks.papers.published import INDICES, Cell
from benchmarks.papers.recipes import available

# By data set and method, then by index.
Cells = dict[tuple[str, str], dict[str, Cell]]


def compare(paper: Paper, figures: pd.DataFrame, starts: int) -> None:
    """Print every cell of `figures` beside ours, and count those that agree."""
    figures = figures[figures["dataset"].isin(available(figures["dataset"].unique()))]
    indices = [index for index in INDICES if figures[index].notna().any()]
    cells: Cells = {}
    for _, line in figures.iterrows():
        dataset, method = line["dataset"], line["method"]
        try:
            ours = scores(paper, dataset, method, starts)
        except md.MixdistError as refusal:
            print(f"Refused {method} on {dataset}: {refusal}\n")
            ours = pd.DataFrame(math.nan, [0], INDICES)
        cells[dataset, method] = {
            index: Cell(ours[index].mean(), ours[index].std(), line[index], line[f"{index}_sd"])
            for index in indices
        }
    if cells:
        print_table(
            ["Data", "Method", *map(str.upper, indices)],
            [[*key, *map(_in_full, found.values())] for key, found in cells.items()],
        )
        _print_summary(cells, indices[0])


def _print_summary(cells: Cells, index: str) -> None:
    """One index by method and data set, with the agreement over all indices."""
    datasets = list(dict.fromkeys(dataset for dataset, _ in cells))
    rows = []
    for method in dict.fromkeys(method for _, method in cells):
        own = {
            dataset: cells[dataset, method] for dataset in datasets if (dataset, method) in cells
        }
        means = [_in_brief(own[dataset][index]) if dataset in own else "" for dataset in datasets]
        rows.append([method, *means, _agreement(own.values())])
    rows.append(["All", *[""] * len(datasets), _agreement(cells.values())])
    print_table([index.upper(), *datasets, "Cells that agree"], rows)


def _agreement(lines: Iterable[dict[str, Cell]]) -> str:
    cells = [cell for line in lines for cell in line.values() if cell.is_published]
    strictly = sum(cell.agrees_strictly for cell in cells)
    return f"{sum(cell.agrees for cell in cells)} ({strictly}) of {len(cells)}"


def _in_full(cell: Cell) -> str:
    return _pair(cell, _spread(cell.our_sd), _spread(cell.their_sd))


def _in_brief(cell: Cell) -> str:
    return _pair(cell, "", "")


def _spread(sd: float) -> str:
    return "" if math.isnan(sd) else f" +-{figure(sd, 2)}"


def _pair(cell: Cell, our_spread: str, their_spread: str) -> str:
    ours = "refused" if math.isnan(cell.ours) else figure(cell.ours)
    mark = " *" if cell.is_published and not cell.agrees else ""
    return f"{ours}{our_spread} / {figure(cell.theirs)}{their_spread}{mark}"
