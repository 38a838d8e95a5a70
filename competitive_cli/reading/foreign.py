"""Formats that are known but not read, so that a refusal can name them and say what to do."""

from __future__ import annotations

import re
from collections.abc import Mapping

from competitive_cli.support.errors import InputError

_EXPORT = "export the table as CSV"
_UNPACK = "unpack it first"
_TO_PARQUET = "convert it to Parquet"
_TO_NPY = "save one array with numpy.save"
_FROM_R = "in R, save the table with write.csv"

JSON_DOCUMENT = ("a JSON document", "write one object on each line, as jq -c '.[]' does")

# What a file is and the remedy, and how it begins.
Starts = Mapping[tuple[str, str], tuple[bytes, ...]]

# These may begin with nothing but text.
BY_START: Starts = {
    ("a PDF document", ""): (b"%PDF-",),
    ("an RTF document", ""): (b"{\\rtf",),
    ("a picture", ""): (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),
    ("a MATLAB file", "in MATLAB, save the table with writetable"): (b"MATLAB 5.0", b"MATLAB 7.3"),
    ("an R data file", _FROM_R): (b"RDX2\n", b"RDX3\n", b"RDA2\nA\n", b"RDA3\nA\n"),
    ("an FCS 1.0 or 3.2 file", "export it as FCS 3.1"): (b"FCS1.0  ", b"FCS3.2  "),
    ("a FITS file", _TO_NPY): (b"SIMPLE  =    ",),
    ("a SAS CPORT file", "in SAS, save it as .sas7bdat"): (b"**COMPRESSED** **COMPRESSED**",),
}
# In lower case and without white space.
BY_TEXT: Starts = {
    ("an XRFF file", "in WEKA, save it as ARFF"): (
        b"<dataset",
        b'<?xmlversion="1.0"encoding="utf-8"?><!doctypedataset',
        b'<?xmlversion="1.0"encoding="utf-8"?><datasetname=',
    ),
    ("HTML or XML", ""): (b"<?xml", b"<!doctype", b"<html", b"<table", b"<svg"),
    ("a Matrix Market file", "convert it to LIBSVM with scikit-learn"): (b"%%matrixmarket",),
    ("a Git LFS pointer", "run git lfs pull"): (b"versionhttps://git-lfs",),
}
# Likewise, but only if no format recognises them.
NOT_CSV: Starts = {JSON_DOCUMENT: (b'{"', b'[{"', b"[[", b"{}", b"[]")}

# Regular expressions, for files that have control characters.
_BINARY = {
    ("an R data file", _FROM_R): rb"X\n\0\0\0[\x02\x03]",
    ("a Python pickle", "save the table with to_csv or to_parquet"): rb"\x80[\x02-\x05]",
    ("a .npz archive of several arrays", _TO_NPY): rb"PK\x03\x04.{26}[ -~]{1,200}\.npy",
    ("a GRIB file", "convert it to NetCDF, as cdo -f nc4 copy does"): rb"GRIB...[\x01\x02]",
    ("an Arrow or Feather file", _TO_PARQUET): rb"ARROW1\0|FEA1\0|\xff{4}..\0\0\x10\0\0\0",
    ("an Avro file", _TO_PARQUET): rb"Obj\x01",
    ("an ORC file", _TO_PARQUET): rb"ORC[^\x20-\x7e\t\r].{0,20}[\0-\x08]",
    ("an SQLite database", _EXPORT): rb"SQLite format 3",
    ("a DuckDB database", _EXPORT): rb".{8}DUCK.\0",
    ("an Access database", _EXPORT): rb"\0\x01\0\0Standard (Jet|ACE) DB",
    ("a dBase table", _EXPORT): rb"[\x03\x04\x30-\x32\x83\x8b\xf5].[\x01-\x0c][\x01-\x1f].{8}\0\0",
    ("a SAS format catalogue", "name the .sas7bdat file"): rb"\0{12}\xc2\xea\x81\x63",
    ("a WEKA model or another Java object", "name the data instead"): rb"\xac\xed\0\x05",
    ("a picture", ""): rb"II\*\0|MM\0\*|RIFF.{4}WEBP",
    ("a tar archive", _UNPACK): rb".{257}ustar[\0 ]",
    ("a zstd file", _UNPACK): rb"\x28\xb5\x2f\xfd",
    ("an LZ4 file", _UNPACK): rb"\x04\x22\x4d\x18",
    ("a 7-Zip archive", _UNPACK): rb"7z\xbc\xaf",
    ("a RAR archive", _UNPACK): rb"Rar!\x1a",
}


def not_a_table(what: str, remedy: str = "") -> InputError:
    if remedy:
        return InputError(f"this is {what}, which complearn does not read; {remedy}")
    return InputError(f"this is {what}, not ARFF, CSV or another table that complearn reads")


def refuse_by_start(start: bytes, known: Starts) -> None:
    for refusal, starts in known.items():
        if start.startswith(starts):
            raise not_a_table(*refusal)


def refuse_binary(start: bytes) -> None:
    for refusal, pattern in _BINARY.items():
        if re.match(pattern, start, re.DOTALL):
            raise not_a_table(*refusal)
