"""`--scale auto`: logarithms of long tails, far values clipped, and labels weighed against numbers.

docs/scaling.md gives the reasons for the numbers.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from competitive_cli.data.association import quartile_codes, strongest_association
from competitive_cli.data.encoding import Feature
from competitive_cli.data.table import Table
from competitive_cli.data.tails import Tails, survey_tails, with_transforms
from competitive_cli.data.transforms import Transform, transformed
from competitive_cli.support.arrays import Array, dense

# A number with so few values is a code, and is weighed as a label.
_MOST_CODES = 3
_ROWS_PER_CODE = 4
# Of a number scaled to its range, for a table that has no plain number.
_DEFAULT_DEVIATION = 0.4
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
    """`features`, which are scaled as plain columns, transformed and weighted where they need it.

    A classifier learns for itself what each column counts for. Under the cosine, a logarithm or
    a weight would change the angles that the user asked to compare.
    """
    features = list(features)
    sample = dense(table.sample.values[:, columns])
    numeric = np.flatnonzero([each.kind == "numeric" and not each.weighting for each in features])
    tails = survey_tails(sample[:, numeric], len(table), logs=not angular)
    if asked := [place for place, at in enumerate(numeric.tolist()) if features[at].asked]:
        # Labels are weighed against these too, as their transforms leave them.
        lines = np.array([features[at].transform or Transform() for at in numeric[asked]])
        plain = survey_tails(transformed(sample[:, numeric[asked]], lines), len(table), logs=False)
        for field, found in zip(tails, plain, strict=True):
            field[asked] = found
    ends = np.array([table.ranges.low, table.ranges.high])[:, np.array(columns)[numeric]]
    numbers = [features[at] for at in numeric]
    fitted = with_transforms(numbers, tails, ends, sample.itemsize, standardise=supervised)
    for at, feature in zip(numeric, fitted, strict=True):
        if not features[at].asked:
            features[at] = feature
    if not (supervised or angular):
        _balance(features, sample, numeric, tails)
    return features


def _balance(features: list[Feature], sample: Array, numeric: Array, tails: Tails) -> None:
    """Change the spreads of logarithms and labels, so that they count like a typical number."""
    numbers = [features[at] for at in numeric]
    varies = np.array([not each.downweighted for each in numbers], bool) & (tails.distinct > 1)
    most_codes = _MOST_CODES if len(sample) >= _ROWS_PER_CODE * _MOST_CODES else 2
    coded = varies & (tails.distinct <= most_codes) & (tails.cofactor == 0)
    logged = np.array([bool(each.transform and each.transform.cofactor) for each in numbers], bool)
    logged &= np.array([not each.asked for each in numbers], bool)
    # A logarithm that was found, but could not be taken, leaves the deviation unknown.
    varies &= logged == (tails.cofactor > 0)
    deviations = np.where(varies, tails.deviation, 0) / [each.spread for each in numbers]
    typical = _DEFAULT_DEVIATION if logged.any() else 1.0
    if len(plain := np.sort(deviations[varies & ~coded & ~logged])):
        # The median, without the time that np.median takes to import numpy.ma.
        typical = (plain[len(plain) // 2] + plain[(len(plain) - 1) // 2]) / 2

    wanted = deviations[logged].clip(typical, _WIDEST_TAIL * typical)
    # A column of mostly zeros seldom varies; widened, its few other rows would stand apart.
    most = 1 + (sample[:, numeric[logged]] != 0).mean(axis=0)
    factors = np.minimum(wanted / deviations[logged], most).tolist()
    for at, factor in zip(numeric[logged], factors, strict=True):
        features[at] = features[at]._replace(spread=features[at].spread / factor)

    codes = dict(zip(numeric[coded].tolist(), deviations[coded].tolist(), strict=True))
    _weigh_labels(features, sample, codes, numeric[varies & ~coded], typical)


def _weigh_labels(
    features: list[Feature], sample: Array, codes: dict[int, float], numbers: Array, typical: float
) -> None:
    """`codes` gives the deviations of the numbers that count as labels; `numbers` are the rest."""
    deviations = dict(codes)
    for at, feature in enumerate(features):
        if feature.kind == "nominal" and len(feature.labels) > 1 and not feature.weighting:
            cells = sample[:, at]
            counts = np.sort(np.bincount(cells[~np.isnan(cells)].astype(np.intp)))
            deviations[at] = math.sqrt(2 - 2 * float(((counts / (counts.sum() or 1)) ** 2).sum()))
    weights = _label_weights(sample, list(deviations), numbers)
    # Where there are only labels and none goes with another, they all count alike.
    if not len(numbers):
        weights = [weight / max(weights) for weight in weights]
    for (at, deviation), weight in zip(deviations.items(), weights, strict=True):
        # Rounded, so that the order in which a file lists its labels cannot change a bit.
        factor = float(f"{weight * typical / max(deviation, _LEAST_LABEL_DEVIATION):.3g}")
        spread = features[at].spread / factor
        reason = "unrelated" if weight < 0.5 else None
        features[at] = features[at]._replace(spread=spread, downweighted=reason)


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
