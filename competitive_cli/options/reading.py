"""Options that say how a file is read and what its columns are for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from competitive_cli.options.declare import (
    SWITCH,
    TEXT,
    Options,
    Values,
    declared,
    one_of,
    option,
    whole,
)
from competitive_cli.support.errors import InputError

_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_WEIGHT_NUMBERS = Values(float, low=1e-6, high=10**6)
_COFACTORS = Values(float, low=1e-100, high=1e100)
_COFACTOR = 5  # as in mass cytometry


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
    variable: str | None = option(
        TEXT, "The variable of a NetCDF file.", metavar="NAME", default_text="its only field"
    )
    compensate: bool | None = option(
        SWITCH, "Whether to apply an FCS file's spillover matrix.", default_text="yes"
    )

    @property
    def given_for_files(self) -> dict[str, Any]:
        """Of the options that were given, those that say how a file is read."""
        return {key: self.given[key] for key in self.given if key in declared(FileOptions)}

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


def _weight(text: str) -> str:
    return repr(_WEIGHT_NUMBERS.parse(text)).removesuffix(".0")


WEIGHTS = Values(str, setting=(_weight, "a number from 0.000001 to 1,000,000"))


def _transform(text: str) -> str:
    name, colon, cofactor = text.lower().partition(":")
    if name == "asinh":
        return f"asinh:{_COFACTORS.parse(cofactor if colon else _COFACTOR)!r}".removesuffix(".0")
    return one_of("log", "none").parse(text)


def _columns(help: str) -> Any:
    return option(TEXT, help, default=(), metavar="COLUMNS")


@dataclass(init=False, eq=False, repr=False)
class ColumnOptions(FileOptions):
    class_column: str = option(
        TEXT,
        "The class column, which is never trained on as a feature.",
        default="auto",
        metavar="auto|none|first|last|N|NAME",
        key="class",
    )
    use: tuple[str, ...] = _columns(
        "Train on these alone: a name, a position, a list (a,b), a range (3..7) or a glob ('CD*')."
    )
    id: tuple[str, ...] = _columns("Columns that name the rows.")
    ignore: tuple[str, ...] = _columns("Columns to leave out.")
    nominal: tuple[str, ...] = _columns("Columns of labels, exactly as spelt.")
    text: tuple[str, ...] = _columns("Columns of text, to use as bags of words.")
    profile: tuple[str, ...] = _columns(
        "Columns to describe the clusters by, and not to train on; file names each row's file."
    )
    weight: tuple[str, ...] = option(
        WEIGHTS,
        "Multiply these columns by W, after scaling.",
        default=(),
        metavar="COLUMNS=W",
    )
    transform: tuple[str, ...] = option(
        Values(str, setting=(_transform, "log, asinh, asinh:COFACTOR (above 0) or none")),
        "Transform these columns before scaling, in place of auto's choice. "
        f"COFACTOR is {_COFACTOR} unless given.",
        default=(),
        metavar="COLUMNS=log|asinh[:COFACTOR]|none",
        keyword="transforms",
    )
    row_weight: str | None = option(
        TEXT, "A column that says how many rows each row counts for.", metavar="COLUMN"
    )
    # Only a classifier declares this as an option.
    group: str | None = None
    field: bool = option(
        SWITCH, "The columns are one curve, such as a spectrum, on one scale.", default=False
    )

    def check(self) -> None:
        super().check()
        if both := [column for column in self.nominal if column in self.text]:
            raise InputError(f"--nominal and --text both name the column {both[0]!r}; drop one")


@dataclass(init=False, eq=False, repr=False)
class InspectOptions(ColumnOptions):
    # Declared again without `option`, since only training takes them.
    weight: tuple[str, ...] = ()
    transform: tuple[str, ...] = ()

    head: int = option(whole(0), "How many rows to show as they were understood.", default=5)
