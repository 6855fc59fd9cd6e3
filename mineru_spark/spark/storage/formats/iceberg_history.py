"""Upkeep of an Iceberg table: merging its files, and removing its earlier snapshots."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.spark.files.access import locate
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.files.paths import literal
from mineru_spark.spark.schemas import quoted
from mineru_spark.spark.storage.formats.history import History, RefusedError, refusable

# The metadata tables that between them name every file of every snapshot, each with its column of paths.
_PATH_COLUMNS = {"all_files": "file_path", "all_manifests": "path", "snapshots": "manifest_list"}
# A Parquet file that was begun and never written to has at most its first mark, "PAR1".
_EMPTY_FILE_BYTES = 4


class IcebergHistory(History):
    """The files and snapshots of one Iceberg table.

    A renamed table keeps its folder, so two tables may share one. No file is deleted for merely lying there.
    """

    def compact(self) -> None:
        self._call("rewrite_data_files", "options => map('min-input-files', '2')")
        self._call("rewrite_manifests")

    def expire(self) -> list[str]:
        """Remove the snapshots that are past the table's own retention. Returns a sentence if that was refused."""
        try:
            with refusable():
                was_interrupted = bool(self._noted_files())
                self._note_files()
                self._call("expire_snapshots")
                if not was_interrupted:  # else `erase` needs the note, for what the earlier attempt left
                    self._delete(self._location.files, [self._note_path])
        except RefusedError as error:
            return [f"The old snapshots of the table {self._name} were not removed: {error}"]
        return []

    def erase(self) -> list[str]:
        """Remove every earlier snapshot and its files, and look at what is left. Returns a sentence for each thing."""
        try:
            with refusable():
                self._purge_current_snapshot()
                held = self._note_files()
                # By id, since a branch's own retention overrides `older_than` and `retain_last`.
                if ids := ", ".join(f"{each}L" for each in self._earlier_snapshots()):
                    self._call("expire_snapshots", f"snapshot_ids => array({ids})")
                remains = list(self._what_metadata_keeps())
        except RefusedError as error:
            return [f"The earlier snapshots of the table {self._name} keep the rows: {error}"]
        try:
            with refusable():
                listed = self._listed_files(self._sql_name)
                self._delete_expired(held - listed)
                self._delete(self._location.files, [self._note_path])
                remains += self._what_strays_keep(listed)
        except RefusedError as error:
            remains.append(f"The old files of the table {self._name} could not be checked, and may remain: {error}")
        return remains

    def _purge_current_snapshot(self) -> None:
        """A manifest quotes the rows of a file that it lists as deleted, so none such may stay."""
        self._call("rewrite_manifests")
        if self._lists_deleted_rows():  # it leaves a lone manifest as it is
            self._call("rewrite_data_files", "options => map('rewrite-all', 'true', 'remove-dangling-deletes', 'true')")
            self._call("rewrite_manifests")
        # The next snapshot drops a manifest that has no live file.
        self._change(f"INSERT INTO {self._sql_name} SELECT * FROM {self._sql_name} LIMIT 0")

    def _lists_deleted_rows(self) -> bool:
        """Whether the current snapshot has an entry for a deleted file, or a file of row deletes."""
        return bool(self._metadata("entries").where("status = 2 OR data_file.content > 0").take(1))

    def _earlier_snapshots(self) -> list[int]:
        """Those that no branch or tag stands at."""
        earlier = self._metadata("snapshots").join(self._metadata("refs"), "snapshot_id", "anti")
        return [row[0] for row in earlier.select("snapshot_id").collect()]

    def _what_metadata_keeps(self) -> Iterator[str]:
        if earlier := self._earlier_snapshots():
            yield f"{len(earlier)} earlier snapshots of the table {self._name} did not expire, and keep the rows."
        if kept := sorted(row[0] for row in self._metadata("refs").where("name != 'main'").select("name").collect()):
            yield f"The branches and tags {kept} of the table {self._name} keep their rows."
        if self._lists_deleted_rows():
            yield f"The current snapshot of the table {self._name} still lists deleted rows."

    @property
    def _note_path(self) -> str:
        return f"{self._location.root}/_expiring/{self._name}.json"

    def _note_files(self) -> set[str]:
        """Write down and return the files that the table has held.

        Iceberg drops snapshots first and their files after, so a crash between would leave files that nothing names.
        """
        held = self._noted_files() | self._listed_files(self._sql_name)
        current = [row[0] for row in self._metadata("refs").where("name = 'main'").select("snapshot_id").collect()]
        self._location.fence.write(self._note_path, json.dumps({"snapshots": current, "files": sorted(held)}).encode())
        return held

    def _noted_files(self) -> set[str]:
        """What an interrupted attempt wrote down, unless that was of another table that then had this name."""
        if self._location.files.exists(self._note_path):
            with suppress(json.JSONDecodeError):  # it was cut short, before anything expired
                note = json.loads(self._location.files.read(self._note_path))
                if self._metadata("snapshots").where(F.col("snapshot_id").isin(note["snapshots"])).take(1):
                    return set(note["files"])
        return set()

    def _delete_expired(self, paths: Collection[str]) -> None:
        """Delete those of these files that are still there. Iceberg only logs a file that it fails to delete."""
        location = self._folder_of(self._sql_name)
        elsewhere = {path.rpartition("/")[0] for path in paths if not path.startswith(f"{location}/")}
        for folder in (location, *elsewhere):
            files, found = self._files_below(folder)
            self._delete(files, [found[path][0] for path in found.keys() & paths])

    def _what_strays_keep(self, listed: set[str]) -> Iterator[str]:
        """Of the files in the table's folder that no table lists, such as a killed run wrote and never committed."""
        location = self._folder_of(self._sql_name)
        _, found = self._files_below(location)
        kinds = {"data": ".parquet", "metadata": ".avro"}
        strays = {
            path
            for path in found.keys() - listed
            for folder, ending in kinds.items()
            if path.startswith(f"{location}/{folder}/") and path.endswith(ending) and found[path][1] > _EMPTY_FILE_BYTES
        }
        if strays:
            strays -= self._files_of_neighbours(location)
        data = {path for path in strays if path.endswith(".parquet")}
        if data and not self._may_hold_removed_documents(data):
            strays -= data
        if strays:
            yield (
                f"{len(strays)} files in the folder of the table {self._name}, such as {min(strays)}, are in none of "
                "its snapshots and may hold the rows. If no other table has that folder, run remove_orphan_files."
            )

    def _files_of_neighbours(self, location: str) -> set[str]:
        """The files of the namespace's other tables that have this location."""
        schema, theirs = self._location.catalog_schema, set()
        for row in self._query(f"SHOW TABLES IN {schema}"):
            other = f"{schema}.{quoted(row['tableName'])}"
            with suppress(RefusedError), refusable():  # a view, or a table that is closed to us
                if row["tableName"] != self._name and self._folder_of(other) == location:
                    theirs |= self._listed_files(other)
        return theirs

    def _may_hold_removed_documents(self, paths: Collection[str]) -> bool:
        """Whether these Parquet files have a `doc_id` that the table has not, or cannot be read."""
        ids = self._spark.table(self._sql_name).select("doc_id")
        with suppress(RefusedError), refusable():
            theirs = self._spark.read.schema(ids.schema).parquet(*map(literal, paths)).dropna()
            return not theirs.join(ids, "doc_id", "anti").isEmpty()
        return True

    def _files_below(self, folder: str) -> tuple[Files, dict[str, tuple[str, int]]]:
        """The file system, and for each file's path as Iceberg spells it, our own spelling and its size."""
        files, root = locate(self._spark, folder)
        return files, {folder + path.removeprefix(root): (path, size) for path, size, _ in files.walk(root)}

    def _listed_files(self, table: str) -> set[str]:
        paths = (self._metadata(name, table).select(column) for name, column in _PATH_COLUMNS.items())
        return {row[0] for some in paths for row in some.collect()}

    def _folder_of(self, table: str) -> str:
        described = self._query(f"DESCRIBE TABLE EXTENDED {table}")
        return [row[1] for row in described if row[0] == "Location"][-1].rstrip("/")

    def _metadata(self, name: str, table: str | None = None) -> DataFrame:
        self._spark.catalog.refreshTable(table or self._sql_name)
        return self._spark.table(f"{table or self._sql_name}.{name}")

    def _call(self, procedure: str, *arguments: str) -> None:
        catalog = quoted(self._spark.catalog.getTable(self._sql_name).catalog or "spark_catalog")
        given = ", ".join([f"table => '{self._sql_name}'", *arguments])
        self._change(f"CALL {catalog}.system.{procedure}({given})")
