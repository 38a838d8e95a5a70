"""The options of `predict` for a classifier."""

from __future__ import annotations

from dataclasses import dataclass

from competitive_cli.options.declare import RATE, SWITCH, Options, Values, option


def _probability(text: str) -> str:
    return repr(RATE.parse(text))


@dataclass(init=False, eq=False, repr=False)
class DecisionOptions(Options):
    probabilities: bool = option(
        SWITCH, "Classifier: write a column p_LABEL for each class.", default=False
    )
    threshold: tuple[str, ...] = option(
        Values(str, setting=(_probability, "a probability above 0, such as 0.2"), subject="label"),
        "Classifier: name this class whenever its probability is P or more, and only then.",
        default=(),
        metavar="LABEL=P",
    )
    reject: float | None = option(
        RATE, "Classifier: leave the class empty where its confidence is under P.", metavar="P"
    )
