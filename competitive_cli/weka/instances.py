"""Files as WEKA sees them, and the ones that it refuses."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.arrays import Array, dense
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.files import read
from competitive_cli.errors import InputError
from competitive_cli.limits import require_memory
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.weka.flags import Job

# Scaling and the statistics hold several copies of the rows.
_BYTES_PER_CELL = 8 * 6
_OURS = "`complearn som` and `complearn lvq`"


class Instances(NamedTuple):
    training: Dataset  # dense, and without the class column
    classes: Dataset | None
    testing: Array | None


def read_instances(job: Job) -> Instances:
    training, classes = _read(job.train), None
    weights = training.weights
    if weights is not None and (weights != 1).any():
        raise InputError(f"WEKA refuses row weights; {_OURS} use them", job.train)
    if job.class_column:
        training, classes = _without_class(training, job.class_column, job.train)
    _check_trainable(training, job.train)
    if not job.test:
        return Instances(training, classes, None)
    testing = _read(job.test)
    if difference := _first_difference(training.attributes, testing.attributes):
        raise InputError(
            f"WEKA needs the same columns as in {job.train}, but {difference}; "
            "`complearn predict` matches columns and labels by name",
            job.test,
        )
    return Instances(training, classes, testing.values)


def _read(path: str) -> Dataset:
    data = read([path], ColumnOptions())
    size = len(data) * len(data.attributes) * _BYTES_PER_CELL
    require_memory(size, "WEKA's way of training", f"{_OURS} need less", path)
    return Dataset(data.attributes, dense(data.values).astype(float, copy=False), data.weights)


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
            f"{_OURS} hold out any column with --class",
            path,
        )
    others = data.attributes[:at] + data.attributes[at + 1 :]
    return (
        Dataset(others, np.delete(data.values, at, axis=1)),
        Dataset((attribute,), data.values[:, [at]]),
    )


def _check_trainable(data: Dataset, path: str) -> None:
    for name, kind, _ in data.attributes:
        if kind not in ("numeric", "nominal"):
            term = "string" if kind == "text" else kind
            raise InputError(
                f"WEKA refuses {term} attributes such as {name!r}; {_OURS} take this file", path
            )
    if not len(data):
        raise InputError("there are no rows to train on", path)
    if not data.attributes:
        raise InputError("there is no column to train on besides the class", path)


def _first_difference(trained: tuple[Attribute, ...], tested: tuple[Attribute, ...]) -> str | None:
    if len(trained) != len(tested):
        return f"this file has {len(tested)}, not {len(trained)}"
    for position, (ours, theirs) in enumerate(zip(trained, tested, strict=True), 1):
        if ours.name != theirs.name:
            return f"column {position} is {theirs.name!r}, not {ours.name!r}"
        if ours.kind != theirs.kind:
            return f"{ours.name!r} is {theirs.kind}, not {ours.kind}"
        if list(ours.labels) != list(theirs.labels):
            return f"{ours.name!r} has other labels, or has them in another order"
    return None
