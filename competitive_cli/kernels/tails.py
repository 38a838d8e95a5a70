"""What a column's sorted values say of its tails: which are long, and which values lie far out.

docs/scaling.md gives the reasons for the numbers. Each rule is written for the upper end, and
the values are mirrored for the lower.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, copysign, expm1, fabs

from .declarations import Doubles, Index
from .decorators import c_function, c_inline
from .logarithm import (
    FEWEST_IN_GROUP,
    LEAST_SKEW,
    Logarithm,
    Moments,
    are_small_counts,
    copy_logged,
    logarithm_for,
    mirror,
    moments_of,
)

# A column needs this many values besides its commonest to say anything of its tails.
FEWEST_JUDGED = 6
# The logarithm and the far values depend on each other, so they are found in turns.
MOST_ROUNDS = 3


# Far values lie beyond a gap of `GAP_SPANS + EXTRA_SPANS / distinct` spans of the others.
GAP_SPANS = 0.5
EXTRA_SPANS = 20.0
REPEATED_EXTRA_SPANS = 40.0  # for a sentinel that is known only by its repeats
# The gap must also be this many times the mean excess of the EXCESS_VALUES values before it.
GAP_EXCESSES = 8.0
EXCESS_VALUES = 20
# At most one in so many of the rows, and of the different values, is far.
ROWS_PER_FAR = 4
ROWS_PER_NINES = 2
DISTINCT_PER_FAR = 20
# A group is not far if its first values lie within this many spans of the rest.
GROUP_SPANS = 2.0

# Sentinels, which stand for no value.
FEWEST_REPEATS = 3
LARGEST_NINES = 1e15
# A lone 9 is an ordinary count, unless it has this many copies and this gap before it.
FEWEST_LONE_NINES = 5
LONE_NINE_GAP = 3.0
SENTINEL_MARGIN = 0.1  # the share of the gap before a sentinel that is far too

# How many values come before the far ones, where those begin, and whether they are a tight group.
End = cython.struct(count=Index, limit=cython.double, grouped=cython.bint)
# The arguments of `survey_tails` that hold for every column, and room for one column's work.
Survey = cython.struct(
    log_rows=cython.double, logs=cython.bint, scratch=cython.p_double, starts=cython.pointer[Index]
)
# A line of `data.tails.Tails`.
Tails = cython.struct(
    distinct=cython.double,
    low=cython.double,
    high=cython.double,
    origin=cython.double,
    cofactor=cython.double,
    mean=cython.double,
    deviation=cython.double,
    low_limit=cython.double,
    high_limit=cython.double,
    low_group=cython.double,
    high_group=cython.double,
)


def survey_tails(
    columns: cython.double[:, ::1],
    units: Doubles,
    log_rows: cython.double,
    logs: cython.bint,
    found: cython.double[:, ::1],
) -> None:
    """Fill a line of `found`, as `data.tails.Tails` names its fields, for each sorted column.

    A column is measured in its `units`, and has NaN last. `log_rows` is the logarithm of the rows
    that each sampled one stands for.
    """
    doubles: cython.double[::1] = np.empty(columns.shape[1] + 1)
    places: Index[::1] = np.empty(columns.shape[1] + 1, np.intp)
    scratch: cython.p_double = cython.address(doubles[0])
    starts: cython.pointer[Index] = cython.address(places[0])
    survey = Survey(log_rows=log_rows, logs=logs, scratch=scratch, starts=starts)
    with cython.nogil:
        for at in range(columns.shape[0]):
            values: cython.p_double = cython.address(columns[at, 0])
            count: Index = columns.shape[1]
            while count and values[count - 1] != values[count - 1]:
                count -= 1
            if count:
                line = cython.cast(cython.pointer[Tails], cython.address(found[at, 0]))
                survey_column(survey, values, count, units[at], line)


@c_function
def survey_column(
    survey: Survey,
    values: cython.p_double,
    count: Index,
    unit: cython.double,
    line: cython.pointer[Tails],
) -> cython.void:
    starts: cython.pointer[Index] = survey.starts
    log = Logarithm(origin=0.0, cofactor=0.0, side=0.0)
    distinct: Index = find_distinct(values, count, starts)
    commonest: Index = 0
    for at in range(distinct):
        commonest = max(commonest, starts[at + 1] - starts[at])
    if count - commonest >= FEWEST_JUDGED:
        upper: End = before_sentinels(values, count, unit, starts)
        mirror(values, upper.count)
        lower: End = before_sentinels(values, upper.count, unit, starts)
        mirror(values, upper.count)
        values, count = values + upper.count - lower.count, lower.count
        line.low_limit, line.high_limit = -lower.limit, upper.limit
        logs: cython.bint = survey.logs and not are_small_counts(values, count, unit)

        # The far values are not yet known, so a first logarithm is fitted to those near the middle.
        distinct = find_distinct(values, count, starts)
        low: cython.double = values[starts[trimmed_count(distinct)]]
        high: cython.double = values[starts[distinct - 1 - most_far(distinct)]]
        first: Index = 0
        end: Index = count
        while values[first] < low - (high - low):
            first += 1
        while values[end - 1] > high + (high - low):
            end -= 1
        if logs:
            log = logarithm_for(values + first, end - first)
        for at in range(MOST_ROUNDS):
            upper = far_end(survey, values, count, log, 1.0)
            lower = far_end(survey, values, count, log, -1.0)
            settled: cython.bint = first == count - lower.count and end == upper.count
            first, end = count - lower.count, upper.count
            if settled or not logs or at == MOST_ROUNDS - 1:
                break
            refitted: Logarithm = logarithm_for(values + first, end - first)
            # Values that only a logarithm kept from being far must not take it away.
            if refitted.cofactor or fabs(moments_of(values + first, end - first).skew) < LEAST_SKEW:
                log = refitted
        values, count = values + first, end - first
        line.low_limit, line.low_group = max(line.low_limit, -lower.limit), lower.grouped
        line.high_limit, line.high_group = min(line.high_limit, upper.limit), upper.grouped
    copy_logged(values, count, log, log.cofactor != 0, survey.scratch)
    moments: Moments = moments_of(survey.scratch, count)
    line.distinct = find_distinct(values, count, starts)
    line.low, line.high = values[0], values[count - 1]
    line.origin, line.cofactor = log.origin, log.cofactor
    line.mean, line.deviation = moments.mean, moments.deviation


@c_function
def before_sentinels(
    values: cython.p_double, count: Index, unit: cython.double, starts: cython.pointer[Index]
) -> End:
    """A last value that is all nines, or is repeated, needs only a modest gap to be far."""
    distinct: Index = find_distinct(values, count, starts)
    end = End(count=count, limit=INFINITY, grouped=False)
    while distinct > 2:
        distinct -= 1
        near: Index = starts[distinct]
        copies: Index = end.count - near
        gap: cython.double = values[near] - values[near - 1]
        span: cython.double = values[near - 1] - values[starts[trimmed_count(distinct)]]
        size: cython.double = fabs(values[near]) * unit + 1
        power: cython.double = 10.0
        while power < size < LARGEST_NINES:
            power *= 10
        stands_out: cython.bint = copies >= FEWEST_LONE_NINES and gap * unit >= LONE_NINE_GAP
        nines: cython.bint = size == power and (power > 10 or stands_out)
        nines &= gap > GAP_SPANS * span and ROWS_PER_NINES * (count - near) < count
        repeated: cython.bint = copies >= FEWEST_REPEATS and ROWS_PER_FAR * (count - near) <= count
        repeated &= gap > (GAP_SPANS + REPEATED_EXTRA_SPANS / distinct) * span
        if not (nines or repeated):
            break
        end.count, end.limit = near, values[near] - SENTINEL_MARGIN * gap
    return end


@c_function
def far_end(
    survey: Survey, values: cython.p_double, count: Index, log: Logarithm, side: cython.double
) -> End:
    """One end of the values, mirrored if `side` is -1. Only a long tail is judged by its log."""
    logged: cython.bint = log.cofactor > 0 and log.side != -side
    copy_logged(values, count, log, logged, survey.scratch)
    if side < 0:
        mirror(survey.scratch, count)
    end: End = upper_end(survey.scratch, count, survey.log_rows, survey.starts)
    if logged:
        end.limit = side * log.origin + log.cofactor * copysign(expm1(fabs(end.limit)), end.limit)
    return end


@c_function
def upper_end(
    values: cython.p_double, count: Index, log_rows: cython.double, starts: cython.pointer[Index]
) -> End:
    """Far values lie beyond a gap that is wide for the column's span, and for its tail."""
    distinct: Index = find_distinct(values, count, starts)
    end = End(count=count, limit=INFINITY, grouped=False)
    for last in range(distinct - 1 - most_far(distinct), distinct):
        near: Index = starts[last + 1]
        edge: cython.double = values[near - 1]
        span: cython.double = edge - values[starts[trimmed_count(distinct)]]
        gap: cython.double = values[near] - edge if near < count else INFINITY
        least: cython.double = (GAP_SPANS + EXTRA_SPANS / distinct) * span
        if span <= 0 or gap <= least or ROWS_PER_FAR * (count - near) > count:
            continue
        # In an exponential tail, the gap after the largest value is about the mean excess. The
        # top quarter counts as the value before it, so that one slip does not excuse the next.
        top: Index = min(EXCESS_VALUES, near // 4)
        excess: cython.double = 0.0
        for at in range(near - top, near):
            capped: cython.double = min(values[at], values[near - 1 - top // 4])
            excess += (capped - values[near - top - 1]) / (top - top // 4)
        least = max(least, (GAP_EXCESSES + log_rows) * excess)
        several: cython.bint = distinct - 1 - last >= FEWEST_IN_GROUP
        if several and values[starts[last + FEWEST_IN_GROUP]] - edge < GROUP_SPANS * span:
            continue
        if gap > least:
            tight: cython.bint = several and values[count - 1] - values[near] < gap
            return End(count=near, limit=edge + least, grouped=tight)
    return end


@c_inline
def most_far(distinct: Index) -> Index:
    """How many of the different values at one end may be far: a few, even in a short column."""
    return max(distinct // DISTINCT_PER_FAR, min(3, (distinct - 1) // 2))


@c_inline
def trimmed_count(distinct: Index) -> Index:
    """How many of the different values at the other end are left out of the span."""
    return max(distinct // DISTINCT_PER_FAR, min(2, (distinct - 1) // 3))


@c_function
def find_distinct(values: cython.p_double, count: Index, starts: cython.pointer[Index]) -> Index:
    """Count the different values; `starts` gets where each begins, and then `count`."""
    distinct: Index = 1
    starts[0] = 0
    for at in range(1, count):
        starts[distinct] = at
        distinct += values[at] != values[at - 1]
    starts[distinct] = count
    return distinct
