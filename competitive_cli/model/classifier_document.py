"""What a classifier has learned, as JSON and back."""

from __future__ import annotations

import math

import numpy as np

from competitive_cli.core.classifier.prediction import Calibration
from competitive_cli.core.classifier.prototypes import Prototypes, Stretches
from competitive_cli.core.distances import DISTANCES
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
from competitive_cli.model.classifier import Classifier, attribute_starts
from competitive_cli.model.columns_document import Document
from competitive_cli.options.classifying import ClassifyOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.json_fields import Fields, matrix_rows


def classifier_document(model: Classifier) -> Document:
    """The fields of `codebook` that only a classifier has."""
    document: Document = {
        "classes": model.prototypes.classes.tolist(),
        "priors": model.calibration.priors.tolist(),
        "sharpness": model.calibration.sharpness,
    }
    if model.metric is not None:
        document["metric"] = matrix_rows(model.metric.reshape(-1, model.encoding.width))
    if stretches := model.prototypes.stretches:
        document["stretches"] = matrix_rows(stretches.factors)
        document |= {"floors": stretches.floors.tolist(), "means": stretches.means.tolist()}
        document["ends"] = matrix_rows(stretches.ends)
    if model.calibration.factors is not None:
        document["class_factors"] = model.calibration.factors.tolist()
    if model.importances is not None:
        document["importances"] = model.importances.tolist()
    if model.extent:
        lows, highs = map(list, zip(*model.extent.values(), strict=True))
        document["extent"] = {"names": list(model.extent), "lows": lows, "highs": highs}
    return document


def classifier_parts(
    fields: Fields, options: ClassifyOptions, roles: Roles, encoding: Encoding
) -> tuple[Prototypes, Calibration, Array | None, dict[str, tuple[float, float]]]:
    prototypes = _prototypes(fields, options, roles, encoding.width)
    importances = None
    if fields.has("importances"):
        importances = fields.numbers("importances", len(attribute_starts(encoding)) - 1)
        fields.require((importances >= 0).all(), "importances", "0 or more")
    extent = _extent(fields.object("extent")) if fields.has("extent") else {}
    return prototypes, _calibration(fields, prototypes, roles), importances, extent


def _extent(fields: Fields) -> dict[str, tuple[float, float]]:
    names = fields.labels("names")
    ends = (fields.numbers(key, len(names)).tolist() for key in ("lows", "highs"))
    return dict(zip(names, zip(*ends, strict=True), strict=True))


def _prototypes(fields: Fields, options: ClassifyOptions, roles: Roles, width: int) -> Prototypes:
    weights = fields.matrix("weights", None, width)
    distance = DISTANCES[fields.word("distance", DISTANCES)]
    classes = fields.indices("classes", len(weights), len(roles.class_labels))
    fields.require((np.diff(classes) >= 0).all(), "classes", "in rising order")
    metric = None
    rank = options.rank or width
    shapes = {"grlvq": (width,), "gmlvq": (rank, width), "lgmlvq": (len(weights), rank, width)}
    stretches = None
    if options.algorithm == "celvq":
        is_diagonal = len(fields.matrix("metric", None, width)) == 1
        shapes["celvq"] = (width,) if is_diagonal else (width, width)
        stretches = Stretches(
            fields.matrix("stretches", len(weights), width),
            fields.numbers("floors", len(weights)),
            fields.numbers("means", width),
            fields.matrix("ends", 2, width),
        )
        fields.require((stretches.floors >= 0).all(), "floors", "0 or more")
    if shape := shapes.get(options.algorithm):
        metric = fields.matrix("metric", math.prod(shape[:-1]), width).reshape(shape)
        fields.require(metric.any(), "metric", "other than zero")
    return Prototypes(weights, classes, distance, metric, stretches)


def _calibration(fields: Fields, prototypes: Prototypes, roles: Roles) -> Calibration:
    priors = fields.numbers("priors", len(roles.class_labels))
    agree = (np.sign(priors) == np.isin(np.arange(len(priors)), prototypes.classes)).all()
    fields.require(agree, "priors", "above 0 for each class that has a prototype, and else 0")
    sharpness = fields.number("sharpness")
    fields.require(sharpness > 0, "sharpness", "above 0")
    factors = fields.numbers("class_factors", len(priors)) if fields.has("class_factors") else None
    fields.require(factors is None or (factors > 0).all(), "class_factors", "above 0")
    return Calibration(priors, sharpness, factors)
