"""What a classifier has learned, as JSON and back."""

from __future__ import annotations

import math

import numpy as np

from competitive_cli.core.classifier.prediction import Calibration
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.distances import DISTANCES
from competitive_cli.data.roles import Roles
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.columns_document import Document
from competitive_cli.options.classifying import ClassifyOptions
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
    return document


def classifier_parts(
    fields: Fields, options: ClassifyOptions, roles: Roles, width: int
) -> tuple[Prototypes, Calibration]:
    prototypes = _prototypes(fields, options, roles, width)
    return prototypes, _calibration(fields, prototypes, roles)


def _prototypes(fields: Fields, options: ClassifyOptions, roles: Roles, width: int) -> Prototypes:
    weights = fields.matrix("weights", None, width)
    distance = DISTANCES[fields.word("distance", DISTANCES)]
    classes = fields.indices("classes", len(weights), len(roles.class_labels))
    fields.require((np.diff(classes) >= 0).all(), "classes", "in rising order")
    metric = None
    rank = options.rank or width
    shapes = {"grlvq": (width,), "gmlvq": (rank, width), "lgmlvq": (len(weights), rank, width)}
    if shape := shapes.get(options.algorithm):
        metric = fields.matrix("metric", math.prod(shape[:-1]), width).reshape(shape)
        fields.require(metric.any(), "metric", "other than zero")
    return Prototypes(weights, classes, distance, metric)


def _calibration(fields: Fields, prototypes: Prototypes, roles: Roles) -> Calibration:
    priors = fields.numbers("priors", len(roles.class_labels))
    agree = (np.sign(priors) == np.isin(np.arange(len(priors)), prototypes.classes)).all()
    fields.require(agree, "priors", "above 0 for each class that has a prototype, and else 0")
    sharpness = fields.number("sharpness")
    fields.require(sharpness > 0, "sharpness", "above 0")
    return Calibration(priors, sharpness)
