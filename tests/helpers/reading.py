"""What the tests of the readers share."""

import io
import zipfile
from pathlib import Path

import pytest

from competitive_cli.data.dataset import concatenate
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.files import read_chunks
from competitive_cli.reading.hints import Hints
from competitive_cli.support.errors import InputError
from helpers import TESTS

INPUT = TESTS / "input"
TABLE = b"u,v\n1,a\n2,b\n"
ARFF = "@relation r\n@attribute u numeric\n@attribute v {b,a,1}\n@data\n"


def load(*paths, kinds=None, chunk_bytes=None, **given):
    def gather(chunks):
        return concatenate(list(chunks))

    hints = None if kinds is None else Hints(kinds)
    return read_chunks(list(map(str, paths)), ColumnOptions.of(given), gather, hints, chunk_bytes)


def saved(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_folder(folder, files):
    """`files` has the content of each, by its path within the folder."""
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        saved(Path(folder), content, name)
    return folder


def kinds_of(dataset):
    return [attribute.kind for attribute in dataset.attributes]


def contents(dataset):
    weights = None if dataset.weights is None else dataset.weights.tolist()
    return dataset.names, kinds_of(dataset), dataset.rows(), weights


def refused(*paths, **given):
    with pytest.raises(InputError) as caught:
        load(*paths, **given)
    assert "\n" not in str(caught.value)
    return caught.value


def zipped(data, *others):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in ("data.csv", *others):
            archive.writestr(name, data)
    return packed.getvalue()


# Files whose last rows overturn a guess: the content, the kinds and the last row.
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
