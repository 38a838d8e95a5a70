"""Texts that lie in one pool of UTF-8, each from its start to its end."""

import cython
from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8
from cython.cimports.libc.string import memcmp, memcpy

from .declarations import BytePointer, Bytes, Index, Longs
from .decorators import c_inline
from .digits import UInt64


@c_inline
def hash_text(text: BytePointer, size: Index, seed: Index) -> UInt64:
    """Its low bits are fit to pick a slot."""
    factor: UInt64 = cython.cast(UInt64, 1540483477) << 32 | 461845907
    hashed: UInt64 = cython.cast(UInt64, seed + size) * factor
    word: UInt64 = 0
    at: Index = 0
    if size < 8:
        for place in range(size):
            word = word << 8 | text[place]
    else:
        while at + 8 < size:
            memcpy(cython.address(word), text + at, 8)
            hashed = (hashed ^ word) * factor
            hashed ^= hashed >> 32
            at += 8
        memcpy(cython.address(word), text + size - 8, 8)
    hashed = (hashed ^ word) * factor
    return (hashed ^ hashed >> 32) * factor >> 32


def decode_texts(pool: Bytes, starts: Longs, ends: Longs) -> list:
    text: cython.p_char = cython.cast(cython.p_char, cython.address(pool[0]))
    texts: list = []
    for at in range(starts.shape[0]):
        size: Index = ends[at] - starts[at]
        texts.append(PyUnicode_DecodeUTF8(text + starts[at], size, "surrogatepass"))
    return texts


def copy_texts(pool: Bytes, starts: Longs, ends: Longs, out: cython.uchar[::1]) -> None:
    """Write them end to end."""
    used: Index = 0
    with cython.nogil:
        for at in range(starts.shape[0]):
            size: Index = ends[at] - starts[at]
            memcpy(cython.address(out[used]), cython.address(pool[starts[at]]), size)
            used += size


def find_first_texts(
    pool: Bytes, starts: Longs, ends: Longs, slots: cython.int[::1], firsts: cython.longlong[::1]
) -> None:
    """For each text, the first that equals it. `slots` is zeroed, and a power of two long."""
    mask: Index = slots.shape[0] - 1
    with cython.nogil:
        for at in range(starts.shape[0]):
            text: BytePointer = cython.address(pool[starts[at]])
            size: Index = ends[at] - starts[at]
            slot: Index = hash_text(text, size, 0) & mask
            while slots[slot]:
                other: Index = slots[slot] - 1
                same_size: cython.bint = ends[other] - starts[other] == size
                if same_size and memcmp(cython.address(pool[starts[other]]), text, size) == 0:
                    break
                slot = (slot + 1) & mask
            else:
                slots[slot] = at + 1
            firsts[at] = slots[slot] - 1
