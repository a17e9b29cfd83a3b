"""Starting partitions for the default model, from several views of the rows' coordinates."""

from functools import cached_property

import numpy as np

from mixdist._tune import O
from mixdist.arrays import Floats, Ints, divide
from mixdist.fitting.problem import Problem
from mixdist.measures.euclidean import numeric_scales, squared_distances
from mixdist.stats.mds import classical_mds

_AXES_OF_A_COLUMN = 24
_MOST_AXES = 30


class Views:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.weights = problem, problem.weights / problem.weights.sum()
        measure, rows, w = problem.measure, problem.encoded, self.weights
        points, spreads = {}, {}
        for each, (weight, squared) in zip(
            measure.encoder.categorical, squared_distances(measure), strict=True
        ):
            shares = np.maximum(each.counts / each.counts.sum(), 1e-12)
            spreads[each.column] = weight * shares @ squared @ shares / 2
            if each in problem.encoder.categorical:
                found = classical_mds(weight * squared, shares)[0][:, :_AXES_OF_A_COLUMN]
                points[each] = np.vstack([found, np.zeros(found.shape[1])])
        for each, scale in zip(measure.encoder.numeric, numeric_scales(measure), strict=True):
            spreads[each.column] = scale * each.variance
        parts = [
            points[each][codes]
            for each, codes in zip(problem.encoder.categorical, rows.codes, strict=True)
        ]
        self.n_cat = sum(each.shape[1] for each in parts)
        self.clipped = []
        for each, values in zip(problem.encoder.numeric, rows.values, strict=True):
            values = np.nan_to_num(values - each.mean)
            parts.append(values[:, None] * np.sqrt(spreads[each.column] / each.variance))
        self.parts = [each - w @ each for each in parts]
        self.points = np.hstack(self.parts)
        self.column_weights = np.array(
            [problem.table.column_weight(e.column.name) for e in problem.encoder.stacked]
        )
        self._trees = {}

    def pcs(self, x):
        x = x - self.weights @ x
        scaled = x * np.sqrt(self.weights)[:, None]
        if not x.shape[1]:
            return x, np.zeros(0)
        values, vectors = np.linalg.eigh(scaled.T @ scaled)
        kept = np.flatnonzero(values > 1e-9 * values[-1])[::-1][:_MOST_AXES]
        return x @ vectors[:, kept], values[kept]

    @cached_property
    def full(self):
        return self.pcs(self.points)

    @cached_property
    def standard(self):
        """Each axis that matters has unit variance, as in FAMD."""
        out = []
        for part, weight in zip(self.parts, self.column_weights):
            variances = self.weights @ part**2
            out.append(part * np.sqrt(divide(weight, variances.max(initial=0))))
        return self.pcs(np.hstack(out))

    @cached_property
    def numbers(self):
        x = self.points[:, self.n_cat :]
        return x * np.sqrt(
            divide(self.column_weights[len(self.problem.encoded.codes) :], self.weights @ x**2)
        )

    def local(self, x):
        """Whitened by the covariance between near neighbours."""
        x, values = self.pcs(x)
        x = x / np.sqrt(values)
        some = x[:: max(len(x) // 500, 1)]
        if len(some) < 5 or not x.shape[1]:
            return x
        for _ in range(O.get("locit", 2)):
            d = (some**2).sum(1) - 2 * some @ some.T
            np.fill_diagonal(d, np.inf)
            near = np.argpartition(d, 2, axis=1)[:, :3]
            diff = (some[:, None] - some[near]).reshape(-1, x.shape[1])
            c = diff.T @ diff / len(diff)
            values, vectors = np.linalg.eigh(c)
            t = vectors / np.sqrt(values + 0.01 * values.mean() + 1e-12)
            x, some = x @ t, some @ t
        return self.pcs(x)[0]

    def view(self, name, k):
        x, values = self.full
        s, svalues = self.standard
        if name == "full":
            return x
        if name == "std":
            return s
        if name == "pc":
            return x[:, : max(k - 1, 1)]
        if name == "spc":
            return s[:, : max(k - 1, 1)]
        if name == "white":
            return (s / np.sqrt(svalues))[:, : k + 2]
        if name == "pc2":
            return s[:, 1 : max(k, 2)]
        if name == "pc3":
            return s[:, 2 : max(k + 1, 3)]
        if name == "num":
            return self.pcs(self.numbers)[0]
        if name == "nwhite":
            y, v = self.pcs(self.numbers)
            return y / np.sqrt(v)
        if name == "cat":
            return self.pcs(self.points[:, : self.n_cat])[0]
        if name == "local":
            return self.local(self.numbers)
        if name == "clip":
            y = self.numbers
            if not y.shape[1]:
                return y
            lo, hi = np.quantile(y, [0.05, 0.95], axis=0)
            y = y.clip(lo, hi)
            y = y - self.weights @ y
            y = y * np.sqrt(
                divide(self.weights @ self.points[:, self.n_cat :] ** 2, self.weights @ y**2)
            )
            return self.pcs(np.hstack([self.points[:, : self.n_cat], y]))[0]
        if name == "modes":
            y = self.numbers
            if not y.shape[1]:
                return y
            q = np.quantile(y, np.linspace(0.02, 0.98, 25), axis=0)
            steps = np.diff(q, axis=0)
            banks = np.maximum(
                np.minimum.accumulate(steps), np.minimum.accumulate(steps[::-1])[::-1]
            )
            m = ((steps - banks) ** 2).sum(axis=0) / np.maximum(q[-1] - q[0], 1e-9) ** 2
            return self.pcs(y * divide(m, m.max()))[0]

    def start(self, name, k):
        x = self.view(name.rstrip("+"), k)
        if not x.shape[1]:
            return None
        w = self.weights
        labels = _divided(x, w, 2 * k + 2 if not O.get("direct") else k)
        if labels.max() + 1 < k:
            return None
        labels = _lloyd(x, w, labels, 5)
        labels = _merged(x, w, labels, k, name.endswith("+"))
        return labels if name.endswith("+") else _lloyd(x, w, labels, 10)


def _centers(x, w, labels):
    members = np.zeros((labels.max() + 1, len(x)))
    members[labels, np.arange(len(x))] = w
    sizes = members.sum(axis=1)
    return members @ x / sizes[:, None], sizes


def _lloyd(x, w, labels, steps):
    k = labels.max() + 1
    for _ in range(steps):
        centers, _ = _centers(x, w, labels)
        moved = ((centers**2).sum(axis=1) - 2 * x @ centers.T).argmin(axis=1)
        if np.array_equal(moved, labels) or not np.bincount(moved, minlength=k).all():
            break
        labels = moved
    return labels


def _split(x, w):
    """The best cut along the first principal axis."""
    if len(x) < 2:
        return 0, None
    x = x - w @ x / w.sum()
    along = x @ np.linalg.eigh((x.T * w) @ x)[1][:, -1]
    order = along.argsort()
    below, sums = w[order].cumsum()[:-1], (w * along)[order].cumsum()[:-1]
    gains = sums**2 / below + sums**2 / np.maximum(w.sum() - below, 1e-300)
    gains[np.diff(along[order]) < 1e-9] = 0
    best = gains.argmax()
    return gains[best], along > along[order[best]]


def _divided(x, w, count):
    labels = np.zeros(len(x), dtype=int)
    splits = [_split(x, w)]
    while len(splits) < count:
        j = int(np.argmax([gain for gain, _ in splits]))
        if splits[j][0] <= 0:
            break
        members = np.flatnonzero(labels == j)
        side = splits[j][1]
        labels[members[side]] = len(splits)
        splits[j] = _split(x[members[~side]], w[members[~side]])
        splits.append(_split(x[members[side]], w[members[side]]))
    return labels


def _merged(x, w, labels, k, by_likelihood):
    centers, sizes = _centers(x, w, labels)
    within = w @ (x - centers[labels]) ** 2 + 1e-3 * (w @ x**2)
    group = np.arange(len(sizes))
    for _ in range(len(sizes) - k):
        both = sizes[:, None] + sizes
        added = (sizes[:, None] * sizes / both)[..., None] * (centers[:, None] - centers) ** 2
        cost = added.sum(axis=2)
        if by_likelihood:
            own = sizes * np.log(sizes)
            cost = cost / (both * np.log(both) - own - own[:, None])
        np.fill_diagonal(cost, np.inf)
        a, b = sorted(np.unravel_index(cost.argmin(), cost.shape))
        centers[a] = (sizes[a] * centers[a] + sizes[b] * centers[b]) / both[a, b]
        sizes[a] = both[a, b]
        centers, sizes = np.delete(centers, b, 0), np.delete(sizes, b)
        group = np.where(group == b, a, group - (group > b))
    return group[labels]
