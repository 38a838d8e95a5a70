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
FIELD_NOTES = ("variable", "unit", "time", "calendar")
# A cell at a pole has no area, but its weight must have an inverse.
_LEAST_AREA = 1e-4
# Where this share of a table's names are numbered alike, the others are no part of its curve.
_NUMBERED_SHARE = 0.75
# A dash after a letter is no minus sign.
_NUMBERED = r"(\D*?)((?:(?<![^\W_])-)?\d+(?:[.,]\d+)?)(\D*)"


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

    def __str__(self) -> str:
        return self.name + (f" {self.labels[0]} to {self.labels[-1]}" if self.values else "")


@dataclass(frozen=True)
class Field:
    axes: tuple[Axis, ...]  # in the order of the cells, so that the last changes fastest
    columns: tuple[str, ...] = ()  # a curve's names in its table; a grid's cells name themselves
    variable: str = ""
    unit: str = ""
    time: str = ""  # the column that dates the rows
    calendar: str = ""  # of that column, unless it is the usual one

    @classmethod
    def curve(cls, names: Sequence[str], time: str = "") -> Field:
        """Of a table's columns. Names such as `nm900` give their places along it."""
        pairs = [(name, re.fullmatch(_NUMBERED, name)) for name in names]
        forms = Counter(match.group(1, 3) for _, match in pairs if match)
        if not forms or max(forms.values()) < _NUMBERED_SHARE * len(names):
            return cls((Axis("column", len(names)),), tuple(names), time=time)
        [(form, _)] = forms.most_common(1)
        places = {
            name: float(match[2].replace(",", "."))
            for name, match in pairs
            if match and match.group(1, 3) == form
        }
        title = " ".join(form).strip(" _-.=()[]") or "position"
        return cls((Axis(title, len(places), tuple(places.values())),), tuple(places), time=time)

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
        elif set(self.cells).issuperset(trained.cells):
            return self
        raise InputError(f"its grid is {self}, and the model's is {trained}; regrid it to that")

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
