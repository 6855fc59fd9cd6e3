"""What one extraction keeps in an output: its two tables, its corrections and examples, and what it learned."""

import json
import re
import time
import uuid
from collections.abc import Iterator
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.spark.cluster import text_column
from mineru_spark.spark.storage.declared import TABLES
from mineru_spark.spark.storage.formats.parquet import ParquetTable
from mineru_spark.spark.storage.formats.registry import FORMATS
from mineru_spark.spark.storage.manifest import Manifest
from mineru_spark.spark.storage.table import Location, Table

_FOLDER = "_extractions"
_CITATIONS = "_citations"
RECORD_KEY, CITATION_KEY = ["doc_id"], ["doc_id", "field"]


class Extraction:
    """One extraction of an output, by its name. What people said of a file is kept under its content's hash."""

    def __init__(self, location: Location, format: str, name: str) -> None:
        self.name, self._location, self._folder = name, location, f"{location.root}/{_FOLDER}/{name}"
        self.records, self.citations = (FORMATS[format](location, each) for each in (name, name + _CITATIONS))
        # For each document, its content's hash, and a `key` for all that its rows were made from.
        self.done = ParquetTable(location, f"{_FOLDER}/{name}/done")
        # A language model's answers, by `content_sha256` and `question`.
        self.answers = ParquetTable(location, f"{_FOLDER}/{name}/answers")

    @property
    def tables(self) -> list[tuple[Table, list[str]]]:
        """The tables with rows for each document, with their keys. A document that is in the first is whole."""
        return [(self.done, RECORD_KEY), (self.records, RECORD_KEY), (self.citations, CITATION_KEY)]

    def register(self) -> None:
        """Records the name, so that removals reach its tables. Raises UsageError if it is someone else's."""
        if self.name not in (known := names_in(self._location)):
            if self.records.exists() or self.citations.exists():
                raise UsageError(f"The output has a table {self.name} that extract did not write. Choose another name.")
            Manifest(self._location.fence, self._location.root).update(extractions=[*known, self.name])

    def read(self, file: str) -> Any:
        """The content of "settings", "examples" or "learned", or None if there is none."""
        path = f"{self._folder}/{file}.json"
        return json.loads(self._location.files.read(path)) if self._location.files.exists(path) else None

    def write(self, file: str, content: Any) -> None:
        self._location.fence.write(f"{self._folder}/{file}.json", json.dumps(content).encode())

    def corrections(self) -> list[dict[str, Any]]:
        return [each for _, of_file in self._correction_files() for each in of_file]

    def add_corrections(self, corrections: list[dict[str, Any]]) -> str:
        """Stores them in a new file, whose name is returned. It needs no lock, so a run may be writing meanwhile."""
        name = f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json"
        path = f"{self._folder}/corrections/{name}"
        self._location.files.write(f"{path}.part", json.dumps(corrections).encode())
        self._location.files.move(f"{path}.part", path)
        return name

    def withdraw_corrections(self, name: str) -> None:
        """Undoes one call of `add_corrections`."""
        self._location.files.delete(f"{self._folder}/corrections/{name}")

    def keep_only(self, contents: DataFrame) -> None:
        """Drops the corrections, examples, learning and answers that are about no `content_sha256` of these."""
        if self.answers.exists():
            self.answers.delete(self.answers.read().select("content_sha256").join(contents, "content_sha256", "anti"))
        files, examples, learned = list(self._correction_files()), self.read("examples") or {}, self.read("learned")
        taught_by = set(learned["contents"] if learned else ())
        named = {*examples, *taught_by, *(each["content_sha256"] for _, rows in files for each in rows)}
        absent = text_column(self._location.spark, "content_sha256", named).join(contents, "content_sha256", "anti")
        gone = {row[0] for row in absent.collect()} if named else set()
        if taught_by & gone:  # it holds words of those documents, and the next extract learns again
            self._location.fence.check()
            self._location.files.delete(f"{self._folder}/learned.json")
        if examples.keys() & gone:
            self.write("examples", {sha256: values for sha256, values in examples.items() if sha256 not in gone})
        for path, rows in files:
            if not (kept := [each for each in rows if each["content_sha256"] not in gone]):
                self._location.files.delete(path)
            elif len(kept) < len(rows):
                self._location.fence.write(path, json.dumps(kept).encode())

    def _correction_files(self) -> Iterator[tuple[str, list[dict[str, Any]]]]:
        for path, _, _ in sorted(self._location.files.walk(f"{self._folder}/corrections")):
            if path.endswith(".json"):
                yield path, json.loads(self._location.files.read(path))


def checked_name(name: str) -> str:
    """Returns the name. Raises UsageError unless it can be that of a table beside ours, in every format."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,99}", name):
        raise UsageError(f"The name {name!r} must start with a small letter, and have only those, digits and '_'.")
    if name in (*TABLES, "images") or name.endswith(_CITATIONS):
        raise UsageError(f"The name {name!r} is kept for one of our own tables. Choose another.")
    return name


def names_in(location: Location) -> list[str]:
    """The names of an output's extractions."""
    return Manifest(location.fence, location.root).read().get("extractions", [])


def extractions_in(location: Location, format: str) -> list[Extraction]:
    return [Extraction(location, format, name) for name in names_in(location)]


def content_key() -> Column:
    """What a row of `documents` is corrected under: its file's hash, or its id's if the file was never read."""
    return F.coalesce("content_sha256", _hash_of_id())


def contents_ever(documents: DataFrame, owners: DataFrame) -> DataFrame:
    """Pairs of a `doc_id` and a `content_sha256` that the document has or had, or was corrected under."""
    own = documents.select("doc_id", F.explode(F.array("content_sha256", _hash_of_id())).alias("content_sha256"))
    ids = documents.select("doc_id", F.col("doc_id").cast("string").alias("owner"))
    return own.union(ids.join(owners, "owner").select("doc_id", "content_sha256")).distinct()


def _hash_of_id() -> Column:
    return F.sha2(F.col("doc_id").cast("string"), 256)
