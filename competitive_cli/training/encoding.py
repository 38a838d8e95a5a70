"""Choosing the scaling, distance and word weighting, and encoding a table by them."""

from __future__ import annotations

from competitive_cli.core.distances import COSINE, DISTANCES, EUCLIDEAN
from competitive_cli.core.rows import Rows, Space
from competitive_cli.data.adjustments import by_column
from competitive_cli.data.dataset import Dataset, with_used_labels
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
from competitive_cli.data.scaling import (
    EncodingParameters,
    count_columns,
    feature_columns,
    fit_encoding,
    is_bag,
)
from competitive_cli.data.table import Table
from competitive_cli.data.text import Tokeniser, with_counted_texts
from competitive_cli.options.training import STEMMER, STOP_WORDS, WEIGHTING, TrainingOptions
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.errors import InputError


def resolve_encoding(table: Table, roles: Roles, options: TrainingOptions) -> EncodingParameters:
    """Fill in the defaults, which differ for text and for a bag: columns of word counts."""
    columns = feature_columns(table, roles)
    texts = len(text_columns(table, roles))
    bag = not texts and is_bag(table, roles)
    scale, weighting = options.scale or "auto", options.weighting or ""
    # Beside words, numbers would set the angle by how far they happen to lie from 0.
    words_alone = texts == len(columns) or (bag and bool(weighting))
    if not texts:
        keys = ["stemmer", "stop_words"] if bag else ["stemmer", "stop_words", "weighting"]
        options.refuse(keys, "is for text; name a column of text with --text")
    if words_alone and scale not in ("auto", "none"):
        raise InputError("--scale is for numbers; words are scaled by --weighting")
    if options.supervised and (bag or words_alone) and scale in ("auto", "none"):
        scale, words_alone = "none", True
        # Counts are weighted as words are. Fractions have been weighted already.
        if bag and (table.ranges.high[count_columns(table, columns)] % 1 == 0).all():
            weighting = weighting or WEIGHTING

    distance = options.distance or (COSINE if words_alone else EUCLIDEAN).name
    words = (*_tokenising(options), weighting or WEIGHTING) if texts else ("", "", weighting)
    parameters = EncodingParameters(scale, distance, options.supervised, *words)
    if options.weight:
        weights = _column_weights(table, roles, options, columns, distance)
        parameters = parameters._replace(column_weights=weights)
    transforms = _usual_transforms(table, roles, columns) if scale == "auto" else {}
    if options.transform:
        counts = count_columns(table, columns) if weighting and not texts else []
        transforms |= _column_transforms(table, options, set(columns).difference(counts), scale)
    return parameters._replace(column_transforms=transforms)


def _usual_transforms(table: Table, roles: Roles, columns: list[int]) -> dict[int, str]:
    return {
        at: f"asinh:{roles.cofactors[column.name]}"
        for at in (columns if roles.cofactors else ())
        if (column := table.attributes[at]).kind == "numeric" and column.name in roles.cofactors
    }


def _column_weights(
    table: Table, roles: Roles, options: TrainingOptions, columns: list[int], distance: str
) -> dict[int, float]:
    features = {at for at in columns if table.attributes[at].name not in roles.also_trained}
    noun = "trained on; complearn inspect shows each column's role"
    texts = by_column(table, options.weight, "--weight", [features, set(columns)], noun)
    weights = {at: float(text) for at, text in texts.items()}
    # Neither an angle nor a classifier depends on the unit of all the columns together.
    first, *others = {weights.get(at, 1.0) for at in columns}
    if first != 1 and not others and (options.supervised or DISTANCES[distance].is_angular):
        raise InputError("--weight gives every column the same weight, which changes nothing")
    return weights


def _column_transforms(
    table: Table, options: TrainingOptions, columns: set[int], scale: str
) -> dict[int, str]:
    numbers = {at for at in columns if table.attributes[at].kind == "numeric"}
    noun = "trained on as a number (labels and word counts take no transform)"
    transforms = by_column(table, options.transform, "--transform", [numbers], noun)
    if scale != "auto" and set(transforms.values()) == {"none"}:
        raise InputError(f"--transform none overrules auto; --scale {scale} transforms nothing")
    return transforms


def encode_table(
    table: Table, roles: Roles, parameters: EncodingParameters
) -> tuple[Encoding, Space, Blocks[Rows]]:
    """The encoding fitted to the table, how its rows are compared, and those rows."""
    encoding, fill = fit_encoding(table, roles, parameters)
    columns = encoding.columns_in(table.attributes)
    if not table.ranges.weight[columns].any():
        raise InputError("no row has both a known value and a weight above 0", table.name)
    gaps = bool(table.ranges.missing[columns].any())
    space = Space(DISTANCES[parameters.distance], encoding.shares, gaps, fill)
    # Dense blocks are encoded faster than they are read back from memory, so none is kept.
    return encoding, space, table.blocks.derive(encoding.rows, keep=encoding.sparse)


def text_columns(table: Table, roles: Roles) -> list[int]:
    """The features that are text."""
    return [
        at
        for at, (name, kind, _) in enumerate(table.attributes)
        if kind == "text" and roles.by_name.get(name) == "feature"
    ]


def with_words_counted(columns: list[int], options: TrainingOptions, rows: Dataset) -> Dataset:
    """Finding the words of texts takes longer than training, so folds and runs share that work."""
    if not columns:
        return rows
    tokeniser = Tokeniser.of(*_tokenising(options))
    return with_counted_texts(with_used_labels(rows, columns), columns, tokeniser)


def _tokenising(options: TrainingOptions) -> tuple[str, str]:
    return options.stemmer or STEMMER, options.stop_words or STOP_WORDS
