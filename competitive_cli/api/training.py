"""Whole jobs, the same for the commands and for Python: train a model, report on a table."""

from __future__ import annotations

from competitive_cli.analysis.clustering import cluster_report
from competitive_cli.analysis.report import Report
from competitive_cli.data.roles import assign_roles
from competitive_cli.data.table import Table
from competitive_cli.model.trained import Model
from competitive_cli.options.clustering import ClusterOptions
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.progress import Progress, no_progress, part_of
from competitive_cli.training.clustering import train_clusters


def train_and_report(
    table: Table, options: TrainingOptions, progress: Progress = no_progress
) -> tuple[Model, Report]:
    if not isinstance(options, ClusterOptions):
        from competitive_cli.analysis.classifying import classify

        return classify(table, assign_roles(table, options, supervised=True), options, progress)
    roles = assign_roles(table, options)
    model = train_clusters(table, roles, options, part_of(progress, 0, 0.9), reported=True)
    return model, cluster_report(model, table, part_of(progress, 0.9, 1))


def report_on(model: Model, table: Table, progress: Progress = no_progress) -> Report:
    table.require_usable_weights()
    if model.codebook.classes is not None:
        from competitive_cli.analysis.classifying import classifier_report

        return classifier_report(model, table, progress)
    return cluster_report(model, table, progress)
