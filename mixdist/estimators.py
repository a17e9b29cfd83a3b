"""scikit-learn estimators, for pipelines and searches. They need the extra `sklearn`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from mixdist.api import fit, learn
from mixdist.errors import MixdistError, check_whole
from mixdist.results.loading import without_rows
from mixdist.table.frames import as_frame


class _TableEstimator(BaseEstimator):  # type: ignore[misc]
    """The base of both estimators. It reads X as a DataFrame, whose dtypes give the kinds."""

    formula: str | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _table(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, dtype=object)  # or the numbers mixed with text would become text too
        if not hasattr(X, "columns"):
            X = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=1 + reset)
        validate_data(self, X, skip_check_array=True, reset=reset)
        table = as_frame(X)
        if reset:
            self._columns = table.columns
        elif isinstance(X, pd.DataFrame) and set(X.columns) == set(self._columns):
            return table  # scikit-learn does not check the order of names that are not text
        return table.set_axis(self._columns, axis=1)

    def _keywords(self, sample_weight: Any, rows: int) -> dict[str, Any]:
        names = ["formula", "ordinal", "nominal", "numeric", "multi", "column_weights"]
        names += ["missing", "missing_values", "n_jobs"]
        return {name: getattr(self, name) for name in names} | _weights(sample_weight, rows)


def _weights(sample_weight: Any, rows: int) -> dict[str, Any]:
    """`sample_weight` as a keyword: frequency weights if all are whole, else sampling weights."""
    if sample_weight is None:
        return {}
    try:
        weights = np.asarray(sample_weight, dtype=float)
    except (TypeError, ValueError) as error:
        raise MixdistError(f"sample_weight must be a number for each row ({error}).") from None
    weights = weights if weights.ndim else np.full(rows, weights)
    if not weights.any():
        raise MixdistError("Every sample weight is zero. Give some row a positive weight.")
    return {"freq_weights" if (weights == np.floor(weights)).all() else "weights": weights}


class Clusterer(ClusterMixin, _TableEstimator):  # type: ignore[misc]
    """A scikit-learn clusterer that runs `mixdist.fit`. A row with no cluster has the label -1.

    Parameters
    ----------
    n_clusters : int or iterable of int, optional
        `k` of `mixdist.fit`.
    random_state : int, RandomState or None, default 0
        The source of its `seed`. All other parameters are passed to it unchanged.

    Attributes
    ----------
    result_ : ClusterResult
        The full result. A pickle of the estimator keeps only what `save` would, not the table.
    cluster_centers_ : DataFrame
        In the table's own labels and units.
    labels_ : ndarray
    n_clusters_ : int

    Examples
    --------
    >>> import mixdist as md
    >>> from mixdist.estimators import Clusterer
    >>> Clusterer(2).fit(md.datasets.load("anes96")).n_clusters_
    2
    """

    def __init__(
        self,
        n_clusters: Any = None,
        *,
        measure: Any = None,
        algorithm: Any = "auto",
        criterion: str | None = None,
        formula: str | None = None,
        ordinal: Any = None,
        nominal: Any = None,
        numeric: Any = None,
        column_weights: Any = None,
        missing: str = "skip",
        missing_values: Any = None,
        multi: Any = None,
        n_init: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.measure, self.algorithm = n_clusters, measure, algorithm
        self.formula, self.ordinal, self.nominal, self.numeric = formula, ordinal, nominal, numeric
        self.column_weights, self.missing = column_weights, missing
        self.missing_values, self.multi = missing_values, multi
        self.criterion = criterion
        self.n_init, self.random_state, self.n_jobs = n_init, random_state, n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X. `y` is ignored."""
        seed = self.random_state
        if seed is None:
            seed = int(np.random.default_rng().integers(2**31))
        elif hasattr(seed, "randint"):
            seed = seed.randint(2**31)
        table = self._table(X, reset=True)
        self.result_ = fit(
            table,
            k=self.n_clusters,
            measure=self.measure,
            algorithm=self.algorithm,
            criterion=self.criterion,
            n_init=self.n_init,
            seed=check_whole("random_state", seed, 0),
            **self._keywords(sample_weight, len(table)),
        )
        self.labels_ = self.result_.labels.to_numpy(dtype=np.int64, na_value=-1)
        self.n_clusters_ = self.result_.k
        return self

    @property
    def cluster_centers_(self) -> pd.DataFrame:
        """The centers, with a row for each cluster."""
        check_is_fitted(self, "result_")
        return self.result_.centers

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each new row."""
        check_is_fitted(self, "result_")
        labels = self.result_.predict(self._table(X, reset=False))
        return np.asarray(labels.to_numpy(dtype=np.int64, na_value=-1))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The evidence for the fitted clusters in the rows of X, in bits per row. Higher is better.

        It is the log ratio of their integrated classification likelihood to that of one cluster.
        It uses no distances, so a search can compare measures by it. `y` is ignored.
        """
        check_is_fitted(self, "result_")
        table = self._table(X, reset=False)
        return self.result_.evidence(table, **_weights(sample_weight, len(table)))

    def __getstate__(self) -> dict[str, Any]:
        # Pipelines are deployed as pickles, which must not carry the fitted table.
        state = dict(super().__getstate__())
        if "result_" in state:
            state["result_"] = without_rows(self.result_)
        return state


class Embedder(TransformerMixin, _TableEstimator):  # type: ignore[misc]
    """A scikit-learn transformer that gives rows numeric coordinates under a learnt measure.

    All parameters are those of `mixdist.learn`.

    Attributes
    ----------
    learned_ : LearnedMeasure

    Examples
    --------
    >>> import mixdist as md
    >>> from mixdist.estimators import Embedder
    >>> Embedder().fit_transform(md.datasets.load("anes96")).shape
    (944, 9)
    """

    def __init__(
        self,
        measure: Any = "udm",
        *,
        formula: str | None = None,
        ordinal: Any = None,
        nominal: Any = None,
        numeric: Any = None,
        column_weights: Any = None,
        missing: str = "skip",
        missing_values: Any = None,
        multi: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.measure, self.formula, self.n_jobs = measure, formula, n_jobs
        self.ordinal, self.nominal, self.numeric = ordinal, nominal, numeric
        self.column_weights, self.missing = column_weights, missing
        self.missing_values, self.multi = missing_values, multi

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the measure from X. `y` is ignored."""
        table = self._table(X, reset=True)
        keywords = self._keywords(sample_weight, len(table))
        self.learned_ = learn(table, measure=self.measure, **keywords)
        self._names = self.learned_.transform(table.iloc[:0]).columns
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The coordinates of each row."""
        check_is_fitted(self, "learned_")
        return self.learned_.transform(self._table(X, reset=False)).to_numpy(copy=True)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The name of each coordinate: its column's, and an axis in brackets if it has several."""
        check_is_fitted(self, "learned_")
        own = list(map(str, self._columns))
        given = own if input_features is None else list(map(str, input_features))
        if hasattr(self, "feature_names_in_") and given != own:
            raise MixdistError("input_features is not equal to feature_names_in_.")
        if len(given) != len(own):
            raise MixdistError(
                f"input_features should have length equal to the number of columns, {len(own)}."
            )
        renamed = dict(zip(self._columns, given, strict=True))
        axes = self.learned_.accuracy()["axes"]
        columns = axes.index.repeat(axes.to_numpy())
        pairs = zip(columns, self._names, strict=True)
        names = [
            renamed.get(column, str(column)) + str(name).removeprefix(str(column))
            for column, name in pairs
        ]
        return np.array(names, dtype=object)
