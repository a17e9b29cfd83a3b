"""A partition of weighted points that involves no chance: divide them finely, and merge again."""

import numpy as np

from mixdist.arrays import Bools, Floats, Ints
from mixdist.stats.entropy import x_log_x


class Divisions:
    """Ever finer partitions of `points` (n, axes), whose positive `weights` add up to 1.

    Each step cuts one part across its first principal axis (Boley 1998), choosing the part and the
    place that lower the sum of squares most. Steps are kept, so that every k shares them.
    """

    def __init__(self, points: Floats, weights: Floats) -> None:
        self.points, self.weights = points, weights
        self._labels = np.zeros(len(points), dtype=np.int16)
        self._origins, self._cuts = [0], [self._cut(np.arange(len(points)))]

    def partition(self, k: int, *, favours_small: bool = False) -> Ints | None:
        """The labels of k clusters, or None if there are too few distinct points.

        About twice as many parts are merged by Ward's rule, and refined by k-means. That halves a
        large cluster sooner than find a small one. With `favours_small`, Ward's cost is divided by
        the entropy that a merger removes, and there is no refinement.
        """
        labels = self._divided(2 * k + (8 if favours_small else 2))
        if labels.max() + 1 < k:
            return None
        labels = self._merged(self._lloyd(labels, 5), k, favours_small)
        return labels if favours_small else self._lloyd(labels, 10)

    def _divided(self, parts: int) -> Ints:
        while len(self._cuts) < parts:
            part = int(np.argmax([gain for gain, _ in self._cuts]))
            gain, is_beyond = self._cuts[part]
            if gain <= 0:
                break
            members = np.flatnonzero(self._labels == part)
            self._labels[members[is_beyond]] = len(self._cuts)
            self._cuts[part] = self._cut(members[~is_beyond])
            self._cuts.append(self._cut(members[is_beyond]))
            self._origins.append(part)
        undone = np.arange(len(self._cuts))
        for part in range(parts, len(undone)):
            undone[part] = undone[self._origins[part]]
        return undone[self._labels]

    def _cut(self, members: Ints) -> tuple[float, Bools]:
        """The best cut of one part: what it gains, and which members lie beyond it."""
        if len(members) < 2:
            return 0.0, members < 0
        points, weights = self.points[members], self.weights[members]
        points -= weights @ points / weights.sum()
        along = points @ np.linalg.eigh((points.T * weights) @ points)[1][:, -1]
        along *= -1 if along[0] > 0 else 1  # an eigenvector's sign is arbitrary
        order = along.argsort()
        rising, weights = along[order], weights[order]
        below, above = weights.cumsum()[:-1], weights[::-1].cumsum()[-2::-1]
        gains = (weights * rising).cumsum()[:-1] ** 2 * (1 / below + 1 / above)
        gains[np.diff(rising) < 1e-9] = 0
        best = gains.argmax()
        return float(gains[best]), along > rising[best]

    def _centers(self, labels: Ints) -> tuple[Floats, Floats]:
        members = np.zeros((labels.max() + 1, len(labels)))
        members[labels, np.arange(len(labels))] = self.weights
        sizes = members.sum(axis=1)
        return members @ self.points / sizes[:, None], sizes

    def _lloyd(self, labels: Ints, steps: int) -> Ints:
        for _ in range(steps):
            centers, _ = self._centers(labels)
            moved = ((centers**2).sum(axis=1) - 2 * self.points @ centers.T).argmin(axis=1)
            if (moved == labels).all() or not np.bincount(moved, minlength=len(centers)).all():
                break
            labels = moved
        return labels

    def _merged(self, labels: Ints, k: int, favours_small: bool) -> Ints:
        centers, sizes = self._centers(labels)
        group = np.arange(len(sizes))

        def costs_with(part: int) -> Floats:
            both = sizes[part] + sizes
            costs = sizes[part] * sizes / both * ((centers - centers[part]) ** 2).sum(axis=1)
            if favours_small:
                costs /= np.maximum(x_log_x(both) - x_log_x(sizes) - x_log_x(sizes[part]), 1e-300)
            return np.where((group == np.arange(len(group))) & (group != part), costs, np.inf)

        costs = np.array([costs_with(part) for part in range(len(group))])
        for _ in range(len(group) - k):
            a, b = divmod(int(costs.argmin()), len(group))
            centers[a] += sizes[b] / (sizes[a] + sizes[b]) * (centers[b] - centers[a])
            sizes[a] += sizes[b]
            group[group == b] = a
            costs[b] = costs[:, b] = np.inf
            costs[a] = costs[:, a] = costs_with(a)
        return np.unique(group, return_inverse=True)[1][labels]
