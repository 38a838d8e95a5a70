"""Options that say how a file is read and what its columns are for."""

from __future__ import annotations

from dataclasses import dataclass

from competitive_cli.options.declare import SWITCH, TEXT, Options, one_of, option, whole
from competitive_cli.support.errors import InputError

_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(init=False, eq=False, repr=False)
class FileOptions(Options):
    delimiter: str | None = option(
        TEXT, "The separator between cells, or tab or space.", metavar="CHAR", default_text="found"
    )
    decimal: str | None = option(one_of(".", ","), "The decimal mark.", default_text="found")
    header: bool | None = option(
        SWITCH, "Whether the first row names the columns.", default_text="found"
    )
    skip: int | None = option(
        whole(0), "Lines to pass over before the table.", default_text="found"
    )
    encoding: str | None = option(
        TEXT, "The text encoding.", metavar="NAME", default_text="UTF-8, UTF-16 or Windows-1252"
    )
    missing: tuple[str, ...] = option(TEXT, "One more way to write a missing value.", default=())
    sheet: str | None = option(
        TEXT, "The sheet of a workbook.", metavar="N|NAME", default_text="the first with data"
    )

    @property
    def separator(self) -> str | None:
        """`delimiter` as the character itself."""
        return _NAMED_SEPARATORS.get((self.delimiter or "").lower(), self.delimiter)

    def check(self) -> None:
        super().check()
        if self.separator is not None and not _can_separate(self.separator):
            message = "--delimiter must be one punctuation mark, or tab or space"
            raise InputError(f"{message}, not {self.delimiter!r}")
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except (LookupError, ValueError):
                message = f"--encoding {self.encoding!r} is unknown; try a name such as cp1250"
                raise InputError(message) from None


def _can_separate(text: str) -> bool:
    is_mark = len(text) == 1 and text.isascii() and not text.isalnum()
    return is_mark and text not in "\"'.+-?\r\n"


@dataclass(init=False, eq=False, repr=False)
class ColumnOptions(FileOptions):
    class_column: str = option(
        TEXT,
        "The class column, which is never trained on as a feature.",
        default="auto",
        metavar="auto|none|first|last|N|NAME",
        key="class",
    )
    id: tuple[str, ...] = option(
        TEXT, "A column that names the rows.", default=(), metavar="COLUMN"
    )
    ignore: tuple[str, ...] = option(TEXT, "A column to leave out.", default=(), metavar="COLUMN")
    nominal: tuple[str, ...] = option(
        TEXT, "A column of labels, exactly as spelt.", default=(), metavar="COLUMN"
    )
    text: tuple[str, ...] = option(
        TEXT, "A column of text, to use as a bag of words.", default=(), metavar="COLUMN"
    )

    def check(self) -> None:
        super().check()
        if both := [column for column in self.nominal if column in self.text]:
            raise InputError(f"--nominal and --text both name the column {both[0]!r}; drop one")


@dataclass(init=False, eq=False, repr=False)
class InspectOptions(ColumnOptions):
    head: int = option(whole(0), "How many rows to show as they were understood.", default=5)
