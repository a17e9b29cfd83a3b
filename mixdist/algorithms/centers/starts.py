"""Ways to choose the k rows at which clusters start. Ties go to the first row."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.centers.model import CenterModel
from mixdist.arrays import Floats, Ints, argmin, blocks
from mixdist.engine.distinct import distinct_rows
from mixdist.engine.rows import Rows
from mixdist.errors import MixdistError, counted, listing
from mixdist.fitting.restarts import require_time_for_starts
from mixdist.stats.sample_sizes import KMEANS_PP_ROWS
from mixdist.stats.sampling import pps_sample
from mixdist.table.new_rows import read_new_rows

Start = Callable[[CenterModel[Any], int, np.random.Generator], list[Ints]]


def choose_starts(
    model: CenterModel[Any], k: int, init: str | pd.DataFrame, rng: np.random.Generator
) -> list[Rows]:
    """The starting rows of each run: `n_init` runs, or one if chance plays no part."""
    if isinstance(init, pd.DataFrame):
        return [_given(model, k, init)]
    return [model.problem.encoded.take(chosen) for chosen in choose_members(model, k, init, rng)]


def choose_members(
    model: CenterModel[Any], k: int, init: str | pd.DataFrame, rng: np.random.Generator
) -> list[Ints]:
    """Each run's starting rows as positions among the distinct rows, or the nearest to given."""
    if isinstance(init, pd.DataFrame):
        return [_nearest_real(model, _given(model, k, init))]
    check_init(init)
    problem = model.problem
    require_time_for_starts(problem, k, problem.n_init)
    return _STARTS[init](model, k, rng)


def check_init(init: object) -> None:
    """Refuse what is neither a way to start nor a table of rows."""
    if not isinstance(init, pd.DataFrame) and not (isinstance(init, str) and init in _STARTS):
        given = repr(init) if isinstance(init, str) else type(init).__name__
        raise MixdistError(
            f"init must be one of {listing(_STARTS)}, or a DataFrame of starting rows, not {given}."
        )


def _random(model: CenterModel[Any], k: int, rng: np.random.Generator) -> list[Ints]:
    """Draw rows by weight, without replacement."""
    problem = model.problem
    chances = problem.weights / problem.weights.sum()
    return [rng.choice(len(problem), k, replace=False, p=chances) for _ in range(problem.n_init)]


def _plus_plus(model: CenterModel[Any], k: int, rng: np.random.Generator) -> list[Ints]:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007), with all runs in step."""
    pool, weights = _pool(model, k, rng)
    rows = model.problem.encoded.take(pool)
    runs, trials = np.arange(model.problem.n_init), 2 + int(math.log(k))
    draws = rng.random((len(runs), k, trials))
    chosen = np.empty((len(runs), k), dtype=np.intp)
    free = np.tile(weights, (len(runs), 1))  # a row's weight, or 0 once its run has chosen it
    near = np.ones_like(free)

    for step in range(k):
        chances = free * near
        spent = ~chances.any(axis=1)
        chances[spent] = free[spent]
        running = chances.cumsum(axis=1)
        points = draws[:, step, : trials if step else 1] * running[:, -1:]
        candidates = np.array([running[run].searchsorted(points[run], "right") for run in runs])
        costs = model.costs_from(rows.take(candidates.ravel())).matrix(rows)
        costs = np.ascontiguousarray(costs.T).reshape(len(runs), -1, len(rows))
        if step:
            np.minimum(costs, near[:, None], out=costs)
        best = argmin(np.einsum("rti,i->rt", costs, weights))
        chosen[:, step], near = candidates[runs, best], costs[runs, best]
        free[runs, chosen[:, step]] = 0
    return list(pool[chosen])


def _pool(model: CenterModel[Any], k: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """All rows or, of many, a weighted sample that favours costly ones (Bachem et al. 2018).

    A small, distant cluster is then in the sample in proportion to what missing it would cost.
    """
    problem, size = model.problem, KMEANS_PP_ROWS + 10 * k
    if len(problem) <= size:
        return np.arange(len(problem)), problem.weights
    overall = model.update(model.whole, model.start(problem.encoded.take(slice(1))))
    _, costs = model.costs(overall).cheapest(problem.encoded, problem.workers)
    costs *= problem.weights
    importance = costs / (costs.sum() or 1)
    importance += problem.weights / problem.weights.sum()
    importance += 0.5 / len(problem)  # so that k different rows are drawn whatever the weights
    return pps_sample(problem.weights, size, rng, importance)


def _huang(model: CenterModel[Any], k: int, rng: np.random.Generator) -> list[Ints]:
    """Draw each cell from its column's frequencies, then take the nearest real rows."""
    problem, rows = model.problem, model.problem.encoded
    draws = rng.random((rows.width, problem.n_init * k))
    cells = []
    for line, present, draw in zip([*rows.codes, *rows.values], rows.presence, draws, strict=True):
        running = (problem.weights * present).cumsum()
        cells.append(line[running.searchsorted(draw * running[-1], "right")])
    split = len(rows.codes)
    invented = Rows.of(problem.n_init * k, cells[:split], rows.n_levels, cells[split:])

    runs = [invented.take(run) for run in blocks(len(invented), k)]
    work = len(problem) * len(invented) * rows.width
    return problem.workers.map(lambda run: _nearest_real(model, run), runs, work=work)


def _nearest_real(model: CenterModel[Any], rows: Rows) -> Ints:
    chosen: list[int] = []
    for row in blocks(len(rows), 1):
        costs, wanted = _costs_to(model, rows.take(row)), rows.take(row)
        if wanted.has_missing.any() or model.problem.encoded.has_missing.any():
            # Missing values cost nothing, so of equally near rows take one with the same columns.
            unlike = (model.problem.encoded.presence != wanted.presence).sum(axis=0)
            costs += 1e-9 * (costs.max() or 1) * unlike
        chosen.append(_best(-costs, chosen))
    return np.array(chosen)


def _cao(model: CenterModel[Any], k: int, _: np.random.Generator) -> list[Ints]:
    """The densest row, then those of greatest density times cost (Cao, Liang and Bai 2009)."""
    rows, density = model.problem.encoded, _density(model)
    chosen, near = [_best(density, [])], np.full(len(rows), np.inf)
    while len(chosen) < k:
        np.minimum(near, _costs_to(model, rows.take(np.array(chosen[-1:]))), out=near)
        chosen.append(_best(density * near, chosen))
    return [np.array(chosen)]


def _oriented(model: CenterModel[Any], k: int, _: np.random.Generator) -> list[Ints]:
    """The densest row, then dense ones that share few levels with those (Jia and Cheung 2018)."""
    rows, density = model.problem.encoded, _density(model)
    if not len(rows.codes):
        raise MixdistError('init="oriented" needs a categorical column. Use "k-means++" or "cao".')
    chosen, matches = [_best(density, [])], np.zeros(len(rows))
    while len(chosen) < k:
        for codes, missing in zip(rows.codes, rows.n_levels, strict=True):
            if codes[chosen[-1]] != missing:
                matches += codes == codes[chosen[-1]]
        chosen.append(_best(density + 1 - matches / (len(rows.codes) * len(chosen)), chosen))
    return [np.array(chosen)]


def _given(model: CenterModel[Any], k: int, init: pd.DataFrame) -> Rows:
    if len(init) != k:
        raise MixdistError(
            f"init has {counted(len(init), 'row')}, but k is {k}. Give one for each."
        )
    problem, schema = model.problem, model.problem.table.schema
    rows = problem.encoder.encode(read_new_rows(init, schema.used, schema.missing))
    rows = Rows(rows.codes, problem.encoded.n_levels, rows.values)
    if len(distinct_rows(rows)[0]) < k:
        raise MixdistError("Some rows of init are equal, at least under this measure. Vary them.")
    return rows


def _density(model: CenterModel[Any]) -> Floats:
    """The mean, over the categorical columns, of the share of rows that have each row's level."""
    rows = model.problem.encoded
    if not len(rows.codes):
        return np.ones(len(rows))
    density = np.zeros(len(rows))
    by_column = np.split(model.whole.counts[:, 0], rows.slots[1:-1])
    for codes, counts in zip(rows.codes, by_column, strict=True):
        density += (counts / counts.sum()).take(codes)
    return density / len(rows.codes)


def _costs_to(model: CenterModel[Any], row: Rows) -> Floats:
    return model.costs_from(row).cheapest(model.problem.encoded, model.problem.workers)[1]


def _best(scores: Floats, taken: list[int]) -> int:
    losses = -scores
    losses[taken] = np.inf
    return int(argmin(losses))


_STARTS: dict[str, Start] = {
    "k-means++": _plus_plus,
    "random": _random,
    "huang": _huang,
    "cao": _cao,
    "oriented": _oriented,
}
