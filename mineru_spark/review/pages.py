"""A document's pages as a reviewer sees them: their pictures, and words that can be chosen as a value."""

import html
import re
import threading
from base64 import b64encode
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import Any

from mineru_spark.assemble.values.dates import DAY_FIRST, parse_date
from mineru_spark.assemble.values.numbers import POINT, parse_number
from mineru_spark.core.errors import UsageError
from mineru_spark.core.labels import FormatReason
from mineru_spark.core.options import Options
from mineru_spark.extraction.corrections import Place
from mineru_spark.extraction.page_text import DocumentText, Line, Part, box_of
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.typed import typed
from mineru_spark.review.store import Store, StoredRecord
from mineru_spark.worker.inner_files import page_picture

_WORD, _WORD_OR_TAG = re.compile(r"\S+"), re.compile(r"<[^<>]*>?|[^<>\s]*>|[^<>\s]+")
# What clings to a number or a date without a space, as in "Total:12.50;".
_LABEL_OR_STOP = re.compile(r"^[^\W\d_]+\.?[:#]\s*|[.,;:]$")
# A picture takes about 200 kB.
_PAGES_KEPT = 6


class Pages:
    """The pages of one document."""

    def __init__(self, record: StoredRecord, store: Store) -> None:
        self._record, self._store, self._drawing = record, store, threading.Lock()
        self._rows = {page.page_index: page for page in record.document.pages}
        self.indexes = sorted(self._rows)
        # Extraction reads no lines of an XML file, but a reviewer does.
        pages = [
            replace(page, route_reason=FormatReason.TEXT_FILE.value) if self._is_xml(index) else page
            for index, page in self._rows.items()
        ]
        self.text = DocumentText(replace(record.document, pages=pages))
        self._words = defaultdict[int, list[Part]](list)
        for line in self.text.lines:
            pattern = _WORD_OR_TAG if self._is_xml(line.page_index) else _WORD
            self._words[line.page_index] += [(line, *found.span()) for found in pattern.finditer(line.text)]
        self._view = lru_cache(_PAGES_KEPT)(self._new_view)

    def view(self, index: int) -> dict[str, Any]:
        """A page's `words` and its `picture`, or else a `note` on why it has none. It is drawn only once."""
        if index not in self._rows:
            raise UsageError(f"The document has no page {index + 1}.")
        with self._drawing:
            return self._view(index)

    def read(self, words: list[tuple[int, int]], wanted: SchemaField) -> tuple[str | None, Place]:
        """The value and the place of some words, each given by its page and its position there.

        Raises UsageError if they are no value of this field.
        """
        if not words or not all(0 <= at < len(self._words.get(page, ())) for page, at in words):
            raise UsageError("Choose some of the page's words first.")
        parts = [self._words[page][at] for page, at in sorted(set(words))]
        page_index = parts[0][0].page_index
        printed = " ".join(line.text[start:end] for line, start, end in parts)
        try:
            value = self._value_of(printed, wanted, self._is_xml(page_index))
        except ValueError as error:
            raise UsageError(f"“{printed[:80]}” {error}.") from None
        return value, Place(printed, page_index, box_of(parts))

    def _value_of(self, printed: str, wanted: SchemaField, is_xml: bool) -> str | None:
        """Reads a text as this document writes its numbers and dates. Raises ValueError as `typed` does."""
        if wanted.type == "string":
            return typed(html.unescape(printed) if is_xml else printed.rstrip(",;"), wanted)
        printed, conventions = _LABEL_OR_STOP.sub("", printed), self.text.conventions
        sign = order = None
        if wanted.type == "date" and (day := parse_date(printed, "date")):
            # Dots are hardly used where the month comes first.
            order = conventions.date_orders.get(day.separator) or (DAY_FIRST if day.separator == "." else None)
        elif wanted.type in ("number", "integer") and (number := parse_number(printed)) and number.is_ambiguous:
            sign = POINT if is_xml else conventions.decimal_sign or conventions.last_resort([number])
            if not sign:
                raise ValueError("may have a decimal sign or a thousands separator; type the number")
        return typed(printed, wanted, sign, order)

    def _is_xml(self, index: int) -> bool:
        return self._rows[index].route_reason == FormatReason.XML

    def _new_view(self, index: int) -> dict[str, Any]:
        words, before = [], None
        for part in self._words.get(index, ()):
            line, start, end = part
            words.append({"text": line.text[start:end], "box": box_of([part]), "gap": _gap(before, line)})
            before = line
        try:
            picture = f"data:image/jpeg;base64,{b64encode(self._jpeg(index)).decode()}"
        except UsageError as error:
            return {"words": words, "picture": None, "note": str(error)}
        return {"words": words, "picture": picture, "note": None}

    def _jpeg(self, index: int) -> bytes:
        """Raises UsageError, which says why, if the page has no picture."""
        path = self._record.path
        if not self._rows[index].has_layout:
            raise UsageError("This kind of file has no picture.")
        if not path or (content := self._store.read_file(path)) is None:
            raise UsageError("The file was not found.")
        options = Options.of({"page_range": str(index + 1)})
        if not (jpeg := page_picture(content, path, None, self._record.content_sha256, options)):
            raise UsageError("The page could not be drawn.")
        return jpeg


def _gap(before: Line | None, line: Line) -> str:
    """What parts a word from the one before it: a "space", the "wide" gap between columns, or a new "row"."""
    if before is line:
        return "space"
    return "wide" if before and before.right is line else "row"
