"""`review`: serves the page on which a person checks an extraction's values, and stores the decisions."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.errors import MineruSparkError
from mineru_spark.extraction.corrections import Correction, latest
from mineru_spark.extraction.page_text import StoredDocument
from mineru_spark.extraction.records import Citation
from mineru_spark.review.server import serve
from mineru_spark.review.session import Session
from mineru_spark.review.store import StoredRecord
from mineru_spark.spark.api.correct import NOT_YET_IN_TABLES, put_into_tables, settings_of
from mineru_spark.spark.cluster import frame_of, text_column
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.job.stored_documents import gathered
from mineru_spark.spark.schemas import adapter
from mineru_spark.spark.storage.extractions import content_key
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.storage.table import Ids

Result = TypeVar("Result")

_log = logging.getLogger(__name__)
# The seconds to wait before each new try of a read. A commit replaces its files within a few.
_PAUSES = (0.2, 1, 2, 4)
_SETTLED_TYPE = (
    T.StructType().add("content", "string").add("name", "string").add("unchecked", T.ArrayType(T.StringType()))
)


@dataclass
class Reviewed:
    """What a review stored."""

    documents: int
    decisions: int
    # False if the output was busy. The decisions are stored all the same.
    is_in_tables: bool

    def __str__(self) -> str:
        stored = f"Stored {self.decisions} decisions about {self.documents} documents."
        learning = "The tables are up to date, and the next extract learns from the corrections."
        return f"{stored} {learning if self.is_in_tables else NOT_YET_IN_TABLES}"


def review(run: Output, name: str, port: int, announce: Callable[[str], None]) -> Reviewed:
    """Serves the page until Ctrl-C or its Finish button, and then puts the decisions into the tables.

    `announce` gets the page's URL. Raises UsageError if there is no such extraction, or the port is taken.
    """
    with closing(Session(OutputStore(run, name))) as session:
        serve(session, port, announce)
    return Reviewed(session.documents_decided, session.decisions, put_into_tables(run, name))


class OutputStore:
    """An extraction as a review's Store. It takes no lock, so another run may write to the output meanwhile."""

    def __init__(self, run: Output, name: str) -> None:
        self._run, self._extraction = run, run.extraction(name)
        self.name, self.schema = name, settings_of(run, name).schema

    def count_in_doubt(self) -> int:
        return _with_retries(lambda: self._ranked(self._corrections()).where("needs_review").count())

    def least_sure(self, count: int, without: Collection[str], with_sure: bool) -> list[StoredRecord]:
        return _with_retries(lambda: self._batch(count, without, with_sure))

    def read_file(self, path: str) -> bytes | None:
        try:
            files, located = locate(self._run.spark, path)
            return files.read(located)
        except Exception as error:  # each file system has its own, and the page's text will do
            _log.info("A file cannot be read for its picture: %s", _first_line(error))
            return None

    def save(self, correction: Correction) -> str:
        return self._extraction.add_corrections([adapter(Correction).dump_python(correction, mode="json")])

    def withdraw(self, receipt: str) -> None:
        self._extraction.withdraw_corrections(receipt)

    def _corrections(self) -> dict[str, list[Correction]]:
        by_content = defaultdict(list)
        for each in adapter(list[Correction]).validate_python(self._extraction.corrections()):
            by_content[each.content_sha256].append(each)
        return by_content

    def _ranked(self, corrections: dict[str, list[Correction]]) -> DataFrame:
        """For each `content` with values that nobody has decided: whether one `needs_review`, and the least sure."""
        settled = [
            {"content": content, "name": name, "unchecked": correction.unchecked}
            for content, own in corrections.items()
            for name, (value, correction) in latest(own, self.schema).items()
            if not isinstance(value, ValueError)
        ]
        contents = self._run.documents.select("doc_id", content_key().alias("content"))
        # A file that has changed since it was extracted waits for the next extract.
        extracted = self._extraction.done.read().select("doc_id", F.col("content_sha256").alias("content"))
        contents = contents.join(extracted, ["doc_id", "content"], "semi")
        values = self._extraction.citations.read().withColumn("name", F.substring_index("field", "[", 1))
        values = values.join(contents, "doc_id")
        values = values.join(
            F.broadcast(frame_of(self._run.spark, settled, _SETTLED_TYPE)), ["content", "name"], "left"
        )
        undecided = values.where("unchecked IS NULL OR array_contains(unchecked, field)")
        # Of a file's copies, one that needs review stands for all.
        order = F.struct((~(F.col("needs_review") | F.isnotnull("unchecked"))).alias("is_sure"), "confidence", "doc_id")
        least = undecided.groupBy("content").agg(F.min(order).alias("least"))
        return least.select("content", "least.*", (~F.col("least.is_sure")).alias("needs_review"))

    def _batch(self, count: int, without: Collection[str], with_sure: bool) -> list[StoredRecord]:
        run, corrections = self._run, self._corrections()
        ranked = self._ranked(corrections).join(text_column(run.spark, "content", without), "content", "anti")
        ranked = ranked if with_sure else ranked.where("needs_review")
        first = ranked.orderBy("is_sure", "confidence", "doc_id").limit(count)
        if not (content_of := {row.doc_id: row.content for row in first.collect()}):
            return []
        listed = frame_of(run.spark, [{"doc_id": each} for each in content_of], first.select("doc_id").schema)
        ids = Ids(listed, min(content_of), max(content_of))
        citations = ids.rows_in(self._extraction.citations.read())
        cited = F.to_json(F.collect_list(F.struct(*citations.drop("doc_id").columns))).alias("citations")
        rows = ids.rows_in(run.documents).select("doc_id", "path", content_key().alias("content"))
        rows = rows.join(gathered(run, ids), "doc_id").join(citations.groupBy("doc_id").agg(cited), "doc_id")
        found = {row.doc_id: row for row in rows.collect()}
        if {doc_id: row.content for doc_id, row in found.items()} != content_of:
            raise MineruSparkError("A document changed while it was read.")
        return [
            StoredRecord(
                str(row.doc_id),
                row.content,
                row.path,
                adapter(StoredDocument).validate_json(row.document),
                adapter(list[Citation]).validate_json(row.citations),
                corrections.get(row.content, []),
            )
            for row in map(found.__getitem__, content_of)
        ]


def _with_retries(read: Callable[[], Result]) -> Result:
    """Reads again from the start if that fails, since another run may have replaced a table's files under it."""
    pauses = list(_PAUSES)
    while True:
        try:
            return read()
        except Exception as error:  # its class depends on the format, the file system and the kind of session
            if not pauses:
                raise MineruSparkError(f"The output cannot be read: {_first_line(error)}") from error
            time.sleep(pauses.pop(0))


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
