"""Matching labels that are written in more than one way.

Programs change the spelling of numbers and booleans in any table. Case and spacing vary only in
the tables that people type: CSV files and workbooks.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from competitive_cli.data.columns import says_id
from competitive_cli.data.dataset import (
    TRUTHS,
    Attribute,
    Dataset,
    Respellings,
    Source,
    numbered,
    recoded,
    with_labels,
)
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.support.arrays import NO_INDICES, Array

# Shorter labels are often symbols, in which the case matters: Co and CO, mb and MB.
_FEWEST_WORD_LETTERS = 3
# From here up, one spelling may have capitals inside, as PayPal has. Below it, mWh is not MWh.
_FEWEST_BRAND_LETTERS = 5
# With more, the labels may be ids, which can differ in case alone.
_MOST_LABELS_PER_ROW = 0.75
_ANSWERS = ({"y", "n", "yes", "no"}, {"j", "n", "ja", "nein"}, {"m", "f", "w"}, {"t", "f"})


def label_numbers(block: Dataset, column: int, labels: Sequence[str]) -> Array:
    """Each row's place in `labels`; -1 if its cell is missing or is none of them."""
    codes, found = block.coded(column)
    return np.array([*label_places(found, labels), -1])[codes]


def label_places(labels: Sequence[str], known: Sequence[str]) -> list[int]:
    """Where each of `labels` is among the `known` ones, or -1.

    Spreadsheets and pandas respell TRUE as True or 1, and 01 as 1 or 1.0. Such a label is
    recognised where only one of the known ones could be meant.
    """
    exact = {label: place for place, label in enumerate(known)}
    if exact.keys() >= set(labels):
        return [exact[label] for label in labels]
    by_value: dict[str, int] = {}
    for label, place in exact.items():
        value = _as_value(label)
        by_value[value] = -1 if value in by_value else place
    return [exact.get(label, by_value.get(_as_value(label), -1)) for label in labels]


def _as_value(label: str) -> str:
    """One spelling for all those of a whole number or a boolean."""
    if whole := re.fullmatch(r"(\d+)(?:\.0+)?", label):
        return whole[1].lstrip("0") or "0"
    return TRUTHS.get(label.lower(), label)


def is_hand_typed(found: Mapping[str, Any]) -> bool:
    """Whether a reader found a format whose labels no program has declared."""
    return found.get("format") in ("CSV", "workbook")


def similar_labels(labels: Iterable[str]) -> list[list[str]]:
    """The groups of labels that differ only in letter case, spacing or a closing full stop."""
    return [group for group in _by_key(labels).values() if len(group) > 1]


def with_merged_spellings(table: Table, options: ColumnOptions) -> Table:
    """The table with the commonest spelling of each label in place of the others."""
    respellings = _all_hand_typed(table.sources) and _commonest_spellings(table, options)
    if not respellings:
        return table
    merged = respell(replace(table.take(NO_INDICES), sources=table.sources), respellings)
    schema = table.schema._replace(attributes=merged.attributes, sources=merged.sources)
    blocks = table.blocks.derive(partial(respell, respellings=respellings))
    return replace(table, schema=schema, blocks=blocks)


def dataset_with_merged_spellings(dataset: Dataset, options: ColumnOptions) -> Dataset:
    if not _all_hand_typed(dataset.sources):
        return dataset
    respellings = _commonest_spellings(Table.of(dataset), options)
    return respell(replace(dataset, hand_typed=True), respellings)


def with_known_spellings(dataset: Dataset, known: Mapping[str, Sequence[str]]) -> Dataset:
    """What `read` gave, with a model's spelling of each label if it was typed by hand."""
    if not dataset.hand_typed:
        return dataset
    return respell(dataset, known_spellings(dataset.attributes, known))


def known_spellings(
    attributes: Sequence[Attribute], known: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, str]]:
    """For the labels that a model lacks, the one label of the model that each can mean."""
    found: dict[str, dict[str, str]] = {}
    for name, _, labels in attributes if known else ():
        if not (labels and known.get(name)) or not (new := set(labels).difference(known[name])):
            continue
        candidates = _by_key(known[name])
        answers = _are_answers(candidates)
        for label in sorted(new):
            meant = candidates.get(_key(label), [])
            if len(meant) == 1 and (answers or _may_be_one_label([label, *meant])):
                found.setdefault(name, {})[label] = meant[0]
    return found


def matched_names(names: Sequence[str], known: Collection[str]) -> Sequence[str]:
    """A header with the model's spelling of each name that can only mean one of its columns."""
    absent = set(known).difference(names)
    if not absent:
        return names
    wanted, spare = _by_key(absent), _by_key(name for name in names if name not in known)
    meant = {
        spellings[0]: wanted[key][0]
        for key, spellings in spare.items()
        if len(spellings) == len(wanted.get(key, ())) == 1 and len(key) > 1
    }
    return [meant.get(name, name) for name in names]


def respell(dataset: Dataset, respellings: Respellings) -> Dataset:
    """The dataset with these labels replaced, and its sources noting that.

    Labels keep the order in which any of their spellings first came.
    """
    if not respellings:
        return dataset
    merged, recodings = {}, {}
    for at, (name, _, labels) in enumerate(dataset.attributes):
        if meant := respellings.get(name):
            merged[at], recodings[at] = numbered([meant.get(label, label) for label in labels])
    return replace(
        dataset,
        attributes=with_labels(dataset.attributes, merged),
        values=recoded(dataset.values, recodings),
        sources=tuple(source._replace(respelt=respellings) for source in dataset.sources),
    )


def _all_hand_typed(sources: Sequence[Source]) -> bool:
    return bool(sources) and all(is_hand_typed(source.found) for source in sources)


def _commonest_spellings(table: Table, options: ColumnOptions) -> Respellings:
    exact = table.selection(options).under("--id", "--ignore", "--nominal")
    found: dict[str, dict[str, str]] = {}
    for at, (name, kind, labels) in enumerate(table.attributes):
        groups = _mergeable_groups(labels) if kind == "nominal" and at not in exact else []
        if not groups or says_id(name):
            continue
        rows = dict(zip(labels, table.label_counts[at].tolist(), strict=True))
        if len(_by_key(labels)) > _MOST_LABELS_PER_ROW * sum(rows.values()):
            continue
        found[name] = {}
        for group in groups:
            commonest = max(group, key=rows.__getitem__)
            found[name] |= {label: commonest for label in group if label != commonest}
    return found


def _mergeable_groups(labels: Sequence[str]) -> list[list[str]]:
    """Short labels are merged only in a column whose words show that it was typed carelessly."""
    groups = similar_labels(labels)
    if not groups or _are_answers(map(_key, labels)):
        return groups
    possible = list(filter(_may_be_one_label, groups))
    words = [group for group in possible if _letter_count(group[0]) >= _FEWEST_WORD_LETTERS]
    if words and len(possible) == len(groups):
        return possible
    return [group for group in possible if group in words or _differ_in_spacing_alone(group)]


def _may_be_one_label(spellings: Sequence[str]) -> bool:
    """Whether nothing in these spellings says that their case has a meaning."""
    if _differ_in_spacing_alone(spellings):
        return True
    # Such as the grades a and A, and the genotypes Aa and aa.
    if len(set(filter(str.isalpha, _key(spellings[0])))) < 2:
        return False
    inner = {_tidied(spelling) for spelling in spellings if _has_inner_capital(spelling)}
    return len(inner) <= (_letter_count(spellings[0]) >= _FEWEST_BRAND_LETTERS)


def _are_answers(keys: Iterable[str]) -> bool:
    """Whether a column is one of yes and no, or the like, and has both."""
    distinct = set(keys)
    return len(distinct) > 1 and any(distinct <= answers for answers in _ANSWERS)


def _differ_in_spacing_alone(spellings: Sequence[str]) -> bool:
    return len(set(map(_tidied, spellings))) == 1


def _has_inner_capital(label: str) -> bool:
    words = "".join(letter if letter.isalnum() else " " for letter in label).split()
    return any(word[1:] != word[1:].lower() and word != word.upper() for word in words)


def _letter_count(label: str) -> int:
    return sum(map(str.isalpha, label))


def _tidied(label: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFKC", label).split())
    return spaced[:-1] if spaced[-1:] == "." and spaced[-2:-1].isalpha() else spaced


def _key(label: str) -> str:
    """What the spellings of one label have in common."""
    return _tidied(label).casefold()


def _by_key(labels: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for label in labels:
        groups.setdefault(_key(label), []).append(label)
    return groups
