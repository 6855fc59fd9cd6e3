"""An output: its tables, its stored page results, and the file that says which format they are in."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import unquote

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.core.records import FORMAT_VERSION
from mineru_spark.spark.files.access import for_executors, locate
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.storage import migrations, run_tables, staging
from mineru_spark.spark.storage.commits import Commit
from mineru_spark.spark.storage.declared import PUBLIC_TABLES, TABLES
from mineru_spark.spark.storage.extractions import Extraction, contents_ever
from mineru_spark.spark.storage.formats.parquet import ParquetTable
from mineru_spark.spark.storage.formats.registry import DEFAULT_IN_CATALOG, DEFAULT_IN_FOLDER, FORMATS
from mineru_spark.spark.storage.formats.transactional import existing_schema
from mineru_spark.spark.storage.locking import lock
from mineru_spark.spark.storage.locking.fence import Fence
from mineru_spark.spark.storage.manifest import Manifest
from mineru_spark.spark.storage.summary import Summary
from mineru_spark.spark.storage.table import Location, Table
from mineru_spark.spark.storage.table_frame import table_frame
from mineru_spark.spark.storage.tables import Tables

_CATALOG_NAME = re.compile(r"[\w-]+(\.[\w-]+)*")
# Rows that hold whole files. Spark's reader would take 4,096 at once.
ROWS_PER_READ = 128


class Output:
    """The tables that `parse` writes, in a folder or a catalog's schema. Reading them never calls a model."""

    def __init__(
        self,
        spark: SparkSession,
        where: str | os.PathLike[str],
        format: str | None,
        files_path: str | None = None,
        *,
        to_write: bool = False,
    ) -> None:
        """Open or name an output. With no `format`, its own is used, and Parquet for a new one."""
        self.spark, self.name = spark, os.fspath(where)
        schema = _catalog_schema(spark, where, format, to_write)
        if schema:
            location = unquote(spark.catalog.getDatabase(schema).locationUri or "")
            if not (files_path or location):
                raise UsageError(f"The schema {self.name} has no location. Give files_path, a folder for our files.")
            where = files_path or f"{location}/mineru_spark"
        self.files, self.root = locate(spark, where)
        self.fence = Fence(self.files, self.root)
        self._manifest = Manifest(self.fence, self.name)
        entries = self._manifest.read()
        self.is_new, self.is_in_catalog = not entries, bool(schema)
        default = DEFAULT_IN_CATALOG if schema else DEFAULT_IN_FOLDER
        self.format = entries.get("format") or format or default.FORMAT
        if format and format != self.format:
            raise UsageError(f"{self.name} holds {self.format} tables, not {format}. Choose another output.")
        FORMATS[self.format].check_session(spark)
        self._location = Location(spark, self.files, self.root, self.fence, schema)
        self.tables = Tables(self._location, self.format)
        self.page_results, self.owners = ParquetTable(self._location, "page_results"), self.tables.owners

    @cached_property
    def files_on_executors(self) -> Files | None:
        """How a task reaches the output's plain files; None where only the driver does."""
        return for_executors(self.spark, self.files, self._manifest.path)

    def table(self, name: str) -> Table:
        """One table as it is stored, to be changed."""
        return self.tables[name]

    def _read(self, name: str) -> DataFrame:
        """One table's rows in today's format, also from an output that is not migrated yet."""
        return migrations.read(self.tables, self._manifest, name)

    @property
    def documents(self) -> DataFrame:
        return self._read("documents")

    @property
    def pages(self) -> DataFrame:
        return self._read("pages")

    @property
    def blocks(self) -> DataFrame:
        return self._read("blocks")

    @property
    def chunks(self) -> DataFrame:
        return self._read("chunks")

    @property
    def cells(self) -> DataFrame:
        return self._read("cells")

    @property
    def fields(self) -> DataFrame:
        return self._read("fields")

    def table_frame(self, table_id: str) -> DataFrame:
        """One table of `cells`, with its headers as column names and its figures as numbers.

        Raises:
            UsageError: No table has that id.
        """
        return table_frame(self.cells, table_id)

    def records(self, name: str) -> DataFrame:
        """The table that `extract` wrote under this name. Raises UsageError if there is none."""
        return self.extraction(name).records.read()

    def citations(self, name: str) -> DataFrame:
        """The citations of that table's values."""
        return self.extraction(name).citations.read()

    def extraction(self, name: str) -> Extraction:
        """An extraction as it is stored. Raises UsageError if none of this name has written its tables."""
        known = {each.name: each for each in self.tables.extractions}
        if name not in known or not known[name].records.exists():
            raise UsageError(f"{self.name} has no extraction {name!r}. It has: {', '.join(known) or 'none'}.")
        return known[name]

    @property
    def runs(self) -> DataFrame:
        return self._read("runs")

    @property
    def skipped(self) -> DataFrame:
        """Each file that the latest run passed over, and why."""
        if not self.table("skipped").exists():
            return self.spark.createDataFrame([], TABLES["skipped"].schema)
        return self._read("skipped")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the output, as everything that changes it must. Raises OutputBusyError if another run does."""
        with lock.writing(self.files, self.root, self.fence):
            yield

    def record_skipped(self, run_id: str, skipped: DataFrame | None) -> bool:
        """Write the files that a run passed over, with `path`, `length` and `reason`, and say whether there are any.

        The members that were passed over are added from their containers' rows, as a rerun opens no container.
        """
        if self.table("documents").exists():
            members = self.documents.select(F.inline("skipped_members")).withColumn(
                "length", F.col("length").cast("long")
            )
            if not members.isEmpty():
                skipped = members if skipped is None else skipped.unionByName(members)
        run_tables.replace_skipped(self.tables, run_id, skipped)
        return skipped is not None

    def record_run(self, summary: Summary) -> None:
        """Write the run's row in `runs`."""
        run_tables.add_run(self.tables, summary)

    def pinned_revision(self, fingerprint: str) -> str | None:
        """The model's revision that the first run with this fingerprint used."""
        return self._manifest.read().get("revisions", {}).get(fingerprint)

    def begin_writing(self, fingerprint: str, revision: str | None) -> None:
        """Record the format and the model's revision, which later runs keep to. The output must be held."""
        if manifest := self._manifest.read():
            self.bring_up_to_date()
        elif foreign := [name for name in PUBLIC_TABLES if self.table(name).exists()]:
            raise UsageError(
                f"{self.name} has tables {foreign} that mineru-spark did not write. Choose another output."
            )
        else:
            self.fence.clear_earlier_runs()
        revisions = manifest.get("revisions", {}) | ({fingerprint: revision} if revision else {})
        self._manifest.update(format_version=FORMAT_VERSION, format=self.format, revisions=revisions)

    def bring_up_to_date(self) -> None:
        """Finish what a killed run had begun, and migrate an earlier release's output. The output must be held."""
        migrations.bring_up_to_date(self.tables, self._manifest)

    def draft_commit(self, rows: DataFrame) -> Commit:
        return self.tables.draft_commit(rows)

    def materialize(
        self, rows: DataFrame, rows_per_file: int = ROWS_PER_READ, by: Sequence[str] = ()
    ) -> tuple[DataFrame, Callable[[], None]]:
        """Compute the rows once, into the output. Returns them, and a function that deletes them."""
        return staging.materialize(self._location, rows, rows_per_file, by)

    def remove(self, doc_ids: DataFrame) -> int:
        return self.tables.remove(doc_ids)

    def drop_knowledge_of_removed(self) -> None:
        """Drop the corrections, examples, learning and answers that are about files which no document has or had."""
        for extraction in self.tables.extractions:
            extraction.keep_only(contents_ever(self.documents, self.owners.read()).select("content_sha256"))

    def served_before(self, fingerprint: str, served: str) -> str:
        """What a server said that it served when this fingerprint's pages were first asked of one."""
        known = {fingerprint: served} | self._manifest.read().get("served", {})
        self._manifest.update(served=known)
        return known[fingerprint]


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
    """The catalog's schema that an output's name means, or None for a folder.

    Only a name with no slash can mean one.
    """
    name = where if isinstance(where, str) and _CATALOG_NAME.fullmatch(where) else None
    if format:
        return FORMATS[format].catalog_schema(spark, name, to_write=to_write)
    return existing_schema(spark, name) if name else None
