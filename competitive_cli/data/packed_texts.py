"""Many strings in one pool of UTF-8, which become Python's only if someone looks at them.

An export's ids and addresses are read, counted and stored, and most commands never do.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from competitive_cli import kernels
from competitive_cli.support.arrays import Array


class PackedTexts(Sequence[str]):
    """The pool ends in a spare 0, so that even an empty text starts within it."""

    def __init__(self, pool: Array, starts: Array, ends: Array) -> None:
        self.pool, self.starts, self.ends = pool, starts, ends

    @classmethod
    def of(cls, texts: Sequence[str]) -> PackedTexts:
        if isinstance(texts, PackedTexts):
            return texts
        joined = "".join(texts)
        encoded = texts if joined.isascii() else map(_encoded, texts)
        sizes = np.fromiter(map(len, encoded), np.int64, len(texts))
        return cls._end_to_end(np.frombuffer(_encoded(joined + "\0"), np.uint8), sizes)

    @classmethod
    def joined(cls, parts: Sequence[Sequence[str]]) -> PackedTexts:
        """The texts of all the parts, end to end in a pool that holds nothing else."""
        packed = list(map(cls.of, parts))
        if len(packed) == 1 and packed[0]._fills_pool():
            return packed[0]
        sizes = [part.sizes for part in packed]
        pool, used = np.zeros(sum(each.sum() for each in sizes) + 1, np.uint8), 0
        for part, each in zip(packed, sizes, strict=True):
            kernels.copy_texts(*part.arrays, pool[used:])
            used += each.sum()
        return cls._end_to_end(pool, np.concatenate(sizes))

    @classmethod
    def _end_to_end(cls, pool: Array, sizes: Array) -> PackedTexts:
        ends = np.cumsum(sizes)
        return cls(pool, ends - sizes, ends)

    def _fills_pool(self) -> bool:
        return np.array_equal(np.append(self.starts, len(self.pool) - 1), np.append(0, self.ends))

    @property
    def arrays(self) -> tuple[Array, Array, Array]:
        """As the kernels take them."""
        return self.pool, self.starts, self.ends

    @property
    def sizes(self) -> Array:
        """In bytes."""
        return self.ends - self.starts

    @property
    def first_bytes(self) -> Array:
        """0 for an empty text."""
        return self.pool.take(self.starts) * (self.ends > self.starts)

    def take(self, places: Array) -> PackedTexts:
        return PackedTexts(self.pool, self.starts[places], self.ends[places])

    def changed(self, places: Array, change: Callable[[list[str]], Iterable[str]]) -> PackedTexts:
        """With what `change` makes of the texts in these places."""
        if not len(places):
            return self
        more = PackedTexts.of(list(change(self.take(places)._strings)))
        starts, ends, used = self.starts.copy(), self.ends.copy(), len(self.pool)
        starts[places], ends[places] = more.starts + used, more.ends + used
        return PackedTexts(np.concatenate([self.pool, more.pool]), starts, ends)

    def places_of(self, text: str) -> Array:
        wanted = _encoded(text)
        places = np.flatnonzero(self.sizes == len(wanted))
        for at, byte in enumerate(wanted):
            if not len(places):
                break
            places = places[self.pool[self.starts[places] + at] == byte]
        return places

    def firsts(self) -> Array:
        """For each text, the place of the first that equals it."""
        firsts = np.empty(len(self), np.int64)
        slots = np.zeros(1 << (3 * len(self)).bit_length(), np.int32)
        kernels.find_first_texts(*self.arrays, slots, firsts)
        return firsts

    @cached_property
    def _strings(self) -> list[str]:
        return kernels.decode_texts(*self.arrays)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return self.take(np.arange(*at.indices(len(self))))._strings
        return self._strings[at]

    def __iter__(self) -> Iterator[str]:
        return iter(self._strings)

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and len(self.places_of(text)) > 0

    def __eq__(self, other: object) -> bool:
        comparable = isinstance(other, list | PackedTexts) and len(other) == len(self)
        return comparable and self._strings == list(other)  # type: ignore[call-overload]

    def __repr__(self) -> str:
        return repr(self._strings)

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedTexts, PackedTexts.joined([self]).arrays


def picked(texts: Sequence[str], places: Array) -> Sequence[str]:
    """The texts in these places, which stay packed if they were."""
    if isinstance(texts, PackedTexts):
        return texts.take(places)
    return list(map(texts.__getitem__, places.tolist()))


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
