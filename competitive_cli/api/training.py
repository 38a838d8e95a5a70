"""Training a model of any kind, and reporting on it. Start here to follow `som` or `lvq`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from typing import NamedTuple

from competitive_cli.analysis.clustering import cluster_report, require_report_room
from competitive_cli.analysis.report import Report
from competitive_cli.api.reading import read_table
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.roles import Roles, assign_roles
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.options.clustering import ClusterOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.progress import Bar, Progress, no_progress, part_of
from competitive_cli.training.clustering import train_clusterer


class Result(NamedTuple):
    """A report, with the table and the model that it is about."""

    report: Report
    table: Table
    model: Model | None = None
    out_of_fold: Iterable[Dataset] = ()


@contextmanager
def train_on_files(
    paths: Sequence[str],
    options: TrainingOptions,
    running: RunOptions,
    bar: Bar,
    check: Callable[[Table], None] = lambda table: None,
    out_of_fold: bool = False,
) -> Iterator[Result]:
    """`som`, `lvq` or `classify`. The table stays open, for the page and each row's answer.

    `check` may refuse it before training.
    """
    if isinstance(options, ClusterOptions) and options.start:
        from competitive_cli.api.continuing import continue_on_files

        with continue_on_files(paths, options, running, bar, check) as continued:
            yield Result(*continued)
        return
    with read_table(paths, options, running, bar) as table:
        check(table)
        with bar("Training") as progress:
            roles = assign_roles(table, options, options.supervised)
            if out_of_fold:
                model, report, rows = _classifying().train_and_evaluate(
                    table, roles, options, progress, True
                )
                result = Result(report, table, model, rows)
            else:
                model, report = train_and_report(table, roles, options, progress)
                result = Result(report, table, model)
        yield result


def train_and_report(
    table: Table, roles: Roles, options: TrainingOptions, progress: Progress = no_progress
) -> tuple[Model, Report]:
    """A model of the kind that the options are for, and its report on the same rows."""
    if isinstance(options, ClusterOptions):
        training, reporting = part_of(progress, 0, 0.9), part_of(progress, 0.9, 1)
        require_room = partial(require_report_room, options)
        model = train_clusterer(table, roles, options, training, require_room=require_room)
        return model, cluster_report(model, table, reporting)
    return _classifying().train_and_evaluate(table, roles, options, progress)[:2]


def train(
    table: Table,
    roles: Roles,
    options: TrainingOptions,
    progress: Progress = no_progress,
    winners: Array | None = None,
) -> Model:
    """The same model, with no report. A clusterer fills `winners` with each row's unit."""
    if isinstance(options, ClusterOptions):
        return train_clusterer(table, roles, options, progress, winners)
    return _classifying().train_only(table, roles, options, progress)


def _classifying() -> ModuleType:
    """Imported late, so that `som` and `lvq` start without the classifiers' modules."""
    from competitive_cli.api import classifying

    return classifying
