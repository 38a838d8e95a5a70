"""What the user should be told, on standard error, about how the files were read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from competitive_cli.data.columns import number_labels
from competitive_cli.data.dataset import Source
from competitive_cli.data.role_guesses import declares_labels, known_cells
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions

_MOST_NOTES = 5
_COMPENSATED = ("applied", "applied before")


def file_doubts(sources: Sequence[Source]) -> list[str]:
    notes = []
    for source in sources:
        name = "standard input" if source.path == "-" else source.path
        if word := source.found.get("guessed_word"):
            notes.append(
                f"{name} is not Unicode, so it was read as Windows-1252, which gives {word!r}; "
                "if that is wrong, pass --encoding, such as cp1250, cp1251 or gbk"
            )
        if line := source.found.get("next_table"):
            notes.append(f"{name}: a second table was left out; --skip {line - 1} reads that one")
        notes += [f"{name}: {doubt}" for doubt in source.found.get("doubts", ())]
    return _first_few([*notes, *_unlike_files(sources)])


def _unlike_files(sources: Sequence[Source]) -> Iterator[str]:
    """Files whose columns have the same names, but whose numbers cannot be compared."""
    compensated = [each.path for each in sources if each.found.get("spillover") in _COMPENSATED]
    earlier: dict[str, str] = {}
    for path, found in ((each.path, each.found) for each in sources):
        if found.get("spillover") == "none" and compensated:
            yield f"{path} has no spillover matrix, and {compensated[0]} was compensated"
        facts = {key: found.get(key) for key in ("variable", "unit", "level", "calendar")}
        if channels := found.get("channels"):
            is_logarithmic = any("decades" in channel for channel in channels.values())
            facts["amplifier"] = "logarithmic" if is_logarithmic else "linear"
        for key, fact in facts.items():
            if fact and fact != (first := earlier.setdefault(key, fact)):
                yield f"{path}: its {key} is {fact!r}, and an earlier file's is {first!r}"


def column_doubts(table: Table, options: ColumnOptions) -> list[str]:
    return [] if declares_labels(table) else _first_few(list(_numbers_as_labels(table, options)))


def _numbers_as_labels(table: Table, options: ColumnOptions) -> Iterator[str]:
    chosen = table.selection(options)
    meant = chosen.under("--id", "--ignore", "--nominal", "--text") | chosen.passed_over
    known = (options.class_column, *table.schema.metadata.ids)
    for at, (name, kind, labels) in enumerate(table.attributes):
        if kind not in ("nominal", "text") or at in meant or name in known:
            continue
        labels = labels if kind == "nominal" else list(dict.fromkeys(known_cells(table, at)))
        if not (found := number_labels(name, labels)):
            continue
        code = next(
            (label for label in labels if not label.isdigit() or label[0] == "0" != label),
            labels[0],
        )
        cause = f"they are written as codes or lists, such as {code[:40]!r}"
        if found.odd:
            remedy = "if that means no value, pass it to --missing"
            if any(map(str.isdigit, found.odd)):
                remedy = "write them all in one unit"
            cause = f"it also has {found.odd[:40]!r}; {remedy}"
        yield (
            f"column {name!r} has many different numbers, but is not read as numbers: {cause}. "
            f"--nominal {name!r} uses it as labels"
        )


def _first_few(notes: list[str]) -> list[str]:
    more = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + [f"and {more:,} more like those"] * (more > 0)
