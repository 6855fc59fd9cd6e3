"""One round of a run: a lot of files, read and split once, from which pieces are parsed and tables written."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import LedgerError
from mineru_spark.core.options import Options
from mineru_spark.spark import udfs
from mineru_spark.spark.hidden_columns import (
    DOCUMENT,
    PAGES,
    SOURCE,
    SPLIT,
    STORED_SHA256,
    WANTED_PAGES,
    WINDOWS,
)
from mineru_spark.spark.job.pending import Pending
from mineru_spark.spark.job.results import Results, Work, has_transient_error, windows_of
from mineru_spark.spark.storage.declared import DOCUMENT_COLUMNS, TABLE_KEYS
from mineru_spark.spark.storage.output import Output


@dataclass
class Plan:
    work: list[Work] = field(default_factory=list)
    documents: int = 0
    duplicates: int = 0
    unreadable: int = 0
    pages: int = 0
    pages_stored: int = 0


@contextmanager
def kept_on_disk(frame: DataFrame) -> Iterator[DataFrame]:
    try:
        yield frame.persist(StorageLevel.DISK_ONLY)
    finally:
        frame.unpersist()


def split_files(pending: Pending, rows: DataFrame) -> DataFrame:
    inputs = pending.inputs
    split = rows.select(*inputs.kept, pending.key.alias("input_key"), inputs.split().alias(SPLIT))
    return split.withColumns({SOURCE: F.col(f"{SPLIT}.source"), WINDOWS: F.col(f"{SPLIT}.windows")}).drop(SPLIT)


def plan(files: DataFrame, results: Results, options: Options, seen: set[str]) -> Plan:
    """The pages to parse: those with no stored result or one to refresh, once for each content not yet `seen`."""
    layout = files.select("doc_id", f"{SOURCE}.content_sha256", f"{WINDOWS}.first_page", f"{WINDOWS}.pages").collect()
    done = results.done_pages(files.select(f"{SOURCE}.content_sha256"), options)
    planned = Plan(documents=len(layout))
    for doc_id, sha256, first_pages, window_pages in sorted(layout):
        planned.pages += sum(map(len, window_pages))
        if not first_pages:
            planned.unreadable += 1
        elif sha256 in seen:
            planned.duplicates += 1
        else:
            seen.add(sha256)
            stored = done.get(sha256, {})
            for first_page, pages in zip(first_pages, window_pages, strict=True):
                missing = [page for page in pages if page not in stored]
                outdated = [page for page in pages if stored.get(page)]
                planned.pages_stored += len(pages) - len(missing) - len(outdated)
                if options.refresh == "text":
                    lots = [(missing, False), (outdated, True)]
                else:
                    lots = [(sorted(missing + outdated), False)]
                planned.work += [Work(doc_id, sha256, first_page, lot, free) for lot, free in lots if lot]
    return planned


def publish(files: DataFrame, results: Results, output: Output, options: Options, expected: int, tasks: int) -> int:
    """Build these files' rows from the stored results and put them in the tables. Returns the crops that failed."""
    described = files.withColumn(WANTED_PAGES, F.flatten(f"{WINDOWS}.pages")).drop(WINDOWS)
    latest = results.latest(files.select(f"{SOURCE}.content_sha256"))
    stored = latest.groupBy(F.col("content_sha256").alias(STORED_SHA256)).agg(F.collect_list("page").alias(PAGES))
    joined = described.join(stored, F.col(f"{SOURCE}.content_sha256") == F.col(STORED_SHA256), "left")
    pages = F.filter(PAGES, lambda page: F.array_contains(WANTED_PAGES, page["page_index"]))
    # Each task leaves a file in every table, which every later round opens.
    built = joined.coalesce(tasks).withColumn(DOCUMENT, udfs.assemble_document(options, F.col(SOURCE), pages))
    with kept_on_disk(built.drop(SOURCE, WANTED_PAGES, STORED_SHA256, PAGES)) as documents:
        # Assembly has checked each document's pages; this checks the documents, before anything is committed.
        if (found := documents.count()) != expected:
            raise LedgerError(f"{expected} documents went in and {found} came out. Did the input change meanwhile?")
        failed_crops = _save_figures(files, documents, output, options) if options.images else 0
        for name, key in TABLE_KEYS.items():
            output.table(name).replace(F.broadcast(documents.select("doc_id")), _rows_of(name, documents), key)
    return failed_crops


def _rows_of(table: str, documents: DataFrame) -> DataFrame:
    if table != "documents":
        return documents.select("doc_id", F.inline(f"{DOCUMENT}.{table}"))
    return documents.withColumns(
        {
            **{name: F.col(DOCUMENT)[name] for name in DOCUMENT_COLUMNS},
            "parsed_at": F.current_timestamp(),
            "will_retry": has_transient_error(f"{DOCUMENT}.error", f"{DOCUMENT}.pages", f"{DOCUMENT}.blocks"),
        }
    ).drop(DOCUMENT)


def _save_figures(files: DataFrame, documents: DataFrame, output: Output, options: Options) -> int:
    """Crops are cut from the stored boxes, so asking for them later costs no inference."""
    figures = _rows_of("blocks", documents).where("image_path IS NOT NULL")
    figure = F.struct("page_index", "bbox", "angle", "image_path")
    by_document = figures.groupBy("doc_id").agg(F.collect_list(figure).alias("figures"))
    in_window = F.filter("figures", lambda each: F.array_contains("window.pages", each["page_index"]))
    windows = windows_of(files).join(by_document, "doc_id").withColumn("figures", in_window).where("size(figures) > 0")
    crops = windows.select(udfs.crop_figures(options, F.col("window"), F.col("figures")).alias("crops"))
    failed = 0
    for path, jpeg in crops.select(F.inline("crops")).toLocalIterator():
        if jpeg is None:
            failed += 1
        else:
            output.files.write(f"{output.root}/{path}", bytes(jpeg))
    return failed
