"""Which rows are tested: stratified folds, or a holdout."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from competitive_cli.core.random import RandomStream
from competitive_cli.options.classifying import FOLDS, GLVQ_FAMILY, MOST_SPLITS, ClassifyOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, NoEffectError

# Training's streams have the small numbers.
_STREAM = 2**30


def with_splits(options: ClassifyOptions, rows: int) -> ClassifyOptions:
    """`options` with `cv` and `repeats` resolved for this many rows, and None where unused."""
    unsplit = options.test is not None or (options.cv == 0 and not options.holdout)
    # Not in `check`, which also runs on the options of saved models.
    if unsplit and "order" in options.given and options.fitting_algorithms()[0] in GLVQ_FAMILY:
        raise NoEffectError(
            "order",
            "--order has no effect without folds or a holdout, since the GLVQ family learns "
            "from all rows at once; drop it, or use one of Kohonen's rules, such as lvq3",
        )
    if options.test is not None:
        return replace(options, cv=None)
    if options.holdout:
        if _held_out(options.holdout, rows) > rows - 2:
            raise InputError(
                f"--holdout {options.holdout:g} leaves fewer than 2 of the {rows:,} rows to learn "
                "from; a share is written as a fraction, such as 0.25"
            )
        return replace(options, cv=None, repeats=options.repeats or 1)
    if options.cv == 0:
        return options
    folds, repeats = options.cv or min(FOLDS, rows), options.repeats or 1
    if folds > rows:
        raise InputError(f"--cv {folds} is more folds than the {rows:,} rows that have a class")
    if folds * repeats > MOST_SPLITS:
        raise InputError(f"--cv times --repeats must be at most {MOST_SPLITS:,}")
    return replace(options, cv=folds, repeats=repeats)


def split_count(options: ClassifyOptions) -> int:
    return 1 if options.test is not None else (options.cv or 1) * (options.repeats or 0)


def tested_rows(classes: Array, options: ClassifyOptions, first: int = 0) -> Iterator[Array]:
    """For each split from `first` on, whether each row is tested. `options` is resolved."""
    rows = len(classes)
    in_file_order = options.order == "file"
    # By first row and not by label, so that the classes' names cannot change a result.
    _, firsts, numbers = np.unique(classes, return_index=True, return_inverse=True)
    for repeat in range(first // (options.cv or 1), options.repeats or 0):
        rng = RandomStream(options.seed).branch(_STREAM).branch(repeat)
        order = np.arange(rows) if in_file_order else rng.permutation(rows)
        order = order[np.argsort(firsts[numbers][order], kind="stable")]
        places = np.argsort(order)
        if options.cv:
            # The rows of each class in turn are dealt out to the folds.
            folds = range(max(0, first - repeat * options.cv), options.cv)
            yield from (places % options.cv == fold for fold in folds)
            continue
        assert options.holdout
        count = _held_out(options.holdout, rows)
        if in_file_order:
            yield np.arange(rows) >= rows - count
        else:
            yield np.isin(places, (2 * np.arange(count) + 1) * rows // (2 * count))


def _held_out(holdout: float, rows: int) -> int:
    return int(holdout) if holdout >= 1 else max(1, round(holdout * rows))
