"""The options of `check`."""

from __future__ import annotations

import os
from dataclasses import dataclass

from competitive_cli.options.declare import SWITCH, TEXT, Options, Values, option
from competitive_cli.support.errors import InputError


@dataclass(init=False, eq=False, repr=False)
class CheckOptions(Options):
    tolerance: float = option(
        Values(float, low=0), "How far a number may move, as a share of its size.", default=1e-6
    )
    update: bool = option(
        SWITCH, "Replace each saved file that differs with the new output.", default=False
    )
    data: tuple[str, ...] = option(
        TEXT, "Another folder where the saved reports' data may lie.", default=(), metavar="FOLDER"
    )

    def check(self) -> None:
        super().check()
        for folder in self.data:
            if not os.path.isdir(folder):
                raise InputError(f"--data must be a folder, and {folder!r} is not one")
