"""A given codebook's columns matched to those of the data, and scaled as they are."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, filterfalse

import numpy as np

from competitive_cli.data.columns import is_numbered, unique_names
from competitive_cli.data.dataset import Dataset, number_text
from competitive_cli.data.encoding import Encoding, Feature
from competitive_cli.data.labels import label_numbers
from competitive_cli.data.transforms import Transform, transformed
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, suggestion

# Beyond this size, squared distances overflow.
_LARGEST = 1e140
# The names that R, pandas and our readers give to columns that have none.
_PLACEHOLDER = re.compile(r"(?:column|V|X)?(\d{1,9})")

Columns = dict[str, Array]


def codebook_names(encoding: Encoding) -> list[str]:
    return unique_names(encoding.column_names())


def encode_codebook(rows: Dataset, encoding: Encoding) -> Array:
    """[unit][encoded column], from the data's units. It undoes `Encoding.decode`."""
    wanted = codebook_names(encoding)
    rows = _with_numeric_header(rows, wanted)
    if not len(rows):
        raise InputError("the codebook has no units; it needs a row for each")
    values = np.column_stack(_matched(_columns_of(rows, encoding, wanted), wanted)).astype(float)
    # A unit stays where it was put, even beyond the values at which rows are clipped.
    unclipped = [
        Transform(*line)._replace(low=-np.inf, high=np.inf) for line in encoding.transforms
    ]
    with np.errstate(all="ignore"):
        weights = (transformed(values, np.array(unclipped)) - encoding.offsets) / encoding.spreads
    for unit, column in np.argwhere(~(np.abs(weights) < _LARGEST))[:1].tolist():
        problem = "no value" if np.isnan(values[unit, column]) else "too large a value"
        message = f"unit {unit} of the codebook has {problem} for {wanted[column]!r}"
        raise InputError(f"{message}; give it an ordinary number")
    return weights


def _with_numeric_header(rows: Dataset, wanted: Sequence[str]) -> Dataset:
    """The reader takes a header of wavelengths, or pandas' `,0,1,2`, for a row."""
    if not (len(rows) and rows.sources and rows.sources[0].found.get("header") is False):
        return rows
    by_value = {number_text(float(name)): name for name in wanted if _is_number(name)}
    first = ["" if cell is None else str(cell) for cell in rows[:1].rows()[0]]
    names = first[not first[0] :]
    if not (by_value.keys() >= set(names) or (not first[0] and is_numbered(names))):
        return rows
    header = zip(rows.attributes, unique_names(by_value.get(n, n) for n in first), strict=True)
    return replace(rows[1:], attributes=tuple(each._replace(name=name) for each, name in header))


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text))


def _columns_of(rows: Dataset, encoding: Encoding, wanted: Sequence[str]) -> Columns:
    """The numbers, with labels as their shares, and without what only names or labels the units."""
    keys = set(map(_key, wanted))
    nominal = {feature.name: feature for feature in encoding.features if feature.labels}
    # Of two labels, the one that has no column of its own, and the other's column.
    opposites = {
        _key(f"{name}={feature.labels[0]}"): f"{name}={feature.labels[1]}"
        for name, feature in nominal.items()
        if len(feature.labels) == 2
    }
    present = set(map(_key, rows.names))
    columns: Columns = {}
    for at, (name, kind, _) in enumerate(rows.attributes):
        key, cells = _key(name), rows.column(at)
        if name in nominal:
            columns |= _shares(rows, at, nominal[name])
        elif kind != "numeric":
            if key in keys:
                raise InputError(f"the codebook's column {name!r} must hold numbers alone")
        elif key in opposites and key not in keys:
            if _key(opposites[key]) not in present:
                columns[opposites[key]] = 1 - cells
        elif at or not _names_units(name, cells, wanted, len(rows.names)):
            columns[name] = cells
    return columns


def _names_units(name: str, cells: Array, wanted: Sequence[str], width: int) -> bool:
    """Whether a first column is an index, as pandas and R write one."""
    counts = cells[0] in (0, 1) and len(cells) > 1 and (np.diff(cells) == 1).all()
    is_spare = name not in wanted and width > len(wanted)
    return is_spare and bool(counts or name.lower().startswith("unnamed"))


def _shares(rows: Dataset, at: int, feature: Feature) -> Columns:
    """A column of labels as the columns that `export` writes for it."""
    places, labels = label_numbers(rows, at, feature.labels), feature.labels
    if labels == ("0", "1") and rows.attributes[at].kind == "numeric":
        return {f"{feature.name}=1": rows.column(at)}
    if (places < 0).any():
        message = f"unit {places.argmin()} of the codebook has none of the data's labels"
        raise InputError(f"{message} for {feature.name!r}; give it one, such as {labels[0]!r}")
    own = range(len(labels))[-feature.width :]
    return {f"{feature.name}={labels[place]}": (places == place) * 1.0 for place in own}


def _key(name: str) -> str:
    """What is left of a name whatever R, a spreadsheet or SOM_PAK's format did to it."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]", "", name.casefold()))


def _matched(columns: Columns, wanted: Sequence[str]) -> list[Array]:
    """By name or, where either side has no names, by position."""
    spare: dict[str, list[str]] = {}
    for name in filterfalse(set(wanted).__contains__, columns):
        spare.setdefault(_key(name), []).append(name)
    # Names that have come to look alike, as CD4+ and CD4- do in R, are taken in their order.
    sources = {
        name: name if name in columns else spare[_key(name)].pop(0)
        for name in wanted
        if name in columns or spare.get(_key(name))
    }
    extra, lacking = [*chain(*spare.values())], [name for name in wanted if name not in sources]
    if not (extra or lacking):
        return [columns[sources[name]] for name in wanted]
    unnamed = is_numbered(wanted) or all(re.fullmatch(r"column\d+", name) for name in wanted)
    if unnamed or _are_placeholders(list(columns)):
        if len(columns) == len(wanted):
            return list(columns.values())
        shown = ", ".join(wanted[:3]) + ", ..." * (len(wanted) > 3)
        raise InputError(
            f"a unit of the codebook has {len(columns):,} numbers, and a row of the data has "
            f"{len(wanted):,} ({shown}); name the codebook's columns with --use"
        )
    if lacking:
        hint = suggestion(lacking[0], extra) or "; name the columns that it has with --use"
        raise InputError(f"the codebook has no column {lacking[0]!r}{hint}")
    message = f"the codebook's column {extra[0]!r} is not among those to train on"
    raise InputError(f"{message}; drop it, or name it in --use or --weight")


def _are_placeholders(names: Sequence[str]) -> bool:
    """Whether the names only count the columns, of which the first may have been an index."""
    numbers = [int(match[1]) for match in map(_PLACEHOLDER.fullmatch, names) if match]
    return any(numbers == list(range(first, first + len(names))) for first in range(3))
