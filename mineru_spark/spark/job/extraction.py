"""One run of an extraction: it learns if its examples have changed, and extracts the documents that need it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.options import digest
from mineru_spark.extraction.corrections import Correction, as_example, still_valid
from mineru_spark.extraction.extractor import MIN_CONFIDENCE, Extractor
from mineru_spark.extraction.learned import EXTRACTOR_VERSION, Learned, NotFound, train
from mineru_spark.extraction.page_text import StoredDocument
from mineru_spark.extraction.records import Values
from mineru_spark.extraction.schema import Schema
from mineru_spark.spark import udfs
from mineru_spark.spark.cluster import frame_of, task_slots, text_column
from mineru_spark.spark.job.asking import Asking, with_answers
from mineru_spark.spark.job.record_types import record_type
from mineru_spark.spark.job.stored_documents import gathered, with_records
from mineru_spark.spark.schemas import adapter, spark_type
from mineru_spark.spark.storage.extractions import RECORD_KEY, Extraction, content_key, contents_ever
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.storage.table import Ids
from mineru_spark.worker.extraction import Extracted, extracted

# A round is committed as a whole, so a killed run repeats at most this many documents.
ROUND_DOCUMENTS = 100_000
# The driver learns, and holds about a megabyte for each page. Corrected documents come first, the latest first.
MAX_EXAMPLES = 500
# Ends the stored key of a document with an open question, which the next run with the model takes up again.
_UNANSWERED = "?"
_KNOWN_TYPE = T.StructType().add("content_sha256", "string").add("known", "string")


@dataclass
class Settings:
    """What an extraction was last run with."""

    schema: Schema
    min_confidence: float = MIN_CONFIDENCE
    where: str | None = None
    # The hash of the language model whose stored answers count.
    model: str | None = None


@dataclass
class Trained:
    """What was learned, and from what."""

    # A hash of the schema and the examples.
    key: str
    contents: list[str] = field(default_factory=list)
    learned: Learned = field(default_factory=Learned)
    not_found: list[NotFound] = field(default_factory=list)


class ExtractionRun:
    """Brings an extraction's tables up to date. The output must be held."""

    def __init__(self, output: Output, extraction: Extraction, settings: Settings) -> None:
        self._output, self._extraction, self._settings = output, extraction, settings
        stored: dict[str, Values] = extraction.read("examples") or {}
        self._examples = {sha256: still_valid(values, settings.schema) for sha256, values in stored.items()}
        self._corrections = defaultdict[str, list[Correction]](list)
        for each in adapter(list[Correction]).validate_python(extraction.corrections()):
            self._corrections[each.content_sha256].append(each)

    @cached_property
    def documents(self) -> DataFrame:
        """The rows of `documents` that get a record."""
        documents = with_records(self._output)
        return documents.where(self._settings.where) if self._settings.where else documents

    def trained(self, *, keeps_stored: bool = False) -> Trained:
        """Learns, unless what is stored was learned from the same examples, or `keeps_stored` says that it will do."""
        stored = adapter(Trained | None).validate_python(self._extraction.read("learned"))
        examples = self._all_examples()
        key = digest(EXTRACTOR_VERSION, repr(self._settings.schema), json.dumps(examples, sort_keys=True))
        if stored and (keeps_stored or stored.key == key):
            return stored
        trained = Trained(key, sorted(examples))
        trained.learned, trained.not_found = train(self._settings.schema, self._with_documents(examples))
        self._extraction.write("learned", adapter(Trained).dump_python(trained, mode="json"))
        return trained

    def extract(self, trained: Trained, asking: Asking | None = None) -> int:
        """Extracts the documents whose rows are missing or out of date, and says how many they were.

        Without `asking` no model is called, and only its stored answers are used.
        """
        self._prepare_tables()
        extractor = Extractor(self._settings.schema, trained.learned, self._settings.min_confidence)
        written, is_last, last = 0, False, None
        while not is_last:
            with ExitStack() as staged:
                rest = self._outstanding(trained, will_ask=asking is not None)
                # A document whose request failed is still outstanding, but not for this run.
                rest = rest if last is None else rest.where(F.col("doc_id") > last)
                wanted = self._staged(rest.orderBy("doc_id").limit(ROUND_DOCUMENTS), staged)
                count, first, last = wanted.agg(F.count("*"), F.min("doc_id"), F.max("doc_id")).collect()[0]
                if count:
                    ids = Ids(wanted.select("doc_id"), first, last)
                    rows = self._staged(self._extracted(extractor, wanted, ids, int(count)), staged)
                    doubtful = rows.where(F.isnotnull("result.question"))
                    if asking and (doubts := doubtful.count()):
                        asking.store_answers(doubtful.select("content_sha256", "result.question"))
                        asked = Ids(doubtful.select("doc_id"), first, last)
                        again = self._staged(self._extracted(extractor, asked.rows_in(wanted), asked, doubts), staged)
                        rows = rows.where(F.isnull("result.question")).union(again)
                    self._write(ids, rows)
                written, is_last = written + int(count), count < ROUND_DOCUMENTS
        return written

    def _all_examples(self) -> dict[str, Values]:
        """The values to learn from, by content. A correction overrules an example."""
        by_time = sorted(self._corrections.items(), key=lambda each: -max(one.made_at for one in each[1]))
        corrected = {sha256: as_example(corrections, self._settings.schema) for sha256, corrections in by_time}
        names, found = {each.name for each in self._settings.schema}, dict[str, Values]()
        for sha256 in [*corrected, *sorted(self._examples)]:
            values = {**self._examples.get(sha256, {}), **corrected.get(sha256, {})}
            if values.keys() & names and len(found) < MAX_EXAMPLES:
                found[sha256] = values
        return found

    def _with_documents(self, examples: dict[str, Values]) -> Iterator[tuple[str, StoredDocument, Values]]:
        """Each example whose content a document still has, with that document, in a fixed order."""
        if not examples:
            return
        contents = text_column(self._output.spark, "content_sha256", examples)
        one_each = self._output.documents.join(contents, "content_sha256", "semi").groupBy("content_sha256")
        sha256_of = {row[1]: row[0] for row in one_each.agg(F.min("doc_id")).collect()}
        if sha256_of:
            column = self._output.documents.select("doc_id").schema
            ids = frame_of(self._output.spark, [{"doc_id": each} for each in sha256_of], column)
            rows = gathered(self._output, Ids(ids, min(sha256_of), max(sha256_of))).collect()
            for sha256, document in sorted((sha256_of[row[0]], row[1]) for row in rows):
                yield sha256, adapter(StoredDocument).validate_json(document), examples[sha256]

    def _outstanding(self, trained: Trained, *, will_ask: bool) -> DataFrame:
        """The documents to extract, with what is `known` of them, and a `key` for all that their rows depend on."""
        rows = self.documents.select("doc_id", content_key().alias("content_sha256"), "parsed_at")
        if known := [self._known(sha256) for sha256 in sorted({*self._examples, *self._corrections})]:
            ever = contents_ever(self._output.documents, self._output.owners.read())
            about = ever.join(F.broadcast(frame_of(self._output.spark, known, _KNOWN_TYPE)), "content_sha256")
            listed = about.groupBy("doc_id").agg(
                F.concat_ws("\n", F.sort_array(F.collect_list("known"))).alias("known")
            )
            rows = rows.join(listed, "doc_id", "left").fillna("", "known")
        else:
            rows = rows.withColumn("known", F.lit(""))
        own = F.lit(digest(trained.key, self._settings.min_confidence, self._settings.model))
        parts = (own, "content_sha256", F.unix_micros("parsed_at").cast("string"), "known")
        rows = rows.withColumn("key", F.sha2(F.concat_ws("\n", *parts), 256)).drop("parsed_at")
        if not self._extraction.done.exists():
            return rows
        key = F.col("key") if will_ask else F.substring_index("key", _UNANSWERED, 1)
        return rows.join(self._extraction.done.read().withColumn("key", key), ["doc_id", "key"], "anti")

    def _known(self, sha256: str) -> dict[str, str]:
        corrections = adapter(list[Correction]).dump_python(self._corrections.get(sha256, []), mode="json")
        known = {"content_sha256": sha256, "example": self._examples.get(sha256, {}), "corrections": corrections}
        return {"content_sha256": sha256, "known": json.dumps(known, sort_keys=True)}

    def _extracted(self, extractor: Extractor, wanted: DataFrame, ids: Ids, count: int) -> DataFrame:
        model = self._settings.model

        def work(rows: udfs.Rows) -> Iterator[Extracted]:
            return (extracted(extractor, text, sha256, known, answers, model) for text, sha256, known, answers in rows)

        wanted = with_answers(wanted, self._extraction) if model else wanted.withColumn("answers", F.lit(""))
        # Spark would put a few thousand small rows into one task.
        tasks = min(count, 2 * task_slots(self._output.spark))
        rows = wanted.join(gathered(self._output, ids), "doc_id").repartition(tasks, "content_sha256")
        result = udfs.row_udf("extract", Extracted, work)("document", "content_sha256", "known", "answers")
        return rows.select("doc_id", "content_sha256", "key", result.alias("result"))

    def _write(self, ids: Ids, rows: DataFrame) -> None:
        """Replaces these documents' rows. `done` comes last, so that the next run repeats what a killed one began."""
        mark = F.when(F.isnotnull("result.question"), _UNANSWERED).otherwise("")
        changes = (rows.select("doc_id", "content_sha256", F.concat("key", mark).alias("key")), *self._table_rows(rows))
        for (table, key), own in reversed(list(zip(self._extraction.tables, changes, strict=True))):
            self._output.fence.check()
            table.replace(ids, own, key)

    def _table_rows(self, rows: DataFrame) -> tuple[DataFrame, DataFrame]:
        """The records and the citations."""
        schema = self._settings.schema
        record = F.from_json("result.record", record_type(schema, as_text=True)).cast(record_type(schema))
        values = (record[name].alias(name) for name in record_type(schema).names)
        records = rows.select(
            "doc_id", *values, F.array_contains("result.citations.needs_review", True).alias("needs_review")
        )
        return records, rows.select("doc_id", F.inline("result.citations"))

    def _prepare_tables(self) -> None:
        """Creates the tables, or empties them if the columns differ, and removes documents that get no record now."""
        result = F.lit(None).cast(spark_type(Extracted)).alias("result")
        records, citations = self._table_rows(self._output.documents.select("doc_id", result).limit(0))
        extraction = self._extraction
        if not extraction.records.exists() or extraction.records.read().dtypes != records.dtypes:
            if extraction.done.exists():
                extraction.done.overwrite(extraction.done.read().limit(0))
            extraction.citations.overwrite(citations)
            return extraction.records.overwrite(records)
        with ExitStack() as staged:
            gone = self._staged(
                extraction.records.read().join(self.documents, RECORD_KEY, "anti").select("doc_id"), staged
            )
            first, last = gone.agg(F.min("doc_id"), F.max("doc_id")).collect()[0]
            for table, key in extraction.tables if first is not None else ():
                if table.exists():
                    table.replace(Ids(gone, first, last), table.read().limit(0), key)

    def _staged(self, rows: DataFrame, cleanup: ExitStack) -> DataFrame:
        rows, delete = self._output.materialize(rows, rows_per_file=0)
        cleanup.callback(delete)
        return rows
