"""Sections as Markdown, in which a file's text stays text."""

from __future__ import annotations

from collections.abc import Sequence

from competitive_cli.render.sections import ReportTable, Section, Verbatim
from competitive_cli.render.text import MOST_CELLS_TABULATED, visible

_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {mark: f"\\{mark}" for mark in "\\`*_[]|$~#"}
)


def as_markdown(sections: Sequence[Section]) -> str:
    blocks = []
    for at, (title, parts) in enumerate(sections):
        blocks.append(f"{'##' if at else '#'} {_escaped(title)}")
        for part in parts:
            blocks.append(_table(part) if isinstance(part, ReportTable) else _escaped(part))
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    if isinstance(text, Verbatim):
        return f"    {visible(text)}"
    return visible(text).strip().translate(_ESCAPES)


def _table(table: ReportTable) -> str:
    from tabulate import tabulate

    count = max(map(len, (*table.head, *table.rows)))
    head = [_escaped(" ".join(cells)) for cells in zip(*table.head, strict=True)] or [""] * count
    rows = []
    for row in table.rows:
        cells = list(map(_escaped, row))
        rows.append(cells if len(row) == count else [f"**{cells[0]}**", *[""] * (count - 1)])
    alignments = table.alignments(count)
    if 0 < len(rows) * count <= MOST_CELLS_TABULATED:
        return tabulate(rows, head, "pipe", colalign=alignments, disable_numparse=True)
    # Markdown needs no padding, so a large table goes without, as does an empty one.
    rule = [":--" if alignment == "left" else "--:" for alignment in alignments]
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *rows))
