"""Clipping values and taking their logarithm, with the same bits on every processor."""

import cython
import numpy as np
from cython.cimports.libc.math import copysign, exp, fabs, sqrt

from .constants import ARCSINH, CLIP_HIGH, CLIP_LOW, COFACTOR, ORIGIN
from .declarations import DoublePointer, Doubles, Doubles2, Index, Longs, Longs2, Real
from .decorators import c_inline


@c_inline
def natural_log(value: cython.double) -> cython.double:
    """For values from 1 up. The C library's would not run as a vector operation."""
    parts = cython.declare(cython.double[2])
    bits = cython.cast(cython.p_ulonglong, parts)
    parts[0] = value
    # Split off a power of two, leaving a factor between the roots of 1/2 and 2.
    root_half: cython.ulonglong = 0x3FE6A09E667F3BCD
    exponent: cython.ulonglong = (bits[0] - root_half) >> 52
    bits[0] -= exponent << 52
    # AVX2 cannot convert such an integer, so it is written into the last bits of 2**52.
    two_to_52: cython.ulonglong = 0x4330000000000000
    bits[1] = two_to_52 | exponent
    ratio: cython.double = (parts[0] - 1.0) / (parts[0] + 1.0)
    square: cython.double = ratio * ratio
    series: cython.double = 1.0 / 15 + square * (1.0 / 17 + square * (1.0 / 19))
    series = 1.0 / 9 + square * (1.0 / 11 + square * (1.0 / 13 + square * series))
    series = 1.0 + square * (1.0 / 3 + square * (1.0 / 5 + square * (1.0 / 7 + square * series)))
    return (parts[1] - 4503599627370496.0) * 0.6931471805599453 + 2.0 * ratio * series


@c_inline
def signed_log(moved: cython.double) -> cython.double:
    """`ln(1 + |moved|)`, with the sign of `moved`. NaN stays NaN."""
    logged: cython.double = copysign(natural_log(1.0 + fabs(moved)), moved)
    return logged if moved == moved else moved


@c_inline
def with_arcsinh_term(moved: cython.double) -> cython.double:
    """The number whose `signed_log` is the arcsinh of `moved`."""
    size: cython.double = fabs(moved)
    # The square of a larger number would overflow.
    root: cython.double = sqrt(1.0 + size * size) if size < 1e150 else size
    return copysign(size + (root - 1.0), moved)


@c_inline
def transform(
    value: cython.double,
    low: cython.double,
    high: cython.double,
    origin: cython.double,
    inverse: cython.double,
    arcsinh: cython.bint,
) -> cython.double:
    """`inverse` is 1 over the cofactor, or 0 for no logarithm."""
    value = low if value < low else value
    value = high if value > high else value
    moved: cython.double = (value - origin) * inverse
    logged: cython.double = signed_log(with_arcsinh_term(moved) if arcsinh else moved)
    return logged if inverse > 0 else value


def transform_values(values: cython.double[::1], transforms: Doubles2, places: Longs) -> None:
    """Put each value through the line of `transforms` that `places` gives for it."""
    with cython.nogil:
        for at in range(values.shape[0]):
            line: DoublePointer = cython.address(transforms[places[at], 0])
            inverse: cython.double = 1.0 / line[COFACTOR] if line[COFACTOR] else 0.0
            values[at] = transform(
                values[at],
                line[CLIP_LOW],
                line[CLIP_HIGH],
                line[ORIGIN],
                inverse,
                line[ARCSINH] > 0,
            )


@c_inline
def by_fields(
    value: cython.double, fields: DoublePointer, width: Index, at: Index, any_arcsinh: cython.bint
) -> cython.double:
    """`transform` for the column `at`, whose `fields` are [field][column]."""
    return transform(
        value,
        fields[CLIP_LOW * width + at],
        fields[CLIP_HIGH * width + at],
        fields[ORIGIN * width + at],
        fields[COFACTOR * width + at],
        any_arcsinh and fields[ARCSINH * width + at] > 0,
    )


def transform_columns(
    rows: cython.const[Real][:, ::1],
    runs: Longs2,
    transforms: Doubles2,
    offsets: Doubles,
    spreads: Doubles,
    out: cython.double[:, ::1],
) -> None:
    """`scale_columns` for columns that are transformed first."""
    # A field of neighbouring columns lies side by side, so that a run is one vector operation.
    fields: cython.double[:, ::1] = np.array(transforms.T, order="C")
    inverse_spreads: cython.double[::1] = np.empty(spreads.shape[0])
    any_arcsinh: cython.bint = np.any(fields[ARCSINH])
    table: DoublePointer = cython.address(fields[0, 0])
    width: Index = fields.shape[1]
    value: cython.double
    with cython.nogil:
        for at in range(fields.shape[1]):
            inverse_spreads[at] = 1.0 / spreads[at]
            fields[COFACTOR, at] = 1.0 / fields[COFACTOR, at] if fields[COFACTOR, at] else 0.0
        for at in range(rows.shape[0]):
            for run in range(runs.shape[0]):
                shift: Index = runs[run, 0] - runs[run, 1]
                # A loop of its own spares plain logarithms the square roots.
                if any_arcsinh:
                    for step in range(runs[run, 1], runs[run, 1] + runs[run, 2]):
                        value = by_fields(rows[at, step + shift], table, width, step, True)
                        out[at, step] = (value - offsets[step]) * inverse_spreads[step]
                else:
                    for step in range(runs[run, 1], runs[run, 1] + runs[run, 2]):
                        value = by_fields(rows[at, step + shift], table, width, step, False)
                        out[at, step] = (value - offsets[step]) * inverse_spreads[step]


def exponentiate(values: cython.double[::1]) -> None:
    """Replace each value with the C library's exponential of it."""
    for at in range(values.shape[0]):
        values[at] = exp(values[at])
