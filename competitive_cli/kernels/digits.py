"""Decimal digits to doubles and back, giving exactly what `float` and `repr` give."""

import cython
from cython.cimports.libc.math import fabs
from cython.cimports.libc.string import memcpy

from .constants import HIGHEST_POWER, LOWEST_POWER, MARKED, MEASURE, POWERS, TWO_WAY, WHOLE
from .declarations import Index

Word = cython.typedef(cython.ulonglong)
Bytes = cython.typedef(cython.const[cython.uchar][::1])
BytePointer = cython.typedef(cython.pointer[cython.const[cython.uchar]])

# 10**q is a little over POWER_BITS[q - LOWEST_POWER] * 2**POWER_SHIFTS[q - LOWEST_POWER].
POWER_BITS = cython.declare(Word[POWERS])
POWER_SHIFTS = cython.declare(cython.int[POWERS])
EXACT_TENS = cython.declare(cython.double[23])
EXACT_FIVES = cython.declare(Word[23])


@cython.cfunc
def tabulate_powers(ten: object, five: object) -> cython.void:
    """The bases are Python's own integers, which do not overflow."""
    for power in range(LOWEST_POWER, HIGHEST_POWER + 1):
        scaled = (ten ** max(power, 0) << 512) // ten ** max(-power, 0)
        spare = scaled.bit_length() - 64
        POWER_BITS[power - LOWEST_POWER] = scaled >> spare
        POWER_SHIFTS[power - LOWEST_POWER] = spare - 512
    for power in range(23):
        EXACT_TENS[power], EXACT_FIVES[power] = ten**power, five**power


tabulate_powers(10, 5)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def high_product(left: Word, right: Word) -> Word:
    """The upper half of the 128-bit product."""
    half: Word = (cython.cast(Word, 1) << 32) - 1
    cross: Word = (left >> 32) * (right & half) + ((left & half) * (right & half) >> 32)
    other: Word = (left & half) * (right >> 32) + (cross & half)
    return (left >> 32) * (right >> 32) + (cross >> 32) + (other >> 32)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def nearest_double(digits: Word, power: Index, cut: cython.bint) -> cython.double:
    """`digits * 10**power`, or -1 if it is too near a tie to tell. `cut` digits were dropped."""
    if digits >> 53 == 0 and -22 <= power <= 22:
        return digits / EXACT_TENS[-power] if power < 0 else digits * EXACT_TENS[power]
    if digits == 0 or not LOWEST_POWER <= power <= HIGHEST_POWER:
        return -1.0
    value: cython.double = digits
    bits: Word = 0
    memcpy(cython.address(bits), cython.address(value), 8)
    # The conversion may have rounded up to a power of two, which leaves one place to shift.
    shift: Index = max(0, 1086 - cython.cast(Index, bits >> 52))
    shift += 1 - cython.cast(Index, digits << shift >> 63)
    product: Word = high_product(digits << shift, POWER_BITS[power - LOWEST_POWER])
    spare: Index = 10 + cython.cast(Index, product >> 63)
    tie: Word = cython.cast(Word, 1) << (spare - 1)
    rest: Word = product & (2 * tie - 1)
    # The true product is less than 2 above this one, or 21 if digits were dropped.
    if rest <= tie and rest + (21 if cut else 2) > tie:
        return -1.0
    exponent: Word = 1138 + spare - shift + POWER_SHIFTS[power - LOWEST_POWER]
    bits = (exponent << 52) + (product >> spare) + (rest > tie)
    memcpy(cython.address(value), cython.address(bits), 8)
    return value


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_digit(byte: cython.uchar) -> cython.bint:
    return cython.cast(cython.uchar, byte - 48) < 10


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def read_number(
    text: BytePointer, at: Index, mark: cython.int, value: cython.p_double, sort: cython.p_int
) -> Index:
    """Read a plain number and return where it ends; -1 for anything else, codes included."""
    negative: cython.bint = text[at] == ord("-")
    at += negative | (text[at] == ord("+"))
    first: Index = at
    digits: Word = 0
    while is_digit(text[at]):
        digits = digits * 10 + (text[at] - 48)
        at += 1
    before: Index = at - first
    after: Index = 0
    sort[0] = WHOLE
    if text[at] == mark:
        at += 1
        while is_digit(text[at]):
            digits = digits * 10 + (text[at] - 48)
            at += 1
        after = at - first - before - 1
        if after == 0:
            return -1
        two_way: cython.bint = (after == 3) & (1 <= before <= 3) & (text[first] != 48)
        sort[0] = TWO_WAY if two_way else MARKED
    elif before == 0 or before > 15 or (before > 1 and text[first] == 48):
        return -1

    power: Index = -after
    cut: cython.bint = False
    place: Index
    if before + after > 19:
        # The sum may have wrapped: take only the first 19 digits that count.
        digits = 0
        for place in range(first, at):
            if is_digit(text[place]):
                if digits < cython.cast(Word, EXACT_TENS[18]):
                    digits = digits * 10 + (text[place] - 48)
                else:
                    cut = True
                    power += 1
    if text[at] | 32 == ord("e"):
        down: cython.bint = text[at + 1] == ord("-")
        at += 1 + (down | (text[at + 1] == ord("+")))
        first = at
        exponent: Index = 0
        while is_digit(text[at]) and at - first < 3:
            exponent = exponent * 10 + (text[at] - 48)
            at += 1
        if at == first:
            return -1
        power += -exponent if down else exponent
        sort[0] = MARKED if after else MEASURE
    size: cython.double = nearest_double(digits, power, cut)
    value[0] = size * (1 - 2 * negative)
    return at if size >= 0 else -1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def write_digits(digits: Word, decimals: Index, out: cython.p_uchar) -> Index:
    """Write `digits / 10**decimals`, and return its length."""
    count: Index = 1
    rest: Word = digits // 10
    while rest:
        rest //= 10
        count += 1
    length: Index = max(count, decimals + 1) + (decimals > 0)
    at: Index
    for at in range(length - 1, -1, -1):
        if decimals > 0 and at == length - 1 - decimals:
            out[at] = ord(".")
        else:
            out[at] = 48 + digits % 10
            digits //= 10
    return length


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def shifted_product(left: Word, right: Word, shift: Index) -> Word:
    return (high_product(left, right) << (64 - shift)) | (left * right >> shift)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def write_number(value: cython.double, out: cython.p_uchar) -> Index:
    """Write the fewest digits that read back the same; -1 if the number is huge or tiny."""
    size: cython.double = fabs(value)
    if size >= 1e15 or 0 < size < 1e-4:
        return -1
    sign: Index = value < 0
    out[0] = ord("-")
    if size == cython.cast(cython.longlong, size):
        return sign + write_digits(cython.cast(cython.longlong, size), 0, out + sign)

    bits: Word = 0
    memcpy(cython.address(bits), cython.address(size), 8)
    top: Word = cython.cast(Word, 1) << 52
    quarters: Word = 4 * (top | (bits & (top - 1)))
    binary: Index = cython.cast(Index, bits >> 52) - 1023
    # Scaled to 17 or 18 digits, the number and the ends of its interval are exact in 128 bits.
    decimals: Index = 16 - ((binary * 1233) >> 12)
    five: Word = EXACT_FIVES[decimals]
    shift: Index = 54 - binary - decimals
    low: Word = shifted_product(quarters - (1 if quarters == 4 * top else 2), five, shift) + 1
    high: Word = shifted_product(quarters + 2, five, shift)
    halves: Word = shifted_product(quarters, five, shift - 1)
    exact: cython.bint = quarters * five << (65 - shift) == 0
    unit: Word = 1
    while (low + 9) // 10 <= high // 10:
        low, high = (low + 9) // 10, high // 10
        unit *= 10
        decimals -= 1
    digits: Word = halves // (2 * unit)
    rest: Word = halves - digits * 2 * unit
    digits += rest > unit or (rest == unit and (not exact or digits & 1 == 1))
    return sign + write_digits(min(max(digits, low), high), decimals, out + sign)
