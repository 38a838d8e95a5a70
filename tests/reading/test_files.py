"""Several files at once, reading in chunks, and the limits."""

import gzip
import os
import struct

import pandas as pd
import pytest
from helpers.reading import ARFF, LATE, contents, kinds_of, load, refused, saved

from competitive_cli.data import columns
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading import cells, files, lines
from competitive_cli.render.rows import write_rows
from competitive_cli.support import limits
from competitive_cli.support.arrays import is_sparse
from competitive_cli.support.errors import InputError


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


def test_parquet_s_page_checksums_are_verified(tmp_path):
    plain = {"compression": None, "use_dictionary": False, "write_statistics": False}
    path = tmp_path / "table.parquet"
    pd.DataFrame({"u": [1.5, 2.5]}).to_parquet(path, write_page_checksum=True, **plain)
    assert load(path).rows() == [[1.5], [2.5]]
    path.write_bytes(path.read_bytes().replace(struct.pack("<d", 2.5), struct.pack("<d", 7.5)))
    assert "the Parquet file is damaged" in refused(path).message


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
