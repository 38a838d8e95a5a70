"""The lines and rows that several layouts show: the data, its scaling, and its attributes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from competitive_cli.analysis.report import Report
from competitive_cli.data.roles import MASKED
from competitive_cli.render.sections import Label, ReportTable, counted, listed, number, numbers

Column = dict[str, Any]  # one of the report's `data.attributes`

STATISTICS = {"min": "min", "max": "max", "mean": "mean", "std": "std. dev."}
_SCALES = {"range": "scaled to -1..1", "zscore": "as z-scores", "none": "unscaled"}
_DOWNWEIGHTED = {"unrelated": "Weighed lightly, as unrelated to the rest", "constant": "Constant"}
_ROLES = {"profile": "Profiled", "weight": "Rows weighted by"}
_NOTATIONS = {
    "below": "Values below a detection limit, read as half the limit",
    "above": "Values above a detection limit, read as the limit",
    "flagged": "Values read without their footnote flags",
    "duration": "Durations, read as seconds",
    "two_parts": "Times in two parts, read as minutes:seconds unless the name says hours",
    "unit": "Read without their units",
}
_SPILLOVER = {
    "applied": "by each file's spillover matrix",
    "applied before": "done before the channels were exported",
    "not applied": "none, as --no-compensate asks",
    "none": "none, for want of a spillover matrix",
}
_AMPLIFIERS = {"decades": "Made linear, from a log amplifier", "gain": "Divided by their gain"}
_MOST_CELLS_NAMED = 3
_MOST_OUTLIER_LINES = 10
_MOST_GROUPS = 10


def data_lines(data: dict[str, Any], fills_gaps: bool = False) -> Iterator[str]:
    """What was used and what was left out, from a report's `data`."""
    paths = ["standard input" if file["path"] == "-" else file["path"] for file in data["files"]]
    features = [column for column in data["attributes"] if is_trained(column)]
    yield f"Data: {listed(paths)} ({size_of(data)})" if paths else f"Data: {size_of(data)}"
    if skipping := [file for file in data["files"] if skipped_lines(file)]:
        places = [f" of {file['path']}" * (len(paths) > 1) for file in skipping]
        lines = [skipped_lines(file) + place for file, place in zip(skipping, places, strict=True)]
        yield f"Skipped lines: {listed(lines)}"
    yield from instrument_lines(data)
    yield f"Used: {_names(features, _MOST_CELLS_NAMED if 'field' in data else None)}"
    yield from column_notes(data["attributes"])
    if missing := sum(column["missing"] for column in features):
        fate = (
            "taken as their columns' means"
            if fills_gaps
            else "left out of distances and statistics"
        )
        yield f"Missing: {counted(missing, 'value')}, {fate}"


def instrument_lines(data: dict[str, Any]) -> Iterator[str]:
    """The grid or the curve, and what was done to a cytometer's channels as they were read."""
    if field := data.get("field"):
        sizes = " x ".join(f"{axis['size']:,}" for axis in field["axes"])
        spans = ", ".join(_span(axis) for axis in field["axes"] if "values" in axis)
        what = field.get("variable", "") + (f" in {field['unit']}" if "unit" in field else "")
        size = f"{sizes} {'points' if 'columns' in field else 'cells'}"
        line = ", ".join(filter(None, [what.strip(), size])) + f" ({spans})" * bool(spans)
        yield f"{'Curve' if 'columns' in field else 'Field'}: {line}"
    states = Counter(file["spillover"] for file in data["files"] if "spillover" in file)
    for state, files in states.items():
        yield f"Compensation: {_SPILLOVER[state]}" + f" ({counted(files, 'file')})" * (
            len(states) > 1
        )
    channels = [column for column in data["attributes"] if "channel" in column]
    if channels:
        yield "Channels are named by their markers, or by their detectors where they have none."
    for key, title in _AMPLIFIERS.items():
        if changed := [column for column in channels if key in column["channel"]]:
            yield f"{title}: {_names(changed)}"


def _span(axis: dict[str, Any]) -> str:
    ends = (axis["values"][at] for at in (0, -1))
    return f"{axis['name']} " + " to ".join(
        each if isinstance(each, str) else f"{each:.8g}" for each in ends
    )


def is_trained(column: Column) -> bool:
    return column["role"] == "feature" or "trained" in column


def skipped_lines(file: dict[str, Any]) -> str:
    """Such as "1-5, 8, 40 on (a second table)"."""
    runs = groupby(enumerate(file.get("skipped_lines", ())), lambda pair: pair[1] - pair[0])
    spans = [[line for _, line in run] for _, run in runs]
    texts = [f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
    if "next_table" in file:
        texts.append(f"{file['next_table']} on (a second table)")
    return listed(texts)


def size_of(data: dict[str, Any]) -> str:
    return f"{counted(data['rows'], 'row')}, {counted(len(data['attributes']), 'column')}"


def column_notes(columns: Sequence[Column]) -> Iterator[str]:
    """Which columns were left out, and which labels and numbers were not taken as written."""
    for role, title in _ROLES.items():
        if named := [column for column in columns if column["role"] == role]:
            yield f"{title}: {_names(named)}"
    by_reason = defaultdict(list)
    for column in columns:
        if not is_trained(column) and column["role"] not in _ROLES:
            by_reason[column["reason"]].append(column)
    for reason, left_out in by_reason.items():
        most = _MOST_CELLS_NAMED if reason == MASKED else None
        yield f"Left out: {_names(left_out, most)} ({reason})"

    for column in columns:
        spellings = defaultdict(list)
        for spelling, label in column.get("respelt", {}).items():
            spellings[label].append(spelling)
        if labels := [f"{label} (also {', '.join(rest)})" for label, rest in spellings.items()]:
            yield f"Spellings merged in {column['name']}: {listed(labels)}"

    noted = [(column["name"], column["notations"]) for column in columns if "notations" in column]
    for key, title in _NOTATIONS.items():
        if entries := [f"{name} ({found[key]})" for name, found in noted if key in found]:
            yield f"{title}: {listed(entries)}"


def encoding_lines(report: Report) -> Iterator[str]:
    """How the rows were turned into points, and how far apart two are."""
    options, columns = report["options"], report["data"]["attributes"]
    if words := report["data"]["words"]:
        steps = ["from a document-term matrix"]
        if options["stemmer"]:
            steps = [f"stemmer {options['stemmer']}", f"stop words {options['stop_words']}"]
        if options["weighting"]:
            steps.append(f"weighting {options['weighting']}")
        yield f"Words: {words:,} ({', '.join(steps)})"

    scale = options["scale"]
    if scale == "auto":
        scale = "zscore" if report["command"] == "classify" else "range"
    scaled = has_attribute_table(report) or not options["weighting"]
    yield f"Distance: {options['distance']}" + f", with numbers {_SCALES[scale]}" * scaled
    yield from _shared_scale_lines(report)
    yield from _grouped("Weights", columns, _weight)
    yield from _grouped("Transformed", columns, _formula)
    if logged := [column for column in columns if "log" in column and "transform" not in column]:
        yield f"On a log scale, for their long tails: {_names(logged)}"
    for reason, title in _DOWNWEIGHTED.items():
        if light := [column for column in columns if column.get("downweighted") == reason]:
            yield f"{title}: {_names(light)}"
    yield from _outlier_lines([column for column in columns if "far" in column])


def _shared_scale_lines(report: Report) -> Iterator[str]:
    scale, field = report["options"]["scale"], report["data"].get("field", {})
    if scale == "auto" and field:
        yield "One scale serves the whole " + ("curve." if "columns" in field else "field.")
    elif scale == "auto" and any(
        "usual_cofactor" in c and "asinh" in c for c in report["data"]["attributes"]
    ):
        yield "One scale serves all the channels that take an arcsinh."
    if field.get("has_areas") and scale != "none":
        yield "Each cell counts by its area, the cosine of its latitude."


def _grouped(
    title: str, columns: Sequence[Column], note_of: Callable[[Column], str | None]
) -> Iterator[str]:
    """A line such as "Weights: a, b (2); c (0.5)", of the columns that have a note."""
    by_note = defaultdict(list)
    for column in columns:
        if note := note_of(column):
            by_note[note].append(column)
    groups = [f"{_names(group)} ({note})" for note, group in by_note.items()]
    if more := sum(map(len, list(by_note.values())[_MOST_GROUPS:])):
        groups[_MOST_GROUPS:] = [f"and {more:,} more"]
    if groups:
        yield f"{title}: {'; '.join(groups)}"


def _weight(column: Column) -> str | None:
    return f"times {column['weight']:g}" if "weight" in column else None


def _formula(column: Column) -> str | None:
    """What --transform did to a column."""
    name = column.get("transform")
    if name not in ("log", "asinh"):
        return name
    origin, cofactor = column[name]["origin"], column[name]["cofactor"]
    x = "x" if cofactor == 1 else f"x/{cofactor:g}"
    return f"asinh of {x}" if name == "asinh" else "log of x" if origin else f"log of 1 + {x}"


def _outlier_lines(columns: Sequence[Column]) -> Iterator[str]:
    for column in columns[:_MOST_OUTLIER_LINES]:
        outliers, clip = column["far"]["values"], column.get("clip", {})
        low, high = clip.get("low"), clip.get("high")
        bounds = []
        if low is not None and any(value < low for value in outliers):
            bounds.append(low)
        if high is not None and any(value > high for value in outliers):
            bounds.append(high)
        clipped = f", clipped at {' and '.join(numbers(bounds))}" if bounds else ""
        values = ", ".join(f"{value:.15g}" for value in outliers)
        rows = counted(column["far"]["rows"], "row")
        yield f"Far from the rest in {column['name']}: {values} ({rows}{clipped})"
    if rest := columns[_MOST_OUTLIER_LINES:]:
        yield f"Far values also in: {_names(rest)}"
    if codes := list(dict.fromkeys(code for column in columns for code in column["far"]["codes"])):
        flags = " ".join(f"--missing {code!r}" for code in codes[:_MOST_OUTLIER_LINES])
        yield f"If these stand for no value in every column, say so: {flags}"
    elif columns:
        yield "Correct any that is a slip; --missing VALUE reads one as missing, in every column."


def _names(columns: Sequence[Column], most: int | None = None) -> str:
    names = [column["name"] for column in columns]
    if most and len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return listed(names)


def has_attribute_table(report: Report) -> bool:
    """Whether there are attributes to tabulate: words are too many, and are listed instead."""
    data = report["data"]
    if data["words"] and not report["options"]["stemmer"]:
        return False
    return any(is_trained(each) and each["kind"] != "text" for each in data["attributes"])


def _value_within_data(cell: dict[str, Any]) -> str:
    if "edge" not in cell:
        return number(cell["value"])
    return f"{'<' if cell['value'] < cell['edge'] else '>'}{number(cell['edge'])}"


def attribute_table(noun: str, units: Sequence[dict[str, Any]], subhead: list[str]) -> ReportTable:
    """WEKA's layout: under each attribute its value and statistics, with a column for each of a
    report's clusters or prototypes."""
    head = [[noun, *(str(unit["id"]) for unit in units)], [f"({cell})" for cell in subhead]]
    return ReportTable(head, _AttributeRows(units))


class _AttributeRows(Sequence[list[str]]):
    """Written only when they are looked at, since a text leaves a long table out."""

    def __init__(self, units: Sequence[dict[str, Any]]) -> None:
        self._profiles = [unit["attributes"] for unit in units]

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, at: Any) -> Any:
        return self._rows[at]

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self._rows)

    @cached_property
    def _count(self) -> int:
        return sum(1 for _ in _attribute_rows(self._profiles[:1]))

    @cached_property
    def _rows(self) -> list[list[str]]:
        return list(_attribute_rows(self._profiles))


def _attribute_rows(profiles: Sequence[Mapping[str, Any]]) -> Iterator[list[str]]:
    for name, first in profiles[0].items():
        cells = [profile[name] for profile in profiles]
        values = [cell["value"] for cell in cells]
        texts = map(Label, values) if isinstance(values[0], str) else numbers(values)
        if any("edge" in cell for cell in cells):
            texts = list(map(_value_within_data, cells))
        yield from ([name], ["  value", *texts])
        for key, title in STATISTICS.items():
            if key in first:
                yield [f"  {title}", *numbers([cell[key] for cell in cells])]
        for label in first.get("counts", ()):
            yield [f"  {label}", *numbers([cell["counts"][label] for cell in cells])]
