"""Records cut into cells, as the exact readers and the scanner both give them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.data.packed_texts import PackedTexts
from competitive_cli.kernels.constants import MEASURE, PLAIN_TYPES, WHOLE
from competitive_cli.reading.lines import Lines
from competitive_cli.support.arrays import Array
from competitive_cli.support.limits import MAX_CELL_BYTES


class Cells(NamedTuple):
    """Cells in reading order. Each is a number already, is missing, or has a token to interpret."""

    values: Array
    lines: Array  # by row
    number_counts: Array  # [column][cell type]
    positions: Array  # in `values`, of the cells that have tokens
    token_ids: Array  # by position
    # As they are written, quotes and all. A verbatim column, whose numbers are tokens too, has
    # tokens to itself; the others share theirs, as column -1.
    tokens: PackedTexts
    token_columns: Array


def collect(cells: Iterable[tuple[int, Any]], lines: list[int], verbatim: bytes) -> Cells:
    """The exact readers' (column, cell) pairs, in which only a workbook has numbers."""
    values, positions, token_ids = [], [], []
    numbered: dict[tuple[int, str], int] = {}
    number_counts = [0] * (len(verbatim) * PLAIN_TYPES)
    for column, cell in cells:
        if type(cell) is float:
            number_counts[column * PLAIN_TYPES + (WHOLE if cell.is_integer() else MEASURE)] += 1
            values.append(cell)
            continue
        if cell not in ("", "?"):
            positions.append(len(values))
            key = (column if verbatim[column] else -1, cell)
            token_ids.append(numbered.setdefault(key, len(numbered)))
        values.append(np.nan)
    return Cells(
        np.array(values, float),
        np.array(lines, np.int64),
        np.array(number_counts, np.int32).reshape(-1, PLAIN_TYPES),
        np.array(positions, np.int32),
        np.array(token_ids, np.int32),
        PackedTexts.of([token for _, token in numbered]),
        np.array([column for column, _ in numbered], np.int32),
    )


def scan(
    batch: Lines, verbatim: bytes, most_cells: int, run: Callable[[Any], tuple[int, int]]
) -> Cells | None:
    """The fast path, or None if it gives up. `run` scans, and counts the rows and the cells."""
    if not batch.data or len(batch.data) > 4 * MAX_CELL_BYTES:
        return None
    values = np.empty(most_cells)
    lines = np.empty(batch.line_count + 1, np.int32)
    number_counts = np.zeros((len(verbatim), PLAIN_TYPES), np.int32)
    positions, token_ids, columns, bounds = (np.empty(most_cells + 1, np.int32) for _ in range(4))
    pool = np.empty(len(batch.data), np.uint8)
    slots = np.zeros(1 << (3 * most_cells // 2).bit_length(), np.int32)
    scanner = kernels.Scanner(
        verbatim, values, lines, number_counts, positions, token_ids, columns, bounds, pool, slots
    )
    rows, size = run(scanner)
    tokens, used = scanner.token_count, scanner.spot_count
    bounds = bounds[: tokens + 1].astype(np.int64)
    if rows < 0 or np.diff(bounds).max(initial=0) >= MAX_CELL_BYTES:
        return None
    return Cells(
        values[:size] if 8 * size > 7 * most_cells else values[:size].copy(),
        lines[:rows].astype(np.int64) + batch.line,
        number_counts,
        positions[:used],
        token_ids[:used],
        PackedTexts(np.append(pool[: bounds[-1]], np.uint8(0)), bounds[:-1], bounds[1:]),
        columns[:tokens],
    )
