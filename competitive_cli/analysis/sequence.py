"""Rows in time order: the clusters' shares of each season, and which cluster follows which."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from competitive_cli.analysis.profiles import group_shares
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.field import Field
from competitive_cli.data.table import Table
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.support.arrays import Array

_SEASONS = ("DJF", "MAM", "JJA", "SON")
_DATE = re.compile(r"-?\d+-\d\d-\d\d")
# A longer step than this many usual ones is a gap, such as that between two winters.
_LONGEST_STEP = 1.5


def sequence_figures(model: Clusterer, table: Table, field: Field) -> dict[str, Any]:
    """The keys that a report gains. An array's rows are taken to be in order; a table's are not."""
    at = table.names.index(field.time) if field.time and field.time in table.names else None
    is_array = not (field.has_coordinates or field.variable)
    if at is None and (field.columns or not (field.time or is_array)):
        return {}
    calendar = (table.schema.metadata.field or field).calendar
    blocks = table.blocks.collect(partial(_block_steps, model, at, calendar))
    clusters, weights, times, months = map(np.concatenate, zip(*blocks, strict=True))
    count, found = len(model.codebook.centres), {}

    dated = (months >= 0) & (clusters >= 0)
    counts = np.zeros((len(_SEASONS), count))
    np.add.at(counts, ((months[dated] + 1) // 3 % 4, clusters[dated]), weights[dated])
    if dated.any():
        found["by_season"] = group_shares("season", _SEASONS, counts)

    follows = _follows(times) if at is not None else _within_files(table)
    pairs = np.column_stack([clusters[:-1], clusters[1:]])[follows]
    pairs, repeats = np.unique(pairs[(pairs >= 0).all(axis=1)], axis=0, return_counts=True)
    if len(pairs):
        found["transitions"] = [
            {"from": before, "to": after, "count": steps}
            for (before, after), steps in zip(pairs.tolist(), repeats.tolist(), strict=True)
        ]
    return found


def _follows(times: Array) -> Array:
    """Whether each row but the first is one step after the row before it."""
    steps = np.diff(times)
    rising = steps > 0
    # About half of the steps of shuffled rows rise.
    if rising.sum() <= 0.75 * len(steps):
        return np.zeros(len(steps), bool)
    return rising & (steps <= _LONGEST_STEP * np.median(steps[rising]))


def _within_files(table: Table) -> Array:
    rows = [
        each for source in table.sources for each in source.found.get("file_rows", [source.rows])
    ]
    return ~np.isin(np.arange(1, len(table)), np.cumsum(rows))


def _block_steps(
    model: Clusterer, at: int | None, calendar: str, block: Dataset, first_row: int
) -> tuple[Array, Array, Array, Array]:
    """Each row's cluster, weight, time and month."""
    rows = model.encoding.rows(block)
    clusters = model.codebook.clusters_of(rows.blanked(model.search.winners(rows.values)))
    times, months = np.full(len(block), np.nan), np.full(len(block), -1)
    if at is not None:
        codes, labels = block.coded(at)
        used, places = np.unique(codes[codes >= 0], return_inverse=True)
        found = _times([labels[code] for code in used.tolist()], calendar)
        times[codes >= 0], months[codes >= 0] = (each[places] for each in found)
    return clusters, rows.masses, times, months


def _times(texts: Sequence[str], calendar: str) -> tuple[Array, Array]:
    """Each one's time, and its month from 0. A plain number has no month, and a word neither."""
    no_months = np.full(len(texts), -1)
    try:
        if not all(map(_DATE.match, texts)):
            return np.array(texts, float), no_months
        months = np.array([int(text.split("-")[-2]) - 1 for text in texts], int)
        if not calendar:
            return np.array(texts, "datetime64[ms]").astype(float), months
        import cftime

        dates = [cftime.datetime.strptime(text, "%Y-%m-%dT%H:%M:%S", calendar) for text in texts]
        return np.array([date.toordinal(fractional=True) for date in dates]), months
    except (ValueError, IndexError):
        return np.full(len(texts), np.nan), no_months
