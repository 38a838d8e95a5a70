"""Each part of a model as JSON, beside the function that reads it back and checks it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from competitive_cli.core.clusterer.cluster_count import CountChoice
from competitive_cli.core.clusterer.codebook import Codebook, Merged
from competitive_cli.core.distances import DISTANCES
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.classifier_document import classifier_document, classifier_parts
from competitive_cli.model.clusterer import Clusterer, Outcome
from competitive_cli.model.columns_document import (
    Document,
    encoding_from,
    feature_document,
    roles_document,
    roles_from,
)
from competitive_cli.options.classifying import EVALUATION_KEYS, ClassifyOptions
from competitive_cli.options.clustering import MERGERS, ClusterOptions, SomOptions
from competitive_cli.options.commands import TRAINING_OPTIONS
from competitive_cli.options.declare import declared, without_unused_options
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.json_fields import DamageError, Fields, matrix_rows

# The options that a model of each command must record, besides the four common to all.
_REQUIRED_OPTIONS = {
    "som": ("method", "init", "width", "height", "topology", "toroidal"),
    "lvq": ("method", "init"),
    "classify": ("algorithm", "epochs"),
}


def model_document(model: Model) -> Document:
    return {
        "command": model.options.command,
        "given": _options_document(model.options, model.options.given),
        "options": _options_document(model.options, model.options.as_dict()),
        **roles_document(model.roles),
        "sparse": model.encoding.sparse,
        "features": [feature_document(feature) for feature in model.encoding.features],
        **_learned_document(model),
        "history": {
            "epochs": [int(epoch) for epoch, _ in model.history],
            "errors": [float(error) for _, error in model.history],
        },
    }


def model_from(document: Fields) -> Model:
    options = _options(document)
    roles = roles_from(document)
    encoding = encoding_from(document, roles)
    learned = document.object("codebook")
    if isinstance(options, ClassifyOptions):
        document.require(roles.class_name is not None, "columns", "with a class")
        parts = classifier_parts(learned, options, roles, encoding)
        return Classifier(options, roles, encoding, _history(document), *parts)
    assert isinstance(options, ClusterOptions)
    codebook = _codebook(learned, options, encoding.width)
    limits = document.numbers("outlier_limits", len(codebook.centres))
    choice = _count_choice(document, len(codebook.centres))
    model = Clusterer(options, roles, encoding, _history(document), codebook, limits, choice)
    outcomes = document.objects("outcomes") if document.has("outcomes") else []
    model = replace(model, outcomes=[_outcome(each, model) for each in outcomes])
    names = {each.text("name") for each in outcomes}
    document.require(len(names) == len(outcomes), "outcomes", "differently named")
    return _with_names(_with_stability(model, document), document)


def _outcome_document(outcome: Outcome) -> Document:
    name, values, labels, spreads = outcome
    if labels:
        return {"name": name, "labels": list(labels), "values": values.astype(int).tolist()}
    document = {"name": name, "values": values.tolist()}
    return document if spreads is None else document | {"spreads": spreads.tolist()}


def _outcome(fields: Fields, model: Clusterer) -> Outcome:
    name, units = fields.text("name"), len(model.weights)
    is_outcome = model.roles.by_name.get(name) in ("class", "profile")
    fields.require(is_outcome, "name", "that of the class or a profile column")
    if fields.has("labels"):
        labels = fields.labels("labels")
        return Outcome(name, fields.indices("values", units, len(labels)).astype(float), labels)
    spreads = fields.numbers("spreads", units) if fields.has("spreads") else None
    return Outcome(name, fields.numbers("values", units), spreads=spreads)


def _with_stability(model: Clusterer, document: Fields) -> Clusterer:
    if not document.has("stability"):
        return model
    return replace(model, stability=document.numbers("stability", len(model.codebook.centres)))


def _with_names(model: Clusterer, document: Fields) -> Clusterer:
    names = document.objects("names") if document.has("names") else []
    try:
        return model.named({each.whole("cluster"): each.text("name") for each in names})
    except InputError as error:
        raise DamageError(error.message) from None


def _options_document(options: TrainingOptions, values: Mapping[str, Any]) -> Document:
    """Each in its declared type. How a classifier was judged, and on what, is no part of it."""
    known = declared(type(options))
    return {
        key: None if value is None else known[key].parse(value)
        for key, value in values.items()
        if key not in EVALUATION_KEYS
    }


def _options(document: Fields) -> TrainingOptions:
    kind = TRAINING_OPTIONS[document.word("command", TRAINING_OPTIONS)]
    resolved, typed = document.object("options"), document.object("given")
    try:
        given = without_unused_options(kind.of, typed.values, resolved.values).given
        # An option that the file lacks, such as a newer one, keeps its default.
        values: dict[str, Any] = {
            option.name: option.parse(resolved.values[key]) if resolved.has(key) else None
            for key, option in declared(kind).items()
            if resolved.has(key) or (key in resolved.values and not option.repeats)
        }
    except InputError as error:
        raise DamageError(f"among its options, {error.message}") from None
    for key in ("scale", "distance", "seed", "class", *_REQUIRED_OPTIONS[kind.command]):
        resolved.require(resolved.has(key), key, "set")
    return kind(given=given, **values)


def _learned_document(model: Model) -> Document:
    codebook: Document = {"distance": model.distance.name, "weights": matrix_rows(model.weights)}
    document: Document = {"codebook": codebook, "outlier_limits": None, "cluster_scores": []}
    if isinstance(model, Classifier):
        codebook |= classifier_document(model)
        return document
    assert isinstance(model, Clusterer)
    if merged := model.codebook.merged:
        codebook["clusters"] = merged.clusters.tolist()
        codebook["merged_centres"] = matrix_rows(merged.centres)
        codebook["merged_by"] = merged.method
    if model.names:
        named = ({"cluster": at, "name": name} for at, name in enumerate(model.names) if name)
        document["names"] = list(named)
    if model.stability is not None:
        document["stability"] = model.stability.tolist()
    if model.outcomes:
        document["outcomes"] = list(map(_outcome_document, model.outcomes))
    choice = model.count_choice.as_dict() if model.count_choice else {}
    return document | {"outlier_limits": model.outlier_limits.tolist()} | choice


def _codebook(fields: Fields, options: ClusterOptions, width: int) -> Codebook:
    lattice = options.lattice() if isinstance(options, SomOptions) else None
    clusters = options.as_dict()["clusters"]
    units = lattice.units if lattice else clusters if isinstance(clusters, int) else None
    weights = fields.matrix("weights", units, width)
    codebook = Codebook(weights, DISTANCES[fields.word("distance", DISTANCES)], lattice)
    if not (lattice and clusters):
        return codebook
    centres = fields.matrix("merged_centres", None, width)
    method = fields.word("merged_by", MERGERS) if fields.has("merged_by") else "kmeans"
    merged = Merged(fields.indices("clusters", units, len(centres)), centres, method)
    return codebook._replace(merged=merged)


def _count_choice(document: Fields, count: int) -> CountChoice | None:
    scores = {score.whole("clusters"): score for score in document.objects("cluster_scores")}
    silhouettes = {tried: score.number("silhouette") for tried, score in scores.items()}
    if not document.has("cluster_choice"):
        return CountChoice(count, silhouettes) if scores else None
    leaks = None
    if any(score.has("leak") for score in scores.values()):
        leaks = {tried: score.number("leak") for tried, score in scores.items()}
    choice = document.object("cluster_choice")
    close = choice.indices("close", None, 2**53).tolist()
    distinct_groups = choice.whole("distinct_groups") if choice.has("distinct_groups") else None
    return CountChoice(count, silhouettes, leaks, close, distinct_groups)


def _history(document: Fields) -> list[tuple[int, float]]:
    history = document.object("history")
    epochs = history.indices("epochs", None, 2**53).tolist()
    return list(zip(epochs, history.numbers("errors", len(epochs)).tolist(), strict=True))
