"""The cells of the tables in a text output, each under the name of its place."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

Line = tuple[int, str]  # its number from 1, and its text

_RULE_LETTERS = "=-|: \t"  # in text and in Markdown
# The first two lines of the table by cluster and attribute: WEKA's, or ours.
_HEAD = re.compile(r"(?:Attribute|Cluster)((?: +\d+)+)")
_SIZES = re.compile(r"(?:\(rows\))?(?: *\((?:\d+|empty)\))+")
_WEKA_ROW = re.compile(r"(value|min|max|mean|std\. dev\.)(.*)")
# WEKA's cells run together where they are too wide, but none has more than four decimals.
_WEKA_CELL = re.compile(r"-?\d+(?:\.\d{1,4})?(?:e[-+]\d+)?|NaN|\S+")


class ParsedText(NamedTuple):
    cells: dict[str, str]  # by place
    lines: list[Line]  # all the rest, without rules and blank lines


def parse_text(text: str) -> ParsedText:
    """How cells are padded, and where a wide table is continued, is lost."""
    lines = [
        (number, line.rstrip())
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip(_RULE_LETTERS)
    ]
    parsed = ParsedText({}, [])
    at = 0
    while at < len(lines):
        if taken := _take_table(lines, at, parsed.cells):
            at += taken
        else:
            parsed.lines.append(lines[at])
            at += 1
    return parsed


def _take_table(lines: Sequence[Line], start: int, cells: dict[str, str]) -> int:
    """Add the cells of a table that starts here, if one does, and say how many lines it has."""

    def text(at: int) -> str:
        return lines[at][1] if at < len(lines) else ""

    def add(name: str, row: Sequence[str]) -> None:
        for cluster, cell in zip(clusters, row, strict=True):
            place = f"cluster {cluster}, {name}"
            # A label may be called "value", and a file may hold several runs.
            while place in cells:
                place += "'"
            cells[place] = cell

    head = _HEAD.fullmatch(text(start))
    if not head or not _SIZES.fullmatch(text(start + 1)):
        return 0
    clusters, sizes = head[1].split(), re.findall(r"\((\d+|empty)\)", text(start + 1))
    if len(sizes) != len(clusters):
        return 0
    add("size", [size.replace("empty", "0") for size in sizes])
    at = start + 2
    while text(at + 1).startswith("  value"):
        attribute = text(at).strip()
        at += 1
        while text(at).startswith("  ") and (row := _row(text(at).strip(), len(clusters))):
            add(f"{attribute}, {row[0]}", row[1:])
            at += 1
    return at - start


def _row(line: str, clusters: int) -> list[str] | None:
    """A row's name and cells. Ours are two spaces apart, since labels may hold one."""
    row = re.split(r"  +", line)
    if len(row) != clusters + 1 and (weka := _WEKA_ROW.fullmatch(line)):
        row = [weka[1], *_WEKA_CELL.findall(weka[2])]
    return row if len(row) == clusters + 1 else None


def csv_rows(text: str) -> list[list[str]] | None:
    """The header and rows of a CSV output; None for any other text."""
    try:
        rows = list(filter(None, csv.reader(text.splitlines(True), strict=True)))
    except csv.Error:
        return None
    return rows if len(set(map(len, rows))) == 1 and len(rows[0]) > 1 else None
