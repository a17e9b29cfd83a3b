"""The public functions that take a table: `fit`, `compare`, `learn` and `dist`."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import pandas as pd

from mixdist.arguments import read_call
from mixdist.diagnostics.criteria import mean_widths
from mixdist.diagnostics.experiment import Experiment
from mixdist.errors import MixdistError, check_whole, listing
from mixdist.fitting.algorithm import ConfiguredAlgorithm
from mixdist.fitting.choosing import choose_k, read_criterion, read_ks
from mixdist.fitting.method import AUTO, Method
from mixdist.limits import MAX_STARTS
from mixdist.measures.definition import MEASURES, ConfiguredMeasure
from mixdist.measures.learning import learn_measure
from mixdist.measures.unseen import require_codable
from mixdist.results.cluster_result import ClusterResult, new_result
from mixdist.results.comparison import Comparison
from mixdist.results.dissimilarity import Dissimilarity
from mixdist.results.learned_measure import LearnedMeasure
from mixdist.table.linking import require_linked
from mixdist.table.reading import TableKeywords
from mixdist.table.selection import without_constants
from mixdist.table.table import Table

DEFAULT_STARTS = 10
COMPARED = ("hamming", "goodall", "lin", "lsm", "cbdm", "jdm", "ebdm", "udm", "emd", "gower")


def fit(
    *table_and_formula: Any,
    data: Any = None,
    formula: str | None = None,
    k: int | Iterable[int] | None = None,
    measure: str | ConfiguredMeasure | None = None,
    algorithm: str | ConfiguredAlgorithm = AUTO,
    criterion: str | None = None,
    truth: Any = None,
    n_init: int | None = None,
    seed: int = 0,
    **keywords: Unpack[TableKeywords],
) -> ClusterResult:
    """Cluster the rows of a table.

    Parameters
    ----------
    data : DataFrame
        Polars and Arrow tables and NumPy arrays are converted. A Dask DataFrame stays distributed.
    formula : str, optional
        Selects columns and sets their kinds, as in ``"class ~ ordinal(health) + age"`` or
        ``"~ . - income"``. The table and the formula may be given in either order.
    k : int or iterable of int, optional
        The number of clusters, or several to choose among. By default 2 to 10; a search by an
        information criterion then may stop once three successive k are worse than the best.
    measure : str or configured measure, optional
        By default the algorithm's own, as `list_algorithms` gives it.
    algorithm : str or configured algorithm, default "auto"
        What "auto" runs may improve between releases. The result says what ran.
    criterion : {"icl", "bic", "abic", "aic", "evidence", "silhouette"}, optional
        What chooses among several k. The first four need a model with a likelihood. By default
        "icl" for the default model, "bic" for ``lca``, and "evidence" for the rest.
    truth : column name or Series, optional
        Known classes. They are used only to score the result.
    n_init : int, default 10
        The number of starts.
    seed : int, default 0
        The same seed gives the same result, in any order of rows and on any number of threads.
    ordinal : name, list of names, or mapping from name to levels, lowest first
    nominal, numeric : name or list of names
        A column that is not declared takes its kind from its dtype, unless its values are
        recognized, as those of a rating scale in words are. A note then says how it was read.
    multi : name, list of names, or mapping from name to separator
        Multi-select questions, such as ``"tea;milk"``. Each item becomes a yes/no column.
    missing_values : list, or mapping from name to list
        Values to take as missing, such as ``[98, 99]``, in these rows and in new ones.
    variable_labels : mapping from name to text
        What summaries, plots and reports show in place of a name. By default, the table's
        ``attrs["variable_labels"]``, where `read` puts the texts of the questions.
    weights : column name, Series or array, optional
        Sampling weights. Only their ratios matter.
    freq_weights : column name, Series or array, optional
        Frequency weights: whole numbers, with the same result as repeating the rows.
    column_weights : mapping from name to weight, optional
        Each column's weight in a distance, by default 1. A weight of 0 leaves the column out.
    missing : {"skip", "level", "drop", "raise"}, default "skip"
        Compare two rows on the columns that both have (pairwise deletion); make a missing nominal
        value one more level; leave out incomplete rows (listwise deletion); or refuse them.
    n_jobs : int, optional
        The number of threads. By default, or with -1, all the cores that the process may use,
        within any CPU quota, ``OMP_NUM_THREADS`` or joblib worker's share; -2 is one fewer.
    progress : bool, optional
        By default, a bar appears only when work runs long in a terminal or a notebook.

    Returns
    -------
    ClusterResult

    Examples
    --------
    >>> import mixdist as md
    >>> result = md.fit(md.datasets.load("voting", truth=True), "class ~ .", k=2)
    >>> bool(result.score()["ca"] > 0.85)
    True
    """
    arguments = dict(locals())
    method = Method.of(algorithm, measure, _read_n_init(n_init))
    if k is None and isinstance(init := method.algorithm.options.get("init"), pd.DataFrame):
        k = len(init)
    ks, seed = read_ks(k), check_whole("seed", seed, 0)
    criterion = read_criterion(criterion, method)

    table, workers = read_call(fit, arguments, keeps_constant=method.compares_rows, on_dask=True)
    require_linked(table)
    problem = method.prepare(table, workers)
    return new_result(choose_k(method, problem, ks, seed, criterion, mean_widths))


def compare(
    *table_and_formula: Any,
    data: Any = None,
    formula: str | None = None,
    k: int | Iterable[int] | None = None,
    measures: Any = None,
    algorithms: Any = None,
    truth: Any = None,
    runs: int | None = None,
    n_init: int | None = None,
    seed: int = 0,
    **keywords: Unpack[TableKeywords],
) -> Comparison:
    """Cluster one table under several measures, algorithms and numbers of clusters.

    The table, the formula and the keywords that are not listed here are those of `fit`.

    Parameters
    ----------
    k : int or iterable of int, optional
        By default, the number that `fit` chooses.
    measures : list of names or configured measures, optional
        By default hamming, goodall, lin, lsm, cbdm, jdm, ebdm, udm, emd and gower.
    algorithms : list of names or configured algorithms, optional
        By default pam, which accepts every measure. One that takes no measure runs once.
    runs : int, optional
        How many seeds to score against the known classes, from `seed` up. By default 5 if there
        are classes and at most 2,000 rows, and otherwise 1.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import mixdist as md
    >>> zoo = md.datasets.load("zoo")
    >>> md.compare(zoo, k=4, measures=["hamming", "udm"]).table[["measure", "algorithm", "k"]]
       measure algorithm  k
    0  hamming       pam  4
    1      udm       pam  4
    """
    arguments = dict(locals())
    n_init, algorithms = _read_n_init(n_init), "pam" if algorithms is None else algorithms
    methods = Method.pairs(algorithms, COMPARED if measures is None else measures, n_init)
    ks, seed = read_ks(k), check_whole("seed", seed, 0)
    # A constant column that one method keeps must not drop rows for the others.
    quantifier = all if keywords.get("missing") == "drop" else any
    keeps_constant = quantifier(method.compares_rows for method in methods)
    table, workers = read_call(compare, arguments, keeps_constant=keeps_constant)
    require_linked(table)
    if runs is None:  # more seeds show the scores' variability, but multiply the time
        runs = 5 if table.truth is not None and table.n_rows <= 2000 else 1
    experiment = Experiment(table, check_whole("runs", runs, 1, MAX_STARTS), seed, workers)

    notes = []
    if ks is None:
        default = Method.of(AUTO, None, n_init)
        problem, criterion = default.prepare(table, workers), read_criterion(None, default)
        ks = [choose_k(default, problem, None, seed, criterion, mean_widths).fit.k]
        notes.append(f"k = {ks[0]} is the number of clusters that the default fit chose.")
    entries = experiment.run(methods, ks)
    if not any(entry.fit for entry in entries):
        raise MixdistError(f"Nothing could be compared. {entries[0].reason}")
    return Comparison(experiment, entries, notes)


def learn(
    *table_and_formula: Any,
    data: Any = None,
    formula: str | None = None,
    measure: str | ConfiguredMeasure = "udm",
    **keywords: Unpack[TableKeywords],
) -> LearnedMeasure:
    """Estimate a measure from a table, to inspect it or to apply it to other rows.

    The table, the formula and the keywords are those of `fit`.

    Returns
    -------
    LearnedMeasure

    Examples
    --------
    >>> import mixdist as md
    >>> learned = md.learn(md.datasets.load("lenses"), measure="gower")
    >>> learned.levels("age").loc["young"].tolist()
    [0.0, 0.5, 1.0]
    """
    return _learn(learn, locals())[0]


def dist(
    *table_and_formula: Any,
    data: Any = None,
    formula: str | None = None,
    measure: str | ConfiguredMeasure = "udm",
    **keywords: Unpack[TableKeywords],
) -> Dissimilarity:
    """The distances between all pairs of rows of a table.

    The table, the formula and the keywords are those of `fit`.

    Returns
    -------
    Dissimilarity

    Examples
    --------
    >>> import mixdist as md, pandas as pd
    >>> md.dist(pd.DataFrame({"balance": [-8, -3, 0]}), measure="gower").condensed
    array([0.625, 1.   , 0.375])
    """
    learned, table = _learn(dist, locals())
    cells = table.whole_cells()
    if not cells.kept.all():
        cells = cells.take(np.flatnonzero(cells.kept))
    return Dissimilarity(learned._condensed(cells), cells.index, learned)


def _read_n_init(n_init: int | None) -> int:
    return check_whole("n_init", DEFAULT_STARTS if n_init is None else n_init, 1, MAX_STARTS)


def _learn(call: Any, arguments: dict[str, Any]) -> tuple[LearnedMeasure, Table]:
    configured = MEASURES.configure(arguments["measure"])
    definition, keeps_constant = configured.definition, configured.definition.keeps_constant
    table, workers = read_call(
        call, arguments, keeps_constant=keeps_constant, on_dask=call is learn
    )
    workers = definition.suited(workers)
    if not keeps_constant:
        table = without_constants(table)
    elif constant := [column.name for column in table.schema.used if not column.varies]:
        table = table.without({}, f"Constant, but counted in the distance: {listing(constant)}.")
    fitted = learn_measure(table, configured, table.schema.used, workers)
    if definition.coding:
        require_codable(fitted, fitted.encoder.encode(table.cells))
    return LearnedMeasure(fitted, table.schema, table.notes, workers), table
