"""Columns that are one quantity at many places: the cells of a grid, or the points of a curve."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

LATITUDE, LONGITUDE = "lat", "lon"
FIELD_NOTES = ("variable", "unit", "level", "time", "calendar")
# A cell at a pole has no area, but its weight must have an inverse.
_LEAST_AREA = 1e-4
# Where this share of a table's names are numbered alike, the others are no part of its curve.
_NUMBERED_SHARE = 0.75
# A time of day, or a number. A dash after a letter or a digit is no minus sign.
_NUMBER = r"(\d+(?::\d\d){1,2}|(?:(?<![^\W_])-)?\d+(?:[.,]\d+)?(?:[eE][-+]\d\d)?)"
# Coordinates that differ by fewer degrees differ only by rounding.
_SAME_DEGREES = 1e-4


class Axis(NamedTuple):
    name: str
    size: int
    values: tuple[Any, ...] = ()  # its coordinates, numbers or names, if it has any

    @property
    def labels(self) -> list[str]:
        return [
            value if isinstance(value, str) else repr(value).removesuffix(".0")
            for value in self.values or range(self.size)
        ]

    def written_like(self, other: Axis) -> Axis:
        """With the other's numbers for the same latitudes or longitudes: -10 for 350, say."""
        if self.name not in (LATITUDE, LONGITUDE) or self.name != other.name:
            return self
        own, others = np.array(self.values), np.array(other.values)
        if not (own.size and others.size and own.dtype.kind == others.dtype.kind == "f"):
            return self
        values, rising = own.copy(), np.sort(own)
        for turn in 0, 360, -360:
            wanted = others[~np.isin(others, values)]
            places = np.searchsorted(rising, wanted + turn - _SAME_DEGREES).clip(max=self.size - 1)
            places = np.argsort(own)[places]
            alike = np.abs(own[places] - wanted - turn) <= _SAME_DEGREES
            alike &= ~np.isin(values[places], others)
            values[places[alike]] = wanted[alike]
        return self._replace(values=tuple(values.tolist()))

    def __str__(self) -> str:
        return self.name + (f" {self.labels[0]} to {self.labels[-1]}" if self.values else "")


@dataclass(frozen=True)
class Field:
    axes: tuple[Axis, ...]  # in the order of the cells, so that the last changes fastest
    columns: tuple[str, ...] = ()  # a curve's names in its table; a grid's cells name themselves
    variable: str = ""
    unit: str = ""
    level: str = ""  # the one height, depth or pressure at which it lies
    time: str = ""  # the column that dates the rows
    calendar: str = ""  # of that column, unless it is the usual one

    @classmethod
    def curve(cls, names: Sequence[str], time: str = "") -> Field:
        """Of a table's columns. Names such as `nm900` give their places along it."""
        split = {name: re.split(_NUMBER, name) for name in names}
        forms = Counter(tuple(parts[::2]) for parts in split.values() if len(parts) > 1)
        if not forms or max(forms.values()) < _NUMBERED_SHARE * len(names):
            return cls((Axis("column", len(names)),), tuple(names), time=time)
        [(form, _)] = forms.most_common(1)
        points = {name: parts for name, parts in split.items() if tuple(parts[::2]) == form}
        return cls((_curve_axis(list(points.values())),), tuple(points), time=time)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self.axes)

    @property
    def has_coordinates(self) -> bool:
        return any(axis.values for axis in self.axes)

    @property
    def map_order(self) -> list[int]:
        """The places of the axes, ending with those that run up and across a map."""
        ranks = [
            (axis.name in (LONGITUDE, "x"), axis.name in (LATITUDE, "y")) for axis in self.axes
        ]
        return sorted(range(len(ranks)), key=ranks.__getitem__)

    @cached_property
    def cells(self) -> Sequence[str]:
        """The columns' names, such as `lat=50 lon=-10`: alike however a file orders its axes."""
        if self.columns:
            return self.columns
        parts = [[f"{axis.name}={label}" for label in axis.labels] for axis in self.axes]
        order = self.map_order
        return [" ".join([cell[at] for at in order]) for cell in product(*parts)]

    def areas(self) -> Array | None:
        """Of each cell, beside one on the equator; None without latitudes."""
        for at, axis in enumerate(self.axes):
            if axis.name == LATITUDE and axis.values and not self.columns:
                bands = [max(math.cos(math.radians(each)), _LEAST_AREA) for each in axis.values]
                return np.array(bands)[np.indices(self.shape)[at].ravel()]
        return None

    def fitted_to(self, trained: Field | None) -> Field:
        """This grid as a model's. Cells are matched by their coordinates, or else by place."""
        if trained is None or trained.columns:
            return self
        if not (self.has_coordinates and trained.has_coordinates):
            if self.shape == trained.shape:
                return replace(self, axes=trained.axes)
        else:
            others = {axis.name: axis for axis in trained.axes}
            axes = tuple(axis.written_like(others.get(axis.name, axis)) for axis in self.axes)
            if set((fitted := replace(self, axes=axes)).cells).issuperset(trained.cells):
                return fitted
        raise InputError(f"its grid is {self}, and the model's is {trained}; regrid it to that")

    def doubts(self, trained: Field | None) -> list[str]:
        """How it differs from a model's field in other ways than its grid."""
        pairs = {key: (getattr(self, key), getattr(trained, key, "")) for key in ("unit", "level")}
        return [
            f"its {key} is {own!r}, and the model's is {other!r}"
            for key, (own, other) in pairs.items()
            if own and other and own != other
        ]

    def __str__(self) -> str:
        sizes = " x ".join(map(str, self.shape))
        return f"{sizes} ({', '.join(map(str, self.axes))})" if self.has_coordinates else sizes

    def as_dict(self) -> dict[str, Any]:
        """As reports and model files have it."""
        axes = [
            {"name": name, "size": size} | ({"values": list(values)} if values else {})
            for name, size, values in self.axes
        ]
        notes = {key: getattr(self, key) for key in FIELD_NOTES}
        notes["columns"] = list(self.columns)
        return {"axes": axes} | {key: note for key, note in notes.items() if note}


def _curve_axis(names: list[list[str]]) -> Axis:
    """Of names that are split into words and numbers by turns. One number gives the place."""
    varying = [at for at, parts in enumerate(zip(*names, strict=True)) if len(set(parts)) > 1]
    if len(varying) != 1:
        return Axis("column", len(names))
    [at], first = varying, names[0]
    words = "".join(first[:at]), "".join(first[at + 1 :])
    title = " ".join(filter(None, (word.strip(" _-.=()[]") for word in words)))
    # A time of day is in hours.
    places = (
        sum(float(part) / 60**n for n, part in enumerate(name[at].replace(",", ".").split(":")))
        for name in names
    )
    return Axis(title or ("hour" if ":" in first[at] else "position"), len(names), tuple(places))
