"""Which documents of an input are not yet in the output as they should be."""

from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import Code, UsageError
from mineru_spark.core.options import Options, digest
from mineru_spark.spark.inputs import Inputs, refuse_taken_names
from mineru_spark.spark.job.refresh import is_to_refresh
from mineru_spark.spark.job.results import Results
from mineru_spark.spark.storage.declared import declared_schema
from mineru_spark.spark.storage.output import Output

ROUND_DOCUMENTS = 5000


class Pending:
    """Holds the input's ids and keys, which are found without reading any file of a listing."""

    def __init__(self, pdfs: DataFrame, output: Output, options: Options, fingerprint: str) -> None:
        self.inputs = inputs = Inputs(pdfs, options)
        self._options = options
        refuse_taken_names(inputs.kept_names, declared_schema("documents").names)
        self._documents = output.table("documents")
        self._pages, self._results = output.table("pages"), Results(output, fingerprint)
        self._check_columns()
        if inputs.is_listing:  # an output inside the input folder is not more input
            inputs.frame = inputs.frame.where(~F.col("path").startswith(f"{output.root}/images/") | F.isnull("path"))
        limits = (options.max_file_mb, options.max_document_pages)
        self.key = inputs.key(digest(fingerprint, options.page_range, options.images, options.chunk_size, limits))
        modified = F.col("modificationTime") if inputs.is_listing else F.lit(None).cast("timestamp")
        # A listing has a partition for every few files, and each round would pay a task for each.
        self.inventory = inputs.frame.select(
            "doc_id", self.key.alias("input_key"), modified.alias("modified"), inputs.is_oversize.alias("oversize")
        ).repartition("doc_id")
        self.document_count = 0

    def __enter__(self) -> "Pending":
        self.inventory.persist()
        oversize = F.max("oversize").alias("oversize")
        counts = self.inventory.groupBy("doc_id").agg(F.count("*").alias("count"), oversize)
        bad = F.when((F.col("count") > 1) | F.isnull("doc_id"), F.struct("doc_id", "count"))
        overall = counts.agg(F.sum("count"), F.max(bad), oversize, F.max(F.isnull("oversize")))
        total, example, any_oversize, any_unsized = overall.collect()[0]
        if example:
            self.inventory.unpersist()
            fault = (
                "has no id" if example["doc_id"] is None else f"with the id {example['doc_id']!r} is not the only one"
            )
            raise UsageError(f"A row {fault}. Every row needs an id of its own; see id_column.")
        if any_oversize:
            self.inputs.leave_oversize_unread(any_unsized=any_unsized)
        self.document_count = total or 0
        return self

    def __exit__(self, *_: object) -> None:
        self.inventory.unpersist()

    def outstanding(self) -> DataFrame:
        if not self._documents.exists():
            return self.inventory
        again = F.col("error").isNotNull() if self._options.retry_failed else F.col("will_retry")
        if self._options.password or self._options.password_column:
            again |= F.col("error.code").eqNullSafe(Code.ENCRYPTED.value)
        # The size limit follows the heap, which may have grown since a file was refused.
        too_large = F.col("error.code").eqNullSafe(Code.TOO_LARGE.value) & F.isnull("content_sha256")
        done = self._documents.read().where(~again).select("doc_id", "input_key", too_large.alias("refused"))
        if self._options.refresh:
            done = done.join(self._to_refresh(), "doc_id", "anti")
        matched = self.inventory.join(done, ["doc_id", "input_key"], "left")
        return matched.where(F.isnull("refused") | (F.col("refused") & ~F.col("oversize"))).drop("refused")

    def rounds(self) -> Iterator[tuple[DataFrame, int]]:
        """The outstanding input rows and their number, a bounded lot at a time."""
        after = F.lit(True)
        while True:
            upcoming = self.outstanding().where(after).orderBy("doc_id").limit(ROUND_DOCUMENTS)
            found = upcoming.select("doc_id", F.unix_micros("modified")).collect()
            if not found:
                return
            rows = self.inputs.frame
            if len(found) < self.document_count:
                rows = rows.where(F.col("doc_id").isin([row[0] for row in found]))
                if all(row[1] is not None for row in found):  # Spark's plain binaryFile reader prunes only by this
                    oldest = F.timestamp_micros(F.lit(min(row[1] for row in found)))
                    rows = rows.where(F.col("modificationTime") >= oldest)
            yield rows, len(found)
            if len(found) < ROUND_DOCUMENTS:
                return
            after = F.col("doc_id") > found[-1][0]

    def _to_refresh(self) -> DataFrame:
        """The ids of the documents that `refresh` changes."""
        documents = self._documents.read().select("doc_id", "content_sha256", "parsed_at")
        pages, stored = self._pages.read(), self._results.stored_times()
        outdated = pages.where(is_to_refresh(self._options)).select("doc_id")
        # A refresh that died between two tables has left new rows in `pages` under an old one in `documents`.
        newest = stored.groupBy("content_sha256").agg(F.max("stored_at").alias("stored_at"))
        half_written = documents.join(newest, "content_sha256").where("stored_at > parsed_at").select("doc_id")
        ids = outdated.union(half_written)
        if self._options.refresh == "all" or not self._options.uses_model:
            return ids
        # Where stored results were deleted, rebuilding the document would send pages to the model again.
        unstored = pages.join(documents, "doc_id").join(stored, ["content_sha256", "page_index"], "anti")
        return ids.join(unstored.select("doc_id"), "doc_id", "anti")

    def _check_columns(self) -> None:
        """Refuse now what would only fail at the write, after the model's work."""
        ours = {
            field.name: field.dataType.simpleString() for field in self.inputs.frame.select(*self.inputs.kept).schema
        }
        self._documents.check_column_names(ours)
        for field in self._documents.read().schema if self._documents.exists() else []:
            if ours.get(field.name, stored := field.dataType.simpleString()) != stored:
                raise UsageError(f"Column {field.name!r} is {ours[field.name]}, but {stored} in the output. Cast it.")
