"""An output: its tables, its stored page results, and the file that says which format they are in."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, reduce
from typing import Any
from urllib.parse import unquote

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.core.records import FORMAT_VERSION
from mineru_spark.spark.files.access import for_executors, locate
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.hidden_columns import DOCUMENT
from mineru_spark.spark.storage import lock, run_tables, staging
from mineru_spark.spark.storage.commits import Commit, finish_earlier_runs
from mineru_spark.spark.storage.declared import RUN_TABLE_KEYS, TABLE_KEYS, declared_schema
from mineru_spark.spark.storage.fence import Fence
from mineru_spark.spark.storage.formats import DEFAULT_IN_CATALOG, DEFAULT_IN_FOLDER, FORMATS
from mineru_spark.spark.storage.owners import Owners
from mineru_spark.spark.storage.parquet import ParquetTable
from mineru_spark.spark.storage.summary import Summary
from mineru_spark.spark.storage.table import Place, Table
from mineru_spark.spark.storage.table_frame import table_frame
from mineru_spark.spark.storage.transactional import existing_schema
from mineru_spark.spark.storage.upgrade import ADDED_TABLES, additions

_CATALOG_NAME = re.compile(r"[\w-]+(\.[\w-]+)*")
# Rows that hold whole files. Spark's reader would take 4,096 at once.
ROWS_PER_READ = 128


class Output:
    def __init__(
        self,
        spark: SparkSession,
        where: str | os.PathLike[str],
        format: str | None,
        files_path: str | None = None,
        *,
        to_write: bool = False,
    ) -> None:
        """With no `format`, the output's own is used, and Parquet for a new one."""
        self.spark, self.name = spark, os.fspath(where)
        schema = _catalog_schema(spark, where, format, to_write)
        if schema:
            location = unquote(spark.catalog.getDatabase(schema).locationUri or "")
            if not (files_path or location):
                raise UsageError(f"The schema {self.name} has no location. Give files_path, a folder for our files.")
            where = files_path or f"{location}/mineru_spark"
        self.files, self.root = locate(spark, where)
        self._manifest_path = f"{self.root}/_mineru_spark.json"
        self.is_new = not self.files.exists(self._manifest_path)
        default = DEFAULT_IN_CATALOG if schema else DEFAULT_IN_FOLDER
        self.format = self._manifest().get("format") or format or default.FORMAT
        if format and format != self.format:
            raise UsageError(f"{self.name} holds {self.format} tables, not {format}. Choose another output.")
        FORMATS[self.format].check_session(spark)
        self.fence = Fence(self.files, self.root)
        self._place = Place(spark, self.files, self.root, self.fence, schema)
        self.page_results = ParquetTable(self._place, "page_results")
        self.owners = Owners(self._place)

    @cached_property
    def files_on_executors(self) -> Files | None:
        """None where only the driver reaches the output's plain files."""
        return for_executors(self.spark, self.files, self._manifest_path)

    def table(self, name: str) -> Table:
        return FORMATS[self.format](self._place, name)

    @property
    def documents(self) -> DataFrame:
        return self.table("documents").read()

    @property
    def pages(self) -> DataFrame:
        return self.table("pages").read()

    @property
    def blocks(self) -> DataFrame:
        return self.table("blocks").read()

    @property
    def chunks(self) -> DataFrame:
        return self.table("chunks").read()

    @property
    def cells(self) -> DataFrame:
        return self._added_table("cells")

    @property
    def fields(self) -> DataFrame:
        return self._added_table("fields")

    def table_frame(self, table_id: str) -> DataFrame:
        """One table of `cells`, with its headers as column names and its figures as numbers.

        Raises:
            UsageError: No table has that id.
        """
        return table_frame(self.cells, table_id)

    def _added_table(self, name: str) -> DataFrame:
        """Until an earlier release's output is next written to, the rows are made as they are read."""
        if self._manifest().get("has_cells"):
            return self.table(name).read()
        return additions(self.table).select("doc_id", F.inline(f"{DOCUMENT}.{name}"))

    @property
    def runs(self) -> DataFrame:
        return self.table("runs").read()

    @property
    def skipped(self) -> DataFrame:
        """Each file that the latest run passed over, and why."""
        table = self.table("skipped")
        return table.read() if table.exists() else self.spark.createDataFrame([], declared_schema("skipped"))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the output, as everything that changes it must. Raises OutputBusyError if another run does."""
        with lock.writing(self.files, self.root, self.fence):
            yield

    def record_run(self, summary: Summary, skipped: DataFrame | None = None) -> None:
        """Write the run's row in `runs`, and the files that it passed over, with `path`, `length` and `reason`."""
        run_tables.replace_skipped(self._place, self.table("skipped"), summary.run_id, skipped)
        run_tables.add_run(self._place, self.table("runs"), summary)

    def pinned_revision(self, fingerprint: str) -> str | None:
        return self._manifest().get("revisions", {}).get(fingerprint)

    def begin_writing(self, fingerprint: str, revision: str | None) -> None:
        """Record the format and the model's revision, which later runs keep to. The lock must be held."""
        manifest = self._manifest()
        if not manifest and (foreign := [name for name in [*TABLE_KEYS, *RUN_TABLE_KEYS] if self.table(name).exists()]):
            raise UsageError(
                f"{self.name} has tables {foreign} that mineru-spark did not write. Choose another output."
            )
        revisions = manifest.get("revisions", {}) | ({fingerprint: revision} if revision else {})
        if manifest:
            self.bring_up_to_date()
        else:
            self.fence.clear_earlier_runs()
        marks = {"whole_commits": True, "has_cells": True}
        self._update_manifest(format_version=FORMAT_VERSION, format=self.format, revisions=revisions, **marks)

    def bring_up_to_date(self) -> None:
        """Finish what a killed run had begun, and add what an earlier release did not write. The lock must be held."""
        manifest = self._manifest()
        if not manifest.get("has_cells"):
            self._refuse_foreign_tables()
        finish_earlier_runs(self._place, self.format)
        # A release without whole commits drops this mark, and if it was killed it left rows without a document.
        if not manifest.get("whole_commits"):
            self._remove_orphans()
        if not manifest.get("has_cells"):
            if self.table("documents").exists():
                self.owners.note_all(self.documents)
                self.draft_commit(additions(self.table)).apply()
            self._update_manifest(whole_commits=True, has_cells=True)

    def _refuse_foreign_tables(self) -> None:
        for name in ADDED_TABLES:
            if (table := self.table(name)).exists() and not set(TABLE_KEYS[name]) <= set(table.stored_columns()):
                raise UsageError(f"{self.name} has a table {name!r} of yours, and this release writes one. Rename it.")

    def draft_commit(self, rows: DataFrame) -> Commit:
        return Commit.draft(self._place, self.format, rows)

    def set_aside(self, rows: DataFrame) -> tuple[DataFrame, Callable[[], None]]:
        """The rows, computed once, and how to drop them. After a crash the next run does. The lock must be held."""
        return staging.set_aside(self._place, rows, ROWS_PER_READ)

    def remove(self, doc_ids: DataFrame) -> int:
        """Take these documents out of every table, and say how many they were."""
        commit = self.draft_commit(doc_ids)
        count = int(commit.rows.count())  # numpy's, over Spark Connect 3.5
        if count:
            commit.apply()
        else:
            commit.discard()
        return count

    def served_before(self, fingerprint: str, served: str) -> str:
        """What a server said that it served when this fingerprint's pages were first asked of one."""
        known = {fingerprint: served} | self._manifest().get("served", {})
        self._update_manifest(served=known)
        return known[fingerprint]

    def _remove_orphans(self) -> None:
        ids = {name: self.table(name).read().select("doc_id") for name in TABLE_KEYS if self.table(name).exists()}
        whole = ids.pop("documents", None)
        if ids:
            parts = reduce(lambda some, more: some.union(more), ids.values()).distinct()
            self.remove(parts if whole is None else parts.join(whole, "doc_id", "anti"))

    def _update_manifest(self, **entries: Any) -> None:
        if (manifest := self._manifest()) != manifest | entries:
            self.fence.write(self._manifest_path, json.dumps(manifest | entries, indent=2).encode())

    def _manifest(self) -> dict[str, Any]:
        if not self.files.exists(self._manifest_path):
            return {}
        manifest = json.loads(self.files.read(self._manifest_path))
        if manifest["format_version"] > FORMAT_VERSION:
            raise UsageError(f"{self.name} has format version {manifest['format_version']}. Upgrade mineru-spark.")
        return manifest


def open_output(spark: SparkSession, output: str | os.PathLike[str], *, files_path: str | None = None) -> Output:
    """Open the tables of an earlier run.

    Args:
        spark: The session.
        output: The folder, or the name of the catalog's schema.
        files_path: As given to `parse`, for catalog tables.

    Returns:
        An object with `documents`, `pages`, `blocks`, `chunks`, `cells`, `fields` and `runs`.

    Raises:
        UsageError: It is no output of ours, or one of a later release.
    """
    opened = Output(spark, output, None, files_path)
    if opened.is_new:
        raise UsageError(f"{opened.name} is not an output of mineru-spark.")
    return opened


def _catalog_schema(
    spark: SparkSession, where: str | os.PathLike[str], format: str | None, to_write: bool
) -> str | None:
    """A name with no slash means a catalog's schema if there is one of that name, and the format allows it."""
    name = where if isinstance(where, str) and _CATALOG_NAME.fullmatch(where) else None
    if format:
        return FORMATS[format].catalog_schema(spark, name, to_write=to_write)
    return existing_schema(spark, name) if name else None
