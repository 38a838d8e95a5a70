"""What `classify` chooses by itself, from the shape of the training rows and never their scores.

docs/classifying.md gives the reasons for the numbers.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.core.classifier.glvq import Settings
from competitive_cli.core.classifier.kohonen import Schedule
from competitive_cli.core.classifier.prototypes import Labelled
from competitive_cli.core.random import RandomStream
from competitive_cli.data.roles import Roles
from competitive_cli.data.scaling import count_columns, feature_columns, is_bag
from competitive_cli.data.table import Table
from competitive_cli.options.classifying import (
    ALGORITHMS_TAKING,
    KOHONEN_RATES,
    WINDOW,
    ClassifyOptions,
)
from competitive_cli.support.arrays import Array
from competitive_cli.training.prepare import with_usual_encoding

_FOR_TABLES = Settings(steps=40, slope=6, pull=3)
_FOR_WORDS = Settings(steps=15, slope=8, pull=0.05)
# A class of n rows gets this times n ** 0.4 prototypes: fewer where each has a matrix too.
_PROTOTYPES, _LOCAL_PROTOTYPES, _GROWTH = 0.9, 0.3, 0.4
_MOST_PROTOTYPES = 30
_MOST_CLASS_ROWS = 20_000
# The multiplications of one epoch, up to which every prototype gets a matrix.
_MOST_LOCAL_WORK = 10**8
_MOST_GAPPY = 1 / 3
_WIDEST_FULL_RANK = 100
_LIMITED_RANK = 32
_KOHONEN_STEPS = 500  # for each prototype
_KOHONEN_EPOCHS = (10, 100)
_EPSILON = 0.2


class Shape(NamedTuple):
    class_rows: Array
    width: int  # encoded columns
    words: bool
    gappy: float = 0.0  # the share of the rows that lack a value

    @property
    def rows(self) -> int:
        return int(self.class_rows.sum())


def with_encoding(
    table: Table, roles: Roles, options: ClassifyOptions
) -> tuple[ClassifyOptions, bool]:
    """`options` with its scale, distance and word options resolved; and whether there are words."""
    columns = feature_columns(table, roles)
    texts = sum(table.attributes[at].kind == "text" for at in columns)
    bag = not texts and is_bag(table, roles)
    if bag and options.scale in (None, "auto", "none"):
        # A bag of fractions has been weighted already.
        highest = table.ranges.high[count_columns(table, columns)]
        weighting = options.weighting or ("tfidf" if (highest % 1 == 0).all() else None)
        options = replace(options, weighting=weighting, distance=options.distance or "cosine")
    scale = options.scale or "auto"
    if scale == "auto" and (bag or texts == len(columns)):
        scale = "none"
    return with_usual_encoding(table, roles, replace(options, scale=scale)), bool(texts or bag)


def with_algorithm(options: ClassifyOptions, shape: Shape) -> ClassifyOptions:
    """`options` with its algorithm resolved, and then all that the algorithm takes."""
    full_rank = shape.width if shape.width <= _WIDEST_FULL_RANK else _LIMITED_RANK
    rank = min(options.rank or full_rank, shape.width)
    fitting, usual = options.fitting_algorithms(), _usual_algorithm(options, shape, rank)
    algorithm = usual if usual in fitting else fitting[0]
    options = replace(options, algorithm=algorithm)
    counts = prototype_counts(options, shape)
    settings = _FOR_WORDS if shape.words else _FOR_TABLES
    epochs = settings.steps
    if algorithm in KOHONEN_RATES:
        epochs = int(np.clip(_KOHONEN_STEPS * counts.sum() // shape.rows, *_KOHONEN_EPOCHS))
    own: dict[str, Any] = {
        "learning_rate": options.learning_rate or KOHONEN_RATES.get(algorithm),
        "window": options.window or WINDOW,
        "rank": rank,
        "regularization": options.given.get("regularization", float(settings.pull)),
    }
    return replace(
        options,
        order=options.order or "shuffle",
        prototypes=int(counts.max()),
        epochs=options.epochs or epochs,
        **{key: own[key] for key, taking in ALGORITHMS_TAKING.items() if algorithm in taking},
    )


def _usual_algorithm(options: ClassifyOptions, shape: Shape, rank: int) -> str:
    """The richest metric that the rows can support, and that is quick to learn."""
    if shape.words or shape.width > max(_WIDEST_FULL_RANK, shape.rows):
        return "grlvq"
    # A picture of two axes, which is what a rank is asked for, needs one shared matrix.
    if rank < shape.width:
        return "gmlvq"
    # A row with gaps is mapped anew for each prototype, so a shared matrix would save little.
    if shape.gappy > _MOST_GAPPY:
        return "lgmlvq"
    local = prototype_counts(replace(options, algorithm="lgmlvq"), shape).sum()
    return "lgmlvq" if int(local) * shape.rows * rank**2 <= _MOST_LOCAL_WORK else "gmlvq"


def prototype_counts(options: ClassifyOptions, shape: Shape) -> Array:
    """For each class; never more than its rows."""
    if "prototypes" in options.given:
        return np.minimum(shape.class_rows, options.given["prototypes"])
    # With more columns than rows, a flat border already parts any two classes.
    if shape.words or shape.width > max(_WIDEST_FULL_RANK, shape.rows):
        return np.ones(len(shape.class_rows), int)
    factor = _LOCAL_PROTOTYPES if options.algorithm == "lgmlvq" else _PROTOTYPES
    return np.round(factor * shape.class_rows**_GROWTH).astype(int).clip(1, _MOST_PROTOTYPES)


def schedule(options: ClassifyOptions) -> Schedule:
    assert options.epochs and options.learning_rate
    given = (options.algorithm, options.epochs, options.learning_rate, options.order == "shuffle")
    return Schedule(*given, options.window or 0.0, _EPSILON)


def settings(options: ClassifyOptions, shape: Shape) -> Settings:
    assert options.epochs
    # Rows have length 1, so a column's deviation is about 1 over the root of the width.
    slope = (_FOR_WORDS if shape.words else _FOR_TABLES).slope
    return Settings(options.epochs, slope, options.regularization or 0.0, math.sqrt(shape.width))


def cost_rows(
    rows: Labelled, options: ClassifyOptions, shape: Shape, rng: RandomStream
) -> Labelled:
    """The rows that the cost is taken over, and what each counts for."""
    classes, masses = rows.classes, rows.masses
    if shape.words:
        # A class counts by the root of its size, or a rare topic is cheaper to give up than learn.
        masses = masses / np.sqrt(np.bincount(classes, masses))[classes]
    if "epochs" in options.given or shape.class_rows.max() <= _MOST_CLASS_ROWS:
        return rows._replace(masses=masses)
    members = np.split(np.argsort(classes, kind="stable"), np.cumsum(shape.class_rows)[:-1])
    kept = np.concatenate([own[rng.spread(len(own), _MOST_CLASS_ROWS)] for own in members])
    stands_for = np.maximum(1, shape.class_rows / _MOST_CLASS_ROWS)[classes]
    return Labelled(rows.values[kept], classes[kept], (masses * stands_for)[kept])
