"""Sections as Markdown, in which a file's text stays text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from competitive_cli.render.sections import Grid, Section, Verbatim
from competitive_cli.render.text import visible

_MARKUP = re.compile(r"[\\`*_\[\]|$~#]")


def as_markdown(sections: Sequence[Section]) -> str:
    blocks = []
    for at, (title, parts) in enumerate(sections):
        blocks.append(f"{'##' if at else '#'} {_escaped(title)}")
        blocks += [_table(part) if isinstance(part, Grid) else _escaped(part) for part in parts]
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    if isinstance(text, Verbatim):
        return f"    {visible(text)}"
    text = _MARKUP.sub(r"\\\g<0>", visible(text).strip())
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _table(grid: Grid) -> str:
    width = max(map(len, (*grid.head, *grid.rows)))
    head = [" ".join(cells) for cells in zip(*grid.head, strict=True)] or [""] * width
    rule = [":--" if column in (0, *grid.words) else "--:" for column in range(width)]
    rows = [list(map(_escaped, head)), rule]
    for row in grid.rows:
        cells = list(map(_escaped, row))
        rows.append(cells if len(row) == width else [f"**{cells[0]}**", *[""] * (width - 1)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
