"""Where a table lies among titles, notes, totals and other tables, and its columns' names."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import dropwhile, islice

from competitive_cli.data.columns import positional_name, unique_names
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.footer import notes_start
from competitive_cli.reading.header import whole_header
from competitive_cli.reading.records import Record, broad_type, is_comment, is_year
from competitive_cli.reading.sample import Sample, record_naming
from competitive_cli.reading.totals import Total, as_total

# With fewer rows, what stands above a larger table may be a list of its settings.
_SURELY_A_TABLE, _PERHAPS_A_TABLE = 20, 5


class Layout:
    """Found from a file's first records, of which there is at least one."""

    def __init__(self, records: list[Record], context: ReadContext) -> None:
        options = context.options
        self._context = context
        self._known = context.columns.names or list(context.model_kinds)
        # The lines that are neither rows nor names, and the totals among them.
        self.skipped: set[int] = set()
        self.totals: list[Total] = []
        # Where a second table begins, with its title.
        self.end_line = context.file_plan.end_line or self._first_table_end(records)
        records = [record for record in records if record.line < (self.end_line or math.inf)]

        self._sample = sample = Sample(records, options.missing)
        at = sample.header(options.header, self._known, at_top=options.skip is not None)
        header = None if at is None else whole_header(sample, at)
        first = header.end if header else sample.table_start()
        end = max(first, notes_start(records))
        first += first < end and self._set_aside(records[first], records[first + 1 : end])
        self.first = first  # the first record of data

        rows = [record for record in records[first:] if len(record.cells) == sample.width]
        if rows and as_total(rows[-1], rows[:-1]):
            rows.pop()
        used = max((record.used for record in rows), default=0)
        self.header: list[str] = []  # the row that files which were joined end to end repeat
        self.names = [positional_name(column) for column in range(used or sample.width)]
        naming: Sequence[int] = ()
        if at is not None and header:
            self.header = sample.fitted(records[at].cells, first, used)
            self.names, naming = _names(self.header), [at]
            # Names that a model or an earlier file has need no other rows.
            if header.used != naming and not (self._known and {*self._known} <= {*self.names}):
                self.names, naming = _names(sample.fitted(header.cells, first, used)), header.used
            self._declare(header.roles, header.nominal)
        self.skipped.update(records[above].line for above in range(first) if above not in naming)

    def _declare(self, roles: Mapping[int, str], nominal: Sequence[int]) -> None:
        names = dict(enumerate(self.names))
        if roles:
            self._context.file.found["roles"] = {
                names[at]: roles[at] for at in roles if at in names
            }
        labelled = (names[at] for at in nominal if at in names)
        self._context.require_verbatim(name for name in labelled if name not in self._known)

    def _set_aside(self, record: Record, rows: Sequence[Record]) -> bool:
        """Pass over a record that may be a total, unless an earlier pass found that it is not."""
        total = record.line not in self._context.file_plan.not_totals and as_total(record, rows)
        if total:
            self.totals.append(total)
        return bool(total)

    def footer_start(self, last: list[Record]) -> int:
        """Among the table's last records, where its total and closing notes begin."""
        end = notes_start(last)
        end -= end > 0 and self._set_aside(last[end - 1], last[: end - 1])
        self.skipped.update(record.line for record in last[end:])
        return end

    def next_table(self, records: list[Record]) -> int | None:
        """The line at which a second table begins, if it does among these later records."""
        for at, record in enumerate(records):
            if record.after_blank and _begins_table(records[at:], self._sample, self.header):
                return record.line
        return None

    def _first_table_end(self, records: list[Record]) -> int | None:
        options, named = self._context.options, record_naming(self._known, records)
        for at in range((named or 0) + 2, len(records)):
            if not (records[at].after_blank and _heading(records[at:])):
                continue
            upper = Sample(records[:at], options.missing)
            top = upper.header(options.header, self._known, at_top=options.skip is not None)
            header = [] if top is None else records[top].cells
            if not _begins_table(records[at:], upper, header):
                continue
            rows = records[upper.table_start() if top is None else top + 1 : at]
            chosen = named is not None or options.skip is not None
            if chosen or _is_main_table(
                upper, rows[: notes_start(rows)], bool(header), records[at:]
            ):
                return records[at].line
        return None

    def describe(self) -> None:
        """Note for reports what was passed over, once the table has been read."""
        found = self._context.file.found
        found |= {"header": bool(self.header), "skipped_lines": sorted(self.skipped)}
        if self.end_line:
            found["next_table"] = self.end_line


def _names(cells: list[str]) -> list[str]:
    return unique_names(name.replace("\n", " ") for name in cells)


def _heading(records: list[Record]) -> list[Record]:
    """After any titles, a record that could be a header and the one below it; or nothing."""
    titled = dropwhile(lambda each: each.filled < 2 or is_comment(each.cells[0]), records)
    pair = list(islice(titled, 2))
    if len(pair) < 2 or pair[1].after_blank or pair[1].used > pair[0].used:
        return []
    named = all(broad_type(cell) != "number" or is_year(cell) for cell in pair[0].cells)
    return pair if named else []


def _begins_table(records: list[Record], above: Sample, header: list[str]) -> bool:
    """Whether records that follow a blank line are headed unlike the table `above` them."""
    if not (pair := _heading(records)) or pair[0].cells[: len(header)] == header != []:
        return False
    names, row = pair
    fits, misfits = above.compare(names)
    if fits:
        return len(fits) > 1 and set(fits) <= set(header) and all(map(is_year, fits))
    if any(record.cells[0] == names.cells[0] != "" for record in above.body):
        return False
    if names.used == max(record.used for record in above.body):
        # A row of data could have one word for every gap.
        return 0 < len(misfits) == len(set(misfits))
    numbers = any(broad_type(cell) == "number" for cell in row.cells)
    return numbers or len(names.cells) != above.width


def _is_main_table(upper: Sample, rows: list[Record], named: bool, below: list[Record]) -> bool:
    """Whether records are a table of data, and not the details of an export that follows them."""
    regular = [row for row in rows if len(row.cells) == upper.width and not upper.compare(row)[1]]
    if len(regular) < max(2, len(rows) - 2) or not (upper.measured or named):
        return False
    width = max(row.used for row in regular)
    if not upper.measured and width <= 2:
        return False
    if len(rows) >= min(_SURELY_A_TABLE, len(below) - 1):
        return named or width > 2
    return named and len(rows) >= _PERHAPS_A_TABLE and width >= max(3, _heading(below)[0].used)
