"""The verdict on one saved output."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from competitive_cli.analysis.report import Report
from competitive_cli.api.replay import Replay
from competitive_cli.checking.defaults import ChangedDefault, changed_defaults
from competitive_cli.checking.differences import Difference
from competitive_cli.checking.documents import compare_documents
from competitive_cli.checking.locating import locate
from competitive_cli.checking.saved import Output, damaged, inputs_of, is_report, report_in
from competitive_cli.checking.texts import compare_texts
from competitive_cli.options.checking import CheckOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.json_fields import DamageError, member
from competitive_cli.support.json_text import as_json


class Verdict(NamedTuple):
    saved: str
    changed_inputs: Sequence[str] = ()
    differences: Sequence[Difference] = ()
    problem: str | None = None  # why there is no new output to compare
    updated: bool = False
    changed_defaults: Sequence[ChangedDefault] = ()
    options_left_out: Sequence[str] = ()  # by key, as they now have no effect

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
    """A verdict, with what --update needs to replace the saved output."""

    verdict: Verdict
    content: bytes | None = None  # of the new output
    inputs: Sequence[str] = ()  # the files that were read for it


def rerun(saved: Output, replay_of: Callable[[Report], Replay], options: CheckOptions) -> Finding:
    report = report_in(saved)
    try:
        replay = replay_of(report)
    except (DamageError, InputError) as damage:
        raise damaged(damage, saved.name) from None
    recorded = dict(inputs_of(report))
    hashes = {path: recorded.get(path) for path in replay.paths}
    folder, changed, ambiguity = locate(hashes, saved.name, options.data)
    inputs = [os.path.join(folder, path) for path in replay.paths]
    if ambiguity:
        return Finding(Verdict(saved.name, changed, problem=ambiguity), inputs=inputs)
    try:
        with _working_in(folder):
            text = as_json(replay.run())
    except InputError as error:
        problem = f"it cannot be run again: {error}"
        return Finding(Verdict(saved.name, changed, problem=problem), inputs=inputs)
    new = json.loads(text)
    given = member(report, "given", dict)
    left_out = [key for key in given if given[key] is not None and key not in new["given"]]
    verdict = _compare_reports(saved.name, changed, report, new, options.tolerance, left_out)
    return Finding(verdict, text.encode("utf-8", "backslashreplace"), inputs)


def _compare_reports(
    name: str, changed: list[str], saved: Report, new: Report, tolerance: float, left_out: list[str]
) -> Verdict:
    differences = compare_documents(saved, new, tolerance, left_out)
    defaults = changed_defaults(saved, new, tolerance) if differences else []
    # A new default that moves no result, as on a table of plain columns, fails no check.
    places = tuple(f"options, {default.key}" for default in defaults)
    if all(difference.place.endswith(places) for difference in differences):
        differences, defaults = [], []
    return Verdict(name, changed, differences, changed_defaults=defaults, options_left_out=left_out)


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
        formats = ["text" if output.document is None else "JSON" for output in (saved, new)]
        raise InputError(
            f"it is {formats[0]} and {new.name} is {formats[1]}; write both with the same --format",
            saved.name,
        )
    if saved.document is None:
        verdict = Verdict(saved.name, differences=compare_texts(saved.text, new.text, tolerance))
    elif is_report(saved.document):
        before, after = report_in(saved), report_in(new)
        changed = _changed_inputs(before, after)
        verdict = _compare_reports(saved.name, changed, before, after, tolerance, left_out=[])
    else:
        differences = compare_documents(saved.document, new.document, tolerance)
        verdict = Verdict(saved.name, differences=differences)
    return Finding(verdict, new.content, [new.name])


def _changed_inputs(saved: Report, new: Report) -> list[str]:
    pairs = zip(inputs_of(saved), inputs_of(new), strict=False)
    return [after.path for before, after in pairs if before.sha256 not in (None, after.sha256)]
