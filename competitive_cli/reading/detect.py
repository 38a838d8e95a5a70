"""Which format a file has, told from its content."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from importlib import import_module
from typing import IO, NamedTuple

from competitive_cli.data.dataset import Dataset
from competitive_cli.reading.lines import Text
from competitive_cli.reading.state import Reading
from competitive_cli.reading.stream import InputFile, peek
from competitive_cli.support.errors import InputError


class Format(NamedTuple):
    name: str
    module: str
    magic: tuple[bytes, ...]  # its first bytes; a text format has none
    options: tuple[str, ...]  # the file options that apply, besides --missing


ARFF = Format("ARFF", "arff", (), ("encoding",))
CSV = Format("CSV", "delimited", (), ("encoding", "delimiter", "decimal", "header"))
BINARY = (
    Format(
        "workbook", "workbook", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), ("decimal", "header", "sheet")
    ),
    Format("Parquet", "parquet", (b"PAR1\x15",), ()),
    Format("NumPy", "npy", (b"\x93NUMPY",), ()),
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
    "JSON": (b'{"', b'[{"', b"[[", b"{}", b"[]"),
    "HTML or XML": (b"<?xml", b"<!doctype", b"<html", b"<table", b"<svg"),
    "a Git LFS pointer (run git lfs pull)": (b"versionhttps://git-lfs",),
}
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])


def open_format(
    stream: IO[bytes], file: InputFile, reading: Reading
) -> tuple[Format, Iterator[Dataset]]:
    """A file's format and its chunks."""
    start = peek(stream, 1024)
    found = next((format for format in BINARY if start.startswith(format.magic)), None)
    source: IO[bytes] | Text = stream
    if found is None:
        _refuse_by_start(start, _NOT_TABLES, file)
        if start in _WIDE_MARKS:
            raise InputError("the file is empty", file.path)
        if not (start.startswith(_WIDE_MARKS) or reading.options.encoding) and _is_binary(start):
            raise not_a_table("binary, or text that needs --encoding", file)
        source = Text(stream, file, reading.options.encoding, reading.trained.encoding)
        found = _text_format(source, file)
    file.found = {"format": found.name, **file.found}
    if isinstance(source, Text):
        file.found["encoding"] = source.encoding
    return found, import_module(f"{__package__}.{found.module}").chunks(source, file, reading)


def not_a_table(what: str, file: InputFile) -> InputError:
    return InputError(f"this is {what}, not ARFF, CSV, a workbook, Parquet or .npy", file.path)


def _refuse_by_start(start: bytes, known: dict[str, tuple[bytes, ...]], file: InputFile) -> None:
    for what, magic in known.items():
        if start.startswith(magic):
            raise not_a_table(what, file)


def _is_binary(start: bytes) -> bool:
    controls = len(start) - len(start.translate(None, _CONTROLS))
    return controls > 1 + len(start) // 20


def _text_format(text: Text, file: InputFile) -> Format:
    start = text.peek(2**14)[: 2**14].lower()
    if not start.strip(b" \t\n,;") and text.ended:
        raise InputError("the file is empty", file.path)
    _refuse_by_start(b"".join(start[:200].split()), _NOT_TABLE_TEXTS, file)
    lines = [line for line in map(bytes.strip, start.split(b"\n", 400)[:400]) if line]
    declares = any(line.startswith((b"@relation", b"@attribute")) for line in lines)
    # A long opening comment may be all that there is to see.
    comments = len(lines) > 1 and all(line.startswith(b"%") for line in lines)
    return ARFF if declares or comments else CSV
