"""The units' values of one attribute at a time, and which attributes are worth showing."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from competitive_cli.analysis.classes import telling_label
from competitive_cli.analysis.units import profiled_columns, unit_profiles
from competitive_cli.analysis.words import word_columns
from competitive_cli.data.table import Table
from competitive_cli.data.transforms import transformed
from competitive_cli.kernels.constants import COFACTOR
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, suggestion


class Plane(NamedTuple):
    """A number, a word's weight, one label's share, or the shares of all of a column's labels."""

    name: str
    kind: Literal["number", "word", "share", "labels"]
    first: int  # the first of its encoded columns
    labels: Sequence[str] = ()
    # [unit][column] of a profile column, which only rows can give; NaN for a unit without any.
    of_rows: Array | None = None

    @property
    def columns(self) -> slice:
        return slice(self.first, self.first + max(1, len(self.labels)))

    def values(self, model: Model) -> Array:
        """[unit][column], in the data's units. A classifier's stop at the data's edge."""
        values = self._exact_values(model)
        if not isinstance(model, Classifier) or self.of_rows is not None or self.kind == "word":
            return values
        at = bisect(model.encoding.starts, self.first) - 1
        feature = model.encoding.features[at]
        if self.kind == "number":
            return model.within_data(feature, values)
        if feature.width == 1:
            return values.clip(0, 1)
        labels = slice(*model.encoding.starts[at : at + 2])
        shares = model.encoding.decode(model.weights[:, labels], labels).clip(1e-12)
        return values.clip(0) / shares.sum(axis=1, keepdims=True)

    def beyond_data(self, model: Model) -> Array:
        """[unit][column]: -1 where the unit lies below what `values` gives, and 1 above."""
        return np.sign(self._exact_values(model) - self.values(model)) * (self.kind == "number")

    def _exact_values(self, model: Model) -> Array:
        if self.of_rows is not None:
            return self.of_rows
        return model.encoding.decode(model.weights[:, self.columns], self.columns)

    def transform(self, model: Model) -> Array | None:
        """The column's transform, if it is on a log scale."""
        line = model.encoding.transforms[self.columns]
        return line if self.of_rows is None and line[0, COFACTOR] else None

    def levels(self, model: Model) -> Array:
        """`values` on the scale that training saw, by which they are coloured."""
        values, transform = self.values(model), self.transform(model)
        return values if transform is None else transformed(values, transform)

    def by_label(self) -> list[Plane]:
        """Planes of one column each."""
        return [
            Plane(
                f"{self.name}={label}",
                "share",
                self.first + at,
                (),
                None if self.of_rows is None else self.of_rows[:, [at]],
            )
            for at, label in enumerate(self.labels)
        ] or [self]


def planes_of(model: Model) -> list[Plane]:
    """A plane for each attribute; a text has one for each word."""
    return [plane for _, planes in _by_feature(model) for plane in planes]


def profile_planes(model: Model, table: Table) -> dict[str, list[Plane]]:
    """By column, the mean or the labels' shares of each unit's rows: the class and --profile."""
    columns = [at for at in profiled_columns(model, table) if table.ranges.weight[at]]
    planes = {}
    for at, values in zip(columns, unit_profiles(model, table, columns), strict=True):
        name, _, labels = table.attributes[at]
        low, high = table.ranges.low[at], table.ranges.high[at]
        is_rate = not labels and (low, high) == (0, 1)
        plane = Plane(
            name, "labels" if labels else "share" if is_rate else "number", 0, labels, values
        )
        planes[name] = [plane]
    return planes


def planes_named(
    model: Model, names: Sequence[str], profiles: Mapping[str, list[Plane]] | None = None
) -> list[Plane]:
    """The planes of attributes, of `attribute=label` pairs or of words."""
    columns = {**dict(_by_feature(model)), **(profiles or {})}
    singles = [one for planes in columns.values() for plane in planes for one in plane.by_label()]
    known = {plane.name: [plane] for plane in singles} | columns
    known |= {name: as_rate(planes) for name, planes in (profiles or {}).items()}
    for name in names:
        if name not in known:
            hint = suggestion(name, known) or f"; it has {', '.join(list(columns)[:10])}"
            if model.roles.by_name.get(name) in ("class", "profile"):
                hint = "; --kind components or heatmap draws it from data that has it"
            raise InputError(f"--attribute: the model does not use {name!r}{hint}")
    return list({plane[:3]: plane for name in names for plane in known[name]}.values())


def as_rate(planes: list[Plane]) -> list[Plane]:
    """A column of two labels says more as the share of one than as the commoner."""
    [plane] = planes
    if len(plane.labels) != 2 or plane.of_rows is None:
        return planes
    shares = dict(zip(plane.labels, np.nansum(plane.of_rows, axis=0), strict=True))
    return [plane.by_label()[plane.labels.index(telling_label(shares))]]


def by_variation(model: Model, planes: Sequence[Plane]) -> list[int]:
    """The planes' places, those first in which the units differ most."""
    variances = model.weights.var(axis=0)
    spreads = np.array([variances[plane.columns].sum() for plane in planes])
    # In single precision, so that equal planes keep their order whatever their last bits.
    shares = (spreads / (spreads.max(initial=0) or 1)).astype(np.float32)
    return np.argsort(-shares, kind="stable").tolist()


def most_varied(model: Model, planes: Sequence[Plane], count: int) -> list[Plane]:
    """The `count` planes in which the units differ most, in the order given."""
    return [planes[at] for at in sorted(by_variation(model, planes)[:count])]


def _by_feature(model: Model) -> Iterator[tuple[str, list[Plane]]]:
    encoding = model.encoding
    names, words = encoding.column_names(), word_columns(model)
    for feature, first in zip(encoding.features, encoding.starts.tolist(), strict=False):
        if feature.kind == "text" or first in words:
            planes = [Plane(words[at], "word", at) for at in range(first, first + feature.width)]
        elif len(feature.labels) > 2:
            planes = [Plane(feature.name, "labels", first, feature.labels)]
        else:
            planes = [Plane(names[first], "share" if feature.labels else "number", first)]
        yield feature.name, planes
