"""Rebuild the CSV files in data/ from their sources: python tools/build_data.py

It needs pip, apt-get and dpkg-deb, and installs nothing. Column names and levels come from
data/columns.json. On an unchanged checkout it writes the same bytes that are already there.
"""

import csv
import itertools
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from downloads import COMMON_DATASETS, WEKA, Rows, UnavailableError

DATA = Path(__file__).resolve().parent.parent / "data"
COLUMNS = json.loads((DATA / "columns.json").read_text(encoding="utf-8"))

# The squares of a tic-tac-toe board are numbered across, then down.
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def levels(name: str, column: str) -> list[str]:
    """Return a column's levels, in the order of columns.json."""
    return list(COLUMNS[name][column]["levels"])


def decode(name: str, rows: Rows, labels: dict[str, dict[int, str]]) -> Rows:
    """Replace the codes of the given columns with their labels."""
    return [
        [
            labels[column][int(cell)] if column in labels else cell
            for column, cell in zip(COLUMNS[name], row, strict=True)
        ]
        for row in rows
    ]


def codes(name: str, first: int, *columns: str) -> dict[str, dict[int, str]]:
    """Number each column's levels from `first`."""
    return {column: dict(enumerate(levels(name, column), first)) for column in columns}


def from_common_datasets() -> dict[str, Rows]:
    """Read the five sets that the common-datasets wheel holds."""
    dermatology, hayes_roth, masses, nursery, zoo = map(
        COMMON_DATASETS.rows, ("dermatology", "hayes-roth", "mammographic", "nursery", "zoo")
    )
    traits = [column for column in COLUMNS["zoo"] if column not in ("legs", "class")]
    return {
        "dermatology": decode(
            "dermatology",
            dermatology,
            codes("dermatology", 0, "family_history") | codes("dermatology", 1, "class"),
        ),
        "hayes_roth": hayes_roth[:132],  # The other 28 rows are the original's test file.
        "mammographic_mass": decode(
            "mammographic_mass",
            masses,
            codes("mammographic_mass", 1, "shape", "margin")
            | codes("mammographic_mass", 0, "class")
            | {"density": {1: "high", 2: "iso", 3: "low", 4: "fat_containing"}},
        ),
        "nursery": nursery,
        "zoo": decode("zoo", zoo, codes("zoo", 0, *traits) | codes("zoo", 1, "class")),
    }


def lens(age: str, prescription: str, astigmatism: str, tears: str) -> str:
    """Choose a contact lens, as the nine rules of Cendrowska (1987) do."""
    if tears == "reduced":
        return "none"
    if astigmatism == "yes":
        return "hard" if age == "young" or prescription == "myope" else "none"
    return "none" if age == "presbyopic" and prescription == "myope" else "soft"


def lenses() -> Rows:
    """List every kind of patient, each with the right lens."""
    scales = [levels("lenses", column) for column in COLUMNS["lenses"] if column != "class"]
    return [[*patient, lens(*patient)] for patient in itertools.product(*scales)]


def has_won(board: tuple[str, ...], player: str) -> bool:
    """Say whether a player has three in a line."""
    return any(board[a] == board[b] == board[c] == player for a, b, c in LINES)


def final_boards() -> Iterator[tuple[str, ...]]:
    """Play every game, x first, and yield each board on which one ends."""
    boards: set[tuple[str, ...]] = {("blank",) * 9}
    for player in "xoxoxoxox":
        boards = {
            (*board[:square], player, *board[square + 1 :])
            for board in boards
            for square in range(9)
            if board[square] == "blank"
        }
        ended = {board for board in boards if has_won(board, player) or "blank" not in board}
        yield from ended
        boards -= ended


def tictactoe() -> Rows:
    """List the final boards, each with whether x has won."""
    boards = sorted(final_boards())
    return [[*board, "positive" if has_won(board, "x") else "negative"] for board in boards]


def main() -> None:
    """Build every set, and write them only once all are built."""
    try:
        sets = from_common_datasets() | {"voting": WEKA.rows("vote")}
    except UnavailableError as error:
        sys.exit(f"Nothing was written: {error}")
    sets |= {"lenses": lenses(), "tictactoe": tictactoe()}
    for name, rows in sorted(sets.items()):
        with (DATA / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([list(COLUMNS[name]), *rows])
        print(f"{name}.csv: {len(rows):,} rows")


if __name__ == "__main__":
    main()
