"""The options of `check`."""

from __future__ import annotations

from dataclasses import dataclass

from competitive_cli.options.declare import SWITCH, Options, Values, option


@dataclass(init=False, eq=False, repr=False)
class CheckOptions(Options):
    tolerance: float = option(
        1e-6, Values(float, low=0), "How far a number may move, as a share of its size."
    )
    update: bool = option(
        False, SWITCH, "Replace each saved file that differs with the new output."
    )
