"""Fitting a classifier to the noise: a path from stiff and small to supple and large.

Each stage goes on from the one before. The path is walked on folds of the training rows, and ends
where their held-out rows stop gaining.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.core.classifier.calibration import Tested, brier_score
from competitive_cli.core.classifier.prediction import class_distances
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.rows import Rows
from competitive_cli.support.arrays import Array
from competitive_cli.support.progress import Progress, no_progress, part_of

# A stage must lower the Brier score by this much. Less is not worth its time, and may be luck.
_LEAST_GAIN = 5e-4
# More prototypes are tried while the last number did this well, compared with the best.
_NEAR_BEST = 1.25
# From held-out rows to classes. More would only cost time and memory.
_MOST_DISTANCES = 2**20


class Stage(NamedTuple):
    counts: Array  # of each class's prototypes
    regularization: float
    epochs: int


class Fit(NamedTuple):
    prototypes: Prototypes
    errors: Sequence[float]  # at the start, if the learner measures that, and after each epoch
    state: Any = None  # what the learner needs to go on


# Trains on the rows of these numbers, going on from an earlier fit to the same rows if given one.
Learner = Callable[[Array, Stage, Fit | None, Progress], Fit]


class Candidates(NamedTuple):
    sizes: Sequence[Array]  # rising
    penalties: Sequence[float]  # falling
    first_epochs: int  # for new prototypes
    epochs: int = 0  # for each later stage
    # New prototypes start at this place among the penalties or later; a stiffer one wastes them.
    first_for_more: int = 0


class Choice(NamedTuple):
    stages: list[Stage]
    tested: Tested  # the held-out rows, by the folds' classifiers after those stages


class _Trial(NamedTuple):
    score: float
    choice: Choice
    fits: Sequence[Fit | None]
    level: int  # the place of its penalty

    def beats(self, other: _Trial) -> bool:
        return self.score < other.score - _LEAST_GAIN


def choose_stages(
    learn: Learner,
    rows: Rows,
    held_out: Sequence[Array],
    candidates: Candidates,
    progress: Progress = no_progress,
) -> Choice:
    """`held_out` says, for each fold, which rows it tests."""
    sizes, penalties, first_epochs, epochs, first_for_more = candidates
    most = _MOST_DISTANCES // len(sizes[0])
    tests = (np.flatnonzero(held)[:: 1 + held.sum() // most] for held in held_out)
    folds = [
        (np.flatnonzero(~held), rows[test]) for held, test in zip(held_out, tests, strict=True)
    ]
    classes = np.concatenate([test.classes for _, test in folds])
    masses = np.concatenate([test.masses for _, test in folds])

    def advanced(trial: _Trial | None, stage: Stage, level: int, part: Progress) -> _Trial:
        fits, distances = [], []
        for at, (numbers, test) in enumerate(folds):
            share = part_of(part, at / len(folds), (at + 1) / len(folds))
            fits.append(learn(numbers, stage, trial.fits[at] if trial else None, share))
            distances.append(class_distances(fits[-1].prototypes, len(stage.counts), test.values))
        tested = Tested(np.concatenate(distances), classes, masses)
        stages = [*(trial.choice.stages if trial else ()), stage]
        return _Trial(brier_score(tested), Choice(stages, tested), fits, level)

    best, steps = None, len(sizes) * len(penalties)
    for place, counts in enumerate(sizes):
        first = max(best.level, first_for_more) if best else 0
        leader = None
        for level in range(first, len(penalties)):
            stage = Stage(counts, penalties[level], epochs if leader else first_epochs)
            done = place * len(penalties) + level
            part = part_of(progress, done / steps, (done + 1) / steps)
            trial = advanced(leader or best, stage, level, part)
            if leader and not trial.beats(leader):
                break
            leader = trial
        assert leader
        if not best or leader.beats(best):
            best = leader
        # Where the best is still a stiff one, the rows are too noisy for yet more prototypes.
        hopeless = leader.score > _NEAR_BEST * best.score or (place and best.level < first_for_more)
        if hopeless or best.score < 4 * _LEAST_GAIN:
            break
    assert best
    return best.choice


def follow(
    learn: Learner, rows: int, stages: Sequence[Stage], progress: Progress = no_progress
) -> tuple[Prototypes, list[float]]:
    """Walk the stages on every row. It also gives the errors of them all, one after another."""
    fit, errors = None, list[float]()
    for at, stage in enumerate(stages):
        part = part_of(progress, at / len(stages), (at + 1) / len(stages))
        fit = learn(np.arange(rows), stage, fit, part)
        errors += fit.errors[1 if at else 0 :]
    assert fit
    return fit.prototypes, errors
