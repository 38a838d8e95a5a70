"""Many saved outputs, each checked whatever becomes of the others."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from competitive_cli.analysis.report import Report
from competitive_cli.checking.saved import files_in, is_other_json, read_output
from competitive_cli.checking.verdicts import Finding, Replay, Verdict, compare, rerun
from competitive_cli.options.checking import CheckOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import check_outputs, writing


class Case(NamedTuple):
    saved: str
    new: str | None = None  # without one, the saved report is run again


def cases_for(saved: Sequence[str], against: str | None) -> list[Case]:
    if "-" in saved:
        raise InputError("name the saved file; standard input is for the new output, --against -")
    if against is not None and not os.path.isdir(against):
        if len(saved) > 1 or os.path.isdir(saved[0]):
            raise InputError("--against FILE is for one saved file; for many, name a folder")
        return [Case(saved[0], against)]
    return list(dict.fromkeys(case for path in saved for case in _cases_in(path, against)))


def _cases_in(path: str, against: str | None) -> list[Case]:
    if not os.path.isdir(path):
        return [Case(path, against and os.path.join(against, os.path.basename(path)))]
    files = files_in(path)
    if against:
        cases = [Case(file, os.path.join(against, os.path.relpath(file, path))) for file in files]
    else:
        documents = (file for file in files if file.lower().endswith(".json"))
        cases = [Case(file) for file in documents if not is_other_json(file)]
    if not cases:
        raise InputError("there is no saved report here; save one with -o FILE.json", path)
    return cases


def findings(
    cases: Sequence[Case], options: CheckOptions, replay_of: Callable[[Report], Replay]
) -> Iterator[Finding]:
    for case in cases:
        try:
            saved = read_output(case.saved)
            if case.new is None:
                finding = rerun(saved, replay_of, options)
            else:
                finding = compare(saved, read_output(case.new), options.tolerance)
            yield _updated(finding) if options.update and finding.verdict.exit_code else finding
        except InputError as error:
            problem = error.message if error.file == case.saved else str(error)
            yield Finding(Verdict(case.saved, problem=problem))


def _updated(finding: Finding) -> Finding:
    verdict = finding.verdict
    if finding.content is None:
        return finding._replace(verdict=verdict._replace(changed_inputs=()))
    check_outputs([verdict.saved], finding.inputs)
    with writing(verdict.saved) as stream:
        stream.write(finding.content)
    return finding._replace(verdict=verdict._replace(updated=True))
