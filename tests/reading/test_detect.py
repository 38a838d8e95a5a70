"""A format is told from the content, and what is no table is named."""

import bz2
import gzip
import hashlib
import json
import lzma
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from helpers.reading import ARFF, TABLE, contents, load, refused, saved, zipped

from competitive_cli.reading import detect
from competitive_cli.reading.detect import FORMATS, Format
from competitive_cli.reading.frames import converted


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
def test_content_outweighs_the_extension(tmp_path, pack):
    packed = pack(TABLE)
    found = load(saved(tmp_path, packed, "data.arff"))
    assert found.rows() == [[1, "a"], [2, "b"]]
    assert found.sources[0].sha256 == hashlib.sha256(packed).hexdigest()


def test_arff_is_known_below_a_long_comment(tmp_path):
    assert load(saved(tmp_path, "% a, b\n" * 9000 + ARFF + "1,a\n")).rows() == [[1, "a"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\n%\xe2\xe3\n", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "picture"),
        (b'[\n  {"u": 1}\n]', "JSON"),
        (b"<!DOCTYPE html>\n<p>", "HTML"),
        (bytes(range(256)), "binary"),
        (b" \n\n", "empty"),
        (b"\xff\xfe", "empty"),
        (b",,\n,,\n", "empty"),
        (gzip.compress(TABLE)[:-9], "cut short"),
        (zipped(TABLE, "more.csv"), "several files"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"\xd0\xcf\x11\xe0 and no more", "workbook"),
        (b"PAR1\x15 and no more", "damaged"),
        (b"\x93NUMPY\x01\x00\x04\x00{'a'", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_named(tmp_path, content, cause):
    assert cause in refused(saved(tmp_path, content)).message


def test_options_of_another_format_are_refused(tmp_path):
    assert "--sheet does not apply" in refused(saved(tmp_path, TABLE), sheet="1").message
    assert "--delimiter" in refused(saved(tmp_path, TABLE), delimiter="ab").message
    assert "--encoding" in refused(saved(tmp_path, TABLE), encoding="base64").message


def test_a_text_format_takes_one_module_and_one_line(tmp_path, monkeypatch):
    def chunks(text, context):
        rows = [json.loads(line) for line in text.peek(1000).splitlines()]
        context.set_columns(list(rows[0]))
        yield converted(pd.DataFrame(rows))

    module = SimpleNamespace(recognises=lambda lines: lines[0].startswith(b"{"), chunks=chunks)
    monkeypatch.setitem(sys.modules, "competitive_cli.reading.formats.objects", module)
    monkeypatch.setattr(detect, "FORMATS", (Format("Objects", "objects", ("encoding",)), *FORMATS))
    path = saved(tmp_path, gzip.compress('{"u":1,"v":"é"}\n{"u":2,"v":"é"}\n'.encode("cp1252")))
    assert contents(load(path))[:3] == (["u", "v"], ["numeric", "nominal"], [[1, "é"], [2, "é"]])
    assert "does not apply to Objects files" in refused(path, decimal=",").message
