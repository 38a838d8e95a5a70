"""The options of `classify`."""

from __future__ import annotations

from dataclasses import dataclass

from competitive_cli.kernels.constants import RULES
from competitive_cli.options.declare import (
    POSITIVE,
    RATE,
    SWITCH,
    TEXT,
    Values,
    flag,
    one_of,
    option,
    whole,
)
from competitive_cli.options.reading import WEIGHTS
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import MAX_ATTRIBUTES, MAX_UNITS

KOHONEN_RATES = {name: rate for name, (_, rate) in RULES.items()}
BATCH_RULES = ("glvq", "grlvq", "gmlvq", "lgmlvq", "celvq")
# The options that only some algorithms take. Given one, `auto` prefers the earlier of them.
ALGORITHMS_TAKING = {
    "learning_rate": tuple(dict.fromkeys(["lvq3", *RULES])),
    "window": ("lvq3", "lvq2.1"),
    "rank": ("gmlvq", "lgmlvq"),
    "regularization": ("gmlvq", "grlvq", "lgmlvq", "celvq"),
}
# These say how a classifier is judged, and never change the classifier.
EVALUATION_KEYS = ("cv", "repeats", "holdout", "test", "compare")
FOLDS = 10
WINDOW = 0.3
MOST_SPLITS = 100_000
BALANCED = "balanced"
_BY_TRIAL = "by held-out rows"


@dataclass(init=False, eq=False, repr=False)
class ClassifyOptions(TrainingOptions):
    command = "classify"
    supervised = True
    # Declared again without `option`, since a classifier has no clusters to profile.
    profile: tuple[str, ...] = ()

    algorithm: str = option(
        one_of("auto", *KOHONEN_RATES, *BATCH_RULES),
        "The learning rule; auto is celvq for tables, and grlvq for text.",
        default="auto",
    )
    prototypes: int | None = option(
        whole(1, MAX_UNITS), "Prototypes for each class.", default_text=_BY_TRIAL
    )
    epochs: int | None = option(whole(1, 10**6), "Passes over every row.", default_text=_BY_TRIAL)
    learning_rate: float | None = option(
        RATE, "Kohonen's rules: the first rate.", default_text="by the rule"
    )
    window: float | None = option(
        RATE,
        "lvq2.1 and lvq3: how near the border a row must be to move it.",
        default_text=f"{WINDOW}",
    )
    rank: int | None = option(
        whole(1, MAX_ATTRIBUTES),
        "gmlvq and lgmlvq: the number of axes of the learned space.",
        default_text="all, unless the data is wide",
    )
    regularization: float | None = option(
        Values(float, low=0, high=10**6),
        "How strongly a learned metric is held to its start.",
        default_text=_BY_TRIAL,
    )
    class_weight: tuple[str, ...] = option(
        WEIGHTS._replace(words=(BALANCED,), subject="label"),
        "How much a class's rows count, in training and in the decision; balanced makes all "
        "classes count alike.",
        default=(),
        metavar="balanced|LABEL=W",
    )
    group: str | None = option(
        TEXT,
        "Rows with the same value here, such as a patient's, are never split between folds.",
        metavar="COLUMN",
    )
    cv: int | None = option(
        whole(0, MOST_SPLITS), "Folds of cross-validation; 0 for none.", default_text=f"{FOLDS}"
    )
    repeats: int | None = option(
        whole(1, MOST_SPLITS), "How often to draw the folds or the holdout.", default_text="1"
    )
    holdout: float | None = option(
        POSITIVE,
        "In place of folds, test on this share or number of rows: the last, with --order file.",
        metavar="FRACTION|ROWS",
    )
    test: str | None = option(TEXT, "In place of folds, test on this file.", metavar="FILE")
    compare: bool = option(
        SWITCH,
        "Also judge a random forest, logistic regression, naive Bayes, k-NN and a linear "
        "SVM, on the same rows.",
        default=False,
    )

    def fitting_algorithms(self) -> list[str]:
        """The algorithms that take every option that was given, the preferred first."""
        fitting = [self.algorithm] if self.algorithm != "auto" else [*BATCH_RULES, *KOHONEN_RATES]
        limit = f"--algorithm {self.algorithm}"
        for key, taking in ALGORITHMS_TAKING.items():
            if key in self.given:
                fitting = [name for name in taking if name in fitting]
                if not fitting:
                    owners = one_of(*sorted(taking)).describe()
                    raise InputError(f"{flag(key)} is for {owners}; it does not go with {limit}")
                limit = flag(key) if self.algorithm == "auto" else limit
        return fitting

    def check(self) -> None:
        super().check()
        self.fitting_algorithms()
        if self.algorithm == "celvq" and self.distance not in (None, "euclidean"):
            raise InputError(f"celvq is Euclidean; for --distance {self.distance}, use gmlvq")
        if BALANCED in self.class_weight and len(self.class_weight) > 1:
            raise InputError("--class-weight balanced sets every class's weight; give it alone")
        if self.cv == 1:
            raise InputError("--cv must be 2 or more, or 0 for no cross-validation")
        if self.holdout and self.holdout >= 1 and not self.holdout.is_integer():
            raise InputError("--holdout must be a fraction below 1, or a whole number of rows")
        if self.test is not None:
            self.refuse(["holdout", "repeats"], "does not go with --test, whose rows are fixed")
        if self.cv and (self.holdout or self.test is not None):
            other = "--holdout" if self.holdout else "--test"
            raise InputError(f"{other} replaces the folds; drop it or --cv")
        if self.cv == 0 and not self.holdout and self.test is None:
            self.refuse(["repeats", "compare"], "needs rows to test on; drop it or --cv 0")
        if self.order == "file" and (self.repeats or 1) > 1:
            raise InputError("--repeats would test the same rows each time under --order file")
