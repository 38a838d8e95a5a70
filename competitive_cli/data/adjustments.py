"""`--weight` and `--transform`: the columns that they are for, and what they do to features."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from competitive_cli.data.dataset import Dataset
from competitive_cli.data.encoding import Feature
from competitive_cli.data.role_guesses import Role
from competitive_cli.data.selection import Claims, ColumnFinder, Match
from competitive_cli.data.table import Table
from competitive_cli.data.transforms import Transform, transformed
from competitive_cli.support.arrays import Array, dense, is_sparse
from competitive_cli.support.errors import InputError

# A smaller cofactor would have no inverse.
_LEAST_COFACTOR = 1e-300


def by_column(
    table: Table, settings: Sequence[str], flag: str, groups: Sequence[Collection[int]], noun: str
) -> dict[int, str]:
    """The value that settings such as `a,b=2` give each column.

    An item applies to its columns in the first of `groups` that has any, and must have some.
    """
    finder = ColumnFinder(table.names if settings else (), table.name)
    claims: Claims[str] = Claims(finder)
    for match, value in _items(finder, settings, flag):
        fitting = ([at for at in match.columns if at in group] for group in groups)
        if not (columns := next(filter(None, fitting), None)):
            problem = "is not" if match.outright else "matches nothing that is"
            raise InputError(f"{flag}: {match.text!r} {problem} {noun}", table.name)
        claims.add(match._replace(columns=columns), value, f"{flag} {match.text}={value}")
    return claims.settled()


def weighted_outcomes(table: Table, roles: Sequence[Role], weights: Sequence[str]) -> set[int]:
    """The profile columns and the class that --weight has trained on.

    A range or a glob that catches features is for those alone, lest an outcome slip in unnoticed.
    """
    found: set[int] = set()
    for match, _ in _items(ColumnFinder(table.names, table.name), weights, "--weight"):
        if all(roles[at] != "feature" for at in match.columns):
            found.update(at for at in match.columns if roles[at] in ("profile", "class"))
    return {at for at in found if table.attributes[at].kind in ("numeric", "nominal")}


def _items(finder: ColumnFinder, settings: Sequence[str], flag: str) -> Iterator[tuple[Match, str]]:
    for setting in settings:
        columns, _, value = setting.rpartition("=")
        yield from ((match, value) for match in finder.matches([columns], flag))


def with_weight(feature: Feature, weight: float) -> Feature:
    spread = feature.spread / weight
    if not 0 < spread < math.inf:
        message = f"the numbers in {feature.name!r} are too large or small for a --weight"
        raise InputError(f"{message} of {weight:g}; change their unit")
    return feature._replace(spread=spread, weight=weight)


def fit_transforms(table: Table, asked: Mapping[int, str]) -> dict[int, Transform]:
    """By column, for each but those that are asked to have none."""
    found = {}
    logs = [at for at, text in asked.items() if text == "log"]
    sample = dense(table.sample.values[:, logs]) if logs else np.empty((0, 0))
    for at, cells in zip(logs, sample.T, strict=True):
        found[at] = _logarithm(float(table.ranges.low[at]), cells)
    for at, text in asked.items():
        name, _, cofactor = text.partition(":")
        if name == "asinh":
            found[at] = Transform(cofactor=float(cofactor), arcsinh=1.0)
    return found


def _logarithm(least: float, sample: Array) -> Transform:
    if 0 < least < math.inf:
        # This is ln(x / floor) from the floor up, and goes on smoothly through 0 for new rows.
        floor = max(least / 2, _LEAST_COFACTOR)
        return Transform(origin=floor, cofactor=floor)
    # ln(1 + x) would be all but straight for small numbers, so they get a smaller unit.
    sizes = np.sort(np.abs(sample[(sample < 0) | (sample > 0)]))
    middle = float(sizes[len(sizes) // 2]) if len(sizes) else 1.0
    power = math.ceil(math.log10(min(max(middle, _LEAST_COFACTOR), 1)))
    return Transform(cofactor=float(f"1e{power}"))


def transformed_table(table: Table, transforms: Mapping[int, Transform]) -> Table:
    if not transforms:
        return table
    lines = np.tile(Transform(), (len(table.attributes), 1))
    lines[list(transforms)] = list(transforms.values())
    return replace(table, blocks=table.blocks.derive(partial(_transformed_rows, lines)))


def _transformed_rows(lines: Array, rows: Dataset) -> Dataset:
    if not is_sparse(rows.values):
        return replace(rows, values=transformed(rows.values, lines))
    # In a column that has zeros, every transform leaves them as they are.
    values = rows.values.astype(float)
    values.data = transformed(values.data, lines, values.indices)
    return replace(rows, values=values)
