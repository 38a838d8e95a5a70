"""Names for the clusters of a saved model."""

from __future__ import annotations

from collections.abc import Mapping

from competitive_cli.model.clusterer import Clusterer
from competitive_cli.model.files import load_model, save_model
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import check_outputs, is_stream


def name_clusters(path: str, names: Mapping[int, str]) -> Clusterer:
    """The model with these names, which its file is rewritten to hold."""
    if names and (path == "-" or is_stream(path)):
        raise InputError("the model is rewritten, so it must be a file", path)
    model = load_model(path).model
    if not isinstance(model, Clusterer):
        raise InputError("this is a classifier, whose classes have their names already", path)
    if (named := model.named(names)).names != model.names:
        check_outputs([path], [])
        save_model(named, path)
    return named
