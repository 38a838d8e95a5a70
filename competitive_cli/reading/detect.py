"""The formats, and how a file's content shows which it has."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from types import ModuleType
from typing import IO, Any, NamedTuple

from competitive_cli.data.dataset import Dataset
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.lines import TextReader
from competitive_cli.reading.stream import peek
from competitive_cli.support.errors import InputError


class Format(NamedTuple):
    name: str
    module: str
    options: tuple[str, ...] = ()  # the file options that apply, besides --missing
    magic: tuple[bytes, ...] = ()  # how a binary file begins
    noun: str = ""  # in a sentence, if not `name`
    declares_text: bool = False  # whether it tells text from nominal, or the labels must

    def reader(self) -> ModuleType:
        return import_module(f"{__package__}.formats.{self.module}")


_OFFICE_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# Any text that no other format recognises.
CSV = Format("CSV", "delimited", ("delimiter", "decimal", "header", "skip", "encoding"))
FORMATS = (
    Format("ARFF", "arff", ("encoding",), declares_text=True),
    CSV,
    Format(
        "workbook", "workbook", ("decimal", "header", "skip", "sheet"), _OFFICE_MAGIC, "a workbook"
    ),
    Format("Parquet", "parquet", magic=(b"PAR1\x15",)),
    Format("NumPy", "npy", magic=(b"\x93NUMPY",), noun=".npy"),
)
_NOT_TABLES = {
    "a PDF document": (b"%PDF-",),
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),
    "an SQLite database": (b"SQLite format 3",),
    "an Arrow or Feather file": (b"ARROW1\0",),
    "an HDF5 file": (b"\x89HDF",),
    "a MATLAB file": (b"MATLAB 5.0",),
    "an RTF document": (b"{\\rtf",),
    "an archive that must be unpacked first": (b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd"),
}
_NOT_TABLE_TEXTS = {
    "HTML or XML": (b"<?xml", b"<!doctype", b"<html", b"<table", b"<svg"),
    "a Git LFS pointer (run git lfs pull)": (b"versionhttps://git-lfs",),
}
# Refused only if no format recognises them.
_NOT_CSV = {"JSON": (b'{"', b'[{"', b"[[", b"{}", b"[]")}
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])


def open_format(stream: IO[bytes], context: ReadContext) -> tuple[Format, Iterator[Dataset]]:
    """A file's format and its chunks."""
    start, file = peek(stream, 1024), context.file
    source: IO[bytes] | TextReader = stream
    format = next((format for format in FORMATS if start.startswith(format.magic)), None)
    if format is None:
        _refuse_by_start(start, _NOT_TABLES)
        if start in _WIDE_MARKS:
            raise InputError("the file is empty")
        if not (start.startswith(_WIDE_MARKS) or context.options.encoding) and _is_binary(start):
            raise not_a_table("binary, or text that needs --encoding")
        source = TextReader(stream, context)
        format = _text_format(source)
        file.found["encoding"] = source.encoding
    file.found = {"format": format.name, **file.found}
    return format, format.reader().chunks(source, context)


def not_a_table(what: str) -> InputError:
    *others, last = (format.noun or format.name for format in FORMATS)
    return InputError(f"this is {what}, not {', '.join(others)} or {last}")


def _refuse_by_start(start: bytes, known: Mapping[str, tuple[bytes, ...]]) -> None:
    for what, magic in known.items():
        if start.startswith(magic):
            raise not_a_table(what)


def _is_binary(start: bytes) -> bool:
    controls = len(start) - len(start.translate(None, _CONTROLS))
    return controls > 1 + len(start) // 20


def _text_format(text: TextReader) -> Format:
    start = text.peek(2**14)[: 2**14].lower()
    if not start.strip(b" \t\n,;") and text.ended:
        raise InputError("the file is empty")
    unspaced = b"".join(start[:200].split())
    _refuse_by_start(unspaced, _NOT_TABLE_TEXTS)
    lines = [line for line in map(bytes.strip, start.split(b"\n", 400)[:400]) if line]
    for format in FORMATS:
        if not format.magic and format is not CSV and format.reader().recognises(lines):
            return format
    _refuse_by_start(unspaced, _NOT_CSV)
    return CSV


def refuse_unused_options(found: Iterable[Mapping[str, Any]], options: ColumnOptions) -> None:
    """Refuse the options that apply to none of the files, given what was found of each."""
    used = {each["format"] for each in found}
    applying = {key for format in FORMATS if format.name in used for key in format.options}
    unused = [key for format in (CSV, *FORMATS) for key in format.options if key not in applying]
    options.refuse(unused, f"does not apply to {' or '.join(sorted(used))} files")
