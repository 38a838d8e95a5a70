"""Planes, which hold a value for each unit, as the page's `planeLayer` reads them.

A unit with no value has NaN here and null in the page, where it is hatched.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.analysis.planes import Plane
from competitive_cli.data.dataset import plain_number
from competitive_cli.model.base import Model
from competitive_cli.render.page.sizes import fitting, short_name
from competitive_cli.support.arrays import Array

_SHARE_BYTES = 600_000
_MOST_SHARES = 2000


class PagePlane(NamedTuple):
    fields: dict[str, Any]
    # [unit][label], from 0 to 1. `add_label_shares` puts as many as fit among the fields.
    label_shares: Array | None = None


def number_plane(name: str, meaning: str, values: Array, kind: str = "number") -> PagePlane:
    """`meaning` follows the name in the caption. The values of a "share" run from 0 to 1."""
    shown = _percents(values, 0) if kind == "share" else rounded(values)
    return PagePlane({"name": short_name(name), "meaning": meaning, "kind": kind, "values": shown})


def label_plane(
    name: str,
    meaning: str,
    share_meaning: str,
    labels: Sequence[str],
    shares: Array,
    decimals: int = 1,
) -> PagePlane:
    """Each unit's commonest label. `share_meaning` is for the caption of one label's share."""
    values = _percents(shares.max(axis=1), decimals)
    codes = zip(shares.argmax(axis=1).tolist(), values, strict=True)
    fields = {
        "name": short_name(name),
        "meaning": meaning,
        "shareMeaning": share_meaning,
        "kind": "labels",
        "labels": list(map(short_name, labels)),
        "codes": [None if value is None else code for code, value in codes],
        "values": values,
        "shares": {},
    }
    return PagePlane(fields, shares)


def attribute_plane(model: Model, plane: Plane) -> PagePlane:
    values = plane.values(model)
    if plane.of_rows is not None:
        return _profile_plane(plane, values)
    if plane.kind == "labels":
        meaning = "the likeliest label"
        return label_plane(plane.name, meaning, "its share", plane.labels, values, decimals=0)
    meanings = {"share": "its share", "word": "the word's weight", "number": "in the data's units"}
    made = number_plane(plane.name, meanings[plane.kind], values[:, 0], plane.kind)
    if plane.transform(model) is not None:
        made.fields.update(
            meaning=f"{meanings[plane.kind]}, on a log scale",
            values=[plain_number(float(f"{value:.4g}")) for value in values[:, 0].tolist()],
            levels=rounded(plane.levels(model)[:, 0]),
        )
    return made


def _profile_plane(plane: Plane, values: Array) -> PagePlane:
    share, name = "its share of the rows won; not trained on", f"{plane.name} (its rows)"
    if plane.kind == "labels":
        meaning = "the commonest among the rows won; not trained on"
        return label_plane(name, meaning, share, plane.labels, values)
    meaning = share if plane.kind == "share" else "the mean of the rows won; not trained on"
    return number_plane(name, meaning, values[:, 0], plane.kind)


def add_label_shares(planes: Sequence[PagePlane]) -> None:
    """The planes take turns, so that one with a thousand labels leaves room for the others."""
    shares = {at: each for at, (_, each) in enumerate(planes) if each is not None}
    turns = sorted((code, at) for at, each in shares.items() for code in range(each.shape[1]))

    def share(turn: tuple[int, int]) -> list[float | None]:
        code, at = turn
        return _percents(shares[at][:, code], 1)

    for (code, at), values in fitting(turns[:_MOST_SHARES], share, _SHARE_BYTES).items():
        planes[at].fields["shares"][code] = values


def rounded(values: Array) -> list[float | None]:
    """With the digits that tell the values apart, however far they are from zero."""
    known = values[~np.isnan(values)]
    half_range = known.max(initial=-np.inf) / 2 - known.min(initial=np.inf) / 2
    size = half_range if half_range > 0 else np.abs(known).max(initial=0)
    return _with_decimals(values, 3 - math.floor(math.log10(size or 1)))


def _percents(shares: Array, decimals: int) -> list[float | None]:
    return _with_decimals(100 * shares.clip(0, 1), decimals)


def _with_decimals(values: Array, decimals: int) -> list[float | None]:
    return [
        None if math.isnan(value) else plain_number(round(value, decimals))
        for value in values.tolist()
    ]
