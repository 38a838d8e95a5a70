"""The summary of its training rows that a model keeps to measure drift by, and its JSON."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from competitive_cli.data.encoding import Encoding
from competitive_cli.support.arrays import Array
from competitive_cli.support.json_fields import Fields, matrix_rows


class RowSummary(NamedTuple):
    """Counts are of rows, unweighted. A "number" is a numeric feature or a text's length."""

    rows: int
    fingerprint: int  # of the model's answers, by which it knows the same rows again
    groups: Array  # the count of each cluster, or of each predicted class
    outliers: float
    missing: Array  # by feature
    # The rest is measured on a sample, which is the whole of all but a large table.
    sample_rows: int
    labels: Array  # for each nominal feature in turn: its labels' counts, then that of all others
    medians: Array  # by number; 0 where none is known
    zeros: Array
    nonzeros: Array
    cuts: Array  # [cut][number]: evenly spaced quantiles of the values other than 0
    below: Array  # [edge][number]: how many of those lie under each side of training's cuts

    def as_document(self) -> dict[str, Any]:
        return {key: _plain(value) for key, value in self._asdict().items()}


def _plain(value: Any) -> Any:
    """Without ".0" and runs of zeros, which would be most of a wide table's summary."""
    if not isinstance(value, np.ndarray):
        return value
    if (value % 1 == 0).all() and (np.abs(value) < 2**53).all():
        value = value.astype(np.int64)
    return matrix_rows(np.atleast_2d(value))


def summary_from(fields: Fields, encoding: Encoding, groups: int) -> RowSummary:
    slots = [len(each.labels) + 1 for each in encoding.features if each.kind == "nominal"]
    numbers = len(encoding.features) - len(slots)

    def counts(key: str, width: int, lines: int = 1) -> Array:
        found = fields.matrix(key, lines, width)
        fields.require((found >= 0).all(), key, "0 or more")
        return found

    cuts = fields.matrix("cuts", None, numbers)
    rising = len(cuts) % 2 and (np.diff(cuts, axis=0) >= 0).all()
    fields.require(rising, "cuts", "an odd number of rows, in rising order")
    summary = RowSummary(
        fields.whole("rows"),
        fields.whole("fingerprint"),
        counts("groups", groups)[0],
        fields.number("outliers"),
        counts("missing", len(encoding.features))[0],
        fields.whole("sample_rows"),
        counts("labels", sum(slots))[0],
        fields.matrix("medians", 1, numbers)[0],
        counts("zeros", numbers)[0],
        counts("nonzeros", numbers)[0],
        cuts,
        counts("below", numbers, 2 * len(cuts)),
    )
    fields.require(1 <= summary.rows < 2**53, "rows", "1 or more")
    fields.require(0 <= summary.sample_rows <= summary.rows, "sample_rows", "from 0 to rows")
    fields.require(summary.outliers >= 0, "outliers", "0 or more")
    fields.require((summary.below <= summary.nonzeros).all(), "below", "no more than nonzeros")
    largest = max(summary.groups.sum(), summary.outliers, summary.missing.max())
    fields.require(summary.rows >= largest, "rows", "no less than any count")
    return summary
