"""The file formats. Each has a module here, which is loaded only when it is needed.

A module's `chunks(source, file, context)` calls `context.set_columns`, yields at least one
`Dataset`, and notes in `file.found` what `inspect` should show. The source of a binary format is
a stream of bytes. That of a text format is a `TextReader`, and its module also has
`recognises(lines)`, which is given the first lines that are not blank, stripped and in lower case.
"""

from __future__ import annotations

from typing import NamedTuple

from competitive_cli.support.errors import InputError


class Format(NamedTuple):
    name: str
    module: str
    options: tuple[str, ...] = ()  # the file options that apply, besides --missing
    magic: tuple[bytes, ...] = ()  # how a binary file begins
    noun: str = ""  # in a sentence, if not `name`
    declares_text: bool = False  # whether it tells text from nominal, or the labels must


_OFFICE_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# Any text that no other format recognises.
CSV = Format("CSV", "delimited", ("delimiter", "decimal", "header", "encoding"))
FORMATS = (
    Format("ARFF", "arff", ("encoding",), declares_text=True),
    CSV,
    Format("workbook", "workbook", ("decimal", "header", "sheet"), _OFFICE_MAGIC, "a workbook"),
    Format("Parquet", "parquet", magic=(b"PAR1\x15",)),
    Format("NumPy", "npy", magic=(b"\x93NUMPY",), noun=".npy"),
)


def not_a_table(what: str, path: str) -> InputError:
    *others, last = (format.noun or format.name for format in FORMATS)
    return InputError(f"this is {what}, not {', '.join(others)} or {last}", path)
