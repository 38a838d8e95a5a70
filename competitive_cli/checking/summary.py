"""Verdicts as text, as JSON, and as the JUnit XML that CI servers show."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence

from competitive_cli.checking.verdicts import Verdict
from competitive_cli.jsontext import as_json
from competitive_cli.render.sections import counted
from competitive_cli.render.text import visible

FORMATS = ("text", "json", "junit")
_MOST_LISTED = 25


def format_of(path: str) -> str:
    return {".json": "json", ".xml": "junit"}.get(os.path.splitext(path)[1].lower(), "text")


def render_verdicts(verdicts: Sequence[Verdict], form: str) -> str:
    return {"text": _as_text, "json": _as_json, "junit": _as_junit}[form](verdicts)


def _headline(verdict: Verdict) -> str:
    if verdict.status == "error":
        return visible(verdict.problem or "")
    count = len(verdict.differences)
    return verdict.status + (f" ({counted(count, 'difference')})" if count else "")


def _details(verdict: Verdict) -> list[str]:
    lines = [f"{path} is not the file that it was saved from" for path in verdict.changed_inputs]
    if lines and not verdict.differences:
        lines.append(verdict.problem or "the results are the same")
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
        tally = Counter(verdict.status for verdict in verdicts)
        totals = ", ".join(f"{count} {status}" for status, count in tally.items())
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
            fault.text = "\n".join(_details(verdict))
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, "unicode")}\n'
