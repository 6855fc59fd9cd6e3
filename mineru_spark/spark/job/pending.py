"""Which documents of an input are not yet in the output as they should be."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, pairwise
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.errors import Code, UsageError
from mineru_spark.core.labels import Status
from mineru_spark.core.options import Options, digest
from mineru_spark.formats.registry import ARCHIVE
from mineru_spark.spark.cluster import task_slots, try_to_cache
from mineru_spark.spark.files import listing
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.hidden_columns import IS_NEW, OVERSIZE
from mineru_spark.spark.inputs import YIELDING_COLUMNS, Inputs, refuse_taken_names, yielding_name
from mineru_spark.spark.job.inner_documents import input_id
from mineru_spark.spark.job.refresh import is_to_refresh, was_refused_by_older_reader
from mineru_spark.spark.job.results import Results
from mineru_spark.spark.job.round_rows import StagedRounds
from mineru_spark.spark.job.snapshot import packs_of
from mineru_spark.spark.packs import pack, unpack
from mineru_spark.spark.schemas import named
from mineru_spark.spark.sources import origin
from mineru_spark.spark.storage.declared import TABLES
from mineru_spark.spark.storage.output import ROWS_PER_READ, Output
from mineru_spark.worker.file_steps import GROWS_WITH_HEAP

# A round's size on a small cluster. It grows with the task slots, up to a limit, as the driver holds its ids.
ROUND_DOCUMENTS = 5000
SLOTS_PER_ROUND_SIZE = 32
MAX_ROUND_GROWTH = 4
# Documents for each task slot: so few are split in a second, and so many keep a GPU busy while a round is published.
FIRST_ROUND_PER_SLOT, LAST_ROUND_PER_SLOT = 8, 24
_IDS_PER_TASK = 1_000_000
# So few are collected as they are, which saves a shuffle and a Python worker.
_IDS_SORTED_ON_DRIVER = 20_000
# An archive counts towards a round's size as one document for each so many bytes, as in a small invoice.
_BYTES_PER_MEMBER = 50_000
_PAGE_LIMITS = ("page_memory_mb", "max_image_megapixels")


@dataclass
class RoundInput:
    """The documents of one round."""

    ids: list[Any]
    # The input's rows, in no more than so many tasks. They are read only when they are computed.
    rows: Callable[[int | None], DataFrame]
    # The output has no row of any of them.
    all_new: bool
    is_last: bool


class Pending:
    """Compares an input with an output. It holds the input's ids, columns and keys, and reads no file of a listing."""

    def __init__(self, pdfs: DataFrame, output: Output, options: Options, fingerprint: str) -> None:
        inputs, self._options, self._output = Inputs(pdfs, options), options, output
        # The inventory has no password, so it cannot stand in for a source that has them.
        self._reader = None if options.password_column else origin.reader_of(pdfs, options.content_column)
        self._is_whole_listing = pdfs in origin.FINDINGS and inputs.id_column == "path"
        self._is_in_plan = False
        if self._reader and self._is_whole_listing and origin.FINDINGS[pdfs].document_count <= listing.FILES_IN_A_PLAN:
            paths = listing.paths_in_plan(pdfs.sparkSession, origin.FINDINGS[pdfs].documents)
            inputs, self._is_in_plan = Inputs(listing.rows_of(paths, self._reader), options), True
        self.inputs = inputs
        refuse_taken_names(inputs.kept_names, TABLES["documents"].schema.names)
        self._documents = output.table("documents")
        keep_ocr = options.keep_ocr and options.uses_model
        self._pages, self.results = output.table("pages"), Results(output, fingerprint, keep_ocr)
        self._stored_by_caller: list[str] = []
        self._check_columns()
        if inputs.is_listing:  # an output inside the input folder is not more input
            inputs.frame = inputs.frame.where(~F.col("path").startswith(f"{output.root}/images/") | F.isnull("path"))
        limits: list[object] = [options.max_file_mb, options.max_document_pages]
        # Only where they are not the defaults, since released keys do not have them.
        if any(getattr(options, name) != Options.model_fields[name].default for name in _PAGE_LIMITS):
            limits += [getattr(options, name) for name in _PAGE_LIMITS]
        if options.chunk_overlap or options.chunk_tokenizer:
            limits += [options.chunk_overlap, options.chunk_tokenizer]
        limits += ["keep_ocr"] * keep_ocr
        self.key = inputs.key(digest(fingerprint, options.page_range, options.images, options.chunk_size, limits))
        # A listing has a partition for every few files, and each round would pay a task for each.
        described = inputs.frame.select(*inputs.kept, self.key.alias("input_key"), inputs.is_oversize.alias(OVERSIZE))
        self.inventory = described if self._is_in_plan else described.repartition("doc_id")
        self.document_count = 0

    def __enter__(self) -> "Pending":
        self._is_cached = not self._is_in_plan and try_to_cache(self.inventory)
        oversize = F.max(OVERSIZE).alias(OVERSIZE)
        counts = self.inventory.groupBy("doc_id").agg(F.count("*").alias("count"), oversize)
        bad = F.when((F.col("count") > 1) | F.isnull("doc_id"), F.struct("doc_id", "count"))
        overall = counts.agg(F.sum("count"), F.max(bad), oversize, F.max(F.isnull(OVERSIZE)))
        total, example, any_oversize, any_unsized = overall.collect()[0]
        if example:
            self.__exit__()
            fault = (
                "has no id" if example["doc_id"] is None else f"with the id {example['doc_id']!r} is not the only one"
            )
            raise UsageError(f"A row {fault}. Every row needs an id of its own; see id_column.")
        if any_oversize:
            self.inputs.leave_oversize_unread(any_unsized=any_unsized)
        self.document_count = total or 0
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_cached:
            self.inventory.unpersist()

    def outstanding(self, *, as_asked: bool = True) -> DataFrame:
        """The rows of the inventory that need work, with IS_NEW.

        `as_asked` adds those that `retry_failed`, a password or `refresh` has us try again.
        """
        if not self._documents.exists():
            return self.inventory.withColumn(IS_NEW, F.lit(True))
        again = F.col("error").isNotNull() if as_asked and self._options.retry_failed else F.col("will_retry")
        if as_asked and (self._options.password or self._options.password_column):
            again |= F.col("error.code").eqNullSafe(Code.ENCRYPTED.value)
        documents = self._documents.read().select(
            "doc_id", "root_doc_id", "input_key", "status", "error", "content_sha256", "will_retry"
        )
        if as_asked and self._options.refresh:
            marked = self._to_refresh().distinct().withColumn("outdated", F.lit(True))
            documents, again = documents.join(marked, "doc_id", "left"), again | F.isnotnull("outdated")
        # The size limit follows the heap, which may have grown since a file was refused.
        is_stale = F.col("status") == Status.STALE.value
        was_unread = F.isnull("content_sha256") | (is_stale & F.col("error.message").endswith(GROWS_WITH_HEAP))
        is_outer = F.isnull("root_doc_id")
        refused = F.col("error.code").eqNullSafe(Code.TOO_LARGE.value) & was_unread & is_outer
        # To try an inner file again, the input file that holds it is opened again.
        stored = F.struct(
            F.max(F.when(is_outer, F.col("input_key"))).alias("input_key"),
            F.max(again).alias("again"),
            F.max(refused).alias("refused"),
        )
        by_input = documents.groupBy(input_id(documents).alias("doc_id")).agg(stored.alias(IS_NEW))
        matched = self.inventory.join(by_input, "doc_id", "left")
        row = F.col(IS_NEW)
        is_done = (row["input_key"] == F.col("input_key")) & ~row["again"] & ~(row["refused"] & ~F.col(OVERSIZE))
        return matched.where(~F.coalesce(is_done, F.lit(False))).withColumn(IS_NEW, row.isNull())

    def round_inputs(self, slots: int) -> Iterator[RoundInput]:
        """The outstanding documents in the order of their ids, one round's worth at a time. They are found once."""
        size, plan = ROUND_DOCUMENTS * min(MAX_ROUND_GROWTH, max(1, slots // SLOTS_PER_ROUND_SIZE)), self._plan()
        # The model waits while the first round is split and the last is published. But without a reader, a small
        # round would cost another scan.
        first, last = FIRST_ROUND_PER_SLOT * slots, LAST_ROUND_PER_SLOT * slots
        has_many = 2 * (first + last) <= sum(len(unpack(each)) for each in plan[:10])
        rounds = partial(_rounds, plan, size, size)
        if self._reader and self._options.uses_model and has_many:
            rounds = partial(_rounds, plan, min(first, size), size, last)

        def ids_from(first: int) -> Iterator[list[Any]]:
            return ([row[0] for row in each] for each in islice(rounds(), first, None))

        staged = StagedRounds(self._output, ids_from, 0 if self._reader else ROWS_PER_READ)
        # An estimate writes nothing, a budget would leave most of the copy unused, and a password is never stored.
        may_stage = self._output.fence.folder and not (self._options.max_pages or self._options.password_column)
        for number, (current, upcoming) in enumerate(pairwise(chain(rounds(), [[]]))):
            ids, are_new, lengths, times = map(list, zip(*current, strict=True))
            if self._reader and self._is_whole_listing:
                rows = partial(self._listed_again, self._reader, ids, lengths, times)
            elif may_stage and number:  # the first round does not wait for the copy
                rows = partial(self._from_source, partial(staged.rows, number=number))
            else:
                rows = partial(self._from_source, partial(self._filtered, ids, times))
            yield RoundInput(ids, rows, all(are_new), is_last=not upcoming)

    def _plan(self) -> list[bytes]:
        """Packs of the id, IS_NEW, the length, and the modification time in microseconds."""
        listed = [F.col("length"), F.unix_micros("modificationTime")] if self.inputs.is_listing else [F.lit(None)] * 2
        length, modified = (each.cast("long") for each in listed)
        rows = self.outstanding().select("doc_id", IS_NEW, length.alias("length"), modified.alias("modified"))
        if self.document_count <= _IDS_SORTED_ON_DRIVER:
            return [pack(pa.Table.from_pylist([row.asDict() for row in sorted(rows.collect())]))]
        in_order = rows.repartitionByRange(1 + self.document_count // _IDS_PER_TASK, "doc_id")
        return packs_of(in_order.sortWithinPartitions("doc_id"))

    def _listed_again(
        self, reader: Files, ids: list[Any], lengths: list[Any], times: list[Any], tasks: int | None
    ) -> DataFrame:
        """A whole listing's rows with these ids, which are made from the plan with no scan."""
        spark = self.inventory.sparkSession
        packs = list(listing.packed(zip(ids, lengths, (time / 1e6 for time in times), strict=True)))
        paths = listing.paths_in_plan(spark, packs).repartition(min(len(ids), tasks or task_slots(spark)))
        return Inputs(listing.rows_of(paths, reader, self.inputs.max_bytes), self._options).frame

    def _from_source(self, choose: Callable[[DataFrame], DataFrame], tasks: int | None) -> DataFrame:
        """The rows that `choose` takes from the input. Where tasks can read its files, the inventory stands in."""
        if not self._reader:
            content = self._options.content_column, self._options.password_column
            rows = choose(self.inputs.frame.select(*self.inputs.kept, *map(named, filter(None, content))))
            return rows.coalesce(tasks) if tasks else rows
        paths = choose(self.inventory.select(*self.inputs.kept))
        read = listing.content_column(self._reader, most_bytes=self.inputs.max_bytes)
        return paths.repartition(tasks or task_slots(paths.sparkSession)).withColumn(self._options.content_column, read)

    def _filtered(self, ids: list[Any], times: list[Any], source: DataFrame) -> DataFrame:
        # Also where the round is the whole input, since a table may have grown meanwhile.
        rows = source.where(self.is_among(ids))
        if None not in times:  # Spark's plain binaryFile reader prunes only by this
            rows = rows.where(F.col("modificationTime") >= F.timestamp_micros(F.lit(min(times))))
        return rows

    def is_among(self, ids: Sequence[Any], column: str = "doc_id") -> Column:
        """A filter for these sorted ids. They travel as one text, since `isin` would call into the JVM for each."""
        listed = F.from_json(F.lit(json.dumps(ids)), T.ArrayType(self.inventory.schema["doc_id"].dataType))
        return F.col(column).between(ids[0], ids[-1]) & F.array_contains(listed, F.col(column))

    def refuse_ids_of_inputs(self, inner_ids: Sequence[str]) -> None:
        """Raise UsageError if a row of the input has one of these sorted ids, which are those of inner files."""
        for (doc_id,) in self.inventory.where(self.is_among(inner_ids)).select("doc_id").take(1) if inner_ids else ():
            raise UsageError(f"A row has the id {doc_id!r}, which is also that of a file inside another. Change it.")

    def column_name(self, name: str) -> str:
        """The name in `documents` of one of our columns, which yields to a column of the caller's."""
        return yielding_name(name, [*self.inputs.kept_names, *self._stored_by_caller])

    def _to_refresh(self) -> DataFrame:
        """The ids of the documents that `refresh` changes."""
        pages = self._pages.read()
        refused = self._documents.read().where(was_refused_by_older_reader()).select("doc_id")
        ids = pages.where(is_to_refresh(self._options)).select("doc_id").union(refused)
        if self._options.refresh == "all" or not self._options.uses_model:
            return ids
        # Where stored results were deleted, rebuilding the document would send pages to the model again.
        of_files = pages.join(self._documents.read().select("doc_id", "content_sha256"), "doc_id")
        unstored = of_files.join(self.results.stored_pages(), ["content_sha256", "page_index"], "anti")
        return ids.join(unstored.select("doc_id"), "doc_id", "anti")

    def _check_columns(self) -> None:
        """Raise UsageError now for a column that could not be written, and not after the model's work."""
        ours = {
            field.name: field.dataType.simpleString() for field in self.inputs.frame.select(*self.inputs.kept).schema
        }
        self._documents.check_columns(ours)
        declared = TABLES["documents"].schema
        for field in self._documents.read().schema if self._documents.exists() else []:
            stored, name = field.dataType.simpleString(), field.name.lower()
            if name in YIELDING_COLUMNS and stored != declared[name].dataType.simpleString():
                self._stored_by_caller.append(name)
            elif name in YIELDING_COLUMNS and ours.get(field.name, stored) != stored:
                raise UsageError(f"The output has a column {name!r} of its own. Rename yours with withColumnRenamed.")
            if ours.get(field.name, stored) != stored:
                raise UsageError(f"Column {field.name!r} is {ours[field.name]}, but {stored} in the output. Cast it.")


def _rounds(plan: list[bytes], first_size: int, size: int, last_size: int = 0) -> Iterator[list[tuple[Any, ...]]]:
    """The plan's rows, in lists that each stand for so many documents. A `last_size` is cut off a much longer end."""
    taken: list[tuple[Any, ...]] = []
    room = first_size
    for row in (row for each in plan for row in zip(*unpack(each).to_pydict().values(), strict=True)):
        if room <= 0:
            yield taken
            taken, room = [], size
        taken.append(row)
        is_archive = str(row[0]).rpartition(".")[2].lower() in ARCHIVE.extensions
        room -= max(1, (row[2] or 0) // _BYTES_PER_MEMBER) if is_archive else 1
    cut = len(taken) - last_size if len(taken) > 2 * last_size else 0
    yield from filter(None, (taken[:cut], taken[cut:]))
