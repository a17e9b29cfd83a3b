"""The table behind the file of format version 1. It must never change."""

import numpy as np
import pandas as pd


def survey(rows=60):
    place = np.arange(rows)
    group = place % 3
    table = pd.DataFrame(
        {
            "health": pd.Categorical.from_codes(
                np.where(place % 7, group, 1), ["poor", "fair", "good"], ordered=True
            ),
            "region": np.array(["<north>", "süd", "50% & $5"])[np.where(place % 11, group, 0)],
            "owner": (group == 1) ^ (place % 13 == 0),
            "age": 25 + 20 * group + place * 37 % 11,
            "seen": pd.Timestamp("2020-01-01", tz="Europe/Paris")
            + pd.to_timedelta(100 * group + place, "D"),
            "class": np.array(["a", "b", "c"])[group],
        },
        index=pd.Index([f"p{number}" for number in place], name="person"),
    )
    table.loc[table.index[::17], "region"] = None
    return table
