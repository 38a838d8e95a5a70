"""Which rows are tested: stratified folds, or a holdout."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from competitive_cli.core.random import RandomStream
from competitive_cli.options.classifying import FOLDS, GLVQ_FAMILY, MOST_SPLITS, ClassifyOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, NoEffectError

# Training's streams have the small numbers.
_STREAM = 2**30


class Splits(NamedTuple):
    """Each repeat has `folds` splits or, if that is 0, one that holds out `held_out` rows."""

    folds: int = 0
    held_out: int = 0
    repeats: int = 0
    shuffle: bool = True
    seed: int = 0

    @property
    def total(self) -> int:
        return (self.folds or 1) * self.repeats

    def tested_rows(self, classes: Array, number: int) -> Array:
        """Whether each row is tested in the split of this number."""
        repeat, fold = divmod(number, self.folds or 1)
        rows, count = len(classes), self.held_out
        if not self.folds and not self.shuffle:
            return np.arange(rows) >= rows - count
        rng = RandomStream(self.seed).branch(_STREAM).branch(repeat)
        order = rng.permutation(rows) if self.shuffle else np.arange(rows)
        places = np.empty(rows, np.intp)
        places[order[np.argsort(_by_first_row(classes)[order], kind="stable")]] = np.arange(rows)
        # The rows of each class in turn are dealt out to the folds.
        if self.folds:
            return places % self.folds == fold
        return np.isin(places, (2 * np.arange(count) + 1) * rows // (2 * count))

    def recorded_in(self, options: ClassifyOptions) -> ClassifyOptions:
        cv = None if self.held_out or options.test is not None else self.folds
        return replace(options, cv=cv, repeats=self.repeats or None)


def _by_first_row(classes: Array) -> Array:
    """The classes numbered as they first appear, so that their names cannot change a result."""
    small = np.min_scalar_type(classes.max())  # which sorts many times faster
    _, firsts, numbers = np.unique(classes.astype(small), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts)).astype(small)[numbers]


def resolve_splits(options: ClassifyOptions, rows: int) -> Splits:
    if options.test is not None or (options.cv == 0 and not options.holdout):
        # Not in `ClassifyOptions.check`, which also runs on the options of saved models.
        if options.order and options.fitting_algorithms()[0] in GLVQ_FAMILY:
            raise NoEffectError(
                "order",
                "--order has no effect without folds or a holdout, since the GLVQ family learns "
                "from all rows at once; drop it, or use one of Kohonen's rules, such as lvq3",
            )
        return Splits()
    splits = Splits(
        repeats=options.repeats or 1, shuffle=options.order != "file", seed=options.seed
    )
    if holdout := options.holdout:
        held_out = int(holdout) if holdout >= 1 else max(1, round(holdout * rows))
        if held_out > rows - 2:
            raise InputError(
                f"--holdout {holdout:g} leaves fewer than 2 of the {rows:,} rows to learn "
                "from; a share is written as a fraction, such as 0.25"
            )
        return splits._replace(held_out=held_out)
    folds = options.cv or min(FOLDS, rows)
    if folds > rows:
        raise InputError(f"--cv {folds} is more folds than the {rows:,} rows that have a class")
    if folds * splits.repeats > MOST_SPLITS:
        raise InputError(f"--cv times --repeats must be at most {MOST_SPLITS:,}")
    return splits._replace(folds=folds)
