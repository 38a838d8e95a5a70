"""A report in Python."""

from __future__ import annotations

import os
from typing import Any

from competitive_cli.analysis.clustering import with_plain_profiles
from competitive_cli.api.predicting import assign
from competitive_cli.data.table import Table
from competitive_cli.estimators.keywords import keywords_in_errors
from competitive_cli.model.base import Model
from competitive_cli.options.declare import declared
from competitive_cli.options.running import PageOptions
from competitive_cli.render.formats import render
from competitive_cli.render.workbook.report import write_workbook
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import writing


class ShownReport(dict[str, Any]):
    """The command's JSON report as a dict, which shows itself as the command's text."""

    def __init__(
        self, report: dict[str, Any], model: Model | None = None, table: Table | None = None
    ) -> None:
        super().__init__(with_plain_profiles(report))
        self._model, self._table = model, table

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle never holds the rows, which only the page and the workbook need."""
        return ShownReport, (dict(self),)

    def __repr__(self) -> str:
        return self.render("text")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def render(
        self, format: str = "text", *, examples: int | None = None, full: bool = False
    ) -> str:
        """The report as text, json, csv, markdown or html.

        The page holds no rows, unless `examples` says how many of each unit's nearest.
        `full` keeps the long tables that a long text leaves out.
        """
        if format == "xlsx":
            raise InputError("a workbook is not text; write it with `to_excel`")
        with keywords_in_errors(declared(PageOptions).values()):
            page = PageOptions.of({"examples": examples, "full": full or None})
            page.require_page(format)
            if self._table is None:
                page.refuse(["examples"], "needs the rows, which a pickled report has not kept")
        return render(self, format, self._model, self._table, page.examples, page.full)

    def to_excel(
        self, path: str | os.PathLike[str], *, assignments: bool = False, with_columns: bool = False
    ) -> None:
        """Write the workbook of `-o FILE.xlsx`.

        `assignments` adds a sheet of each row's answer, and `with_columns` its own columns too.
        """
        if not os.fspath(path).lower().endswith(".xlsx"):
            raise InputError("a workbook's name ends in .xlsx; `render` gives the other formats")
        if with_columns and not assignments:
            raise InputError("`with_columns` is for the rows that `assignments=True` writes")
        rows = None
        if assignments:
            if self._model is None or self._table is None:
                raise InputError("`assignments` needs the rows, which a pickle does not keep")
            rows = assign(self._model, self._table, with_columns)
        with writing(path) as stream:
            write_workbook(stream, self, self._model, self._table, rows)
