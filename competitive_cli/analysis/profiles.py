"""What each cluster is like: its centre, and the statistics of its rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.analysis.report import figure
from competitive_cli.data.dataset import plain_number
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.selection import FILE_COLUMN
from competitive_cli.data.statistics import Summary
from competitive_cli.support.arrays import Array

Profile = dict[str, dict[str, Any]]
# By column: its labels, and their [cluster][label] weight.
_LabelCounts = dict[int, tuple[Sequence[str], Array]]

_STATISTICS = ("min", "max", "mean", "std", "median")


def centre_profiles(encoding: Encoding, centres: Array) -> list[Profile]:
    """For each centre, the `value` of each attribute but text."""
    decoded = encoding.decode(centres)
    profiles: list[Profile] = [{} for _ in centres]
    for at, feature in enumerate(encoding.features):
        cells = decoded[:, encoding.starts[at] : encoding.starts[at + 1]]
        if feature.kind == "numeric":
            values = cells[:, 0].tolist()
        elif feature.kind == "nominal":
            values = [feature.labels[label] for label in feature.likeliest(cells).tolist()]
        else:
            continue
        for profile, value in zip(profiles, values, strict=True):
            profile[feature.name] = {"value": value}
    return profiles


def add_statistics(profiles: list[Profile], statistics: ClusterStatistics) -> None:
    """Add the figures of each cluster's rows, for the features and then the profile columns."""
    summary, medians = statistics.by_cluster, statistics.quantiles.medians
    numbers = _plain_statistics(summary, statistics.sizes, medians)
    _add_cells(profiles, statistics, numbers, summary, _label_counts(statistics))
    for feature in statistics.model.encoding.features:
        for profile in profiles if feature.kind == "numeric" else ():
            cell, transform = profile[feature.name], feature.transform
            low, high = cell["min"], cell["max"]
            # A centre that has all but reached the only value of its rows is that value.
            if (
                low is not None
                and low == high
                and abs(cell["value"] - low) < 1e-12 * feature.spread
            ):
                cell["value"] = low
            # Rows that were all clipped lie beyond their centre.
            if transform and cell["mean"] is not None and transform.clips_all(low, high):
                cell["value"] = cell["mean"]


def overall_profile(statistics: ClusterStatistics) -> Profile:
    """The same figures for all the rows that are in a cluster."""
    summary = Summary(*(field[None] for field in statistics.overall))
    lower, median, upper = statistics.quantiles.overall
    numbers = _plain_statistics(summary, statistics.sizes.sum(keepdims=True), median[None])
    counts = {
        column: (labels, lines.sum(axis=0, keepdims=True))
        for column, (labels, lines) in _label_counts(statistics).items()
    }
    profile: Profile = {}
    _add_cells([profile], statistics, numbers, summary, counts)
    for column in statistics.numeric:
        cell = profile[statistics.table.attributes[column].name]
        cell["terciles"] = [figure(lower[column]), figure(upper[column])]
        cell["two_values"] = bool(statistics.two_valued[column])
    return profile


def file_shares(statistics: ClusterStatistics) -> list[dict[str, Any]]:
    """Each file's rows by cluster, if a column names the files."""
    if not statistics.table.has_file_column:
        return []
    found = _label_counts(statistics).get(len(statistics.table.attributes) - 1)
    return group_shares(FILE_COLUMN, found[0], found[1].T) if found else []


def group_shares(key: str, names: Sequence[str], counts: Array) -> list[dict[str, Any]]:
    """For each group of rows, its [cluster] `counts` and their shares of it."""
    return [
        {key: name, "total": plain_number(total), "counts": list(map(plain_number, line))}
        | {"shares": [count / total if total else None for count in line]}
        for name, line, total in zip(names, counts.tolist(), counts.sum(1).tolist(), strict=True)
    ]


def _label_counts(statistics: ClusterStatistics) -> _LabelCounts:
    totals, attributes = statistics.totals, statistics.table.attributes
    counts = statistics.slots.split(totals.labels) | statistics.profile_slots.split(
        totals.profile_labels
    )
    found = {column: (attributes[column].labels, lines) for column, lines in counts.items()}
    # A class of whole numbers has labels too.
    position, labels = statistics.class_column
    if labels:
        found.setdefault(position, (labels, statistics.model.codebook.by_cluster(totals.classes)))
    return found


def _add_cells(
    profiles: list[Profile],
    statistics: ClusterStatistics,
    numbers: Array,
    summary: Summary,
    counts: _LabelCounts,
) -> None:
    """The arrays have a line for each of the profiles."""
    table, roles = statistics.table, statistics.model.roles
    weights, missing, profiled = summary.weight, summary.missing, set(statistics.profiled)
    for column in *statistics.columns, *statistics.profiled:
        name, kind, _ = table.attributes[column]
        if kind != "numeric" and column not in counts:
            continue
        cells = [profile.setdefault(name, {}) for profile in profiles]
        if kind == "numeric":
            for cell, line in zip(cells, numbers[column].tolist(), strict=True):
                cell.update(zip(_STATISTICS, line, strict=True))
        if kind == "numeric" and roles.by_name[name] != "feature":
            for cell, weight in zip(cells, weights[:, column].tolist(), strict=True):
                # The last digits are only the rounding of the mean.
                cell["sum"] = figure(float(f"{(cell['mean'] or 0) * weight:.14g}"))
        if column in profiled:
            for cell, rows in zip(cells, missing[:, column].tolist(), strict=True):
                cell["missing"] = int(rows)
        if column in counts:
            names, lines = counts[column]
            for cell, line in zip(cells, lines.tolist(), strict=True):
                cell["counts"] = dict(zip(names, map(plain_number, line), strict=True))


def _plain_statistics(summary: Summary, sizes: Array, medians: Array) -> Array:
    """[column][cluster] `_STATISTICS`, with the sample's deviation; None where there is none."""
    rows = sizes[:, None] - summary.missing
    with np.errstate(all="ignore"):
        # A weight counts repeats of its row, unless the weights average less than 1.
        repeats = np.maximum(summary.weight, rows)
        std = summary.deviation * np.sqrt(repeats / (repeats - 1))
    # A mean below the rounding of its terms is zero.
    rounding = 1e-15 * np.maximum(-summary.low, summary.high)
    mean = np.where(np.abs(summary.mean) < rounding, 0.0, summary.mean)
    numbers = np.stack([summary.low, summary.high, mean, std, medians]).T
    plain = numbers.astype(object)
    plain[~np.isfinite(numbers) | (summary.weight.T == 0)[..., None]] = None
    return plain
