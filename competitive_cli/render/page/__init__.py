"""A report as one HTML page that holds all it needs and may ask for nothing."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from competitive_cli.analysis.report import Report
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.render.page.explorer import MOST_UNITS, explorer_data
from competitive_cli.render.page.parts import headlines, page_section
from competitive_cli.render.sections import Section, Verbatim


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
    style = _source("page.css")
    script = _source("tables.js")
    if explorer:
        style += _source("explorer.css")
        script += _source("map.js") + _source("unit.js") + _source("explorer.js")
    jinja = Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    jinja.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    jinja.tests["verbatim"] = lambda part: isinstance(part, Verbatim)
    summary, *rest = map(page_section, sections)
    return jinja.from_string(_source("page.html")).render(
        command=report["command"],
        headlines=headlines(report),
        summary=summary,
        sections=rest,
        explorer=explorer,
        most_units=MOST_UNITS if too_large else None,
        style=style,
        script=script,
        policy=(
            f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
            "img-src data:; base-uri 'none'; form-action 'none'"
        ),
    )


def _source(name: str) -> str:
    return (files(__name__) / name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
