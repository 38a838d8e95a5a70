"""What a model and the options say about the columns, before any cell is read."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from competitive_cli.data.dataset import NO_METADATA, Kind, Metadata
from competitive_cli.data.selection import select
from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.reading.recast import WORD_KINDS

_GIVEN_KINDS: dict[str, Kind] = {
    "--nominal": "nominal",
    "--text": "text",
    "--row-weight": "numeric",
}


class Hints(NamedTuple):
    """What a model expects of new data. A column that has no kind here is ignored."""

    kinds: Mapping[str, Kind]
    # Every column of training, with its labels. A hand-typed file's spellings are matched to them.
    labels: Mapping[str, Sequence[str]] = {}
    # How the training files were read, which settles what a new file leaves open.
    training: FileOptions | None = None
    # The kinds of the columns that new data need not have, and the names of its ids.
    optional: Mapping[str, Kind] = {}
    ids: Collection[str] = ()
    file_column: bool = False  # whether to add the column that names each row's file
    units: Mapping[str, str] = {}  # that the numbers had in training
    metadata: Metadata = NO_METADATA


class KnownColumns(NamedTuple):
    names: Sequence[str] = ()  # of the first file, which positions refer to
    kinds: Mapping[str, Kind] = {}  # that the options, the model or the first file fix
    ids: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()  # whose bad cells are no error
    in_model: Collection[str] = ()
    verbatim: frozenset[str] = frozenset()  # read as words, even if they look like numbers
    units: Mapping[str, str] = {}  # that a model's numbers had in training
    profiled: frozenset[str] = frozenset()

    def with_kinds(self, kinds: Mapping[str, Kind]) -> KnownColumns:
        words = {name for name, kind in kinds.items() if kind in WORD_KINDS}
        return self._replace(kinds=kinds, verbatim=self.verbatim | words)


def known_columns(
    names: Sequence[str], options: ColumnOptions, hints: Hints | None, file_column: bool = False
) -> KnownColumns:
    """What the options and the model say about the columns of the first file."""
    chosen = select(names, options, file_column=file_column)

    def named(flag: str) -> frozenset[str]:
        return frozenset(names[at] for at in chosen.under(flag))

    in_model = usable_kinds(hints.kinds) if hints else {}
    expected = usable_kinds(hints.optional) | in_model if hints else {}
    kinds = {name: expected[name] for name in names if name in expected}
    kinds.update((names[at], _GIVEN_KINDS[flag]) for at, flag in chosen.kinds.items())
    ids, ignored = named("--id"), named("--ignore") | {names[at] for at in chosen.passed_over}
    if hints:
        ids |= set(hints.ids).intersection(names)
        ignored |= {name for name in names if name not in kinds}
    known = KnownColumns(names, {}, ids, ignored, in_model, profiled=named("--profile"))
    return known._replace(units=hints.units if hints else {}).with_kinds(kinds)


def usable_kinds(kinds: Mapping[str, Kind]) -> dict[str, Kind]:
    """Dates are never features, so no file is refused for lacking them."""
    return {name: kind for name, kind in kinds.items() if kind in ("numeric", *WORD_KINDS)}
