"""The options of `classify`, resolved by the shape of the training rows and never their scores.

docs/classifying.md gives the reasons for the numbers.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.core.classifier.glvq import GlvqParameters
from competitive_cli.core.classifier.kohonen import KohonenParameters
from competitive_cli.options.classifying import (
    ALGORITHMS_TAKING,
    KOHONEN_RATES,
    WINDOW,
    ClassifyOptions,
)
from competitive_cli.support.arrays import Array

_FOR_TABLES = GlvqParameters(epochs=40, slope=6, regularization=3.0)
_FOR_WORDS = GlvqParameters(epochs=15, slope=8, regularization=0.05)

# A class of n rows gets this times n ** 0.4 prototypes: fewer where each has a matrix too.
_PROTOTYPES, _LOCAL_PROTOTYPES, _GROWTH = 0.9, 0.3, 0.4
_MOST_PROTOTYPES = 30
_MOST_CLASS_ROWS = 20_000
# The multiplications of one epoch, up to which every prototype gets a matrix.
_MOST_LOCAL_WORK = 10**8
_MOST_INCOMPLETE = 1 / 3
_WIDEST_FULL_RANK = 100
_LIMITED_RANK = 32
_KOHONEN_STEPS = 500  # for each prototype
_KOHONEN_EPOCHS = (10, 100)
_EPSILON = 0.2


class Shape(NamedTuple):
    """The facts about the training rows that settle the defaults."""

    class_rows: Array
    width: int  # encoded columns
    has_words: bool
    incomplete: float = 0.0  # the share of the rows that lack a value

    @property
    def rows(self) -> int:
        return int(self.class_rows.sum())

    @property
    def is_wide(self) -> bool:
        """With more columns than rows, a flat border already parts any two classes."""
        return self.has_words or self.width > max(_WIDEST_FULL_RANK, self.rows)


class ClassifierParameters(NamedTuple):
    algorithm: str
    order: str
    counts: Array  # of each class's prototypes
    rank: int  # of a learned matrix
    rule: KohonenParameters | GlvqParameters
    # Whether a class counts by the root of its size. A rare topic is otherwise cheaper to give up.
    balances_classes: bool
    most_class_rows: int  # of a larger class, the GLVQ cost is taken over a sample

    def recorded_in(self, options: ClassifyOptions) -> ClassifyOptions:
        """`options` with these values, but for those that the algorithm does not take."""
        unused: dict[str, Any] = {
            key: None for key, taking in ALGORITHMS_TAKING.items() if self.algorithm not in taking
        }
        resolved = options.resolved_by(self).resolved_by(self.rule)
        return replace(resolved, prototypes=int(self.counts.max()), **unused)


def resolve_classifier(options: ClassifyOptions, shape: Shape) -> ClassifierParameters:
    full_rank = shape.width if shape.width <= _WIDEST_FULL_RANK else _LIMITED_RANK
    rank = min(options.rank or full_rank, shape.width)
    fitting, preferred = options.fitting_algorithms(), _default_algorithm(options, shape, rank)
    algorithm = preferred if preferred in fitting else fitting[0]
    counts = _prototype_counts(options, algorithm, shape)
    order = options.order or "shuffle"

    rule: KohonenParameters | GlvqParameters
    if algorithm in KOHONEN_RATES:
        epochs = int(np.clip(_KOHONEN_STEPS * counts.sum() // shape.rows, *_KOHONEN_EPOCHS))
        rate, window = options.learning_rate or KOHONEN_RATES[algorithm], options.window or WINDOW
        rule = KohonenParameters(algorithm, options.epochs or epochs, rate, order, window, _EPSILON)
    else:
        default = _FOR_WORDS if shape.has_words else _FOR_TABLES
        rule = default._replace(
            epochs=options.epochs or default.epochs,
            regularization=options.given.get("regularization", default.regularization),
            # Rows have length 1, so a column's deviation is about 1 over the root of the width.
            metric_step=math.sqrt(shape.width),
        )
    most_rows = shape.rows if options.epochs else _MOST_CLASS_ROWS
    return ClassifierParameters(algorithm, order, counts, rank, rule, shape.has_words, most_rows)


def _default_algorithm(options: ClassifyOptions, shape: Shape, rank: int) -> str:
    """The richest metric that the rows can support, and that is quick to learn."""
    if shape.is_wide:
        return "grlvq"
    # A picture of two axes, which is what a rank is asked for, needs one shared matrix.
    if rank < shape.width:
        return "gmlvq"
    # An incomplete row is mapped anew for each prototype, so a shared matrix would save little.
    if shape.incomplete > _MOST_INCOMPLETE:
        return "lgmlvq"
    matrices = int(_prototype_counts(options, "lgmlvq", shape).sum())
    return "lgmlvq" if matrices * shape.rows * rank**2 <= _MOST_LOCAL_WORK else "gmlvq"


def _prototype_counts(options: ClassifyOptions, algorithm: str, shape: Shape) -> Array:
    """For each class; never more than its rows."""
    if options.prototypes:
        return np.minimum(shape.class_rows, options.prototypes)
    if shape.is_wide:
        return np.ones(len(shape.class_rows), int)
    factor = _LOCAL_PROTOTYPES if algorithm == "lgmlvq" else _PROTOTYPES
    return np.round(factor * shape.class_rows**_GROWTH).astype(int).clip(1, _MOST_PROTOTYPES)
