"""A model's units in the data's units, as CSV, `.npy` or SOM_PAK's `.cod`."""

from __future__ import annotations

import io
import os
import warnings
from collections.abc import Callable
from typing import IO

import numpy as np

from competitive_cli.data.columns import is_unnamed, unique_names
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.codebook_columns import codebook_names
from competitive_cli.model.codebook_files import MIRRORED, mirrored
from competitive_cli.render.rows import write_rows
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import is_stream, is_terminal, writing


def _write_csv(model: Model, units: Array, stream: IO[bytes]) -> None:
    names = codebook_names(model.encoding)
    columns = [Attribute(name, "numeric") for name in names]
    if isinstance(model, Classifier):
        name = unique_names([*names, str(model.roles.class_name)])[-1]
        columns.append(Attribute(name, "nominal", model.roles.class_labels))
        units = np.column_stack([units, model.prototypes.classes])
    write_rows([Dataset(tuple(columns), units)], "csv", stream)


def _write_npy(model: Model, units: Array, stream: IO[bytes]) -> None:
    # NumPy would seek in a real file, which a pipe does not allow.
    np.save(buffer := io.BytesIO(), units)
    stream.write(buffer.getbuffer())


def _write_cod(model: Model, units: Array, stream: IO[bytes]) -> None:
    names, header, comments = codebook_names(model.encoding), "lvq", []
    if lattice := model.lattice:
        topology = "hexa" if lattice.hexagonal else "rect"
        header = f"{topology} {lattice.width} {lattice.height}"
        header += f" {model.options.as_dict()['neighborhood']}"
        if lattice.even_shifted:
            units, comments = units[mirrored(lattice.width, lattice.height)], [MIRRORED]
            note = "SOM_PAK shifts the odd rows, so the map is written mirrored, with x reversed"
            warnings.warn(note, stacklevel=4)
    lines = [f"{len(names)} {header}", *comments]
    if not is_unnamed(names):
        lines.append(" ".join(["#n", *map(_word, names)]))
    for at, unit in enumerate(units.tolist()):
        labels = model.prototype_labels[at : at + 1] if isinstance(model, Classifier) else []
        lines.append(" ".join([*map(repr, unit), *map(_word, labels)]))
    stream.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))


def _word(text: str) -> str:
    return "_".join(text.split()) or "_"


_WRITERS: dict[str, Callable[[Model, Array, IO[bytes]], None]] = {
    "csv": _write_csv,
    "npy": _write_npy,
    "cod": _write_cod,
}
CODEBOOK_FORMATS = tuple(_WRITERS)


def write_codebook(model: Model, path: str, format: str | None = None) -> None:
    """In the format that the path's extension names, unless one is given; a stream gets CSV."""
    extension = os.path.splitext(path)[1].lower()[1:]
    format = format or extension or ("csv" if is_stream(path) else "")
    if format not in _WRITERS:
        raise InputError("a codebook is written as .csv, .npy or .cod; use one of those", path)
    if format == "npy" and is_terminal(path):
        raise InputError("a terminal cannot show npy; name a file, as in -o codebook.npy")
    with writing(path) as stream:
        _WRITERS[format](model, model.encoding.decode(model.weights), stream)
