"""The distances, in float64. Training, search and prediction all end here.

`kind` is a distance's number in constants.py, and a `weight` is a unit's value. A `term` is added
up over the attributes, units are ranked by the `score` of that total, and `distance_from` gives the
distance that is reported.

A distance that sums over attributes needs its number in constants.py, and a branch in `term` and
in `term_slope`. Every shortcut elsewhere names the distances that it holds for.
"""

import cython
from cython.cimports.libc.math import fabs, sqrt, trunc

from .constants import COSINE, EUCLIDEAN, MANHATTAN, WEKA
from .decorators import c_inline


@c_inline
def term(kind: cython.int, value: cython.double, weight: cython.double) -> cython.double:
    """What one attribute adds to the total. It is symmetric, and finite even for zeros."""
    if kind == MANHATTAN:
        return fabs(value - weight)
    if kind == COSINE:
        return value * weight
    if kind == WEKA:
        return 1.0 if trunc(value) != trunc(weight) else 0.0
    return (value - weight) * (value - weight)


@c_inline
def term_slope(kind: cython.int, value: cython.double, weight: cython.double) -> cython.double:
    """The derivative of `term` by `weight`, for the GLVQ family. The cosine is a case apart."""
    if kind == MANHATTAN:
        return (weight > value) - (weight < value)
    return 2 * (weight - value)


@c_inline
def score(
    kind: cython.int, total: cython.double, row_square: cython.double, unit_square: cython.double
) -> cython.double:
    """What units are ranked by: never negative, and least for the nearest."""
    if kind != COSINE:
        return total
    lengths: cython.double = sqrt(row_square) * sqrt(unit_square)
    distance: cython.double = 1.0 - total / lengths if lengths > 0 else 1.0
    return distance if distance > 0 else 0.0


@c_inline
def distance_from(kind: cython.int, scored: cython.double, share: cython.double) -> cython.double:
    """The distance behind a score that saw only `share` of the attributes."""
    if kind == COSINE:
        return scored
    if kind == EUCLIDEAN:
        return sqrt(scored / share)
    return scored / share


@c_inline
def score_is_square(kind: cython.int) -> cython.bint:
    """Whether the score grows as the square of a length. The cosine's does, of a chord."""
    return kind in (EUCLIDEAN, COSINE)


@c_inline
def depends_on_difference(kind: cython.int) -> cython.bint:
    """Whether `term(value, weight)` is `term(0, weight - value)`, which saves some work."""
    return kind in (EUCLIDEAN, MANHATTAN)
