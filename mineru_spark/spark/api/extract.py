"""`extract`: one record for each parsed document, by a schema, with a citation for every value."""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Unpack
from warnings import warn

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.core.keywords import ModelKeywords
from mineru_spark.extraction.extractor import MIN_CONFIDENCE
from mineru_spark.extraction.given_rows import given_rows
from mineru_spark.extraction.records import Values
from mineru_spark.extraction.schema import Schema, load_schema
from mineru_spark.spark.job.asking import Asking, Usage
from mineru_spark.spark.job.extraction import ExtractionRun, Settings, Trained
from mineru_spark.spark.job.given_values import Given, documents_named, rows_of
from mineru_spark.spark.job.record_types import record_type
from mineru_spark.spark.job.stored_documents import with_records
from mineru_spark.spark.schemas import adapter
from mineru_spark.spark.storage.extractions import checked_name
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.udfs import plain_errors
from mineru_spark.worker.language_model import model_hash, model_job, model_options

# The printed summary names only so many of the examples' faults.
_FAULTS_SHOWN = 10


@dataclass
class ExtractSummary(Usage):
    """What a run of `extract` did, and what to expect of its values."""

    name: str
    documents: int = 0
    documents_written: int = 0
    documents_to_review: int = 0
    # The documents that were learned from: the examples, and those with corrections.
    examples: int = 0
    # For each field, the share of the examples that were got right when they were left out of the learning.
    accuracy: dict[str, float] = field(default_factory=dict)
    # The `document`, `field` and `value` of each example's value that its pages do not show.
    values_not_found: list[dict[str, str]] = field(default_factory=list)
    examples_without_document: list[str] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2)

    def __str__(self) -> str:
        lines = [
            f"{self.name} has {self.documents} records, of which {self.documents_written} were extracted now. "
            f"{self.documents_to_review} need review."
        ]
        if self.requests:
            tokens = f"{self.prompt_tokens} prompt tokens and {self.completion_tokens} completion tokens"
            lines.append(f"The language model got {self.requests} requests, which took {tokens}.")
        if self.requests_failed:
            lines.append(f"{self.requests_failed} failed, and the next run tries them again. {self.request_failure}")
        if self.accuracy:
            lines.append(f"Cross-validated accuracy on {self.examples} examples:")
            lines += [
                f"  {name:<{max(map(len, self.accuracy))}}  {share:4.0%}" for name, share in self.accuracy.items()
            ]
        absent = [f"  {each['document']}: {each['field']} {each['value']!r}" for each in self.values_not_found]
        for what, faults in (
            ("values of the examples are not on their pages", absent),
            ("examples name no document of the output", [f"  {each}" for each in self.examples_without_document]),
        ):
            if faults:
                lines += [f"{len(faults)} {what}:", *faults[:_FAULTS_SHOWN], *["  ..."] * (len(faults) > _FAULTS_SHOWN)]
        return "\n".join(lines)


@dataclass
class Extracted:
    """The result of `extract`: its summary, and its two tables."""

    output: Output
    summary: ExtractSummary

    @property
    def records(self) -> DataFrame:
        return self.output.records(self.summary.name)

    @property
    def citations(self) -> DataFrame:
        return self.output.citations(self.summary.name)

    def __repr__(self) -> str:
        return str(self.summary)


def extract(
    run: Output,
    schema: Any,
    *,
    name: str | None = None,
    examples: Given | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    where: str | None = None,
    **options: Unpack[ModelKeywords],
) -> Extracted:
    """Write the tables NAME and NAME_citations from an output's stored pages. A rerun does only what has changed.

    Args:
        run: The result of `parse` or `open_output`.
        schema: A JSON Schema (a dict, its text or its file), a Pydantic model, a Spark schema, a DDL string,
            "invoice" or "receipt".
        name: The table's name. Default: that of the schema's file or of the shipped schema, and otherwise "records".
        examples: The right values of some documents, with the schema's columns and `doc_id` or `file`. It is a
            DataFrame, a CSV or JSON Lines file, or a list of dicts. If it is left out, the last run's are kept.
        min_confidence: A value that is less sure than this needs review.
        where: A SQL condition on `documents`. Only the documents that meet it get a record.
        **options: A language model to ask for the values in doubt: `model`, `server_url`, and the options of `parse`
            for its engine or server. Without either of those two, no model's answers are used.

    Returns:
        An object with `records`, `citations` and `summary`.

    Raises:
        UsageError: The schema cannot be served, or an example or an option is wrong.
        EngineError: The language model cannot be loaded or reached. Its stored answers are kept.
        OutputBusyError: Another run is writing there.
    """
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"min_confidence is a chance from 0 to 1, not {min_confidence}.")
    settings, model = Settings(load_schema(schema), min_confidence, where), model_options(options)
    summary = ExtractSummary(checked_name(name or _default_name(schema)))
    extraction = run.tables.extraction(summary.name)
    columns = {each.name: each.dataType.simpleString() for each in record_type(settings.schema)}
    inner = (part for top in settings.schema for each in (top, *top.items) for part in each.name.split("."))
    extraction.records.check_columns(dict.fromkeys(inner, "string") | columns)
    if not run.table("documents").exists():
        raise UsageError(f"{run.name} has no documents yet. Run parse first.")
    job = model_job(model) if model else None
    settings.model = model_hash(job.options) if job else None
    with run.writing(), plain_errors():
        run.bring_up_to_date()
        _check_condition(run, where)
        given = None if examples is None else _examples_by_content(run, examples, settings.schema, summary)
        extraction.register()
        extraction.write("settings", adapter(Settings).dump_python(settings, mode="json"))
        if given is not None:
            extraction.write("examples", given)
        work = ExtractionRun(run, extraction, settings)
        trained = work.trained()
        summary.documents_written = work.extract(trained, Asking(run, extraction, job, summary) if job else None)
    if summary.requests_failed:
        warn(f"{summary.requests_failed} requests failed. {summary.request_failure}", RuntimeWarning, stacklevel=2)
    _sum_up(run, trained, summary)
    return Extracted(run, summary)


def _default_name(schema: Any) -> str:
    is_named = isinstance(schema, os.PathLike) or (isinstance(schema, str) and re.fullmatch(r"\w+|.*\.json", schema))
    return re.sub(r"\W", "_", Path(schema).stem.lower()) if is_named else "records"


def _check_condition(run: Output, where: str | None) -> None:
    try:
        _ = where and run.documents.where(where).schema
    except AnalysisException as error:
        raise UsageError(f"`where` is no condition on documents: {str(error).strip().splitlines()[0]}") from None


def _examples_by_content(run: Output, examples: Given, schema: Schema, summary: ExtractSummary) -> dict[str, Values]:
    """The examples by their files' hashes, so that they outlive a change of name."""
    rows = given_rows(rows_of(examples), schema)
    found = documents_named(with_records(run), [row.document for row in rows]) if rows else {}
    summary.examples_without_document = unknown = [row.document for row in rows if row.document not in found]
    if rows and not found:
        raise UsageError(f"No example names a document of {run.name}; the first is {unknown[0]!r}.")
    if unknown:
        warn(f"{len(unknown)} examples name no document, such as {unknown[0]!r}.", RuntimeWarning, stacklevel=3)
    return {found[row.document].content_sha256: row.values for row in rows if row.document in found}


def _sum_up(run: Output, trained: Trained, summary: ExtractSummary) -> None:
    counts = run.records(summary.name).agg(F.count("*"), F.count_if("needs_review")).collect()[0]
    summary.documents, summary.documents_to_review = map(int, counts)
    summary.examples = len(trained.contents)
    summary.accuracy = {name: round(right / count, 3) for name, (count, right) in trained.learned.checked.items()}
    if trained.not_found:
        wanted = run.documents.where(F.col("content_sha256").isin(*{each.content_sha256 for each in trained.not_found}))
        ids = {row[0]: str(row[1]) for row in wanted.select("content_sha256", "doc_id").collect()}
        summary.values_not_found = [
            {"document": ids.get(each.content_sha256, each.content_sha256), "field": each.field, "value": each.value}
            for each in trained.not_found
        ]
