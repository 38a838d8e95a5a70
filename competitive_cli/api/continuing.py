"""Going on from a trained model, on other rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from competitive_cli.analysis.assignments import unseen_in, unseen_notes
from competitive_cli.analysis.clustering import cluster_report
from competitive_cli.analysis.report import Report, with_lists
from competitive_cli.api.reading import read_for, warn
from competitive_cli.data.table import Table
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.model.files import load_model
from competitive_cli.options.clustering import ClusterOptions
from competitive_cli.options.declare import declared
from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.support.progress import Bar, part_of
from competitive_cli.training.continuing import continue_clusterer, kept_share, require_continuable

__all__ = ["continue_clusterer", "continue_on_files", "require_continuable"]


@contextmanager
def continue_on_files(
    paths: Sequence[str],
    options: ClusterOptions,
    running: RunOptions,
    bar: Bar,
    check: Callable[[Table], None],
) -> Iterator[tuple[Report, Table, Clusterer]]:
    """`som` or `lvq` with --start."""
    assert options.start
    saved, sha256 = load_model(options.start)
    start = require_continuable(saved, options)
    typed = {key: value for key, value in options.given.items() if key in declared(FileOptions)}
    with read_for(start, paths, ColumnOptions.of(typed), running, bar) as table:
        check(table)
        warn(unseen_notes(unseen_in(start.encoding, table)))
        with bar("Training") as progress:
            model = continue_clusterer(start, table, options, part_of(progress, 0, 0.9))
            report = cluster_report(model, table, part_of(progress, 0.9, 1))
        report["given"] = with_lists(options.given)
        kept = kept_share(start, model, table)
        report["start"] = {"path": options.start, "sha256": sha256, "kept": kept}
        yield report, table, model
