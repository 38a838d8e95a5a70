"""NumPy's .npy files."""

import numpy as np
import pytest
from helpers.reading import contents, load, refused

from competitive_cli.reading.frames import as_dataset


@pytest.mark.parametrize("dtype", ["f4", ">f8", "i2", "u8", "?"])
@pytest.mark.parametrize("order", "CF")
def test_npy(tmp_path, dtype, order):
    array = np.arange(12).reshape(4, 3).astype(dtype, order=order)
    np.save(path := tmp_path / "data.npy", array)
    found = load(path, chunk_bytes=50)
    assert found.names == as_dataset(array).names == ["column1", "column2", "column3"]
    assert np.array_equal(found.values, array)
    assert found.values.dtype == (np.float32 if dtype == "f4" else np.float64)


def test_npy_of_one_column_or_of_records(tmp_path):
    np.save(path := tmp_path / "data.npy", np.float32([0.1, 2]))
    assert load(path, nominal="1").rows() == [["0.1"], ["2"]]
    np.save(path, np.array([(1.5, "a")], [("u", "f8"), ("v", "U1")]))
    assert contents(load(path))[:3] == (["u", "v"], ["numeric", "nominal"], [[1.5, "a"]])


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([[None]]), "Python objects"),
        (np.zeros((2, 0, 2)), "shape"),
        (np.array([[1, 2], [3, np.inf]]), "row 2, column 'column2'"),
    ],
)
def test_bad_npy(tmp_path, array, cause):
    np.save(path := tmp_path / "data.npy", array)
    assert cause in refused(path).message


@pytest.mark.filterwarnings("ignore:Stored array in format")
@pytest.mark.parametrize("names", [["größe", "温度", "a\\😀"], [f"gene{n}" for n in range(5000)]])
def test_field_names_in_any_script_and_number(tmp_path, names):
    np.save(path := tmp_path / "data.npy", np.ones(3, [(name, "f8") for name in names]))
    found = load(path)
    assert (found.names, found.values.sum()) == (names, 3 * len(names))
