"""The center-based algorithms and their starts, written slowly and directly from the formulas.

A table becomes a list of columns, each of which prices its cells against a center and finds the
center of some weighted cells. Only the measures' level tables come from mixdist.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

import mixdist as md


def first_least(values):
    """The first position within a relative 1e-12 of the least value, along the last axis."""
    values = np.asarray(values)
    least = values.min(axis=-1, keepdims=True)
    return np.argmax(values <= least + 1e-12 * abs(least), axis=-1)


class Categorical:
    """Cells are positions among `levels`, and NaN for a gap."""

    def __init__(self, name, levels):
        self.name, self.levels = name, list(levels)

    def read(self, table):
        position = {level: a for a, level in enumerate(self.levels)}
        return np.array([position.get(cell, np.nan) for cell in table[self.name]], dtype=float)

    def at(self, cell):
        return int(cell)

    def counts(self, cells, weights):
        return np.bincount(cells.astype(int), weights, len(self.levels))


class Levels(Categorical):
    """The center is a level."""

    def __init__(self, name, costs, center="best"):
        super().__init__(name, costs.index)
        self.costs, self.rule = costs.to_numpy(), center

    def cost(self, cells, center):
        return self.costs[cells.astype(int), center]

    def center(self, cells, weights):
        counts = self.counts(cells, weights)
        return first_least(-counts if self.rule == "mode" else counts @ self.costs)

    def show(self, center):
        return self.levels[center]


class Points(Categorical):
    """Each level is a point, and the center is their mean, held as shares of the levels."""

    def __init__(self, name, squared, ordered=True):
        super().__init__(name, squared.index)
        self.ordered = ordered
        self.points = classical_scaling(squared.to_numpy())

    def at(self, cell):
        return np.eye(len(self.points))[int(cell)]

    def cost(self, cells, center):
        return ((self.points - center @ self.points) ** 2).sum(axis=1)[cells.astype(int)]

    def center(self, cells, weights):
        return self.counts(cells, weights) / weights.sum()

    def show(self, center):
        if not self.ordered:
            return self.levels[first_least(-center)]
        return self.levels[first_least(self.cost(np.arange(len(center)), center))]


class Numbers:
    """Cells cost `factor` times a power of their difference, in the table's own units."""

    def __init__(self, name, factor, power=2):
        self.name, self.factor, self.power = name, factor, power

    def read(self, table):
        return table[self.name].to_numpy(dtype=float)

    def at(self, cell):
        return cell

    show = at

    def cost(self, cells, center):
        return self.factor * abs(cells - center) ** self.power

    def center(self, cells, weights):
        if self.power == 2:
            return np.average(cells, weights=weights)
        order = cells.argsort()
        return cells[order][weights[order].cumsum() >= weights.sum() / 2 * (1 - 1e-12)][0]


def classical_scaling(squared):
    """Coordinates from squared distances, with negative eigenvalues clipped."""
    centering = np.eye(len(squared)) - 1 / len(squared)
    values, vectors = np.linalg.eigh(-centering @ squared @ centering / 2)
    return vectors * np.sqrt(np.where(values > 1e-12, values, 0))


class Description:
    """A table with the keywords that weight it, and the columns that each algorithm sees."""

    def __init__(self, table, **keywords):
        self.table, self.keywords = table, keywords
        self.numeric = list(table.select_dtypes("number"))
        self.categorical = [name for name in table if name not in self.numeric]
        self.weights = np.array(keywords.get("freq_weights", np.ones(len(table))), dtype=float)
        if "weights" in keywords:
            self.weights = keywords["weights"] / np.mean(keywords["weights"])

    def kmd(self, measure, center="best"):
        power = 2 if measure in ("udm", "emd") else 1
        tables = self._level_tables(measure, self.table)
        columns = [
            Levels(name, self._weight(name) * table**power, center)
            for name, table in tables.items()
        ]
        return columns + [
            Numbers(name, self._weight(name) * self._slope(name, measure, tables) ** power, power)
            for name in self.numeric
        ]

    def kpt(self, measure, gamma, scale=True, center="best"):
        tables = self._level_tables(measure, self.table[self.categorical])
        costs = {name: table ** (2 if measure == "udm" else 1) for name, table in tables.items()}
        units = {name: self._span(name) ** -2 if scale else 1 for name in self.numeric}
        if gamma == "huang":
            gamma = np.mean([np.sqrt(units[x] * self._variance(x)) for x in self.numeric]) / 2
        elif gamma == "variance":
            gamma = np.mean([units[x] * self._variance(x, ddof=1) for x in self.numeric])
            gamma /= np.mean([self._over_pairs(name, cost) for name, cost in costs.items()])
        self.gamma = gamma
        columns = [
            Levels(name, gamma * self._weight(name) * cost, center) for name, cost in costs.items()
        ]
        return columns + [Numbers(name, self._weight(name) * units[name]) for name in self.numeric]

    def _is_ordered(self, name):
        column = self.table[name]
        return column.cat.ordered if column.dtype == "category" else is_numeric_dtype(column)

    def kms(self, measure):
        tables = self._level_tables(measure, self.table)
        columns = [
            Points(name, self._weight(name) * table, self._is_ordered(name))
            for name, table in tables.items()
        ]
        for name in self.numeric:
            values, weights = self._present(name)
            differences = abs(values[:, None] - values)
            term = self._slope(name, measure, tables) * weights @ differences @ weights
            factor = term / (weights @ differences**2 @ weights)
            columns.append(Numbers(name, self._weight(name) * factor))
        return columns

    def _level_tables(self, measure, table):
        by_row = {key: value for key, value in self.keywords.items() if key != "column_weights"}
        learned = md.learn(table, measure=measure, **by_row)
        return {name: learned.levels(name) for name in self.categorical}

    def _weight(self, name):
        return self.keywords.get("column_weights", {}).get(name, 1)

    def _present(self, name):
        present = self.table[name].notna().to_numpy()
        return self.table[name].to_numpy()[present], self.weights[present]

    def _span(self, name):
        return self.table[name].max() - self.table[name].min()

    def _variance(self, name, ddof=0):
        values, weights = self._present(name)
        deviations = values - np.average(values, weights=weights)
        return weights @ deviations**2 / (weights.sum() - ddof)

    def _over_pairs(self, name, costs):
        cells, weights = self._present(name)
        shares = np.array([weights[cells == level].sum() for level in costs.index]) / weights.sum()
        return shares @ costs.to_numpy() @ shares

    def _slope(self, name, measure, tables):
        if measure == "gower" or not tables:
            return 1 / self._span(name)
        assert measure == "emd", "the other measures bin numbers"
        typical = np.mean([self._over_pairs(other, table**2) for other, table in tables.items()])
        return np.sqrt(typical / (2 * self._variance(name)))


@dataclass
class Outcome:
    labels: np.ndarray
    centers: pd.DataFrame
    objective: float
    converged: bool
    refills: int


class Loop:
    """The batch loop on the weighted distinct rows, in rising order with gaps last."""

    def __init__(self, columns, table, weights=None):
        self.columns = columns
        cells = np.nan_to_num(self.read(table), nan=np.inf)
        cells, self.firsts, self.inverse = np.unique(
            cells, axis=0, return_index=True, return_inverse=True
        )
        self.inverse = self.inverse.ravel()  # NumPy 2.0.0 gives a column
        self.cells = np.where(np.isinf(cells), np.nan, cells)
        self.present = ~np.isnan(self.cells)
        self.weights = np.bincount(self.inverse, weights).astype(float)
        self.overall = self.center(np.ones(len(cells), dtype=bool), [None] * len(columns))

    def read(self, table):
        return np.column_stack([column.read(table) for column in self.columns])

    def start(self, row):
        return [
            overall if np.isnan(cell) else column.at(cell)
            for column, cell, overall in zip(self.columns, row, self.overall, strict=True)
        ]

    def center(self, members, previous):
        center = list(previous)
        for r, column in enumerate(self.columns):
            if (rows := members & self.present[:, r]).any():
                center[r] = column.center(self.cells[rows, r], self.weights[rows])
        return center

    def cost(self, center):
        total = np.zeros(len(self.cells))
        for r, column in enumerate(self.columns):
            rows = self.present[:, r]
            total[rows] += column.cost(self.cells[rows, r], center[r])
        return total

    def cost_from(self, i):
        return self.cost(self.start(self.cells[i]))

    def run(self, starts, max_iter=100, empty="refill"):
        """From a DataFrame of rows, or the numbers of distinct rows. Ends on an assignment."""
        rows = self.read(starts) if isinstance(starts, pd.DataFrame) else self.cells[list(starts)]
        centers, k = [self.start(row) for row in rows], len(rows)
        labels, seen, refills = None, set(), 0
        for updates in range(max_iter + 1):
            costs = np.column_stack([self.cost(center) for center in centers])
            labels, before = first_least(costs), labels
            own = costs[np.arange(len(labels)), labels]
            converged = np.array_equal(labels, before)
            if converged or updates == max_iter or labels.tobytes() in seen:
                break
            seen.add(labels.tobytes())
            for j in range(k):
                if empty == "refill" and j not in labels:
                    has_company = np.bincount(labels)[labels] > 1
                    labels[first_least(np.where(has_company, -own, np.inf))] = j
                    refills += 1
            centers = [self.center(labels == j, centers[j]) for j in range(k)]

        sizes = np.bincount(labels, self.weights, k)
        order = sorted(range(k), key=lambda j: -sizes[j])
        shown = {
            column.name: [column.show(centers[j][r]) for j in order]
            for r, column in enumerate(self.columns)
        }
        labels = np.argsort(order)[labels][self.inverse]
        return Outcome(labels, pd.DataFrame(shown), own @ self.weights, converged, refills)

    def density(self):
        shares = []
        for r in self._categorical():
            cells, total = self.cells[:, r], self.weights[self.present[:, r]].sum()
            shares.append([self.weights[cells == cell].sum() / total for cell in cells])
        return np.mean(shares, axis=0)

    def cao(self, k):
        density = self.density()
        chosen = [first_least(-density)]
        while len(chosen) < k:
            near = np.min([self.cost_from(i) for i in chosen], axis=0)
            chosen.append(best_unchosen(density * near, chosen))
        return chosen

    def oriented(self, k):
        density, cells = self.density(), self.cells[:, self._categorical()]
        chosen = [first_least(-density)]
        while len(chosen) < k:
            like = np.array([(cells[chosen] == row).mean() for row in cells])
            chosen.append(best_unchosen(density + 1 - like, chosen))
        return chosen

    def _categorical(self):
        return [r for r, column in enumerate(self.columns) if isinstance(column, Categorical)]


def best_unchosen(scores, chosen):
    return first_least([np.inf if i in chosen else -score for i, score in enumerate(scores)])


def assert_same(result, expected):
    """A ClusterResult has the labels, the objective and the centers of an Outcome."""
    np.testing.assert_array_equal(result.labels.to_numpy(dtype=int), expected.labels)
    np.testing.assert_allclose(result.objective, expected.objective, rtol=1e-9, atol=1e-12)
    for name, centers in expected.centers.items():
        if centers.dtype == float:
            np.testing.assert_allclose(result.centers[name], centers, rtol=1e-9)
        else:
            assert result.centers[name].tolist() == centers.tolist(), name
