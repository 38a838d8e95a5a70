"""A model's encoding as JSON, and the way back, with every value checked."""

from __future__ import annotations

import math
from typing import Any

from competitive_cli.data.encoding import Encoding, Feature
from competitive_cli.data.roles import Roles
from competitive_cli.data.text import Tokeniser, Vocabulary, stemmers
from competitive_cli.data.transforms import Transform, transformed
from competitive_cli.support.json_fields import Fields


def feature_document(feature: Feature) -> dict[str, Any]:
    document: dict[str, Any] = {"name": feature.name, "kind": feature.kind}
    if (vocabulary := feature.vocabulary) is not None:
        return document | {
            "stemmer": vocabulary.tokeniser.stemmer,
            "stop_words": list(vocabulary.tokeniser.stop_words),
            "words": list(vocabulary.words),
            "rarities": None if vocabulary.rarities is None else vocabulary.rarities.tolist(),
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
        feature = feature._replace(
            downweighted=fields.word("downweighted", ("constant", "unrelated"))
        )
    if kind == "numeric" and fields.has("limits"):
        feature = feature._replace(limits=_ends(fields, "limits"))
    if kind == "numeric" and (fields.has("clip") or fields.has("log")):
        feature = feature._replace(transform=_transform(fields))
    return feature


def _transform(fields: Fields) -> Transform:
    transform = Transform(*_ends(fields, "clip")) if fields.has("clip") else Transform()
    if not fields.has("log"):
        return transform
    log = fields.object("log")
    log.require(log.number("cofactor") > 0, "cofactor", "above 0")
    return transform._replace(origin=log.number("origin"), cofactor=log.number("cofactor"))


def _ends(fields: Fields, key: str) -> tuple[float, float]:
    """Null leaves an end open."""
    ends = fields.object(key)
    low = ends.number("low") if ends.has("low") else -math.inf
    high = ends.number("high") if ends.has("high") else math.inf
    ends.require(low <= high, "high", "no less than low")
    return low, high


def _text_feature(name: str, fields: Fields) -> Feature:
    words = fields.labels("words")
    fields.require(list(words) == sorted(words), "words", "in sorted order")
    rarities = fields.numbers("rarities", len(words)) if fields.has("rarities") else None
    fields.require(rarities is None or (rarities >= 1).all(), "rarities", "1 or more")
    tokeniser = Tokeniser(fields.word("stemmer", stemmers()), fields.labels("stop_words"))
    return Feature(name, "text", vocabulary=Vocabulary(words, rarities, tokeniser))


def encoding_from(document: Fields, roles: Roles) -> Encoding:
    features = [_feature(fields) for fields in document.objects("features")]
    names = [feature.name for feature in features]
    agree = names and names == roles.named("feature")
    document.require(agree, "features", "the columns whose role is feature")
    encoding = Encoding(features, document.switch("sparse"))
    shifted = (
        encoding.sparse
        and (encoding.offsets != transformed(0 * encoding.offsets, encoding.transforms)).any()
    )
    document.require(not shifted, "sparse", "false where a feature has an offset")
    words = encoding.has_text or encoding.weighting
    document.require(encoding.sparse or not words, "sparse", "true where there are words")
    document.require(encoding.width, "features", "at least one column wide")
    return encoding
