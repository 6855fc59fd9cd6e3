"""The caller's DataFrame of files, checked, with its columns sorted by what they are for."""

from collections.abc import Iterable

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.errors import UsageError
from mineru_spark.core.options import Options
from mineru_spark.spark import udfs
from mineru_spark.spark.cluster import task_heap_mb
from mineru_spark.spark.hidden_columns import PREFIX, ROOT_ID, SOURCE, SPLIT, WINDOWS
from mineru_spark.spark.schemas import named
from mineru_spark.worker.heap_limit import HEAP_PER_FILE_BYTE

# Begins the keys of the column metadata in which `read_pdfs` notes where the files came from.
_NOTES = "mineru_spark_"
# Many tables have columns of these names. The caller's then keeps the name, and ours gets a prefix.
YIELDING_COLUMNS = ("parent_id", "metadata")


class Inputs:
    """An input DataFrame with `doc_id` and `path` added.

    Raises UsageError if a column is missing or has a wrong type.
    """

    def __init__(self, pdfs: DataFrame, options: Options) -> None:
        if "max_file_mb" not in options.model_fields_set:
            bearable = task_heap_mb(pdfs.sparkSession) // HEAP_PER_FILE_BYTE
            options = options.model_copy(update={"max_file_mb": min(options.max_file_mb, bearable)})
        self._options, self.max_bytes = options, options.max_file_mb << 20
        self._types = {field.name: field.dataType for field in pdfs.schema}
        if taken := [name for name in pdfs.columns if name.lower().startswith(PREFIX)]:
            raise UsageError(f"Columns that begin with {PREFIX} are ours. Rename {taken} with withColumnRenamed.")
        self._require(options.content_column, "content_column", T.BinaryType, "binary")
        id_column = options.id_column or ("doc_id" if "doc_id" in self._types else "path")
        self._require(id_column, "id_column", (T.StringType, T.IntegralType), "a string or an integer")
        self.id_column = id_column
        if id_column != "doc_id":
            refuse_taken_names(pdfs.columns, ["doc_id"])
        if options.password_column:
            self._require(options.password_column, "password_column", T.StringType, "a string")
        pdfs = _without_notes(pdfs)
        self.frame = pdfs.withColumn("doc_id", named(id_column))
        if "path" not in self._types:
            self.frame = self.frame.withColumn("path", F.lit(None).cast("string"))
        ours = ("doc_id", "path", options.content_column, options.password_column)
        self.kept_names = ["doc_id", "path", *(name for name in pdfs.columns if name not in ours)]
        # A file listing tells what changed without any file being read.
        self.is_listing = isinstance(self._types.get("modificationTime"), T.TimestampType) and isinstance(
            self._types.get("length"), T.IntegralType
        )

    @property
    def kept(self) -> list[Column]:
        """The columns that come through to `documents`."""
        return [named(name) for name in self.kept_names]

    @property
    def is_oversize(self) -> Column:
        return F.col("length") > self.max_bytes if self.is_listing else F.lit(False)

    def leave_oversize_unread(self, *, any_unsized: bool = True) -> None:
        """Give files over the size limit null content, without reading them, since one could exhaust the heap.

        Spark's reader skips a file only for a plain comparison of its length.
        """
        if self.is_listing:
            frame, content = self.frame, self._options.content_column
            unread = frame.where(self.is_oversize).withColumn(content, F.lit(None).cast("binary"))
            within = F.col("length") <= self.max_bytes
            self.frame = frame.where(within | F.isnull("length") if any_unsized else within).unionByName(unread)

    def split(self, rows: DataFrame, *more: Column) -> DataFrame:
        """A row for each of these files and for each file inside one, with its SOURCE and WINDOWS.

        An inner file has the other columns of the input's row, `more` among them, and that row's id in ROOT_ID.
        """
        password = self._options.password_column
        has_text_id = isinstance(self._types[self.id_column], T.StringType)
        documents = udfs.split(
            self._options,
            named(self._options.content_column),
            named(password) if password else F.lit(None).cast("string"),
            F.coalesce("length", F.lit(0)) if self.is_listing else F.lit(0),
            F.col("path") if isinstance(self._types.get("path"), T.StringType) else F.lit(""),
            F.col("doc_id"),
            has_text_id,
            task_heap_mb(rows.sparkSession),
        )
        each = rows.select(*self.kept, *more, documents.alias(SPLIT)).withColumn(SPLIT, F.explode(SPLIT))
        is_inner = F.isnotnull(f"{SPLIT}.source.parent_id")
        columns = {
            SOURCE: F.col(f"{SPLIT}.source"),
            WINDOWS: F.col(f"{SPLIT}.windows"),
            ROOT_ID: F.when(is_inner, F.col("doc_id").cast("string")),
            "doc_id": F.when(is_inner, F.col(f"{SPLIT}.doc_id")).otherwise(F.col("doc_id")),
        }
        return each.withColumns(columns | ({} if has_text_id else {"doc_id": F.col("doc_id")})).drop(SPLIT)

    def key(self, build: str) -> Column:
        """A column of hashes. One changes when its file, one of its other columns, or the options in `build` do."""
        content = F.lit("") if self.is_listing else F.sha2(named(self._options.content_column), 256)
        exact_times = {"timeZone": "UTC", "timestampFormat": "yyyy-MM-dd HH:mm:ss.SSSSSS"}
        columns = F.to_json(F.struct(*map(named, sorted(self.kept_names))), exact_times)
        return F.sha2(F.concat_ws("|", F.lit(build), content, columns), 256)

    def _require(self, name: str, option: str, allowed: type | tuple[type, ...], wording: str) -> None:
        if name not in self._types:
            raise UsageError(f"There is no column {name!r}, only {list(self._types)}. Name the right one in {option}.")
        if not isinstance(self._types[name], allowed):
            raise UsageError(f"Column {name!r} is {self._types[name].simpleString()}, but {option} must be {wording}.")


def _without_notes(pdfs: DataFrame) -> DataFrame:
    """Remove our column metadata. Spark would store it with the tables, where it describes only one run's input."""
    for field in pdfs.schema:
        if any(key.startswith(_NOTES) for key in field.metadata or {}):
            theirs = {key: value for key, value in field.metadata.items() if not key.startswith(_NOTES)}
            # Spark 3.5 keeps the old metadata if the new is empty.
            pdfs = pdfs.withMetadata(field.name, theirs or {"mineru_spark": True})
    return pdfs


def yielding_name(name: str, taken: Iterable[str]) -> str:
    """The name of one of YIELDING_COLUMNS in a result that has these columns of the caller's."""
    return f"mineru_{name}" if name in map(str.lower, taken) else name


def refuse_taken_names(columns: Iterable[str], ours: Iterable[str]) -> None:
    """Raise UsageError if one of the caller's columns has the name of one of ours."""
    reserved = set(ours) - set(YIELDING_COLUMNS)
    if taken := [name for name in columns if name.lower() in reserved]:
        raise UsageError(f"The result has columns of its own named {taken}. Rename yours with withColumnRenamed.")
