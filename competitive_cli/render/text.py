"""Sections as plain text at a fixed width, whatever the terminal."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from competitive_cli.render.sections import Grid, Section, Verbatim

WIDTH = 100
_GAP = 2
_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}


def as_text(sections: Sequence[Section]) -> str:
    lines: list[str] = []
    for title, parts in sections:
        lines += [visible(title), "=" * min(WIDTH, _width(title))]
        after_grid = False
        for at, part in enumerate(parts):
            is_grid = isinstance(part, Grid)
            if after_grid or (is_grid and at):
                lines.append("")
            lines += _grid(part) if isinstance(part, Grid) else _wrapped(part)
            after_grid = is_grid
        lines.append("")
    return "\n".join(lines)


def visible(text: str) -> str:
    """A file's text on one line, with nothing in it that a terminal would obey."""
    return text if text.isprintable() else text.translate(_CONTROLS)


def shortened(text: str, most: int) -> str:
    """`visible` text of at most `most` letters. The middle goes, as names often differ last."""
    if len(text) > most:
        end = (most - 1) // 3
        text = f"{text[: most - 1 - end]}…{text[len(text) - end :]}"
    return visible(text)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )


def _wrapped(part: str, indent: int = 2) -> list[str]:
    sentence = visible(part)
    if len(sentence) <= WIDTH or isinstance(part, Verbatim):
        return [sentence]
    import textwrap

    return textwrap.wrap(
        sentence,
        WIDTH,
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _grid(grid: Grid) -> list[str]:
    rows = [*grid.head, *grid.rows]
    # Rows of plain letters, of which a report can have a million, are padded all at once.
    odd = {at for at, text in enumerate(map("".join, rows)) if not _is_plain(text)}
    for at in odd:
        rows[at] = list(map(visible, rows[at]))
    widths = _column_widths(rows, odd)
    left, gap = {0, *grid.words}, " " * _GAP
    lines: list[str] = []
    for block in _blocks(widths, wraps=not grid.words):
        columns = [0, *block]
        layout = gap.join(f"%{'-' * (column in left)}{widths[column]}s" for column in columns)
        indent = sum(widths[:-1]) + _GAP * len(block) if len(widths) - 1 in grid.words else WIDTH
        if lines:
            lines.append("")
        for at, row in enumerate(rows):
            if at == len(grid.head) > 0:
                rule = sum(widths[column] + _GAP for column in columns) - _GAP
                lines.append("-" * min(WIDTH, rule))
            if len(row) == 1:
                line = row[0]
            elif at in odd:
                line = gap.join(_padded(row[c], widths[c], c in left) for c in columns)
            else:
                line = layout % (row[0], *row[block.start : block.stop])
            lines += _wrapped(line.rstrip(), indent) if indent < WIDTH * 0.7 else [line.rstrip()]
    return lines


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _column_widths(rows: list[Sequence[str]], odd: set[int]) -> list[int]:
    """Headings within the grid may run over its columns."""
    full = [at for at, row in enumerate(rows) if len(row) > 1] or range(len(rows))
    lengths = chain.from_iterable(map(_width if at in odd else len, rows[at]) for at in full)
    return np.fromiter(lengths, np.int32).reshape(len(full), -1).max(axis=0).tolist()


def _padded(cell: str, width: int, left: bool) -> str:
    padding = " " * (width - _width(cell))
    return cell + padding if left else padding + cell


def _blocks(widths: list[int], wraps: bool) -> Iterator[range]:
    """The columns after the first, in runs that fit beside it."""
    start, used = 1, widths[0]
    for column in range(1, len(widths)):
        used += _GAP + widths[column]
        if wraps and used > WIDTH and column > start:
            yield range(start, column)
            start, used = column, widths[0] + _GAP + widths[column]
    yield range(start, len(widths))
