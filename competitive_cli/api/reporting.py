"""Reports that train nothing: by a saved model, and on how files were read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from competitive_cli.analysis.classifying import classifier_report
from competitive_cli.analysis.clustering import cluster_report
from competitive_cli.analysis.inspection import inspection
from competitive_cli.analysis.report import Report, with_lists
from competitive_cli.api.drift import drift_part, require_row_summary
from competitive_cli.api.reading import read_for, read_table
from competitive_cli.api.training import Result
from competitive_cli.data.roles import assign_roles
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.model.files import load_model
from competitive_cli.options.reading import ColumnOptions, FileOptions, InspectOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.support.progress import Bar, Progress, no_progress, part_of


def report_on(model: Model, table: Table, progress: Progress = no_progress) -> Report:
    table.require_usable_weights()
    if isinstance(model, Classifier):
        return classifier_report(model, table, progress)
    assert isinstance(model, Clusterer)
    return cluster_report(model, table, progress)


@contextmanager
def report_on_files(
    model_path: str,
    paths: Sequence[str],
    options: FileOptions,
    running: RunOptions,
    bar: Bar,
    needs_drift: bool = False,
) -> Iterator[Result]:
    model, sha256 = load_model(model_path)
    if needs_drift:
        require_row_summary(model, model_path)
    with read_for(model, paths, ColumnOptions.of(options.given), running, bar) as table:
        with bar("Measuring") as progress:
            report = report_on(model, table, part_of(progress, 0, 0.8))
            drift = drift_part(model, table)
        report["model"] = {"path": model_path, "sha256": sha256, "given": with_lists(options.given)}
        yield Result(report | drift, table, model)


@contextmanager
def inspect_files(
    paths: Sequence[str], options: InspectOptions, running: RunOptions, bar: Bar
) -> Iterator[Result]:
    with read_table(paths, options, running, bar) as table:
        with bar("Inspecting"):
            report = inspection(table, assign_roles(table, options), options)
        yield Result(report, table)
