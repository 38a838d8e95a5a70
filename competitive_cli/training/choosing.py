"""What `classify` chooses by itself, from the shape of the training rows and never their scores."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from competitive_cli.arrays import Array
from competitive_cli.core.glvq import Settings
from competitive_cli.core.kohonen import Schedule
from competitive_cli.data.roles import Roles
from competitive_cli.data.scaling import count_columns, feature_columns
from competitive_cli.data.table import Table
from competitive_cli.options.classifying import (
    ALGORITHMS_TAKING,
    KOHONEN_RATES,
    WINDOW,
    ClassifyOptions,
)
from competitive_cli.training.prepare import is_bag, with_usual_encoding

T = dict(
    slope=5,
    pull=1,
    mstep=1,
    anchor=0,
    steps=30,
    per=1,
    power=0.4,
    wslope=20,
    wpull=0,
    wstep=10,
    wsteps=10,
    wanchor=0,
    full=128,
    rank=32,
)


class Shape(NamedTuple):
    class_rows: Array
    width: int  # encoded columns
    words: bool

    @property
    def rows(self) -> int:
        return int(self.class_rows.sum())


def has_words(table: Table, roles: Roles) -> bool:
    columns = feature_columns(table, roles)
    return any(table.attributes[at].kind == "text" for at in columns) or is_bag(table, roles)


def with_encoding(table: Table, roles: Roles, options: ClassifyOptions) -> ClassifyOptions:
    """`options` with its scale, distance and word options resolved."""
    columns = feature_columns(table, roles)
    texts = sum(table.attributes[at].kind == "text" for at in columns)
    bag = not texts and is_bag(table, roles)
    if bag and not options.scale:
        # A bag of fractions has been weighted already.
        highest = table.ranges.high[count_columns(table, columns)]
        weighting = options.weighting or ("tfidf" if (highest % 1 == 0).all() else None)
        options = replace(options, weighting=weighting, distance=options.distance or "cosine")
    scale = options.scale or ("none" if bag or texts == len(columns) else "zscore")
    return with_usual_encoding(table, roles, replace(options, scale=scale))


def with_algorithm(options: ClassifyOptions, shape: Shape) -> ClassifyOptions:
    """`options` with its algorithm resolved, and then all that the algorithm takes."""
    fitting = options.fitting_algorithms()
    usual = "grlvq" if shape.words or shape.width > T["full"] else "gmlvq"
    algorithm = usual if usual in fitting else fitting[0]
    options = replace(options, algorithm=algorithm, order=options.order or "shuffle")
    most = int(prototype_counts(options, shape).max())
    values = {
        "learning_rate": KOHONEN_RATES.get(algorithm),
        "window": WINDOW,
        "rank": shape.width if shape.width <= T["full"] else T["rank"],
        "regularization": T["wpull"] if shape.words else T["pull"],
    }
    values |= {key: value for key, value in options.given.items() if key in values}
    values["rank"] = min(values["rank"], shape.width)
    taken = {key: values[key] for key, names in ALGORITHMS_TAKING.items() if algorithm in names}
    return replace(
        options, prototypes=most, epochs=options.epochs or _epochs(options, shape), **taken
    )


def prototype_counts(options: ClassifyOptions, shape: Shape) -> Array:
    if "prototypes" in options.given:
        return np.minimum(shape.class_rows, options.given["prototypes"])
    if shape.words or options.algorithm == "lgmlvq" and not T.get("lp"):
        return np.ones(len(shape.class_rows), int)
    return np.clip(
        np.round(T["per"] * (shape.class_rows / 4) ** T["power"]).astype(int),
        1,
        np.minimum(shape.class_rows, T.get("most", 100)),
    )


def _epochs(options: ClassifyOptions, shape: Shape) -> int:
    if options.algorithm in KOHONEN_RATES:
        return 20
    return T["wsteps"] if shape.words else T["steps"]


def schedule(options: ClassifyOptions) -> Schedule:
    assert options.epochs and options.learning_rate
    shuffle = options.order == "shuffle"
    return Schedule(
        options.algorithm,
        options.epochs,
        options.learning_rate,
        shuffle,
        options.window or 0,
        T.get("eps", 0.2),
    )


def settings(options: ClassifyOptions, shape: Shape) -> Settings:
    assert options.epochs
    if shape.words:
        return Settings(
            options.epochs, T["wslope"], options.regularization or 0, T["wstep"], T["wanchor"]
        )
    return Settings(
        options.epochs,
        T["slope"],
        options.regularization or 0,
        T["mstep"] * math.sqrt(shape.width),
        T["anchor"],
    )
