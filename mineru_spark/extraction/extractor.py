"""Extracts one document's values: from the pages, and then from each source that overrules them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from mineru_spark.extraction.asking.answers import apply_answers
from mineru_spark.extraction.checks import check_values
from mineru_spark.extraction.citing import cite_best, cite_known
from mineru_spark.extraction.corrections import Correction, apply_corrections
from mineru_spark.extraction.e_invoices.embedded import take_embedded
from mineru_spark.extraction.e_invoices.reading import e_invoice_in
from mineru_spark.extraction.items.fields import TaughtColumns
from mineru_spark.extraction.items.reading import cite_items
from mineru_spark.extraction.learned import Learned
from mineru_spark.extraction.page_text import DocumentText, StoredDocument
from mineru_spark.extraction.records import Citation, Citations, Values, ValueSource, split_path, values_of
from mineru_spark.extraction.schema import Schema
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.single_values.ranking import Ranker
from mineru_spark.extraction.typed import fits, is_same

# A value that is less sure than this needs review, unless the user sets another level.
MIN_CONFIDENCE = 0.9


@dataclass
class Known:
    """What people have said about one document."""

    content_sha256: str = ""
    # Its values, if it is an example.
    example: Values = field(default_factory=dict)
    # Those of its content, and of the contents that it had before.
    corrections: list[Correction] = field(default_factory=list)
    # What a language model quoted, by the field's name.
    answers: dict[str, Any] = field(default_factory=dict)


@dataclass
class Extractor:
    """A schema with what was learned about it."""

    schema: Schema
    learned: Learned = field(default_factory=Learned)
    min_confidence: float = MIN_CONFIDENCE

    def extract(self, document: StoredDocument, known: Known | None = None) -> list[Citation]:
        """The citations of all values, in the order of the schema."""
        pools, known = Pools(DocumentText(document)), known or Known()
        citations = self._from_pages(pools)
        if invoice := e_invoice_in(document.all_xml):
            take_embedded(citations, self.schema, pools, invoice, self.learned.terms)
        self._take_example(citations, pools, known.example)
        apply_corrections(citations, self.schema, pools, known.corrections, known.content_sha256)
        check_values(citations, self.schema, pools, invoice)
        apply_answers(citations, self.schema, pools, known.answers, self.min_confidence)
        self._flag_doubts(citations, pools)
        _drop_what_does_not_fit(citations, self.schema)
        return [each for of_field in citations.values() for each in of_field]

    def record_of(self, citations: list[Citation]) -> dict[str, Any]:
        """The values as the schema nests them, still as text."""
        record: dict[str, Any] = {}
        for name, value in values_of(self.schema, {each.field: each.value for each in citations}).items():
            *objects, last = name.split(".")
            within = record
            for each in objects:
                within = within.setdefault(each, {})
            within[last] = value
        return record

    def _from_pages(self, pools: Pools) -> Citations:
        rankers, columns = self.learned.rankers, self.learned.columns
        return {
            each.name: cite_items(each, pools, columns.get(each.name, TaughtColumns()))
            if each.items
            else cite_best(each, pools, rankers.get(each.name, Ranker()))
            for each in self.schema
        }

    def _take_example(self, citations: Citations, pools: Pools, example: Values) -> None:
        """Gives an example's document its own values, where it prints them."""
        for wanted in (each for each in self.schema if each.name in example):
            own = citations[wanted.name]
            is_found = is_same(
                values_of((wanted,), {it.field: it.value for it in own})[wanted.name], example[wanted.name], wanted
            )
            if is_found and any(each.source == ValueSource.EMBEDDED for each in own):
                continue
            given = cite_known(wanted, example[wanted.name], pools, ValueSource.EXAMPLES)
            is_whole = all(
                item.keys() >= {each.name for each in wanted.items} for item in _objects(example[wanted.name])
            )
            if wanted.items and is_found and is_whole:  # its rows are better places than a search gives
                citations[wanted.name] = [
                    replace(it, source=ValueSource.EXAMPLES, confidence=1.0, needs_review=False, reason=None)
                    for it in own
                ]
            elif not all(each.text or not each.value for each in given):
                for citation in citations[wanted.name]:
                    citation.flag("Its example has a value that the pages do not show.")
            elif is_whole:
                citations[wanted.name] = given

    def _flag_doubts(self, citations: Citations, pools: Pools) -> None:
        error = pools.text.document.error
        for wanted in self.schema:
            for citation in (each for each in citations[wanted.name] if each.source != ValueSource.CORRECTION):
                is_absent = citation.field == wanted.name and citation.value is None
                if is_absent and error and pools.text.is_partly_unread and citation.confidence < 1:
                    citation.confidence = min(citation.confidence, 0.5) if pools.text.lines else 0.0
                    citation.flag(f"No value was found, but the document has the error {error.code}.")
                elif is_absent and wanted.is_required:
                    citation.flag("No value was found, though the schema requires one.")
                elif citation.confidence < self.min_confidence and not citation.needs_review:
                    citation.flag("There may be a value." if citation.value is None else "Its confidence is low.")


def _drop_what_does_not_fit(citations: Citations, schema: Schema) -> None:
    """Makes null of each value that its column would round or refuse, and sends it to review."""
    for wanted in schema:
        for citation in citations[wanted.name]:
            own = next((each for each in wanted.items if each.name == split_path(citation.field)[2]), wanted)
            if citation.value is not None and not fits(citation.value, own):
                citation.flag(f"The value {citation.value} does not fit the field's type.")
                citation.value, citation.confidence = None, 0.0


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    return (each for each in value if isinstance(each, dict)) if isinstance(value, list) else iter(())
