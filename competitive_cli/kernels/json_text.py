"""Plain values as JSON, spelt as Python's `json` spells them."""

from collections.abc import Mapping

import cython
from cython.cimports.libc.math import isfinite, rint, signbit
from cython.cimports.libc.string import memcpy

from .declarations import Index
from .digits import write_number

JSON_BUFFER = 65536
# Enough for a number, or for what stands between two members.
JSON_SPARE = 64


@cython.cfunc
def is_json_container(value: object) -> cython.bint:
    """A subclass, such as a named tuple, does not count."""
    if value is None or isinstance(value, (float, str, int)):
        return False
    if isinstance(value, (dict, list, tuple)):
        return type(value) is dict or type(value) is list or type(value) is tuple
    return isinstance(value, Mapping)


@cython.final
@cython.cclass
class JsonWriter:
    """Passes pieces of UTF-8 to `write`. `spell` gives the JSON of whatever is unusual."""

    write: object
    spell: object
    out: cython.uchar[JSON_BUFFER]
    used: Index

    def __init__(self, write: object, spell: object) -> None:
        self.write, self.spell = write, spell

    def document(self, value: object) -> None:
        self.put_value(value, 0)
        self.put(b"\n")
        self.make_room(JSON_BUFFER)

    @cython.cfunc
    def make_room(self, size: Index) -> cython.int:
        if self.used + size > JSON_BUFFER:
            self.write(cython.cast(cython.p_char, self.out)[: self.used])
            self.used = 0
        return 0

    @cython.cfunc
    def put(self, piece: bytes) -> cython.int:
        self.make_room(len(piece))
        if len(piece) > JSON_BUFFER:
            self.write(piece)
        else:
            memcpy(self.out + self.used, cython.cast(cython.p_char, piece), len(piece))
            self.used += len(piece)
        return 0

    @cython.cfunc
    def put_spelt(self, value: object) -> cython.int:
        return self.put(self.spell(value).encode("utf-8", "backslashreplace"))

    @cython.cfunc
    def put_float(self, value: cython.double) -> cython.int:
        self.make_room(JSON_SPARE)
        usual: cython.bint = isfinite(value) and not (value == 0 and signbit(value))
        length: Index = write_number(value, self.out + self.used) if usual else -1
        if length < 0:
            return self.put_spelt(value)
        self.used += length
        return self.put(b".0") if value == rint(value) else 0

    @cython.cfunc
    def put_string(self, text: str) -> cython.int:
        size: Index = len(text)
        if size > JSON_BUFFER - JSON_SPARE:
            return self.put_spelt(text)
        self.make_room(size + 2)
        out: cython.p_uchar = self.out + self.used
        for at in range(size):
            code: cython.uint = ord(text[at])
            if code < ord(" ") or code > ord("~") or code == ord('"') or code == ord("\\"):
                return self.put_spelt(text)
            out[at + 1] = code
        out[0] = out[size + 1] = ord('"')
        self.used += size + 2
        return 0

    @cython.cfunc
    def put_value(self, value: object, depth: Index) -> cython.int:
        if type(value) is float:
            return self.put_float(value)
        if type(value) is str:
            return self.put_string(value)
        if value is None or value is True or value is False:
            return self.put(b"null" if value is None else b"true" if value else b"false")
        if type(value) is int:
            return self.put(str(value).encode())
        if isinstance(value, (list, tuple)):
            return self.put_list(value, depth)
        if type(value) is dict:
            return self.put_object(value, depth)
        if isinstance(value, Mapping):
            return self.put_object(dict(value.items()), depth)
        return self.put_spelt(value)

    @cython.cfunc
    def put_gap(self, comma: cython.bint, depth: Index) -> cython.int:
        """What goes before a member or a closing bracket. A depth below 0 keeps to the line."""
        if depth < 0:
            return self.put(b", ") if comma else 0
        self.put(b",\n" if comma else b"\n")
        for _level in range(depth):
            self.put(b"  ")
        return 0

    @cython.cfunc
    def inner_depth(self, members: object, depth: Index) -> Index:
        if depth >= 0:
            for member in members:
                if is_json_container(member):
                    return depth + 1
        return -2

    @cython.cfunc
    def put_list(self, members: object, depth: Index) -> cython.int:
        inner: Index = self.inner_depth(members, depth)
        later: cython.bint = False
        self.put(b"[")
        for member in members:
            self.put_gap(later, inner)
            self.put_value(member, inner)
            later = True
        self.put_gap(False, inner - 1)
        return self.put(b"]")

    @cython.cfunc
    def put_object(self, members: dict, depth: Index) -> cython.int:
        inner: Index = self.inner_depth(members.values(), depth)
        later: cython.bint = False
        self.put(b"{")
        for key, member in members.items():
            self.put_gap(later, inner)
            self.put_value(key if isinstance(key, str) else self.spell(key), inner)
            self.put(b": ")
            self.put_value(member, inner)
            later = True
        self.put_gap(False, inner - 1)
        return self.put(b"}")
