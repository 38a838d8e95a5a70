"""Starting from a codebook, which another program may have trained."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any

from competitive_cli.api.reading import warn
from competitive_cli.data.roles import Roles
from competitive_cli.data.table import Table
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.model.codebook_files import GivenCodebook, codebook_of, read_codebook
from competitive_cli.model.files import may_be_model
from competitive_cli.options.clustering import ClusterOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.continuing import overlaps
from competitive_cli.training.given_codebook import require_codebook_options, train_from_codebook


def codebook_in(start: Any, options: ClusterOptions) -> GivenCodebook | None:
    """The codebook of --start, which in Python may be an array. None if it names a model."""
    is_path = isinstance(start, str | os.PathLike)
    if start is None or (is_path and may_be_model(os.fspath(start))):
        return None
    codebook = read_codebook(os.fspath(start)) if is_path else codebook_of(start)
    require_codebook_options(options)
    return codebook


def start_from(
    codebook: GivenCodebook,
    table: Table,
    roles: Roles,
    options: ClusterOptions,
    progress: Progress = no_progress,
    winners: Array | None = None,
) -> tuple[Clusterer, float]:
    """The model, and the share of the rows that stay in the cluster that the codebook gives."""
    model, weights, notes = train_from_codebook(codebook, table, roles, options, progress, winners)
    warn(notes)
    start = replace(model, codebook=model.codebook._replace(weights=weights))
    return model, overlaps(start, model, table)[0]
