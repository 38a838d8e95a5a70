"""What the runs of a sweep are ranked by, and the ranking."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.options.declare import flag
from competitive_cli.options.sweeping import place_of
from competitive_cli.options.training import WORD_OPTIONS
from competitive_cli.support.errors import InputError, suggestion

# One entry of a sweep report's `runs`.
Run = dict[str, Any]

# The options that change what a distance is measured in.
SPACE_OPTIONS = ("scale", "distance", *WORD_OPTIONS)


class Criterion(NamedTuple):
    section: str  # of a run, which holds the figure under the criterion's name
    title: str
    higher_wins: bool
    is_distance: bool = False

    def worse(self, score: float | None) -> float:
        """A sorting key; a run with no score comes last."""
        if score is None:
            return math.inf
        return -score if self.higher_wins else score


_FOR_CLUSTERS = {
    "silhouette": Criterion("quality", "Silhouette", True),
    "quantization_error": Criterion("quality", "Quant. error", False, is_distance=True),
    "sse": Criterion("quality", "Squared error", False, is_distance=True),
    "log_likelihood": Criterion("quality", "Log-likelihood", True),
    "incorrect": Criterion("classes", "Incorrect", False),
    "purity": Criterion("classes", "Purity", True),
    "adjusted_rand": Criterion("classes", "Adj. Rand", True),
}
# By command; the first is the default.
CRITERIA = {
    "som": _FOR_CLUSTERS | {"topographic_error": Criterion("quality", "Topographic error", False)},
    "lvq": _FOR_CLUSTERS,
    "classify": {
        "accuracy": Criterion("evaluation", "Accuracy", True),
        "balanced_accuracy": Criterion("evaluation", "Balanced accuracy", True),
        "auc": Criterion("evaluation", "AUC", True),
        "brier": Criterion("evaluation", "Brier", False),
    },
}


def chosen_criterion(command: str, typed: str | None, axes: Collection[str]) -> str:
    known = CRITERIA[command]
    name = (typed or next(iter(known))).lower().replace("-", "_")
    if name not in known:
        hint = suggestion(name, known) or f"; it takes {', '.join(known)}"
        raise InputError(f"--rank-by: {command} has no figure {typed!r}{hint}")
    for key in SPACE_OPTIONS if known[name].is_distance else ():
        if key in axes:
            raise InputError(
                f"--rank-by {name} cannot compare runs that differ in {flag(key)}, which changes "
                "what distances are measured in; rank by silhouette or by a class figure"
            )
    return name


def score_of(run: Run, name: str, criterion: Criterion) -> float | None:
    # With all the rows in one cluster, the silhouette only says how far off the empty ones are.
    if name == "silhouette" and run["clusters_in_use"] < 2:
        return None
    return (run[criterion.section] or {}).get(name)


def ranked(
    runs: Sequence[Run], axes: Collection[str], criterion: Criterion
) -> tuple[list[dict[str, Any]], list[Run]]:
    """The settings by their mean score over seeds, and the runs; each best first.

    A clustering's figures belong to that very model, so a run stands on its own score. An
    accuracy only estimates what a setting does, so there the setting's mean counts first.
    """
    varied = [key for key in axes if key != "seed"]
    by_place: dict[tuple[Any, ...], list[Run]] = {}
    for run in runs:
        by_place.setdefault(tuple(place_of(run["given"], varied).values()), []).append(run)
    groups = [(_setting(members, varied), members) for members in by_place.values()]
    groups.sort(key=lambda group: criterion.worse(group[0]["mean"]))

    def by_score(run: Run) -> float:
        return criterion.worse(run["score"])

    best_first = [
        run | {"setting": number}
        for number, (_, members) in enumerate(groups)
        for run in sorted(members, key=by_score)
    ]
    if criterion.section != "evaluation":
        best_first.sort(key=by_score)
    return [setting for setting, _ in groups], best_first


def _setting(runs: Sequence[Run], varied: Sequence[str]) -> dict[str, Any]:
    setting: dict[str, Any] = {"given": place_of(runs[0]["given"], varied), "runs": len(runs)}
    return setting | spread_of([run["score"] for run in runs])


def spread_of(scores: Sequence[Any]) -> dict[str, float | None]:
    if None in scores:
        return dict.fromkeys(("mean", "std", "min", "max"))
    mean = math.fsum(scores) / len(scores)
    deviation = float(np.std(np.subtract(scores, scores[0]), ddof=1)) if len(scores) > 1 else None
    return {"mean": mean, "std": deviation, "min": min(scores), "max": max(scores)}
