"""The formats, and how a file's content shows which it has."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from types import ModuleType
from typing import IO, Any, NamedTuple

from competitive_cli.data.dataset import Dataset
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading import foreign
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.foreign import not_a_table
from competitive_cli.reading.lines import TextReader
from competitive_cli.reading.stream import peek
from competitive_cli.support.errors import InputError


class Format(NamedTuple):
    name: str
    module: str
    options: tuple[str, ...] = ()  # the file options that apply, besides --missing
    magic: tuple[bytes, ...] = ()  # how a binary file begins
    # A pattern that the lines given to `recognises` must match, so that other files need not
    # wait for the module to load.
    opening: bytes = b""
    declares_text: bool = False  # whether it tells text from nominal, or the labels must

    def reader(self) -> ModuleType:
        return import_module(f"{__package__}.formats.{self.module}")


_OFFICE_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A portable file begins with a banner in each of several character sets, in no fixed order.
_PORTABLE_MAGIC = (b"ASCII SPSS PORT", b"0" * 40 + b"ASCII SPSS", b"\xc1\xe2\xc3\xc9\xc9@\xe2\xd7")
_SPSS_MAGIC = (b"$FL2@(#)", b"$FL3@(#)", *_PORTABLE_MAGIC)
# Before Stata 13: the release, the byte order and a 1.
_STATA_MAGIC = (
    b"<stata_dta>",
    *(bytes([n, order, 1]) for n in range(104, 116) for order in (1, 2)),
)
_SAS_MAGIC = (bytes(12) + b"\xc2\xea\x81\x60", b"HEADER RECORD*******LIB")
_FCS_MAGIC = (b"FCS2.0  ", b"FCS3.0  ", b"FCS3.1  ")
_NETCDF_MAGIC = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")
_JSON_OPENING = rb'((#|//|```).*\n)*{[ \t]*["}]'

# Any text that no other format recognises.
CSV = Format("CSV", "delimited", ("delimiter", "decimal", "header", "skip", "encoding"))
FORMATS = (
    # Before ARFF, for whose comments a long header would pass.
    Format("ESOM", "esom", ("decimal", "encoding"), opening=rb"(#.*\n)*%\s*\d+\n%"),
    Format("ARFF", "arff", ("encoding",), declares_text=True),
    CSV,
    Format("workbook", "workbook", ("decimal", "header", "skip", "sheet"), _OFFICE_MAGIC),
    Format("Parquet", "parquet", magic=(b"PAR1\x15",)),
    Format("NumPy", "npy", magic=(b"\x93NUMPY",)),
    Format("JSON Lines", "json_lines", ("decimal", "encoding"), opening=_JSON_OPENING),
    Format("LIBSVM", "libsvm", ("encoding",), opening=rb"(#.*\n)*([-+\d.,e]+\s+)*(qid|\d+):"),
    Format("SOM_PAK", "som_pak", ("decimal", "encoding"), opening=rb"(#.*\n)*(#n|\d+)\s"),
    Format("SPSS", "readstat", ("encoding",), _SPSS_MAGIC),
    Format("Stata", "readstat", ("encoding",), _STATA_MAGIC),
    Format("SAS", "readstat", ("encoding",), _SAS_MAGIC),
    Format("FCS", "fcs", ("compensate",), _FCS_MAGIC),
    Format("NetCDF", "netcdf", ("variable",), _NETCDF_MAGIC, declares_text=True),
)
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])


def open_format(stream: IO[bytes], context: ReadContext) -> tuple[Format, Iterator[Dataset]]:
    """A file's format and its chunks."""
    start, file = peek(stream, 1024), context.file
    source: IO[bytes] | TextReader = stream
    controls = len(start) - len(start.translate(None, _CONTROLS))
    if controls:
        foreign.refuse_binary(start)
    format = next((format for format in FORMATS if start.startswith(format.magic)), None)
    if format is None:
        foreign.refuse_by_start(start, foreign.BY_START)
        if start in _WIDE_MARKS:
            raise InputError("the file is empty")
        is_text = start.startswith(_WIDE_MARKS) or context.options.encoding
        if controls > 1 + len(start) // 20 and not is_text:
            raise not_a_table("binary, or text that needs --encoding")
        source = TextReader(stream, context)
        format = _text_format(source)
        file.found["encoding"] = source.encoding
    file.found = {"format": format.name, **file.found}
    return format, format.reader().chunks(source, context)


def _text_format(text: TextReader) -> Format:
    start = text.peek(2**14)[: 2**14].lower()
    if not start.strip(b" \t\n,;") and text.ended:
        raise InputError("the file is empty")
    unspaced = b"".join(start[:200].split())
    foreign.refuse_by_start(unspaced, foreign.BY_TEXT)
    lines = [line for line in map(bytes.strip, start.split(b"\n", 400)[:400]) if line]
    joined = b"\n".join(lines)
    # The lines that --skip passes over may look like the opening of anything.
    skips = bool(text.context.options.skip)
    for format in FORMATS:
        possible = not (format.magic or format is CSV or (skips and format.opening))
        if possible and re.match(format.opening, joined) and format.reader().recognises(lines):
            return format
    if not skips:
        foreign.refuse_by_start(unspaced, foreign.NOT_CSV)
    return CSV


def refuse_unused_options(found: Iterable[Mapping[str, Any]], options: ColumnOptions) -> None:
    """Refuse the options that apply to none of the files, given what was found of each."""
    used = {each["format"] for each in found}
    applying = {key for format in FORMATS if format.name in used for key in format.options}
    unused = [key for format in (CSV, *FORMATS) for key in format.options if key not in applying]
    options.refuse(unused, f"does not apply to {' or '.join(sorted(used))} files")
