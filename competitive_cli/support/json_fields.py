"""Values taken from parsed JSON, each checked for its type, shape and range."""

from __future__ import annotations

import sys
from collections.abc import Collection
from typing import Any

import numpy as np

from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory

_NUMBERS = {int, float}
# Squared distances between numbers beyond this size would overflow.
_LARGEST = 1e150


class DamageError(Exception):
    """A value is not what the format promises; the message names it."""


class Fields:
    """A JSON object. A key that is absent reads as null."""

    def __init__(self, values: Any, place: str = "") -> None:
        if not isinstance(values, dict):
            raise DamageError(f"{place} must be an object")
        self.values: dict[str, Any] = values
        self.place = place

    def has(self, key: str) -> bool:
        return self.values.get(key) is not None

    def require(self, holds: object, key: str, promise: str) -> None:
        if not holds:
            problem = f"must be {promise}" if key in self.values else "is missing"
            raise DamageError(f"{self._path(key)} {problem}")

    def require_version(self, newest: int, noun: str, file: str) -> None:
        """Refuse a file whose format is newer than this release knows."""
        if (version := self.whole("version")) > newest:
            raise InputError(
                f"the {noun} has version {version}, which is newer than this complearn reads "
                f"({newest}); upgrade complearn",
                file,
            )
        self.require(version >= 1, "version", "1 or more")

    def object(self, key: str) -> Fields:
        return Fields(self._typed(key, dict, "an object"), self._path(key))

    def objects(self, key: str) -> list[Fields]:
        members = self._typed(key, list, "a list")
        return [Fields(member, f"{self._path(key)}[{at}]") for at, member in enumerate(members)]

    def switch(self, key: str) -> bool:
        return self._typed(key, bool, "true or false")

    def text(self, key: str) -> str:
        return self._typed(key, str, "text")

    def word(self, key: str, words: Collection[str]) -> Any:
        self.require(self.text(key) in words, key, f"one of {', '.join(words)}")
        return self.values[key]

    def labels(self, key: str) -> tuple[str, ...]:
        labels = self._typed(key, list, "a list")
        texts = {str}.issuperset(map(type, labels))
        self.require(texts and len(set(labels)) == len(labels), key, "different texts")
        return tuple(labels)

    def number(self, key: str) -> float:
        self.require(is_number(self.values.get(key)), key, "a number")
        return float(self.values[key])

    def whole(self, key: str) -> int:
        self.require(self.number(key).is_integer(), key, "a whole number")
        return int(self.values[key])

    def numbers(self, key: str, count: int | None = None) -> Array:
        return _numbers(self._typed(key, list, "a list"), count, self._path(key))

    def indices(self, key: str, count: int | None, below: int) -> Array:
        numbers = self.numbers(key, count)
        valid = ((numbers >= 0) & (numbers < below) & (numbers % 1 == 0)).all()
        self.require(valid, key, f"whole numbers from 0 to {below - 1}")
        return numbers.astype(np.intp)

    def matrix(self, key: str, rows: int | None, width: int) -> Array:
        """What `matrix_rows` wrote; `rows` is None where any number above 0 will do."""
        lines = self._typed(key, list, "a list")
        self.require(lines and rows in (None, len(lines)), key, f"{rows or 'one or more'} rows")
        require_memory(32 * len(lines) * width, "the model", "use a larger machine")
        matrix = np.zeros((len(lines), width))
        for at, line in enumerate(lines):
            place = f"{self._path(key)}[{at}]"
            if isinstance(line, list):
                matrix[at] = _numbers(line, width, place)
            else:
                stored = Fields(line, place)
                columns = stored.indices("columns", None, width)
                stored.require((np.diff(columns) > 0).all(), "columns", "in rising order")
                matrix[at, columns] = stored.numbers("values", len(columns))
        return matrix

    def _typed(self, key: str, kind: type, promise: str) -> Any:
        self.require(isinstance(self.values.get(key), kind), key, promise)
        return self.values[key]

    def _path(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key


def matrix_rows(matrix: Array) -> list[Any]:
    """A list for each row or, where most of the row is zero, its other columns and values."""
    rows: list[Any] = []
    for row in matrix:
        columns = np.flatnonzero(row)
        if 2 * len(columns) + 16 < len(row):
            rows.append({"columns": columns.tolist(), "values": row[columns].tolist()})
        else:
            rows.append(row.tolist())
    return rows


def is_number(value: Any) -> bool:
    """Whether a value is a finite number, and not true or false."""
    return type(value) in _NUMBERS and abs(value) <= sys.float_info.max


def _numbers(values: list[Any], count: int | None, place: str) -> Array:
    if count not in (None, len(values)):
        raise DamageError(f"{place} must hold {count} numbers, not {len(values)}")
    if _NUMBERS.issuperset(map(type, values)) and max(map(abs, values), default=0) < _LARGEST:
        numbers = np.array(values, float)
        if np.isfinite(numbers).all():
            return numbers
    raise DamageError(f"{place} must hold only numbers below {_LARGEST:g} in size")


def member(parent: Any, key: str, kind: type) -> Any:
    """A member of a document that may have been edited; an empty one if it is not of that kind."""
    found = parent.get(key) if isinstance(parent, dict) else None
    return found if isinstance(found, kind) else kind()
