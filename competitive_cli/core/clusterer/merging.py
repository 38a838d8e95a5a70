"""From the many units of a map to a few clusters. docs/algorithms.md gives the reasons."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer import linkage
from competitive_cli.core.clusterer.codebook import Merged
from competitive_cli.core.clusterer.kmeans import Starts, best_means
from competitive_cli.core.clusterer.unit_graph import UnitGraph, link_units
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import means_of, sum_by_unit
from competitive_cli.support.arrays import Array

# Agglomeration takes the square of this in time and memory, so more units are first pooled.
_MOST_NODES = 1000
_RESTARTS = 20
_MOST_DRIFT = 1.1
# K-means gives way to a cut that is this many times as good.
_BETTER_CUT = 1.6
# Any cut gives way to one whose leakiest cluster leaks this many times less.
_TIGHTER_CUT, _TIGHTER_AT_A_GAP = 3.0, 1.5
# A search finds chance gaps, most of all among few rows. So every cut is charged a share of the
# links and some rows for each cluster, and every leak likewise.
_NOISE_CUT, _NOISE_CUT_ROWS = 0.01, 4.0
_NOISE_LEAK, _NOISE_LEAK_ROWS = 0.003, 0.1


class Cut(NamedTuple):
    groups: Array  # of each node
    method: str


def merge_by_kmeans(
    weights: Array, masses: Array, count: int, space: Space, rng: RandomStream
) -> Merged:
    # An empty unit weighs next to nothing, so it only gets a cluster to itself when it must.
    units = Rows(weights, masses + 1e-9 * masses.mean())
    space = space._replace(gaps=False)
    centres = best_means(units, space, Starts("kmeans++", count, _RESTARTS), rng)
    return _numbered(Search(centres, space).winners(weights), centres, "kmeans")


def merge_around(
    centres: Array, weights: Array, masses: Array, rival: Merged, space: Space
) -> Merged:
    """Each unit with the nearest of `centres`, unless `rival` fits the units clearly better."""
    units, space = Rows(weights, masses), space._replace(gaps=False)
    clusters = Search(centres, space).winners(weights)
    sums = sum_by_unit(units, clusters, len(centres), space)
    around = _numbered(clusters, means_of(sums, centres), "kmeans")
    error, least = (
        (masses * ((weights - each.centres[each.clusters]) ** 2).sum(axis=1)).sum()
        for each in (around, rival)
    )
    return around if sums[:, -1].all() and error <= _MOST_DRIFT * least else rival


def _numbered(clusters: Array, centres: Array, method: str) -> Merged:
    firsts = np.full(len(centres), len(clusters))
    np.minimum.at(firsts, clusters, np.arange(len(clusters)))
    order = np.argsort(firsts, kind="stable")
    return Merged(np.argsort(order).astype(np.int32)[clusters], centres[order], method)


class Hierarchies:
    """The trees of a map's nodes, which are its units that hold rows, or pools of those.

    `method` is a linkage, "graph", or "auto" for all that can follow the map's gaps. `rows` is a
    sample that links the nodes.
    """

    def __init__(
        self, weights: Array, masses: Array, rows: Rows, space: Space, method: str
    ) -> None:
        self.units, self.rows, self.space, self.method = Rows(weights, masses), rows, space, method
        nodes = weights[masses > 0]
        if len(nodes) > _MOST_NODES:
            starts = Starts("sample", _MOST_NODES // 2, 1)
            nodes = best_means(
                Rows(nodes), space._replace(gaps=False), starts, RandomStream(0), 1e-2
            )
        nearest = Search(nodes, space).winners(weights)
        self.nodes = nodes[np.bincount(nearest, masses, len(nodes)) > 0]
        self.search = Search(self.nodes, space)
        self.node_of = self.search.winners(weights)
        self.shares = np.bincount(self.node_of, masses) / masses.sum()

    def merged(self, count: int, kmeans: Merged | None = None, at_a_gap: bool = False) -> Merged:
        """The best cut into `count` clusters, or `kmeans` if none is clearly better.

        Where the count was chosen `at_a_gap`, it takes less to be better by leaking less.
        """
        cuts = self.cuts(count)
        best = cuts[0]
        if len(cuts) > 1:
            best = max((cut for cut in cuts if cut.method == "graph"), key=self._cut_quality)
            if kmeans:
                rival = Cut(kmeans.clusters[self._heaviest_units], kmeans.method)
                if self._cut_quality(best) <= _BETTER_CUT * self._cut_quality(rival):
                    best = rival
            tightest = min(cuts, key=self._leak_with_noise)
            tighter = _TIGHTER_AT_A_GAP if at_a_gap else _TIGHTER_CUT
            if self._leak_with_noise(best) > tighter * self._leak_with_noise(tightest):
                best = tightest
        return kmeans if kmeans and best.method == kmeans.method else self.as_merged(best)

    def as_merged(self, cut: Cut) -> Merged:
        clusters, count = cut.groups[self.node_of].astype(np.int32), cut.groups.max() + 1
        sums = sum_by_unit(self.units, clusters, count, self.space._replace(gaps=False))
        return _numbered(clusters, means_of(sums, self.nodes[:count]), cut.method)

    def cuts(self, count: int) -> list[Cut]:
        return [Cut(linkage.cut_tree(steps, count), method) for steps, method in self._trees]

    def tightest(self, count: int) -> Cut:
        return min(self.cuts(count), key=self.leak)

    def shares_in(self, cut: Cut) -> Array:
        """Each cluster's share of the rows."""
        return np.bincount(cut.groups, self.shares)

    def leak(self, cut: Cut) -> float:
        """The links that leave a cluster, over its share of the rows, for the worst cluster."""
        shares = self.shares_in(cut)
        return float((self._graph.soft.leaving(cut.groups) / np.where(shares, shares, 1)).max())

    def fewest_rows(self, cut: Cut) -> float:
        """Of the linking rows, in the smallest cluster."""
        return max(1.0, len(self.rows) * float(self.shares_in(cut).min()))

    def _leak_with_noise(self, cut: Cut) -> float:
        return self.leak(cut) + _NOISE_LEAK + _NOISE_LEAK_ROWS / self.fewest_rows(cut)

    def _cut_quality(self, cut: Cut) -> float:
        """High for few links cut and even clusters: cutting off a splinter costs nothing."""
        shares = self.shares_in(cut)
        apart = 1 - float((shares**2).sum())
        both = self._graph.runners_up.leaving(cut.groups) + self._graph.soft.leaving(cut.groups)
        noise = _NOISE_CUT + _NOISE_CUT_ROWS * len(shares) / len(self.rows)
        return apart**3 / (float(both.sum()) / 2 + noise * apart) if apart > 0 else 0.0

    @cached_property
    def _heaviest_units(self) -> Array:
        """A unit to stand for each node."""
        order = np.argsort(self.units.masses, kind="stable")
        units = np.zeros(len(self.nodes), np.intp)
        units[self.node_of[order]] = order
        return units

    @cached_property
    def _graph(self) -> UnitGraph:
        # A node that the sample missed stands in for its few rows, or nothing would link it.
        hits = np.bincount(self.search.winners(self.rows.values), minlength=len(self.nodes))
        stand_ins = Rows(self.nodes[hits == 0], np.full((hits == 0).sum(), self.rows.masses.mean()))
        return link_units(self.search, Rows.join([self.rows, stand_ins]))

    @cached_property
    def _trees(self) -> list[tuple[Array, str]]:
        apart, both = self.search.distances(self.nodes), np.outer(self.shares, self.shares)
        if self.method == "ward":
            steps = linkage.agglomerate(apart**2 * both, self.shares, linkage.ward_linkage)
            return [(steps, "ward")]
        trees = []
        if self.method != "average":
            # Groups that no row links are joined last, the nearest first.
            pull = both / ((apart / (apart.mean() or 1)) ** 2 + 1e-3) ** 2
            np.fill_diagonal(pull, 0)
            for links in self._graph.wide, self._graph.soft:
                pairs = links.matrix(len(apart)) + 1e-6 * pull / pull.sum()
                for rule in linkage.average_linkage, linkage.geometric_linkage:
                    trees.append((linkage.agglomerate(pairs, self.shares, rule), "graph"))
        if self.method != "graph":
            sizes = np.ones(len(apart))
            trees.append((linkage.agglomerate(-apart, sizes, linkage.average_linkage), "average"))
        return trees
