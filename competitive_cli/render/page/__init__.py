"""A report as one HTML page that holds all it needs and may ask for nothing."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import escape

from competitive_cli.analysis.drift import has_moved
from competitive_cli.analysis.report import Report
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.render.layouts.shared import is_trained
from competitive_cli.render.layouts.sweeping import best_setting
from competitive_cli.render.page.explorer import MOST_UNITS, explorer_data
from competitive_cli.render.page.sizes import JSON_STYLE
from competitive_cli.render.sections import ReportTable, Section, Verbatim, listed, percent
from competitive_cli.render.text import shortened

# The scripts are joined into one, in which each uses the names of those before it.
_SCRIPTS = ("dom.js", "tables.js", "scrolling.js", "print.js")
_EXPLORER_SCRIPTS = ("layers.js", "cell-text.js", "map.js", "unit.js", "keyboard.js", "explorer.js")
_MOST_COLUMNS = 101
_MOST_TABLE_BYTES = 250_000
_MOST_CELL_LETTERS = 300
_MOST_LINE_LETTERS = 5000
_CELL_MARKUP_BYTES = 6
# A section with more cells than this starts folded.
_MOST_OPEN_CELLS = 1500
_HEADLINE_SHARES = (
    ("quality", "topographic_error", "Topographic error"),
    ("classes", "purity", "Class purity"),
    ("evaluation", "accuracy", "Accuracy"),
    ("evaluation", "balanced_accuracy", "Balanced accuracy"),
    ("evaluation", "baseline", "Majority baseline"),
)


def as_html(
    report: Report,
    sections: Sequence[Section],
    model: Model | None,
    table: Table | None,
    examples: int,
) -> str:
    """The page; with a model and its table, it has a map with `examples` rows for each unit."""
    explorer, too_large = None, False
    if model is not None and table is not None:
        too_large = len(model.weights) > MOST_UNITS
        explorer = None if too_large else explorer_data(report, model, table, examples)
    styles = ["page.css", *(["explorer.css"] if explorer else []), "print.css"]
    scripts = [*_SCRIPTS, *(_EXPLORER_SCRIPTS if explorer else ())]
    jinja = Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    jinja.policies["json.dumps_kwargs"] = JSON_STYLE
    jinja.tests["verbatim"] = lambda part: isinstance(part, Verbatim)
    jinja.filters["sha256"] = _sha256
    summary, *rest = map(_cut_section, sections)
    return jinja.from_string(_source("page.html")).render(
        command=report["command"],
        headlines=_headlines(report),
        summary=summary,
        sections=rest,
        explorer=explorer,
        best_setting=best_setting(report) if report["command"] == "sweep" else "",
        most_units=MOST_UNITS if too_large else None,
        style="".join(map(_source, styles)),
        script="".join(map(_source, scripts)),
    )


def _source(name: str) -> str:
    return (files(__name__) / name).read_text("utf-8")


def _sha256(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _headlines(report: Report) -> Iterator[tuple[str, str]]:
    """The few figures that a reader looks for first, with their names."""
    if has_moved(drift := report.get("drift")):
        assert drift
        yield "Drift since training", listed(drift["drifted"][:3]) or "in the shares"
    if data := report.get("data"):
        used = sum(map(is_trained, data["attributes"]))
        yield "Rows", f"{data['rows']:,}"
        yield "Attributes used", f"{used:,}"
    for key in ("clusters", "prototypes", "runs"):
        if key in report:
            yield key.capitalize(), f"{len(report[key]):,}"
    if (error := report.get("quality", {}).get("quantization_error")) is not None:
        yield "Quantization error", f"{error:.4g}"
    if (auc := (report.get("evaluation") or {}).get("auc")) is not None:
        yield "AUC", f"{auc:.3f}"
    for group, key, name in _HEADLINE_SHARES:
        if (share := (report.get(group) or {}).get(key)) is not None:
            yield name, percent(share)


def _cut_section(section: Section) -> dict[str, Any]:
    """A section for the template, cut to what a page can hold."""
    parts: list[Any] = []
    cells = 0
    for part in section.parts:
        if isinstance(part, ReportTable):
            table, width, note = _cut_table(part)
            parts.append((table, width, note))
            cells += len(table.rows) * width
        elif isinstance(part, Verbatim):
            parts.append(part)
        else:
            parts.append(shortened(part, _MOST_LINE_LETTERS))
    title = shortened(section.title, _MOST_CELL_LETTERS)
    return {"title": title, "parts": parts, "folded": cells > _MOST_OPEN_CELLS}


def _cut_table(table: ReportTable) -> tuple[ReportTable, int, str]:
    """The rows and columns that fit, the number of those columns, and a note if some were cut."""

    def cut(row: Sequence[str]) -> list[str]:
        return [shortened(cell, _MOST_CELL_LETTERS) for cell in row[:_MOST_COLUMNS]]

    rows, room = [], _MOST_TABLE_BYTES
    for row in map(cut, table.rows):
        room -= len(escape("".join(row)).encode("utf-8", "replace")) + _CELL_MARKUP_BYTES * len(row)
        if room < 0:
            break
        rows.append(row)
    width = max(map(len, (*table.head, *table.rows)), default=1)
    shown = []
    if len(rows) < len(table.rows):
        shown.append(f"{len(rows):,} of {len(table.rows):,} lines")
    if width > _MOST_COLUMNS:
        shown.append(f"{_MOST_COLUMNS - 1:,} of {width - 1:,} columns")
    note = f"The first {' and '.join(shown)}; the text report has them all." if shown else ""
    kept = table._replace(head=list(map(cut, table.head)), rows=rows)
    return kept, min(width, _MOST_COLUMNS), note
