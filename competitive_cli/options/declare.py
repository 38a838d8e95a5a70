"""How an option is declared, checked and listed."""

from __future__ import annotations

import inspect
import math
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import FrozenInstanceError, dataclass, field, fields, replace
from functools import cache
from typing import Any, NamedTuple, TypeVar

from competitive_cli.support.errors import InputError, NoEffectError, suggestion


class Values(NamedTuple):
    """What an option accepts: some words, a range of numbers, free text, or yes and no."""

    type: type | None = None
    words: tuple[str, ...] = ()
    low: float = -math.inf
    high: float = math.inf
    low_allowed: bool = True
    spans: bool = False  # whether LOW..HIGH is a value too
    # For COLUMNS=VALUE: what checks the value and gives its one spelling, and what it accepts.
    setting: tuple[Callable[[str], str], str] | None = None
    subject: str = "columns"  # what stands before the equals sign

    def parse(self, value: Any) -> Any:
        """`value`, typed on a command line or passed from Python, in its own type."""
        if isinstance(value, str) and value.lower() in self.words:
            return value.lower()
        if self.setting:
            columns, _, text = str(value).rpartition("=")
            if not columns:
                raise ValueError
            return f"{columns}={self.setting[0](text.strip())}"
        if self.spans and isinstance(value, str) and (span := span_of(value)):
            if span.start < 2 or span[-1] > self.high:
                raise ValueError
            return f"{span.start}..{span[-1]}"
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        value = value.item() if hasattr(value, "item") else value
        if self.type is None or not isinstance(value, str | numbers.Real):
            raise ValueError
        # Python counts True as a number.
        if isinstance(value, bool) != (self.type is bool):
            raise ValueError
        if self.type in (bool, str):
            return self.type(value)
        number = self.type(value)
        if not isinstance(value, str) and number != value:
            raise ValueError
        above_low = number >= self.low if self.low_allowed else number > self.low
        if not (above_low and number <= self.high and math.isfinite(number)):
            raise ValueError
        return number

    def describe(self) -> str:
        if self.setting:
            form = " or ".join([*self.words, f"{self.subject.upper()}=VALUE"])
            return f"{form}, where VALUE is {self.setting[1]}"
        forms = [*self.words, *["a range such as 3..8"] * self.spans]
        if self.type in (int, float):
            form = "a whole number" if self.type is int else "a number"
            form += f" from {self.low:,}" if self.low_allowed else f" above {self.low:,}"
            if self.high < math.inf:
                form += f" to {self.high:,}" if self.low_allowed else f", at most {self.high:,}"
            forms.insert(0, form)
        elif self.type is not None:
            forms.insert(0, "true or false" if self.type is bool else "text")
        return " or ".join(filter(None, [", ".join(forms[:-1]), forms[-1]]))


def span_of(text: str) -> range | None:
    """The whole numbers of `LOW..HIGH`, if `text` is that."""
    low, _, high = text.strip().partition("..")
    return range(int(low), int(high) + 1) if low.isdecimal() and high.isdecimal() else None


TEXT = Values(str)
SWITCH = Values(bool)
POSITIVE = Values(float, low=0, low_allowed=False)
RATE = Values(float, low=0, high=1, low_allowed=False)


def one_of(*words: str) -> Values:
    return Values(words=words)


def whole(low: int = 1, high: float = 10**9, *words: str) -> Values:
    return Values(int, words, low, high)


class Option(NamedTuple):
    """One option. `declared` fills in its name, which is also the default key and keyword."""

    values: Values
    help: str
    default: Any
    default_text: str = ""  # what happens when the default is None
    metavar: str = ""
    name: str = ""  # the dataclass field
    key: str = ""  # in JSON, and as the flag with dashes for underscores
    keyword: str = ""  # in the Python classes

    @property
    def repeats(self) -> bool:
        return self.default == ()

    @property
    def flag(self) -> str:
        return flag(self.key)

    def parse(self, value: Any) -> Any:
        if not self.repeats:
            return self._parse_one(value)
        if self.values.setting and hasattr(value, "items"):
            value = [
                f"{columns}={'none' if each is None else each}"
                for key, each in value.items()
                for columns in (key if isinstance(key, tuple) else [key])
            ]
        many = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(self._parse_one, value if many else [value]))

    def _parse_one(self, value: Any) -> Any:
        try:
            return self.values.parse(value)
        except (ValueError, OverflowError):
            message = f"{self.flag} must be {self.values.describe()}, not {value!r}"
            raise InputError(message) from None


def flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def option(values: Values, help: str, *, default: Any = None, **details: str) -> Any:
    """A dataclass field that is an `Option`. One whose default is `()` may be repeated."""
    return field(default=default, metadata={"option": Option(values, help, default, **details)})


_Self = TypeVar("_Self", bound="Options")
_Result = TypeVar("_Result")


@dataclass(init=False, eq=False, repr=False)
class Options:
    """Frozen, and made by keyword. `dataclass` would write both, at a cost to every start."""

    # What the user set, by key: `check` replays it, and training distinguishes it from defaults.
    given: Mapping[str, Any] = field(default_factory=dict)

    def __init__(self, **values: Any) -> None:
        vars(self).update({"given": {}} | values)

    def __setattr__(self, name: str, value: Any) -> None:
        raise FrozenInstanceError(name)

    @classmethod
    def of(cls: type[_Self], given: Mapping[str, Any]) -> _Self:
        """Checked options from the values that a user set, by key. None means not set."""
        options = cls.unchecked(given)
        options.check()
        return options

    @classmethod
    def unchecked(cls: type[_Self], given: Mapping[str, Any]) -> _Self:
        """Options whose values are each valid, though they may not go together."""
        known = declared(cls)
        for key in given:
            if key not in known:
                raise InputError(f"there is no option {key!r}{suggestion(key, known)}")
        parsed = {
            key: option.parse(given[key])
            for key, option in known.items()
            if given.get(key) is not None
        }
        return cls(given=parsed, **{known[key].name: value for key, value in parsed.items()})

    def check(self) -> None:
        """Refuse options that do not apply together."""

    def as_dict(self) -> dict[str, Any]:
        return {key: getattr(self, option.name) for key, option in declared(type(self)).items()}

    def resolved_by(self: _Self, parameters: NamedTuple) -> _Self:
        """The options to record: each takes the value of the parameter of its name.

        An empty text stands for a parameter that does not apply.
        """
        known = declared(type(self))
        values = parameters._asdict().items()
        return replace(
            self, **{name: value for name, value in values if name in known and value != ""}
        )

    def refuse(self, keys: Iterable[str], reason: str) -> None:
        """Refuse the first of `keys` that the user set; `reason` follows its flag."""
        for key in keys:
            if key in self.given:
                raise NoEffectError(key, f"{flag(key)} {reason}")


def without_unused_options(
    attempt: Callable[[Mapping[str, Any]], _Result],
    given: Mapping[str, Any],
    resolved: Mapping[str, Any],
) -> _Result:
    """Call `attempt` with a saved file's options, less those now refused as having no effect.

    A value that was capped in silence is first tried at its cap, which `resolved` recorded.
    """
    given = dict(given)
    while True:
        try:
            return attempt(given)
        except NoEffectError as error:
            if error.key not in given:
                raise
            if resolved.get(error.key) not in (None, given.pop(error.key)):
                given[error.key] = resolved[error.key]


def _declared(options: type) -> dict[str, Option]:
    """A class's options by key, those that it inherits last."""
    members = {member.name: member for member in fields(options) if member.metadata}
    found: dict[str, Option] = {}
    for ancestor in options.__mro__:
        for name in filter(members.__contains__, inspect.get_annotations(ancestor)):
            option = members[name].metadata["option"]
            key, keyword = option.key or name, option.keyword or name
            found.setdefault(key, option._replace(name=name, key=key, keyword=keyword))
    return found


# With a plain `@cache`, mypy would refuse a class as unhashable.
declared: Callable[[type], dict[str, Option]] = cache(_declared)
