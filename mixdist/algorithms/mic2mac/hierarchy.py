"""Mic2Mac: from micro-clusters to macro-clusters, layer by layer."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mixdist.algorithms.centers.kmodes import kmd
from mixdist.algorithms.centers.lloyd import Init
from mixdist.algorithms.centers.starts import check_init
from mixdist.algorithms.mic2mac.layers import Layer, next_layer
from mixdist.algorithms.pam import row_positions
from mixdist.arrays import Ints, to_single
from mixdist.engine.distance import DistanceCosts
from mixdist.engine.search import squared_totals
from mixdist.errors import MixdistError, check_choice
from mixdist.fitting.algorithm import Clustering, Deferred, register_algorithm
from mixdist.fitting.fit import Fit
from mixdist.fitting.method import Method
from mixdist.fitting.problem import Problem
from mixdist.memo import memoized


@register_algorithm(
    "mic2mac",
    title="Mic2Mac",
    measure="emd",
    citation="Zhang, Luo, Chen, Zou, Zhang and Cheung (2024), ICPR",
    verified="reconstructed: the default is a repaired version, as the printed one stalls",
)
def mic2mac(
    problem: Problem,
    k: int,
    rng: np.random.Generator,
    rules: str = "repaired",
    ablation: str | None = None,
    init: Init = "k-means++",
) -> Clustering:
    """Gather rows into tiny groups, keep one row for each, and repeat until k are left.

    Every row then joins the nearest of those k. It uses no random numbers and accepts any measure.

    The default is our repaired version: the printed procedure stalls on every one of the paper's
    own data sets. `rules="printed"` takes the paper's steps, with four departures. Objects of
    density 0 may be representatives (against Algorithm 1, line 8), since most objects have it. The
    distances are never updated (against Algorithm 2, line 3), since a few representatives cannot
    support them. A layer that stalls or overshoots keeps the k largest merging intervals, so that k
    is reached. Equal rows are merged and ties ordered, so that the order of rows cannot matter.

    `ablation="I"` uses the measure `heom` instead of `emd`. `"II"` runs one layer, and then
    k-prototypes on its representatives from `init`.

    The details name rows by their position in the table: the final `representatives`, each row's
    representative in each of the `layers`, and each layer's `objects` with their densities and
    merging intervals. `micro_clusters` number the groups of the first layer, and `tree_labels`
    those of the last, which need not be the labels.
    """
    check_choice("rules", rules, ["repaired", "printed"])
    if ablation is not None:
        check_choice("ablation", ablation, ["I", "II"])
    check_init(init)
    if isinstance(init, pd.DataFrame) and ablation != "II":
        raise MixdistError('mic2mac has starting rows only under ablation="II". Leave out init=.')
    if ablation == "I":
        problem = _with_plain_distance(problem)
    layers = _Layers.of(problem, k, rules == "printed", most=1 if ablation == "II" else None)
    details = {
        "layers": Deferred(layers.by_row),
        "micro_clusters": Deferred(layers.micro_clusters),
        "objects": Deferred(layers.objects),
    }
    if ablation == "II":
        last = problem.subset(layers.left, np.ones(len(layers.left)))
        found = kmd(last, k, rng, center="mode", init=init)
        return replace(found, labels=found.labels[layers.tree_labels()], details=details)

    costs = DistanceCosts(problem.distance, problem.encoded.take(layers.left), rounded=True)
    labels, _ = costs.cheapest(problem.encoded, problem.workers)
    labels[layers.left] = np.arange(k)
    details["representatives"] = Deferred(row_positions, layers.left)
    details["tree_labels"] = Deferred(layers.numbered_tree_labels)
    found = Clustering(labels, costs=costs, centers=costs.centers, details=details)
    return replace(found, problem=problem, pinned=layers.left)


def _with_plain_distance(problem: Problem) -> Problem:
    assert problem.measure is not None
    if problem.measure.configured.name == "heom":
        return problem
    if problem.measure.configured.name != "emd":
        raise MixdistError('ablation="I" has its own distance, "heom". Leave out measure=.')
    return _under_heom(problem)


@memoized
def _under_heom(problem: Problem) -> Problem:
    return Method.of("mic2mac", "heom", n_init=1).prepare(problem.table, problem.workers)


@dataclass(frozen=True, eq=False)
class _Layers:
    """Mic2Mac's hierarchy: its layers, and the distinct rows that are `left` after the last."""

    layers: list[Layer]
    left: Ints
    size: int

    @classmethod
    def of(cls, problem: Problem, k: int, printed: bool, most: int | None) -> "_Layers":
        objects = _by_remoteness(problem)
        places = objects.argsort()
        mass = problem.weights[objects]
        layers: list[Layer] = []
        while True:
            order = np.lexsort((places[objects], -mass))
            objects, mass = objects[order], mass[order]
            if len(objects) == k or len(layers) == most:
                return cls(layers, objects, len(problem))
            rows = problem.encoded.take(objects)
            layer = next_layer(problem.distance, rows, objects, mass, k, printed, problem.workers)
            layers.append(layer)
            kept = np.flatnonzero(layer.parent == np.arange(len(objects)))
            objects, mass = objects[kept], np.bincount(layer.parent, mass)[kept]

    def representatives(self) -> list[Ints]:
        """For each layer from 0, each distinct row's representative in it."""
        found: list[Ints] = [np.arange(self.size)]
        for layer in self.layers:
            parent = np.arange(self.size)
            parent[layer.objects] = layer.objects[layer.parent]
            found.append(parent[found[-1]])
        return found

    def tree_labels(self) -> Ints:
        """Each distinct row's last representative, as a position in `left`."""
        number = np.empty(self.size, dtype=np.int64)
        number[self.left] = np.arange(len(self.left))
        return number[self.representatives()[-1]]

    def numbered_tree_labels(self, fit: Fit) -> pd.Series:
        return fit.by_row(fit.renumbered(self.tree_labels()), "cluster")

    def by_row(self, fit: Fit) -> pd.DataFrame:
        firsts = fit.positions
        columns = [fit.by_row(firsts[each], "layer").array for each in self.representatives()]
        frame = pd.DataFrame(dict(enumerate(columns)), fit.problem.table.whole_index)
        return frame.rename_axis(columns="layer")

    def micro_clusters(self, fit: Fit) -> pd.Series:
        first_layer = self.representatives()[min(len(self.layers), 1)]
        return fit.by_row(np.unique(first_layer, return_inverse=True)[1], "micro_cluster")

    def objects(self, fit: Fit) -> pd.DataFrame:
        types = {"layer": int, "position": int, "mass": float, "q": int, "radius": float}
        types |= {"density": float, "interval": float, "anchor": bool, "parent": int}
        parts: list[dict[str, Any]] = [{name: np.zeros(0, dtype) for name, dtype in types.items()}]
        for number, layer in enumerate(self.layers, 1):
            positions = fit.positions[layer.objects]
            named = {"position": positions, "parent": positions[layer.parent]}
            parts.append(vars(layer) | named | {"layer": np.full(len(positions), number)})
        return pd.DataFrame({name: np.concatenate([p[name] for p in parts]) for name in types})


@memoized
def _by_remoteness(problem: Problem) -> Ints:
    """The distinct rows by the sum of their squared distances, then cell by cell from the left."""
    rows = problem.encoded
    remoteness = to_single(squared_totals(problem.distance, rows, problem.weights, problem.workers))
    order = remoteness.argsort(stable=True)
    repeats = np.diff(remoteness[order]) == 0
    tied = np.append(repeats, False) | np.append(False, repeats)
    keys = [cells[order[tied]] for cells in reversed(problem.encoder.by_column(rows).values())]
    order[tied] = order[tied][np.lexsort([*keys, remoteness[order[tied]]])]
    return order
