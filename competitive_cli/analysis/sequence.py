"""Rows in time order: the clusters' shares of each season, and which cluster follows which."""

from __future__ import annotations

import re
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
_DATE = re.compile(r"-?\d+-(0[1-9]|1[0-2])-\d\d")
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
        texts = [labels[code] for code in used.tolist()]
        times[codes >= 0] = np.array([_time(text, calendar) for text in texts])[places]
        months[codes >= 0] = np.array([_month(text) for text in texts], int)[places]
    return clusters, rows.masses, times, months


def _time(text: str, calendar: str) -> float:
    """Of a date or a plain number. A word has none, nor has a day that the calendar lacks."""
    try:
        if not _DATE.match(text):
            return float(text)
        if not calendar:
            return float(np.datetime64(text, "ms").astype(float))
        import cftime

        date = cftime.datetime.strptime(text, "%Y-%m-%dT%H:%M:%S", calendar)
        return float(date.toordinal(fractional=True))
    except ValueError:
        return np.nan


def _month(text: str) -> int:
    """From 0, or -1 if the text is no date."""
    return int(date[1]) - 1 if (date := _DATE.match(text)) else -1
