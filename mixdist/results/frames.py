"""Build the frames that results hand out."""

import pandas as pd

from mixdist.table.schema import Schema


def beside(left: pd.DataFrame, right: pd.DataFrame, *, renames_left: bool = False) -> pd.DataFrame:
    """Two frames side by side. The user's names stay, and ours give way."""
    ours, theirs = (left, right) if renames_left else (right, left)

    ours = ours.rename(columns=lambda name: unused(name, theirs.columns)).set_axis(theirs.index)
    both = pd.concat([ours, theirs] if renames_left else [theirs, ours], axis=1)
    both.index = theirs.index.view()  # or naming it would name the index of the user's table
    return both


def unused(name: str, taken: pd.Index) -> str:
    """`name`, with as many dots in front as it takes to be new."""
    return unused(f".{name}", taken) if name in taken else name


def describe_columns(schema: Schema) -> pd.DataFrame:
    """Each column's kind, levels and missing values, why it was left out, and any label."""
    rows = [
        {
            "kind": column.kind,
            "levels": [column.levels[code] for code in column.display_order(column.levels)],
            "gaps": column.n_missing,
            "used": name not in schema.left_out,
            "left_out": schema.left_out.get(name, ""),
        }
        for name, column in schema.columns.items()
    ]
    frame = pd.DataFrame(rows, pd.Index(list(schema.columns), name="column", tupleize_cols=False))
    labels = [column.label for column in schema.columns.values()]
    return frame.assign(label=labels) if any(labels) else frame
