"""What the page's map needs, as plain values of a bounded size."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from competitive_cli.analysis.clustering import cluster_report
from competitive_cli.analysis.planes import Plane, by_variation, planes_of
from competitive_cli.analysis.report import Report, figure
from competitive_cli.analysis.units import Nearest, UnitCounts, count_units, umatrix
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.data.columns import find_column
from competitive_cli.data.dataset import plain_number
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.render import colours, tiling
from competitive_cli.render.text import shortened
from competitive_cli.support.arrays import Array

MOST_UNITS = 40_000
JSON_STYLE: dict[str, Any] = {"ensure_ascii": False, "separators": (",", ":")}
_PLANE_BYTES = 1_600_000
_ROW_BYTES = 1_200_000
_MOST_PLANES = 500
_MOST_ROW_COLUMNS = 60
_MOST_CLASSES_PER_UNIT = 5
_MOST_LETTERS = 160
_MOST_CELL_LETTERS = 280


def explorer_data(report: Report, model: Model, table: Table, examples: int) -> dict[str, Any]:
    counts, labels = count_units(model, table, examples)
    planes = planes_of(model)
    order = by_variation(model, planes)
    shown = _fitting(order[:_MOST_PLANES], lambda at: _plane(model, planes[at]), _PLANE_BYTES)
    categories = [
        len(labels),
        len(model.codebook.centres if isinstance(model, Clusterer) else model.weights),
        *(len(plane.labels) for plane in planes),
    ]
    data = {
        "isMap": model.lattice is not None,
        "noun": model.unit_noun,
        "ramps": colours.RAMPS,
        "colours": colours.category_colours(min(max(categories), 32)),
        "shape": _shape(model),
        "hits": counts.hits.tolist(),
        "planes": shown,
        "allPlanes": len(planes),
    }
    if examples:
        data["nearest"] = _nearest(model, table, counts.nearest, [planes[at] for at in order])
    if model.lattice and model.lattice.units > 1:
        data["umatrix"] = _rounded(umatrix(model.weights, model.lattice, model.space))
    if counts.classes.any():
        data["classes"] = _classes(model, counts, labels)
    if isinstance(model, Clusterer):
        if model.codebook.merged:
            data["clusters"] = model.codebook.merged.clusters.tolist()
        # A sweep's report does not describe its best model.
        clusters = report.get("clusters") or cluster_report(model, table)["clusters"]
        data["descriptions"] = [shortened(one["description"], _MOST_LETTERS) for one in clusters]
    elif isinstance(model, Classifier):
        data["owners"] = [shortened(label, _MOST_LETTERS) for label in model.prototype_labels]
        data["descriptions"] = [f"Stands for the class {label}" for label in data["owners"]]
    return data


def _shape(model: Model) -> dict[str, Any]:
    units = len(model.weights)
    width = math.ceil(math.sqrt(units))
    lattice = model.lattice or Lattice(width, math.ceil(units / width))
    shape = {
        "width": lattice.width,
        "toroidal": lattice.toroidal,
        "centres": lattice.positions()[:units].round(3).tolist(),
        "outline": tiling.outline(lattice).round(4).tolist(),
        "extent": np.round(tiling.extent(lattice), 3).tolist(),
    }
    if isinstance(model, Clusterer) and (merged := model.codebook.merged):
        shape["borders"] = tiling.borders(lattice, merged.clusters).round(3).tolist()
        shape["labelled"] = tiling.label_units(lattice, merged.clusters)
    return shape


def _fitting(keys: Sequence[Any], make: Callable[[Any], Any], room: int) -> list[Any]:
    """What `make` gives for as many of the first keys as fit in `room` bytes, sorted by key."""
    made = {}
    for key in keys:
        item = make(key)
        room -= len(htmlsafe_json_dumps(item, **JSON_STYLE).encode("utf-8", "replace"))
        if room < 0:
            break
        made[key] = item
    return [made[key] for key in sorted(made)]


def _rounded(values: Array) -> list[Any]:
    """With the digits that tell the values apart, however far they are from zero."""
    half_range = values.max(initial=-np.inf) / 2 - values.min(initial=np.inf) / 2
    size = half_range if half_range > 0 else np.abs(values).max(initial=0)
    decimals = 3 - math.floor(math.log10(size or 1))
    return [plain_number(round(value, decimals)) for value in values.tolist()]


def _plane(model: Model, plane: Plane) -> dict[str, Any]:
    values = plane.values(model)
    data: dict[str, Any] = {"name": shortened(plane.name, _MOST_LETTERS), "kind": plane.kind}
    if plane.kind == "labels":
        data["labels"] = [shortened(label, _MOST_LETTERS) for label in plane.labels]
        data["codes"] = values.argmax(axis=1).tolist()
    if plane.kind in ("labels", "share"):
        return data | {"values": np.rint(100 * values.max(axis=1).clip(0, 1)).astype(int).tolist()}
    if plane.transform(model) is not None:
        short = [plain_number(float(f"{value:.4g}")) for value in values[:, 0].tolist()]
        return data | {"values": short, "levels": _rounded(plane.levels(model)[:, 0])}
    return data | {"values": _rounded(values[:, 0])}


def _classes(model: Model, counts: UnitCounts, labels: Sequence[str]) -> dict[str, Any]:
    """Each unit's commonest classes, as pairs of a class and its share in percent."""
    commonest = np.argsort(-counts.classes, axis=1, kind="stable")[:, :_MOST_CLASSES_PER_UNIT]
    weights = np.take_along_axis(counts.classes, commonest, 1)
    shares = 100 * weights / np.where(weights[:, 0] > 0, counts.classes.sum(axis=1), 1)[:, None]
    return {
        "name": shortened(model.roles.class_name or "", _MOST_LETTERS),
        "labels": [shortened(label, _MOST_LETTERS) for label in labels],
        "shares": [
            [[code, plain_number(round(share, 1))] for code, share in pairs if share]
            for pairs in map(zip, commonest.tolist(), shares.tolist())
        ],
    }


def _nearest(model: Model, table: Table, nearest: Nearest, planes: list[Plane]) -> dict[str, Any]:
    """The rows nearest each unit. Columns that training left out stay out of the page, and so
    do those that were only guessed to be ids, which are often people's names or addresses."""
    in_file = np.sort(nearest.rows)
    rows = table.take(in_file)[np.searchsorted(in_file, nearest.rows)]
    encoding, roles = model.encoding, model.roles
    features = np.searchsorted(encoding.starts, [plane.first for plane in planes], "right") - 1
    trained = list(roles.by_name)
    ids = {trained[find_column(trained, column, "--id")] for column in model.options.id}
    names = [name for name in trained if name in ids] + roles.named("class")
    names += [encoding.features[at].name for at in dict.fromkeys(features.tolist())]
    places = {name: at for at, name in enumerate(rows.names)}
    # By this key, the features come after the id and the class.
    columns = [(roles.by_name[name] == "feature", places[name]) for name in names if name in places]

    def column(key: tuple[bool, int]) -> dict[str, Any]:
        name, kind, _ = rows.attributes[key[1]]
        cells = list(map(_cell, rows.cells(key[1])))
        return {"name": shortened(name, _MOST_LETTERS), "words": kind != "numeric", "cells": cells}

    return {
        "most": nearest.most,
        "starts": np.searchsorted(nearest.units, range(len(model.weights) + 1)).tolist(),
        "numbers": (nearest.rows + 1).tolist(),
        "distances": [figure(float(f"{distance:.3g}")) for distance in nearest.distances],
        "columns": _fitting(columns[:_MOST_ROW_COLUMNS], column, _ROW_BYTES),
        "allColumns": len(columns),
    }


def _cell(value: str | float | None) -> str | float | None:
    if isinstance(value, str):
        return shortened(" ".join(value.split()), _MOST_CELL_LETTERS)
    if isinstance(value, float):
        if not math.isfinite(value):
            return str(value)
        return round(value, max(4, 3 - math.floor(math.log10(abs(value)))))
    return value
