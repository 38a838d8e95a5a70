"""A report in Python."""

from __future__ import annotations

from typing import Any

from competitive_cli.data.table import Table
from competitive_cli.estimators.keywords import keywords_in_errors
from competitive_cli.model.base import Model
from competitive_cli.options.declare import declared
from competitive_cli.options.running import PageOptions
from competitive_cli.render.formats import render


class ShownReport(dict[str, Any]):
    """The command's JSON report as a dict, which shows itself as the command's text."""

    def __init__(
        self, report: dict[str, Any], model: Model | None = None, table: Table | None = None
    ) -> None:
        super().__init__(report)
        self._model, self._table = model, table

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle never holds the rows, which only the page's map needs."""
        return ShownReport, (dict(self),)

    def __repr__(self) -> str:
        return self.render("text")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def render(self, format: str = "text", *, examples: int | None = None) -> str:
        """The report as text, json, csv, markdown or html.

        The page holds no rows, unless `examples` says how many of each unit's nearest.
        """
        with keywords_in_errors(declared(PageOptions).values()):
            page = PageOptions.of({"examples": examples})
            page.require_page(format)
            if self._table is None:
                page.refuse(["examples"], "needs the rows, which a pickled report has not kept")
        return render(self, format, self._model, self._table, page.examples)
