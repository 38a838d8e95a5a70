"""Options that every kind of training shares."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from competitive_cli.core.distances import DISTANCES
from competitive_cli.options.declare import TEXT, one_of, option, whole
from competitive_cli.options.reading import ColumnOptions

WORD_OPTIONS = ("stemmer", "stop_words", "weighting")
STEMMER = "porter"
STOP_WORDS = "none"
WEIGHTING = "tfidf"


@dataclass(init=False, eq=False, repr=False)
class TrainingOptions(ColumnOptions):
    command: ClassVar[str]
    supervised: ClassVar[bool] = False

    scale: str | None = option(
        one_of("auto", "range", "zscore", "none"),
        "Scale numbers to -1..1, to z-scores, or not at all; auto first shortens long tails "
        "and clips extreme values.",
        default_text="auto; a codebook with --epochs 0 settles its own",
    )
    distance: str | None = option(
        one_of(*DISTANCES),
        "How far a row is from a centre.",
        default_text="euclidean; cosine for text",
    )
    seed: int = option(
        whole(0, 2**64 - 1), "The seed of every random choice.", default=0, keyword="random_state"
    )
    order: str | None = option(
        one_of("shuffle", "file"), "The order of the rows in each epoch.", default_text="shuffle"
    )
    stemmer: str | None = option(
        TEXT,
        "How words are cut to their stems.",
        metavar="porter|none|LANGUAGE",
        default_text=STEMMER,
    )
    stop_words: str | None = option(
        TEXT,
        "Words to leave out of text.",
        metavar="none|english|WORD,WORD",
        default_text=STOP_WORDS,
    )
    weighting: str | None = option(
        one_of("tfidf", "binary"), "What a word in a text counts for.", default_text=WEIGHTING
    )
