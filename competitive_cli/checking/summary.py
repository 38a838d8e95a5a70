"""The verdict on each saved output, as text, as JSON, and as JUnit XML for CI servers."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from competitive_cli.checking.defaults import ChangedDefault
from competitive_cli.checking.differences import Difference
from competitive_cli.data.json_text import as_json
from competitive_cli.options.declare import flag
from competitive_cli.render.sections import counted
from competitive_cli.render.text import visible
from competitive_cli.support.folders import is_folder

FORMATS = ("text", "json", "junit")
_MOST_LISTED = 25
# XML has no way to write these. `visible` has dealt with the control characters.
_NOT_IN_XML = "[\ud800-\udfff\ufffe\uffff]"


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


def format_of(path: str) -> str:
    return {".json": "json", ".xml": "junit"}.get(os.path.splitext(path)[1].lower(), "text")


def render_verdicts(verdicts: Sequence[Verdict], format: str) -> str:
    return {"text": _as_text, "json": _as_json, "junit": _as_junit}[format](verdicts)


def _headline(verdict: Verdict) -> str:
    if verdict.status == "error":
        return visible(verdict.problem or "")
    count = len(verdict.differences)
    return verdict.status + (f" ({counted(count, 'difference')})" if count else "")


def _details(verdict: Verdict) -> list[str]:
    lines = [
        f"{path} is not the {'folder' if is_folder(path) else 'file'} that it was saved from"
        for path in verdict.changed_inputs
    ]
    if lines and not verdict.differences:
        lines.append(verdict.problem or "the results are the same")
    for default in verdict.changed_defaults:
        lines.append(default.describe() + ("" if verdict.updated else f"; {default.remedy()}"))
    lines += [
        f"{flag(key)} has no effect here, and was left out" for key in verdict.options_left_out
    ]
    lines += [difference.describe() for difference in verdict.differences[:_MOST_LISTED]]
    if (more := len(verdict.differences) - _MOST_LISTED) > 0:
        lines.append(f"and {more:,} more, which --format json lists")
    return list(map(visible, lines))


def _as_text(verdicts: Sequence[Verdict]) -> str:
    """Errors have had their line on standard error, and are only counted."""
    lines = []
    for verdict in verdicts:
        if verdict.status != "error":
            lines.append(f"{visible(verdict.saved)}: {_headline(verdict)}")
            lines += [f"  {line}" for line in _details(verdict)]
    if len(verdicts) > 1:
        statuses = Counter(verdict.status for verdict in verdicts)
        totals = ", ".join(f"{count} {status}" for status, count in statuses.items())
        lines.append(f"{counted(len(verdicts), 'saved output')}: {totals}")
    return "".join(f"{line}\n" for line in lines)


def _as_json(verdicts: Sequence[Verdict]) -> str:
    checks = [
        {
            "saved": verdict.saved,
            "status": verdict.status,
            "problem": verdict.problem,
            "changed_inputs": list(verdict.changed_inputs),
            "differences": [difference.as_dict() for difference in verdict.differences],
            "changed_defaults": [default.as_dict() for default in verdict.changed_defaults],
            "options_without_effect": list(map(flag, verdict.options_left_out)),
        }
        for verdict in verdicts
    ]
    return as_json({"format": "complearn-check", "version": 1, "checks": checks})


def _as_junit(verdicts: Sequence[Verdict]) -> str:
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    codes = Counter(verdict.exit_code for verdict in verdicts)
    totals = {"tests": str(len(verdicts)), "failures": str(codes[1]), "errors": str(codes[2])}
    suites = Element("testsuites", totals)
    suite = SubElement(suites, "testsuite", {"name": "complearn check", **totals})
    for verdict in verdicts:
        case = SubElement(suite, "testcase", classname="complearn", name=visible(verdict.saved))
        if verdict.exit_code:
            tag = "failure" if verdict.exit_code == 1 else "error"
            fault = SubElement(case, tag, type=verdict.status, message=_headline(verdict))
            # GitLab shows the text alone, and not the message.
            fault.text = "\n".join([_headline(verdict), *_details(verdict)])
    indent(suites)
    xml = re.sub(_NOT_IN_XML, lambda found: ascii(found[0])[1:-1], tostring(suites, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}\n'
