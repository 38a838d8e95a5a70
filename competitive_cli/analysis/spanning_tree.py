"""The minimum spanning tree of the units, and a layout of it in which discs do not overlap."""

from __future__ import annotations

import math
from operator import itemgetter

import numpy as np
from scipy.sparse import csgraph, csr_array
from scipy.spatial.distance import pdist, squareform

from competitive_cli.analysis.sammon import least_stress, on_principal_plane
from competitive_cli.support.arrays import Array

# Distances along the tree are raised to the first of these powers that gives no crossing. Under 1,
# long branches bend, so that the tree fills the page and its discs can be larger.
_CURLS = (0.85, 0.9, 0.95)
_PUSHES = (0, 1, 100)


def spanning_tree(distances: Array) -> Array:
    """[edge][2] units."""
    # To SciPy a distance of 0 is no edge at all.
    graph = csr_array(np.triu(np.maximum(distances, 1e-300), 1))
    return np.column_stack(csgraph.minimum_spanning_tree(graph).nonzero())


def patch_hubs(edges: Array, clusters: Array, sizes: Array) -> Array:
    """The largest unit of each stretch of the tree that lies in one cluster."""
    inner = edges[np.equal(*clusters[edges].T)].astype(np.int32)
    graph = csr_array((np.ones(len(inner)), tuple(inner.T)), (len(sizes), len(sizes)))
    patches = csgraph.connected_components(graph, directed=False)[1]
    order = np.argsort(-sizes, kind="stable")
    return order[np.unique(patches[order], return_index=True)[1]]


def tree_layout(edges: Array, gaps: Array, radii: Array) -> Array:
    """[node][2] places for discs of these radii, with about these gaps along the edges.

    As in Kamada and Kawai's layout, distances on the plane follow those along the tree.
    """
    if not len(edges):
        return np.zeros((1, 2))
    lengths = radii[edges].sum(axis=1) + gaps
    graph = csr_array((lengths, tuple(edges.T.astype(np.int32))), (len(radii), len(radii)))
    paths = csgraph.dijkstra(graph, directed=False)
    start, usual = _radial(graph, paths), lengths.mean()
    along = squareform(paths, checks=False)
    least = squareform(radii[:, None] + radii, checks=False)
    layouts = []
    for curl in _CURLS:
        places, wanted = start, np.minimum(along, usual * (along / usual) ** curl)
        # Branches must find their places before the discs grow too hard to slip past each other.
        for push in _PUSHES:
            places = least_stress(places, wanted, 1 / wanted**2, 1.02 * least, push / usual**2)[0]
        layouts.append((crossings(places, edges), places))
        if not layouts[-1][0]:
            break
    places = min(layouts, key=itemgetter(0))[1]
    return on_principal_plane(places * max(1, (least / pdist(places)).max()))


def crossings(places: Array, edges: Array) -> int:
    """How many pairs of edges cross."""
    (x, y), (across, down) = places[edges[:, 0]].T, (places[edges[:, 1]] - places[edges[:, 0]]).T
    # [node][edge]: which side of the edge the node is on.
    sides = np.sign(across * (places[:, [1]] - y) - down * (places[:, [0]] - x))
    straddles = sides[edges[:, 0]] * sides[edges[:, 1]] < 0
    return int((straddles & straddles.T).sum()) // 2


def _radial(graph: csr_array, paths: Array) -> Array:
    """A start with no crossing: each branch has a wedge as wide as its share of the nodes."""
    root = paths.sum(axis=1).argmin()
    order, parents = csgraph.breadth_first_order(graph, root, directed=False)
    sizes = np.ones(len(order))
    for node in order[:0:-1]:
        sizes[parents[node]] += sizes[node]
    wedges = 2 * math.pi * sizes / len(order)
    free, places = np.zeros(len(order)), np.zeros((len(order), 2))
    for node in order[1:]:
        parent = parents[node]
        angle = free[parent] + wedges[node] / 2
        free[node] = free[parent] + math.pi / len(order)
        free[parent] += wedges[node]
        heading = np.array([math.cos(angle), math.sin(angle)])
        places[node] = places[parent] + paths[parent, node] * heading
    return places
