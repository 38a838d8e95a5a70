"""Models as versioned JSON files; docs/file-formats.md describes them."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from json.encoder import encode_basestring_ascii
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.data.json_text import as_json
from competitive_cli.model.base import Model
from competitive_cli.model.document import model_document, model_from
from competitive_cli.model.groups import groups_of
from competitive_cli.model.row_summary import summary_from
from competitive_cli.support.errors import InputError
from competitive_cli.support.json_fields import DamageError, Fields
from competitive_cli.support.outputs import is_stream, write_text

MODEL_FORMAT = "complearn-model"
MODEL_VERSION = 4

_HEAD_BYTES = 4096
_HOW_TO_SAVE = "som, lvq and classify write one with --save"


class SavedModel(NamedTuple):
    model: Model
    sha256: str  # of the file


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    document = {"format": MODEL_FORMAT, "version": model.file_version} | model_document(model)
    if model.row_summary:
        document["row_summary"] = model.row_summary.as_document()
    write_text(path, as_json(document | {"checksum": _checksum(document)}))


def load_model(path: str | os.PathLike[str]) -> SavedModel:
    """The model in a file, or on standard input if the path is "-"."""
    name = os.fspath(path)
    with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as file:
        content = file.read(_HEAD_BYTES)
        # A large table, given in the model's place, is not read to its end.
        if not _opens_object(content):
            found = "is not a model file" if content else "is empty, not a model file"
            raise InputError(f"{found}; MODEL comes before DATA, and {_HOW_TO_SAVE}", name)
        content += file.read()
    try:
        model = _model_in(content, name)
    except (DamageError, RecursionError, OverflowError) as damage:
        remedy = "restore it from a copy, or train again"
        raise InputError(f"the model file is damaged: {damage}; {remedy}", name) from None
    return SavedModel(model, hashlib.sha256(content).hexdigest())


def may_be_model(path: str) -> bool:
    """By its first bytes. Those of a pipe could not be read again, so it is taken for one."""
    if is_stream(path):
        return True
    with open(path, "rb") as file:
        return _opens_object(file.read(_HEAD_BYTES))


def _opens_object(content: bytes) -> bool:
    return content.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"{")


def _model_in(content: bytes, name: str) -> Model:
    try:
        document = Fields(json.loads(content))
    except ValueError as error:
        raise DamageError(f"it is cut short or is not JSON ({error})") from None
    if (format := document.values.get("format")) != MODEL_FORMAT:
        found = "a report" if format == "complearn-report" else "JSON of another kind"
        raise InputError(f"is {found}, not a model file; {_HOW_TO_SAVE}", name)
    document.require_version(MODEL_VERSION, "model file", name)
    model = model_from(document)
    if document.has("row_summary"):
        _, groups = groups_of(model)
        summary = summary_from(document.object("row_summary"), model.encoding, len(groups))
        model = replace(model, row_summary=summary)
    checksum = document.values.pop("checksum", None)
    if checksum is not None and checksum != _checksum(document.values):
        raise DamageError("its values do not match its checksum")
    return model


def _checksum(document: dict[str, Any]) -> str:
    """A digest of the values, not of their text, so that reformatting a file does no harm."""
    digest = hashlib.sha256()
    _serialise(document, digest.update)
    return digest.hexdigest()


def _serialise(value: Any, write: Callable[[bytes], None]) -> None:
    """Write a value in one canonical form: keys are sorted, 1 is 1.0, and -0.0 is 0.0."""
    if isinstance(value, str):
        write(encode_basestring_ascii(value).encode())
    elif isinstance(value, dict):
        write(b"{%d" % len(value))
        for key in sorted(value):
            _serialise(key, write)
            _serialise(value[key], write)
    elif isinstance(value, list | tuple):
        write(b"[%d" % len(value))
        if {int, float}.issuperset(map(type, value)):
            write((np.array(value, "<f8") + 0).tobytes())
        else:
            for member in value:
                _serialise(member, write)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        write((value + 0.0).hex().encode())
    else:
        write(json.dumps(value).encode())
