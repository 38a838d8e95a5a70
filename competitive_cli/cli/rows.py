"""Writing a model's answer for each row: `predict` and `--assignments`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from competitive_cli.analysis.assignments import Assigned, Assigner, Assignments
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.results import PACKED, UNWRITTEN_TABLES
from competitive_cli.data.table import Table
from competitive_cli.render.formats import format_of
from competitive_cli.render.rows import ROW_FORMATS, write_rows
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import tell, writing


def row_format(path: str | None) -> str:
    extension = os.path.splitext(path or "")[1].lower()
    if extension in UNWRITTEN_TABLES + PACKED or format_of(path or "") in ("markdown", "html"):
        raise InputError("rows are written as .csv, .json or .arff; use one of those", path)
    return extension[1:] if extension[1:] in ROW_FORMATS else "csv"


def assigned_blocks(assigner: Assigner, table: Table) -> Iterator[Assigned]:
    done = 0
    with progress_bar("Assigning rows") as progress:
        for block in assigner.blocks_of(table):
            yield block
            done += len(block.rows)
            progress(done / max(1, len(table)))


def write_assignments(blocks: Iterable[Assigned], path: str | None, form: str) -> None:
    assignments = Assignments(blocks)
    with writing(path) as stream:
        write_rows(assignments, form, stream)
        tell(assignments.notes())
