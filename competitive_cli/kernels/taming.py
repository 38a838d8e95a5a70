"""Clipping values and taking their logarithm, with the same bits on every processor."""

import cython
from cython.cimports.libc.math import copysign, fabs

from .constants import CLIP_HIGH, CLIP_LOW, COFACTOR, ORIGIN
from .declarations import Doubles, Doubles2, Index, Longs, Real


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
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


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def signed_log(moved: cython.double) -> cython.double:
    """`ln(1 + |moved|)`, with the sign of `moved`. NaN stays NaN."""
    logged: cython.double = copysign(natural_log(1.0 + fabs(moved)), moved)
    return logged if moved == moved else moved


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def tame_run(
    values: cython.p_double, count: Index, taming: cython.pointer[cython.const[cython.double]]
) -> cython.void:
    low: cython.double = taming[CLIP_LOW]
    high: cython.double = taming[CLIP_HIGH]
    origin: cython.double = taming[ORIGIN]
    cofactor: cython.double = taming[COFACTOR]
    at: Index
    for at in range(count):
        value: cython.double = low if values[at] < low else values[at]
        values[at] = high if value > high else value
    if cofactor:
        inverse: cython.double = 1.0 / cofactor
        for at in range(count):
            values[at] = signed_log((values[at] - origin) * inverse)


def tame_values(values: cython.double[::1], tamings: Doubles2, places: Longs) -> None:
    """Put each value through the line of `tamings` that `places` gives for it."""
    at: Index
    with cython.nogil:
        for at in range(values.shape[0]):
            tame_run(cython.address(values[at]), 1, cython.address(tamings[places[at], 0]))


def tame_columns(
    rows: cython.const[Real][:, ::1],
    sources: Longs,
    targets: Longs,
    tamings: Doubles2,
    offsets: Doubles,
    spreads: Doubles,
    out: cython.double[:, ::1],
) -> None:
    """`(tamed - offset) / spread` for each pair of a column of `rows` and a column of `out`."""
    run = cython.declare(cython.double[64])
    tile: Index
    pair: Index
    at: Index
    with cython.nogil:
        for tile in range((rows.shape[0] + 63) // 64):
            first: Index = tile * 64
            count: Index = min(64, rows.shape[0] - first)
            for pair in range(sources.shape[0]):
                source: Index = sources[pair]
                target: Index = targets[pair]
                for at in range(count):
                    run[at] = rows[first + at, source]
                tame_run(run, count, cython.address(tamings[target, 0]))
                offset: cython.double = offsets[target]
                inverse: cython.double = 1.0 / spreads[target]
                for at in range(count):
                    out[first + at, target] = (run[at] - offset) * inverse
