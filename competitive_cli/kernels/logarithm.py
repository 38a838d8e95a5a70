"""The logarithm that shortens the long tail of a sorted column, if it has one, and its moments."""

import cython
from cython.cimports.libc.math import sqrt, trunc

from .declarations import Index
from .decorators import c_function, c_inline
from .transforms import signed_log

# A tail is measured from the median to one of these quantiles.
LOW_QUANTILE = 0.025
HIGH_QUANTILE = 0.975
LEAST_SKEW = 1.0
LEAST_TAIL_RATIO = 2.0  # of a lone long tail to the other
LEAST_TAIL_QUARTILES = 4.0  # for each of two long tails, in interquartile ranges
LEAST_TRAIL_RATIO = 1.6  # of two long tails together to the middle 80%
SMALL_COUNT_SPAN = 10.0
# A group at one end is no tail, and is not far.
FEWEST_IN_GROUP = 5
GROUP_DEVIATION = 0.3  # at most, as a share of its distance from the rest

# A cofactor of 0 is no logarithm. `side` is 1 for an upper tail, -1 for a lower, and 0 for both.
Logarithm = cython.struct(origin=cython.double, cofactor=cython.double, side=cython.double)
Moments = cython.struct(mean=cython.double, deviation=cython.double, skew=cython.double)


@c_function
def are_small_counts(values: cython.p_double, count: Index, unit: cython.double) -> cython.bint:
    """Such as children in a household: a logarithm would only separate none from some."""
    at: Index = 0
    while at < count and values[at] * unit == trunc(values[at] * unit):
        at += 1
    return at == count and (values[count - 1] - values[0]) * unit <= SMALL_COUNT_SPAN


@c_function
def logarithm_for(values: cython.p_double, count: Index) -> Logarithm:
    log = Logarithm(origin=0.0, cofactor=0.0, side=0.0)
    middle: cython.double = quantile(values, count, 0.5)
    quartiles: cython.double = quantile(values, count, 0.75) - quantile(values, count, 0.25)
    below: cython.double = middle - quantile(values, count, LOW_QUANTILE)
    above: cython.double = quantile(values, count, HIGH_QUANTILE) - middle
    deciles: cython.double = quantile(values, count, 0.9) - quantile(values, count, 0.1)
    # A thin ring round a dense core reaches as far, but does not trail off.
    trails: cython.bint = below + above > LEAST_TRAIL_RATIO * deciles
    if trails and min(below, above) > LEAST_TAIL_QUARTILES * quartiles > 0:
        return Logarithm(origin=middle, cofactor=quartiles, side=0.0)
    skew: cython.double = moments_of(values, count).skew
    if skew > LEAST_SKEW:
        log = upper_logarithm(values, count)
    elif skew < -LEAST_SKEW and middle <= 0:
        # Debts have a long tail too. Marks that crowd under their maximum have none.
        mirror(values, count)
        log = upper_logarithm(values, count)
        mirror(values, count)
        log.origin, log.side = -log.origin, -1.0
    return log


@c_function
def upper_logarithm(values: cython.p_double, count: Index) -> Logarithm:
    """The logarithm that puts the median halfway between the ends of the middle 95%."""
    origin: cython.double = quantile(values, count, LOW_QUANTILE)
    below: cython.double = quantile(values, count, 0.5) - origin
    above: cython.double = quantile(values, count, HIGH_QUANTILE) - origin - below
    floor: Index = 0
    while floor < count and values[floor] <= origin:
        floor += 1
    if floor == count or above < LEAST_TAIL_RATIO * below or ends_in_a_group(values, count):
        return Logarithm(origin=0.0, cofactor=0.0, side=0.0)
    cofactor: cython.double = below * (below / (above - below)) if below else 0.0
    # The more rows lie on the floor, as zeros do, the less they may be separated from the rest.
    step: cython.double = quantile(values + floor, count - floor, 0.25) - origin
    return Logarithm(origin=origin, cofactor=max(cofactor, 2 * step * floor / count), side=1.0)


@c_function
def ends_in_a_group(values: cython.p_double, count: Index) -> cython.bint:
    """Whether the upper part of the best split in two is a tight group, and so no tail."""
    whole: Moments = moments_of(values, count)
    total: cython.double = 0.0
    best: cython.double = 0.0
    split: Index = count - 1
    for at in range(1, count):
        total += (values[at - 1] - whole.mean) / whole.deviation
        if total * total > best * at * (count - at):
            best, split = total * total / at / (count - at), at
    upper: Moments = moments_of(values + split, count - split)
    apart: cython.double = (upper.mean - whole.mean) * count / split
    return count - split >= FEWEST_IN_GROUP and upper.deviation < GROUP_DEVIATION * apart


@c_function
def copy_logged(
    values: cython.p_double, count: Index, log: Logarithm, logged: cython.bint, out: cython.p_double
) -> cython.void:
    for at in range(count):
        out[at] = values[at]
    if logged:
        for at in range(count):
            out[at] = signed_log((values[at] - log.origin) / log.cofactor)


@c_function
def moments_of(values: cython.p_double, count: Index) -> Moments:
    """Of sorted values, which are measured in their range so that no power overflows."""
    span: cython.double = values[count - 1] - values[0]
    if not span > 1e-300:
        return Moments(mean=values[0], deviation=0.0, skew=0.0)
    middle: cython.double = values[count // 2]
    inverse: cython.double = 1.0 / span
    first: cython.double = 0.0
    second: cython.double = 0.0
    third: cython.double = 0.0
    for at in range(count):
        moved: cython.double = (values[at] - middle) * inverse
        first += moved
        second += moved * moved
        third += moved * moved * moved
    first, second, third = first / count, second / count, third / count
    deviation: cython.double = sqrt(second - first * first)
    third += first * (2 * first * first - 3 * second)
    skew: cython.double = third / (deviation * deviation * deviation)
    return Moments(mean=middle + first * span, deviation=deviation * span, skew=skew)


@c_inline
def quantile(values: cython.p_double, count: Index, share: cython.double) -> cython.double:
    return values[cython.cast(Index, share * (count - 1) + 0.5)]


@c_function
def mirror(values: cython.p_double, count: Index) -> cython.void:
    """Negate sorted values, and keep them sorted."""
    for at in range((count + 1) // 2):
        values[at], values[count - 1 - at] = -values[count - 1 - at], -values[at]
