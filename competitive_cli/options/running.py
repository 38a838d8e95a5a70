"""Options that only say where the work runs. They never change a result, and are not recorded."""

from __future__ import annotations

from dataclasses import dataclass

from competitive_cli.options.declare import Options, option, whole


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RunOptions(Options):
    threads: int | None = option(
        None, whole(1, 1024), "How many cores to use.", keyword="n_jobs", usual="all"
    )
