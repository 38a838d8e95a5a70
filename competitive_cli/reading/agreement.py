"""Whether files that were each read alone came out as they would have if read together."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from competitive_cli.data.columns import word_kind
from competitive_cli.data.dataset import Attribute
from competitive_cli.data.schema import Schema
from competitive_cli.reading.files import Guesses


def agreed_schemas(forms: Sequence[Schema], guesses: Sequence[Guesses]) -> list[Schema] | None:
    """The files' forms, with the kinds that all their rows give; None if they must be reread."""
    if len({_outline(form, own) for form, own in zip(forms, guesses, strict=True)}) > 1:
        return None
    if not _plans_hold(guesses):
        return None
    rows = sum(sum(form.file_rows) for form in forms)
    texts = set()
    for at in guesses[0].words:
        labels = list(dict.fromkeys(chain.from_iterable(own.words[at] for own in guesses)))
        # Labels can stand as texts, but the texts of blocks cannot be made one list of labels.
        if word_kind(labels, rows) == "text":
            texts.add(at)
        elif any(form.attributes[at].kind == "text" for form in forms):
            return None
    return [form._replace(attributes=_with_texts(form.attributes, texts)) for form in forms]


def _outline(form: Schema, guesses: Guesses) -> tuple[object, ...]:
    found = form.sources[0].found
    columns = [
        (name, None if at in guesses.words else kind)
        for at, (name, kind, _) in enumerate(form.attributes)
    ]
    return (found["format"], found.get("decimal"), form.sparse, frozenset(guesses.spelt), *columns)


def _plans_hold(guesses: Sequence[Guesses]) -> bool:
    surveys = [own.survey for own in guesses if own.survey]
    if not surveys:
        return True
    from competitive_cli.reading.plans import plan_columns

    first = surveys[0]
    tally = sum((survey.tally for survey in surveys[1:]), first.tally)
    plans = dict(zip(first.names, plan_columns(tally, first.names, first.reading), strict=True))
    return all(survey.plans == plans for survey in surveys)


def _with_texts(attributes: tuple[Attribute, ...], texts: set[int]) -> tuple[Attribute, ...]:
    return tuple(
        Attribute(attribute.name, "text") if at in texts else attribute
        for at, attribute in enumerate(attributes)
    )
