"""The groups into which a model of either kind puts rows."""

from __future__ import annotations

from collections.abc import Sequence

from competitive_cli.model.base import Model
from competitive_cli.model.clusterer import Clusterer


def groups_of(model: Model) -> tuple[str, Sequence[int | str]]:
    """The name of the answer that holds a row's group, and the clusters or the classes."""
    if isinstance(model, Clusterer):
        return "cluster", range(len(model.codebook.centres))
    return "class", model.roles.class_labels
