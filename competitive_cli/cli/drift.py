"""What `report` and `predict` do about drift."""

from __future__ import annotations

import click

from competitive_cli.analysis.drift import Drift, has_moved
from competitive_cli.model.base import Model
from competitive_cli.render.layouts.drift import NO_SUMMARY, drift_notes
from competitive_cli.support.outputs import print_notes

_DRIFTED = 1


def fail_on_drift_option() -> click.Option:
    return click.Option(
        ["--fail-on-drift"],
        is_flag=True,
        help="Write the result, then exit with 1 if a column or the shares moved since training.",
    )


def warn_of_drift(model: Model, drift: Drift | None, fail: bool) -> int:
    """Returns the exit code."""
    print_notes(drift_notes(drift) if model.row_summary else [NO_SUMMARY])
    return _DRIFTED if fail and has_moved(drift) else 0
