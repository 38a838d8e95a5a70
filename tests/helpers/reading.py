"""What the tests of the readers share."""

import pytest

from competitive_cli.data.dataset import concatenate
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.files import read_chunks
from competitive_cli.reading.hints import Hints
from competitive_cli.support.errors import InputError
from helpers import TESTS

INPUT = TESTS / "input"


def load(*paths, kinds=None, chunk_bytes=None, **given):
    def gather(chunks):
        return concatenate(list(chunks))

    hints = None if kinds is None else Hints(kinds)
    return read_chunks(list(map(str, paths)), ColumnOptions.of(given), gather, hints, chunk_bytes)


def saved(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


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
