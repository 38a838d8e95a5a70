"""What a model and the options say about the columns, before any cell is read."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from competitive_cli.data.columns import find_column
from competitive_cli.data.dataset import Kind
from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.reading.recast import WORD_KINDS


class Hints(NamedTuple):
    """What a model expects of new data. A column that has no kind here is ignored."""

    kinds: Mapping[str, Kind]
    # Every column of training, with its labels. A hand-typed file's spellings are matched to them.
    labels: Mapping[str, Sequence[str]] = {}
    # How the training files were read, which settles what a new file leaves open.
    training: FileOptions | None = None


class KnownColumns(NamedTuple):
    names: Sequence[str] = ()  # of the first file, which positions refer to
    kinds: Mapping[str, Kind] = {}  # that the options, the model or the first file fix
    ids: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()  # whose bad cells are no error
    in_model: Collection[str] = ()
    verbatim: frozenset[str] = frozenset()  # read as words, even if they look like numbers
    units: Mapping[str, str] = {}  # that a model's numbers had in training

    def with_kinds(self, kinds: Mapping[str, Kind]) -> KnownColumns:
        words = {name for name, kind in kinds.items() if kind in WORD_KINDS}
        return self._replace(kinds=kinds, verbatim=self.verbatim | words)


def known_columns(
    names: Sequence[str], options: ColumnOptions, hints: Hints | None
) -> KnownColumns:
    """What the options and the model say about the columns of the first file."""

    def named(option: str) -> frozenset[str]:
        columns = getattr(options, option)
        if hints and hints.training:
            # New data need not have a model's id columns.
            columns = [column for column in columns if column in names]
        return frozenset(names[find_column(names, each, f"--{option}")] for each in columns)

    in_model = usable_kinds(hints.kinds) if hints else {}
    kinds = {name: in_model[name] for name in names if name in in_model}
    kinds.update(dict.fromkeys(named("nominal"), "nominal"))
    kinds.update(dict.fromkeys(named("text"), "text"))
    ids, ignored = named("id"), named("ignore")
    if hints:
        ignored |= {name for name in names if name not in kinds}
    return KnownColumns(names, ids=ids, ignored=ignored, in_model=in_model).with_kinds(kinds)


def usable_kinds(kinds: Mapping[str, Kind]) -> dict[str, Kind]:
    """Dates are never features, so no file is refused for lacking them."""
    return {name: kind for name, kind in kinds.items() if kind in ("numeric", *WORD_KINDS)}
