"""What the page's map needs, as plain values of a bounded size."""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from competitive_cli.analysis.clustering import cluster_report
from competitive_cli.analysis.planes import Plane, as_rate, by_variation, planes_of, profile_planes
from competitive_cli.analysis.report import Report, figure
from competitive_cli.analysis.units import Nearest, UnitCounts, count_units, umatrix
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.data.dataset import plain_number
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.model.conform import given_ids
from competitive_cli.render import colours, tiling
from competitive_cli.render.page.planes import (
    PagePlane,
    add_label_shares,
    attribute_plane,
    label_plane,
    rounded,
)
from competitive_cli.render.page.sizes import fitting, short_name
from competitive_cli.render.text import shortened
from competitive_cli.support.arrays import Array

MOST_UNITS = 40_000
# More tiles than this are too small for a title and a value.
_MOST_TITLED_TILES = 100
_PLANE_BYTES = 1_600_000
_ROW_BYTES = 1_200_000
_MOST_PLANES = 500
_MOST_ROW_COLUMNS = 60
_MOST_CLASSES_PER_UNIT = 5
_MOST_CELL_LETTERS = 280


def explorer_data(report: Report, model: Model, table: Table, examples: int) -> dict[str, Any]:
    counts, labels = count_units(model, table, examples)
    planes = planes_of(model)
    order = by_variation(model, planes)
    profiles = profile_planes(model, table) if isinstance(model, Clusterer) else {}
    # A class with labels has a layer of its own, so only its rate is added.
    rates = [plane for each in profiles.values() for plane in as_rate(each)]
    leading = [plane for plane in rates if not (labels and plane.name == model.roles.class_name)]
    candidates = [*leading, *planes]
    fitted = fitting(
        [*range(len(leading)), *(len(leading) + at for at in order[:_MOST_PLANES])],
        lambda at: attribute_plane(model, candidates[at]),
        _PLANE_BYTES,
        attrgetter("fields"),
    )
    shown: list[PagePlane] = list(fitted.values())
    counts_training_rows = _counts_training_rows(report, model, counts)
    row_noun = "training row" if counts_training_rows else "row"
    categories = [
        len(labels),
        len(model.codebook.centres if isinstance(model, Clusterer) else model.weights),
        *(len(plane.labels) for plane in leading + planes),
    ]
    data = {
        "isMap": model.lattice is not None,
        "hasTitles": model.lattice is None and len(model.weights) <= _MOST_TITLED_TILES,
        "noun": model.unit_noun,
        "rowNoun": row_noun,
        "countsTrainingRows": counts_training_rows,
        "ramps": colours.RAMPS,
        "colours": colours.category_colours(min(max(categories), 32)),
        "shape": _shape(model),
        "hits": counts.hits.tolist(),
        "planes": [plane.fields for plane in shown],
        "allPlanes": len(leading) + len(planes),
    }
    if examples:
        data["nearest"] = _nearest(model, table, counts.nearest, [planes[at] for at in order])
    if model.lattice and model.lattice.units > 1:
        data["umatrix"] = rounded(umatrix(model.weights, model.lattice, model.space))
    if counts.classes.any():
        totals = counts.classes.sum(axis=1, keepdims=True)
        shares = counts.classes / np.where(totals > 0, totals, np.nan)
        classes = _class_plane(model, shares, labels, row_noun)
        data |= {"classes": classes.fields, "commonestClasses": _commonest_classes(shares)}
        shown.insert(0, classes)
    add_label_shares(shown)
    if isinstance(model, Clusterer):
        if model.codebook.merged:
            data["clusters"] = model.codebook.merged.clusters.tolist()
        # A sweep's report does not describe its best model.
        clusters = report.get("clusters") or cluster_report(model, table)["clusters"]
        data["descriptions"] = [
            shortened(one["description"], _MOST_CELL_LETTERS) for one in clusters
        ]
        if model.names:
            data["clusterNames"] = list(model.names)
    elif isinstance(model, Classifier):
        data["prototypeClasses"] = names = list(map(short_name, model.prototype_labels))
        data["descriptions"] = [f"Stands for the class {name}" for name in names]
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


def _counts_training_rows(report: Report, model: Model, counts: UnitCounts) -> bool:
    """Whether a classifier's tiles count the rows that it learned from, and so flatter it.

    A report on a saved model has either no classes or an evaluation on its own rows.
    """
    on_given_rows = (report.get("evaluation") or {}).get("method") == "data"
    return isinstance(model, Classifier) and bool(counts.classes.any()) and not on_given_rows


def _class_plane(model: Model, shares: Array, labels: Sequence[str], row_noun: str) -> PagePlane:
    rows = f"the {row_noun}s won"
    name = model.roles.class_name or ""
    return label_plane(name, f"the commonest among {rows}", f"its share of {rows}", labels, shares)


def _commonest_classes(shares: Array) -> list[Any]:
    """For each unit, pairs of a class and its share in percent."""
    commonest = np.argsort(-shares, axis=1, kind="stable")[:, :_MOST_CLASSES_PER_UNIT]
    percents = 100 * np.take_along_axis(shares, commonest, 1)
    return [
        [[code, plain_number(round(share, 1))] for code, share in pairs if share > 0]
        for pairs in map(zip, commonest.tolist(), percents.tolist())
    ]


def _nearest(model: Model, table: Table, nearest: Nearest, planes: list[Plane]) -> dict[str, Any]:
    """The rows nearest each unit. Columns that training left out stay out of the page, and so
    do those that were only guessed to be ids, which are often people's names or addresses."""
    in_file = np.sort(nearest.rows)
    rows = table.take(in_file)[np.searchsorted(in_file, nearest.rows)]
    encoding, roles = model.encoding, model.roles
    features = np.searchsorted(encoding.starts, [plane.first for plane in planes], "right") - 1
    trained = list(roles.by_name)
    ids = given_ids(model.options, roles)
    names = [name for name in trained if name in ids] + roles.named("class")
    names += [encoding.features[at].name for at in dict.fromkeys(features.tolist())]
    names = list(dict.fromkeys(names))
    places = {name: at for at, name in enumerate(rows.names)}
    # By this key, the features come after the id and the class.
    columns = [(roles.by_name[name] == "feature", places[name]) for name in names if name in places]

    def column(key: tuple[bool, int]) -> dict[str, Any]:
        name, kind, _ = rows.attributes[key[1]]
        cells = list(map(_cell, rows.cells(key[1])))
        return {"name": short_name(name), "words": kind != "numeric", "cells": cells}

    return {
        "most": nearest.most,
        "starts": np.searchsorted(nearest.units, range(len(model.weights) + 1)).tolist(),
        "numbers": (nearest.rows + 1).tolist(),
        "distances": [figure(float(f"{distance:.3g}")) for distance in nearest.distances],
        "columns": list(fitting(columns[:_MOST_ROW_COLUMNS], column, _ROW_BYTES).values()),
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
