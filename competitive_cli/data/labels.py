"""One label typed in several ways, in the tables that people type: CSV files and workbooks."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from competitive_cli.data.columns import find_column, says_id
from competitive_cli.data.dataset import Attribute, Dataset, Respellings, Source, recoded
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.support.arrays import NO_INDICES

# Shorter labels are often symbols, in which the case matters: Co and CO, mb and MB.
_FEWEST_WORD_LETTERS = 3
# From here up, one spelling may have capitals inside, as PayPal has. Below it, mWh is not MWh.
_FEWEST_BRAND_LETTERS = 5
# With more, the labels may be ids, which can differ in case alone.
_MOST_LABELS_PER_ROW = 0.75
_ANSWERS = ({"y", "n", "yes", "no"}, {"j", "n", "ja", "nein"}, {"m", "f", "w"}, {"t", "f"})


def is_hand_typed(found: Mapping[str, Any]) -> bool:
    """Whether a reader found a format whose labels no program has declared."""
    return found.get("format") in ("CSV", "workbook")


def alike(labels: Iterable[str]) -> list[list[str]]:
    """The groups of labels that differ only in letter case, spacing or a closing full stop."""
    return [group for group in _by_gist(labels).values() if len(group) > 1]


def with_merged_spellings(table: Table, options: ColumnOptions) -> Table:
    """The table with the commonest spelling of each label in place of the others."""
    respellings = _all_hand_typed(table.sources) and _commonest_spellings(table, options)
    if not respellings:
        return table
    attributes = respelt(table.take(NO_INDICES), respellings).attributes
    schema = table.schema._replace(
        attributes=attributes, sources=_noted(table.sources, respellings)
    )
    blocks = table.blocks.derive(partial(respelt, respellings=respellings))
    return replace(table, schema=schema, blocks=blocks)


def dataset_with_merged_spellings(dataset: Dataset, options: ColumnOptions) -> Dataset:
    if not _all_hand_typed(dataset.sources):
        return dataset
    respellings = _commonest_spellings(Table.of(dataset), options)
    return _respelt_dataset(replace(dataset, hand_typed=True), respellings)


def dataset_spelt_as(dataset: Dataset, known: Mapping[str, Sequence[str]]) -> Dataset:
    """What `read` gave, with a model's spelling of each label if it was typed by hand."""
    if not dataset.hand_typed:
        return dataset
    return _respelt_dataset(dataset, known_spellings(dataset.attributes, known))


def known_spellings(
    attributes: Sequence[Attribute], known: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, str]]:
    """For the labels that a model lacks, the one of its own that they can only mean."""
    found: dict[str, dict[str, str]] = {}
    for name, _, labels in attributes if known else ():
        if not (labels and known.get(name)) or not (new := set(labels).difference(known[name])):
            continue
        own = _by_gist(known[name])
        answers = _are_answers(own)
        for label in sorted(new):
            meant = own.get(_gist(label), [])
            if len(meant) == 1 and (answers or _may_be_one([label, *meant])):
                found.setdefault(name, {})[label] = meant[0]
    return found


def names_spelt_as(names: Sequence[str], known: Collection[str]) -> Sequence[str]:
    """A header with the model's spelling of each name that can only mean one of its columns."""
    absent = set(known).difference(names)
    if not absent:
        return names
    wanted, spare = _by_gist(absent), _by_gist(name for name in names if name not in known)
    meant = {
        own[0]: wanted[gist][0]
        for gist, own in spare.items()
        if len(own) == len(wanted.get(gist, ())) == 1 and len(gist) > 1
    }
    return [meant.get(name, name) for name in names]


def respelt(dataset: Dataset, respellings: Respellings) -> Dataset:
    """Labels keep the order in which any of their spellings first came."""
    if not respellings:
        return dataset
    attributes = list(dataset.attributes)
    moves = {}
    for at, (name, kind, labels) in enumerate(attributes):
        if kept := respellings.get(name):
            codes: dict[str, int] = {}
            moves[at] = [codes.setdefault(kept.get(label, label), len(codes)) for label in labels]
            attributes[at] = Attribute(name, kind, list(codes))
    return replace(dataset, attributes=tuple(attributes), values=recoded(dataset.values, moves))


def _all_hand_typed(sources: Sequence[Source]) -> bool:
    return bool(sources) and all(is_hand_typed(source.found) for source in sources)


def _commonest_spellings(table: Table, options: ColumnOptions) -> Respellings:
    names = [attribute.name for attribute in table.attributes]
    exact = {find_column(names, name, "") for name in options.id + options.ignore + options.nominal}
    found = {}
    for at, (name, kind, labels) in enumerate(table.attributes):
        groups = _clear_groups(labels) if kind == "nominal" and at not in exact else []
        if not groups or says_id(name):
            continue
        rows = dict(zip(labels, table.label_counts[at].tolist(), strict=True))
        if len(_by_gist(labels)) > _MOST_LABELS_PER_ROW * sum(rows.values()):
            continue
        kept = [max(group, key=rows.__getitem__) for group in groups]
        found[name] = {
            label: meant
            for group, meant in zip(groups, kept, strict=True)
            for label in group
            if label != meant
        }
    return found


def _clear_groups(labels: Sequence[str]) -> list[list[str]]:
    """Short labels are merged only in a column whose words show that it was typed carelessly."""
    by_gist = _by_gist(labels)
    groups = [group for group in by_gist.values() if len(group) > 1]
    if not groups or _are_answers(by_gist):
        return groups
    possible = list(filter(_may_be_one, groups))
    words = [group for group in possible if _letter_count(group[0]) >= _FEWEST_WORD_LETTERS]
    if words and len(possible) == len(groups):
        return possible
    return [group for group in possible if group in words or _differ_in_spacing_alone(group)]


def _may_be_one(spellings: Sequence[str]) -> bool:
    """Whether nothing in these spellings says that their case has a meaning."""
    if _differ_in_spacing_alone(spellings):
        return True
    # Such as the grades a and A, and the genotypes Aa and aa.
    if len(set(filter(str.isalpha, _gist(spellings[0])))) < 2:
        return False
    inner = {_tidied(spelling) for spelling in spellings if _has_inner_capital(spelling)}
    return len(inner) <= (_letter_count(spellings[0]) >= _FEWEST_BRAND_LETTERS)


def _are_answers(gists: Iterable[str]) -> bool:
    """Whether a column is one of yes and no, or the like, and has both."""
    own = set(gists)
    return len(own) > 1 and any(own <= answers for answers in _ANSWERS)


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


def _gist(label: str) -> str:
    return _tidied(label).casefold()


def _by_gist(labels: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for label in labels:
        groups.setdefault(_gist(label), []).append(label)
    return groups


def _noted(sources: Sequence[Source], respellings: Respellings) -> tuple[Source, ...]:
    return tuple(source._replace(respelt=respellings) for source in sources)


def _respelt_dataset(dataset: Dataset, respellings: Respellings) -> Dataset:
    if not respellings:
        return dataset
    return replace(respelt(dataset, respellings), sources=_noted(dataset.sources, respellings))
