"""All that a result hands out, found by introspection so that new attributes are enrolled."""

import dataclasses
import re

import numpy as np
import pandas as pd
import pytest

import mixdist as md
from mixdist.report.summary import Summary

RESULTS = md.ClusterResult, md.LearnedMeasure, md.Dissimilarity, md.Comparison
RESAMPLING = "stability", "prediction_strength", "diagnostics"
FILES_AND_PLOTS = "save", "report", "plot"  # these have tests of their own


def calls(new):
    """The arguments of each call of a method. One that is not listed is called with none."""
    return dict.fromkeys(RESAMPLING, ([1],)) | {
        "augment": ([], [new]),
        "evidence": ([new],),
        "explain": ([new[:1], new[1:2]],),
        "levels": (["n1"], ["o0"], ["x0"]),
        "margins": ([], [new]),
        "neighbors": ([new, new, 2],),
        "pairwise": ([new],),
        "predict": ([new],),
        "predict_proba": ([], [new]),
        "profile": ([], ["class"]),
        "transform": ([new],),
    }


def outputs(result, new, skipped=RESAMPLING, path=""):
    """Each public attribute, and what each method returns, under a name. A refusal is an output."""
    for name in dir(result):
        if name.startswith("_") or name in (*FILES_AND_PLOTS, *skipped):
            continue
        for number, arguments in enumerate(calls(new).get(name, [[]])):
            key = path + name + "'" * number
            try:
                found = getattr(result, name)
                found = found(*arguments) if callable(found) else found
            except md.MixdistError as refusal:
                found = str(refusal)
            if isinstance(found, RESULTS):
                yield from outputs(found, new, skipped, f"{key}.")
            elif any(isinstance(each, RESULTS) for each in (parts(found) or {}).values()):
                for label, each in parts(found).items():
                    yield from outputs(each, new, skipped, f"{key}{label}.")
            else:
                yield key, found.compute() if hasattr(found, "dask") else found


def parts(value):
    """The parts of a compound value by name, or None."""
    if isinstance(value, Summary):
        return {"document": value.document}
    if dataclasses.is_dataclass(value):
        return vars(value)
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else None


def flat(value, path=""):
    """A value as single numbers and texts by path, which share nothing with it."""
    if isinstance(value, pd.Series):
        value = value.to_frame()
    if isinstance(value, pd.DataFrame):
        labels = {
            "index": value.index.tolist(),
            "names": [*value.index.names, *value.columns.names],
        }
        value = labels | {"attrs": value.attrs, "cells": {n: c.tolist() for n, c in value.items()}}
    elif isinstance(value, pd.Index):
        value = [*value.names, *value]
    elif isinstance(value, np.ndarray):
        value = value.tolist()
    if (named := parts(value)) is None:
        return {path: None if pd.isna(value) else value}
    return {p: v for name, part in named.items() for p, v in flat(part, f"{path}/{name}").items()}


def assert_same(found, expected, but=None):
    """Equal up to rounding, except at the paths that match `but`."""
    found, expected = flat(found), flat(expected)
    differing = {
        path: (one, other)
        for path in found | expected
        if (one := found.get(path, "absent")) != (other := expected.get(path, "absent"))
        and not (isinstance(other, float) and one == pytest.approx(other, rel=1e-7, abs=1e-9))
        and not (but and re.search(but, path))
    }
    assert expected
    assert not differing, f"{len(differing)} differ: {list(differing.items())[:6]}"
