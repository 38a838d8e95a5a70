"""What each cluster is like: its centre, and the statistics of its rows."""

from __future__ import annotations

import math
from collections.abc import ItemsView, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np

from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.analysis.report import figure
from competitive_cli.data.dataset import plain_number
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.selection import FILE_COLUMN
from competitive_cli.data.statistics import Summary
from competitive_cli.support.arrays import Array

Cell = dict[str, Any]
# By column: its labels, and their [cluster][label] weight.
_LabelCounts = dict[int, tuple[Sequence[str], Array]]

_STATISTICS = ("min", "max", "mean", "std", "median")
_FIGURES = ("value", *_STATISTICS)
_STRIP_CELLS = 2**16


class Profile(Mapping[str, Cell]):
    """A cluster's cell for each attribute.

    A cell takes ten times the memory of its figures, so those of a numeric feature wait in an
    array until they are asked for.
    """

    def __init__(self, places: Mapping[str, int | None], figures: Array) -> None:
        self.places = places  # of every feature: its place among `figures`, if it is numeric
        self.figures = figures  # [feature] `_FIGURES`, or only the first; NaN where there is none
        self.others: dict[str, Cell] = {}  # all else that cells hold, and the other columns' cells

    def as_dict(self) -> dict[str, Cell]:
        lines = _plain(self.figures).tolist()
        numeric = list(map(dict, map(zip, repeat(_FIGURES), lines)))
        cells = {name: {} if at is None else numeric[at] for name, at in self.places.items()}
        return cells | {name: cells.get(name, {}) | cell for name, cell in self.others.items()}

    def items(self) -> ItemsView[str, Cell]:
        return self.as_dict().items()

    def __getitem__(self, name: str) -> Cell:
        if (at := self.places.get(name)) is None:
            return self.others[name]
        line = self.figures[at].tolist()
        if math.isnan(sum(line)):
            line = [value if value == value else None for value in line]
        cell = dict(zip(_FIGURES, line))  # noqa: B905 (a keyword would double the time)
        return cell | self.others[name] if name in self.others else cell

    def __iter__(self) -> Iterator[str]:
        return chain(self.places, (name for name in self.others if name not in self.places))

    def __len__(self) -> int:
        return len(self.places) + sum(name not in self.places for name in self.others)


def centre_profiles(encoding: Encoding, centres: Array) -> list[dict[str, Cell]]:
    """For each centre, the `value` of each attribute but text."""
    return [profile.as_dict() for profile in cluster_profiles(encoding, centres, None)]


def cluster_profiles(
    encoding: Encoding, centres: Array, statistics: ClusterStatistics | None
) -> list[Profile]:
    """The same, with any figures of each cluster's rows: of features, then of profile columns."""
    decoded, features = encoding.decode(centres), encoding.features
    numeric = [at for at, feature in enumerate(features) if feature.kind == "numeric"]
    places: dict[str, int | None] = {each.name: None for each in features if each.kind != "text"}
    places.update((features[at].name, place) for place, at in enumerate(numeric))
    figures = np.empty((len(centres), len(numeric), 1 + len(_STATISTICS) * bool(statistics)))
    figures[..., 0] = decoded[:, encoding.starts[numeric]]
    profiles = [Profile(places, lines) for lines in figures]
    for at, feature in enumerate(features):
        if feature.kind == "nominal":
            cells = decoded[:, encoding.starts[at] : encoding.starts[at + 1]]
            for profile, label in zip(profiles, feature.likeliest(cells).tolist(), strict=True):
                profile.others[feature.name] = {"value": feature.labels[label]}
    if statistics:
        _add_statistics(profiles, figures, numeric, statistics)
    return profiles


def _add_statistics(
    profiles: list[Profile], figures: Array, numeric: list[int], statistics: ClusterStatistics
) -> None:
    """`figures` are those of the profiles, for the `numeric` features."""
    summary, counts = statistics.by_cluster, _label_counts(statistics)
    numbers = partial(_statistics_of, summary, statistics.sizes, statistics.quantiles.medians)
    features = [statistics.model.encoding.features[at] for at in numeric]
    columns = [statistics.columns[at] for at in numeric]
    step = max(1, _STRIP_CELLS // len(figures))
    for first in range(0, len(columns), step):
        figures[:, first : first + step, 1:] = numbers(columns[first : first + step])

    value, low, high, mean = np.moveaxis(figures, -1, 0)[:4]
    with np.errstate(all="ignore"):
        # A centre that has all but reached the only value of its rows is that value.
        reached = np.abs(value - low) < [1e-12 * feature.spread for feature in features]
    np.copyto(value, low, where=reached & (low == high))
    for at, feature in enumerate(features):
        if feature.transform:
            # Rows that were all clipped lie beyond their centre.
            clipped = feature.transform.clips_all(low[:, at], high[:, at]) & ~np.isnan(mean[:, at])
            value[clipped, at] = mean[clipped, at]

    roles = statistics.model.roles.by_name
    pairs = zip(columns, features, strict=True)
    done = {column for column, feature in pairs if roles[feature.name] == "feature"}
    done -= {*statistics.profiled, *counts}
    rest = [at for at in (*statistics.columns, *statistics.profiled) if at not in done]
    others = [profile.others for profile in profiles]
    _add_cells(others, statistics, rest, numbers(rest), summary, counts)


def overall_profile(statistics: ClusterStatistics) -> dict[str, Cell]:
    """The same figures for all the rows that are in a cluster."""
    summary = Summary(*(field[None] for field in statistics.overall))
    lower, median, upper = statistics.quantiles.overall
    columns = [*statistics.columns, *statistics.profiled]
    numbers = _statistics_of(summary, statistics.sizes.sum(keepdims=True), median[None], columns)
    counts = {
        column: (labels, lines.sum(axis=0, keepdims=True))
        for column, (labels, lines) in _label_counts(statistics).items()
    }
    profile: dict[str, Cell] = {}
    _add_cells([profile], statistics, columns, numbers, summary, counts)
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
    profiles: list[dict[str, Cell]],
    statistics: ClusterStatistics,
    columns: list[int],
    numbers: Array,
    summary: Summary,
    counts: _LabelCounts,
) -> None:
    """The arrays have a line for each of the profiles. `numbers` has only these `columns`."""
    table, roles = statistics.table, statistics.model.roles
    weights, missing, profiled = summary.weight, summary.missing, set(statistics.profiled)
    for column, figures in zip(columns, _plain(numbers).swapaxes(0, 1), strict=True):
        name, kind, _ = table.attributes[column]
        if kind != "numeric" and column not in counts:
            continue
        cells = [profile.setdefault(name, {}) for profile in profiles]
        if kind == "numeric":
            for cell, line in zip(cells, figures.tolist(), strict=True):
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


def _statistics_of(whole: Summary, sizes: Array, medians: Array, columns: list[int]) -> Array:
    """[cluster][column] `_STATISTICS`, with the sample's deviation; NaN where there is none."""
    summary = Summary(*(field[:, columns] for field in whole))
    rows = sizes[:, None] - summary.missing
    with np.errstate(all="ignore"):
        # A weight counts repeats of its row, unless the weights average less than 1.
        repeats = np.maximum(summary.weight, rows)
        std = summary.deviation * np.sqrt(repeats / (repeats - 1))
    # A mean below the rounding of its terms is zero.
    rounding = 1e-15 * np.maximum(-summary.low, summary.high)
    mean = np.where(np.abs(summary.mean) < rounding, 0.0, summary.mean)
    numbers = np.stack([summary.low, summary.high, mean, std, medians[:, columns]], axis=-1)
    numbers[np.isinf(numbers) | (summary.weight == 0)[..., None]] = np.nan
    return numbers


def _plain(numbers: Array) -> Array:
    """With None for NaN."""
    plain = numbers.astype(object)
    plain[np.isnan(numbers)] = None
    return plain
