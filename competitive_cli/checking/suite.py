"""Checking saved outputs: each is compared with a new output, or its report is run again."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from competitive_cli.analysis.report import Report
from competitive_cli.api.replay import Replay
from competitive_cli.checking.defaults import changed_defaults
from competitive_cli.checking.documents import compare_documents
from competitive_cli.checking.locating import locate
from competitive_cli.checking.saved import SAVE_A_REPORT, Output, inputs_of, is_report
from competitive_cli.checking.summary import Verdict
from competitive_cli.checking.texts import compare_texts
from competitive_cli.data.json_text import as_json
from competitive_cli.options.checking import CheckOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.json_fields import DamageError, member
from competitive_cli.support.outputs import check_outputs, writing

# The paths of a saved output and of the new one. With no new one, the report is run again.
Case = tuple[str, str | None]


class Finding(NamedTuple):
    """A verdict, with what --update needs to replace the saved output."""

    verdict: Verdict
    content: bytes | None = None  # of the new output
    inputs: Sequence[str] = ()  # the files that were read for it


def cases_for(saved: Sequence[str], against: str | None) -> list[Case]:
    if "-" in saved:
        raise InputError("name the saved file; standard input is for the new output, --against -")
    if against is not None and not os.path.isdir(against):
        if len(saved) > 1 or os.path.isdir(saved[0]):
            raise InputError("--against FILE is for one saved file; for many, name a folder")
        return [(saved[0], against)]
    return list(dict.fromkeys(case for path in saved for case in _cases_in(path, against)))


def _cases_in(path: str, against: str | None) -> list[Case]:
    if not os.path.isdir(path):
        return [(path, against and os.path.join(against, os.path.basename(path)))]
    files = [file for file in _files_in(path) if against or _may_be_report(file)]
    if not files:
        raise InputError(f"there is no saved report here; {SAVE_A_REPORT}", path)
    if not against:
        return [(file, None) for file in files]
    return [(file, os.path.join(against, os.path.relpath(file, path))) for file in files]


def _files_in(folder: str) -> list[str]:
    """At any depth, in order of name, and without the hidden ones."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [os.path.join(parent, name) for name in names if not name.startswith(".")]
    return sorted(filter(os.path.isfile, found))


def _may_be_report(path: str) -> bool:
    """Whether a file is a JSON report, or is too damaged to be known as anything else."""
    if not path.lower().endswith(".json"):
        return False
    try:
        document = Output(path).document
    except InputError:
        return True
    # A report whose format is misspelt or gone still has the rest of its outline.
    outline = isinstance(document, dict) and {"command", "given", "data"} <= document.keys()
    return document is None or outline or is_report(document)


def findings(
    cases: Sequence[Case], options: CheckOptions, replay_of: Callable[[Report], Replay]
) -> Iterator[Finding]:
    """One for each case. An error in one does not stop the others."""
    for saved, new in cases:
        try:
            if new is None:
                finding = _rerun(Output(saved), replay_of, options)
            else:
                finding = _compare(Output(saved), Output(new), options.tolerance)
            yield _updated(finding) if options.update and finding.verdict.exit_code else finding
        except InputError as error:
            problem = error.message if error.file == saved else str(error)
            yield Finding(Verdict(saved, problem=problem))


def _rerun(saved: Output, replay_of: Callable[[Report], Replay], options: CheckOptions) -> Finding:
    report = saved.report()
    try:
        replay = replay_of(report)
    except (DamageError, InputError) as damage:
        raise saved.damaged(damage) from None
    recorded = dict(inputs_of(report))
    hashes = {path: recorded.get(path) for path in replay.paths}
    folder, changed, ambiguity = locate(hashes, saved.name, options.data)
    inputs = [os.path.join(folder, path) for path in replay.paths]
    if ambiguity:
        return Finding(Verdict(saved.name, changed, problem=ambiguity), inputs=inputs)
    # From that folder the paths, and the new report that repeats them, stay as they were typed.
    start = os.getcwd()
    try:
        os.chdir(folder or start)
        text = as_json(replay.run())
    except InputError as error:
        problem = f"it cannot be run again: {error}"
        return Finding(Verdict(saved.name, changed, problem=problem), inputs=inputs)
    finally:
        os.chdir(start)
    new = json.loads(text)
    given = member(report, "given", dict)
    left_out = [key for key in given if given[key] is not None and key not in new["given"]]
    verdict = _compare_reports(saved.name, changed, report, new, options.tolerance, left_out)
    return Finding(verdict, text.encode("utf-8", "backslashreplace"), inputs)


def _compare(saved: Output, new: Output, tolerance: float) -> Finding:
    if saved.is_json != new.is_json:
        first, second = ("JSON", "text") if saved.is_json else ("text", "JSON")
        problem = f"it is {first} and {new.name} is {second}; write both with the same --format"
        raise InputError(problem, saved.name)
    if is_report(saved.document):
        before, after = saved.report(), new.report()
        hashes = zip(inputs_of(before), inputs_of(after), strict=False)
        changed = [path for (_, was), (path, now) in hashes if was not in (None, now)]
        verdict = _compare_reports(saved.name, changed, before, after, tolerance, left_out=[])
    elif saved.is_json:
        differences = compare_documents(saved.document, new.document, tolerance)
        verdict = Verdict(saved.name, differences=differences)
    else:
        verdict = Verdict(saved.name, differences=compare_texts(saved.text, new.text, tolerance))
    return Finding(verdict, new.content, [new.name])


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


def _updated(finding: Finding) -> Finding:
    verdict = finding.verdict
    if finding.content is None:
        return finding._replace(verdict=verdict._replace(changed_inputs=()))
    check_outputs([verdict.saved], finding.inputs)
    with writing(verdict.saved) as stream:
        stream.write(finding.content)
    return finding._replace(verdict=verdict._replace(updated=True))
