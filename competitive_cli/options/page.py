"""The options of the HTML page. They change no figure, and are not recorded."""

from __future__ import annotations

from dataclasses import dataclass

from competitive_cli.options.declare import Options, option, whole


@dataclass(init=False, eq=False, repr=False)
class PageOptions(Options):
    examples: int = option(
        0, whole(0, 100), "Put this many of each unit's nearest rows in the HTML page."
    )

    def require_page(self, form: str) -> None:
        if form != "html":
            self.refuse(["examples"], f"is for the HTML page, and this report is {form}")
