"""The runs of a saved sweep, each made again even if one of its options is now refused."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from competitive_cli.analysis.ranking import Run
from competitive_cli.analysis.report import Report, with_lists
from competitive_cli.api.sweeping import Trial
from competitive_cli.checking.saved import member
from competitive_cli.data.table import Table
from competitive_cli.options.declare import without_idle_options
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.errors import InputError, NoEffectError
from competitive_cli.support.progress import Progress, no_progress


class SavedRuns:
    """A combination that the saved sweep skipped is not among them, and is skipped again."""

    def __init__(self, kind: type[TrainingOptions], report: Report) -> None:
        self._kind = kind
        self._resolved = {
            _key(kind.unchecked(member(run, "given", dict))): member(run, "options", dict)
            for run in member(report, "runs", list)
        }

    def options_of(self, given: Mapping[str, Any]) -> TrainingOptions:
        options = self._kind.unchecked(given)
        return options if _key(options) in self._resolved else self._kind.of(given)

    def resolved(self, options: TrainingOptions) -> dict[str, Any] | None:
        return self._resolved.get(_key(options))


class Retrial(Trial):
    def __init__(self, trial: Trial, saved: SavedRuns) -> None:
        super().__init__(trial.roles, trial.rank_by)
        self._saved = saved

    def __call__(
        self, table: Table, options: TrainingOptions, progress: Progress = no_progress
    ) -> Run | InputError:
        trial = super().__call__
        if (resolved := self._saved.resolved(options)) is None:
            return trial(table, options, progress)

        def attempt(given: Mapping[str, Any]) -> Run | InputError:
            if isinstance(outcome := trial(table, options.of(given), progress), NoEffectError):
                raise outcome
            return outcome

        if isinstance(run := without_idle_options(attempt, options.given, resolved), InputError):
            return run
        # The run keeps its place on the axes.
        idle = {key: resolved.get(key) for key in options.given.keys() - run["given"].keys()}
        return run | {"given": with_lists(options.given), "options": run["options"] | idle}


def _key(options: TrainingOptions) -> frozenset[tuple[str, Any]]:
    return frozenset(options.given.items())
