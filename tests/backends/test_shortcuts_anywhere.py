"""The shortcuts of large tables give the same bytes from disk and on Dask."""

import numpy as np
import pytest
from helpers.large import blobs


@pytest.mark.parametrize(
    "where",
    [("--memory", "10MB"), pytest.param(("--scheduler", "local"), marks=pytest.mark.dask)],
)
@pytest.mark.parametrize(
    ("columns", "command"),
    [(8, "lvq --clusters 130"), (100, "lvq --clusters 130 --quick"), (100, "som --size 150")],
)
def test_the_model_is_that_trained_in_memory(complearn, tmp_path, columns, command, where):
    mixing = np.random.default_rng(0).normal(size=(4, columns))
    np.save(rows := tmp_path / "rows.npy", blobs(2_000_000 // columns, 4) @ mixing)

    def model(*options):
        path = tmp_path / "model.json"
        assert complearn(*command.split(), rows, "--no-stats", "--save", path, *options).code == 0
        return path.read_bytes()

    assert model(*where) == model()
