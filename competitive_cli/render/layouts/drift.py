"""The Drift section of a report on new rows, and the same findings as warnings."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from competitive_cli.analysis.report import Report
from competitive_cli.data.dataset import rounded_text
from competitive_cli.model.clusterer import cluster_title
from competitive_cli.render.sections import ReportTable, Section, counted, listed, percent

NO_SUMMARY = "this older model holds nothing to measure drift by; train and save it again for that"

_MOST_FINDINGS, _MOST_SHARES = 20, 12
_NOTABLE_ZEROS = 0.005
_amount = partial(rounded_text, grouping=",")
_SHARES_OF = {
    "missing": "{share} missing",
    "zeros": "{share} zeros",
    "unseen": "{share} with a new label",
    "label": "{share} {label}",
    "below": "{share}{among} below {value}",
    "above": "{share}{among} above {value}",
}


def with_drift(report: Report, sections: list[Section], keep_title: bool) -> list[Section]:
    """Drift comes first if something moved, or second where the first section is the title."""
    if "drift" not in report:
        return sections
    if (drift := report["drift"]) is None:
        return [*sections, Section("Drift", [f"{NO_SUMMARY.capitalize()}."])]
    findings = list(finding_lines(drift))
    headline = _headline(drift)
    section = Section("Drift", [headline, *findings, _shares_table(drift)])
    if not findings:
        return [*sections, section]
    if not keep_title:
        return [section, *sections]
    (title, parts), *rest = sections
    return [Section(title, [f"Drift: {headline}", *parts]), section, *rest]


def drift_notes(drift: dict[str, Any] | None) -> list[str]:
    return [f"drift in {line}" for line in finding_lines(drift)] if drift else []


def finding_lines(drift: dict[str, Any]) -> Iterator[str]:
    """A line for each thing that moved."""
    for finding in drift["findings"][:_MOST_FINDINGS]:
        figures = drift["features"][finding["feature"]]
        subject = finding["feature"]
        if figures["kind"] == "text" and finding["figure"] != "missing":
            subject += "'s length"
        yield f"{subject}: {_change(finding, figures)} in training"
    if rest := dict.fromkeys(finding["feature"] for finding in drift["findings"][_MOST_FINDINGS:]):
        yield f"{counted(len(rest), 'more column')}: {listed(list(rest))}"
    if drift["shares_moved"]:
        most = max(drift["shares"], key=_movement)
        now, training = _percent(most["share"]), _percent(most["training_share"])
        yield f"the shares: {_group(most)} has {now} of the rows, against {training} in training"
    if (outliers := drift.get("outliers", {})).get("moved"):
        now, training = _percent(outliers["share"]), _percent(outliers["training_share"])
        yield f"the outliers: {now} of the rows, against {training} in training"


def _headline(drift: dict[str, Any]) -> str:
    rows = f"{counted(drift['rows'], 'row')}, against {drift['training_rows']:,} in training"
    moved = [f"{len(drift['drifted']):,} of {counted(len(drift['features']), 'column')}"]
    shares = drift["shares_moved"] or drift.get("outliers", {}).get("moved", False)
    moved = moved * bool(drift["drifted"]) + ["the shares"] * shares
    verdict = f"{' and '.join(moved)} moved" if moved else "nothing clearly moved"
    return f"{verdict.capitalize()} ({rows})."


def _change(finding: dict[str, Any], figures: dict[str, Any]) -> str:
    figure, now, training = finding["figure"], finding["now"], finding["training"]
    if figure not in _SHARES_OF:
        digits = next((n for n in range(4, 17) if _amount(now, n) != _amount(training, n)), 17)
        name = "median" if figure == "median" else "median without zeros"
        return f"{name} {_amount(now, digits)}, against {_amount(training, digits)}"
    zeros = max(figures.get(key) or 0 for key in ("zeros", "training_zeros"))
    phrase = _SHARES_OF[figure].format(
        share=_percent(now),
        label=finding.get("label"),
        among=" of non-zero values" * (zeros >= _NOTABLE_ZEROS),
        value=_amount(finding.get("value", 0), 4),
    )
    return f"{phrase}, against {_percent(training)}"


def _shares_table(drift: dict[str, Any]) -> ReportTable:
    shares, title = drift["shares"], "Share of rows"
    if len(shares) > _MOST_SHARES:
        shares = sorted(shares, key=_movement, reverse=True)[:_MOST_SHARES]
        title = "Shares that changed most"
    named = [(_group(each), each) for each in shares]
    named += [("outliers", drift["outliers"])] if "outliers" in drift else []
    rows = [[name, percent(each["share"]), percent(each["training_share"])] for name, each in named]
    return ReportTable([[title, "now", "training"]], rows)


def _group(share: dict[str, Any]) -> str:
    if "class" in share:
        return f"predicted {share['class']}"
    return f"cluster {cluster_title(share['cluster'], share.get('name'))}"


def _movement(share: dict[str, Any]) -> float:
    return round(abs(share["share"] - share["training_share"]), 12)


def _percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"
