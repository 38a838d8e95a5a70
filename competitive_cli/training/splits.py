"""Which rows are tested: stratified folds, or a holdout."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from competitive_cli.core.random import RandomStream
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.selection import ColumnFinder
from competitive_cli.options.classifying import BATCH_RULES, FOLDS, MOST_SPLITS, ClassifyOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, NoEffectError

# Training's streams have the small numbers.
_STREAM = 2**30
_INNER_FOLDS = 4
_ENOUGH_ROWS, _ENOUGH_RARE_ROWS = 500, 100
# With more columns times classes than this, only half of the folds are worth their time.
_MOST_CHEAP_CELLS = 300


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

    def tested_rows(self, classes: Array, number: int, groups: Array | None = None) -> Array:
        """Whether each row is tested in the split of this number. `groups` are numbered from 0."""
        if groups is not None and self.folds:
            # Each group is dealt out as one row, of the rarest class that it has.
            classes = _by_first_row(classes)
            rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
            rarest = np.full(groups.max() + 1, len(rarity))
            np.minimum.at(rarest, groups, rarity[classes])
            return self.tested_rows(rarest, number)[groups]
        if groups is not None:
            return np.isin(groups, self._held_out_groups(np.bincount(groups), number))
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

    def _held_out_groups(self, sizes: Array, repeat: int) -> Array:
        """Those that come nearest to the rows wanted: at random, or the last to begin."""
        order = np.arange(len(sizes), dtype=np.int32)[::-1]
        if self.shuffle:
            order = RandomStream(self.seed).branch(_STREAM).branch(repeat).permutation(len(sizes))
            order = order[np.argsort(sizes[order] > self.held_out, kind="stable")]
        return order[: 1 + np.abs(sizes[order].cumsum() - self.held_out)[:-1].argmin()]

    def recorded_in(self, options: ClassifyOptions) -> ClassifyOptions:
        cv = None if self.held_out or options.test is not None else self.folds
        return replace(options, cv=cv, repeats=self.repeats or None)


def _by_first_row(codes: Array) -> Array:
    """Classes or groups numbered as they first appear, so that names cannot change a result."""
    small = np.min_scalar_type(codes.max())  # which sorts many times faster
    _, firsts, numbers = np.unique(codes.astype(small), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts)).astype(small)[numbers]


def row_groups(rows: Dataset, options: ClassifyOptions) -> Array | None:
    """Each row's group under --group. A row with no value there is a group of its own."""
    if options.group is None:
        return None
    codes = rows.coded(ColumnFinder(rows.names).one(options.group, "--group"))[0]
    alone = codes.max() + 1 + np.arange(len(codes))
    return _by_first_row(np.where(codes < 0, alone, codes)).astype(np.intp)


def inner_folds(classes: Array, groups: Array | None, width: int, seed: int) -> list[Array]:
    """The rows that training holds out from itself: a quarter at a time, until there are enough.

    No fold takes the last rows of a class. So there may be no fold at all.
    """
    groups = None if groups is None else _by_first_row(groups).astype(np.intp)
    splits, sizes = Splits(_INNER_FOLDS, seed=seed), np.bincount(classes)
    folds = []
    # It is the rows outside the commonest class that tell one classifier from another.
    wanted = max(
        _ENOUGH_ROWS / len(classes), _ENOUGH_RARE_ROWS / max(1, len(classes) - sizes.max())
    )
    most = 1 if width * len(sizes) <= _MOST_CHEAP_CELLS else 1 / 2
    for number in range(math.ceil(_INNER_FOLDS * min(most, wanted))):
        held = splits.tested_rows(classes, number, groups)
        held &= (np.bincount(classes, held) < sizes)[classes]
        folds += [held] if held.any() else []
    return folds


def resolve_splits(options: ClassifyOptions, rows: int, groups: Array | None = None) -> Splits:
    most_folds = rows if groups is None else int(groups.max()) + 1
    if groups is not None and most_folds == 1:
        raise InputError(f"--group: every row has the same {options.group!r}; name another column")
    if options.test is not None or (options.cv == 0 and not options.holdout):
        # Not in `ClassifyOptions.check`, which also runs on the options of saved models.
        if options.order and options.fitting_algorithms()[0] in BATCH_RULES:
            raise NoEffectError(
                "order",
                "--order has no effect without folds or a holdout, since this algorithm learns "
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
    folds = options.cv or min(FOLDS, most_folds)
    if folds > most_folds:
        dealt = "rows that have a class" if groups is None else f"groups in {options.group!r}"
        raise InputError(f"--cv {folds} is more folds than the {most_folds:,} {dealt}")
    if folds * splits.repeats > MOST_SPLITS:
        raise InputError(f"--cv times --repeats must be at most {MOST_SPLITS:,}")
    return splits._replace(folds=folds)
