"""The roles and encoding of a model's columns as JSON, and the checks as they are read back."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from typing import Any, get_args

from competitive_cli.data.dataset import Attribute
from competitive_cli.data.encoding import Encoding, Feature
from competitive_cli.data.field import FIELD_NOTES, Axis, Field
from competitive_cli.data.role_guesses import Role
from competitive_cli.data.roles import Roles
from competitive_cli.data.text import Tokeniser, Vocabulary, stemmers
from competitive_cli.data.transforms import Transform, transformed
from competitive_cli.support.json_fields import Fields

Document = dict[str, Any]


def roles_document(roles: Roles) -> Document:
    profiled = {
        name: {"kind": kind} | ({"labels": list(labels)} if kind == "nominal" else {})
        for name, kind, labels in roles.profiled
    }
    switches = {"numeric_class": roles.numeric_class, "file_column": roles.file_column}
    columns = [
        {"name": name, "role": role}
        | ({"reason": roles.reasons[name]} if name in roles.reasons else {})
        | profiled.get(name, {})
        | ({"unit": roles.units[name]} if name in roles.units else {})
        | ({"trained": True} if name in roles.also_trained else {})
        for name, role in roles.by_name.items()
    ]
    return {
        "columns": columns,
        "class_labels": list(roles.class_labels),
        "bag_of_words": roles.bag_of_words,
        **{key: True for key, on in switches.items() if on},
        **({"field": roles.field.as_dict()} if roles.field else {}),
        **({} if roles.compensated is None else {"compensated": roles.compensated}),
    }


def roles_from(document: Fields) -> Roles:
    columns = document.objects("columns")
    known = get_args(Role)
    by_name = {column.text("name"): column.word("role", known) for column in columns}
    document.require(len(by_name) == len(columns), "columns", "differently named")
    reasons = {each.text("name"): each.text("reason") for each in columns if each.has("reason")}
    labels = document.labels("class_labels")
    numeric_class = _is_on(document, "numeric_class")
    outcomes = [each for each in columns if each.text("role") in ("profile", "class")]
    roles = Roles(
        by_name,
        reasons,
        labels,
        document.switch("bag_of_words"),
        numeric_class,
        [_profiled(each) for each in outcomes if each.text("role") == "profile"],
        frozenset(each.text("name") for each in outcomes if _is_on(each, "trained")),
        _is_on(document, "file_column"),
        {each.text("name"): each.text("unit") for each in columns if each.has("unit")},
        _field(document.object("field"), by_name) if document.has("field") else None,
        compensated=document.switch("compensated") if document.has("compensated") else None,
    )
    document.require(len(roles.named("class")) <= 1, "columns", "without a second class")
    if numeric_class:
        number = r"0|-?[1-9][0-9]{0,30}|-?[1-9](\.[0-9]+)?e\+[0-9]+|True|False"
        numbers = all(re.fullmatch(number, label) for label in labels)
        document.require(numbers, "class_labels", "whole numbers, or True and False")
    return roles


def _field(fields: Fields, names: Collection[str]) -> Field:
    axes = tuple(map(_axis, fields.objects("axes")))
    columns = fields.labels("columns") if fields.has("columns") else ()
    notes = {key: fields.text(key) for key in FIELD_NOTES if fields.has(key)}
    field, size = Field(axes, columns, **notes), math.prod(axis.size for axis in axes)
    fits = axes and size <= len(names) and len(set(field.cells).intersection(names)) == size
    fields.require(fits and len(field.cells) == size, "axes", "those of the model's columns")
    return field


def _axis(fields: Fields) -> Axis:
    axis = Axis(fields.text("name"), fields.whole("size"))
    fields.require(axis.size > 0, "size", "above 0")
    if not fields.has("values"):
        return axis
    values = fields.values["values"]
    named = isinstance(values, list) and values and isinstance(values[0], str)
    values = fields.labels("values") if named else tuple(fields.numbers("values").tolist())
    fields.require(len(values) == axis.size, "values", "as many as the size")
    return axis._replace(values=values)


def _is_on(fields: Fields, key: str) -> bool:
    return fields.has(key) and fields.switch(key)


def _profiled(fields: Fields) -> Attribute:
    kind = fields.word("kind", ("numeric", "nominal"))
    return Attribute(
        fields.text("name"), kind, fields.labels("labels") if kind == "nominal" else ()
    )


def feature_document(feature: Feature) -> Document:
    document: Document = {"name": feature.name, "kind": feature.kind} | feature.asked_for()
    if (vocabulary := feature.vocabulary) is not None:
        return document | {
            "stemmer": vocabulary.tokeniser.stemmer,
            "stop_words": list(vocabulary.tokeniser.stop_words),
            "words": list(vocabulary.words),
            "rarities": None if vocabulary.idf is None else vocabulary.idf.tolist(),
        }
    document |= {"offset": float(feature.offset), "spread": float(feature.spread)}
    if feature.weighting:
        document["weighting"] = feature.weighting
    if feature.kind == "nominal":
        document["labels"] = list(feature.labels)
    if feature.transform:
        document |= feature.transform.as_dict()
    if feature.limits:
        document["limits"] = dict(zip(("low", "high"), feature.limits, strict=True))
    if feature.downweighted:
        document["downweighted"] = feature.downweighted
    return document


def encoding_from(document: Fields, roles: Roles) -> Encoding:
    features = [_adjusted(_feature(each), each, roles) for each in document.objects("features")]
    names = [feature.name for feature in features]
    agree = names and names == list(filter(roles.is_trained, roles.by_name))
    document.require(agree, "features", "the columns whose role is feature")
    encoding = Encoding(features, document.switch("sparse"))
    if encoding.sparse:
        zeros = transformed(0 * encoding.offsets, encoding.transforms)
        unshifted = (encoding.offsets == zeros).all()
        document.require(unshifted, "sparse", "false where a feature has an offset")
    words = encoding.has_text or encoding.weighting
    document.require(encoding.sparse or not words, "sparse", "true where there are words")
    document.require(encoding.width, "features", "at least one column wide")
    return encoding


def _feature(fields: Fields) -> Feature:
    name, kind = fields.text("name"), fields.word("kind", ("numeric", "nominal", "text"))
    if kind == "text":
        return _text_feature(name, fields)
    feature = Feature(name, kind, fields.number("offset"), fields.number("spread"))
    fields.require(feature.spread > 0, "spread", "above 0")
    if kind == "nominal":
        feature = feature._replace(labels=fields.labels("labels"))
        fields.require(feature.labels, "labels", "one or more")
    if fields.has("weighting"):
        feature = feature._replace(weighting=fields.word("weighting", ("tfidf", "binary")))
    if fields.has("downweighted"):
        reason = fields.word("downweighted", ("constant", "unrelated"))
        feature = feature._replace(downweighted=reason)
    if kind == "numeric" and fields.has("limits"):
        feature = feature._replace(limits=_interval(fields.object("limits")))
    if kind == "numeric" and any(map(fields.has, ("clip", "log", "asinh"))):
        feature = feature._replace(transform=_transform(fields))
    return feature


def _adjusted(feature: Feature, fields: Fields, roles: Roles) -> Feature:
    """With what --weight and --transform said of it."""
    if fields.has("weight"):
        weight = fields.number("weight")
        fields.require(1e-100 < weight < 1e100, "weight", "above 0")
        # A text has no spread of its own to save.
        spread = 1 / weight if feature.kind == "text" else feature.spread
        feature = feature._replace(weight=weight, spread=spread)
    if fields.has("transform"):
        feature = feature._replace(asked=fields.word("transform", ("log", "asinh", "none")))
    if feature.name in roles.also_trained:
        fields.require(feature.kind != "text", "kind", "numeric or nominal")
        feature = feature._replace(optional=True)
    return feature


def _transform(fields: Fields) -> Transform:
    transform = Transform(*_interval(fields.object("clip"))) if fields.has("clip") else Transform()
    if fields.has("asinh"):
        transform = transform._replace(arcsinh=1.0)
    elif not fields.has("log"):
        return transform
    log = fields.object("asinh" if transform.arcsinh else "log")
    log.require(log.number("cofactor") > 0, "cofactor", "above 0")
    return transform._replace(origin=log.number("origin"), cofactor=log.number("cofactor"))


def _interval(ends: Fields) -> tuple[float, float]:
    """Null leaves an end open."""
    low = ends.number("low") if ends.has("low") else -math.inf
    high = ends.number("high") if ends.has("high") else math.inf
    ends.require(low <= high, "high", "no less than low")
    return low, high


def _text_feature(name: str, fields: Fields) -> Feature:
    words = fields.labels("words")
    fields.require(list(words) == sorted(words), "words", "in sorted order")
    idf = fields.numbers("rarities", len(words)) if fields.has("rarities") else None
    fields.require(idf is None or (idf >= 1).all(), "rarities", "1 or more")
    tokeniser = Tokeniser(fields.word("stemmer", stemmers()), fields.labels("stop_words"))
    return Feature(name, "text", vocabulary=Vocabulary(words, idf, tokeniser))
