"""Files as WEKA sees them, and the ones that it refuses."""

from __future__ import annotations

import os

import numpy as np

from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.files import read
from competitive_cli.reading.formats.java import java_number
from competitive_cli.reading.hints import Hints
from competitive_cli.support.arrays import Array, dense
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory
from competitive_cli.weka.flags import Job

# Scaling and the statistics hold several copies of the rows.
_BYTES_PER_CELL = 8 * 6
_WITH_HEADER = ColumnOptions(header=True)
_OURS = "`complearn som` or `lvq`"


def read_training(job: Job) -> tuple[Dataset, Dataset | None]:
    """The columns to train on, and the class column if -c holds one out."""
    path = job.train
    data, classes = _read(path), None
    if data.weights is not None and (data.weights != 1).any():
        raise InputError(f"WEKA refuses row weights; use {_OURS}", path)
    if job.class_column:
        data, classes = _without_class(data, job.class_column, path)
    for name, kind, _ in data.attributes:
        if kind not in ("numeric", "nominal"):
            term = "string" if kind == "text" else kind
            raise InputError(f"WEKA refuses {term} attributes such as {name!r}; use {_OURS}", path)
    if not len(data):
        raise InputError("there are no rows to train on", path)
    if not data.attributes:
        raise InputError("there is no column to train on besides the class", path)
    return data, classes


def read_testing(path: str, training: Dataset, training_path: str) -> Array:
    testing = _read(path)
    if difference := _first_difference(training.attributes, testing.attributes):
        raise InputError(
            f"WEKA needs the same columns as in {training_path}, but {difference}; "
            "`complearn predict` matches columns and labels by name",
            path,
        )
    return testing.values


def _read(path: str) -> Dataset:
    data = read([path], _WITH_HEADER, Hints({}))
    found = data.sources[0].found
    if found["format"] == "CSV" and found["delimiter"] in (",", None) and os.path.isfile(path):
        # Now that the names are known, every column can be asked for as plain text.
        as_labels = Hints(dict.fromkeys(data.names, "nominal"))
        data = _typed_as_weka(read([path], _WITH_HEADER, as_labels), path)
    size = len(data) * len(data.attributes) * _BYTES_PER_CELL
    require_memory(size, "WEKA's way of training", f"use {_OURS}", path)
    return Dataset(data.attributes, dense(data.values).astype(float, copy=False), data.weights)


def _typed_as_weka(words: Dataset, path: str) -> Dataset:
    """A CSV column's first value gives its kind. To WEKA `007` is a number, and `5%` a label."""
    attributes, values = list(words.attributes), np.array(words.values)
    for at, (name, _, labels) in enumerate(attributes):
        if not labels:
            raise InputError(f"WEKA refuses an empty column such as {name!r}; use {_OURS}", path)
        if java_number(labels[0]) is None:
            continue
        numbers = [java_number(label) for label in labels]
        if None in numbers:
            raise InputError(
                f"WEKA refuses {labels[numbers.index(None)][:40]!r} among the numbers of {name!r}; "
                f"write ? for a missing value, or use {_OURS}",
                path,
            )
        attributes[at] = Attribute(name, "numeric")
        values[:, at] = np.array([*numbers, np.nan])[words.coded(at)[0]]
    return Dataset(tuple(attributes), values)


def _without_class(data: Dataset, wanted: str, path: str) -> tuple[Dataset, Dataset]:
    count = len(data.attributes)
    positions = {"first": 0, "last": count - 1} | {str(at + 1): at for at in range(count)}
    at = positions.get(wanted.lstrip("+0"))
    if at is None:
        raise InputError(f"-c must be first, last or from 1 to {count}, not {wanted!r}", path)
    attribute = data.attributes[at]
    if attribute.kind != "nominal":
        raise InputError(
            f"WEKA needs a nominal class, and {attribute.name!r} is {attribute.kind}; "
            f"to hold out any column, use {_OURS} with --class",
            path,
        )
    others = data.attributes[:at] + data.attributes[at + 1 :]
    classes = Dataset((attribute,), data.values[:, [at]])
    return Dataset(others, np.delete(data.values, at, axis=1)), classes


def _first_difference(trained: tuple[Attribute, ...], tested: tuple[Attribute, ...]) -> str | None:
    if len(trained) != len(tested):
        return f"this file has {len(tested)}, not {len(trained)}"
    for position, (expected, found) in enumerate(zip(trained, tested, strict=True), 1):
        if expected.name != found.name:
            return f"column {position} is {found.name!r}, not {expected.name!r}"
        if expected.kind != found.kind:
            return f"{expected.name!r} is {found.kind}, not {expected.kind}"
        if list(expected.labels) != list(found.labels):
            return f"{expected.name!r} has other labels, or has them in another order"
    return None
