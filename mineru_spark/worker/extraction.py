"""What a task does to extract a record: from a document's stored rows, or from a file that it has just parsed."""

import json
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from pydantic import TypeAdapter

from mineru_spark.extraction.asking.answers import may_be_asked
from mineru_spark.extraction.asking.questions import Question, question_about, question_hashes
from mineru_spark.extraction.extractor import Extractor, Known
from mineru_spark.extraction.page_text import StoredDocument
from mineru_spark.extraction.records import Citation, split_path
from mineru_spark.extraction.schema import SchemaField, load_schema
from mineru_spark.worker.job import Job
from mineru_spark.worker.parser import Parser

_adapter = cache(TypeAdapter)


@dataclass
class Extracted:
    """One document's record as JSON, with every value as text, and its citations."""

    record: str
    citations: list[Citation]
    # The Question, as JSON, for the doubtful values that the language model has not answered yet.
    question: str | None = None


def extracted(
    extractor: Extractor,
    document_json: str,
    content_sha256: str,
    known_lines: str,
    answers_json: str = "",
    model: str | None = None,
) -> Extracted:
    """`known_lines` has a Known as JSON for each content that the document has or had, and that people spoke of.

    `answers_json` lists the stored pairs of a question's hash and its answer. Only those of the `model` count.
    """
    known = Known(content_sha256)
    for each in map(_adapter(Known).validate_json, filter(None, known_lines.split("\n"))):
        known.corrections += each.corrections
        known.example = each.example if each.content_sha256 == content_sha256 else known.example
    document = _adapter(StoredDocument).validate_json(document_json)
    askable = [each for each in extractor.schema if each.name not in known.example]
    if model and answers_json:
        stored, hashes = dict(json.loads(answers_json)), question_hashes(model, askable, document)
        known.answers = {name: json.loads(stored[key]) for name, key in hashes.items() if key in stored}
    citations = extractor.extract(document, known)
    result = Extracted(json.dumps(extractor.record_of(citations)), citations)
    unanswered = [each for each in askable if each.name not in known.answers]
    if model and (question := question_about(model, _doubts(unanswered, citations), document)):
        result.question = _adapter(Question).dump_json(question).decode()
    return result


def _doubts(fields: list[SchemaField], citations: list[Citation]) -> dict[SchemaField, list[Citation]]:
    """Those of the fields that a language model is asked for, each with its citations."""
    own = {field: [each for each in citations if split_path(each.field)[0] == field.name] for field in fields}
    return {field: its for field, its in own.items() if may_be_asked(its) and any(each.needs_review for each in its)}


async def file_record(parser: Parser, job: Job, content: bytes | None, password: str | None, schema: str) -> list[str]:
    """The result of the SQL function `mineru_extract`, in a list that is empty for a null content."""
    if content is None:
        return []
    extractor = _extractor_for(schema)
    parsed, xml = await parser.document_and_xml(job, content, password)
    document = StoredDocument(parsed.pages, parsed.blocks, parsed.cells, parsed.fields, xml, parsed.error)
    citations = extractor.extract(document)
    more = {"needs_review": any(each.needs_review for each in citations), "citations": citations, "error": parsed.error}
    record = _as_json(extractor.record_of(citations), SchemaField("", "object", items=extractor.schema))
    return [f'{{"record":{record},{_adapter(dict).dump_json(more).decode()[1:]}']


@lru_cache(maxsize=16)
def _extractor_for(schema: str) -> Extractor:
    return Extractor(load_schema(schema, reads_files=False))


def _as_json(value: Any, field: SchemaField, prefix: str = "") -> str:
    """A value as JSON, in which a number keeps all its digits."""
    if isinstance(value, list):
        return f"[{','.join(_as_json(each, field) for each in value)}]"
    if isinstance(value, dict):
        named = {each.name: each for each in field.items}
        texts = (
            _as_json(each, named[prefix + key]) if prefix + key in named else _as_json(each, field, f"{prefix}{key}.")
            for key, each in value.items()
        )
        return "{" + ",".join(f"{json.dumps(key)}:{text}" for key, text in zip(value, texts, strict=True)) + "}"
    if value is None or field.type in ("string", "date"):
        return json.dumps(value)
    return (
        value
        if field.type == "boolean"
        else f"{Decimal(value).normalize() if field.type == 'integer' else Decimal(value):f}"
    )
