"""Writing rows."""

import io
import json

import arff
import numpy as np
import pytest
from helpers.reading import contents, load, saved
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from competitive_cli.data.dataset import Attribute, Dataset, number_text
from competitive_cli.data.packed_texts import PackedTexts
from competitive_cli.reading.frames import as_dataset
from competitive_cli.render.rows import ROW_FORMATS, write_rows

TEXTS = st.text("ab ,'\"\\%{}?\n\r\t\0é=", max_size=4)
CELLS = {
    "numeric": st.floats(allow_infinity=False) | st.just(0.0),
    "date": st.integers(-(10**12), 10**13).map(lambda milliseconds: milliseconds / 1000),
}


def written(chunks, format):
    write_rows(chunks, format, stream := io.BytesIO())
    return stream.getvalue()


@st.composite
def tables(draw):
    rows, attributes, columns = draw(st.integers(0, 4)), [], []
    for name in draw(st.lists(TEXTS, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(["numeric", "nominal", "text", "date"]))
        labels = () if kind in CELLS else draw(st.lists(TEXTS, min_size=1, max_size=3, unique=True))
        cells = CELLS[kind] if kind in CELLS else st.integers(0, len(labels) - 1)
        attributes.append(Attribute(name, kind, labels))
        columns.append(draw(st.lists(cells | st.just(np.nan), min_size=rows, max_size=rows)))
    values = np.array(columns, float).T.copy()
    weights = np.linspace(0, 1, rows) if rows and draw(st.booleans()) else None
    stored = sparse.csr_array(values) if draw(st.booleans()) else values
    return Dataset(tuple(attributes), stored, weights)


@settings(max_examples=150)
@given(tables())
def test_what_is_written_reads_back_the_same(tmp_path_factory, dataset):
    path = saved(tmp_path_factory.getbasetemp(), written([dataset], "arff"))
    assert contents(load(path)) == contents(dataset)
    records = json.loads(written([dataset], "json"))
    assert records == [dict(zip(dataset.names, row, strict=True)) for row in dataset.rows()]
    for format in ROW_FORMATS:
        assert written([dataset[:0], dataset[:1], dataset[1:]], format) == written(
            [dataset], format
        )


def test_numbers_are_written_as_python_writes_them():
    random = np.random.default_rng(0)
    spread = random.normal(size=30000) * 10.0 ** random.integers(-7, 19, 30000)
    halves = random.integers(1, 2**53, 5000) / 2.0 ** random.integers(1, 12, 5000)
    edges = np.concatenate([2.0 ** np.arange(-20, 60), 10.0 ** np.arange(-6, 18), [0.0, -0.0]])
    numbers = np.concatenate([spread, spread.round(3), halves, edges, np.nextafter(edges, 0)])
    lines = written([as_dataset(numbers[:, None])], "csv").decode().split()
    assert lines[1:] == list(map(number_text, numbers.tolist()))


def test_csv_text_cannot_run_as_a_formula():
    dataset = as_dataset([["=1+1", -2.5], ['a,"b"', None]])
    assert written([dataset], "csv") == b'column1,column2\n"\'=1+1",-2.5\n"a,""b""",\n'


def test_arff_lists_the_labels_of_every_chunk_and_another_reader_agrees():
    chunks = [as_dataset([["it's", 1.5]]), as_dataset([["b c", None]])]
    other = arff.loads(written(chunks, "arff").decode())
    assert other["attributes"] == [("column1", ["it's", "b c"]), ("column2", "NUMERIC")]
    assert other["data"] == [["it's", 1.5], ["b c", None]]


@pytest.mark.parametrize("name", ["credit-g", "labor", "segment-test", "vote"])
def test_the_data_sets_read_as_liac_arff_reads_them(datasets, tmp_path, name):
    path = datasets / f"{name}.arff"
    found = load(path)
    assert found.rows() == arff.loads(path.read_text(encoding="utf-8"))["data"]
    assert contents(load(saved(tmp_path, written([found], "csv")))) == contents(found)


def test_signs_alone_are_written_as_they_are(complearn, tmp_path):
    plain, formulas = ["+", "-", "++", "+/-", "=", "-1e-05"], ["-A1", "+1+1", "=-1", "@x"]
    body = "".join(f"{at * 10}.5,{label}\n" for at, label in enumerate(plain + formulas))
    (data := tmp_path / "signs.csv").write_text("x,class\n" + body)
    rows = tmp_path / "rows.csv"
    assert complearn("classify", data, "--cv", 0, "--assignments", rows).code == 0
    classes = [line.split(",")[1].strip('"') for line in rows.read_text().splitlines()[1:]]
    assert classes == plain + [f"'{formula}" for formula in formulas]


@given(st.lists(st.text("ab1 ,'\"\n\r\t=-é\udce9", max_size=4), min_size=1))
def test_packed_labels_are_written_as_strings_are(labels):
    codes = np.arange(len(labels), dtype=float)[:, None]
    listed, packed = (
        [Dataset((Attribute("a", "text", each),), codes)]
        for each in (labels, PackedTexts.of(labels))
    )
    for format in "csv", "json", "arff":
        assert written(packed, format) == written(listed, format)
