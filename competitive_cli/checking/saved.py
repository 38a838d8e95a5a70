"""Saved outputs, and the reports that they hold."""

from __future__ import annotations

import json
import os
import sys
from typing import Any

from competitive_cli.analysis.report import REPORT_FORMAT, REPORT_VERSION, Report
from competitive_cli.model.files import MODEL_FORMAT
from competitive_cli.support.errors import InputError
from competitive_cli.support.json_fields import DamageError, Fields, member
from competitive_cli.support.limits import require_memory

USE_AGAINST = "run it yourself, and give the new output to --against"
SAVE_A_REPORT = "save one with -o FILE.json"
# What a byte of JSON or text takes once it is parsed.
_BYTES_PER_BYTE = 20


class Output:
    """What a command printed, read from a file or from standard input."""

    def __init__(self, path: str) -> None:
        from bs4.dammit import UnicodeDammit

        self.name = name = "standard input" if path == "-" else path
        if path == "-" and sys.stdin.isatty():
            raise InputError("nothing is piped in; name a file, or pipe the new output to -")
        try:
            with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
                size = _BYTES_PER_BYTE * os.fstat(file.fileno()).st_size
                require_memory(size, "comparing this file", "compare it with cmp or diff", name)
                self.content = file.read()
        except OSError as error:
            raise InputError(f"it cannot be read ({error.strerror})", name) from None
        decoded = UnicodeDammit(self.content, user_encodings=["utf-8", "cp1252"])
        self.text = decoded.unicode_markup or ""
        if not self.content or not self.text.strip():
            raise InputError("it is empty, so the command that wrote it may have failed", name)
        self.is_json = self.text.lstrip().startswith(("{", "["))
        try:
            self.document: Any = json.loads(self.text, parse_constant=str) if self.is_json else None
        except (ValueError, RecursionError) as error:
            raise self.damaged(f"it is cut short or is not JSON ({error})") from None

    def damaged(self, how: object) -> InputError:
        return InputError(f"the file is damaged: {how}; restore it, or save it again", self.name)

    def report(self) -> Report:
        """The document, once it is known to be a report with a sound outline."""
        if not self.is_json:
            raise InputError(f"only a JSON report says how it was made; {USE_AGAINST}", self.name)
        if not is_report(self.document):
            is_model = member(self.document, "format", str) == MODEL_FORMAT
            found = "a model" if is_model else "JSON of another kind"
            raise InputError(f"this is {found}, not a report; {SAVE_A_REPORT}", self.name)
        try:
            fields = Fields(self.document)
            fields.require_version(REPORT_VERSION, "report", self.name)
            fields.text("command")
            inputs_of(self.document)
        except DamageError as damage:
            raise self.damaged(damage) from None
        return self.document


def is_report(document: Any) -> bool:
    return member(document, "format", str) == REPORT_FORMAT


def inputs_of(report: Report) -> list[tuple[str, str | None]]:
    """The path and, if it was saved, the SHA-256 of the data, then of any test file and models."""
    fields = Fields(report)
    if not fields.has("data"):
        return []
    data = fields.object("data")
    files = data.objects("files")
    files += data.object("test").objects("files") if data.has("test") else []
    files += [fields.object(key) for key in ("model", "start") if fields.has(key)]
    hashes = [file.text("sha256") if file.has("sha256") else None for file in files]
    return [(file.text("path"), sha256) for file, sha256 in zip(files, hashes, strict=True)]
