"""What a reviewer can decide about a document's values, and the correction that each decision becomes."""

import time
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from mineru_spark.core.errors import UsageError
from mineru_spark.extraction.corrections import Correction, Place, apply_corrections
from mineru_spark.extraction.records import Alternative, Citation, Citations, ValueSource, split_path, values_of
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.typed import typed
from mineru_spark.review.pages import Pages
from mineru_spark.review.store import Store, StoredRecord

# A list's items, each with a citation for each of its values. A single value is one row, and an empty list none.
Rows = list[list[Citation]]


@dataclass
class Decision:
    """One step of a reviewer."""

    action: Literal["accept_document", "accept", "alternative", "type", "words", "absent", "remove"]
    # That of the document as the reviewer saw it.
    version: int
    # A citation's `field`, or the name of a whole list.
    path: str = ""
    # Whether the path is in an item that is to be put in at its position.
    is_new: bool = False
    text: str = ""
    alternative: int = 0
    # Each word's page, and its position there.
    words: list[tuple[int, int]] = field(default_factory=list)


class OpenDocument:
    """A document under review, whose citations show every decision so far."""

    def __init__(self, record: StoredRecord, store: Store) -> None:
        self._record, self._store, self._fields = record, store, {each.name: each for each in store.schema}
        self.pages, self._version = Pages(record, store), 0
        self._made_at = max((each.made_at for each in record.corrections), default=0)
        self._history: list[tuple[str, Citations, str]] = []
        self._citations: Citations = {name: [] for name in self._fields}
        for each in deepcopy(record.citations):
            self._citations.get(split_path(each.field)[0], []).append(each)
        for name, own in self._citations.items():
            own += [Citation(name, needs_review=True, reason="It was not extracted.")] * (not own)
        if record.corrections:
            pools = Pools(self.pages.text)
            apply_corrections(self._citations, store.schema, pools, record.corrections, record.content_sha256)

    @property
    def pages_in_doubt(self) -> list[int]:
        """The pages of the values that need review, or else the first page."""
        cited = (each.page_index for own in self._citations.values() for each in own if each.needs_review)
        return [index for index in dict.fromkeys(cited) if index in self.pages.indexes] or self.pages.indexes[:1]

    def view(self) -> dict[str, Any]:
        """What the page shows of the document."""
        fields = []
        for name, own in self._citations.items():
            rows = [[asdict(each) for each in row] for row in _rows_of(self._fields[name], own)]
            fields.append({**asdict(self._fields[name]), "rows": rows, "if_empty": None if rows else asdict(own[0])})
        error = self._record.document.error
        return {
            "doc_id": self._record.doc_id,
            "version": self._version,
            "error": error and error.message,
            "pages": self.pages.indexes,
            "first_page": next(iter(self.pages_in_doubt), None),
            "fields": fields,
        }

    def decide(self, decision: Decision) -> None:
        """Stores a decision. Raises UsageError, and changes nothing, if it does not fit the field."""
        if decision.version != self._version:
            raise UsageError("This document was changed in another window. Load the page again.")
        if decision.action == "accept_document":
            changed = {name: list(map(_accepted, own)) for name, own in self._citations.items()}
        elif wanted := self._fields.get(split_path(decision.path)[0]):
            changed = {wanted.name: self._decided(wanted, decision)}
        else:
            raise UsageError(f"There is no field {decision.path!r}.")
        self._history.append((self._store.save(self._correction(changed)), self._citations, decision.path))
        self._citations, self._version = self._citations | changed, self._version + 1

    def undo(self) -> str:
        """Withdraws the last decision, and returns its path."""
        self._store.withdraw(self._history[-1][0])
        _, self._citations, path = self._history.pop()
        self._version += 1
        return path

    def _decided(self, wanted: SchemaField, decision: Decision) -> list[Citation]:
        """A field's citations after a decision about it, or about a part of it."""
        own, (_, index, item) = self._citations[wanted.name], split_path(decision.path)
        rows, names = _rows_of(wanted, own), [each.name for each in wanted.items] or [""]
        if wanted.is_list and index is None:
            if decision.action == "accept":
                return list(map(_accepted, own))
            if decision.action == "absent":
                return _citations_of(wanted, [])
            index, rows = len(rows), [*rows, _new_row(wanted, own[0].alternatives)]
        elif wanted.is_list and decision.is_new and (index or 0) <= len(rows):
            rows.insert(index or 0, _new_row(wanted, []))
        if (index := index or 0) >= len(rows) or item not in names:
            raise UsageError(f"{decision.path} is no single value of this document.")
        row, column = rows[index], names.index(item)
        row[column] = self._with_value(row[column], (wanted.items or (wanted,))[column], decision)
        if wanted.is_list and (decision.action == "remove" or not any(each.value for each in row)):
            del rows[index]
        return _citations_of(wanted, rows)

    def _with_value(self, old: Citation, wanted: SchemaField, decision: Decision) -> Citation:
        value, place = old.value, _place_of(old)
        if decision.action in ("absent", "remove"):
            value, place = None, None
        elif decision.action == "words":
            value, place = self.pages.read(decision.words, wanted)
        elif decision.action == "type":
            value = _typed(decision.text, wanted)
            place = place if value == old.value else None
        elif decision.action == "alternative":
            if not 0 <= decision.alternative < len(old.alternatives):
                raise UsageError("The value has no such alternative.")
            chosen = old.alternatives[decision.alternative]
            value, place = _typed(chosen.value, wanted), _place_of(chosen)
        new = Citation(old.field, value, **(asdict(place) if place else {}))
        new.alternatives = [each for each in old.alternatives if each.value != value]
        return _accepted(new)

    def _correction(self, changed: Citations) -> Correction:
        citations = [each for own in changed.values() for each in own]
        values = values_of(tuple(map(self._fields.__getitem__, changed)), {it.field: it.value for it in citations})
        places = {each.field: place for each in citations if (place := _place_of(each))}
        # The latest correction counts, also where an earlier one came from a clock that is ahead.
        self._made_at = max(time.time_ns(), self._made_at + 1)
        unchecked = [each.field for each in citations if each.needs_review]
        return Correction(self._record.content_sha256, self._made_at, values, places, unchecked)


def _typed(text: str, wanted: SchemaField) -> str | None:
    try:
        return typed(text, wanted)
    except ValueError as error:
        raise UsageError(f"“{text[:80]}” {error}.") from None


def _place_of(cited: Citation | Alternative) -> Place | None:
    return Place(cited.text, cited.page_index, cited.bbox) if cited.text and cited.page_index is not None else None


def _accepted(citation: Citation) -> Citation:
    accepted = deepcopy(citation)
    accepted.source, accepted.confidence = ValueSource.CORRECTION, 1.0
    accepted.needs_review, accepted.reason = False, None
    return accepted


def _paths_in(wanted: SchemaField, index: int) -> list[str]:
    """The paths of one row's values."""
    item = f"{wanted.name}[{index}]" if wanted.is_list else wanted.name
    return [f"{item}.{each.name}" for each in wanted.items] or [item]


def _new_row(wanted: SchemaField, alternatives: list[Alternative]) -> list[Citation]:
    reason = "The item is new, and this value was not given yet."
    return [
        Citation(path, needs_review=True, reason=reason, alternatives=alternatives) for path in _paths_in(wanted, 0)
    ]


def _rows_of(wanted: SchemaField, citations: list[Citation]) -> Rows:
    """Copies of a field's citations, in rows."""
    by_path = {each.field: each for each in deepcopy(citations)}
    indexes = {index for path in by_path if (index := split_path(path)[1]) is not None} if wanted.is_list else {0}
    return [[by_path.get(path) or Citation(path) for path in _paths_in(wanted, index)] for index in sorted(indexes)]


def _citations_of(wanted: SchemaField, rows: Rows) -> list[Citation]:
    """The reverse of `_rows_of`. The items are numbered anew, and a list with none counts as decided."""
    for index, row in enumerate(rows):
        for citation, path in zip(row, _paths_in(wanted, index), strict=True):
            citation.field = path
    return [each for row in rows for each in row] or [_accepted(Citation(wanted.name))]
