"""A dataset's columns turned into other kinds, and its stand-ins for missing values removed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from competitive_cli.data.columns import says_hours
from competitive_cli.data.dataset import (
    TRUTHS,
    Attribute,
    Dataset,
    Kind,
    number_text,
    recoded,
    with_columns,
)
from competitive_cli.data.dates import SECONDS, date_text
from competitive_cli.reading import cell_types, notations
from competitive_cli.support.arrays import Array, is_sparse
from competitive_cli.support.errors import InputError

WORD_KINDS = ("nominal", "text")


def recast(dataset: Dataset, kinds: Mapping[str, Kind]) -> Dataset:
    """The dataset with these kinds by name: numeric, nominal or text."""
    if not kinds:
        return dataset
    attributes = list(dataset.attributes)
    changes: dict[int, Callable[[Array], Array]] = {}
    for at, attribute in enumerate(attributes):
        kind = kinds.get(attribute.name, attribute.kind)
        if kind == attribute.kind or kind not in ("numeric", *WORD_KINDS):
            continue
        labels = list(attribute.labels) if attribute.kind in WORD_KINDS else []
        if kind == "numeric":
            changes[at] = partial(_as_numbers, attribute)
        elif attribute.kind not in WORD_KINDS:
            changes[at] = partial(_as_codes, attribute, labels)
        attributes[at] = Attribute(attribute.name, kind, () if kind == "numeric" else labels)
    values = dataset.values
    if any(attributes[at].kind == "numeric" for at in changes):
        values = values.astype(float, copy=False)
    return replace(dataset, attributes=tuple(attributes), values=with_columns(values, changes))


def are_numbers(labels: Iterable[str], name: str = "") -> bool:
    """Whether a CSV file's column of these cells would be numeric. Codes such as 007 are not."""
    return _label_numbers(labels, name, expected=False) is not None


def _label_numbers(labels: Iterable[str], name: str, expected: bool) -> list[float] | None:
    """Each label's value, if all are numbers or missing. A model may have `expected` numbers."""
    numbers = {cell_types.WHOLE, *cell_types.FRACTIONS}
    numbers |= {cell_types.CODE} if expected else {cell_types.INFINITE}
    values, plain = [], False
    found: Counter[notations.Notation] = Counter()
    for label in labels:
        found_type, value = cell_types.cell_type(label, ".")
        plain |= found_type in numbers
        if found_type in notations.WRITTEN_TYPES and (read := notations.read_notation(label, ".")):
            found[read[0]] += 1
            in_hours = read[0] in notations.TWO_PARTS and says_hours(name)
            found_type, value = read[0].number_type, read[1] * (60 if in_hours else 1)
        if found_type not in (*numbers, cell_types.BLANK, cell_types.MISSING_WORD):
            return None
        values.append(value)
    if not found:
        return values if plain or expected else None
    suffixes = [each.suffix for each in found if each.suffix]
    # A frame has no place to keep a unit in, so a model could not hold new rows to it.
    if not all(map(notations.is_flag, suffixes)):
        return None
    unit = "" if suffixes else SECONDS
    numeric = notations.stand_for_numbers(found, plain, name, unit if expected else None)
    return values if numeric else None


def _as_codes(attribute: Attribute, labels: list[str], cells: Array) -> Array:
    """Numbers or dates as codes into `labels`, which is filled in order of appearance."""
    known = ~np.isnan(cells)
    distinct, firsts, places = np.unique(cells[known], return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    to_text = date_text if attribute.kind == "date" else number_text
    # A float32 is written as it was typed, not as the double that it equals.
    labels += [to_text(float(str(number))) for number in distinct[order]]
    codes = np.full(len(cells), np.nan)
    codes[known] = np.argsort(order)[places]
    return codes


def _as_numbers(attribute: Attribute, cells: Array) -> Array:
    known = ~np.isnan(cells)
    if attribute.kind not in WORD_KINDS and known.any():
        raise InputError(f"column {attribute.name!r} is of kind {attribute.kind}, not numeric")
    codes = np.where(known, cells, -1).astype(np.intp)
    numbers = np.full(len(attribute.labels) + 1, np.nan)
    used = list(dict.fromkeys(codes[known].tolist()))
    labels = [attribute.labels[code] for code in used]
    texts = [TRUTHS.get(label.lower(), label).strip() for label in labels]
    if (values := _label_numbers(texts, attribute.name, expected=True)) is None:
        words = (text for text in texts if _label_numbers([text], "", expected=True) is None)
        noted = (text for text in texts if notations.read_notation(text, "."))
        message = (
            f"column {attribute.name!r}: {(next(words, '') or next(noted))[:40]!r} is not a number"
        )
        raise InputError(f"{message}; correct it, or pass it to --missing")
    numbers[used] = values
    return numbers[codes]


def without_missing(dataset: Dataset, missing: Collection[str], mark: str = ".") -> Dataset:
    """The dataset with the labels in `missing`, and the numbers, made missing."""
    if not missing:
        return dataset
    found = [cell_types.cell_type(text.strip(), each) for text in missing for each in {".", mark}]
    numbers = [number for found_type, number in found if found_type in cell_types.NUMBERS]
    attributes = list(dataset.attributes)
    moves: dict[int, Sequence[float]] = {}
    for at, attribute in enumerate(attributes):
        if any(text in attribute.labels for text in missing):
            kept = [label for label in attribute.labels if label not in missing]
            codes = {label: code for code, label in enumerate(kept)}
            moves[at] = [codes.get(label, math.nan) for label in attribute.labels]
            attributes[at] = attribute._replace(labels=kept)
    values = recoded(dataset.values, moves)
    numeric = np.array([attribute.kind == "numeric" for attribute in attributes])

    def blanked(cells: Array, among: Array | bool = True) -> Array:
        return np.where(np.isin(cells, np.array(numbers, cells.dtype)) & among, np.nan, cells)

    if numbers and is_sparse(values):
        values = with_columns(values, dict.fromkeys(np.flatnonzero(numeric).tolist(), blanked))
    elif numbers:
        values = blanked(values, numeric)
    return replace(dataset, attributes=tuple(attributes), values=values)
