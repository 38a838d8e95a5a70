"""Centres in the data's units, with the statistics of their rows: WEKA's table, as data."""

from __future__ import annotations

from typing import Any

import numpy as np

from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.data.dataset import plain_number
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.statistics import Summary
from competitive_cli.support.arrays import Array

Profile = dict[str, dict[str, Any]]


def centre_profiles(encoding: Encoding, centres: Array) -> list[Profile]:
    """For each centre, the `value` of each attribute but text."""
    decoded = encoding.decode(centres)
    profiles: list[Profile] = [{} for _ in centres]
    for at, feature in enumerate(encoding.features):
        if feature.kind == "numeric":
            values = decoded[:, encoding.starts[at]].tolist()
        elif feature.kind == "nominal":
            likeliest = encoding.label_shares(decoded, at).argmax(axis=1)
            values = [feature.labels[label] for label in likeliest.tolist()]
        else:
            continue
        for profile, value in zip(profiles, values, strict=True):
            profile[feature.name] = {"value": value}
    return profiles


def add_statistics(profiles: list[Profile], statistics: ClusterStatistics) -> None:
    label_counts = statistics.slots.split(statistics.tally.labels)
    numbers = _plain_statistics(statistics.by_cluster, statistics.sizes)
    for feature, column in zip(statistics.model.encoding.features, statistics.columns, strict=True):
        if feature.kind == "numeric":
            lines, transform = numbers[column].tolist(), feature.transform
            for profile, (low, high, mean, std) in zip(profiles, lines, strict=True):
                cell = profile[feature.name]
                # A centre that has all but reached the only value of its rows is that value.
                if low == high != None and abs(cell["value"] - low) < 1e-12 * feature.spread:  # noqa: E711
                    cell["value"] = low
                # Rows that were all clipped lie beyond their centre.
                if (
                    mean is not None
                    and transform
                    and (low >= transform.high or high <= transform.low)
                ):
                    cell["value"] = mean
                cell["min"], cell["max"], cell["mean"], cell["std"] = low, high, mean, std
        elif feature.kind == "nominal" and column in label_counts:
            labels = statistics.table.attributes[column].labels
            for profile, line in zip(profiles, label_counts[column].tolist(), strict=True):
                profile[feature.name]["counts"] = dict(
                    zip(labels, map(plain_number, line), strict=True)
                )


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
