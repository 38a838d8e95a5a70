"""The words that set a prototype or a cluster apart from the others."""

from __future__ import annotations

import numpy as np

from competitive_cli.core.classifier.metric import column_relevances
from competitive_cli.core.matrices import unit_rows
from competitive_cli.model.base import Model
from competitive_cli.support.arrays import Array

MOST_DISTINCTIVE_WORDS = 20


def word_columns(model: Model) -> dict[int, str]:
    """The encoded columns that stand for words, with their names.

    A word of a text that is not the only feature is named `column:word`.
    """
    encoding = model.encoding
    words: dict[int, str] = {}
    for feature, start in zip(encoding.features, encoding.starts.tolist(), strict=False):
        if feature.vocabulary is not None:
            prefix = f"{feature.name}:" if len(encoding.features) > 1 else ""
            words.update(enumerate((prefix + word for word in feature.vocabulary.words), start))
        elif model.roles.bag_of_words and feature.labels in ((), ("0", "1")):
            words[start] = feature.name
    return words


def distinctive_words(
    model: Model, centres: Array, groups: Array, masses: Array
) -> list[dict[str, float]] | None:
    """For each centre, its strongest words, with how much more each weighs there than in the mean
    of the other groups' centres. None if the model has no words.
    """
    if not (words := word_columns(model)):
        return None
    relevances = column_relevances(model.metric)
    if relevances is not None:
        centres = centres * np.sqrt(relevances / relevances.mean())
    if model.distance.is_angular:
        centres = unit_rows(centres)
    names = list(words.values())
    centres = centres[:, list(words)]
    weighted = centres * masses[:, None]
    whole = weighted.sum(axis=0)
    most = min(MOST_DISTINCTIVE_WORDS, len(names))
    found: list[dict[str, float]] = []
    for centre, group, mass in zip(centres, groups.tolist(), masses.tolist(), strict=True):
        members = groups == group
        others = (whole - weighted[members].sum(axis=0)) / (masses[~members].sum() or 1)
        # Rounded, so that equal words keep their order whatever their last bits.
        extra = (centre - others).round(9) * (mass > 0)
        places = np.flatnonzero((extra >= np.partition(extra, -most)[-most]) & (extra > 0))
        places = places[np.argsort(-extra[places], kind="stable")[:most]]
        found.append({names[place]: float(extra[place]) for place in places.tolist()})
    return found
