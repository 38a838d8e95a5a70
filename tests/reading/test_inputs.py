"""Folders as data sets, with the columns in their partitions' names."""

import gzip
import os
import sys

import numpy as np
import pandas as pd
import pytest
from helpers.reading import ARFF, TABLE, contents, kinds_of, load, refused, write_folder

from competitive_cli import SOM, read
from competitive_cli.reading.stream import InputFile

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def numbered(*names):
    return write_folder("data", {name: f"u,v\n{at},0.5\n" for at, name in enumerate(names)})


def test_the_order_is_natural_and_markers_are_left_out():
    numbered("part-2", "part-10", "day 9/a", "day 9/deep/a", "day 10/a")
    hidden = ["_SUCCESS", "_metadata", ".part-2.crc", "_temporary/0/part-1", "~$book.xlsx"]
    write_folder("data", dict.fromkeys(hidden, b"\0" * 99))
    found = load("data")
    assert found.cells(0) == [0, 1, 2, 3, 4]
    [source] = found.sources
    assert (source.path, source.rows, source.found["file_rows"]) == ("data", 5, [1] * 5)


def test_partitions_become_columns():
    null = "__HIVE_DEFAULT_PARTITION__"
    numbered(
        f"year=9/_kind={null}/code=1/day=2021-03-04/a",
        "year=10/_kind=r%C3%A9d%20oak%2Fash=x/code=2/day=2021-03-05/a",
        f"year={null}/_kind=elm/code=x/a",
    )
    found = load("data")
    assert found.names == ["u", "v", "year", "_kind", "code", "day"]
    assert kinds_of(found)[2:] == ["numeric", "nominal", "nominal", "text"]
    assert [row[2:] for row in found.rows()] == [
        [9, None, "1", "2021-03-04"],
        [10, "réd oak/ash=x", "2", "2021-03-05"],
        [None, "elm", "x", None],
    ]
    assert load("data", nominal=["year"]).cells(2) == ["9", "10", None]
    assert load("data", missing=["9", "elm"]).rows()[0][2] is None
    assert load("data/year=9").names == ["u", "v", "_kind", "code", "day"]


def test_a_column_in_the_files_outranks_a_partition():
    assert load(numbered("u=7/k=a/part")).rows() == [[0, 0.5, "a"]]


def test_several_folders_agree_on_a_partition_s_kind():
    one, two = write_folder("one", {"k=1/a": TABLE}), write_folder("two", {"k=x/a": TABLE})
    assert load(one, two).cells(2) == ["1", "1", "x", "x"]
    assert "lacks the first file's column 'k'" in refused(one, "two/k=x/a").message


@pytest.mark.parametrize("header", [b"", b"u,v\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_spark_s_parts_may_be_empty(header, pack):
    parts = [b"", header, header + b"1.5,a\n2,b\n", header, header + b"3,a\n", b""]
    write_folder("data", {f"k=x/part-{at}": pack(part) for at, part in enumerate(parts)})
    assert load("data").rows() == [[1.5, "a", "x"], [2, "b", "x"], [3, "a", "x"]]
    assert "does not apply" in refused("data", sheet="A").message


def test_any_format_can_be_partitioned():
    sparse = write_folder("arff", {"k=a/1": ARFF + "1,a\n", "k=b/1": ARFF + "{0 2},{3}\n"})
    assert contents(load(sparse))[2:] == ([[1, "a", "a"], [2, "b", "b"]], [1, 3])
    for at, label in enumerate("ab"):
        os.makedirs(f"npy/k={label}")
        np.save(f"npy/k={label}/1.npy", np.full((1, 2), at, "f4"))
    assert load("npy").rows() == [[0, 0, "a"], [1, 1, "b"]]
    assert load("npy").values.dtype == np.float32


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"_SUCCESS": ""}, "data: the folder has no files"),
        ({"a": "", "b": gzip.compress(b"")}, "data: all the files in the folder are empty"),
        ({"README": "Trees\nof ours\n", "a": TABLE}, "README, and a folder is read as one table"),
        ({"a": TABLE, "b": "u,w\n1,2\n"}, "b: it lacks the first file's column 'v'"),
        ({"a": TABLE, "b.png": b"\x89PNG"}, "b.png: this is a picture"),
        ({"a": TABLE, "_delta_log/0.json": "{}"}, "Delta Lake"),
    ],
)
def test_a_folder_that_is_no_table(refusal, files, cause):
    assert cause in refusal("som", write_folder("data", files))


@posix_only
def test_links_are_followed_once_and_pipes_are_passed_over():
    numbered("a")
    os.symlink(os.path.abspath(write_folder("other", {"b": "u,v\n1,2\n"})), "data/linked")
    os.symlink("../data", "data/loop")
    os.mkfifo("data/pipe")
    assert load("data").cells(0) == [0, 1]
    os.symlink("gone", "data/lost")
    assert "lost: there is no such file" in str(refused("data"))


def test_each_of_many_files_is_opened_a_few_times_and_closed(monkeypatch):
    """Each of these overturns the guess of its encoding."""
    write_folder("data", {f"{at}.csv": b"u,v\n%d,caf\xe9\n" % at for at in range(60)})
    stores, open_file = [], InputFile._open

    def counted(file, stack):
        assert all(store.closed for store in stores)
        open_file(file, stack)
        stores.append(file._store)

    monkeypatch.setattr(InputFile, "_open", counted)
    assert load("data").rows() == [[at, "café"] for at in range(60)]
    assert len(stores) < 4 * 60


@pytest.fixture
def trees():
    """A partitioned folder, and one file of the same rows."""
    kinds = np.repeat(["ash", "elm", "oak"], 700)
    numbers = np.random.default_rng(0).normal(size=(2100, 2)) + (kinds == "elm")[:, None]
    frame = pd.DataFrame(numbers, columns=["u", "v"]).assign(kind=kinds)
    frame.set_axis(frame.index % 9).to_parquet("trees", partition_cols=["kind"])
    frame.to_parquet("one-file")


@pytest.mark.parametrize(
    "command",
    [
        "som DATA",
        "som DATA --format html",
        "lvq DATA --class kind",
        "classify DATA --test DATA",
        "sweep lvq DATA --clusters 2,3",
        "inspect DATA --format csv",
        "predict model.json DATA --with-columns",
        "report model.json DATA",
        "plot model.json DATA --kind hits --format svg",
    ],
)
def test_every_command_takes_a_folder_as_it_takes_one_file(complearn, trees, command):
    complearn("som", "trees", "--save", "model.json")
    code, out, err = complearn(*command.replace("DATA", "trees").split())
    assert (code, err) == (0, "")
    assert out == complearn(*command.replace("DATA", "one-file").split()).out.replace(
        "one-file", "trees"
    )


def test_python_reads_a_folder(trees, tmp_path):
    assert contents(read(tmp_path / "trees")) == contents(read("one-file"))
    assert len(SOM().fit(read("trees")).predict(read("trees"))) == 2100


@pytest.mark.parametrize("option", ["-o", "--save", "--assignments"])
def test_no_output_replaces_or_joins_the_data(complearn, refusal, option):
    numbered("a.json", "k/b", "k/c", "k/d")
    assert "is also an input" in refusal("lvq", "data", option, "data/a.json")
    assert "would become part of the data" in refusal("lvq", "data", option, "data/k/new.json")
    assert complearn("lvq", "data", option, "data/_new.json").code == 0
    assert len(load("data")) == 4
