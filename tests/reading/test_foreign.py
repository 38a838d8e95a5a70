"""A format that is not read is named, and no table is taken for another format."""

import gzip
import io
import pickle
import tarfile

import numpy as np
import pyarrow as pa
import pytest
from helpers.reading import TABLE, load, refused, saved
from pyarrow import feather, orc
from scipy.io import mmwrite, savemat


def tar(path):
    with tarfile.open(path, "w:gz") as archive:
        member = tarfile.TarInfo("data.csv")
        member.size = len(TABLE)
        archive.addfile(member, io.BytesIO(TABLE))


def arrow_stream(path):
    with pa.ipc.new_stream(path, pa.schema([("u", pa.int8())])):
        pass


WRITERS = {
    "tar": tar,
    ".npz": lambda path: np.savez(path, X=np.eye(2), y=np.ones(2)),
    "MATLAB": lambda path: savemat(path, {"X": np.eye(2)}, appendmat=False),
    "Feather": lambda path: feather.write_feather(pa.table({"u": [1]}), path),
    "Arrow": arrow_stream,
    "ORC": lambda path: orc.write_table(pa.table({"u": [1.5], "v": ["a"]}), path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_what_a_library_writes_is_named(tmp_path, name):
    WRITERS[name](path := str(tmp_path / "data.npz"))
    assert name in refused(path).message


def test_matrix_market_is_named(tmp_path):
    mmwrite(path := tmp_path / "data.mtx", np.eye(2))
    assert "Matrix Market" in refused(path).message


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (gzip.compress(b"X\n\0\0\0\3\0\4\3\1"), "write.csv"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3"), "R data"),
        *((pickle.dumps(["text"] * 9, protocol), "pickle") for protocol in (2, 5)),
        (b"FCS3.2         256    1455", "FCS"),
        (b"Obj\1\4\x14avro.codec", "Avro"),
        (b"FEA1\0\0\0\0", "Feather"),
        (b"\0\1\0\0Standard ACE DB\0", "Access"),
        (b"\3\x7b\6\x11\2\0\0\0\x41\0\x0b\0\0\0", "dBase"),
        (b"\x28\xb5\x2f\xfd\4\x58", "zstd"),
        (b"\xac\xed\0\5sr\0\x1aweka.classifiers.trees.J48", "WEKA model"),
        (b'<?xml version="1.0" encoding="utf-8"?>\n\n<!DOCTYPE dataset\n[', "XRFF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_signature_is_named(tmp_path, content, name):
    assert name in refused(saved(tmp_path, content)).message


@pytest.mark.parametrize(
    "content",
    [
        "ORC\tFCS3.0\n1\t2\n",
        "X\n1\n2\n",
        "3\n1\n2\n",
        "1\n2\n3\n",
        "2 5\n1 2\n3 4\n",
        "2\nu 2 3\nv 7 8\n",
        "2019\nu v\n1 2\n3 4\n",
        "2\nu,v\n1,2\n3,4\n",
        "#n u v\n1 2 3\n4 5 6\n",
        "# n u\n1 2\n3 4\n",
        "1 12:30 13:45\n2 9:05 10:00\n",
        "1 12:30:00 4\n2 13:30:00 5\n",
        "1 2:1\n2 0:0\n3 1:4\n",
        "1\t1:23.45\n2\t1:24.01\n",
        "12:30 1.5\n12:31 2.5\n",
        "16:9\n4:3\n",
        "1,2:1,3:1\n2,4:1,5:1\n",
        "% fat,% water\n1,2\n3,4\n",
        "{u},{v}\n1,2\n",
    ],
)
def test_a_table_that_looks_like_another_format_is_a_table(tmp_path, content):
    assert load(saved(tmp_path, content)).sources[0].found["format"] == "CSV"
