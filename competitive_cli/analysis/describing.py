"""One plain line on what sets each cluster apart."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.data.dataset import number_text
from competitive_cli.support.arrays import Array

_MOST_TRAITS = 3
_LEAST_DEVIATIONS = 0.5
_LEAST_SHARE = 0.6
_LEAST_EXTRA_SHARE = 0.15


class _Traits(NamedTuple):
    strengths: Array  # [cluster][trait], in deviations from the whole; 0 if not worth a mention
    spell: Callable[[int, int], str]


def describe_clusters(statistics: ClusterStatistics) -> list[list[str]]:
    """Each cluster's strongest traits. Numbers and labels compete in deviations from the whole."""
    with np.errstate(all="ignore"):
        numbers = _number_traits(statistics)
        labels = _label_traits(statistics)
    strengths, first_label = np.hstack([numbers.strengths, labels.strengths]), numbers[0].shape[1]

    def trait(cluster: int, place: int) -> str:
        if place < first_label:
            return numbers.spell(cluster, place)
        return labels.spell(cluster, place - first_label)

    # Rounded, so that equal traits keep the file's order whatever their last bits.
    strongest = np.argsort(-strengths.round(9), axis=1, kind="stable")[:, :_MOST_TRAITS]
    return [
        [trait(cluster, place) for place in places if strengths[cluster, place] > 0]
        for cluster, places in enumerate(strongest.tolist())
    ]


def _number_traits(statistics: ClusterStatistics) -> _Traits:
    encoding, summary, whole = statistics.model.encoding, statistics.by_cluster, statistics.overall
    numeric = [at for at, feature in enumerate(encoding.features) if feature.kind == "numeric"]
    columns = np.array(statistics.columns)[numeric]
    means, usual, scale = summary.mean[:, columns], whole.mean[columns], whole.deviation[columns]
    low, high = whole.low[columns], whole.high[columns]
    # Only a column of two values has the greatest variance that its range and mean allow.
    shares, usual_share = ((each / 2 - low / 2) / (high / 2 - low / 2) for each in (means, usual))
    greatest = 4 * usual_share * (1 - usual_share)
    two_valued = np.abs((scale / (high / 2 - low / 2)) ** 2 / greatest - 1) < 1e-9

    # A long tail or a slip would hide every other difference, so tamed values are compared.
    transformed = np.searchsorted(encoding.starts[numeric], encoding.transformed_columns)
    if len(transformed):
        own, pooled = statistics.tally.transformed.by_group(), statistics.tally.transformed.pooled()
        means[:, transformed], usual[transformed], scale[transformed] = (
            own.mean,
            pooled.mean,
            pooled.deviation,
        )
    shifts = means / scale - usual / scale
    shifts[~np.isfinite(shifts) | (summary.weight[:, columns] == 0)] = 0
    shares = np.where(shifts > 0, shares, 1 - shares)
    marked = _is_marked(shares, np.where(shifts > 0, usual_share, 1 - usual_share))
    strengths = np.abs(shifts) * np.where(two_valued, marked, np.abs(shifts) >= _LEAST_DEVIATIONS)

    def spell(cluster: int, place: int) -> str:
        feature, shift = encoding.features[numeric[place]], shifts[cluster, place]
        if two_valued[place]:
            value = number_text(float((high if shift > 0 else low)[place]))
            return _share_trait(feature.name, value, shares[cluster, place])
        detail = f"{shift:+.1f} sd"
        if feature.transform:
            levels = np.array([[means[cluster, place]], [usual[place]]])
            typical, overall = encoding.decode(levels, encoding.starts[[numeric[place]]])[:, 0]
            clipped = summary.low[cluster, columns[place]] >= feature.transform.high
            if clipped or summary.high[cluster, columns[place]] <= feature.transform.low:
                return f"far values of {feature.name}"
            size = max(abs(typical), abs(overall))
            detail = f"about {_rounded(typical, size)} against {_rounded(overall, size)}"
        return f"{'high' if shift > 0 else 'low'} {feature.name} ({detail})"

    return _Traits(strengths, spell)


def _label_traits(statistics: ClusterStatistics) -> _Traits:
    slots, counts = statistics.slots, statistics.tally.labels
    columns = np.repeat(slots.columns, np.diff(slots.starts))
    shares = counts / statistics.by_cluster.weight[:, columns]
    usual = counts.sum(axis=0) / statistics.overall.weight[columns]
    shifts = (shares - usual) / np.sqrt(usual * (1 - usual))

    def spell(cluster: int, slot: int) -> str:
        name, _, labels = statistics.table.attributes[columns[slot]]
        label = labels[slot - slots.starts[np.searchsorted(slots.starts, slot, "right") - 1]]
        return _share_trait(name, label, shares[cluster, slot])

    return _Traits(np.where(_is_marked(shares, usual), shifts, 0), spell)


def _is_marked(shares: Array, usual: Array) -> Array:
    return (shares >= _LEAST_SHARE) & (shares - usual >= _LEAST_EXTRA_SHARE)


def _share_trait(name: str, value: str, share: float) -> str:
    return f"{name} {'always' if share > 1 - 1e-9 else 'mostly'} {value}"


def _rounded(value: float, size: float) -> str:
    """To three digits of `size`, with no exponent for an ordinary amount."""
    rounded = round(float(value), 2 - math.floor(math.log10(size or 1))) + 0
    return f"{rounded:,.0f}" if 1000 <= abs(rounded) < 1e15 else f"{rounded:g}"
