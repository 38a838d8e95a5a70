"""Options that say where the work runs, or what a report shows. They change no figure, and are
not recorded."""

from __future__ import annotations

import re
from dataclasses import dataclass

from competitive_cli.options.declare import SWITCH, TEXT, Options, option, whole
from competitive_cli.support.errors import InputError

LEAST_MEMORY = 10**7
LOCAL = "local"


@dataclass(init=False, eq=False, repr=False)
class RunOptions(Options):
    threads: int | None = option(
        whole(1, 1024), "How many cores to use.", keyword="n_jobs", default_text="all"
    )
    memory: str | None = option(
        TEXT,
        "The most data to hold in memory, such as 500MB; the rest waits on disk.",
        metavar="SIZE",
        default_text="a third of what is free",
    )
    scheduler: str | None = option(
        TEXT, "The Dask cluster to work on, or local to start one.", metavar=f"ADDRESS|{LOCAL}"
    )

    @property
    def memory_bytes(self) -> int | None:
        if self.memory is None:
            return None
        size = re.fullmatch(r"(\d{1,18}(?:\.\d*)?|\.\d+) ?(?:([kmgt])(i?))?b?", self.memory.lower())
        if size is None:
            raise InputError(f"--memory must be a size such as 500MB or 4GB, not {self.memory!r}")
        number, prefix, binary = size.groups()
        return round(float(number) * (1024 if binary else 1000) ** " kmgt".index(prefix or " "))

    def check(self) -> None:
        super().check()
        if (size := self.memory_bytes) is not None and size < LEAST_MEMORY:
            raise InputError(f"--memory must be at least 10MB, not {self.memory!r}")
        if self.scheduler is not None and not self.scheduler.strip():
            raise InputError(f"--scheduler needs an address such as tcp://HOST:8786, or {LOCAL}")


@dataclass(init=False, eq=False, repr=False)
class PageOptions(Options):
    examples: int = option(
        whole(0, 100), "Put this many of each unit's nearest rows in the HTML page.", default=0
    )
    full: bool = option(
        SWITCH,
        "Print the long tables that a text report of over 500 lines leaves out.",
        default=False,
    )

    def require_page(self, format: str) -> None:
        if format != "text" and self.full:
            self.refuse(["full"], f"is for the text report; {format} leaves out no table")
        if format != "html":
            self.refuse(["examples"], f"is for the HTML page, and this report is {format}")
