"""What sets each cluster apart, in words and in the data's units."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.data.dataset import number_text, rounded_text
from competitive_cli.support.arrays import Array

_MOST_TRAITS = 3
# A column can have several traits, of which only the strongest is told.
_MOST_CANDIDATES = 30
_MOST_ALIKE = 10
_LEAST_DEVIATIONS = 0.5
_LEAST_SHARE = 0.6
_LEAST_EXTRA_SHARE = 0.15
# A cluster lacks what is this common overall, if it has at most this part of that share.
_COMMON, _LACKING = 0.25, 0.2
# A field's lesser extreme is told if it is this part of the greater.
_LEAST_OPPOSITE = 0.25


class _Traits(NamedTuple):
    columns: Array  # of the table, for each trait
    strengths: Array  # [cluster][trait], in deviations from the whole; 0 if not worth a mention
    describe: Callable[[int, int], str]  # a cluster's trait in words


def describe_clusters(statistics: ClusterStatistics) -> list[list[str]]:
    """Each cluster's strongest traits, which compete in deviations from the whole."""
    if field := statistics.model.roles.field:
        return _field_traits(statistics, field.cells, field.unit)
    with np.errstate(all="ignore"):
        kinds = [kind(statistics) for kind in (_number_traits, _label_traits, _gap_traits)]
    strengths = np.nan_to_num(np.hstack([kind.strengths for kind in kinds]))
    columns = np.concatenate([kind.columns for kind in kinds]).tolist()
    starts = np.cumsum([0, *(len(kind.columns) for kind in kinds)])
    owners = np.repeat(np.arange(len(kinds)), np.diff(starts)).tolist()

    weights = np.ones(len(statistics.table.attributes))
    weights[statistics.columns] = [each.weight or 1 for each in statistics.model.encoding.features]
    strengths *= weights[columns]

    def words(cluster: int, place: int) -> str:
        return kinds[owners[place]].describe(cluster, place - starts[owners[place]])

    def traits(cluster: int, places: list[int]) -> list[str]:
        by_column: dict[int, int] = {}
        for place in places:
            if len(by_column) == _MOST_TRAITS or strengths[cluster, place] <= 0:
                break
            by_column.setdefault(columns[place], place)
        return [words(cluster, place) for place in by_column.values()]

    # Rounded, so that equal traits keep the file's order whatever their last bits.
    strongest = np.argsort(-strengths.round(9), axis=1, kind="stable")[:, :_MOST_CANDIDATES]
    found = [traits(cluster, places) for cluster, places in enumerate(strongest.tolist())]

    # Clusters that would read the same each gain their strongest trait that the others lack.
    alike = defaultdict(list)
    for cluster, description in enumerate(found):
        alike[tuple(description)].append(cluster)
    for group in (
        each for shared, each in alike.items() if shared and 1 < len(each) <= _MOST_ALIKE
    ):
        every = [
            [words(at, place) for place in strongest[at].tolist() if strengths[at, place] > 0]
            for at in group
        ]
        uses = Counter(chain.from_iterable(every))
        for cluster, candidates in zip(group, every, strict=True):
            found[cluster] += [trait for trait in candidates if uses[trait] < len(group)][:1]
    return found


def _field_traits(
    statistics: ClusterStatistics, cells: Sequence[str], unit: str
) -> list[list[str]]:
    """Where each cluster lies furthest above and below the mean.

    Neighbouring cells move together, so the strongest few would all tell of one place.
    """
    names, wanted = statistics.table.names, set(cells)
    columns = [at for at in statistics.numeric if names[at] in wanted]
    clusters, whole = statistics.by_cluster, statistics.overall
    known = clusters.weight[:, columns] > 0
    anomalies = np.where(known, clusters.mean[:, columns] - whole.mean[columns], 0)
    rounding = 1e-9 * whole.deviation[columns].max(initial=0)
    unit = f" {unit}" if unit not in ("", "1") else ""

    def traits(line: Array) -> list[str]:
        ends = [(line.max(), "above", line.argmax()), (-line.min(), "below", line.argmin())]
        least = max(_LEAST_OPPOSITE * np.abs(line).max(), rounding)
        return [
            f"up to {rounded_text(size, 3)}{unit} {side} the mean, at {names[columns[at]]}"
            for size, side, at in sorted(ends, reverse=True)
            if size > least
        ]

    return [traits(line) if columns else [] for line in anomalies]


def _number_traits(statistics: ClusterStatistics) -> _Traits:
    encoding, summary, whole = statistics.model.encoding, statistics.by_cluster, statistics.overall
    numeric = [at for at, feature in enumerate(encoding.features) if feature.kind == "numeric"]
    columns = np.array(statistics.columns)[numeric]
    means, base, scale = summary.mean[:, columns], whole.mean[columns], whole.deviation[columns]
    low, high, two_valued = whole.low[columns], whole.high[columns], statistics.two_valued[columns]
    shares, base_share = ((each / 2 - low / 2) / (high / 2 - low / 2) for each in (means, base))

    # A long tail or a far value would hide every other difference, so transformed values are used.
    transformed = np.searchsorted(encoding.starts[numeric], encoding.transformed_columns)
    if len(transformed):
        means[:, transformed] = statistics.totals.transformed.by_group().mean
        pooled = statistics.totals.transformed.pooled()
        base[transformed], scale[transformed] = pooled.mean, pooled.deviation
    shifts = means / scale - base / scale
    shifts[~np.isfinite(shifts) | (summary.weight[:, columns] == 0)] = 0
    shares = np.where(shifts > 0, shares, 1 - shares)
    notable = _stands_out(shares, np.where(shifts > 0, base_share, 1 - base_share))
    strengths = np.abs(shifts) * np.where(two_valued, notable, np.abs(shifts) >= _LEAST_DEVIATIONS)

    # An amount that most rows have, and these do not.
    known = statistics.sizes[:, None] - summary.missing[:, columns]
    nonzero = (summary.nonzero - summary.missing)[:, columns]
    having, usual = nonzero / known, nonzero.sum(axis=0) / known.sum(axis=0)
    lacking = _lacks(having, usual) & (low == 0) & ~two_valued & (not statistics.table.weighted)
    strengths = np.where(lacking, np.fmax(strengths, -_deviations(having, usual)), strengths)

    def describe(cluster: int, place: int) -> str:
        feature, column = encoding.features[numeric[place]], columns[place]
        name, cell, rises = feature.name, (cluster, column), shifts[cluster, place] > 0
        if two_valued[place]:
            value = number_text(float((high if rises else low)[place]))
            return _share_trait(name, value, shares[cluster, place])
        if feature.transform and feature.transform.clips_all(summary.low[cell], summary.high[cell]):
            return f"far values of {name}"
        if lacking[cluster, place]:
            seldom = "rarely any" if having[cluster, place] else "no"
            return f"{seldom} {name}, which {usual[place]:.0%} have overall"
        medians = statistics.quantiles.medians[cell], statistics.quantiles.overall[1, column]
        if medians[0] > medians[1] if rises else medians[0] < medians[1]:
            return "{} about {}, against {} overall".format(name, *_rounded(*medians))
        # Where most rows have one value, the medians show nothing.
        averages = _rounded(summary.mean[cell], whole.mean[column])
        return "{} {} on average, against {} overall".format(name, *averages)

    return _Traits(columns, strengths, describe)


def _label_traits(statistics: ClusterStatistics) -> _Traits:
    slots, counts = statistics.slots, statistics.totals.labels
    widths = np.diff(slots.starts)
    columns = np.repeat(slots.columns, widths)
    shares = counts / statistics.by_cluster.weight[:, columns]
    base = counts.sum(axis=0) / statistics.overall.weight[columns]
    # What a cluster has says more than what it lacks in the same column.
    having = _stands_out(shares, base)
    before = np.cumsum(np.pad(having, ((0, 0), (1, 0))), axis=1)[:, slots.starts]
    lacking = _lacks(shares, base) & ~np.repeat(np.diff(before) > 0, widths, axis=1)
    notable = having | lacking

    def describe(cluster: int, slot: int) -> str:
        name, _, labels = statistics.table.attributes[columns[slot]]
        label = labels[slot - slots.starts[np.searchsorted(slots.starts, slot, "right") - 1]]
        if lacking[cluster, slot]:
            return f"{name} {'rarely' if shares[cluster, slot] else 'never'} {label}"
        return _share_trait(name, label, shares[cluster, slot])

    return _Traits(columns, np.where(notable, np.abs(_deviations(shares, base)), 0), describe)


def _gap_traits(statistics: ClusterStatistics) -> _Traits:
    columns = np.array(statistics.columns)
    columns = columns[statistics.overall.missing[columns] > 0]
    shares = statistics.by_cluster.missing[:, columns] / statistics.sizes[:, None]
    base = statistics.overall.missing[columns] / statistics.sizes.sum()

    def describe(cluster: int, place: int) -> str:
        name = statistics.table.attributes[columns[place]].name
        return _share_trait(name, "missing", shares[cluster, place])

    return _Traits(columns, _deviations(shares, base) * _stands_out(shares, base), describe)


def _deviations(shares: Array, base: Array) -> Array:
    return (shares - base) / np.sqrt(base * (1 - base))


def _stands_out(shares: Array, base: Array) -> Array:
    return (shares >= _LEAST_SHARE) & (shares - base >= _LEAST_EXTRA_SHARE)


def _lacks(shares: Array, base: Array) -> Array:
    return (base >= _COMMON) & (shares <= _LACKING * base)


def _share_trait(name: str, value: str, share: float) -> str:
    return f"{name} {'always' if share > 1 - 1e-9 else 'mostly'} {value}"


def _rounded(here: float, overall: float) -> list[str]:
    """To two digits each, or to as many more as show how far apart they are."""
    apart = abs(float(here) / 2 - float(overall) / 2)
    texts = []
    for value in float(here), float(overall):
        step = min(filter(None, [abs(value), 4 * apart]), default=1)
        rounded = round(value, 1 - math.floor(math.log10(min(step, 1e307)))) + 0
        texts.append(f"{rounded:,.15g}")
    return texts
