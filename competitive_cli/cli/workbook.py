"""Writing a report as a workbook, with the rows if --assignments names the same file."""

from __future__ import annotations

from competitive_cli.api.outcomes import with_outcomes
from competitive_cli.api.predicting import assign
from competitive_cli.api.training import Result
from competitive_cli.cli.drawing import load_matplotlib
from competitive_cli.cli.progress import progress_bar
from competitive_cli.render.workbook.report import write_workbook
from competitive_cli.support.outputs import print_notes, writing


def save_workbook(result: Result, path: str, with_rows: bool, with_columns: bool) -> None:
    report, table, model, _ = result
    rows = assign(with_outcomes(model, table), table, with_columns) if model and with_rows else None
    if "clusters" in report:
        load_matplotlib()
    with progress_bar("Writing the workbook"), writing(path) as stream:
        write_workbook(stream, report, model, table, rows)
    print_notes(rows.notes() if rows else ())
