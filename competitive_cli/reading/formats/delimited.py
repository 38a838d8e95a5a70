"""CSV and its relatives."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from competitive_cli import kernels
from competitive_cli.data.columns import require_width
from competitive_cli.data.dataset import Dataset
from competitive_cli.reading.cell_types import clean
from competitive_cli.reading.cells import Cells, collect, scan
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.formats.dialect import NO_SEPARATOR, Dialect, find_dialect
from competitive_cli.reading.layout import Layout
from competitive_cli.reading.lines import TAIL, Lines, TextReader, require_cell_size
from competitive_cli.reading.plan import ReadPlan
from competitive_cli.reading.records import SAMPLE_RECORDS, Record, is_comment
from competitive_cli.reading.untyped_columns import RawTable, table_chunks
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import MAX_ATTRIBUTES, MAX_CELL_BYTES

_SAMPLE_BYTES = 2**15
_FEWEST_SAMPLE_LINES = 8
_NEAR_LINES = 30


def chunks(text: TextReader, context: ReadContext) -> Iterator[Dataset]:
    text.skip_to((context.options.skip or 0) + 1)
    if context.options.skip and not text.peek(TAIL).strip() and text.ended:
        raise InputError(f"--skip {context.options.skip} leaves no lines")
    skipped = set(range(1, text.line))
    separator = context.options.separator
    if declared := re.match(rb'"?sep=([!-~\t])"?[,;\t ]*\n', text.peek(TAIL), re.IGNORECASE):
        separator = separator or declared[1].decode()
        skipped.add(text.take(declared.end()).line)
    while blank := re.match(rb"[ \t\n]*\n", text.peek(TAIL)):
        text.take(blank.end())
    dialect = find_dialect(
        _sample(text, _SAMPLE_BYTES), separator, context.training_options.separator
    )
    records = _first_records(text, dialect)

    layout = Layout(records, context)
    width = len(layout.names)
    require_width(width, records[0].line)
    layout.skipped |= skipped
    text.skip_to(_first_line(records, layout.first))
    text.end_line = layout.end_line
    batches = _batches(text, dialect, context.chunk_bytes(width))
    if failed_line := context.file_plan.failed_line:
        batches = _watching(failed_line, batches, text, dialect, layout)
    splitter = CellSplitter(dialect, layout.header if width > 1 else [], layout.skipped)
    table = RawTable(
        layout.names,
        (_without_footer(batch, dialect, layout) if batch.last else batch for batch in batches),
        splitter.exact,
        splitter.fast,
        dialect.quote,
        continental=dialect.separator == ";",
        likely_mark="," if re.search(r"\d,\d", " ".join(records[-1].cells)) else ".",
        totals=layout.totals,
        may_list=dialect.separator == ",",
    )
    found = context.file.found
    found["delimiter"] = None if dialect.separator == NO_SEPARATOR else dialect.separator
    found["header"] = bool(layout.header)
    del records
    try:
        yield from table_chunks(table, context)
    except InputError as error:
        # Watching every batch for a second table would slow all files, so only a failure starts it.
        if error.line and not (failed_line or layout.end_line):
            context.require_file_plan(failed_line=error.line)
        raise
    layout.describe()


def _watching(
    line: int, batches: Iterator[Lines], text: TextReader, dialect: Dialect, layout: Layout
) -> Iterator[Lines]:
    """The batches, unless a second table begins just above this line: then start again."""
    before = Lines(b"", text.line, 0, False)
    for batch in batches:
        if batch.line <= line < batch.line + batch.line_count:
            data = before.data + batch.data + text.peek(TAIL).rpartition(b"\n")[0]
            records = _records(dialect, data, before.line)
            near = [record for record in records if abs(record.line - line) < _NEAR_LINES]
            if (start := layout.next_table(near)) and start <= line:
                context = text.context
                # The columns' kinds were judged with that table's cells among them.
                files = {
                    **context.plan.files,
                    context.file.path: context.file_plan._replace(end_line=start),
                }
                context.require_plan(ReadPlan(files))
        before = batch
        yield batch


def _sample(text: TextReader, size: int) -> str:
    """The first lines: a fixed amount, so that what is found does not depend on the chunks."""
    while True:
        data = text.peek(size)[:size]
        if len(data) < size:
            return data.decode()
        lines = data.count(b"\n")
        too_large = size > MAX_CELL_BYTES or (lines and size > MAX_ATTRIBUTES)
        if lines >= _FEWEST_SAMPLE_LINES or too_large:
            return data[: data.rfind(b"\n") + 1 or _SAMPLE_BYTES].decode(errors="ignore")
        size *= 2


def _first_records(text: TextReader, dialect: Dialect) -> list[Record]:
    """Whole records from the top, which are left to be read again."""
    line, taken = text.line, b""
    records: list[Record] = []
    for batch in _batches(text, dialect, _SAMPLE_BYTES):
        taken += batch.data
        records += islice(_records(dialect, batch.data, batch.line), SAMPLE_RECORDS)
        if len(records) >= _FEWEST_SAMPLE_LINES or (len(records) > 1 and len(taken) > 2**21):
            break
    text.unread(taken, line)
    if not records:
        list(dialect.records(taken.decode(), line))  # refuses a quote that is left open
        raise InputError("the file is empty")
    for record in records:
        require_cell_size(max(record.cells, key=len), record.line)
    return records[:SAMPLE_RECORDS]


def _records(dialect: Dialect, data: bytes, next_line: int) -> Iterator[Record]:
    for line, cells in dialect.sample(data.decode(), next_line):
        if dialect.separator == " " and cells[0] == "#" and len(cells) > 1:
            cells = [f"# {cells[1]}", *cells[2:]]
        quoted = cells[0].startswith(dialect.quote)
        yield Record(line, clean(cells, dialect.quote), line > next_line, quoted)
        next_line = line + 1 + "".join(cells).count("\n")


def _first_line(records: list[Record], first: int) -> int:
    if first < len(records):
        return records[first].line
    return records[-1].line + 1 + "".join(records[-1].cells).count("\n")


def _batches(text: TextReader, dialect: Dialect, size: int) -> Iterator[Lines]:
    return text.batches(size, partial(_records_end, dialect), dialect.rough_cells)


def _records_end(dialect: Dialect, data: bytes, size: int) -> int:
    """Where the last record ends that lies within `size` bytes."""
    if data.find(dialect.quote.encode(), 0, size) < 0:
        return data.rfind(b"\n", 0, size) + 1
    return kernels.whole_records(data, size, ord(dialect.separator), ord(dialect.quote))


def _without_footer(batch: Lines, dialect: Dialect, layout: Layout) -> Lines:
    start = _records_end(dialect, batch.data, max(0, len(batch.data) - TAIL))
    tail = batch.data[start:]
    line = batch.line + batch.line_count - tail.count(b"\n")
    records = list(_records(dialect, tail, line))
    if (end := layout.footer_start(records)) == len(records):
        return batch
    footer = tail.split(b"\n", records[end].line - line)[-1]
    return batch._replace(data=batch.data[: -len(footer)])


class CellSplitter(NamedTuple):
    """Splits a batch into cells: exactly, or with the compiled scanner."""

    dialect: Dialect
    header: list[str]  # files that were joined end to end repeat it
    skipped: set[int]  # the lines that `exact` passes over

    def exact(self, batch: Lines, verbatim: bytes) -> Cells:
        dialect, width = self.dialect, len(verbatim)
        empty = ("", dialect.quote * 2)
        cells: list[tuple[int, str]] = []
        lines = []
        for line, row in dialect.records(batch.data.decode(), batch.line):
            if dialect.is_blank(row) or (width > 1 and row == [dialect.quote * 2]):
                continue
            ragged = len(row) < width or any(cell not in empty for cell in row[width:])
            if ragged and not is_comment(row[0]):
                raise InputError(self._ragged(len(row), width), line=line)
            if ragged or self._is_header(row[:width]):
                self.skipped.add(line)
                continue
            require_cell_size(max(row, key=len), line)
            cells += enumerate(row[:width])
            lines.append(line)
        return collect(cells, lines, verbatim)

    def fast(self, batch: Lines, verbatim: bytes, mark: str) -> Cells | None:
        width, marks = len(verbatim), map(ord, (self.dialect.separator, self.dialect.quote, mark))

        def run(scanner: Any) -> tuple[int, int]:
            rows = scanner.delimited(batch.data, *marks)
            return rows, rows * width

        most_rows = min(batch.line_count, len(batch.data) // width + 1)
        cells = scan(batch, verbatim, most_rows * width, run)
        return None if cells and self._may_repeat_header(cells.tokens) else cells

    def _may_repeat_header(self, tokens: Sequence[str]) -> bool:
        """Whether the header's last few names are there, but for any that could be numbers."""
        quote, names = self.dialect.quote, [name for name in self.header[-3:] if name[:1].isalpha()]
        return bool(names) and all(n in tokens or quote + n + quote in tokens for n in names)

    def _is_header(self, row: list[str]) -> bool:
        return self._may_repeat_header(row) and clean(row, self.dialect.quote) == self.header

    def _ragged(self, found: int, width: int) -> str:
        remedy = "a missing cell still needs its separator"
        if found > width:
            remedy = f"quote any cell that holds {self.dialect.separator!r}"
        return f"expected {width} cells and found {found}; {remedy}, or pass --delimiter"
