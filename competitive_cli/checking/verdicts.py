"""The verdict on one saved output."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from competitive_cli.analysis.report import Report
from competitive_cli.checking.differences import Difference
from competitive_cli.checking.documents import compare_documents
from competitive_cli.checking.saved import (
    Output,
    damaged,
    folder_of,
    inputs_of,
    is_report,
    report_in,
    sha256_of,
)
from competitive_cli.checking.texts import compare_texts
from competitive_cli.errors import InputError
from competitive_cli.jsontext import as_json
from competitive_cli.modelfile.fields import DamageError


class Replay(NamedTuple):
    """A saved report's command, ready to run again."""

    paths: list[str]  # every file that it will read, as typed
    run: Callable[[], Report]


class Verdict(NamedTuple):
    saved: str
    changed_inputs: Sequence[str] = ()
    differences: Sequence[Difference] = ()
    problem: str | None = None  # why there is no new output to compare
    updated: bool = False

    @property
    def status(self) -> str:
        if self.updated:
            return "updated"
        if self.changed_inputs:
            return "data changed"
        if self.problem:
            return "error"
        return "results changed" if self.differences else "ok"

    @property
    def exit_code(self) -> int:
        return {"ok": 0, "updated": 0, "error": 2}.get(self.status, 1)


class Finding(NamedTuple):
    verdict: Verdict
    content: bytes | None = None  # of the new output
    inputs: Sequence[str] = ()  # the files that were read for it


def rerun(saved: Output, replay_of: Callable[[Report], Replay], tolerance: float) -> Finding:
    report = report_in(saved)
    try:
        replay = replay_of(report)
    except (DamageError, InputError) as damage:
        raise damaged(damage, saved.name) from None
    folder = folder_of(replay.paths, saved.name)
    changed = [
        os.path.join(folder, path)
        for path, sha256 in inputs_of(report)
        if path in replay.paths and sha256 not in (None, sha256_of(os.path.join(folder, path)))
    ]
    inputs = [os.path.join(folder, path) for path in replay.paths]
    try:
        with _working_in(folder):
            text = as_json(replay.run())
    except InputError as error:
        problem = f"it cannot be run again: {error}"
        return Finding(Verdict(saved.name, changed, problem=problem), inputs=inputs)
    differences = compare_documents(report, json.loads(text), tolerance)
    content = text.encode("utf-8", "backslashreplace")
    return Finding(Verdict(saved.name, changed, differences), content, inputs)


@contextmanager
def _working_in(folder: str) -> Iterator[None]:
    """So that the paths, and the new report that repeats them, stay as they were typed."""
    before = os.getcwd()
    os.chdir(folder or before)
    try:
        yield
    finally:
        os.chdir(before)


def compare(saved: Output, new: Output, tolerance: float) -> Finding:
    if (saved.document is None) != (new.document is None):
        forms = ["text" if output.document is None else "JSON" for output in (saved, new)]
        raise InputError(
            f"it is {forms[0]} and {new.name} is {forms[1]}; write both with the same --format",
            saved.name,
        )
    if saved.document is None:
        differences = compare_texts(saved.text, new.text, tolerance)
    else:
        differences = compare_documents(saved.document, new.document, tolerance)
    changed = _changed_inputs(saved, new) if is_report(saved.document) else []
    return Finding(Verdict(saved.name, changed, differences), new.content, [new.name])


def _changed_inputs(saved: Output, new: Output) -> list[str]:
    pairs = zip(inputs_of(report_in(saved)), inputs_of(report_in(new)), strict=False)
    return [after.path for before, after in pairs if before.sha256 not in (None, after.sha256)]
