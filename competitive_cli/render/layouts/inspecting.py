"""The layout of an `inspect` report."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from competitive_cli.analysis.report import Report
from competitive_cli.render.layouts.shared import (
    Column,
    column_notes,
    instrument_lines,
    size_of,
    skipped_lines,
)
from competitive_cli.render.sections import Label, ReportTable, Section, counted, listed
from competitive_cli.render.text import shortened

_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", " ": "spaces", None: "none"}
_DECIMAL_MARKS = {".": "point", ",": "comma"}
_MOST_COLUMNS, _MOST_CELLS = 200, 10
_CELL_WIDTH = 24
_VALUES_WIDTH = 52


def sections(report: Report) -> list[Section]:
    data = report["data"]
    columns = data["attributes"]
    # Of a very wide table, the first columns and any that are left out.
    shown = [
        at for at, column in enumerate(columns) if at < _MOST_COLUMNS or column["role"] != "feature"
    ][: 2 * _MOST_COLUMNS]
    if "field" in data:
        shown = shown[:_MOST_CELLS]
    parts: list[str | ReportTable] = [_column_table(columns, shown)]
    if more := len(columns) - len(shown):
        parts.append(f"And {counted(more, 'more column')}; --format csv lists them all.")
    parts += [*instrument_lines(data), *column_notes(columns), *_usual_lines(columns)]
    for at in shown:
        if alike := columns[at].get("alike"):
            groups = listed([" and ".join(map(repr, group)) for group in alike])
            parts.append(f"Kept apart in {columns[at]['name']}, though alike: {groups}")
    if data["bag_of_words"]:
        parts.append("The columns form a bag of words.")
    found = [*map(_file_section, data["files"]), Section(f"Columns ({size_of(data)})", parts)]
    return [*found, _head_section(report, shown)] if report["head"] else found


def records(report: Report) -> list[list[Any]]:
    """A row for each column."""
    keys = ["name", "kind", "role", "missing", "min", "max", "labels", "reason"]
    return [keys, *([column.get(key) for key in keys] for column in report["data"]["attributes"])]


def _usual_lines(columns: list[Column]) -> Iterator[str]:
    features = [each for each in columns if "usual_cofactor" in each and each["role"] == "feature"]
    for cofactor in sorted({each["usual_cofactor"] for each in features}):
        names = [each["name"] for each in features if each["usual_cofactor"] == cofactor]
        yield f"--scale auto takes the asinh of x/{cofactor:g} of: {listed(names)}"


def _file_section(file: dict[str, Any]) -> Section:
    return Section("Standard input" if file["path"] == "-" else file["path"], list(_facts(file)))


def _facts(file: dict[str, Any]) -> Iterator[str]:
    details = [file.get("type"), file.get("sparse") and "sparse", file.get("compression")]
    yield f"Format: {', '.join(filter(None, [file['format'], *details]))}"
    if "file_rows" in file:
        yield f"Files: {len(file['file_rows']):,}"
    yield f"Rows: {file['rows']:,}"
    for key in ("sheet", "encoding"):
        if key in file:
            yield f"{key.capitalize()}: {file[key]}"
    if "delimiter" in file:
        yield f"Separator: {_SEPARATORS.get(file['delimiter'], file['delimiter'])}"
    if "header" in file:
        yield f"Decimal mark: {_DECIMAL_MARKS[file['decimal']]}"
        yield f"Header: {'yes' if file['header'] else 'no'}"
        yield f"Skipped lines: {skipped_lines(file) or 'none'}"


def _column_table(columns: list[Column], shown: list[int]) -> ReportTable:
    rows = []
    for at in shown:
        column = columns[at]
        name = shortened(column["name"], _VALUES_WIDTH)
        missing = f"{column['missing']:,}"
        rows.append([str(at + 1), name, column["kind"], column["role"], missing, _values(column)])
    head = ["#", "Column", "Kind", "Role", "Missing", "Values"]
    if "channel" not in columns[0]:
        return ReportTable([head], rows, text_columns=[1, 2, 3, 5])
    # All of a cytometer's channels are numbers, so what they measure says more.
    for row, at in zip(rows, shown, strict=True):
        channel = columns[at].get("channel", {"detector": "", "kind": row[2]})
        row[2:3] = shortened(channel["detector"], _CELL_WIDTH), channel["kind"]
    return ReportTable([[*head[:2], "Detector", *head[2:]]], rows, text_columns=[1, 2, 3, 4, 6])


def _values(column: Column) -> str:
    if "min" in column:
        return " to ".join(_cell(column[end], column["kind"]) for end in ("min", "max"))
    examples = [_cell(example) for example in column.get("examples", ())]
    counts = column.get("commonest", {})
    examples += [f"{_cell(label)} ({count:,})" for label, count in counts.items()]
    while len(examples) > 1 and len(", ".join(examples)) > _VALUES_WIDTH:
        examples.pop()
    more = column.get("labels", 0) - len(examples)
    return ", ".join(examples) + (f" and {more:,} more" if more > 0 and examples else "")


def _cell(value: Any, kind: str = "") -> str:
    if isinstance(value, str):
        value = value.removesuffix("T00:00:00") if kind == "date" else value
        return Label(shortened(value, _CELL_WIDTH))
    if isinstance(value, float):
        return f"{value:.10g}"
    return "?" if value is None else str(value)


def _head_section(report: Report, shown: list[int]) -> Section:
    columns = report["data"]["attributes"]
    head = ["Row", *(_cell(columns[at]["name"]) for at in shown)]
    rows = [
        [str(number), *(_cell(row[at], columns[at]["kind"]) for at in shown)]
        for number, row in enumerate(report["head"], 1)
    ]
    if "weights" in report:
        head.append("(weight)")
        rows = [[*row, _cell(weight)] for row, weight in zip(rows, report["weights"], strict=True)]
    return Section(f"First {counted(len(rows), 'row')}", [ReportTable([head], rows)])
