"""Whether files that were each read alone came out as they would have if read together."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from competitive_cli.data.dataset import Attribute
from competitive_cli.data.schema import Schema
from competitive_cli.reading.column_rules import CellCounts
from competitive_cli.reading.plan import Evidence, ReadPlan, joint_outline, revise


def agreed_schemas(schemas: Sequence[Schema], evidence: Sequence[Evidence]) -> list[Schema] | None:
    """The files' schemas, with the kinds that all their rows give; None if they must be reread."""
    if len(set(map(_decisions, schemas, evidence))) > 1:
        return None
    tables = [each.cells for each in evidence if each.cells]
    cells = reduce(CellCounts.plus, tables) if tables else None
    words = joint_outline([each.words for each in evidence])
    plan = revise(ReadPlan(), Evidence(evidence[0].verbatim, cells, words))
    if plan.rules:
        return None
    kinds = plan.word_kinds or {name: kind for name, kind, _ in words.attributes}
    # Labels can stand as texts, but the texts of blocks cannot be made one list of labels.
    texts = {name for schema in schemas for name, kind, _ in schema.attributes if kind == "text"}
    if any(kinds.get(name) == "nominal" for name in texts):
        return None

    def agreed(column: Attribute) -> Attribute:
        return Attribute(column.name, "text") if kinds.get(column.name) == "text" else column

    return [schema._replace(attributes=tuple(map(agreed, schema.attributes))) for schema in schemas]


def _decisions(schema: Schema, evidence: Evidence) -> tuple[object, ...]:
    """All that was decided about a file, but for whether its words are nominal or text."""
    found = schema.sources[0].found
    words = {attribute.name for attribute in evidence.words.attributes}
    kinds = [(name, None if name in words else kind) for name, kind, _ in schema.attributes]
    rules = evidence.cells.rules.values() if evidence.cells else ()
    return (found["format"], found.get("decimal"), schema.sparse, evidence.verbatim, *kinds, *rules)
