"""Choosing the encoding of a table: scales, labels, vocabularies, and dense or sparse."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli.core.distances import DISTANCES, Distance
from competitive_cli.data.adjustments import fit_transforms, transformed_table, with_weight
from competitive_cli.data.auto_scale import auto_scaled
from competitive_cli.data.encoding import Encoding, Feature
from competitive_cli.data.roles import Roles
from competitive_cli.data.table import Table
from competitive_cli.data.text import Tokeniser, fit_vocabulary, inverse_frequencies
from competitive_cli.data.transforms import Transform, transformed
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

# Sparse rows are searched faster below about this share of stored values. The data decides,
# not the file's format, so that the same numbers give the same result however they were saved.
_MOST_SPARSE_FILL = 0.15
_FEWEST_SPARSE_COLUMNS = 64
# Outside these sizes, squared distances leave the range of a float64.
_LARGEST_UNSCALED = 1e140
_SMALLEST_UNSCALED = 1e-100
# Beyond this half range, the distance from a mean to a value can overflow.
_WIDEST_FOR_ZSCORES = 8e307
_FEWEST_UNNAMED_WORDS = 100
_MOST_UNNAMED_FILL = 0.1


class EncodingParameters(NamedTuple):
    scale: str
    distance: str
    supervised: bool
    # Each is empty where there are no words for it to work on.
    stemmer: str = ""
    stop_words: str = ""
    weighting: str = ""
    # By the table's column, what --weight and --transform give it.
    column_weights: Mapping[int, float] = {}
    column_transforms: Mapping[int, str] = {}


def feature_columns(table: Table, roles: Roles) -> list[int]:
    if not len(table):
        raise InputError("there are no rows to learn from", table.name)
    table.require_usable_weights()
    columns = [at for at, name in enumerate(roles.by_name) if roles.is_trained(name)]
    if len(columns) == len(roles.also_trained):
        # Those that --use passed over come last, since they are no surprise.
        left_out = sorted(roles.reasons.items(), key=lambda pair: "--use" in pair[1])
        reasons = "; ".join(f"{name}: {why}" for name, why in left_out[:3])
        raise InputError(
            f"no column is left to learn from ({reasons}); see --class, --nominal and --text",
            table.name,
        )
    return columns


def fit_encoding(
    table: Table, roles: Roles, parameters: EncodingParameters
) -> tuple[Encoding, float]:
    """The encoding, and the share of its values that are stored."""
    columns = feature_columns(table, roles)
    auto, supervised = parameters.scale == "auto", parameters.supervised
    distance, weighting = DISTANCES[parameters.distance], parameters.weighting
    plain_scale = ("zscore" if supervised else "range") if auto else parameters.scale
    asked = parameters.column_transforms
    _require_finite(table, columns)
    transforms = fit_transforms(table, asked)
    offsets, spreads = _scales(table, transforms, columns, plain_scale)
    nonzero = (table.ranges.nonzero[columns] / len(table)).tolist()
    words = _word_spreads(table, columns, weighting)
    features = []
    stored = 0.0
    for at, column in enumerate(columns):
        name, kind, labels = table.attributes[column]
        if column in words:
            feature = Feature(name, kind, 0.0, words[column], tuple(labels), None, weighting)
            fill = nonzero[at]
        elif kind == "numeric":
            feature, fill = Feature(name, kind, offsets[at], spreads[at]), nonzero[at]
            if column in asked:
                name = asked[column].partition(":")[0]
                feature = feature._replace(transform=transforms.get(column), asked=name)
        elif kind == "nominal":
            shares = table.label_counts[column] / len(table)
            feature, fill = _nominal(name, labels, shares, distance)
        else:
            tokeniser = Tokeniser.of(parameters.stemmer, parameters.stop_words)
            vocabulary, fill = fit_vocabulary(table, column, tokeniser, weighting)
            feature = Feature(name, kind, vocabulary=vocabulary)
        features.append(feature)
        stored += fill
    width = sum(feature.width for feature in features)
    if not width:
        raise InputError("the text has no word of 3 to 30 letters to learn from", table.name)
    sparse = any(feature.kind == "text" or feature.weighting for feature in features) or (
        width >= _FEWEST_SPARSE_COLUMNS and stored <= _MOST_SPARSE_FILL * width
    )
    if auto and not is_bag(table, roles):
        shared = _sharing_a_unit(features, roles)
        features = _with_one_scale(features, shared, table, columns)
        if len(shared) < len(features):
            alone = auto_scaled(features, table, columns, supervised, distance.is_angular)
            features = [features[at] if at in shared else each for at, each in enumerate(alone)]
    if plain_scale != "none":
        features = _with_areas(features, roles, distance)
    # A shift would fill a sparse matrix, and would change every angle.
    if sparse or distance.is_angular:
        features = [_unshifted(each, sparse) for each in features]
    if not sparse and (distance.is_angular or plain_scale == "none"):
        features = list(map(_with_plain_logarithm, features)) if asked else features
    for at, column in enumerate(columns if parameters.column_weights else ()):
        if weight := parameters.column_weights.get(column):
            optional = features[at].name in roles.also_trained
            features[at] = with_weight(features[at], weight)._replace(optional=optional)
    return Encoding(features, sparse), stored / width if sparse else 1.0


def _sharing_a_unit(features: list[Feature], roles: Roles) -> set[int]:
    """The places of a field's cells, and of a cytometer's channels that take an arcsinh."""
    cells = set(roles.field.cells if roles.field else ())
    return {
        at
        for at, feature in enumerate(features)
        if (feature.name in cells and feature.kind == "numeric")
        or (feature.name in roles.cofactors and feature.asked == "asinh")
    }


def _with_one_scale(
    features: list[Feature], shared: set[int], table: Table, columns: list[int]
) -> list[Feature]:
    """The widest of their spreads. Scaled one by one, noise would count as much as signal."""
    varies = (table.ranges.low < table.ranges.high)[columns].tolist()
    spread = max((features[at].spread for at in shared if varies[at]), default=1.0)
    return [f._replace(spread=spread) if at in shared else f for at, f in enumerate(features)]


def _with_areas(features: list[Feature], roles: Roles, distance: Distance) -> list[Feature]:
    """Each cell of a grid adds to the distance in proportion to its area."""
    if not roles.field or (areas := roles.field.areas()) is None:
        return features
    weights = np.sqrt(areas) if distance.ignores_rotation else areas
    by_name = dict(zip(roles.field.cells, weights.tolist(), strict=True))
    return [each._replace(spread=each.spread / by_name.get(each.name, 1)) for each in features]


def _unshifted(feature: Feature, sparse: bool) -> Feature:
    """In a sparse matrix, 0 must stay 0 after a transform too."""
    if sparse and feature.transform:
        zero = transformed(np.zeros(1), np.array([feature.transform]))
        return feature._replace(offset=float(zero[0]))
    return feature._replace(offset=0.0) if feature.offset else feature


def _with_plain_logarithm(feature: Feature) -> Feature:
    """Where nothing else shifts it, the logarithm that was asked for is 0 at 1."""
    if feature.asked and feature.transform and feature.transform.origin:
        return feature._replace(offset=-math.log(feature.transform.origin))
    return feature


def is_bag(table: Table, roles: Roles) -> bool:
    """Whether the features are columns of word counts, or are unnamed and look like them."""
    columns = feature_columns(table, roles)
    if roles.bag_of_words or roles.field or len(columns) < _FEWEST_UNNAMED_WORDS:
        return roles.bag_of_words
    sparse = table.ranges.nonzero[columns].mean() <= _MOST_UNNAMED_FILL * len(table)
    return bool(sparse) and count_columns(table, columns) == columns


def count_columns(table: Table, columns: Sequence[int]) -> list[int]:
    """Those of `columns` that could count a word: 0 or 1, or numbers from 0 up."""
    low = table.ranges.low.tolist()

    def could_count(at: int) -> bool:
        _, kind, labels = table.attributes[at]
        return low[at] >= 0 if kind == "numeric" else kind == "nominal" and [*labels] == ["0", "1"]

    return list(filter(could_count, columns))


def _word_spreads(table: Table, columns: list[int], weighting: str) -> dict[int, float]:
    """For each column of word counts that is to be weighted, 1 over its word's idf."""
    if not weighting or any(table.attributes[at].kind == "text" for at in columns):
        return {}
    words = count_columns(table, columns)
    if weighting == "binary":
        return dict.fromkeys(words, 1.0)
    spreads = 1 / inverse_frequencies(table.ranges.nonzero[words], len(table))
    return dict(zip(words, spreads.tolist(), strict=True))


def _require_finite(table: Table, columns: list[int]) -> None:
    infinite = (table.ranges.low[columns] == -np.inf) | (table.ranges.high[columns] == np.inf)
    if infinite.any():
        name = table.attributes[columns[infinite.argmax()]].name
        raise InputError(f"the column {name!r} holds infinity", table.name)


def _scales(
    table: Table, transforms: Mapping[int, Transform], columns: list[int], scale: str
) -> tuple[list[float], list[float]]:
    numeric = np.array([table.attributes[column].kind == "numeric" for column in columns])
    known = numeric & (table.ranges.weight[columns] > 0)
    ends = np.array([table.ranges.low, table.ranges.high])
    if transforms:
        # They keep the order of values, so the ends take no new pass.
        ends[:, [*transforms]] = transformed(
            ends[:, [*transforms]], np.array([*transforms.values()])
        )
    low, high = np.where(known, ends[:, columns], 0)
    sizes = np.maximum(-low, high)

    def name_of(place: np.integer) -> str:
        return table.attributes[columns[place]].name

    offsets, spreads = low / 2 + high / 2, high / 2 - low / 2
    if scale == "none":
        too_large = sizes.max() > _LARGEST_UNSCALED
        if too_large or (numeric.all() and 0 < spreads.max() < _SMALLEST_UNSCALED):
            name = name_of((sizes if too_large else spreads).argmax())
            raise InputError(
                f"the numbers in {name!r} are too {'large' if too_large else 'small'} to measure "
                "distances between unscaled; use --scale range",
                table.name,
            )
        return [0.0] * len(columns), [1.0] * len(columns)
    if scale == "zscore":
        if spreads.max() > _WIDEST_FOR_ZSCORES:
            message = f"the numbers in {name_of(spreads.argmax())!r} are too far apart for z-scores"
            raise InputError(f"{message}; use --scale range", table.name)
        moments = transformed_table(table, transforms).moments
        offsets, spreads = moments.mean[columns], moments.deviation[columns]
    # A constant column has no spread; its size keeps it near 1 where it cannot be shifted.
    return offsets.tolist(), np.where(spreads > 0, spreads, np.maximum(sizes, 1)).tolist()


def _nominal(
    name: str, labels: Sequence[str], shares: Array, distance: Distance
) -> tuple[Feature, float]:
    """Two different labels are 2 apart, like the two ends of a number scaled to its range.

    The labels' order comes from the data, not from the file, so it cannot change a result.
    """
    used = {label: share for label, share in zip(labels, shares.tolist(), strict=True) if share}
    if set(labels) <= {"0", "1"}:
        order = ["0", "1"]
    elif len(used) <= 2:
        # The training rows of a fold may have no label at all.
        order = sorted(used, key=lambda label: (-used[label], label)) or [min(labels)]
    else:
        spread = 1 / math.sqrt(2) if distance.ignores_rotation else 1.0
        known = sum(used.values())
        feature = Feature(name, "nominal", 0.0, spread, tuple(sorted(used)))
        return feature, known + (1 - known) * len(used)
    return Feature(name, "nominal", 0.5, 0.5, tuple(order)), 1 - used.get(order[0], 0)
