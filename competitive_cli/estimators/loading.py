"""Model files as fitted estimators."""

from __future__ import annotations

import os
from typing import Any

from competitive_cli.estimators.base import Estimator
from competitive_cli.estimators.classifier import LVQClassifier
from competitive_cli.estimators.clusterers import LVQ, SOM
from competitive_cli.model.files import load_model

_BY_COMMAND: dict[str, type[Estimator]] = {"som": SOM, "lvq": LVQ, "classify": LVQClassifier}


def load(path: str | os.PathLike[str]) -> Any:
    """The fitted estimator in a file that `save` or the command's `--save` wrote."""
    model = load_model(path).model
    kind, given = _BY_COMMAND[model.options.command], model.options.given
    estimator = kind(**{o.keyword: given[o.key] for o in kind._keywords if o.key in given})
    estimator._set_model(model)
    return estimator
