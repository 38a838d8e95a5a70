"""Where the bytes come from, several files at once, and reading in chunks."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import struct
import sys
import threading
import zipfile

import pandas as pd
import pytest
from helpers.reading import contents, kinds_of, load, refused, saved

from competitive_cli.data import columns
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading import cells, files, lines
from competitive_cli.render.rows import write_rows
from competitive_cli.support import limits
from competitive_cli.support.arrays import is_sparse
from competitive_cli.support.errors import InputError

TABLE = b"u,v\n1,a\n2,b\n"
ARFF = "@relation r\n@attribute u numeric\n@attribute v {b,a,1}\n@data\n"


def zipped(data, *others):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in ("data.csv", *others):
            archive.writestr(name, data)
    return packed.getvalue()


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


def test_a_folder_and_a_misspelt_name(tmp_path):
    saved(tmp_path, TABLE)
    assert "folder" in refused(tmp_path).message
    assert "did you mean 'data.csv'" in refused(tmp_path / "date.csv").message


def test_options_of_another_format_are_refused(tmp_path):
    assert "--sheet does not apply" in refused(saved(tmp_path, TABLE), sheet="1").message
    assert "--delimiter" in refused(saved(tmp_path, TABLE), delimiter="ab").message
    assert "--encoding" in refused(saved(tmp_path, TABLE), encoding="base64").message


LATE = {
    "words": ("u,v\n" + "1,2\n" * 3000 + "x,2\n" * 900, ["nominal", "numeric"], ["x", 2]),
    "a code": ("u,v\n" + "1,2\n" * 3000 + "01,2\n", ["nominal", "numeric"], ["01", 2]),
    "a first value": ("u,v\n" + ",2\n" * 3000 + "x,2\n", ["nominal", "numeric"], ["x", 2]),
    "the mark": ("u;v\n" + "1.500;2\n" * 2000 + "3;2,5\n", ["numeric"] * 2, [3, 2.5]),
    "an accent": (b"u,v\n" + b"a,2\n" * 30000 + b"\xe9,2\n", ["nominal", "numeric"], ["é", 2]),
    "a day": ("u,v\n" + "1/2/2020,2\n" * 2000 + "1/13/2020,2\n", ["date", "numeric"], None),
    "many labels": (
        "u,v\n" + "".join(f"w{n // 3},2\n" for n in range(3300)),
        ["text", "numeric"],
        None,
    ),
    "a total": ("u,v\n" + "a,2\n" * 3000 + "Total,6000\n", ["nominal", "numeric"], ["a", 2]),
    "line breaks": ("u,v\r\n" + '"a\r\n""b",2\r\n' * 9000, ["nominal", "numeric"], ['a\n"b', 2]),
    "a sparse row": (ARFF + "1,a\n" * 3000 + "{0 2},{3}\n", ["numeric", "nominal"], [2, "b"]),
}


@pytest.mark.parametrize("case", LATE)
def test_late_rows_count_whatever_the_chunks(tmp_path, case):
    content, kinds, last = LATE[case]
    path = saved(tmp_path, content)
    whole, chunked = load(path), load(path, chunk_bytes=1500)
    assert kinds_of(whole) == kinds
    assert last in (None, whole.rows()[-1])
    assert contents(chunked) == contents(whole)
    assert chunked.attributes == whole.attributes
    assert chunked.sources == whole.sources
    assert is_sparse(chunked.values) == is_sparse(whole.values)


def test_an_ordinary_file_is_read_once_in_bounded_chunks(tmp_path):
    rows = "".join(f"{n / 7:.3f},{'ab'[n % 2]},user{n}\n" for n in range(9000))
    path, passes = saved(tmp_path, "u,v,w\n" + rows), []

    def consume(chunks):
        passes.append([])
        passes[-1].extend(chunks)

    files.read_chunks([str(path)], ColumnOptions(), consume, chunk_bytes=4000)
    [chunks] = passes
    assert max(map(len, chunks)) < 600
    assert {tuple(kinds_of(chunk)) for chunk in chunks} == {("numeric", "nominal", "text")}
    assert [len(chunk.sources) for chunk in chunks] == [0] * (len(chunks) - 1) + [1]


def read_while(path, meddle, name=None):
    """All the rows, though something is done to the file once the first are read."""

    def consume(chunks):
        first = next(chunks)
        meddle()
        return [row for chunk in (first, *chunks) for row in chunk.rows()]

    return files.read_chunks([name or str(path)], ColumnOptions(), consume, None, 4000, 1)


LONG = b"u,v\n" + b"1,2\n" * 100_000


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    "new", [LONG.replace(b"1", b"3"), LONG[:-2000], LONG + b"5,6\n", LONG + b"5,6,7"], ids=range(4)
)
def test_a_file_rewritten_while_it_is_read_is_refused(tmp_path, monkeypatch, new, piped):
    os.utime(path := saved(tmp_path, LONG), (1, 1))
    with open(path) as redirected, pytest.raises(InputError, match="changed while"):
        monkeypatch.setattr(sys, "stdin", redirected)
        read_while(path, lambda: path.write_bytes(new), "-" if piped else None)


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced")
@pytest.mark.parametrize("passes", [1, 2])
def test_a_file_replaced_whole_is_read_as_it_was_or_not_at_all(tmp_path, passes):
    path = saved(tmp_path, LONG + b"01,2\n" * (passes - 1))

    def replace():
        os.replace(saved(tmp_path, LONG.replace(b"1", b"3"), "new.csv"), path)

    if passes == 1:
        assert read_while(path, replace) == [[1, 2]] * 100_000
    else:
        with pytest.raises(InputError, match="changed while"):
            read_while(path, replace)


def test_parquet_s_page_checksums_are_verified(tmp_path):
    plain = {"compression": None, "use_dictionary": False, "write_statistics": False}
    path = tmp_path / "table.parquet"
    pd.DataFrame({"u": [1.5, 2.5]}).to_parquet(path, write_page_checksum=True, **plain)
    assert load(path).rows() == [[1.5], [2.5]]
    path.write_bytes(path.read_bytes().replace(struct.pack("<d", 2.5), struct.pack("<d", 7.5)))
    assert "the Parquet file is damaged" in refused(path).message


def test_standard_input_can_be_read_again(monkeypatch):
    content = LATE["words"][0].encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    found = load("-", chunk_bytes=1000)
    assert found.rows()[0] == ["1", 2]
    assert found.sources[0][:3] == ("-", hashlib.sha256(content).hexdigest(), 3900)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_named_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[zipped(TABLE)], daemon=True).start()
    assert load(pipe).rows() == [[1, "a"], [2, "b"]]


@pytest.mark.parametrize(
    ("texts", "rows"),
    [
        (["u,v\n1,a\n", "v;u\nb;2,5\n"], [[1, "a"], [2.5, "b"]]),
        (["u,v\n1,1\n", "u,v\n2,b\n"], [[1, "1"], [2, "b"]]),
        (["u,v\n1,NA\n", "u,v\n2,EU\n"], [[1, "NA"], [2, "EU"]]),
        (["u,v\n", "u,v\n2,b\n"], [[2, "b"]]),
        (["u;v\n1,5;a\n", "u;v\n1,234;b\n"], [[1.5, "a"], [1.234, "b"]]),
        ([ARFF + "1,a\n", "u,v\n2,1\n"], [[1, "a"], [2, "1"]]),
        (["u,v\n2,1\n", ARFF + "{1 a}\n"], [[2, "1"], [0, "a"]]),
    ],
)
def test_several_files_read_as_one(tmp_path, texts, rows):
    found = load(*(saved(tmp_path, text, f"{at}.txt") for at, text in enumerate(texts)))
    assert found.rows() == rows
    assert [source.rows for source in found.sources] == [len(rows) - 1, 1]


def test_a_fault_in_a_later_file_names_it(tmp_path):
    first = saved(tmp_path, "size,v\n" + "1,2\n" * 20)
    error = refused(first, saved(tmp_path, "size,v\n1o,2\n", "b.csv"))
    assert (os.path.basename(error.file), error.line) == ("b.csv", 2)
    assert "'size'" in refused(first, saved(tmp_path, "sise,v\n1,2\n", "c.csv")).message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("u,v\n1," + "x" * 20000 + "\n", "a cell holds more"),
        ("u,v\n" + "1,a\n" * 30000 + '1,"' + "x\n" * 90000, "a cell holds more"),
        (ARFF + "1,'" + "x" * 200000, "a cell holds more"),
        ("1," * 200000, "attributes"),
        ("@relation r\n" + "".join(f"@attribute a{n} real\n" for n in range(200)), "attributes"),
    ],
    ids=range(5),
)
def test_limits(tmp_path, monkeypatch, content, cause):
    for module in (lines, cells):
        monkeypatch.setattr(module, "MAX_CELL_BYTES", 10000)
    monkeypatch.setattr(columns, "MAX_ATTRIBUTES", 100)
    assert cause in refused(saved(tmp_path, content), chunk_bytes=1000).message


def test_a_packed_file_counts_at_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 200e6)
    member = gzip.compress(b"0,0,0,0,0,0,0,0\n" * 2**16)
    with pytest.raises(InputError, match=r"needs [\d.]+ [MG]B"):
        files.read([str(saved(tmp_path, member * 1000))], ColumnOptions())


@pytest.mark.parametrize("name", ["iris", "labor"])
def test_every_way_of_saving_gives_the_same_map(report, datasets, tmp_path, name):
    with open(clean := tmp_path / "clean.csv", "wb") as stream:
        write_rows([load(datasets / f"{name}.arff")], "csv", stream)
    frame = pd.read_csv(clean)
    frame.to_csv(tmp_path / "german.csv", sep=";", decimal=",", index=False, encoding="utf-16")
    frame.to_csv(tmp_path / "indexed.csv.gz", quoting=1)
    frame.to_excel(tmp_path / "book.xlsx", index=False)
    frame.to_parquet(tmp_path / "table.parquet")
    expected = report("som", clean)["clusters"]
    for path in tmp_path.iterdir():
        assert report("som", path)["clusters"] == expected, path.name
