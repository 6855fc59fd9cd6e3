"""Upkeep of an Iceberg table: merging its files, and removing its earlier snapshots."""

from pyspark.sql import DataFrame

from mineru_spark.spark.files.access import locate
from mineru_spark.spark.schemas import quoted
from mineru_spark.spark.storage.table import Place


class IcebergHistory:
    """The files and snapshots of one Iceberg table. The output's lock must be held."""

    def __init__(self, place: Place, name: str, sql_name: str) -> None:
        self._place, self._spark, self._name, self._sql_name = place, place.spark, name, sql_name

    def compact(self) -> None:
        self._call("rewrite_data_files", "options => map('min-input-files', '2')")
        self._call("rewrite_manifests")

    def expire(self) -> list[str]:
        """Old snapshots stay for as long as the table's own retention says."""
        self._call("expire_snapshots")
        return []

    def erase(self) -> list[str]:
        """A manifest quotes the rows of a file that it lists as deleted, so none such may stay either."""
        self._call("rewrite_manifests")
        # It leaves a lone manifest as it is.
        if self._metadata("entries").where("status = 2 OR data_file.content > 0").take(1):
            self._call("rewrite_data_files", "options => map('rewrite-all', 'true', 'remove-dangling-deletes', 'true')")
            self._call("rewrite_manifests")
        # The next snapshot drops a manifest that has no live file.
        self._spark.createDataFrame([], self._spark.table(self._sql_name).schema).writeTo(self._sql_name).append()
        self._call("expire_snapshots", "older_than => TIMESTAMP '9999-01-01 00:00:00'", "retain_last => 1")
        self._delete_unlisted_files()
        kept = [row[0] for row in self._metadata("refs").where("name != 'main'").select("name").collect()]
        return [f"The branches and tags {kept} of the table {self._name} keep their rows."] if kept else []

    def _delete_unlisted_files(self) -> None:
        """What a crash left behind. Iceberg's own procedure refuses files younger than a day, but we hold the lock."""
        columns = {"all_files": "file_path", "all_manifests": "path", "snapshots": "manifest_list"}
        listed = {
            row[0].rpartition("/")[2]
            for name, column in columns.items()
            for row in self._metadata(name).select(column).collect()
        }
        described = self._spark.sql(f"DESCRIBE TABLE EXTENDED {self._sql_name}").collect()
        files, root = locate(self._spark, [row[1] for row in described if row[0] == "Location"][-1])
        for folder, ending in (("data", ".parquet"), ("metadata", ".avro")):
            for path in [path for path, _, _ in files.walk(f"{root}/{folder}")]:
                if path.endswith(ending) and path.rpartition("/")[2] not in listed:
                    files.delete(path)

    def _metadata(self, name: str) -> DataFrame:
        self._spark.catalog.refreshTable(self._sql_name)
        return self._spark.table(f"{self._sql_name}.{name}")

    def _call(self, procedure: str, *arguments: str) -> None:
        catalog = quoted(self._spark.catalog.getTable(self._sql_name).catalog or "spark_catalog")
        given = ", ".join([f"table => '{self._sql_name}'", *arguments])
        self._spark.sql(f"CALL {catalog}.system.{procedure}({given})").collect()
