"""How many clusters the rows show. docs/algorithms.md gives the reasons for the numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.core.clusterer.kmeans import Starts, best_means
from competitive_cli.core.clusterer.merging import Hierarchies
from competitive_cli.core.clusterer.silhouette import assigned_silhouettes, silhouettes
from competitive_cli.core.clusterer.valleys import count_distinct_groups, is_discrete
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array
from competitive_cli.support.progress import Progress

_MOST_TRIED = 60
_TRIAL_RESTARTS = 5
_FEWEST_TRIED = 12
_PATIENCE = 5
_FEWEST_ROWS_EACH = 5
# The silhouette leans to few clusters, so it is raised by this power of the count, up to five.
_LEANING, _LEANS_UP_TO = 0.25, 5
# It also gains this share of its fall at the next count, and pays for each cluster of few rows.
_FALL_WEIGHT, _ROWS_PER_CLUSTER = 0.5, 4
# On a table of labels, two clusters need this many times the silhouette of any other count.
_CLEAR_HALVES = 1.3
# A gap is a count after which the worst cluster leaks this many times as much.
_LEAST_RISE = 2.7
# Chance adds this much to any leak, and this part of a row to the smallest cluster's, times the
# nodes to a row: the fewer rows a node has, the more gaps there are by chance.
_LEAST_LEAK, _STRAY_ROWS = 0.0005, 0.4
# Clusters with this silhouette are round, so that k-means is a fair rival.
_LEAST_ROUND = 0.3
_CLEAR_PEAK, _CLEAR_GAIN = 1.25, 0.05
_MOST_TRIMMED, _LOPSIDED = 3, 3
# Runners-up within these shares of the best are named.
_CLOSE_SCORE, _CLOSE_RISE = 0.98, 0.8


class CountRange(NamedTuple):
    """The numbers of clusters to choose among."""

    start: int
    stop: int
    asked: bool  # if so, all are tried

    @classmethod
    def within(cls, span: range | None, most: int) -> CountRange:
        counts = span or range(min(2, most), _MOST_TRIED + 1)
        return cls(counts.start, min(counts.stop, most + 1), span is not None)


class CountChoice(NamedTuple):
    clusters: int
    silhouettes: Mapping[int, float]  # of each count that was tried
    leaks: Mapping[int, float] | None = None  # where the map's gaps decided
    close: Sequence[int] = ()
    # How many groups the valleys between the clusters part; None in a file that does not say.
    distinct_groups: int | None = None

    def as_dict(self) -> dict[str, Any]:
        """As reports and model files have it."""
        scores = [
            {"clusters": count, "silhouette": score}
            | ({"leak": self.leaks[count]} if self.leaks else {})
            for count, score in self.silhouettes.items()
        ]
        choice = {"close": list(self.close), "distinct_groups": self.distinct_groups}
        return {"cluster_scores": scores, "cluster_choice": choice}


def choose_count(
    rows: Rows, space: Space, counts: CountRange, trees: Hierarchies | None, progress: Progress
) -> CountChoice:
    """By the gaps in a map's `trees`, or else by the silhouette. The latter takes no seed."""
    if counts.start == 1:
        return CountChoice(1, {})
    discrete = is_discrete(rows)
    by_gaps = _by_gaps(trees, rows, counts) if trees and not discrete else None
    if by_gaps is None or trees is None:
        return _by_silhouette(rows, space, counts, discrete, progress)
    count, silhouette = by_gaps.clusters, by_gaps.silhouettes[by_gaps.clusters]
    if silhouette < _LEAST_ROUND:
        return by_gaps
    finer = _by_silhouette(rows, space, counts, discrete, progress)
    scores = finer.silhouettes
    gain = scores[finer.clusters] - silhouette
    # A wide gap must not hide a peak that k-means finds beside it, nor only trim a corner.
    peaks = gain > -_CLEAR_GAIN and scores[finer.clusters] > _CLEAR_PEAK * scores[max(scores)]
    all_distinct = gain > 0 and finer.distinct_groups == finer.clusters
    *_, second, largest = np.sort(trees.shares_in(trees.tightest(count)))
    trims = count <= _MOST_TRIMMED and largest > _LOPSIDED * second and gain > _CLEAR_GAIN
    if finer.clusters > count and (peaks or all_distinct or trims):
        return finer._replace(distinct_groups=max(finer.distinct_groups or 0, count))
    return by_gaps


def _by_gaps(trees: Hierarchies, rows: Rows, counts: CountRange) -> CountChoice | None:
    """The count after which any further cut goes through a group, if there is one."""
    tried = range(counts.start, min(counts.stop + 1, len(trees.nodes) + 1))
    if len(tried) < 2:
        return None
    cuts = [trees.tightest(count) for count in tried]
    leaks = np.array([trees.leak(cut) for cut in cuts])
    later = np.minimum.accumulate(leaks[::-1])[::-1][1:]
    stray_rows = _STRAY_ROWS * len(trees.nodes) / len(trees.rows)
    noise = _LEAST_LEAK + stray_rows / np.array([trees.fewest_rows(cut) for cut in cuts[:-1]])
    rises = (later + noise) / (leaks[:-1] + noise)
    # Of two clear gaps the finer says more.
    scores = np.where(rises > _LEAST_RISE, rises * np.sqrt(tried[:-1]), 0)
    if not scores.any():
        return None
    count, close = _best(dict(zip(tried, scores.tolist(), strict=False)), _CLOSE_RISE)
    shown = [each for each in tried[:-1] if each <= max(_FEWEST_TRIED, 1 + max([count, *close]))]
    units = Search(trees.units.values, trees.space).winners(rows.values)
    found = {}
    for each, cut in zip(shown, cuts, strict=False):
        clusters, centres, _ = trees.as_merged(cut)
        by_row = assigned_silhouettes(Search(centres, trees.space), rows.values, clusters[units])
        found[each] = float(np.average(by_row, weights=rows.weights))
    return CountChoice(count, found, dict(zip(shown, leaks.tolist(), strict=False)), close, count)


def _by_silhouette(
    rows: Rows, space: Space, counts: CountRange, discrete: bool, progress: Progress
) -> CountChoice:
    """The count whose k-means scores best, unless the rows are clearly two groups."""
    centres, found, scores = _try_counts(rows, space, counts, discrete, progress)
    tried = {count: found[count] for count in scores}
    if len(scores) > 1:
        scores.pop(2, None)
    count, close = _best(scores, _CLOSE_SCORE)
    distinct_groups = count_distinct_groups(centres[count], rows, space)
    # Nearly any table can be halved, so two are chosen only where there are two groups.
    # Any label leaves a valley, so with labels the halves must be far better too.
    rival = _CLEAR_HALVES * max(found[each] for each in scores) if discrete else found[count]
    halves = count > 2 and found.get(2, -1) >= rival and (discrete or distinct_groups <= 2)
    if halves and count_distinct_groups(centres[2], rows, space) == 2:
        return CountChoice(2, tried, distinct_groups=2)
    return CountChoice(count, tried, None, close, distinct_groups)


def _try_counts(
    rows: Rows, space: Space, counts: CountRange, discrete: bool, progress: Progress
) -> tuple[dict[int, Array], dict[int, float], dict[int, float]]:
    """By count: the centres of k-means, their silhouette, and its score, which needs the next's.

    More clusters are tried while the best is among the last few.
    """
    if not counts.asked:
        # With labels the silhouette rises until each combination of them is a cluster.
        most = min(len(rows) // _FEWEST_ROWS_EACH, _FEWEST_TRIED if discrete else _MOST_TRIED)
        counts = counts._replace(stop=min(counts.stop, max(counts.start, most) + 1))
    found, centres, scores = {}, {}, {}
    for count in range(counts.start, counts.stop + 1):
        starts = Starts("kmeans++", count, _TRIAL_RESTARTS)
        centres[count] = best_means(rows, space, starts, RandomStream(0), tolerance=1e-3)
        distances = Search(centres[count], space).nearest(rows.values, 2)[1]
        found[count] = float(np.average(silhouettes(distances), weights=rows.weights))
        progress(min(1, count / _FEWEST_TRIED))
        if (last := count - 1) not in found:
            continue
        score = found[last] + _FALL_WEIGHT * (found[last] - found[count])
        score -= _ROWS_PER_CLUSTER * last / len(rows)
        # Above five clusters, a table of labels leans to many, so the factor falls again.
        leaning = min(last, _LEANS_UP_TO**2 / last if discrete else _LEANS_UP_TO)
        scores[last] = score * leaning**_LEANING
        rising = scores[last] > scores.get(last - _PATIENCE + 1, np.inf)
        past_best = last >= max(_FEWEST_TRIED, _best(scores, 1)[0] + _PATIENCE)
        if past_best and not rising and not counts.asked:
            break
    return centres, found, scores


def _best(scores: Mapping[int, float], close: float) -> tuple[int, list[int]]:
    best = max(scores, key=scores.__getitem__)
    least = scores[best] - (1 - close) * abs(scores[best])
    return best, [count for count in scores if count != best and scores[count] >= least]
