"""Options that every kind of training shares."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from competitive_cli.core.distances import DISTANCES
from competitive_cli.options.declare import TEXT, one_of, option, whole
from competitive_cli.options.reading import ColumnOptions

SCALES = one_of("auto", "range", "zscore", "none")
WORD_OPTIONS = ("stemmer", "stop_words", "weighting")
STEMMER = "porter"
STOP_WORDS = "none"
WEIGHTING = "tfidf"


@dataclass(init=False, eq=False, repr=False)
class TrainingOptions(ColumnOptions):
    command: ClassVar[str]
    supervised: ClassVar[bool] = False

    scale: str | None = option(
        None,
        SCALES,
        "Scale numbers to -1..1, to z-scores, or not at all; auto first tames long tails and "
        "far values.",
        usual="auto",
    )
    distance: str | None = option(
        None,
        one_of(*DISTANCES),
        "How far a row is from a centre.",
        usual="euclidean; cosine for text",
    )
    seed: int = option(
        0, whole(0, 2**64 - 1), "The seed of every random choice.", keyword="random_state"
    )
    order: str | None = option(
        None, one_of("shuffle", "file"), "The order of the rows in each epoch.", usual="shuffle"
    )
    stemmer: str | None = option(
        None,
        TEXT,
        "How words are cut to their stems.",
        metavar="porter|none|LANGUAGE",
        usual=STEMMER,
    )
    stop_words: str | None = option(
        None,
        TEXT,
        "Words to leave out of text.",
        metavar="none|english|WORD,WORD",
        usual=STOP_WORDS,
    )
    weighting: str | None = option(
        None, one_of("tfidf", "binary"), "What a word in a text counts for.", usual=WEIGHTING
    )
