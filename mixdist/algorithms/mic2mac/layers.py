"""One layer of Mic2Mac: gather objects into micro-clusters, and keep a representative of each."""

from dataclasses import dataclass

import numpy as np

from mixdist.arrays import Bools, Floats, Ints, blocks, members_of, to_single
from mixdist.engine.distance import STRIP, Distance, DistanceCosts
from mixdist.engine.rows import Rows
from mixdist.engine.search import NeighborSearch, group_neighborhoods
from mixdist.limits import require_memory
from mixdist.workers import Workers

_FIRST_LIST = 4
_LISTED_AT_ONCE = 2**21
_TOO_MANY_TIES = 'So many rows are equally far apart that "pam" would suit them better.'


@dataclass(frozen=True, eq=False)
class Layer:
    """One round of Mic2Mac's merging: its `objects`, which are distinct rows, and their groups.

    Every array has a value for each object, in the paper's terms. `parent` is the position, among
    the objects, of its representative.
    """

    objects: Ints
    mass: Floats
    q: Ints
    radius: Floats
    density: Floats
    interval: Floats
    parent: Ints
    anchor: Bools


@dataclass(frozen=True, eq=False)
class _Neighborhoods:
    """The neighbors of each object within its own `radius`, of which it has `q`.

    Object `owners[t]` has the neighbor `others[t]`, at `distances[t]`. `nearby` and
    `nearby_distances` are everyone's few nearest, whatever the radius.
    """

    q: Ints
    radius: Floats
    owners: Ints
    others: Ints
    distances: Floats
    nearby: Ints
    nearby_distances: Floats


def next_layer(
    distance: Distance,
    rows: Rows,
    objects: Ints,
    mass: Floats,
    k: int,
    printed: bool,
    workers: Workers,
) -> Layer:
    """Reduce the objects, whose `rows` are given, to fewer, but never to fewer than k."""
    search = NeighborSearch.of(distance, rows, workers)
    near = _neighborhoods(search, len(rows), least_q=0 if printed else 1)
    with np.errstate(divide="ignore"):
        density = near.radius / np.maximum(near.q, 1) if printed else near.q / near.radius
    precedence = np.argsort(-density, stable=True)
    rank = precedence.argsort()
    interval = _intervals(search, near, precedence, rank)

    visits = _peak_then_falling(interval, precedence)
    order = np.lexsort((rank[near.others], near.distances, near.owners))
    opener = group_neighborhoods(visits, near.owners[order], near.others[order], join=not printed)
    anchor = np.zeros(len(rows), dtype=bool)
    if not printed:
        anchor[_peak_then_falling(mass * (interval * interval), precedence)[:k]] = True
        parent = _representatives(search, opener, anchor, precedence)
    elif k <= np.count_nonzero(opener == np.arange(len(rows))) < len(rows):
        parent = opener
    else:  # the layer stalled or overshot
        anchor[visits[:k]] = True
        parent = _representatives(search, np.zeros_like(opener), anchor, precedence)
    return Layer(objects, mass, near.q, near.radius, density, interval, parent, anchor)


def _neighborhoods(search: NeighborSearch, size: int, least_q: int) -> _Neighborhoods:
    """Lengthen each list until distance per rank has fallen and no tie is cut off."""
    q, radius = np.zeros(size, dtype=np.int64), np.zeros(size)
    length = min(_FIRST_LIST, size - 1)
    batches, links, shortest = [(np.arange(size), length)], [], None
    while batches:
        asked, length = batches.pop()
        distances, others = search.nearest_others(asked, length)
        distances = to_single(distances)
        shortest = shortest or (others, distances)

        g = np.arange(2, length + 1)
        falls = distances[:, 1:] * (g - 1) < distances[:, :-1] * g * (1 - 1e-6)
        first_fall = np.column_stack([falls, np.ones(len(asked), dtype=bool)]).argmax(axis=1)
        q[asked] = np.maximum(first_fall, least_q)  # g - 2, where g = length + 1 for no fall
        reach = np.where(q[asked] > 0, distances[np.arange(len(asked)), q[asked] - 1], 0)
        radius[asked] = reach

        done = (falls.any(axis=1) & (distances[:, -1] > reach)) | (length == size - 1)
        lines, places = np.nonzero((distances <= reach[:, None]) & (done & (q[asked] > 0))[:, None])
        links.append((asked[lines], others[lines, places], distances[lines, places]))
        count = sum(len(owners) for owners, _, _ in links)
        require_memory(6 * count, f"Sorting {count:,} neighbors", _TOO_MANY_TIES)

        pending, length = asked[~done], min(4 * length, size - 1)
        for part in blocks(len(pending), max(_LISTED_AT_ONCE // length, STRIP)):
            batches.append((pending[part], length))
    assert shortest is not None
    owners, others, distances = map(np.concatenate, zip(*links, strict=True))
    return _Neighborhoods(q, radius, owners, others, distances, *shortest)


def _intervals(
    search: NeighborSearch, near: _Neighborhoods, precedence: Ints, rank: Ints
) -> Floats:
    """The distance to the nearest object that precedes; for the peak, to the farthest."""
    precedes = rank[near.nearby] < rank[:, None]
    interval = np.where(precedes, near.nearby_distances, np.inf).min(axis=1)
    listed = rank[near.others] < rank[near.owners]
    np.minimum.at(interval, near.owners[listed], near.distances[listed])
    interval[precedence[0]] = search.farthest(precedence[0])
    if len(unknown := precedence[np.isinf(interval[precedence])]):
        interval[unknown] = search.nearest_before(unknown, precedence)
    return to_single(interval)


def _peak_then_falling(values: Floats, precedence: Ints) -> Ints:
    rest = precedence[1:]
    return np.append(precedence[0], rest[np.argsort(-values[rest], stable=True)])


def _representatives(search: NeighborSearch, group: Ints, anchor: Bools, precedence: Ints) -> Ints:
    """A group's anchors if it has any, and otherwise its member first in precedence."""
    rows, anchors = search.rows, precedence[anchor[precedence]]
    head = np.empty(len(rows), dtype=np.int64)
    groups, firsts = np.unique(group[precedence], return_index=True)
    head[groups] = precedence[firsts]
    head[group[anchors]] = anchors
    parent = head[group]

    shared = np.flatnonzero(np.bincount(group[anchors]) > 1)
    place = np.full(len(rows), len(shared))
    place[shared] = np.arange(len(shared))
    for number, members in zip(shared, members_of(place[group], len(shared)), strict=True):
        own = anchors[group[anchors] == number]
        costs = DistanceCosts(search.distance, rows.take(own), rounded=True)
        parent[members] = own[costs.cheapest(rows.take(members), search.workers)[0]]
    parent[anchors] = anchors
    return parent
