"""pandas' index, in Parquet files and in Arrow's tables."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers.reading import contents, load
from pyarrow import parquet

from competitive_cli.reading.frames import as_dataset

UNNAMED = "__index_level_0__"
FRAME = pd.DataFrame({"u": np.arange(12) / 4, "v": np.arange(12) % 5 / 2, "kind": [*"abc"] * 4})
SHUFFLED = FRAME.set_axis([7, 3, 3, 9, 1, 1, 4, 7, 9, 0, 4, 0])


def written(folder, frame, name="data.parquet"):
    table = frame if isinstance(frame, pa.Table) else pa.Table.from_pandas(frame)
    parquet.write_table(table, folder / name)
    return folder / name


def roles(report, *arguments):
    columns = report("inspect", *arguments)["data"]["attributes"]
    return [(column["name"], column["role"]) for column in columns]


@pytest.mark.parametrize(
    "frame",
    [
        SHUFFLED,
        SHUFFLED.rename_axis("__null_dask_index__"),
        FRAME.set_axis(pd.MultiIndex.from_product([[5, 2, 8], [*"wxyz"]])),
        FRAME.set_index("u", drop=False),
        pa.Table.from_pandas(SHUFFLED).replace_schema_metadata(),
        pa.Table.from_pandas(SHUFFLED).replace_schema_metadata({"pandas": "[not JSON"}),
        pa.Table.from_pandas(SHUFFLED).replace_schema_metadata({"pandas": '{"index_columns":[1]}'}),
    ],
)
def test_an_unnamed_index_is_dropped(tmp_path, frame):
    assert contents(load(written(tmp_path, frame))) == contents(as_dataset(FRAME))


def test_a_named_index_is_an_id_and_comes_first(tmp_path, report):
    index = pd.MultiIndex.from_product([[5.5, 2], [1, 2], [*"xyz"]], names=["plot", None, "row"])
    path = written(tmp_path, FRAME.set_axis(index))
    expected = [
        ("plot", "id"),
        ("row", "id"),
        ("u", "feature"),
        ("v", "feature"),
        ("kind", "class"),
    ]
    assert roles(report, path) == expected
    assert ("row", "class") in roles(report, path, "--class", "row")


def test_a_named_index_that_is_stored_as_a_range(tmp_path):
    path = written(tmp_path, FRAME.set_axis(pd.RangeIndex(40, 16, -2, name="tag")))
    assert load(path, chunk_bytes=100).cells(0) == list(range(40, 16, -2))


def test_files_with_and_without_an_index_are_read_together(tmp_path):
    plain, unnamed = written(tmp_path, FRAME, "plain"), written(tmp_path, SHUFFLED, "unnamed")
    named = written(tmp_path, SHUFFLED.rename_axis("tag"), "named")
    assert load(unnamed, plain, named).rows() == load(plain).rows() * 3
    assert load(named, plain, unnamed).cells(0) == [*SHUFFLED.index, *[None] * 24]
    column = written(tmp_path, SHUFFLED.rename_axis("tag").reset_index(), "column")
    assert load(column, named).rows() == load(named, column).rows() == load(named).rows() * 2


def test_a_model_that_was_trained_on_the_index_still_predicts(tmp_path, complearn):
    SHUFFLED.reset_index(names=UNNAMED).to_csv(csv := tmp_path / "old.csv", index=False)
    complearn("lvq", csv, "--save", model := tmp_path / "model.json")
    assert UNNAMED in model.read_text()
    expected = complearn("predict", model, csv)
    assert complearn("predict", model, written(tmp_path, SHUFFLED)) == expected


def test_an_option_may_still_name_the_index(tmp_path, report):
    assert roles(report, written(tmp_path, SHUFFLED), "--ignore", UNNAMED)[0] == (UNNAMED, "unused")


@pytest.mark.parametrize("name", [None, "tag"])
def test_an_arrow_table_is_what_its_data_frame_is(name):
    frame = SHUFFLED.rename_axis(name)
    assert contents(as_dataset(pa.Table.from_pandas(frame))) == contents(as_dataset(frame))
