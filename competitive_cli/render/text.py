"""Sections as plain text at a fixed width, whatever the terminal; a file's text made safe."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from competitive_cli.render.sections import ReportTable, Section, Verbatim

WIDTH = 100
MOST_LINES = 500
_SHORT_TABLE_LINES = 60
_LEFT_OUT = "(A long table is left out here; --full prints it.)"
# tabulate takes 3 µs for each cell, and a report can have millions.
MOST_CELLS_TABULATED = 2000
_GAP = 2  # between columns, as in tabulate's "plain" format
# A last column that starts further right than this is too narrow to wrap.
_DEEPEST_INDENT = 69
_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A signed number, or signs with nothing to work on, as in the grades +, ++ and +/-.
_NO_FORMULA = r"[-+](\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|[-+/ ]+|[=@]"

Row = Sequence[str]


def as_text(sections: Sequence[Section], most_lines: float = math.inf) -> str:
    """Past `most_lines`, the longest tables are left out until the rest fits."""
    tables = {
        id(part): _table(part) if len(part.rows) <= most_lines else None
        for _, parts in sections
        for part in parts
        if isinstance(part, ReportTable)
    }
    while len(lines := _lines(sections, tables)) > most_lines:
        longest = max(tables, key=lambda key: len(tables[key] or ()), default=0)
        if len(tables.get(longest) or ()) <= _SHORT_TABLE_LINES:
            break
        tables[longest] = None
    return "\n".join(lines)


def _lines(sections: Sequence[Section], tables: Mapping[int, list[str] | None]) -> list[str]:
    """`tables` has the lines of each table that is shown, by its identity."""
    lines: list[str] = []
    for title, parts in sections:
        lines += [visible(title), "=" * min(WIDTH, *_widths([visible(title)]))]
        after_table = False
        for at, part in enumerate(parts):
            is_table = isinstance(part, ReportTable)
            if after_table or (is_table and at):
                lines.append("")
            lines += _wrapped(part) if isinstance(part, str) else tables[id(part)] or [_LEFT_OUT]
            after_table = is_table
        lines.append("")
    return lines


def visible(text: str) -> str:
    """A file's text on one line, with nothing in it that a terminal would obey."""
    return text if text.isprintable() else text.translate(_CONTROLS)


def shortened(text: str, most: int) -> str:
    """`visible` text of at most `most` letters. The middle goes, as names often differ last."""
    if len(text) > most:
        end = (most - 1) // 3
        text = f"{text[: most - 1 - end]}…{text[len(text) - end :]}"
    return visible(text)


def escape_formula(text: str) -> str:
    """`text`, with a leading apostrophe if a spreadsheet would run it as a formula."""
    runs = text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS)
    return "'" + text if runs and not re.fullmatch(_NO_FORMULA, text) else text


def _wrapped(part: str, indent: int = 2) -> list[str]:
    sentence = visible(part)
    if isinstance(part, Verbatim) or max(_widths([sentence])) <= WIDTH:
        return [sentence]
    if not sentence.isascii():
        # textwrap counts letters, so a wide one is given a second until the lines are cut.
        pairs = zip(sentence, _widths(sentence), strict=True)
        sentence = "".join(letter + "\0" * (width > 1) for letter, width in pairs)
    lines = textwrap.wrap(
        sentence,
        WIDTH,
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", "") for line in lines]


def _table(table: ReportTable) -> list[str]:
    rows = [
        row if "".join(row).isprintable() else list(map(visible, row))
        for row in (*table.head, *table.rows)
    ]
    # Headings within the table may run over its columns, so they take no part in the layout.
    count = max(map(len, rows))
    full_rows = [row for row in rows if len(row) == count]
    lengths = np.fromiter(chain.from_iterable(map(_widths, full_rows)), np.int32)
    widths = lengths.reshape(-1, count).max(axis=0).tolist()
    alignments = table.alignments(count)
    large = len(rows) * count > MOST_CELLS_TABULATED
    in_bulk = [large and "".join(row).isascii() for row in full_rows]

    lines: list[str] = []
    for panel in [slice(1, None)] if table.text_columns else _panels(widths):
        rule, aligned = _panel(full_rows, in_bulk, panel, widths, alignments)
        panel_lines = [next(aligned) if len(row) == count else row[0].rstrip() for row in rows]
        if table.head and table.rows:
            panel_lines.insert(len(table.head), rule)
        lines += ["", *panel_lines] if lines else panel_lines

    indent = sum(width + _GAP for width in widths[:-1])
    if count - 1 in table.text_columns and indent <= _DEEPEST_INDENT:
        return [piece for line in lines for piece in _wrapped(line, indent)]
    return lines


def _panels(widths: list[int]) -> Iterator[slice]:
    """The columns after the first, in runs that fit on the page beside it."""
    start, used = 1, widths[0]
    for column in range(1, len(widths)):
        used += _GAP + widths[column]
        if used > WIDTH and column > start:
            yield slice(start, column)
            start, used = column, widths[0] + _GAP + widths[column]
    yield slice(start, None)


def _panel(
    rows: list[Row], in_bulk: list[bool], panel: slice, widths: list[int], alignments: list[str]
) -> tuple[str, Iterator[str]]:
    """A panel's rule, and a line for each row. The rows `in_bulk` are ASCII, so one template
    gives them the lines that tabulate would."""
    widths, alignments = [widths[0], *widths[panel]], [alignments[0], *alignments[panel]]
    others = [(row[0], *row[panel]) for row, bulk in zip(rows, in_bulk, strict=True) if not bulk]
    # A first row of dashes holds the columns at their full widths.
    tabulated = _tabulated([["-" * width for width in widths], *others], alignments)
    rule = "-" * min(WIDTH, len(next(tabulated)))

    signs = ["-" if alignment == "left" else "" for alignment in alignments]
    template = (" " * _GAP).join(map("%{}{}s".format, signs, widths))
    return rule, (
        (template % (row[0], *row[panel])).rstrip() if bulk else next(tabulated)
        for row, bulk in zip(rows, in_bulk, strict=True)
    )


def _tabulated(rows: list[Row], alignments: list[str]) -> Iterator[str]:
    from tabulate import tabulate

    # tabulate strips its cells, so a bar holds each row's indent in place meanwhile.
    barred = [[f"|{name}", *cells] for name, *cells in rows]
    text = tabulate(barred, tablefmt="plain", colalign=alignments, disable_numparse=True)
    return (line[1:] for line in text.split("\n"))


def _widths(cells: Row) -> Iterator[int]:
    """On a terminal, where a Japanese letter takes two places and a combining mark none."""
    if "".join(cells).isascii():
        return map(len, cells)
    from wcwidth import wcswidth

    return map(wcswidth, cells)
