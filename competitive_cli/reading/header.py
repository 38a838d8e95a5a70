"""A header of several rows, and the names that they give together.

Besides names, such rows hold groups, statistics, questions, units, types and roles.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from competitive_cli.reading.records import (
    Record,
    broad_type,
    is_comment,
    is_tags,
    is_year,
    sampled_columns,
)
from competitive_cli.reading.sample import Sample

_MOST_ROWS_ABOVE, _MOST_ROWS_BELOW = 2, 3
_MOST_TITLE_CELLS = 2
_LABEL_TYPES = ("d", "discrete", "nominal", "categorical", "category", "factor")
_TYPES = {*_LABEL_TYPES, "c", "continuous", "numeric", "number", "real", "float", "double"}
_TYPES |= {"int", "integer", "s", "string", "text", "t", "time", "date", "bool", "boolean"}
_ROLES = {"class": "class", "c": "class", "target": "class", "feature": "feature"}
_ROLES |= dict.fromkeys(("meta", "m", "ignore", "i", "skip", "weight", "w"), "unused")


class Header(NamedTuple):
    cells: list[str]  # a name for each column, which may be empty or repeated
    used: list[int]  # the records that gave the names
    end: int  # the first record below it
    # By the position of a column, what the header declares.
    roles: Mapping[int, str]
    nominal: Sequence[int]


def whole_header(sample: Sample, at: int) -> Header:
    """The header around the record that best names the columns."""
    records, top = sample.records, at
    while at - top < min(at, _MOST_ROWS_ABOVE) and _is_above(sample, top - 1):
        top -= 1
    index = _index_names_row(sample, top)
    rows = list(range(top, max(index or 0, at) + 1))
    roles = dict.fromkeys(range(records[index].used), "id") if index else {}
    end, nominal = rows[-1] + 1, []
    while end < min(at + 1 + _MOST_ROWS_BELOW, len(records)):
        words = map(str.lower, records[end].cells)
        if _is_types(sample, end):
            nominal = [column for column, word in enumerate(words) if word in _LABEL_TYPES]
        elif _is_types(sample, end - 1) and _is_roles(records[end]):
            roles = {column: _ROLES[word] for column, word in enumerate(words) if word}
        elif _is_below(sample, end, records[at].cells):
            rows.append(end)
        elif not _is_rule(records[end]):
            break
        end += 1
    cells, used = records[at].cells, [at]
    others = [records[row].cells for row in rows if row != at]
    if index or (others and _needs_more(cells, others)):
        # Rows further down are added only until the names differ.
        for count in range(rows.index(max(index or 0, at)) + 1, len(rows) + 1):
            used = rows[:count]
            cells = _joined([records[row] for row in used], len(records[at].cells))
            if not _needs_more(cells, [records[row].cells for row in rows[count:]]):
                break
    return Header(cells, used, end, roles, nominal)


def _is_above(sample: Sample, at: int) -> bool:
    """Whether a record names groups of the columns below it, and so is no title."""
    record, below = sample.records[at : at + 2]
    first = record.cells[0]
    if below.after_blank or len(record.cells) != len(below.cells):
        return False
    titled = (
        first.endswith(":")
        or is_comment(first)
        or record.filled == record.used <= _MOST_TITLE_CELLS
    )
    return not titled and all(map(is_year, sample.compare(record)[0]))


def _index_names_row(sample: Sample, top: int) -> int | None:
    """Below two or more rows of names, pandas gives the index's names a row of their own."""
    first, *below = sample.records[top : top + 2 + _MOST_ROWS_ABOVE]
    signs = _has_repeats(first.cells) + (not first.cells[0])
    for count, record in enumerate(below[1:], 1):
        leading = record.cells[: record.used]
        if record.used < first.used and all(broad_type(cell) == "word" for cell in leading):
            worded = all(
                row.used > record.used and _is_worded(sample, row) for row in below[:count]
            )
            return top + count + 1 if signs + worded > 1 else None
    return None


def _is_worded(sample: Sample, record: Record) -> bool:
    fits, misfits = sample.compare(record)
    return len(misfits) > len(fits) or (bool(fits) and all(map(is_year, fits)))


def _is_types(sample: Sample, at: int) -> bool:
    cells = sample.records[at].cells
    cells = [cells[column] for column in sampled_columns(len(cells))]
    # A column of labels may list them in place of its type.
    named = sum(cell.lower() in _TYPES for cell in cells)
    listed = sum(" " in cell or not cell for cell in cells)
    fits, misfits = sample.compare(sample.records[at])
    if fits or named + listed < len(cells) or named <= (0 if misfits else len(cells) / 2):
        return False
    return not sample.recurs(at)


def _is_roles(record: Record) -> bool:
    return all(cell.lower() in _ROLES for cell in filter(None, record.cells))


def _is_rule(record: Record) -> bool:
    """Dashes alone underline a header, or stand for no units."""
    return record.filled > 1 and not any(cell.strip("-=") for cell in record.cells)


def _is_below(sample: Sample, at: int, names: list[str]) -> bool:
    """Whether a record goes on with the header. Words among numbers could also be typos."""
    record = sample.records[at]
    fits, misfits = sample.compare(record)
    if len(record.cells) > sample.width:
        return False
    spanned = _has_repeats(names) or "" in names[1 : record.used]
    if not fits and (_fills_in(sample, record, names) or _leads_to_tags(sample, at)):
        return True
    if fits or not misfits:
        return spanned and len(fits) > 1 and sample.is_number_header(at, fits)
    others = [place for place in sampled_columns(len(record.cells)) if place not in sample.measured]
    alone = not any(record.cells[place].strip("-") for place in others)
    if (alone and len(misfits) + len(others) > 1) or misfits[0][0] in "([":
        return True
    if _is_like_the_rows(sample, at):
        return False
    phrased = any(cell.count(" ") > 1 or cell in names for cell in misfits)
    return phrased or spanned or len(set(misfits)) > 2


def _fills_in(sample: Sample, record: Record, names: list[str]) -> bool:
    """Whether a record names the columns under a spanning name, and lacks what every row has."""
    pairs = list(zip(names, record.cells, strict=False))[1:]
    lacking = not record.cells[0] and all(row.cells[0] for row in sample.body if row is not record)
    return lacking and any(cell and not name for name, cell in pairs)


def _leads_to_tags(sample: Sample, at: int) -> bool:
    """Whether this record or the next has nothing but JSON objects, unlike the rows."""
    return any(map(is_tags, sample.records[at : at + 2])) and not is_tags(sample.records[-1])


def _is_like_the_rows(sample: Sample, at: int) -> bool:
    """Whether any of a record's words comes again in its column, but for its digits."""
    cells = sample.records[at].cells
    rows = [record.cells for record in sample.body if record is not sample.records[at]]
    return not rows or any(
        re.sub(r"\d+", "0", cells[column]) in {re.sub(r"\d+", "0", row[column]) for row in rows}
        for column in sampled_columns(len(cells))
        if broad_type(cells[column]) == "word"
    )


def _has_repeats(cells: list[str]) -> bool:
    names = list(filter(None, cells))
    return len(set(names)) < len(names)


def _needs_more(cells: list[str], others: list[list[str]]) -> bool:
    """Whether names repeat, or one is lacking that another row has."""
    pairs = (pair for row in others for pair in zip(cells, row, strict=False))
    return _has_repeats(cells) or any(other and not cell for cell, other in pairs)


def _joined(records: list[Record], width: int) -> list[str]:
    """Each column's cells from the top down. A group's name spans the empty cells to its right."""
    rows = [(record.cells + [""] * width)[:width] for record in records]
    for column in range(1, width):
        for at, row in enumerate(rows):
            same_group = all(above[column] == above[column - 1] for above in rows[:at])
            if not row[column] and same_group and any(below[column] for below in rows[at + 1 :]):
                row[column] = row[column - 1]
    names = [" ".join(dict.fromkeys(filter(None, cells))) for cells in zip(*rows, strict=True)]
    # Above the index's names stand those of the header's own rows.
    last = records[-1]
    if len(rows) > 2 and last.filled == last.used < records[0].used:
        names[: last.used] = last.cells[: last.used]
    return names
