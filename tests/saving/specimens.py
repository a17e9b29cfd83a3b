"""Small results that between them use every tag of the file format, and a record of each.

A release that writes a new format version runs ``python -m tests.saving.specimens`` once. That
saves each result, and records what it showed *before* it was saved. Neither is ever rewritten.
"""

import datetime as dt
import json
import uuid
import warnings
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd

import mixdist as md
from mixdist.saving.archive import VERSION
from tests.saving.tables import survey

ALGORITHMS = "cil ecc hclust hybrid kmd kms kpt lca mic2mac mwkm pam scc wkm woc"
# Every way of combining columns, with and without a ceiling, findings and numeric terms.
MEASURES = "ahmad_dey cbdm emd eskin goodall gud hamming jdm lin"


def age_difference(x, y, on=()):
    return float(sum(abs(x[name] - y[name]) for name in on))


def by_age(problem, k, rng, note=None):
    labels = problem.rows["age"].to_numpy().argsort().argsort() * k // len(problem)
    odd = [{1}, frozenset({2}), pd.NA, pd.NaT, Fraction(1, 3), pd.Period("2020-03", "M")]
    odd.append(pd.Timestamp("2020-03-04 05:06", tz="Europe/Paris"))
    return md.Clustering(labels, details={"odd": odd})


def register_plugins():
    md.register_measure("age_difference", needs="rows")(age_difference)
    md.register_algorithm("by_age")(by_age)


def table():
    """The survey with missing values in every kind of column, and a level that nobody chose."""
    rows = survey(36).assign(cars=np.arange(36) % 3)
    rows["health"] = rows["health"].cat.add_categories("excellent")
    return rows.mask(
        (np.arange(rows.size).reshape(rows.shape) % 11 == 3) & (rows.columns != "class")
    )


def new_rows():
    """Rows that no fit has seen, among them unseen levels, and then the fitted rows."""
    rows = table()
    mixed = {name: np.roll(np.arange(36), 5 * place) for place, name in enumerate(rows)}
    new = pd.DataFrame({name: rows[name].array.take(order) for name, order in mixed.items()})
    new.loc[::5, "health"], new.loc[::7, "region"], new.loc[::9, "age"] = "excellent", "west", 200
    return pd.concat([new, rows], ignore_index=True)


def odd_labels():
    """A table whose labels and index are of every type that the format knows."""
    group = np.arange(6) // 2
    columns = {
        "date": [dt.date(2020, 1, 1 + n) for n in range(3)],
        "time": [dt.time(n) for n in range(3)],
        "interval": [pd.Interval(n, n + 1) for n in range(3)],
        "uuid": [uuid.UUID(int=n) for n in range(3)],
        "bytes": [b"a", b"\xff", b"c"],
        "decimal": [Decimal(n) / 4 for n in range(3)],
        "pair": [(n, "a") for n in range(3)],
        "wait": list(pd.to_timedelta([1, 2, 3], "h")),
    }
    rows = {
        name: pd.Categorical.from_codes(group, pd.Index(levels, dtype=object, tupleize_cols=False))
        for name, levels in columns.items()
    }
    index = pd.MultiIndex.from_arrays([group, pd.date_range("2020", periods=6, tz="UTC")])
    return pd.DataFrame(rows, index).assign(long=pd.to_timedelta(group, "D"))


def raw_survey():
    """A table with a scale in words, a code, a list, tick boxes and dummies."""
    answers = {
        "often": ["Never", "Always", "Sometimes", "Refused", "Never"],
        "rating": [1, 5, 2, 99, 4, 5, 1],
        "drinks": ["tea;milk", "milk", None, "milk;beer", "beer;tea", "tea"],
        "cat": ["x", None],
        "dog": [None, "x", None],
        "job": ["clerk", "nurse", "nurse", "cook"],
    }
    rows = pd.DataFrame({name: (each * 18)[:36] for name, each in answers.items()})
    return pd.get_dummies(rows, columns=["job"])


def rows_for(name):
    own = {"odd_labels": odd_labels, "raw_survey": raw_survey, "coding": lambda: table().dropna()}
    return own.get(name, new_rows)()


def results():
    import dask.dataframe as dd

    rows, weights = table(), 1 + np.arange(36) % 4

    def fit(data=rows, **keywords):
        return md.fit(data, **{"k": 3, "truth": "class", "n_init": 2, **keywords})

    found = {name: fit(algorithm=name) for name in ALGORITHMS.split()}
    found |= {f"pam_{name}": fit(algorithm="pam", measure=name) for name in MEASURES.split()}
    asymmetric = md.measure("gower", asymmetric=["owner"])
    return found | {
        "chosen_k": fit(k=[2, 3, 4], weights=weights, column_weights={"age": 2, "cars": 0}),
        "saved_again": md.load(Path(__file__).with_name("version_1") / "hybrid.mixdist"),
        "alternatives": fit(k=2, n_init=10),
        "counts": fit(algorithm="lca", freq_weights=weights, missing="level"),
        "dropped": fit(algorithm="kmd", measure="gower", missing="drop"),
        "blend": fit(algorithm="kpt", measure="jdm"),
        "whole_rows": fit(algorithm="kmd", measure="lin"),
        "asymmetric": fit(algorithm="hclust", measure=asymmetric),
        "coding": fit(rows.dropna(), measure="udmc"),
        "row_function": fit(measure=md.measure("age_difference", on=["age"])),
        "plugin": fit(algorithm="by_age"),
        "dask": fit(dd.from_pandas(rows.astype({"owner": "boolean"}), npartitions=2)),
        "long": fit(pd.concat([rows] * 2), algorithm="mic2mac"),
        "odd_labels": md.fit(odd_labels(), k=3, algorithm="kmd"),
        "raw_survey": md.fit(raw_survey(), k=2, missing_values=99, variable_labels={"cat": "Cat?"}),
    }


def plain(value):
    """Any part of a result as JSON, in a form that is the same under every pandas."""
    if isinstance(value, pd.DataFrame):
        return {"index": plain(value.index)} | {str(n): plain(c.tolist()) for n, c in value.items()}
    if isinstance(value, pd.Series):
        return plain(value.to_frame("values"))
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    if hasattr(value, "linkage"):
        return plain([value.linkage, value.leaves, value.weights, value.cut(2)])
    if isinstance(value, list | tuple | np.ndarray | pd.Index):
        return [plain(each) for each in value]
    if pd.isna(value):
        return None
    if isinstance(value, float | np.floating):
        return float(f"{value:.9g}")
    return value.item() if isinstance(value, np.bool_ | np.integer) else str(value)


def record(result, new, *, has_labels=True):
    """All that a user can get from a result without its table."""
    names = "k algorithm measure objective converged sizes centers columns criteria details notes"
    found = {name: getattr(result, name) for name in names.split()}
    found |= {name: getattr(result, name)() for name in ("profile", "separation", "tidy", "glance")}
    found |= {"summary": result.summary().as_text(), "repr": repr(result)}
    with warnings.catch_warnings(action="ignore", category=md.MixdistWarning):
        found["predict"] = result.predict(new).tolist()
        if others := result.alternatives:
            found["alternatives"] = [record(each, new, has_labels=has_labels) for each in others]
        if has_labels:
            found["labels"] = result.labels
        if result.learned:
            found["pairwise"] = result.learned.pairwise(new.head(6), new.tail(3))
            found["learned"] = [getattr(result.learned, n) for n in ("columns", "notes", "details")]
    return plain(found)


def write(folder):
    folder.mkdir()
    register_plugins()
    lines = []
    for name, result in results().items():
        result.save(folder / f"{name}.mixdist")
        shown = record(result, rows_for(name), has_labels=name != "dask")
        if name == "dropped":  # a file holds only the rows that took part
            shown["labels"] = plain(result.labels.dropna())
        lines.append(json.dumps([name, shown], separators=(",", ":")))
    (folder / "records.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    write(Path(__file__).with_name(f"version_{VERSION}"))
