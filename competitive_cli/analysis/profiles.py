"""What each cluster is like: its centre, its rows' statistics, and what sets it apart."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.data.dataset import number_text, plain_number
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.statistics import Summary
from competitive_cli.support.arrays import Array

Profile = dict[str, dict[str, Any]]

_MOST_TRAITS = 3
_LEAST_DEVIATIONS = 0.5
_LEAST_SHARE = 0.6
_LEAST_EXTRA_SHARE = 0.15


def centre_profiles(encoding: Encoding, centres: Array) -> list[Profile]:
    """For each centre, the `value` of each attribute but text."""
    decoded = encoding.decode(centres)
    profiles: list[Profile] = [{} for _ in centres]
    for at, feature in enumerate(encoding.features):
        cells = decoded[:, encoding.starts[at] : encoding.starts[at + 1]]
        if feature.kind == "numeric":
            values = cells[:, 0].tolist()
        elif feature.kind == "nominal":
            # With two labels, the one column holds the share of the second.
            shares = cells if feature.width > 1 else np.hstack([1 - cells, cells])
            likeliest = shares[:, : len(feature.labels)].argmax(axis=1)
            values = [feature.labels[label] for label in likeliest.tolist()]
        else:
            continue
        for profile, value in zip(profiles, values, strict=True):
            profile[feature.name] = {"value": value}
    return profiles


def add_statistics(profiles: list[Profile], statistics: ClusterStatistics) -> None:
    label_counts = statistics.slots.split(statistics.totals.labels)
    numbers = _plain_statistics(statistics.by_cluster, statistics.sizes)
    for feature, column in zip(statistics.model.encoding.features, statistics.columns, strict=True):
        if feature.kind == "numeric":
            lines, transform = numbers[column].tolist(), feature.transform
            for profile, (low, high, mean, std) in zip(profiles, lines, strict=True):
                cell = profile[feature.name]
                cell["min"], cell["max"], cell["mean"], cell["std"] = low, high, mean, std
                # A centre that has all but reached the only value of its rows is that value.
                constant = low is not None and low == high
                if constant and abs(cell["value"] - low) < 1e-12 * feature.spread:
                    cell["value"] = low
                # Rows that were all clipped lie beyond their centre.
                if transform and mean is not None and transform.clips_all(low, high):
                    cell["value"] = mean
        elif feature.kind == "nominal" and column in label_counts:
            labels = statistics.table.attributes[column].labels
            for profile, line in zip(profiles, label_counts[column].tolist(), strict=True):
                counts = map(plain_number, line)
                profile[feature.name]["counts"] = dict(zip(labels, counts, strict=True))


def _plain_statistics(summary: Summary, sizes: Array) -> Array:
    """[column][cluster] min, max, mean and the sample's deviation; None where there is none."""
    rows = sizes[:, None] - summary.missing
    with np.errstate(all="ignore"):
        # A weight counts repeats of its row, unless the weights average less than 1.
        repeats = np.maximum(summary.weight, rows)
        std = summary.deviation * np.sqrt(repeats / (repeats - 1))
    # A mean below the rounding of its terms is zero.
    rounding = 1e-15 * np.maximum(-summary.low, summary.high)
    mean = np.where(np.abs(summary.mean) < rounding, 0.0, summary.mean)
    numbers = np.stack([summary.low, summary.high, mean, std]).T
    plain = numbers.astype(object)
    plain[~np.isfinite(numbers) | (summary.weight.T == 0)[..., None]] = None
    return plain


class _Traits(NamedTuple):
    strengths: Array  # [cluster][trait], in deviations from the whole; 0 if not worth a mention
    describe: Callable[[int, int], str]  # a cluster's trait in words


def describe_clusters(statistics: ClusterStatistics) -> list[list[str]]:
    """Each cluster's strongest traits. Numbers and labels compete in deviations from the whole."""
    with np.errstate(all="ignore"):
        numbers = _number_traits(statistics)
        labels = _label_traits(statistics)
    strengths = np.hstack([numbers.strengths, labels.strengths])
    first_label = numbers.strengths.shape[1]

    def trait(cluster: int, place: int) -> str:
        if place < first_label:
            return numbers.describe(cluster, place)
        return labels.describe(cluster, place - first_label)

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
    means, base, scale = summary.mean[:, columns], whole.mean[columns], whole.deviation[columns]
    low, high = whole.low[columns], whole.high[columns]
    # Only a column of two values has the greatest variance that its range and mean allow.
    shares, base_share = ((each / 2 - low / 2) / (high / 2 - low / 2) for each in (means, base))
    greatest = 4 * base_share * (1 - base_share)
    two_valued = np.abs((scale / (high / 2 - low / 2)) ** 2 / greatest - 1) < 1e-9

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

    def describe(cluster: int, place: int) -> str:
        feature, shift = encoding.features[numeric[place]], shifts[cluster, place]
        if two_valued[place]:
            value = number_text(float((high if shift > 0 else low)[place]))
            return _share_trait(feature.name, value, shares[cluster, place])
        detail = f"{shift:+.1f} sd"
        if feature.transform:
            cell = (cluster, columns[place])
            if feature.transform.clips_all(summary.low[cell], summary.high[cell]):
                return f"far values of {feature.name}"
            levels = np.array([[means[cluster, place]], [base[place]]])
            here, everywhere = encoding.decode(levels, encoding.starts[[numeric[place]]])[:, 0]
            size = max(abs(here), abs(everywhere))
            detail = f"about {_rounded(here, size)} against {_rounded(everywhere, size)}"
        return f"{'high' if shift > 0 else 'low'} {feature.name} ({detail})"

    return _Traits(strengths, describe)


def _label_traits(statistics: ClusterStatistics) -> _Traits:
    slots, counts = statistics.slots, statistics.totals.labels
    columns = np.repeat(slots.columns, np.diff(slots.starts))
    shares = counts / statistics.by_cluster.weight[:, columns]
    base = counts.sum(axis=0) / statistics.overall.weight[columns]
    shifts = (shares - base) / np.sqrt(base * (1 - base))

    def describe(cluster: int, slot: int) -> str:
        name, _, labels = statistics.table.attributes[columns[slot]]
        label = labels[slot - slots.starts[np.searchsorted(slots.starts, slot, "right") - 1]]
        return _share_trait(name, label, shares[cluster, slot])

    return _Traits(np.where(_stands_out(shares, base), shifts, 0), describe)


def _stands_out(shares: Array, base: Array) -> Array:
    return (shares >= _LEAST_SHARE) & (shares - base >= _LEAST_EXTRA_SHARE)


def _share_trait(name: str, value: str, share: float) -> str:
    return f"{name} {'always' if share > 1 - 1e-9 else 'mostly'} {value}"


def _rounded(value: float, size: float) -> str:
    """To three digits of `size`, with no exponent for an ordinary amount."""
    rounded = round(float(value), 2 - math.floor(math.log10(size or 1))) + 0
    return f"{rounded:,.0f}" if 1000 <= abs(rounded) < 1e15 else f"{rounded:g}"
