"""Mic2Mac on a full matrix, one object at a time. Only the distances come from mixdist."""

import numpy as np
import pandas as pd


def single(values):
    return np.asarray(values, dtype=np.float32).astype(float)


class Mic2Mac:
    """Objects are named by the position of their first copy in the table."""

    def __init__(self, table, distances, k, weights=None, *, printed=False):
        self.k, self.printed, self.d = k, printed, single(distances)
        cells = table.apply(lambda c: c.cat.codes.where(c.notna()) if c.dtype == "category" else c)
        cells = [tuple(row) for row in cells.fillna(np.inf).to_numpy()]
        first = np.array([cells.index(row) for row in cells])
        mass = pd.Series(np.ones(len(table)) if weights is None else weights).groupby(first).sum()
        mass = mass.to_dict()
        remoteness = {
            i: single(sum(w * distances[i, j] ** 2 for j, w in mass.items() if j != i))
            for i in mass
        }

        self.layers, self.lines = [first], []
        while True:
            objects = sorted(mass, key=lambda i: (-mass[i], remoteness[i], cells[i]))
            if len(objects) == k:
                break
            parent = self.layer(objects, mass)
            self.layers.append(np.array([parent[i] for i in self.layers[-1]]))
            mass = {
                i: sum(mass[j] for j in objects if parent[j] == i) for i in set(parent.values())
            }
        self.left = np.array(objects)
        nearest = self.left[self.d[np.ix_(first, self.left)].argmin(axis=1)]
        self.nearest = np.where(np.isin(first, self.left), first, nearest)

    def neighborhood(self, i, objects):
        near = [None, *sorted(self.d[i, j] for j in objects if j != i)]
        m = len(objects)
        falls = (g for g in range(2, m) if near[g] * (g - 1) < near[g - 1] * g * (1 - 1e-6))
        q = max(next(falls, m) - 2, 0 if self.printed else 1)
        if not q:
            return 0, 0.0, 0.0
        return q, near[q], near[q] / q if self.printed else q / near[q] if near[q] else np.inf

    def layer(self, objects, mass):
        d, q, radius, density = self.d, {}, {}, {}
        for i in objects:
            q[i], radius[i], density[i] = self.neighborhood(i, objects)
        precedence = sorted(objects, key=lambda i: -density[i])
        peak, *rest = precedence
        interval = {i: d[i, precedence[: t + 1]].min() for t, i in enumerate(rest)}
        interval[peak] = d[peak, rest].max()
        visits = [peak, *sorted(rest, key=lambda i: -interval[i])]

        opener = {}
        for i in visits:
            if i in opener:
                continue
            near = [j for j in precedence if j != i and q[i] and d[i, j] <= radius[i]]
            free = [j for j in near if j not in opener]
            if free or self.printed:
                opener |= dict.fromkeys([i, *free], i)
            else:
                opener[i] = opener[min(near, key=lambda j: d[i, j])]

        if not self.printed:
            by_error = sorted(rest, key=lambda i: -mass[i] * (interval[i] * interval[i]))
            anchors = [peak, *by_error][: self.k]
        elif self.k <= len(set(opener.values())) < len(objects):
            anchors = []
        else:
            anchors, opener = visits[: self.k], dict.fromkeys(objects)
        parent = {}
        for i in objects:
            group = [j for j in precedence if opener[j] == opener[i]]
            heads = [j for j in group if j in anchors] or [opener[i] if self.printed else group[0]]
            parent[i] = i if i in anchors else min(heads, key=lambda j: d[i, j])
            found = (mass[i], q[i], radius[i], density[i], interval[i], i in anchors, parent[i])
            self.lines.append((len(self.layers), i, *found))
        return parent

    def objects(self):
        names = "layer position mass q radius density interval anchor parent"
        return pd.DataFrame(self.lines, columns=names.split())
