"""The table of columns that every result carries."""

import pandas as pd

from mixdist.table.schema import Schema


def describe_columns(schema: Schema) -> pd.DataFrame:
    """Each column's kind, levels and number of gaps, and why it was left out if it was."""
    columns = schema.columns.values()
    return pd.DataFrame(
        {
            "kind": [column.kind for column in columns],
            "levels": [
                [column.levels[code] for code in column.display_order(column.levels)]
                for column in columns
            ],
            "gaps": [column.gaps for column in columns],
            "used": [name not in schema.left_out for name in schema.columns],
            "left_out": [schema.left_out.get(name, "") for name in schema.columns],
        },
        index=pd.Index(list(schema.columns), name="column", tupleize_cols=False),
    )
