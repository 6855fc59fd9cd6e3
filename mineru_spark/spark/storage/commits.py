"""A change to all tables. It is written down whole before any table is touched, so a later run can finish it."""

import logging
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.spark.hidden_columns import DOCUMENT
from mineru_spark.spark.storage import staging
from mineru_spark.spark.storage.declared import DOCUMENT_TABLES, PUBLIC_TABLES
from mineru_spark.spark.storage.extractions import extractions_in
from mineru_spark.spark.storage.formats.registry import FORMATS
from mineru_spark.spark.storage.locking.fence import COMMIT_READY
from mineru_spark.spark.storage.long_lists import ROWS_PER_SLICE, SLICES, rows_of_slices
from mineru_spark.spark.storage.table import Ids, Location, Table
from mineru_spark.spark.versions import inheriting

_log = logging.getLogger(__name__)
# In a commit's ready file: the documents' rows are removed first, since a MERGE keeps a key that is there twice.
_REMOVE_FIRST = b"remove first"


class Commit:
    """One change to the tables about documents. Its rows have one of three shapes.

    Rows of `documents`, each with its rows of the other tables in the column DOCUMENT, replace those documents; where
    DOCUMENT is null, only `documents` changes. Rows of just an id and DOCUMENT change only the tables in DOCUMENT. Ids
    alone remove those documents. DOCUMENT may hold the rows of long lists in SLICES.
    """

    def __init__(self, location: Location, format: str, folder: str, rows: DataFrame) -> None:
        self._location, self._format, self._folder, self.rows = location, format, folder, rows

    @classmethod
    def draft(cls, location: Location, format: str, rows: DataFrame) -> "Commit":
        """Compute the rows into the staging folder. Until `apply`, a crash leaves the tables as they were."""
        folder = location.fence.new_folder()
        staging.write_parquet(location, rows, f"{folder}/rows")
        return cls(location, format, folder, staging.read_parquet(location, f"{folder}/rows", rows.schema))

    def apply(self, *, all_new: bool = False, remove_first: bool = False, may_have_slices: bool = True) -> None:
        """Change the tables. `all_new` says that none has any of the ids, so that the rows can be appended.

        A caller who knows that no row has slices saves the Python workers that would look for them.
        """
        self._mark_ready(_REMOVE_FIRST if remove_first else b"")
        is_append = all_new and FORMATS[self._format].APPENDS_CAN_BE_ABORTED
        document_ids, part_ids = (None, None) if is_append else self._ids()
        names = self.rows.select(f"{DOCUMENT}.*").columns if DOCUMENT in self.rows.columns else DOCUMENT_TABLES
        if part_ids or not document_ids:
            parts = (name for name in names if name not in ("documents", SLICES))
            change = partial(self._change, with_slices=may_have_slices and SLICES in names)
            _together(self._location, [partial(change, name, part_ids, remove_first) for name in parts])
        if document_ids and DOCUMENT not in self.rows.columns:
            self._remove_records(document_ids)
        if self.rows.columns != ["doc_id", DOCUMENT]:
            self._change("documents", document_ids, remove_first)
        self.discard()

    def discard(self) -> None:
        """Delete the staged rows."""
        self._location.files.delete(f"{self._folder}/{COMMIT_READY}")
        self._location.files.delete(self._folder)

    def _mark_ready(self, mode: bytes) -> None:
        """Record that the rows are whole, so that the next run finishes this commit if this one cannot."""
        self._location.fence.write(f"{self._folder}/{COMMIT_READY}", mode)

    def _change(self, name: str, ids: Ids | None, remove_first: bool, with_slices: bool = False) -> None:
        """Apply the commit to one table. With no `ids`, its rows are appended."""
        table = FORMATS[self._format](self._location, name)
        if DOCUMENT in self.rows.columns or table.exists():
            self._location.fence.check()
            rows = self._rows_of(table, name)
            if with_slices and name in ROWS_PER_SLICE:
                rows = rows.union(rows_of_slices(self.rows, F.col(DOCUMENT)[SLICES], name, rows.schema))
            if ids is None:
                return table.append(rows)
            if remove_first:
                table.replace(ids, rows.limit(0), DOCUMENT_TABLES[name].key)
            table.replace(ids, rows, DOCUMENT_TABLES[name].key)

    def _remove_records(self, ids: Ids) -> None:
        """Take the documents out of the tables of every extraction."""
        for extraction in extractions_in(self._location, self._format):
            for table, key in (each for each in extraction.tables if each[0].exists()):
                self._location.fence.check()
                table.replace(ids, table.read().limit(0), key)

    def _ids(self) -> tuple[Ids | None, Ids | None]:
        """The documents that change in `documents`, and those that change in the other tables. None for none."""
        has_parts = F.isnotnull(DOCUMENT) if DOCUMENT in self.rows.columns else F.lit(True)
        first, last, any_parts = self.rows.agg(F.min("doc_id"), F.max("doc_id"), F.max(has_parts)).collect()[0]
        if first is None:
            return None, None
        with_parts = Ids(self.rows.where(has_parts).select("doc_id"), first, last)
        return Ids(self.rows.select("doc_id"), first, last), with_parts if any_parts else None

    def _rows_of(self, table: Table, name: str) -> DataFrame:
        if DOCUMENT not in self.rows.columns:
            return table.read().limit(0)
        if name == "documents":
            return self.rows.drop(DOCUMENT)
        return self.rows.select("doc_id", F.inline(f"{DOCUMENT}.{name}"))


def finish_earlier_runs(location: Location, format: str, also_left: Sequence[str] = ()) -> None:
    """Finish the changes that earlier runs had begun, and see to it that those runs commit nothing more.

    `also_left` are the files of unfinished changes that the fence does not know.
    """
    left = [*also_left, *location.fence.left_by_earlier_runs()]
    staging.finish_swaps(location, left)
    adopted = []
    for ready in (path for path in left if path.endswith(f"/{COMMIT_READY}")):
        _log.warning("Finishing a commit that an earlier run left half written in %s.", location.root)
        mode = location.files.read(ready)
        # From a copy, since the earlier run must find its own rows gone before any table changes.
        commit = Commit.draft(location, format, staging.read_parquet(location, f"{ready.rpartition('/')[0]}/rows"))
        commit._mark_ready(mode)
        adopted.append((commit, mode))
        location.files.delete(ready)
    location.fence.clear_earlier_runs()
    if left:
        tables = [FORMATS[format](location, name) for name in PUBLIC_TABLES]
        tables += [table for each in extractions_in(location, format) for table, _ in each.tables]
        _together(location, [table.abort_open_transactions for table in tables])
    for commit, mode in adopted:
        commit.apply(remove_first=mode == _REMOVE_FIRST)


def _together(location: Location, steps: Iterable[Callable[[], None]]) -> None:
    """Run the steps at once, since most of a small change is waiting for Spark."""
    with ThreadPoolExecutor(len(DOCUMENT_TABLES)) as threads:
        for step in [threads.submit(inheriting(location.spark, step)) for step in steps]:
            step.result()
