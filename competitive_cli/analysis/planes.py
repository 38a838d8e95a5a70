"""The units' values of one attribute at a time, and which attributes are worth showing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from competitive_cli.analysis.words import word_columns
from competitive_cli.data.transforms import transformed
from competitive_cli.kernels.constants import COFACTOR
from competitive_cli.model.base import Model
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, suggestion


class Plane(NamedTuple):
    """A number, a word's weight, one label's share, or the shares of all of a column's labels."""

    name: str
    kind: Literal["number", "word", "share", "labels"]
    first: int  # the first of its encoded columns
    labels: Sequence[str] = ()

    @property
    def columns(self) -> slice:
        return slice(self.first, self.first + max(1, len(self.labels)))

    def values(self, model: Model) -> Array:
        """[unit][column], in the data's units."""
        return model.encoding.decode(model.weights[:, self.columns], self.columns)

    def transform(self, model: Model) -> Array | None:
        """The column's transform, if it is on a log scale."""
        line = model.encoding.transforms[self.columns]
        return line if line[0, COFACTOR] else None

    def levels(self, model: Model) -> Array:
        """`values` on the scale that training saw, by which they are coloured."""
        values, transform = self.values(model), self.transform(model)
        return values if transform is None else transformed(values, transform)

    def by_label(self) -> list[Plane]:
        """Planes of one column each."""
        return [
            Plane(f"{self.name}={label}", "share", self.first + at)
            for at, label in enumerate(self.labels)
        ] or [self]


def planes_of(model: Model) -> list[Plane]:
    """A plane for each attribute; a text has one for each word."""
    return [plane for _, planes in _by_feature(model) for plane in planes]


def planes_named(model: Model, names: Sequence[str]) -> list[Plane]:
    """The planes of attributes, of `attribute=label` pairs or of words."""
    features = dict(_by_feature(model))
    singles = [one for planes in features.values() for plane in planes for one in plane.by_label()]
    known = {plane.name: [plane] for plane in singles} | features
    for name in names:
        if name not in known:
            hint = suggestion(name, known) or f"; it has {', '.join(list(features)[:10])}"
            raise InputError(f"--attribute: the model does not use {name!r}{hint}")
    return list({plane.first: plane for name in names for plane in known[name]}.values())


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
