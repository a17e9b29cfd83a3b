"""What a competent user would run instead, each with 10 starts."""

import hashlib
import json
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

CACHE = Path(__file__).resolve().parents[2] / "build" / "quality"

_STARTS = 10
_BINS = 5


def scores(table: pd.DataFrame, truth: np.ndarray) -> dict[str, float]:
    """Each peer's ARI with the true k. They are slow, so it is kept in `CACHE` under the data."""
    from sklearn.metrics import adjusted_rand_score

    content = table.to_csv() + repr(list(table.dtypes)) + repr(truth.tolist())
    path = CACHE / f"{hashlib.sha256(content.encode()).hexdigest()}.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    for name, run in METHODS.items():
        if name not in known:
            known[name] = adjusted_rand_score(truth, run(table, len(set(truth)), 0))
            CACHE.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(known))
    return {name: known[name] for name in METHODS}


def one_hot(table: pd.DataFrame) -> np.ndarray:
    """Indicators, and numbers with the variance of an even two-level column. Gaps get the mean."""
    numbers, levels = _split(table)
    parts = [(numbers - numbers.mean()) / (numbers.std() * np.sqrt(2))]
    parts += [pd.get_dummies(c, dtype=float).mask(c.isna(), axis=0) for _, c in levels.items()]
    return np.hstack([part.fillna(part.mean()).to_numpy() for part in parts])


def stepmix_model(table: pd.DataFrame, k: int, **options: object) -> tuple[object, pd.DataFrame]:
    """The unfitted model and its input. StepMix skips gaps itself, in its slower `_nan` models."""
    from stepmix import StepMix
    from stepmix.utils import get_mixed_descriptor

    numbers, levels = _split(table)
    codes = _codes(levels).where(levels.notna())
    parts = {"continuous": (numbers - numbers.mean()) / numbers.std(), "categorical": codes}
    columns = {
        kind + "_nan" * bool(part.isna().any(axis=None)): list(part)
        for kind, part in parts.items()
        if part.shape[1]
    }
    cells, measurement = get_mixed_descriptor(pd.concat(parts.values(), axis=1), **columns)
    return StepMix(k, measurement=measurement, progress_bar=0, **options), cells


def _kmodes(table: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    from kmodes.kmodes import KModes

    numbers, levels = _split(_imputed(table))
    for name, values in numbers.items():
        levels[name] = _binned(values).astype("category")
    model = KModes(k, init="Huang", n_init=_STARTS, random_state=seed)
    return model.fit_predict(_codes(levels).to_numpy())


def _one_hot_kmeans(table: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    return _kmeans(one_hot(table), k, seed)


def _gower_pam(table: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    from kmedoids import fasterpam

    total, shared = np.zeros((2, len(table), len(table)), np.float32)
    for _, column in pd.concat(_split(table), axis=1).items():
        is_level = column.dtype == "category"
        values = (column.cat.codes.where(column.notna()) if is_level else column).to_numpy(float)
        if not is_level or column.cat.ordered:  # a nominal gap is 1 or more, and is cut to 1
            values = (values - np.nanmin(values)) / (np.nanmax(values) - np.nanmin(values))
        gaps = np.minimum(np.abs(np.subtract.outer(*[values.astype(np.float32)] * 2)), 1)
        known = ~np.isnan(gaps)
        np.add(total, gaps, out=total, where=known)
        shared += known
    matrix = np.divide(
        total, shared, np.full_like(total, total.sum() / shared.sum()), where=shared > 0
    )
    seeds = range(seed * _STARTS, (seed + 1) * _STARTS)
    runs = [fasterpam(matrix, k, random_state=each, n_cpu=1) for each in seeds]
    return min(runs, key=lambda run: run.loss).labels


def _famd_kmeans(table: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    """FAMD wants both kinds of column. With one kind it is MCA or PCA."""
    import prince

    numbers, levels = _split(_imputed(table))
    analysis = prince.MCA if numbers.empty else prince.PCA if levels.empty else prince.FAMD
    rank = numbers.shape[1] + int((levels.nunique() - 1).sum())
    cells = pd.concat([numbers, levels.astype(str).astype("category")], axis=1)
    model = analysis(n_components=min(max(k - 1, 2), rank), random_state=seed).fit(cells)
    return _kmeans(model.transform(cells).to_numpy(), k, seed)


def _stepmix(table: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    # At its own tolerance of 1e-10 the run takes many times as long.
    model, cells = stepmix_model(table, k, n_init=_STARTS, random_state=seed, abs_tol=1e-4)
    with warnings.catch_warnings(action="ignore"):
        return model.fit(cells).predict(cells)


def _kmeans(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    return KMeans(k, n_init=_STARTS, random_state=seed).fit_predict(points)


def _split(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The numeric and the categorical columns that vary. A 0/1 number counts as categorical."""
    distinct = table.nunique()
    numeric = [name for name in table.select_dtypes("number") if distinct[name] > 2]
    others = table.loc[:, distinct > 1].drop(columns=numeric).astype("category")
    levels = {name: column.cat.remove_unused_categories() for name, column in others.items()}
    return table[numeric].astype(float), pd.DataFrame(levels, table.index)


def _codes(levels: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: column.cat.codes for name, column in levels.items()}, levels.index)


def _imputed(table: pd.DataFrame) -> pd.DataFrame:
    numbers, levels = _split(table)
    modes = {name: column.mode()[0] for name, column in levels.items()}
    return pd.concat([numbers.fillna(numbers.median()), levels.fillna(modes)], axis=1)


def _binned(values: pd.Series) -> pd.Series:
    """Bins of about equal counts. Mid-ranks give a heap of ties, such as zeros, its own bin."""
    return ((values.rank() - 0.5) * _BINS // len(values)).astype(int)


METHODS: dict[str, Callable[[pd.DataFrame, int, int], np.ndarray]] = {
    "kmodes": _kmodes,
    "one-hot": _one_hot_kmeans,
    "Gower PAM": _gower_pam,
    "FAMD": _famd_kmeans,
    "StepMix": _stepmix,
}
