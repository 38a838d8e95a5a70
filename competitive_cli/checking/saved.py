"""Saved outputs: finding them and reading them."""

from __future__ import annotations

import json
import os
import sys
from typing import Any, NamedTuple

from competitive_cli.analysis.report import REPORT_FORMAT, REPORT_VERSION, Report
from competitive_cli.model.files import MODEL_FORMAT
from competitive_cli.support.errors import InputError
from competitive_cli.support.json_fields import DamageError, Fields
from competitive_cli.support.limits import require_memory

USE_AGAINST = "run it yourself, and give the new output to --against"
# What a byte of JSON or text takes once it is parsed.
_BYTES_PER_BYTE = 20


class Output(NamedTuple):
    """What a command printed."""

    name: str
    content: bytes
    document: dict[str, Any] | list[Any] | None  # None if it is not JSON
    text: str


class Input(NamedTuple):
    """A file that a report was made from."""

    path: str
    sha256: str | None


def files_in(folder: str) -> list[str]:
    """At any depth, in order of name, and without the hidden ones."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [os.path.join(parent, name) for name in names if not name.startswith(".")]
    return sorted(filter(os.path.isfile, found))


def read_output(path: str) -> Output:
    from bs4.dammit import UnicodeDammit

    name = "standard input" if path == "-" else path
    if path == "-" and sys.stdin.isatty():
        raise InputError("nothing is piped in; name a file, or pipe the new output to -")
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            size = _BYTES_PER_BYTE * os.fstat(file.fileno()).st_size
            require_memory(size, "comparing this file", "compare it with cmp or diff", name)
            content = file.read()
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror})", name) from None
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if not content or not text.strip():
        raise InputError("it is empty, so the command that wrote it may have failed", name)
    if not text.lstrip().startswith(("{", "[")):
        return Output(name, content, None, text)
    try:
        return Output(name, content, json.loads(text, parse_constant=str), text)
    except (ValueError, RecursionError) as error:
        raise damaged(f"it is cut short or is not JSON ({error})", name) from None


def damaged(how: object, name: str) -> InputError:
    return InputError(f"the file is damaged: {how}; restore it, or save it again", name)


def is_report(document: Any) -> bool:
    return isinstance(document, dict) and document.get("format") == REPORT_FORMAT


def is_other_json(path: str) -> bool:
    """Whether a file is soundly something else. A damaged one might be a report."""
    try:
        document = read_output(path).document
    except InputError:
        return False
    # A report whose format is misspelt or gone still has the rest of its outline.
    outline = isinstance(document, dict) and {"command", "given", "data"} <= document.keys()
    return document is not None and not (outline or is_report(document))


def report_in(output: Output) -> Report:
    """The report that an output holds, once its outline is known to be sound."""
    document = output.document
    if document is None:
        raise InputError(f"only a JSON report says how it was made; {USE_AGAINST}", output.name)
    if not isinstance(document, dict) or not is_report(document):
        is_model = isinstance(document, dict) and document.get("format") == MODEL_FORMAT
        found = "a model" if is_model else "JSON of another kind"
        raise InputError(f"this is {found}, not a report; save one with -o FILE.json", output.name)
    fields = Fields(document)
    try:
        if (version := fields.whole("version")) > REPORT_VERSION:
            raise InputError(
                f"the report has version {version}, which is newer than this complearn reads "
                f"({REPORT_VERSION}); upgrade complearn",
                output.name,
            )
        fields.require(version >= 1, "version", "1 or more")
        fields.text("command")
        inputs_of(document)
    except DamageError as damage:
        raise damaged(damage, output.name) from None
    return document


def inputs_of(report: Report) -> list[Input]:
    """The data, then any test file and model."""
    fields = Fields(report)
    if not fields.has("data"):
        return []
    data = fields.object("data")
    files = data.objects("files")
    files += data.object("test").objects("files") if data.has("test") else []
    files += [fields.object("model")] if fields.has("model") else []
    return [
        Input(file.text("path"), file.text("sha256") if file.has("sha256") else None)
        for file in files
    ]
