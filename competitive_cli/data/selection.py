"""The columns that options name: by name, position, list, range or glob.

A column that is named outright, by its name or position, is taken at the user's word. One that a
range or a glob catches gives way to that, and to what the column obviously is.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from competitive_cli.options.reading import ColumnOptions
from competitive_cli.support.errors import InputError, suggestion

Value = TypeVar("Value")

# What `--profile` calls the name of each row's file, in a table with no column of that name.
FILE_COLUMN = "file"


class Match(NamedTuple):
    """One item of a list of columns."""

    text: str
    columns: Sequence[int]
    outright: bool


class ColumnFinder:
    def __init__(self, names: Sequence[str], file: str | None = None) -> None:
        self.names = names
        self.file = file

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names)}

    def matches(self, texts: Iterable[str], flag: str) -> Iterator[Match]:
        """Each item of each text. An item that matches nothing is refused."""
        for text in texts:
            for item in [text] if text in self._places else text.split(","):
                yield self._match(item if item in self._places else item.strip(), flag)

    def names_of(self, texts: Iterable[str], flag: str) -> list[str]:
        return [self.names[at] for match in self.matches(texts, flag) for at in match.columns]

    def one(self, text: str, flag: str) -> int:
        """The column with this name or, failing that, this position from 1."""
        if (at := self._place(text)) is not None:
            return at
        if text.isascii() and text.isdigit():
            message = f"{flag} {text[:40]}: the columns run from 1 to {len(self.names)}"
            raise InputError(message, self.file)
        hint = suggestion(text, self.names) or "; complearn inspect lists the columns"
        raise InputError(f"{flag}: there is no column {text!r}{hint}", self.file)

    def _place(self, text: str) -> int | None:
        if text in self._places:
            return self._places[text]
        is_position = text.isascii() and text.isdigit() and len(text) < 18
        return int(text) - 1 if is_position and 1 <= int(text) <= len(self.names) else None

    def _match(self, item: str, flag: str) -> Match:
        if item not in self._places:
            # A name may have dots of its own, as R's do.
            cuts = [(item[: dots.start()], dots[1]) for dots in re.finditer(r"(?=\.\.(.*))", item)]
            for ends in cuts:
                first, last = map(self._place, ends)
                if first is not None and last is not None:
                    if first > last:
                        message = f"{flag} {item} runs backwards; write {ends[1]}..{ends[0]}"
                        raise InputError(message, self.file)
                    return Match(item, range(first, last + 1), False)
            if not set(item).isdisjoint("*?["):
                return Match(item, self._globbed(item, flag), False)
            for end in filter(None, cuts[0]) if cuts else ():
                self.one(end, flag)
        return Match(item, [self.one(item, flag)], True)

    def _globbed(self, pattern: str, flag: str) -> list[int]:
        # Brackets may be part of the names, as in `mass [kg]`.
        for reading in pattern, pattern.replace("[", "[[]"):
            fits = re.compile(translate(reading)).match
            if found := [at for at, name in enumerate(self.names) if fits(name)]:
                return found
        hint = suggestion(pattern, self.names) or "; complearn inspect lists the columns"
        raise InputError(f"{flag}: no column matches {pattern!r}{hint}", self.file)


class Claims(Generic[Value]):
    """For some columns, the one value that options give each: a role, a kind or a weight."""

    def __init__(self, finder: ColumnFinder) -> None:
        self._finder = finder
        # By whether it is named outright, and then by column: the value and who gave it.
        self._claims: tuple[dict[int, tuple[Value, str]], ...] = ({}, {})
        self._clashes: dict[int, str] = {}

    def add(self, match: Match, value: Value, owner: str) -> None:
        claims = self._claims[match.outright]
        for at in match.columns:
            earlier, rival = claims.setdefault(at, (value, owner))
            if earlier != value:
                name = self._finder.names[at]
                clash = f"{rival} and {owner} both name the column {name!r}; drop one"
                if match.outright:
                    raise InputError(clash, self._finder.file)
                self._clashes.setdefault(at, clash)

    def is_outright(self, at: int) -> bool:
        return at in self._claims[True]

    def settled(self) -> dict[int, Value]:
        for at, clash in self._clashes.items():
            if not self.is_outright(at):
                raise InputError(clash, self._finder.file)
        return {at: value for claims in self._claims for at, (value, _) in claims.items()}


class Selection(NamedTuple):
    """What the options say of a table's columns, by position."""

    flags: dict[int, str]  # the option that gives each its role
    kinds: dict[int, str]  # and its kind: --nominal, --text or --row-weight
    outright: set[int]  # those of `flags` that no range or glob merely caught
    passed_over: set[int]  # those that --use leaves out, and no other option gives a role

    def under(self, *flags: str) -> set[int]:
        pairs = (*self.flags.items(), *self.kinds.items())
        return {at for at, flag in pairs if flag in flags}


def select(
    names: Sequence[str], options: ColumnOptions, file: str | None = None, file_column: bool = False
) -> Selection:
    """With `file_column`, the last name is `FILE_COLUMN`, which the reader added."""
    finder = ColumnFinder(names, file)
    roles: Claims[str] = Claims(finder)
    kinds: Claims[str] = Claims(finder)

    choice, last = options.class_column, len(names) - 1 - file_column
    classes = {"auto": (), "none": (), "first": (0,), "last": (last,)}.get(choice.lower())
    if classes is None or (not choice.islower() and choice in names):
        classes = (finder.one(choice, "--class"),)
    roles.add(Match(choice, classes, True), "--class", "--class")
    if options.row_weight is not None:
        column = Match(options.row_weight, [finder.one(options.row_weight, "--row-weight")], True)
        for claims in roles, kinds:
            claims.add(column, "--row-weight", "--row-weight")
    if options.group is not None:
        roles.add(
            Match(options.group, [finder.one(options.group, "--group")], True), "--id", "--group"
        )
    for flag, texts in ("--nominal", options.nominal), ("--text", options.text):
        for match in finder.matches(texts, flag):
            kinds.add(match, flag, flag)
    by_kind = kinds.settled() | ({last + 1: "--nominal"} if file_column else {})

    for flag, texts in ("--id", options.id), ("--ignore", options.ignore):
        for match in finder.matches(texts, flag):
            roles.add(match, flag, flag)
    uses = list(finder.matches(options.use, "--use"))
    used = {at for match in uses for at in match.columns}
    for match in finder.matches(options.profile, "--profile"):
        # The class is described anyway, and a glob or a range means the rest.
        others = [at for at in match.columns if at not in classes]
        others = [at for at in others if match.outright or at not in used]
        roles.add(match._replace(columns=others), "--profile", "--profile")
    for match in uses:
        if match.outright:
            roles.add(
                match, "--text" if by_kind.get(match.columns[0]) == "--text" else "--use", "--use"
            )
    for at in (at for at, flag in by_kind.items() if flag == "--text"):
        if at in used or not used:
            roles.add(Match("", [at], kinds.is_outright(at)), "--text", "--text")
        elif kinds.is_outright(at):
            raise InputError(f"--text names {names[at]!r}, which --use leaves out; add it", file)

    flags = dict.fromkeys(used, "--use") | roles.settled()
    # A column that a glob made text, and another option took, is read as it would have been.
    by_kind = {
        at: flag for at, flag in by_kind.items() if flag != "--text" or flags.get(at) == flag
    }
    passed_over = set(range(len(names))).difference(flags) if used else set()
    return Selection(flags, by_kind, set(filter(roles.is_outright, flags)), passed_over)


def asks_for_file(options: ColumnOptions) -> bool:
    return any(FILE_COLUMN in map(str.strip, text.split(",")) for text in options.profile)
