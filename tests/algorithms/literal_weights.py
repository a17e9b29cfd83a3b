"""wkm, mwkm, scc, ecc, cil and woc, written slowly and directly from the formulas.

Each model has `start(rows)`, `costs()`, `update(labels)` and `objective(labels)`, and keeps its
state in lists by cluster. Only the measures' level tables come from mixdist.
"""

import numpy as np
import pandas as pd
from scipy.special import xlogy

import mixdist as md
from tests.algorithms.literal import Loop, first_least


def shares_of(values):
    return np.asarray(values) / np.sum(values)


class Cells:
    """Weighted rows: level numbers `x` with -1 for a gap, and range-scaled numbers `z`."""

    def __init__(self, description, *, gaps_as_levels=False, merge=True):
        table = description.table
        x = table[description.categorical].apply(lambda column: column.cat.codes)
        z = table[description.numeric]
        cells = pd.concat([x.mask(x < 0), (z - z.min()) / (z.max() - z.min())], axis=1)
        cells = cells.fillna(np.inf).to_numpy(dtype=float)
        self.inverse = np.arange(len(cells))
        if merge:
            cells, inverse = np.unique(cells, axis=0, return_inverse=True)
            self.inverse = inverse.ravel()
        self.weights = np.bincount(self.inverse, description.weights)
        x, z = np.hsplit(cells, [len(description.categorical)])
        self.x, self.z = np.where(np.isinf(x), -1, x).astype(int), np.where(np.isinf(z), np.nan, z)
        if gaps_as_levels:
            self.x = np.where(self.x < 0, self.x.max(axis=0) + 1, self.x)
        self.levels = self.x.max(axis=0) + 1
        self.everyone = np.ones(len(cells), dtype=bool)

    def counts(self, members, r):
        rows = members & (self.x[:, r] >= 0)
        return np.bincount(self.x[rows, r], self.weights[rows], self.levels[r])

    def numbers(self, members, q):
        rows = members & ~np.isnan(self.z[:, q])
        return self.z[rows, q], self.weights[rows]

    def mismatches(self, rows):
        return (self.x[:, None] != self.x[rows]).sum(axis=2).astype(float)


def batch(model, starts, empty="refill", max_iter=100):
    """The distinct rows' labels, and whether they stopped changing."""
    model.start(model.inverse[starts])
    labels, seen = None, set()
    while True:
        costs = model.costs()
        before, labels = labels, first_least(costs)
        if np.array_equal(labels, before):
            return labels, True
        own = costs[np.arange(len(labels)), labels]
        for j in range(len(starts)):
            if empty == "refill" and j not in labels:
                has_company = np.bincount(labels)[labels] > 1
                labels[first_least(np.where(has_company, -own, np.inf))] = j
        if labels.tobytes() in seen or len(seen) == max_iter:
            return labels, False
        seen.add(labels.tobytes())
        model.update(labels)


class Wkm(Loop):
    def __init__(self, description, measure, scope="global", beta=2, smoothing="auto", **center):
        columns = description.kpt(measure, gamma=1, **center)
        super().__init__(columns, description.table, description.weights)
        self.scope, self.beta, self.smoothing = scope, beta, smoothing

    def start(self, rows):
        self.centers = [Loop.start(self, self.cells[i]) for i in rows]
        self.w = np.full((len(rows), len(self.columns)), 1 / len(self.columns))
        if self.smoothing == "auto":
            self.smoothing = (self.weights @ self.by_column(self.overall)).mean()
            self.smoothing /= len(rows) if self.scope == "cluster" else 1

    def by_column(self, center):
        costs = np.zeros(self.cells.shape)
        for r, column in enumerate(self.columns):
            rows = self.present[:, r]
            costs[rows, r] = column.cost(self.cells[rows, r], center[r])
        return costs

    def costs(self):
        pairs = zip(self.centers, self.w, strict=True)
        return np.column_stack([self.by_column(center) @ w**self.beta for center, w in pairs])

    def spreads(self, labels):
        each = [
            (self.weights * (labels == j)) @ self.by_column(c) for j, c in enumerate(self.centers)
        ]
        return np.array(each if self.scope == "cluster" else [sum(each)]) + self.smoothing

    def update(self, labels):
        self.centers = [self.center(labels == j, old) for j, old in enumerate(self.centers)]
        for j, spreads in enumerate(self.spreads(labels)):
            pure = spreads < 1e-20
            inverses = np.where(pure, np.inf, spreads) ** (-1 / (self.beta - 1))
            if self.scope == "global":
                self.w[:] = shares_of(pure if pure.all() else inverses)
            elif j in labels:
                self.w[j] = shares_of(pure if pure.any() else inverses)

    def objective(self, labels):
        spreads = self.spreads(labels)
        return (self.w[: len(spreads)] ** self.beta * spreads).sum()


class Mwkm(Cells):
    def __init__(self, description, beta=2, Tv=1, Ts=1):
        super().__init__(description, gaps_as_levels=True)
        self.beta, self.Tv, self.Ts = beta, Tv, Ts

    def start(self, rows):
        self.modes = self.x[rows]
        self.u, self.s = np.full((2, *self.modes.shape), 1 / len(self.levels))

    def costs(self):
        matches = self.x[:, None] == self.modes
        return np.where(matches, self.s**self.beta, 1 + self.u**self.beta).sum(axis=2)

    def update(self, labels):
        for j in set(labels):
            counts = [self.counts(labels == j, r) for r in range(len(self.levels))]
            self.modes[j] = [first_least(-each) for each in counts]
            hits, size = np.array([each.max() for each in counts]), counts[0].sum()
            self.u[j] = shares_of((size - hits + self.Tv) ** (-1 / (self.beta - 1)))
            self.s[j] = shares_of((hits + self.Ts) ** (-1 / (self.beta - 1)))

    def objective(self, labels):
        penalty = self.Tv * (self.u**self.beta).sum() + self.Ts * (self.s**self.beta).sum()
        return self.weights @ self.costs()[np.arange(len(labels)), labels] + penalty


class Scc(Cells):
    def __init__(self, description, theta=2):
        super().__init__(description, gaps_as_levels=True)
        self.theta = theta

    def start(self, rows):
        self.matrix = self.mismatches(rows)
        self.w, self.bandwidths = np.zeros((len(rows), len(self.levels))), np.zeros(len(rows))

    def costs(self):
        return self.matrix

    def update(self, labels):
        self.matrix, self.total = np.full_like(self.matrix, np.inf), 0
        for j in set(labels):
            size = self.weights[labels == j].sum()
            f = [self.counts(labels == j, r) / size for r in range(len(self.levels))]
            q = np.array([each @ each for each in f])
            bottom = (size - 1) * (q - 1 / self.levels).sum()
            blur = 0 if size <= 1 else 1 if bottom <= 0 else min((1 - q).sum() / bottom, 1)
            smoothed = [blur / len(each) + (1 - blur) * each for each in f]
            gaps = [((np.eye(len(p)) - p) ** 2).sum(axis=1) for p in smoothed]
            spreads = np.array([each @ gap for each, gap in zip(f, gaps, strict=True)])
            w = shares_of((spreads + 1e-4) ** (-1 / (self.theta - 1)))
            self.matrix[:, j] = w**self.theta @ [gap[self.x[:, r]] for r, gap in enumerate(gaps)]
            self.total += w**self.theta @ spreads
            self.w[j], self.bandwidths[j] = w, blur

    def objective(self, labels):
        self.update(labels)
        return self.total


class Ecc(Cells):
    def __init__(self, description):
        super().__init__(description, gaps_as_levels=True)

    def start(self, rows):
        self.matrix = self.mismatches(rows)

    def costs(self):
        return self.matrix

    def update(self, labels):
        self.matrix = np.full_like(self.matrix, np.inf)
        for j in set(labels):
            shares = [shares_of(self.counts(labels == j, r) + 0.5) for r in range(len(self.levels))]
            self.matrix[:, j] = sum(-np.log(p[self.x[:, r]]) for r, p in enumerate(shares))

    def entropy(self, members):
        """Of one cluster, times its weight."""
        size = self.weights[members].sum()
        counts = np.concatenate([self.counts(members, r) for r in range(len(self.levels))])
        return len(self.levels) * xlogy(size, size) - xlogy(counts, counts).sum()

    def objective(self, labels):
        return sum(self.entropy(labels == j) for j in set(labels)) / self.weights.sum()

    def online(self, k, rng):
        labels, moved = np.zeros(len(self.x), dtype=int), True
        while moved:
            moved = False
            for i in rng.permutation(len(labels)):
                row = np.arange(len(labels)) == i
                clusters = [(labels == j) & ~row for j in range(k)]
                added = np.array([self.entropy(c | row) - self.entropy(c) for c in clusters])
                if added.min() < added[labels[i]] - 1e-9:
                    labels[i], moved = np.argmax(added < added.min() + 1e-10), True
        return labels


class Similarity(Cells):
    """cil without a measure, and woc with one."""

    def __init__(self, description, measure=None, *, merge=True):
        super().__init__(description, merge=merge)
        self.is_woc, self.alike = measure is not None, [np.eye(size) for size in self.levels]
        if measure and description.categorical:
            table = description.table[description.categorical]
            learned = md.learn(table, measure=measure, **description.keywords)
            tables = [learned.levels(name).to_numpy() for name in table]
            self.alike = [1 - each / max(map(np.max, tables)) for each in tables]

    def profile(self, members, previous):
        profile = list(previous)
        for r in range(len(self.levels)):
            if (counts := self.counts(members, r)).any():
                profile[r] = shares_of(counts)
        for q in range(self.z.shape[1]):
            values, weights = self.numbers(members, q)
            if len(values):
                profile[len(self.levels) + q] = values @ weights / weights.sum()
        return profile

    def start(self, rows):
        split, width = len(self.levels), len(self.levels) + self.z.shape[1]
        overall = self.profile(self.everyone, [None] * width)
        self.profiles = [self.profile(np.arange(len(self.x)) == i, overall) for i in rows]
        self.alive, self.w = np.ones(len(rows), dtype=bool), np.full((len(rows), width), 1 / width)
        if not self.is_woc:
            self.w[:] = 1
            self.w[:, :split] = split * shares_of([-xlogy(p, p).mean() for p in overall[:split]])

    def costs(self, rows=slice(None)):
        x, z, split = self.x[rows], self.z[rows], len(self.levels)
        similar, near = np.zeros((2, len(x), len(self.w)))
        for j in np.flatnonzero(self.alive):
            profile, w = self.profiles[j], self.w[j]
            for r in range(split):
                similar[:, j] += w[r] * np.append(self.alike[r] @ profile[r], 0)[x[:, r]]
            far = np.nan_to_num((z - profile[split:]) ** 2) @ w[split:]
            near[:, j] = np.exp(-0.5 * (far if self.is_woc else np.sqrt(far)))
        if z.size:
            similar += near / near.sum(axis=1, keepdims=True)
        return np.where(self.alive, 1 - similar / (split + bool(z.size)), np.inf)

    def recount(self, labels, clusters, previous):
        for j in clusters:
            self.profiles[j], self.alive[j] = self.profile(labels == j, previous[j]), j in labels

    def update(self, labels):
        self.recount(labels, range(len(self.w)), self.profiles)
        for j in set(labels) if self.is_woc else []:
            merits = [self.level_merit(labels == j, j, r) for r in range(len(self.levels))]
            merits += [self.numeric_merit(labels == j, q) for q in range(self.z.shape[1])]
            if any(merits):
                self.w[j] = shares_of(merits)

    def level_merit(self, members, j, r):
        inside, outside = self.profiles[j][r], self.counts(~members, r)
        if not outside.any():
            return 0
        apart = np.sqrt(0.5 * ((inside - shares_of(outside)) ** 2).sum())
        return apart * (inside @ self.alike[r] @ inside)

    def numeric_merit(self, members, q):
        sides = [self.numbers(members, q), self.numbers(~members, q)]
        if not all(len(values) for values, _ in sides):
            return 0
        (u1, s1), (u2, s2) = (mean_and_deviation(*side) for side in sides)
        v = s1**2 + s2**2
        if v == 0:
            apart = float(u1 != u2)
        else:
            apart = np.sqrt(1 - np.sqrt(2 * s1 * s2 / v) * np.exp(-((u1 - u2) ** 2) / (4 * v)))
        values, weights = sides[0]
        return apart * np.average(np.exp(-0.5 * (values - u1) ** 2), weights=weights)

    def objective(self, labels):
        return self.weights @ self.costs()[np.arange(len(labels)), labels]

    def online(self, starts, max_iter=100):
        self.start(starts)
        labels = np.full(len(self.x), -1)
        labels[starts] = range(len(starts))
        seen = set()
        while len(seen) < max_iter:
            before, previous = labels.copy(), list(self.profiles)
            for i in range(len(labels)):
                own, labels[i] = labels[i], first_least(self.costs([i]))[0]
                if own != labels[i]:
                    self.recount(labels, {own, labels[i]} - {-1}, previous)
            if np.array_equal(labels, before):
                return labels, True
            self.update(labels)
            if labels.tobytes() in seen:
                break
            seen.add(labels.tobytes())
        return labels, False


def mean_and_deviation(values, weights):
    mean, size = np.average(values, weights=weights), weights.sum()
    if size <= 1 or np.ptp(values) == 0:
        return mean, 0
    return mean, np.sqrt(weights @ (values - mean) ** 2 / (size - 1))
