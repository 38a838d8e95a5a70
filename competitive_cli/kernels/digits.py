"""Decimal digits to doubles and back, giving exactly what `float` and `repr` give."""

import cython
from cython.cimports.libc.math import fabs
from cython.cimports.libc.string import memcpy

from .constants import MARKED, MEASURE, TWO_WAY, WHOLE
from .declarations import BytePointer, Index
from .decorators import c_inline

UInt64 = cython.typedef(cython.ulonglong)

# The powers of ten that numbers are scaled by here. Python reads those that need others.
LOWEST_POWER = -128
POWERS = 193
# 10**q is a little over POWER_BITS[q - LOWEST_POWER] * 2**POWER_SHIFTS[q - LOWEST_POWER].
POWER_BITS = cython.declare(UInt64[POWERS])
POWER_SHIFTS = cython.declare(cython.int[POWERS])
EXACT_TENS = cython.declare(cython.double[23])
EXACT_FIVES = cython.declare(UInt64[23])


@cython.cfunc
def tabulate_powers(ten: object, five: object) -> cython.void:
    """The bases are Python's own integers, which do not overflow."""
    for power in range(LOWEST_POWER, LOWEST_POWER + POWERS):
        scaled = (ten ** max(power, 0) << 512) // ten ** max(-power, 0)
        spare = scaled.bit_length() - 64
        POWER_BITS[power - LOWEST_POWER] = scaled >> spare
        POWER_SHIFTS[power - LOWEST_POWER] = spare - 512
    for power in range(23):
        EXACT_TENS[power], EXACT_FIVES[power] = ten**power, five**power


tabulate_powers(10, 5)


@c_inline
def high_product(left: UInt64, right: UInt64) -> UInt64:
    """The upper half of the 128-bit product."""
    half: UInt64 = (cython.cast(UInt64, 1) << 32) - 1
    cross: UInt64 = (left >> 32) * (right & half) + ((left & half) * (right & half) >> 32)
    other: UInt64 = (left & half) * (right >> 32) + (cross & half)
    return (left >> 32) * (right >> 32) + (cross >> 32) + (other >> 32)


@c_inline
def nearest_double(digits: UInt64, power: Index, truncated: cython.bint) -> cython.double:
    """`digits * 10**power`, or -1 if too near a tie to tell. `truncated` if digits were dropped."""
    if digits >> 53 == 0 and -22 <= power <= 22:
        return digits / EXACT_TENS[-power] if power < 0 else digits * EXACT_TENS[power]
    if digits == 0 or not LOWEST_POWER <= power < LOWEST_POWER + POWERS:
        return -1.0
    value: cython.double = digits
    bits: UInt64 = 0
    memcpy(cython.address(bits), cython.address(value), 8)
    # The conversion may have rounded up to a power of two, which leaves one place to shift.
    shift: Index = max(0, 1086 - cython.cast(Index, bits >> 52))
    shift += 1 - cython.cast(Index, digits << shift >> 63)
    product: UInt64 = high_product(digits << shift, POWER_BITS[power - LOWEST_POWER])
    spare: Index = 10 + cython.cast(Index, product >> 63)
    tie: UInt64 = cython.cast(UInt64, 1) << (spare - 1)
    rest: UInt64 = product & (2 * tie - 1)
    # The true product is less than 2 above this one, or 21 if digits were dropped.
    if rest <= tie and rest + (21 if truncated else 2) > tie:
        return -1.0
    exponent: UInt64 = 1138 + spare - shift + POWER_SHIFTS[power - LOWEST_POWER]
    bits = (exponent << 52) + (product >> spare) + (rest > tie)
    memcpy(cython.address(value), cython.address(bits), 8)
    return value


@c_inline
def is_digit(byte: cython.uchar) -> cython.bint:
    return cython.cast(cython.uchar, byte - ord("0")) < 10


@c_inline
def read_number(
    text: BytePointer,
    at: Index,
    mark: cython.int,
    value: cython.p_double,
    number_type: cython.p_int,
) -> Index:
    """Read a plain number and return where it ends; -1 for anything else, such as the code 007."""
    negative: cython.bint = text[at] == ord("-")
    at += negative | (text[at] == ord("+"))
    first: Index = at
    digits: UInt64 = 0
    while is_digit(text[at]):
        digits = digits * 10 + (text[at] - ord("0"))
        at += 1
    before: Index = at - first
    after: Index = 0
    number_type[0] = WHOLE
    if text[at] == mark:
        at += 1
        while is_digit(text[at]):
            digits = digits * 10 + (text[at] - ord("0"))
            at += 1
        after = at - first - before - 1
        if after == 0:
            return -1
        two_way: cython.bint = (after == 3) & (1 <= before <= 3) & (text[first] != ord("0"))
        number_type[0] = TWO_WAY if two_way else MARKED
    elif before == 0 or before > 15 or (before > 1 and text[first] == ord("0")):
        return -1

    power: Index = -after
    truncated: cython.bint = False
    if before + after > 19:
        # The sum may have wrapped: take only the first 19 digits that count.
        digits = 0
        for place in range(first, at):
            if is_digit(text[place]):
                if digits < cython.cast(UInt64, EXACT_TENS[18]):
                    digits = digits * 10 + (text[place] - ord("0"))
                else:
                    truncated = True
                    power += 1
    if text[at] | 32 == ord("e"):
        negative_exponent: cython.bint = text[at + 1] == ord("-")
        at += 1 + (negative_exponent | (text[at + 1] == ord("+")))
        first = at
        exponent: Index = 0
        while is_digit(text[at]) and at - first < 3:
            exponent = exponent * 10 + (text[at] - ord("0"))
            at += 1
        if at == first:
            return -1
        power += -exponent if negative_exponent else exponent
        number_type[0] = MARKED if after else MEASURE
    size: cython.double = nearest_double(digits, power, truncated)
    value[0] = size * (1 - 2 * negative)
    return at if size >= 0 else -1


@c_inline
def write_digits(digits: UInt64, decimals: Index, out: cython.p_uchar) -> Index:
    """Write `digits / 10**decimals`, and return its length."""
    count: Index = 1
    rest: UInt64 = digits // 10
    while rest:
        rest //= 10
        count += 1
    length: Index = max(count, decimals + 1) + (decimals > 0)
    for at in range(length - 1, -1, -1):
        if decimals > 0 and at == length - 1 - decimals:
            out[at] = ord(".")
        else:
            out[at] = ord("0") + digits % 10
            digits //= 10
    return length


@c_inline
def shifted_product(left: UInt64, right: UInt64, shift: Index) -> UInt64:
    return (high_product(left, right) << (64 - shift)) | (left * right >> shift)


@c_inline
def write_number(value: cython.double, out: cython.p_uchar) -> Index:
    """Write the fewest digits that read back the same; -1 if the number is huge or tiny."""
    size: cython.double = fabs(value)
    if size >= 1e15 or 0 < size < 1e-4:
        return -1
    sign: Index = value < 0
    out[0] = ord("-")
    if size == cython.cast(cython.longlong, size):
        return sign + write_digits(cython.cast(cython.longlong, size), 0, out + sign)

    bits: UInt64 = 0
    memcpy(cython.address(bits), cython.address(size), 8)
    top: UInt64 = cython.cast(UInt64, 1) << 52
    quarters: UInt64 = 4 * (top | (bits & (top - 1)))
    binary: Index = cython.cast(Index, bits >> 52) - 1023
    # Scaled to 17 or 18 digits, the number and the ends of its interval are exact in 128 bits.
    decimals: Index = 16 - ((binary * 1233) >> 12)
    five: UInt64 = EXACT_FIVES[decimals]
    shift: Index = 54 - binary - decimals
    low: UInt64 = shifted_product(quarters - (1 if quarters == 4 * top else 2), five, shift) + 1
    high: UInt64 = shifted_product(quarters + 2, five, shift)
    halves: UInt64 = shifted_product(quarters, five, shift - 1)
    exact: cython.bint = quarters * five << (65 - shift) == 0
    unit: UInt64 = 1
    while (low + 9) // 10 <= high // 10:
        low, high = (low + 9) // 10, high // 10
        unit *= 10
        decimals -= 1
    digits: UInt64 = halves // (2 * unit)
    rest: UInt64 = halves - digits * 2 * unit
    digits += rest > unit or (rest == unit and (not exact or digits & 1 == 1))
    return sign + write_digits(min(max(digits, low), high), decimals, out + sign)
