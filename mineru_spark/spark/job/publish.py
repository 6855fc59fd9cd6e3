"""From a round's stored pages to its rows in the tables."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import LedgerError
from mineru_spark.core.labels import Status
from mineru_spark.core.options import Options
from mineru_spark.spark import udfs
from mineru_spark.spark.cluster import frame_of
from mineru_spark.spark.files.access import for_each_row
from mineru_spark.spark.hidden_columns import (
    DOCUMENT,
    EARLIER_BLOCKS,
    OWN_WINDOW,
    PAGES,
    ROOT_ID,
    SOURCE,
    STORED_SHA256,
    WANTED_PAGES,
    WINDOWS,
)
from mineru_spark.spark.job.inner_documents import is_inside_any
from mineru_spark.spark.job.pending import Pending
from mineru_spark.spark.job.results import PAGES_PER_FILE, has_transient_error, windows_of
from mineru_spark.spark.job.round import Round, is_fault_of_the_run
from mineru_spark.spark.job.stale import has_failed, keeping_good_rows
from mineru_spark.spark.storage.declared import DOCUMENT_COLUMNS, DOCUMENT_TABLES
from mineru_spark.spark.storage.long_lists import ROWS_PER_SLICE, SLICES, SlicedDocument, sliced
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.storage.table import Ids

# About a second of assembling. Each task writes a file to each table.
_LEAST_PAGES_PER_TASK = 80


@dataclass
class Published:
    """Counts of what publishing one round did."""

    written: int
    # Documents that this run could not open, and that keep the rows of an earlier one.
    unopened: int
    images_failed: int
    # The input's files that are left for the next run.
    deferred: int


@dataclass
class Publisher:
    """Assembles a round's documents from their stored pages, and commits them to the tables."""

    output: Output
    pending: Pending
    options: Options
    run_id: str
    # How many inner documents were removed because their container no longer has them.
    removed: int = 0

    def publish(self, round: Round, slots: int, left_out: set[Any]) -> Published:
        """Write a round's documents, except those `left_out`, which have pages that are not stored yet."""
        unopened, deferred = self._unopened(round), len(left_out - round.roots.keys())
        files, dropped = round.files, sorted(left_out | unopened)
        if dropped:
            files = files.where(~self.pending.is_among(dropped))
        expected = len(round.hashes) - len(dropped)
        if not expected and self.output.table("documents").exists():
            return Published(0, len(unopened), 0, deferred)
        tasks = max(1, min(slots, expected), round.pages // PAGES_PER_FILE)
        commit = self.output.draft_commit(self._documents(files, round, tasks))
        # Assembly has checked each document's pages; this checks the documents, before anything is committed.
        is_long = F.size(f"{DOCUMENT}.{SLICES}.table") > 0
        found, failed, long = commit.rows.agg(F.count("*"), F.count_if(has_failed()), F.count_if(is_long)).collect()[0]
        if found != expected:
            commit.discard()
            raise LedgerError(f"{expected} documents went in and {found} came out. Did the input change meanwhile?")
        if failed and not round.round_input.all_new:
            stored = self.output.documents.where(F.col("doc_id").between(min(round.hashes), max(round.hashes)))
            if (rows := keeping_good_rows(commit.rows, stored)) is not None:
                first_draft, commit = commit, self.output.draft_commit(rows)
                first_draft.discard()
        images_failed = self._save_figures(files, commit.rows, tasks) if self.options.images else 0
        self._remove_former_members(round, left_out)
        commit.apply(all_new=round.round_input.all_new, may_have_slices=bool(long))
        return Published(expected, len(unopened), images_failed, deferred)

    def _remove_former_members(self, round: Round, left_out: set[Any]) -> None:
        """Remove the inner documents that their changed container no longer has.

        This comes before the container's own commit, so that a run after a crash opens it again.
        """
        ids = [each for each in round.round_input.ids if each not in left_out]
        if round.round_input.all_new or not ids or not isinstance(ids[0], str):
            return
        stored = self.output.documents.select("doc_id", "root_doc_id")
        inner = stored.where(self.pending.is_among(ids, "root_doc_id")).select("doc_id").collect()
        absent = (each for (each,) in inner if each not in round.hashes)
        if gone := [{"doc_id": each} for each in absent if not is_inside_any(each, round.unopened)]:
            self.removed += self.output.remove(frame_of(self.output.spark, gone, stored.select("doc_id").schema))

    def _unopened(self, round: Round) -> set[Any]:
        """The documents that this run could not open, as for a missing password, but that an earlier run read.

        They keep their rows.
        """
        if round.round_input.all_new or not round.has_faults_of_the_run:
            return set()
        old = self.output.documents.where(F.col("status") != Status.FAILED.value).alias("old")
        new = round.files.where(is_fault_of_the_run()).alias("new")
        sha256 = F.col(f"new.{SOURCE}.content_sha256")
        is_same = sha256 == F.col("old.content_sha256")
        if self.pending.inputs.is_listing and {"length", "modificationTime"} <= set(old.columns):
            alike = [F.col(f"new.{name}") == F.col(f"old.{name}") for name in ("length", "modificationTime")]
            is_same = F.coalesce(is_same, alike[0] & alike[1])
        return {row[0] for row in new.join(old, "doc_id").where(is_same).select("doc_id").collect()}

    def _documents(self, files: DataFrame, round: Round, tasks: int) -> DataFrame:
        """The rows of a commit: each document's row, with its rows of the other tables in DOCUMENT."""
        window = F.get(WINDOWS, 0)
        own_window = F.when(window["depends_on_name"], window["pdf"])
        described = files.withColumns({WANTED_PAGES: F.flatten(f"{WINDOWS}.pages"), OWN_WINDOW: own_window})
        best = self.pending.results.best(files.select(f"{SOURCE}.content_sha256"), round.contents)
        stored = best.groupBy(F.col("content_sha256").alias(STORED_SHA256)).agg(F.collect_list("page").alias(PAGES))
        joined = described.drop(WINDOWS).join(stored, F.col(f"{SOURCE}.content_sha256") == F.col(STORED_SHA256), "left")
        pages = F.filter(PAGES, lambda page: F.array_contains(WANTED_PAGES, page["page_index"]))
        earlier, blocks = None, self.output.table("blocks")
        # Blocks that keep their ids let a chunk's row stay untouched. Parquet rewrites its file anyway.
        if blocks.HAS_HISTORY and not round.round_input.all_new:
            block = F.struct("page_index", "block_index", "block_id", "content", "bbox")
            ours = Ids(files.select("doc_id"), min(round.hashes), max(round.hashes)).rows_in(blocks.read())
            joined = joined.join(
                ours.groupBy("doc_id").agg(F.collect_list(block).alias(EARLIER_BLOCKS)), "doc_id", "left"
            )
            earlier = F.col(EARLIER_BLOCKS)
        slicing = partial(sliced, rows_per_slice=ROWS_PER_SLICE)
        assembled = udfs.assemble_document(
            self.options,
            F.col(SOURCE),
            pages,
            earlier=earlier,
            own=F.col(OWN_WINDOW),
            finish=slicing,
            hint=SlicedDocument,
        )
        # Spark would size the tasks by their bytes, and leave seconds of Python's work to one.
        worth = min(tasks, round.pages // _LEAST_PAGES_PER_TASK)
        spread = joined.repartition(worth, "doc_id") if worth > 1 else joined.coalesce(tasks)
        built = spread.withColumn(DOCUMENT, assembled)
        document = F.col(DOCUMENT)
        rows = built.withColumns(
            {
                **{self.pending.column_name(name): document[name] for name in DOCUMENT_COLUMNS},
                "parsed_at": F.current_timestamp(),
                "will_retry": has_transient_error(f"{DOCUMENT}.error", f"{DOCUMENT}.pages", f"{DOCUMENT}.blocks"),
                "run_id": F.lit(self.run_id),
                "root_doc_id": F.col(ROOT_ID),
                "skipped_members": F.col(f"{SOURCE}.skipped_members"),
            }
        ).drop(SOURCE, ROOT_ID, WANTED_PAGES, OWN_WINDOW, STORED_SHA256, PAGES, EARLIER_BLOCKS)
        parts = (each.build(document, self.run_id).alias(name) for name, each in DOCUMENT_TABLES.items() if each.build)
        return rows.withColumn(DOCUMENT, F.struct(*parts, document[SLICES].alias(SLICES)))

    def _save_figures(self, files: DataFrame, documents: DataFrame, tasks: int) -> int:
        """Cut and save the crops, and return how many failed.

        They come from the stored boxes, so they cost no inference.
        """
        figures = documents.select("doc_id", F.inline(f"{DOCUMENT}.blocks")).where("image_path IS NOT NULL")
        figure = F.struct("page_index", "block_index", "bbox", "angle", "image_path")
        by_document = figures.groupBy("doc_id").agg(F.collect_list(figure).alias("figures"))
        in_window = F.filter("figures", lambda each: F.array_contains("window.pages", each["page_index"]))
        windows = windows_of(files).join(by_document, "doc_id").withColumn("figures", in_window)
        cut = udfs.crop_figures(self.options, F.col("window"), F.col("figures"))
        crops = windows.where("size(figures) > 0").repartition(tasks).select(cut.alias("crops"))
        on_executors, root = self.output.files_on_executors, self.output.root
        fence = self.output.fence.through(on_executors or self.output.files)

        def save(path: str, jpeg: bytes | None) -> bool | None:
            """True for a crop that could not be cut."""
            if jpeg is None:
                return True
            fence.write(f"{root}/{path}", bytes(jpeg))
            return None

        return len(for_each_row(crops.select(F.inline("crops")), save, "boolean", on_executors=bool(on_executors)))
