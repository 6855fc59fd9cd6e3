"""A person's decisions about a document's values, and what they do to its citations."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from mineru_spark.extraction.citing import cite_known
from mineru_spark.extraction.records import Alternative, Citations, Values, ValueSource, paths_of, split_path
from mineru_spark.extraction.schema import Schema, SchemaField
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.typed import typed_whole


@dataclass
class Place:
    """Where a reviewer pointed, and what is printed there."""

    text: str
    page_index: int
    bbox: list[float] | None = None


@dataclass
class Correction:
    """The right values of some fields of a file. It is about the file's content, so it outlives a change of name."""

    content_sha256: str
    # When it was made, in nanoseconds since 1970. For each field the latest counts.
    made_at: int
    # A list is always given whole, since its items' positions may change when it is read again.
    values: Values
    # By a citation's `field`.
    places: dict[str, Place] = field(default_factory=dict)
    # The parts of a list that were in doubt, and only came along with the part that was corrected.
    unchecked: list[str] = field(default_factory=list)


def latest(corrections: Iterable[Correction], schema: Schema) -> dict[str, tuple[Any, Correction]]:
    """For each field that was corrected, its latest value and the correction that gave it.

    A value that the field's type no longer allows, since the schema has changed, is given as its ValueError.
    """
    fields, found = {each.name: each for each in schema}, {}
    for correction in sorted(corrections, key=lambda each: each.made_at):
        for name in correction.values.keys() & fields.keys():
            found[name] = _retyped(correction.values[name], fields[name]), correction
    return found


def as_example(corrections: Iterable[Correction], schema: Schema) -> Values:
    """The values that one file's corrections teach."""
    return {
        name: value
        for name, (value, correction) in latest(corrections, schema).items()
        if not isinstance(value, ValueError) and not paths_of(name, value).keys() & set(correction.unchecked)
    }


def still_valid(values: Values, schema: Schema) -> Values:
    """Those of an example's stored values that today's schema has a field for, and allows."""
    retyped = {each.name: _retyped(values[each.name], each) for each in schema if each.name in values}
    return {name: value for name, value in retyped.items() if not isinstance(value, ValueError)}


def with_parts_changed(current: Values, given: Values) -> Values:
    """The whole values of the fields that `given` names, also where it names only a part such as "lines[2].amount".

    The position after a list's last adds an item, and an item with no value left is dropped. Raises ValueError for a
    position beyond that.
    """
    changed: Values = {}
    for path in sorted(given, key=lambda path: -1 if (index := split_path(path)[1]) is None else index):
        name, index, item = split_path(path)
        if index is None:
            changed[name] = given[path]
            continue
        items = changed.setdefault(name, list(current[name]))
        if index > len(items):
            raise ValueError(f"{path} cannot be corrected, as the list has {len(items)} items. Positions start at 0.")
        items += [{}] * (index == len(items))
        items[index] = items[index] | {item: given[path]} if item else given[path]
    for name in (name for name, value in changed.items() if isinstance(value, list)):
        changed[name] = [each for each in changed[name] if (any(each.values()) if isinstance(each, dict) else each)]
    return changed


def apply_corrections(
    citations: Citations, schema: Schema, pools: Pools, corrections: Collection[Correction], content_sha256: str
) -> None:
    """Puts the corrected values in. Where only an earlier content of the file was corrected, it asks for review."""
    own = latest((each for each in corrections if each.content_sha256 == content_sha256), schema)
    earlier = latest(corrections, schema)
    for wanted in (each for each in schema if each.name in earlier):
        value, correction = (own if wanted.name in own else earlier)[wanted.name]
        if isinstance(value, ValueError):
            for citation in citations[wanted.name]:
                citation.flag(f"It was corrected to {correction.values[wanted.name]!r:.80}, which {value}.")
        elif wanted.name in own:
            citations[wanted.name] = cite_known(wanted, value, pools, ValueSource.CORRECTION)
            for citation in citations[wanted.name]:
                if place := correction.places.get(citation.field):
                    citation.text, citation.page_index, citation.bbox = place.text, place.page_index, place.bbox
                if citation.field in correction.unchecked:
                    citation.confidence = 0.5
                    citation.flag("Another part of the list was corrected, but this one was not checked.")
        else:
            before = paths_of(wanted.name, value)
            for citation in citations[wanted.name]:
                citation.flag("The file has changed since this was corrected.")
                if (old := before.get(citation.field)) not in (None, citation.value):
                    citation.alternatives.insert(0, Alternative(old, old, None, None, 0.0))


def _retyped(value: Any, wanted: SchemaField) -> Any:
    try:
        return typed_whole(value, wanted)
    except ValueError as error:
        return error
