"""How a CSV file separates and quotes its cells, and the exact reader of its records."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from competitive_cli.reading.cell_types import clean
from competitive_cli.reading.records import SAMPLE_RECORDS, broad_type, is_comment
from competitive_cli.support.errors import InputError

# In order of preference. A space stands for any run of spaces and tabs.
_SEPARATORS = "\t;|, "
# The separator of a file with one column: text never has it.
NO_SEPARATOR = "\r"
_JUDGED_RECORDS, _JUDGED_CELLS = 10, 30
_REMEDY = "inside quotes, write one twice"


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'
    # The number of cells in every row, if tabs separate them and none is empty. Tabs may then be
    # doubled, as people do to line columns up.
    full_width: int = 0

    def records(self, text: str, line: int = 1) -> Iterator[tuple[int, list[str]]]:
        """Each record's first line and cells, with their quotes but without their padding."""
        at = 0
        while at < len(text):
            end = text.find("\n", at)
            end = len(text) if end < 0 else end
            if text.find(self.quote, at, end) < 0:
                cells = self._split(text[at:end])
            else:
                cells, end = self._split_quoted(text, at, line)
            if 0 < self.full_width == len(cells) - cells.count(""):
                cells = list(filter(None, cells))
            yield line, cells
            line += 1 + text.count("\n", at, end)
            at = end + 1

    def _split(self, row: str) -> list[str]:
        if self.separator == " ":
            return re.split("[ \t]+", row.strip(" \t"))
        cells = row.split(self.separator)
        return [cell.strip(" \t") for cell in cells] if " " in row or "\t" in row else cells

    def _split_quoted(self, text: str, at: int, line: int) -> tuple[list[str], int]:
        cells = []
        for match in self._matches(text, at):
            quoted, rest = match[1] or "", match[2].rstrip(" \t")
            if not quoted and rest.startswith(self.quote):
                raise InputError(f"a quote is not closed; {_REMEDY}", line=line)
            # A quote that is closed lines later, in mid cell, was never meant to span them.
            if rest and "\n" in quoted:
                raise InputError(f"a quote is not closed where its cell ends; {_REMEDY}", line=line)
            cells.append(quoted + rest)
            if not match[3]:
                break
        if self.separator == " " and not cells[-1]:
            cells.pop()
        return cells, match.end()

    def _matches(self, text: str, at: int) -> Iterator[re.Match[str]]:
        """Cell after cell: its quoted part, the rest, and its separator."""
        quote = self.quote
        padding = " " if self.separator == "\t" else " \t"
        ends = " \t" if self.separator == " " else re.escape(self.separator)
        quoted = f"(?:{quote}[^{quote}]*{quote})+(?!{quote})"
        return re.compile(f"[{padding}]*({quoted})?([^{ends}\n]*)([{ends}])?").finditer(text, at)

    def rough_cells(self, start: str) -> Iterator[str]:
        """The cells of an unfinished record, the last of which may be an open quote."""
        for match in self._matches(start, 0):
            if not match[1] and match[2].startswith(self.quote):
                yield start[match.start(2) :]
                return
            yield match[0]

    def sample(self, text: str, line: int = 1) -> Iterator[tuple[int, list[str]]]:
        """The records that are not blank, as far as their quotes can be followed."""
        with suppress(InputError):
            yield from (each for each in self.records(text, line) if not self.is_blank(each[1]))

    def is_blank(self, cells: list[str]) -> bool:
        """A lone pair of quotes is how one column writes a missing value."""
        empty = cells.count("") + (cells.count(self.quote * 2) if len(cells) > 1 else 0)
        return empty == len(cells)


def find_dialect(text: str, separator: str | None, likely: str | None = None) -> Dialect:
    """The dialect under which the first lines make the most regular table."""
    quote = _quote(text)
    if separator:
        return _with_full_width(Dialect(separator, quote), text)
    scores: dict[str, float] = {}
    # Another table, past a blank line, would make any separator look irregular.
    longest = max(text.split("\n\n"), key=len)
    longest = longest if 2 * len(longest) > len(text) and quote not in longest else text
    for separator in (likely or "") + _SEPARATORS:
        # Spaces are in most files, and separate the cells of few.
        if separator in text and not (separator == " " and max(scores.values(), default=0) > 1):
            dialect = _with_full_width(Dialect(separator, quote), text)
            scores[separator] = max(_score(dialect, part) for part in {text, longest})
    best = max(scores, key=scores.__getitem__, default=NO_SEPARATOR)
    return _with_full_width(Dialect(best if scores.get(best) else NO_SEPARATOR, quote), text)


def _with_full_width(dialect: Dialect, text: str) -> Dialect:
    if dialect.separator != "\t":
        return dialect
    rows = [cells for _, cells in islice(dialect.sample(text), SAMPLE_RECORDS)]
    rows = [
        cells for cells in rows if len(cells) - cells.count("") > 1 and not is_comment(cells[0])
    ]
    counts = [len(cells) - cells.count("") for cells in rows]
    # Above the table may stand titles.
    first = counts.index(Counter(counts).most_common(1)[0][0]) if rows else 0
    rows, filled = rows[first:], set(counts[first:])
    spaced = len(set(map(len, rows))) > 1 or not any("" in cells for cells in rows)
    return dialect._replace(full_width=min(filled)) if len(filled) == 1 and spaced else dialect


def _quote(text: str) -> str:
    """WEKA and Python's `repr` put single quotes around words."""
    if "'" not in text or re.search(r'(?m)(?:^|[,;\t|]) *"', text):
        return '"'
    opened = re.findall(r"(?m)(?:^|[,;\t|]) *'(?:[^'\\\n]|\\.|'')*('(?= *(?:$|[,;\t|])))?", text)
    return "'" if opened and all(opened) else '"'


def _score(dialect: Dialect, text: str) -> float:
    """The share of records of the commonest width, plus a little for the share of numbers."""
    every = [cells for _, cells in islice(dialect.sample(text), SAMPLE_RECORDS)]
    records = [cells for cells in every if not is_comment(cells[0])] or every
    widths = [len(cells) for cells in records]
    commonest = Counter(width for width in reversed(widths) if width > 1).most_common(1)
    if not commonest:
        return 0
    width, count = commonest[0]
    start = widths.index(width)
    judged = [cells[:_JUDGED_CELLS] for cells in records if len(cells) == width][-_JUDGED_RECORDS:]
    types = [broad_type(cell) for cells in judged for cell in clean(cells, dialect.quote)]
    numbers = (types.count("number") + types.count("date")) / len(types)
    regular = count > 1 and 2 * count >= len(widths) - start
    if dialect.separator == " ":
        regular = regular and (types.count("number") > 0 or count == len(widths) > 2)
        regular = regular or (widths == [width] * len(widths) and numbers > 0)
    elif not regular and widths[0] > 1:
        return 0.01 + numbers / 2 + (count == len(widths))
    if not regular or (widths[0] == 1 and width == 2 and _is_one_number(dialect, records[1:])):
        return 0
    return count / len(widths) + numbers / 2


def _is_one_number(dialect: Dialect, records: list[list[str]]) -> bool:
    """Whether, under a lone heading, the separator is the mark inside numbers or dates."""
    joined = (dialect.separator.join(cells) for cells in records)
    return all(broad_type(cell) != "word" for cell in joined)
