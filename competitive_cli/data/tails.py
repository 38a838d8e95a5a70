"""Which columns of numbers have a long tail, and which of their values lie far from the rest."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.arrays import Array

# Larger values are surveyed as this, so that no difference overflows.
LARGEST_SURVEYED = 1e150


class Tails(NamedTuple):
    """By column of a sample. The figures up to `deviation` leave out its far values."""

    distinct: Array  # 0 if no value is known
    low: Array
    high: Array
    origin: Array
    cofactor: Array  # 0 without a long tail
    mean: Array  # after the logarithm, as is the deviation
    deviation: Array
    # Values beyond these are far. They are infinite where there were too few values to tell.
    low_limit: Array
    high_limit: Array
    # 1 where the far values at that end are several and close together.
    low_group: Array
    high_group: Array


def survey_tails(sample: Array, rows: int, logs: bool) -> Tails:
    """`sample` is [row][column], and stands for `rows`. Without `logs` no tail is found long."""
    columns = np.array(sample.T, order="C")
    columns.sort(axis=1)
    columns = columns.astype(float, copy=False)
    columns.clip(-LARGEST_SURVEYED, LARGEST_SURVEYED, out=columns)
    found = np.zeros((len(columns), len(Tails._fields)))
    tails = Tails(*found.T)
    tails.low_limit[:], tails.high_limit[:] = -np.inf, np.inf
    kernels.survey_tails(columns, math.log(rows / max(1, len(sample))), logs, found)
    return tails
