"""What every report starts with."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from competitive_cli.analysis.scaling import describe_scaling
from competitive_cli.data.roles import Roles
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.options.declare import Options

# Plain values only: every output format renders the same report.
Report = dict[str, Any]

REPORT_FORMAT = "complearn-report"
REPORT_VERSION = 1


def report_head(command: str) -> Report:
    return {"format": REPORT_FORMAT, "version": REPORT_VERSION, "command": command}


def model_report_head(model: Model, table: Table) -> Report:
    data = describe_columns(table, roles_in(model, table))
    scaling = describe_scaling(model.encoding, table)
    for column in data["attributes"] if scaling else ():
        column |= scaling.get(column["name"], {})
    return report_head(model.options.command) | options_part(model.options) | {"data": data}


def describe_columns(table: Table, roles: Roles) -> dict[str, Any]:
    """The `data` object of a report."""
    respelt: dict[str, dict[str, str]] = {}
    for source in table.sources:
        for name, own in (source.respelt or {}).items():
            respelt.setdefault(name, {}).update(own)
    attributes = []
    for attribute, missing in zip(table.attributes, table.ranges.missing.tolist(), strict=True):
        name = attribute.name
        role = roles.by_name.get(name, "unused")
        column = {"name": name, "kind": attribute.kind, "role": role, "missing": int(missing)}
        if name in roles.reasons:
            column["reason"] = roles.reasons[name]
        # What a column that is left out holds, such as people's names, stays out of reports.
        if name in respelt and role in ("feature", "class"):
            column["respelt"] = dict(sorted(respelt[name].items()))
        attributes.append(column)
    return {"files": describe_files(table), "rows": len(table), "attributes": attributes}


def describe_files(table: Table) -> list[dict[str, Any]]:
    return [{"path": source.path, "sha256": source.sha256} for source in table.sources]


def options_part(options: Options) -> dict[str, Any]:
    return {"given": with_lists(options.given), "options": with_lists(options.as_dict())}


def roles_in(model: Model, table: Table) -> Roles:
    """The roles that the columns of any table have for a model."""
    names = [attribute.name for attribute in table.attributes]
    trained = model.roles
    by_name = {name: trained.by_name.get(name, "unused") for name in names}
    reasons = {
        name: trained.reasons.get(name, "the model was trained without it")
        for name, role in by_name.items()
        if role != "feature"
    }
    return trained._replace(by_name=by_name, reasons=reasons)


def figure(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def with_lists(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: list(value) if isinstance(value, tuple) else value for key, value in values.items()
    }
