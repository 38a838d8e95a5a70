"""The `.lrn` files of the Databionic ESOM Tools: four lines of header, and then a table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from competitive_cli.data.columns import positional_name, require_width, unique_names
from competitive_cli.data.dataset import Dataset
from competitive_cli.reading.cell_types import NO_QUOTE, clean
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.formats.delimited import CellSplitter
from competitive_cli.reading.formats.dialect import Dialect
from competitive_cli.reading.line_records import all_lines, line_batches, rewound, without_comments
from competitive_cli.reading.lines import TextReader
from competitive_cli.reading.untyped_columns import RawTable, table_chunks
from competitive_cli.support.errors import InputError

_ROLES = {b"9": "id", b"0": "unused", b"3": "class"}


def recognises(lines: list[bytes]) -> bool:
    """The numbers of rows and of columns, and then each column's type."""
    header = [line for line in lines if not line.startswith(b"#")][:3]
    return len(header) == 3 and all(re.fullmatch(rb"%\s*\d[\d\s]*", line) for line in header)


def chunks(text: TextReader, context: ReadContext) -> Iterator[Dataset]:
    lines = (pair for pair in all_lines(text) if not pair[1].startswith(b"#"))
    _, _, (number, declared), *rest = islice(lines, 5)
    types = declared[1:].split()
    require_width(len(types), number)
    if rest and rest[0][1].startswith(b"%"):
        names = _names(*rest.pop(0), len(types))
    else:
        names = list(map(positional_name, range(len(types))))
    roles = {name: _ROLES[each] for name, each in zip(names, types, strict=True) if each in _ROLES}
    context.file.found["roles"] = roles

    # The format asks for tabs, but files are also written with spaces.
    tabbed = rest and rest[0][1].count(b"\t") == len(names) - 1
    splitter = CellSplitter(Dialect("\t" if tabbed else " ", NO_QUOTE), [], set())
    batches = line_batches(rewound(text), context.chunk_bytes(len(names)))
    batches = (without_comments(batch, (b"%", b"#")) for batch in batches)
    yield from table_chunks(RawTable(names, batches, splitter.exact, splitter.fast), context)


def _names(number: int, line: bytes, width: int) -> list[str]:
    line = line[1:].strip()
    names = line.split(b"\t") if line.count(b"\t") == width - 1 else line.split()
    if len(names) != width:
        message = f"the header has {width} column types and {len(names)} names"
        raise InputError(f"{message}; separate the names with tabs", line=number)
    return unique_names(clean([name.decode() for name in names], '"'))
