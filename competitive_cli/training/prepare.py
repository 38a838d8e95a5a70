"""A table made ready for training."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from competitive_cli.core.rows import Rows, Space
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
from competitive_cli.data.scaling import feature_columns, fit_encoding, is_bag
from competitive_cli.data.table import Table
from competitive_cli.model.trained import encoded
from competitive_cli.options.training import WORD_OPTIONS, TrainingOptions
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.errors import InputError

Chosen = TypeVar("Chosen", bound=TrainingOptions)


class Prepared(NamedTuple):
    encoding: Encoding
    space: Space
    blocks: Blocks[Rows]


def with_usual_encoding(table: Table, roles: Roles, options: Chosen) -> Chosen:
    """`options` with its scale, distance and word options resolved."""
    columns = feature_columns(table, roles)
    is_text = [table.attributes[column].kind == "text" for column in columns]
    if any(is_text):
        options = replace(
            options,
            stemmer=options.stemmer or "porter",
            stop_words=options.stop_words or "none",
            weighting=options.weighting or "tfidf",
        )
    else:
        idle = [key for key in WORD_OPTIONS if key != "weighting" or not is_bag(table, roles)]
        options.refuse(idle, "is for text; name a column of text with --text")
    # Beside words, numbers would set the angle by how far they happen to lie from 0.
    words_alone = all(is_text) or (options.weighting and not any(is_text))
    if words_alone and options.given.get("scale", "none") not in ("auto", "none"):
        raise InputError("--scale is for numbers; words are scaled by --weighting")
    distance = options.distance or ("cosine" if words_alone else "euclidean")
    return replace(options, scale=options.scale or "auto", distance=distance)


def prepare(table: Table, roles: Roles, options: TrainingOptions) -> Prepared:
    """Encode `table`, under options whose scale and distance are resolved."""
    assert options.distance
    encoding, fill = fit_encoding(table, roles, options)
    columns = encoding.columns_in(table.attributes)
    if not table.ranges.weight[columns].any():
        raise InputError("no row has both a known value and a weight above 0", table.name)
    gaps = bool(table.ranges.missing[columns].any())
    space = Space(options.distance, encoding.shares, gaps, fill)
    # Dense blocks are encoded faster than they are read back from memory, so none is kept.
    blocks = table.blocks.derive(partial(encoded, encoding), keep=encoding.sparse)
    return Prepared(encoding, space, blocks)
