"""What extraction gives for one document: its values, each with its citation."""

import dataclasses
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from mineru_spark.extraction.schema import Schema

# A value is kept as text until it reaches its column: a number with all its printed digits, a date in ISO 8601, a
# boolean as "true" or "false". A field's whole value is such a text, None, or a list of texts or of dicts of them.
Values = dict[str, Any]


class ValueSource(StrEnum):
    """Where a value comes from. An earlier one wins over a later one."""

    CORRECTION = auto()
    EMBEDDED = auto()
    EXAMPLES = auto()
    SCHEMA = auto()
    MODEL = auto()


@dataclass
class Alternative:
    """Another value that a field may have, and its place."""

    value: str
    text: str
    page_index: int | None
    bbox: list[float] | None
    confidence: float


@dataclass
class Citation:
    """A row of the citations: one value, or the lack of one, with its place and how far it can be trusted."""

    # "total", "parties[1]" or "lines[2].amount". A list with no items has one row under its own name.
    field: str
    value: str | None = None
    # The value as it is printed.
    text: str | None = None
    page_index: int | None = None
    bbox: list[float] | None = None
    source: ValueSource = ValueSource.SCHEMA
    # The chance that the value is right, or that there is indeed none.
    confidence: float = 0.0
    needs_review: bool = False
    reason: str | None = None
    alternatives: list[Alternative] = dataclasses.field(default_factory=list)

    def flag(self, reason: str) -> None:
        """Sends the value to review. `reason` is a sentence, and is added to those that it has."""
        self.needs_review = True
        if reason not in (self.reason or ""):
            self.reason = f"{self.reason} {reason}" if self.reason else reason


# The citations of one document, by the name of their field in the schema.
Citations = dict[str, list[Citation]]


def split_path(path: str) -> tuple[str, int | None, str]:
    """The parts of a citation's `field`: "lines[2].amount" gives "lines", 2 and "amount"."""
    name, _, rest = path.partition("[")
    index, _, item = rest.partition("]")
    return name, int(index) if index.isdecimal() else None, item.removeprefix(".")


def values_of(schema: Schema, by_path: dict[str, str | None]) -> Values:
    """Each field's whole value, from the values of a document's citations by their `field`."""
    values: Values = {each.name: {} if each.is_list else by_path.get(each.name) for each in schema}
    for path, value in by_path.items():
        name, index, item = split_path(path)
        if index is not None and isinstance(values.get(name), dict):
            values[name][index] = values[name].get(index, {}) | {item: value} if item else value
    return {name: [got[at] for at in sorted(got)] if isinstance(got, dict) else got for name, got in values.items()}


def paths_of(name: str, value: Any) -> dict[str, str | None]:
    """The reverse of `values_of`, for one field."""
    if not isinstance(value, list) or not value:
        return {name: value or None}
    paths: dict[str, str | None] = {}
    for at, item in enumerate(value):
        parts = {f".{key}": each for key, each in item.items()} if isinstance(item, dict) else {"": item}
        paths |= {f"{name}[{at}]{key}": each for key, each in parts.items()}
    return paths
