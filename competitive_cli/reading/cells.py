"""Records cut into cells, in the form that the exact readers and the scanner both give."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.kernels.constants import MEASURE, PLAIN_SORTS, WHOLE
from competitive_cli.reading.lines import Piece
from competitive_cli.support.arrays import Array
from competitive_cli.support.limits import MAX_CELL_BYTES


class Cells(NamedTuple):
    """Cells in reading order. Each is a number already, is missing, or is a spot with a token."""

    values: Array
    lines: Array  # by row
    sorts: Array  # of the numbers: [column][sort]
    spots: Array  # places in `values`
    spot_tokens: Array
    # As they are written, quotes and all. A spelt column has tokens of its own; the others
    # share theirs, as column -1.
    tokens: list[str]
    token_columns: Array


def collect(cells: Iterable[tuple[int, Any]], lines: list[int], spelt: bytes) -> Cells:
    """The exact readers' (column, cell) pairs, in which only a workbook has numbers."""
    values, spots, spot_tokens = [], [], []
    numbered: dict[tuple[int, str], int] = {}
    sorts = [0] * (len(spelt) * PLAIN_SORTS)
    for column, cell in cells:
        if type(cell) is float:
            sorts[column * PLAIN_SORTS + (WHOLE if cell.is_integer() else MEASURE)] += 1
            values.append(cell)
            continue
        if cell not in ("", "?"):
            spots.append(len(values))
            key = (column if spelt[column] else -1, cell)
            spot_tokens.append(numbered.setdefault(key, len(numbered)))
        values.append(np.nan)
    return Cells(
        np.array(values, float),
        np.array(lines, np.int64),
        np.array(sorts, np.int32).reshape(-1, PLAIN_SORTS),
        np.array(spots, np.int32),
        np.array(spot_tokens, np.int32),
        [token for _, token in numbered],
        np.array([column for column, _ in numbered], np.int32),
    )


def scan(
    piece: Piece, spelt: bytes, most_cells: int, run: Callable[[Any], tuple[int, int]]
) -> Cells | None:
    """The fast path, or None if it gives up. `run` scans, and counts the rows and the cells."""
    if not piece.data or len(piece.data) > 4 * MAX_CELL_BYTES:
        return None
    values = np.empty(most_cells)
    lines = np.empty(piece.lines + 1, np.int32)
    sorts = np.zeros((len(spelt), PLAIN_SORTS), np.int32)
    spots, spot_tokens, columns, bounds = (np.empty(most_cells + 1, np.int32) for _ in range(4))
    pool = np.empty(len(piece.data) + most_cells, np.uint8)
    slots = np.zeros(1 << (3 * most_cells // 2).bit_length(), np.int32)
    scanner = kernels.Scanner(
        spelt, values, lines, sorts, spots, spot_tokens, columns, bounds, pool, slots
    )
    rows, size = run(scanner)
    tokens, used = scanner.token_count, scanner.spot_count
    if rows < 0 or np.diff(bounds[: tokens + 1]).max(initial=0) > MAX_CELL_BYTES:
        return None
    return Cells(
        values[:size] if 8 * size > 7 * most_cells else values[:size].copy(),
        lines[:rows].astype(np.int64) + piece.line,
        sorts,
        spots[:used],
        spot_tokens[:used],
        str(pool[: bounds[tokens]].data, "utf-8").split("\r")[:-1],
        columns[:tokens],
    )
