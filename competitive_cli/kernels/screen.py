"""The float32 screen: which units could be a row's nearest, given float32's rounding.

Rows and units are first moved to the units' middle and scaled to about 1, so that data far
from the origin keeps its differences. A Euclidean score is `|w|² - 2 x·w`. A unit stays a
candidate if its score is within a bound on the rounding error of the best; `nearest.py` settles
between candidates in float64, so nothing here can change a result. The bounds hold for the
Euclidean, Manhattan and cosine distances; under any other, every unit is a candidate.
"""

import cython
from cython.cimports.libc.math import INFINITY, fabsf, fmaf, sqrtf

from .constants import COSINE, EUCLIDEAN, HAS_FMA, MANHATTAN, TILE_ROWS, TILE_UNITS
from .declarations import DoublePointer, Doubles2, Index, Real
from .decorators import c_function, c_inline

# Larger sizes and scores are too near the end of float32.
LARGEST_SCREENED = 1e30

Screen = cython.struct(
    kind=cython.int,
    width=Index,
    groups=Index,
    middle=DoublePointer,
    scale=cython.double,
    # [group][1 + 2 * width][TILE_UNITS]: a score's start, its factor for each value, and its
    # factor for each missing value.
    factors=cython.p_float,
    longest=cython.float,  # the greatest |w|²
    tile=cython.p_float,  # [2 * width][TILE_ROWS]: the values, then 1 where one is missing
    scores=cython.p_float,  # [unit][TILE_ROWS]
)

# For each row of a tile: the score to beat, and the count, first and last of the units that do.
# A count of 0 means that float32 cannot tell, and every unit is a candidate.
Candidates = cython.struct(
    limit=cython.float[TILE_ROWS],
    count=cython.int[TILE_ROWS],
    first=cython.int[TILE_ROWS],
    last=cython.int[TILE_ROWS],
    has_gaps=cython.bint,
)


@c_function
def screen_tile(
    screen: Screen,
    cells: cython.pointer[cython.const[Real]],
    rows: Index,
    wanted: cython.int,
    candidates: cython.pointer[Candidates],
) -> cython.void:
    """Find the candidates for the `wanted` (1 or 2) nearest units of up to TILE_ROWS rows."""
    sizes = cython.declare(cython.float[TILE_ROWS])
    best = cython.declare(cython.float[TILE_ROWS])
    if screen.kind not in (EUCLIDEAN, MANHATTAN, COSINE):
        for lane in range(TILE_ROWS):
            candidates.count[lane] = 0
        return
    load_tile(screen, cells, rows)
    candidates.has_gaps = measure_tile(screen, sizes)
    for lane in range(TILE_ROWS):
        best[lane] = INFINITY
    if screen.kind == MANHATTAN:
        score_tile(screen, screen.width, True, best)
    else:
        score_tile(screen, screen.width * (2 if candidates.has_gaps else 1), False, best)
    if wanted == 2:
        second_least(screen, best)
    set_limits(screen, sizes, best, candidates)
    if wanted == 2:
        count_candidates(screen, True, candidates)
    else:
        count_candidates(screen, False, candidates)
    for lane in range(TILE_ROWS):
        if not (sizes[lane] < LARGEST_SCREENED and candidates.limit[lane] < LARGEST_SCREENED):
            candidates.count[lane] = 0


@c_inline
def load_tile(
    screen: Screen, cells: cython.pointer[cython.const[Real]], rows: Index
) -> cython.void:
    """Fill `screen.tile` with the rows, moved and scaled as the units are."""
    width: Index = screen.width
    column = cython.declare(cython.double[TILE_ROWS])
    for lane in range(TILE_ROWS):
        column[lane] = 0.0
    for attribute in range(width):
        middle: cython.double = screen.middle[attribute]
        if rows == TILE_ROWS:
            for lane in range(TILE_ROWS):
                column[lane] = cells[lane * width + attribute]
        else:
            for lane in range(rows):
                column[lane] = cells[lane * width + attribute]
        for lane in range(TILE_ROWS):
            screen.tile[attribute * TILE_ROWS + lane] = (column[lane] - middle) * screen.scale


@c_inline
def measure_tile(screen: Screen, sizes: cython.p_float) -> cython.bint:
    """Put each row's |x|², or its Manhattan length, in `sizes`; say whether a value is missing."""
    total = cython.declare(cython.float[TILE_ROWS])
    missing = cython.declare(cython.int[TILE_ROWS])
    tile: cython.p_float = screen.tile
    cells: Index = screen.width * TILE_ROWS
    for lane in range(TILE_ROWS):
        total[lane] = 0
        missing[lane] = 0
    for attribute in range(screen.width):
        for lane in range(TILE_ROWS):
            value: cython.float = tile[attribute * TILE_ROWS + lane]
            size: cython.float = fabsf(value) if screen.kind == MANHATTAN else value * value
            total[lane] += size if value == value else 0
            missing[lane] |= value != value
    has_gaps: cython.int = 0
    for lane in range(TILE_ROWS):
        # An angle over some of the attributes is no sum of factors, so it is not screened.
        sizes[lane] = INFINITY if screen.kind == COSINE and missing[lane] else total[lane]
        has_gaps |= missing[lane]
    if has_gaps and screen.kind != MANHATTAN:
        for lane in range(cells):
            value = tile[lane]
            tile[cells + lane] = 0 if value == value else 1
            tile[lane] = value if value == value else 0
    return has_gaps


@c_inline
def score_tile(
    screen: Screen, terms: Index, manhattan: cython.bint, best: cython.p_float
) -> cython.void:
    """Fill `screen.scores`, and lower `best` to each row's least score.

    The six units of a group have a named total each, which compilers keep in registers.
    """
    a = cython.declare(cython.float[TILE_ROWS])
    b = cython.declare(cython.float[TILE_ROWS])
    c = cython.declare(cython.float[TILE_ROWS])
    d = cython.declare(cython.float[TILE_ROWS])
    e = cython.declare(cython.float[TILE_ROWS])
    f = cython.declare(cython.float[TILE_ROWS])
    for group in range(screen.groups):
        factors: cython.p_float = screen.factors + group * (1 + 2 * screen.width) * TILE_UNITS
        for lane in range(TILE_ROWS):
            a[lane], b[lane], c[lane] = factors[0], factors[1], factors[2]
            d[lane], e[lane], f[lane] = factors[3], factors[4], factors[5]
        for at in range(terms):
            factors += TILE_UNITS
            for lane in range(TILE_ROWS):
                value: cython.float = screen.tile[at * TILE_ROWS + lane]
                a[lane] = add_term(manhattan, value, factors[0], a[lane])
                b[lane] = add_term(manhattan, value, factors[1], b[lane])
                c[lane] = add_term(manhattan, value, factors[2], c[lane])
                d[lane] = add_term(manhattan, value, factors[3], d[lane])
                e[lane] = add_term(manhattan, value, factors[4], e[lane])
                f[lane] = add_term(manhattan, value, factors[5], f[lane])
        scores: cython.p_float = screen.scores + group * TILE_UNITS * TILE_ROWS
        for lane in range(TILE_ROWS):
            scores[lane], scores[TILE_ROWS + lane] = a[lane], b[lane]
            scores[2 * TILE_ROWS + lane], scores[3 * TILE_ROWS + lane] = c[lane], d[lane]
            scores[4 * TILE_ROWS + lane], scores[5 * TILE_ROWS + lane] = e[lane], f[lane]
            least: cython.float = lesser(lesser(a[lane], b[lane]), lesser(c[lane], d[lane]))
            best[lane] = lesser(lesser(least, lesser(e[lane], f[lane])), best[lane])


@c_inline
def add_term(
    manhattan: cython.bint, value: cython.float, factor: cython.float, total: cython.float
) -> cython.float:
    if manhattan:
        # A missing value is NaN here, and adds nothing.
        difference: cython.float = fabsf(value - factor)
        return total + (difference if difference > 0 else 0)
    return fmaf(value, factor, total) if HAS_FMA else total + value * factor


@c_inline
def lesser(one: cython.float, other: cython.float) -> cython.float:
    return one if one < other else other


@c_inline
def second_least(screen: Screen, found: cython.p_float) -> cython.void:
    least = cython.declare(cython.float[TILE_ROWS])
    for lane in range(TILE_ROWS):
        least[lane] = INFINITY
        found[lane] = INFINITY
    for unit in range(screen.groups * TILE_UNITS):
        for lane in range(TILE_ROWS):
            scored: cython.float = screen.scores[unit * TILE_ROWS + lane]
            found[lane] = lesser(found[lane], least[lane] if least[lane] > scored else scored)
            least[lane] = lesser(least[lane], scored)


@c_inline
def set_limits(
    screen: Screen,
    sizes: cython.p_float,
    best: cython.p_float,
    candidates: cython.pointer[Candidates],
) -> cython.void:
    """Widen `best` by the rounding that two scores can have between them.

    A sum of n products is off by at most about n·2⁻²⁴ of the sum of their sizes, which for a
    Euclidean score is under (|x| + |w|)². A unit at distance r has |w| ≤ |x| + r.
    """
    terms: Index = screen.width * (2 if candidates.has_gaps else 1)
    rounding: cython.float = 2.5 * (terms + 8) / 2.0**24 if terms < 2**18 else INFINITY
    has_gaps: cython.bint = candidates.has_gaps
    underflow: cython.float = 1e-30
    for lane in range(TILE_ROWS):
        size: cython.float = sizes[lane]
        reach: cython.float = 2 * size + 3 * screen.longest
        near: cython.float = 8 * size + 2 * fabsf(size + best[lane])
        if screen.kind == MANHATTAN:
            reach = size + best[lane]
        elif screen.kind == COSINE:
            reach = sqrtf(size)
        elif not has_gaps:
            reach = near if near < reach else reach
        candidates.limit[lane] = best[lane] + rounding * reach + underflow


@c_inline
def count_candidates(
    screen: Screen, pairs: cython.bint, candidates: cython.pointer[Candidates]
) -> cython.void:
    limit = cython.declare(cython.float[TILE_ROWS])
    count = cython.declare(cython.int[TILE_ROWS])
    total = cython.declare(cython.uint[TILE_ROWS])
    last = cython.declare(cython.int[TILE_ROWS])
    for lane in range(TILE_ROWS):
        limit[lane] = candidates.limit[lane]
        count[lane] = 0
        total[lane] = 0
        last[lane] = 0
    for unit in range(screen.groups * TILE_UNITS):
        number: cython.int = unit
        for lane in range(TILE_ROWS):
            within: cython.bint = screen.scores[unit * TILE_ROWS + lane] <= limit[lane]
            count[lane] = count[lane] + 1 if within else count[lane]
            total[lane] = total[lane] + number if within & pairs else total[lane]
            last[lane] = number if within else last[lane]
    for lane in range(TILE_ROWS):
        candidates.count[lane] = count[lane]
        candidates.last[lane] = last[lane]
        # Only read where two are wanted, and there are two candidates.
        candidates.first[lane] = total[lane] - last[lane]


def screen_factors(moved: Doubles2, kind: cython.int, factors: cython.float[:, :, ::1]) -> float:
    """Fill `Screen.factors` for units that are moved and scaled; return the greatest |w|²."""
    width: Index = moved.shape[1]
    longest: cython.double = 0.0
    with cython.nogil:
        for unit in range(factors.shape[0] * TILE_UNITS):
            group: Index = unit // TILE_UNITS
            lane: Index = unit % TILE_UNITS
            square: cython.double = 0.0
            for attribute in range(width):
                weight: cython.double = moved[unit, attribute] if unit < moved.shape[0] else 0.0
                square += weight * weight
                factors[group, 1 + attribute, lane] = -2 * weight if kind == EUCLIDEAN else weight
                factors[group, 1 + width + attribute, lane] = -weight * weight
            longest = square if square > longest else longest
            factors[group, 0, lane] = square if kind == EUCLIDEAN else 0.0
            if unit >= moved.shape[0]:
                factors[group, 0, lane] = INFINITY
    return longest
