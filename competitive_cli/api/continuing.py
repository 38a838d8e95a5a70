"""Going on from a trained model, on other rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from competitive_cli.analysis.assignments import unseen_in, unseen_notes
from competitive_cli.analysis.clustering import cluster_report
from competitive_cli.analysis.report import Report, with_lists
from competitive_cli.api.codebooks import codebook_in, start_from
from competitive_cli.api.drift import drift_part
from competitive_cli.api.outcomes import with_renewed_outcomes
from competitive_cli.api.reading import read_for, read_table, warn
from competitive_cli.data.roles import assign_roles
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.model.files import load_model
from competitive_cli.options.clustering import ClusterOptions
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.progress import Bar, Progress, no_progress, part_of
from competitive_cli.training.continuing import continue_clusterer, overlaps, require_continuable

_LEAST_OVERLAP = 0.5
_MOST_NAMED = 5
_FEWEST_ROWS_PER_CLUSTER = 5


def load_start(options: ClusterOptions) -> tuple[Clusterer, str]:
    """The model of --start, and its file's SHA-256."""
    assert options.start
    model, sha256 = load_model(options.start)
    return require_continuable(model, options), sha256


def continue_on(
    start: Model,
    table: Table,
    options: ClusterOptions,
    progress: Progress = no_progress,
    winners: Array | None = None,
) -> tuple[Clusterer, float]:
    """The new model, and the share of the rows that keep their cluster.

    It warns where the old names may no longer fit, since the new model takes these rows as normal.
    """
    start = require_continuable(start, options)
    model = continue_clusterer(start, table, options, progress, winners)
    model = with_renewed_outcomes(model, start, table)
    kept, by_cluster = overlaps(start, model, table)
    if drifted := (drift_part(start, table).get("drift") or {}).get("drifted"):
        names = ", ".join(drifted[:_MOST_NAMED])
        warn([f"these columns have drifted since the earlier model: {names}"])
    named = [at for at, name in enumerate(model.names) if name]
    if changed := [at for at in named if by_cluster[at] < _LEAST_OVERLAP]:
        names = ", ".join(map(model.title, changed[:_MOST_NAMED]))
        warn([f"most rows of these clusters have changed, so check their names: {names}"])
    if len(table) < _FEWEST_ROWS_PER_CLUSTER * len(model.codebook.centres) and model.history:
        warn([f"the centres and outlier limits now rest on these {len(table):,} rows alone"])
    return model, kept


@contextmanager
def continue_on_files(
    paths: Sequence[str],
    options: ClusterOptions,
    running: RunOptions,
    bar: Bar,
    check: Callable[[Table], None],
) -> Iterator[tuple[Report, Table, Clusterer]]:
    """`som` or `lvq` with --start."""
    if codebook := codebook_in(options.start, options):
        sha256, reading = codebook.sha256, read_table(paths, options, running, bar)
    else:
        start, sha256 = load_start(options)
        reading = read_for(start, paths, ColumnOptions.of(options.given_for_files), running, bar)
    with reading as table:
        check(table)
        with bar("Training") as progress:
            training = part_of(progress, 0, 0.9)
            if codebook:
                roles = assign_roles(table, options)
                model, kept = start_from(codebook, table, roles, options, training)
            else:
                warn(unseen_notes(unseen_in(start.encoding, table)))
                model, kept = continue_on(start, table, options, training)
            report = cluster_report(model, table, part_of(progress, 0.9, 1))
        report["given"] = with_lists(options.given)
        report["start"] = {"path": options.start, "sha256": sha256, "kept": kept}
        yield report, table, model
