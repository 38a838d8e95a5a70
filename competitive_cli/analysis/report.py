"""What every report starts with."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from competitive_cli.analysis.scaling import describe_scaling
from competitive_cli.data.roles import Roles, describe_columns
from competitive_cli.data.table import Table
from competitive_cli.model.trained import Model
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
