"""Why a row is an outlier: the column that is furthest off, its value and the usual one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from competitive_cli.data.dataset import Attribute, Dataset, numbered, rounded_text
from competitive_cli.data.labels import label_numbers
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.support.arrays import Array, dense

_CELLS_AT_ONCE = 2**19
_VALUE_DIGITS, _USUAL_DIGITS = 7, 4


def outlier_reasons(
    model: Clusterer, block: Dataset, answers: Mapping[str, Array]
) -> tuple[Attribute, Array]:
    """The column `outlier_reason`, given the model's other `answers` for the block."""
    block = model.encoding.completed(block)
    outliers = np.flatnonzero(answers["outlier"] == 1)
    reasons = np.empty(len(outliers), object)
    clusters = answers["cluster"][outliers].astype(np.intp)
    step = max(1, _CELLS_AT_ONCE // model.encoding.width)
    for start in range(0, len(outliers), step):
        part = slice(start, start + step)
        for rows, texts in _reasons(model, block[outliers[part]], clusters[part]):
            reasons[part][rows] = texts
    cells = np.full(len(block), np.nan)
    labels, cells[outliers] = numbered(reasons.tolist())
    return Attribute("outlier_reason", "text", labels), cells


def _reasons(
    model: Clusterer, block: Dataset, clusters: Array
) -> Iterator[tuple[Array, list[str]]]:
    """For each feature, the rows in which it is the furthest off, and their reasons."""
    encoding = model.encoding
    columns = encoding.columns_in(block.attributes)
    values, centres = dense(encoding.encode(block)), model.codebook.centres[clusters]
    gaps = (
        _directions(values) - _directions(centres)
        if model.distance.is_angular
        else values - centres
    )
    furthest = _furthest_features(model, block, gaps)
    for at in np.unique(furthest).tolist():
        feature, rows = encoding.features[at], np.flatnonzero(furthest == at)
        span = slice(*encoding.starts[at : at + 2])
        usual = encoding.decode(centres[rows, span], span)
        if feature.vocabulary:
            words, excess = feature.vocabulary.words, gaps[rows, span]
            texts = [
                f"has {words[word]!r}, which is unusual" if most > 0 else "lacks the usual words"
                for word, most in zip(excess.argmax(axis=1), excess.max(axis=1), strict=True)
            ]
        elif feature.labels:
            commonest = feature.likeliest(usual)
            places = label_numbers(block[rows], columns[at], feature.labels)
            texts = [
                f"is {feature.labels[own]}, "
                + ("which varies" if own == other else f"usually {feature.labels[other]}")
                for own, other in zip(places.tolist(), commonest.tolist(), strict=True)
            ]
        else:
            cells = block.column(columns[at])[rows]
            found = _written(cells, "is ", _VALUE_DIGITS)
            texts = (found + _written(usual[:, 0], ", usually ", _USUAL_DIGITS)).tolist()
        yield rows, [f"{feature.name} {text}" for text in texts]


def _furthest_features(model: Clusterer, block: Dataset, gaps: Array) -> Array:
    """Each row's most extreme value or, if it has none, what adds most to its distance."""
    encoding = model.encoding
    present = np.flatnonzero(np.diff(encoding.starts))
    with np.errstate(over="ignore"):
        parts = np.add.reduceat(gaps**2, encoding.starts[present], axis=1)
    furthest = present[np.fmax(parts, -1).argmax(axis=1)]

    # These were clipped, so their gaps say little.
    rows, features, cells = encoding.far_cells(block)
    if len(rows):
        low, high = np.array([each.limits or (0, 0) for each in encoding.features])[features].T
        with np.errstate(all="ignore"):
            beyond = np.maximum(low - cells, cells - high) / (high - low)
        beyond, most = np.fmax(beyond, -np.inf), np.full(len(block), -np.inf)
        np.maximum.at(most, rows, beyond)
        # Of equals, the first.
        furthest[rows] = len(encoding.features)
        worst = beyond == most[rows]
        np.minimum.at(furthest, rows[worst], features[worst].astype(furthest.dtype))
    return furthest


def _directions(rows: Array) -> Array:
    lengths = np.sqrt(np.nansum(rows**2, axis=1, keepdims=True))
    return rows / np.where(lengths > 0, lengths, 1)


def _written(numbers: Array, lead: str, digits: int) -> Array:
    """Each different number is written once, since in a broken batch every row is an outlier."""
    distinct, places = np.unique(numbers, return_inverse=True)
    return np.array([lead + rounded_text(each, digits) for each in distinct.tolist()], object)[
        places
    ]
