"""`_last_run.json`: lets a rerun with nothing new end after one listing and one look-up, with no query."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from pyspark.sql import DataFrame

from mineru_spark.core.errors import Code
from mineru_spark.core.options import Options, digest
from mineru_spark.core.records import FORMAT_VERSION, READER_VERSION
from mineru_spark.spark.cluster import task_heap_mb
from mineru_spark.spark.sources.origin import FINDINGS
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.storage.summary import Summary

# What a summary says of the whole input, whichever run did the work.
_TOTALS = (
    *("documents", "documents_by_status", "documents_by_error", "pages", "pages_by_status", "pages_by_route"),
    *("pages_by_error", "pages_outdated", "pages_outdated_free"),
)
# The tables from which a run decides what to do, and what to report.
_TABLES_LOOKED_AT = ("documents", "pages", "skipped")


@dataclass
class LastRun:
    """The note that a run leaves if it has left nothing to do.

    It holds for the same listing and options, and only while no file of the tables has changed. Without it a run
    compares the input with the tables, and comes to the same result.
    """

    output: Output
    # A hash of the listing and the options.
    request: str

    @classmethod
    def of(cls, pdfs: DataFrame, output: Output, options: Options, fingerprint: str) -> "LastRun | None":
        """None unless the input is a whole listing, the tables are in a folder, and no option asks for more."""
        asks_for_more = options.retry_failed or options.refresh or options.password or options.password_column
        if pdfs not in FINDINGS or output.is_in_catalog or asks_for_more or options.delete_missing:
            return None
        listed = hashlib.sha256()
        for each in (*FINDINGS[pdfs].documents, b"others", *FINDINGS[pdfs].others):
            listed.update(each)
        given = options.model_dump_json(exclude={"api_key", "password", "progress"})
        # The default size limit follows the heap.
        limit = "max_file_mb" in options.model_fields_set or task_heap_mb(output.spark)
        return cls(output, digest(listed.hexdigest(), given, limit, fingerprint, FORMAT_VERSION, READER_VERSION))

    def totals(self) -> dict[str, Any] | None:
        """The summary's totals, and `has_skipped`, if the note holds."""
        with suppress(Exception):  # a note that is missing or damaged only saves no time
            note = json.loads(self.output.files.read(self._path))
            if note["request"] == self.request and note["tables"] == self._state_of_tables():
                return {name: note[name] for name in (*_TOTALS, "has_skipped")}
        return None

    def leave(self, summary: Summary, *, has_skipped: bool) -> None:
        """Write the note for a run that has left nothing to do."""
        # Whether a file that was too large is tried again depends on the cause.
        if Code.TOO_LARGE not in summary.documents_by_error:
            totals = {name: value for name, value in asdict(summary).items() if name in _TOTALS}
            note = {"request": self.request, "tables": self._state_of_tables(), "has_skipped": has_skipped, **totals}
            self.output.fence.write(self._path, json.dumps(note).encode())

    @property
    def _path(self) -> str:
        return f"{self.output.root}/_last_run.json"

    def _state_of_tables(self) -> str:
        """A hash of the names, sizes and times of their files."""
        folders = (f"{self.output.root}/{name}" for name in _TABLES_LOOKED_AT)
        return digest(sorted(file for folder in folders for file in self.output.files.walk(folder)))
