"""Sections as plain text at a fixed width, whatever the terminal."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence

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
    rows = [[visible(cell) for cell in row] for row in (*grid.head, *grid.rows)]
    full = [row for row in rows if len(row) > 1] or rows
    widths = [max(map(_width, column)) for column in zip(*full, strict=True)]
    left = {0, *grid.words}
    lines: list[str] = []
    for block in _blocks(widths, wraps=not grid.words):
        columns = [0, *block]
        if lines:
            lines.append("")
        for at, row in enumerate(rows):
            if at == len(grid.head) > 0:
                rule = sum(widths[column] + _GAP for column in columns) - _GAP
                lines.append("-" * min(WIDTH, rule))
            cells = [
                _padded(row[column], widths[column], column in left)
                for column in (columns if len(row) > 1 else [0])
            ]
            line = (" " * _GAP).join(cells).rstrip()
            indent = sum(widths[:-1]) + _GAP * len(block)
            wraps = len(widths) - 1 in grid.words and indent < WIDTH * 0.7
            lines += _wrapped(line, indent) if wraps else [line]
    return lines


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
