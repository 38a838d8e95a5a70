"""`--scale auto`: long tails tamed, far values clipped, and labels weighed against the numbers.

docs/scaling.md gives the reasons for the numbers.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from competitive_cli.data.association import quartile_codes, strongest_association
from competitive_cli.data.encoding import Feature
from competitive_cli.data.table import Table
from competitive_cli.data.tails import Tails, survey_tails
from competitive_cli.data.transforms import Transform, transformed, untransformed
from competitive_cli.kernels.constants import CLIP_HIGH, CLIP_LOW, COFACTOR, ORIGIN
from competitive_cli.support.arrays import Array, dense

# Values that differ by no more than this share of their size differ by rounding, by their bytes.
_ROUNDING = {4: 3e-7, 8: 1e-14}
# Outside these sizes, the arithmetic of a taming would leave the range of a float64.
_LARGEST, _SMALLEST = 1e305, 1e-305
# How far beyond the other values the far ones are clipped, in spans of those others.
_SLIP_MARGIN, _GROUP_MARGIN = 0.25, 2.0
# A number with so few values is a code, and is weighed as a label.
_MOST_CODES = 3
_ROWS_PER_CODE = 4
# Of a number scaled to its range, where the table has no plain one to go by.
_USUAL_DEVIATION = 0.4
# A column on a log scale gets from the typical deviation to this many times that.
_WIDEST_TAIL = 1.75
# A label that seldom varies is weighed as if it deviated this much.
_LEAST_LABEL_DEVIATION = 0.5
# A label counts as a whole number from the second association up, and little below the first.
_ASSOCIATIONS, _LABEL_WEIGHTS = (0.1, 0.3), (0.15, 1.0)
_ASSOCIATION_ROWS = range(50, 2000)
_MOST_ASSOCIATED_COLUMNS = 100


def auto_scaled(
    features: Sequence[Feature],
    table: Table,
    columns: Sequence[int],
    supervised: bool,
    angular: bool,
) -> list[Feature]:
    """`features`, which are scaled as plain columns, with all that those would get wrong mended.

    A classifier learns for itself what each column counts for. Under the cosine, a logarithm or
    a weight would change the angles that the user asked to compare.
    """
    features = list(features)
    places = np.array(columns)
    sample = dense(table.sample.values[:, places])
    numeric = np.flatnonzero([each.kind == "numeric" and not each.weighting for each in features])
    tails = survey_tails(sample[:, numeric], len(table), logs=not angular)
    ends = np.array([table.ranges.low[places[numeric]], table.ranges.high[places[numeric]]])
    rounding = _ROUNDING[sample.itemsize]
    numbers = _transformed_numbers(
        [features[at] for at in numeric], tails, ends, rounding, supervised
    )
    for at, feature in zip(numeric.tolist(), numbers, strict=True):
        features[at] = feature
    if supervised or angular:
        return features

    varies = np.array([not each.downweighted for each in numbers], bool) & (tails.distinct > 1)
    most_codes = _MOST_CODES if len(sample) >= _ROWS_PER_CODE * _MOST_CODES else 2
    coded = varies & (tails.distinct <= most_codes) & (tails.cofactor == 0)
    logged = np.array([bool(each.transform and each.transform.cofactor) for each in numbers], bool)
    # A logarithm that was found, but could not be taken, leaves no deviation to go by.
    varies &= logged == (tails.cofactor > 0)
    deviations = np.where(varies, tails.deviation, 0) / [each.spread for each in numbers]
    plain = np.sort(deviations[varies & ~coded & ~logged])
    typical = _USUAL_DEVIATION if logged.any() else 1.0
    if len(plain):
        typical = (plain[len(plain) // 2] + plain[~(len(plain) // 2)]) / 2
    wanted = deviations[logged].clip(typical, _WIDEST_TAIL * typical)
    # A column of mostly zeros seldom varies; widened, its few other rows would stand apart.
    most = 1 + (sample[:, numeric[logged]] != 0).mean(axis=0)
    for at, factor in zip(
        numeric[logged], np.minimum(wanted / deviations[logged], most), strict=True
    ):
        features[at] = _widened(features[at], float(factor))

    labels = dict(zip(numeric[coded].tolist(), deviations[coded].tolist(), strict=True))
    for at, feature in enumerate(features):
        if feature.kind == "nominal" and len(feature.labels) > 1 and not feature.weighting:
            codes = sample[:, at]
            counts = np.sort(np.bincount(codes[codes == codes].astype(np.intp)))
            labels[at] = math.sqrt(2 - 2 * float(((counts / (counts.sum() or 1)) ** 2).sum()))
    weights = _label_weights(sample, list(labels), numeric[varies & ~coded])
    # Where there are only labels and none goes with another, they all count alike.
    if not (varies & ~coded).any():
        weights = [weight / max(weights) for weight in weights]
    for (at, deviation), weight in zip(labels.items(), weights, strict=True):
        # Rounded, so that the order in which a file lists its labels cannot change a bit.
        factor = float(f"{weight * typical / max(deviation, _LEAST_LABEL_DEVIATION):.3g}")
        downweighted = "unrelated" if weight < 0.5 else None
        features[at] = _widened(features[at], factor)._replace(downweighted=downweighted)
    return features


def _widened(feature: Feature, factor: float) -> Feature:
    return feature._replace(spread=feature.spread / factor)


def _transformed_numbers(
    features: Sequence[Feature], tails: Tails, ends: Array, rounding: float, standardise: bool
) -> list[Feature]:
    """`ends` holds the least and the greatest value of each column in the whole table."""
    limits, transforms, scales = _transforms(tails, ends, standardise)
    found = []
    lines = (each.tolist() for each in (ends.T, limits.T, transforms, scales.T))
    for feature, (least, most), (low, high), line, scale in zip(features, *lines, strict=True):
        if 0 <= most / 2 - least / 2 <= rounding * abs(most / 2):
            # Clipping makes it constant to the last bit.
            level = Transform(least, least) if least < most else None
            feature = Feature(feature.name, "numeric", least, max(abs(least), 1), transform=level)
            feature = feature._replace(downweighted="constant")
        else:
            if (transform := Transform(*line)) != Transform():
                feature = feature._replace(offset=scale[0], spread=scale[1], transform=transform)
            if math.isfinite(low) and math.isfinite(high):
                feature = feature._replace(limits=(low, high))
        found.append(feature)
    return found


def _transforms(tails: Tails, ends: Array, standardise: bool) -> tuple[Array, Array, Array]:
    """Each column's limits, its line of tamings, and the offset and spread that go with that.

    Like `ends`, the first and the last have a line for each of their two numbers.
    """
    open_ends = np.array([[-np.inf], [np.inf]])
    kept = np.array([tails.low, tails.high])
    size = np.where(tails.cofactor > 0, tails.cofactor, tails.deviation)
    sound = (np.abs(kept) < _LARGEST).all(axis=0) & (size > _SMALLEST)
    limits = np.where(sound, [tails.low_limit, tails.high_limit], open_ends)
    far = np.array([ends[0] < limits[0], ends[1] > limits[1]])
    logged = sound & (tails.cofactor > 0)
    transforms = np.tile(Transform(), (len(sound), 1))
    transforms[logged, ORIGIN], transforms[logged, COFACTOR] = (
        tails.origin[logged],
        tails.cofactor[logged],
    )

    low, high = transformed(
        np.where(logged | far.any(axis=0), np.where(far, kept, ends), 0), transforms
    )
    grouped = np.array([tails.low_group, tails.high_group]) > 0
    margins = np.where(grouped, _GROUP_MARGIN, _SLIP_MARGIN) * [low - high, high - low]
    bounds = untransformed(np.array([low, high]) + margins, transforms)
    bounds = np.where(grouped, bounds, bounds.clip(*limits))
    transforms[:, CLIP_LOW], transforms[:, CLIP_HIGH] = np.where(far, bounds, open_ends)
    scales = (tails.mean, tails.deviation) if standardise else ((low + high) / 2, (high - low) / 2)
    return limits, transforms, np.array(scales)


def _label_weights(sample: Array, labels: list[int], numbers: Array) -> list[float]:
    """What each of the columns `labels` counts for, by how it goes with any other column."""
    # Few rows show no association, and among many labels no single one can decide.
    if len(sample) < _ASSOCIATION_ROWS.start or not 0 < len(labels) <= _MOST_ASSOCIATED_COLUMNS:
        return [1.0] * len(labels)
    rows = np.linspace(0, len(sample) - 1, min(len(sample), _ASSOCIATION_ROWS.stop)).astype(int)
    sample = sample[rows]
    numbers = numbers[:: 1 + len(numbers) // _MOST_ASSOCIATED_COLUMNS]
    numbered = [np.unique(sample[:, at], return_inverse=True)[1] for at in labels]
    codes = np.where(np.isnan(sample[:, labels]), -1, np.column_stack(numbered))
    codes = np.hstack([codes, quartile_codes(sample[:, numbers])])
    associations = [
        strongest_association(codes[:, at], np.delete(codes, at, axis=1))
        for at in range(len(labels))
    ]
    return np.interp(associations, _ASSOCIATIONS, _LABEL_WEIGHTS).tolist()
