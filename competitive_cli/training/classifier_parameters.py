"""The options of `classify`: what the user set, and the candidates for what they left open.

docs/classifiers.md gives the reasons for the numbers.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.core.classifier.kohonen import KohonenParameters
from competitive_cli.core.classifier.path import Candidates, Stage
from competitive_cli.options.classifying import (
    ALGORITHMS_TAKING,
    KOHONEN_RATES,
    WINDOW,
    ClassifyOptions,
)
from competitive_cli.support.arrays import Array


class _Defaults(NamedTuple):
    penalties: Sequence[float]
    sizes: Sequence[float]  # a class of n rows gets these times n ** 0.4 prototypes, or else one
    first_epochs: int = 15
    epochs: int = 10
    first_for_more: int = 2


_FOR_CELVQ = _Defaults((3, 1, 0.3, 0.1, 0.03, 0.01), (0, 0.4, 1.2))
_FOR_GLVQ = _Defaults((30, 10, 3, 3, 1), (0, 0.9))
_FOR_LOCAL_MATRICES = _FOR_GLVQ._replace(sizes=(0, 0.3))
_FOR_WORDS = _Defaults((), (0,), 30)
_FOR_KOHONEN = _Defaults((0,), (0.9,))

_GROWTH = 0.4
_MOST_PROTOTYPES = 30
_MOST_CLASS_ROWS = 20_000
_WIDEST_FULL_RANK = 100
_LIMITED_RANK = 32
# celvq treats a row as dense, so beyond this width a sparse table is learned as words are.
_WIDEST_SPARSE = 2000
_SLOPE = 6
# For words the slope is this times the root of the rows, within these bounds.
_WORD_SLOPE, _WORD_SLOPES = 0.5, (2, 20)
_FEW_TEXTS = 200
_KOHONEN_STEPS = 500  # for each prototype
_KOHONEN_EPOCHS = (10, 100)
_EPSILON = 0.2


class Shape(NamedTuple):
    """The facts about the training rows that settle which candidates are worth trying."""

    class_rows: Array
    width: int  # encoded columns
    has_words: bool
    is_sparse: bool = False
    is_euclidean: bool = True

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
    candidates: Candidates
    rank: int  # of a learned matrix; 0 if the metric is none
    slope: float  # of the GLVQ cost
    rule: KohonenParameters | None
    # For words, a class counts by the root of its size. A rare topic is otherwise given up.
    has_words: bool
    most_class_rows: int  # of a larger class, a sample is learned from

    def recorded_in(self, options: ClassifyOptions, stages: Sequence[Stage]) -> ClassifyOptions:
        """`options` with these values, but for those that the algorithm does not take."""
        options = options.resolved_by(self)
        chosen: dict[str, Any] = {
            "prototypes": int(stages[-1].counts.max()),
            "regularization": float(stages[-1].regularization),
            "epochs": sum(stage.epochs for stage in stages),
        }
        chosen |= {
            key: None for key, taking in ALGORITHMS_TAKING.items() if self.algorithm not in taking
        }
        return replace(options.resolved_by(self.rule) if self.rule else options, **chosen)


def resolve_classifier(options: ClassifyOptions, shape: Shape) -> ClassifierParameters:
    fitting, preferred = options.fitting_algorithms(), _default_algorithm(shape)
    algorithm = preferred if preferred in fitting else fitting[0]
    rank = 0
    if algorithm in ALGORITHMS_TAKING["rank"] or algorithm == "celvq":
        beyond_full = 0 if algorithm == "celvq" else _LIMITED_RANK
        full_rank = shape.width if shape.width <= _WIDEST_FULL_RANK else beyond_full
        rank = min(options.rank or full_rank, shape.width)
    candidates, order = _candidates(options, algorithm, shape), options.order or "shuffle"

    rule, most_rows = None, shape.rows if options.epochs else _MOST_CLASS_ROWS
    if algorithm in KOHONEN_RATES:
        steps = _KOHONEN_STEPS * candidates.sizes[0].sum()
        epochs = options.epochs or int(np.clip(steps // shape.rows, *_KOHONEN_EPOCHS))
        rate, window = options.learning_rate or KOHONEN_RATES[algorithm], options.window or WINDOW
        rule = KohonenParameters(algorithm, epochs, rate, order, window, _EPSILON)
        candidates, most_rows = candidates._replace(first_epochs=epochs), shape.rows
    word_slope = float(np.clip(_WORD_SLOPE * math.sqrt(shape.rows), *_WORD_SLOPES))
    slope = word_slope if shape.has_words else _SLOPE
    return ClassifierParameters(
        algorithm, order, candidates, rank, slope, rule, shape.has_words, most_rows
    )


def _default_algorithm(shape: Shape) -> str:
    if shape.has_words or (shape.is_sparse and shape.width > _WIDEST_SPARSE):
        return "grlvq"
    if shape.is_euclidean:
        return "celvq"
    return "grlvq" if shape.is_wide else "gmlvq"


def _candidates(options: ClassifyOptions, algorithm: str, shape: Shape) -> Candidates:
    defaults = {"celvq": _FOR_CELVQ, "lgmlvq": _FOR_LOCAL_MATRICES}.get(algorithm, _FOR_GLVQ)
    if algorithm in KOHONEN_RATES:
        defaults = _FOR_KOHONEN
    elif shape.has_words and algorithm != "celvq":
        defaults = _FOR_WORDS._replace(penalties=(0.05 if shape.rows < _FEW_TEXTS else 0.01,))
    penalties, factors, *schedule = defaults
    if options.regularization is not None:
        # The stages remain, as places to stop.
        penalties = [options.regularization] * len(penalties)
    if options.prototypes:
        return Candidates([np.minimum(shape.class_rows, options.prototypes)], penalties, *schedule)
    sizes = {}
    for factor in (0,) if shape.is_wide else factors:
        counts = np.round(factor * shape.class_rows**_GROWTH).astype(int).clip(1, _MOST_PROTOTYPES)
        sizes[counts.sum()] = counts
    return Candidates(list(sizes.values()), penalties, *schedule)
