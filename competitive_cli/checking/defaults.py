"""The defaults that a saved report relied on, and that are now different."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from competitive_cli.analysis.report import Report
from competitive_cli.checking.differences import agree
from competitive_cli.checking.saved import inputs_of
from competitive_cli.options.commands import TRAINING_OPTIONS
from competitive_cli.options.declare import Option, declared, flag
from competitive_cli.options.sweeping import as_typed, value_text
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.json_fields import is_number, member

# What was done before an option existed, for the reports that lack its key.
BEFORE_THE_OPTION = {"merge": "kmeans"}
# Giving these their old default does not bring back the old result: they now mean more.
_REDEFINED = ("final_sigma",)


class ChangedDefault(NamedTuple):
    key: str
    saved: Any
    new: Any
    # What changed, where that is a rule and not a value.
    rule: str | None = None

    def describe(self) -> str:
        if self.rule:
            return self.rule
        values = f"from {value_text(self.saved)} to {value_text(self.new)}"
        return f"the default of {flag(self.key)} has changed {values}"

    def remedy(self) -> str:
        if self.saved is None or self.key in _REDEFINED:
            return "accept that with check --update"
        old = shlex.join(as_typed(self.key, self.saved))
        return f"accept that with check --update, or save the report again with {old}"

    def as_dict(self) -> dict[str, Any]:
        option, remedy = flag(self.key), self.remedy()
        return {"option": option, "saved": self.saved, "new": self.new, "remedy": remedy}


def changed_defaults(saved: Report, new: Report, tolerance: float) -> list[ChangedDefault]:
    sweep = saved["command"] == "sweep"
    kind = TRAINING_OPTIONS.get(member(saved, "algorithm" if sweep else "command", str))
    # A report by a saved model has that model's options, whatever the defaults are.
    if kind is None or saved["command"] != new["command"] or saved.get("model"):
        return []
    before, after = ([sha256 for _, sha256 in inputs_of(report)] for report in (saved, new))
    same_data = bool(before) and None not in before and before == after
    found: dict[str, ChangedDefault] = {}
    runs, reruns = _runs(saved), _runs(new)
    # Classifiers gained `class_weight` when they began to choose their size by held-out rows.
    recorded = [member(run, "options", dict) for run in runs.values()]
    if (
        kind.supervised
        and same_data
        and recorded
        and recorded[0].keys() & {"algorithm", "class_weight"} == {"algorithm"}
    ):
        rule = "classifiers are now fitted and calibrated on held-out rows"
        return [ChangedDefault("algorithm", None, None, rule)]
    for given in (given for given in runs if given in reruns):
        for default in _changed_in_run(kind, runs[given], reruns[given], same_data, tolerance):
            found.setdefault(default.key, default)
    rules = _changed_rules(saved, new, bool(found)) if same_data and not sweep else ()
    return [*found.values(), *rules]


def _changed_rules(saved: Report, new: Report, explained: bool) -> Iterator[ChangedDefault]:
    """The automatic choices that now follow another rule, which `options` does not show."""
    # Reports of maps gained `merge` when these rules changed.
    old_map = saved["command"] == "som" and "merge" not in member(saved, "options", dict)
    new_map = saved["command"] == "som" and not old_map
    before, after = _class_of(saved), _class_of(new)
    if before != after and not new_map and member(new, "options", dict).get("class") == "auto":
        yield ChangedDefault("class", before, after, f"the class is now {after}, not {before}")
    elif saved.get("cluster_scores") and "cluster_choice" not in saved:
        was, now = (member(report, "options", dict).get("clusters") for report in (saved, new))
        yield ChangedDefault("clusters", was, now, "--clusters auto now chooses by a better rule")
    elif old_map and not explained:
        yield ChangedDefault("method", None, None, "maps are now kept in better order")


def _class_of(report: Report) -> str:
    columns = member(member(report, "data", dict), "attributes", list)
    names = (member(each, "name", str) for each in columns if member(each, "role", str) == "class")
    return next(names, "none")


def _runs(report: Report) -> dict[str, Any]:
    """A sweep's runs by their given options, since a new default may rank them differently."""
    if report["command"] != "sweep":
        return {"": report}
    runs = member(report, "runs", list)
    return {json.dumps(member(run, "given", dict), sort_keys=True): run for run in runs}


def _changed_in_run(
    kind: type[TrainingOptions], saved: Any, new: Any, same_data: bool, tolerance: float
) -> list[ChangedDefault]:
    """The options that moved because their default did. One that nobody gave may instead have
    followed the data, or another option."""
    known, given = declared(kind), member(new, "given", dict)
    recorded, after = member(saved, "options", dict), member(new, "options", dict)
    before = BEFORE_THE_OPTION | recorded if recorded else {}
    moved = [
        ChangedDefault(key, before[key], after[key])
        for key in known
        if None not in (before.get(key), after.get(key))
        and not agree(before[key], after[key], tolerance)
    ]
    asked = given.keys() | member(saved, "given", dict).keys()
    unasked = [each for each in moved if each.key not in asked and _can_give(kind, given, each)]
    certain = [
        each
        for each in unasked
        if each.key not in recorded or _is_documented(known[each.key], each, same_data)
    ]
    nothing_else = same_data and asked.isdisjoint(each.key for each in moved)
    return certain or (unasked if nothing_else else [])


def _is_documented(option: Option, moved: ChangedDefault, same_data: bool) -> bool:
    """Whether the help names the new value as the default, and the old one for no data."""
    default = option.default_text or value_text(option.default)
    documented = [clause.partition(" for ")[0] for clause in default.split("; ")]
    # A documented number, such as the ten folds, gives way to what the data allows.
    if is_number(moved.new) and not same_data:
        return False
    return value_text(moved.new) in documented and value_text(moved.saved) not in documented


def _can_give(kind: type[TrainingOptions], given: dict[str, Any], moved: ChangedDefault) -> bool:
    """One that cannot be given, like --width beside --size, is settled by another option."""
    try:
        kind.of(given | {moved.key: moved.saved})
    except InputError:
        return False
    return True
