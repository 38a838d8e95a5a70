"""Columns as people name them, and what their names and cells suggest."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from competitive_cli.data.dataset import Kind
from competitive_cli.data.dates import read_date
from competitive_cli.support.errors import InputError, suggestion
from competitive_cli.support.limits import MAX_ATTRIBUTES

# A column with more labels than this is text, whose labels need not all be held at once.
MOST_LABELS = 1000
# Shorter tables have all-distinct columns by chance.
FEWEST_ROWS_FOR_DISTINCT = 10
# Cells this long on average are sentences rather than names.
_SENTENCE_WORDS = 4
_SENTENCE_CHARACTERS = 70
# Fewer different numbers are ordinary as labels: grades, months, sizes.
_FEWEST_FRACTIONS, _FEWEST_WHOLE_NUMBERS = 6, 13
_NUMBER_LABEL = r"[<>≤≥]? ?([-+−]?\d{1,12}(?: \d{3})*(?:[.,]\d+)?)(?!-\w|st$|nd$|rd$|th$)\D{0,12}"
_NO_VALUE = r"(?i)[.:–—-]+|n/?a|nan|null"
_ID_WORDS = ("id", "ids", "uid", "uuid", "guid", "pid", "identifier")
_NUMBERING_WORDS = ("no", "nr", "num", "number", "nummer", "key", "code", "idx", "ref", "#")
_NUMBERING_NAMES = ("index", "row", "rownames", "serial", "sku", "obs", "name", "n°", "nº")
_DATE_WORDS = ("date", "datum", "fecha", "day", "when", "dob", "datetime", "timestamp")
_DATED_EVENTS = ("joined", "signup", "signed", "since", "created", "updated", "born", "birthday")
_CLOCK_WORDS = (
    "start",
    "end",
    "begin",
    "clock",
    "arrival",
    "departure",
    "utc",
    "bedtime",
    "sunrise",
)
_DURATION_WORDS = {"duration", "dauer", "durée", "duración", "elapsed", "length", "spent", "taken"}
_DURATION_WORDS |= {"lap", "split", "pace", "wait", "runtime", "uptime", "total", "avg", "average"}
# Words that end in "id" and yet may head a measurement.
_NOT_IDS = ("aid", "acid", "bid", "lid", "quid", "fluid", "mid", "pid", "rid", "oid", "vid")
_OWNERS = ("user", "order", "customer", "member", "passenger", "item", "cell", "player", "emp")
_NUMBERED = ("customer", "cust", "client", "account", "member", "invoice", "order", "kunden")
# How the name of a column of contact details ends, without its spaces and a closing "number".
_CONTACT_ENDINGS = {
    "postcodes": ("postcode", "postalcode", "zip", "zipcode", "plz", "postleitzahl", "codepostal"),
    "phone numbers": ("phone", "telephone", "tel", "telefon", "téléphone", "mobile", "fax"),
    "names": ("name", "surname", "firstname", "lastname", "fullname", "vorname", "nachname"),
    "addresses": ("address", "street", "email", "adresse", "strasse"),
}
_PROSE_WORDS = ("subject", "headline", "body", "text", "message", "comment", "betreff")
# The words of a name, joined by spaces: the outcome comes last, but for a word on its kind or time.
_OUTCOME = re.compile(
    r"y|left|bad( loan)?|(loan|booking|customer|employee|subscription) status|(credit )?risk"
    r"|(?!(previous|prior|last|number|num|no|times) )(\w+ )*"
    r"(churn(ed|er)?|exited|attrit(ion|ed)|default(ed|er)?|outcome|respon(se|ded|der)|result"
    r"|target|surviv(ed|al)|fraud(ulent)?|diagnosis|conver(ted|sion)|cancell?ed|retained|renewed"
    r"|died|death|deceased|mortality|readmitted|approved|bankrupt|spam|subscribed|purchased"
    r"|clicked|dropout)"
    r"( (flag|status|value|label|class|event|variable|yn|payment|next|within|in|days|months?))*"
)


def require_same_columns(first: Sequence[str], names: Sequence[str], file: str) -> None:
    """Refuse a file whose columns are not those of the first file, in some order."""
    if names == first:
        return
    lacking, extra = set(first) - set(names), set(names) - set(first)
    if lacking:
        name = next(name for name in first if name in lacking)
        message = f"it lacks the first file's column {name!r}{suggestion(name, extra)}"
        raise InputError(message, file)
    if extra:
        name = next(name for name in names if name in extra)
        raise InputError(f"its column {name!r} is not in the first file", file)


def require_width(columns: int, line: int | None = None) -> None:
    if columns > MAX_ATTRIBUTES:
        message = f"there are more than {MAX_ATTRIBUTES:,} attributes, which is the limit"
        raise InputError(message, line=line)


def positional_name(index: int) -> str:
    """The name of a column in an array, or in a file without a header."""
    return f"column{index + 1}"


def is_unnamed(names: Iterable[str]) -> bool:
    return all(name == positional_name(at) for at, name in enumerate(names))


def is_numbered(names: Iterable[str]) -> bool:
    """Whether these are the names that pandas gives to the columns of an array."""
    return all(name == str(at) for at, name in enumerate(names))


def unique_names(header: Iterable[str]) -> list[str]:
    """A header's names, with the empty ones filled in and the repeated ones numbered."""
    names = [name or f"unnamed{at + 1}" for at, name in enumerate(header)]
    taken = set(names)
    copies: dict[str, int] = {}
    for at, name in enumerate(names if len(taken) < len(names) else ()):
        copies[name] = copies.get(name, 0) + 1
        if copies[name] > 1:
            while f"{name}_{copies[name]}" in taken:
                copies[name] += 1
            names[at] = f"{name}_{copies[name]}"
            taken.add(names[at])
    return names


def is_free_text(cells: Sequence[str]) -> bool:
    """Whether cells are sentences, as opposed to names or codes."""
    words = sum(len(cell.split(None, 50)) for cell in cells)
    length = sum(map(len, cells))
    return bool(cells) and (
        words >= _SENTENCE_WORDS * len(cells) or length > _SENTENCE_CHARACTERS * len(cells)
    )


def are_dates(cells: Sequence[str]) -> bool:
    """Whether most of the first cells are dates or times, readable or not."""
    first = cells[:20]
    likely = [cell for cell in first if len(cell) > 3 and not cell.isalpha()]
    likely = [cell for cell in likely if cell[-2:].isdigit() or cell[:1].isdigit()]
    if 2 * len(likely) <= len(first):
        return False
    return 2 * sum(read_date(cell) is not None for cell in likely) > len(first)


def nearly_all(distinct: int, rows: int) -> bool:
    """Real lists of customers hold a few of them twice."""
    return rows > 1 and distinct >= 0.9 * rows


class NumberLabels(NamedTuple):
    """Many different numbers among a column's labels."""

    different: int
    fractions: bool  # whether most have decimals, as measurements do
    odd: str | None  # a label that is no plain number, and the likeliest cause


def number_labels(name: str, labels: Sequence[str]) -> NumberLabels | None:
    """None unless most labels are numbers, with a unit or without, under a name that allows it."""
    labels = labels[:MOST_LABELS]
    if len(labels) < _FEWEST_FRACTIONS or suggests_id(name) or contact_details(name):
        return None
    matches = list(map(re.compile(_NUMBER_LABEL).fullmatch, labels))
    numbers = {match[1] for match in matches if match}
    fractions = 2 * sum("." in number or "," in number for number in numbers) > len(numbers)
    fewest = _FEWEST_FRACTIONS if fractions else _FEWEST_WHOLE_NUMBERS
    if len(numbers) < max(fewest, len(labels) / 2) or any(label.count(",") > 1 for label in labels):
        return None
    words = (label for label, match in zip(labels, matches, strict=True) if not match)
    words = (word for word in words if not re.fullmatch(_NO_VALUE, word))
    noted = (match[0] for match in matches if match and match[0] != match[1])
    return NumberLabels(len(numbers), fractions, next(words, None) or next(noted, None))


def word_kind(labels: Sequence[str], rows: int) -> Kind:
    """The kind of a column of words that no file declares, from its distinct labels."""
    one_each = rows >= FEWEST_ROWS_FOR_DISTINCT and nearly_all(len(labels), rows)
    if len(labels) > MOST_LABELS or one_each or are_dates(labels):
        return "text"
    return "text" if 2 * len(labels) > rows and is_free_text(labels) else "nominal"


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?=#)", " ", name)
    return re.findall(r"[^\W\d_]+°?|#", spaced.casefold())


def says_date(name: str) -> bool:
    words = _words(name)
    dated = not set(words).isdisjoint(_DATE_WORDS + _DATED_EVENTS)
    return dated or (len(words) > 1 and words[-1] == "at")


def says_time_of_day(name: str) -> bool:
    return says_date(name) or not set(_words(name)).isdisjoint(_CLOCK_WORDS)


def says_duration(name: str) -> bool:
    named = says_hours(name) or not set(_words(name)).isdisjoint(_DURATION_WORDS)
    return named and not says_time_of_day(name)


def says_hours(name: str) -> bool:
    """Whether 7:30 under this name is hours and minutes."""
    return not set(_words(name)).isdisjoint(("hours", "hrs", "hh", "sleep", "stunden", "heures"))


def says_id(name: str) -> bool:
    """Whether a name says outright that its column identifies something: `OrderID`, `userid`."""
    words = _words(name)
    if not words:
        return False
    last = words[-1]
    joined = last.endswith("id") and (last[:-2] in _OWNERS or not last.endswith(_NOT_IDS))
    numbered = last in _NUMBERING_WORDS and "".join(words[:-1]) in _NUMBERED
    return last in _ID_WORDS or words[0] == "id" or (joined and len(last) > 4) or numbered


def contact_details(name: str) -> str | None:
    """Which contact details a name says that its column holds, if any: `Billing ZIP code`."""
    words = [word.removesuffix("nummer") for word in _words(name)]
    endings = {"".join(words[-1:]), "".join(words[-2:])}
    if len(words) > 1 and words[-1] in _NUMBERING_WORDS:
        endings.add(words[-2])
    return next((what for what, known in _CONTACT_ENDINGS.items() if endings & {*known}), None)


def says_outcome(name: str) -> bool:
    """Whether a name is that of something to predict: `Churn`, `is_fraud`, `loan_status`."""
    return bool(_OUTCOME.fullmatch(" ".join(_words(name)[-8:])))


def says_prose(name: str) -> bool:
    return any(word.removesuffix("s") in _PROSE_WORDS for word in _words(name)[-1:])


def suggests_id(name: str) -> bool:
    """Whether a name, or the lack of one, would suit a column that numbers the rows."""
    # The names of a wide table often differ only in their last digits, which do not matter here.
    return _suggests_id(name.rstrip("0123456789"))


@lru_cache(256)
def _suggests_id(name: str) -> bool:
    words = _words(name)
    return bool(words) and (
        says_id(name)
        or words[0] == "unnamed"
        or words[-1] in _NUMBERING_WORDS
        or words[-1].endswith(("nummer", "number"))
        or "".join(words) in _NUMBERING_NAMES
        or name == "__index_level_0__"
    )
