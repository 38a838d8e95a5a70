"""The report on how a table was read."""

from __future__ import annotations

from typing import Any

import numpy as np

from competitive_cli.analysis.report import Report, describe_columns, report_head, with_lists
from competitive_cli.data.dataset import plain_number
from competitive_cli.data.dates import date_text
from competitive_cli.data.labels import similar_labels
from competitive_cli.data.roles import Roles
from competitive_cli.data.table import Table
from competitive_cli.options.reading import InspectOptions
from competitive_cli.support.limits import require_memory

_COMMONEST = 5
_BYTES_PER_SHOWN_CELL = 200


def inspection(table: Table, roles: Roles, options: InspectOptions) -> Report:
    data = describe_columns(table, roles)
    for file, source in zip(data["files"], table.sources, strict=True):
        file.update(rows=source.rows, **source.found)
        file.pop("channels", None)  # the columns have them
    for at, column in enumerate(data["attributes"]):
        column.update(_values(table, at))
    data["bag_of_words"] = roles.bag_of_words

    shown, width = min(options.head, len(table)), len(table.attributes)
    require_memory(_BYTES_PER_SHOWN_CELL * shown * width, "showing the rows", "lower --head")
    head = table.take(np.arange(shown))
    report = report_head("inspect") | {"given": with_lists(options.given)}
    report |= {"data": data, "head": head.rows()}
    if table.weighted:
        report["weights"] = [1.0] * shown if head.weights is None else head.weights.tolist()
    return report


def _values(table: Table, at: int) -> dict[str, Any]:
    """A column's range, or its commonest labels."""
    _, kind, labels = table.attributes[at]
    if kind == "nominal":
        counts = table.label_counts[at]
        order = np.argsort(-counts, kind="stable")[:_COMMONEST].tolist()
        commonest = {labels[code]: int(counts[code]) for code in order if counts[code]}
        found = {"labels": len(labels), "commonest": commonest}
        groups = similar_labels(labels)
        return found | {"alike": groups} if groups else found
    if kind == "text":
        codes, labels = table.head.coded(at)
        first = list(dict.fromkeys(codes[codes >= 0].tolist()))[:_COMMONEST]
        return {"examples": [labels[code] for code in first]}
    low, high = float(table.ranges.low[at]), float(table.ranges.high[at])
    if kind == "relational" or low > high:
        return {}
    plain = date_text if kind == "date" else plain_number
    return {"min": plain(low), "max": plain(high)}
