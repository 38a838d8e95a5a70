"""What every report starts with."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from competitive_cli.analysis.scaling import describe_scaling
from competitive_cli.data.dataset import plain_number
from competitive_cli.data.roles import Roles
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.options.declare import Options
from competitive_cli.reading.notations import joint_summary

# Plain values only: every output format renders the same report.
Report = dict[str, Any]

REPORT_FORMAT = "complearn-report"
REPORT_VERSION = 1
_FILE_FACTS = ("skipped_lines", "next_table", "spillover")
_IN_USE = ("feature", "class", "profile", "weight")


def report_head(command: str) -> Report:
    return {"format": REPORT_FORMAT, "version": REPORT_VERSION, "command": command}


def model_report_head(model: Model, table: Table) -> Report:
    data = describe_columns(table, model.roles)
    scaling = describe_scaling(model.encoding, table)
    for column in data["attributes"] if scaling else ():
        column |= scaling.get(column["name"], {})
    return report_head(model.options.command) | options_part(model.options) | {"data": data}


def describe_columns(table: Table, roles: Roles) -> dict[str, Any]:
    """The `data` object of a report. `roles` may be those of another table, a model's."""
    respellings: dict[str, dict[str, str]] = {}
    for source in table.sources:
        for name, meant in (source.respelt or {}).items():
            respellings.setdefault(name, {}).update(meant)
    notations = joint_summary(source.found.get("notations", {}) for source in table.sources)
    channels = table.sources[0].found.get("channels", {}) if table.sources else {}
    attributes = []
    metadata = table.schema.metadata
    gaps = table.ranges.missing.tolist()
    for (name, kind, _), missing in zip(table.attributes, gaps, strict=True):
        role = roles.by_name.get(name, "profile" if name in metadata.profiled else "unused")
        column = {
            "name": name,
            "kind": kind,
            "role": role,
            "missing": int(missing),
        }
        if role != "feature":
            column["reason"] = roles.reasons.get(name, "the model was trained without it")
        if name in channels:
            column["channel"] = channels[name]
        if name in metadata.cofactors:
            column["usual_cofactor"] = plain_number(metadata.cofactors[name])
        if name in roles.also_trained:
            column["trained"] = True
        # What a column that is left out holds, such as people's names, stays out of reports.
        if name in respellings and role in _IN_USE:
            column["respelt"] = dict(sorted(respellings[name].items()))
        if name in notations and kind == "numeric" and role in _IN_USE:
            column["notations"] = notations[name]
        attributes.append(column)
    data = {"files": describe_files(table), "rows": len(table), "attributes": attributes}
    if field := roles.field:
        data["field"] = field.as_dict() | {"has_areas": field.areas() is not None}
    return data


def describe_files(table: Table) -> list[dict[str, Any]]:
    return [
        {"path": source.path, "sha256": source.sha256}
        | {key: source.found[key] for key in _FILE_FACTS if source.found.get(key)}
        for source in table.sources
    ]


def options_part(options: Options) -> dict[str, Any]:
    return {"given": with_lists(options.given), "options": with_lists(options.as_dict())}


def figure(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def with_lists(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: list(value) if isinstance(value, tuple) else value for key, value in values.items()
    }
