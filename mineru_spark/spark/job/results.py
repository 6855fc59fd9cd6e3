"""Page results, stored once under (content hash, page index, fingerprint). Every table derives from them."""

import math
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import TRANSIENT_CODES
from mineru_spark.core.labels import Reason
from mineru_spark.core.options import Options
from mineru_spark.core.records import Page
from mineru_spark.spark import udfs
from mineru_spark.spark.cluster import frame_of, partition_keys
from mineru_spark.spark.gpu_stage import on_gpus
from mineru_spark.spark.hidden_columns import (
    SOURCE,
    WINDOWS,
)
from mineru_spark.spark.job.refresh import is_to_refresh
from mineru_spark.spark.schemas import field_names, spark_type
from mineru_spark.spark.storage.output import Output
from mineru_spark.worker.job import Job

PAGES_PER_TASK = 512


@dataclass
class Work:
    """Pages of one window that have no stored result, or one to replace."""

    doc_id: object
    content_sha256: str
    first_page: int
    pages: list[int]
    without_model: bool = False


class Results:
    def __init__(self, output: Output, fingerprint: str) -> None:
        self._table, self._fingerprint = output.page_results, fingerprint
        self._spark = output.spark

    def latest(self, hashes: DataFrame) -> DataFrame:
        """`content_sha256` and `page`: the newest result of each page of these files."""
        if not self._table.exists():
            return hashes.select("content_sha256", F.lit(None).cast(spark_type(Page)).alias("page")).limit(0)
        stored = self._stored().join(F.broadcast(hashes), "content_sha256", "semi")
        newest = F.max_by(F.struct(*field_names(Page)), "stored_at")
        return stored.groupBy("content_sha256", "page_index").agg(newest.alias("page")).drop("page_index")

    def done_pages(self, hashes: DataFrame, options: Options) -> dict[str, dict[int, bool]]:
        """For each file, the pages whose stored result is not to be retried, and whether each is to be refreshed."""
        if not self._table.exists():
            return {}
        again = F.col("error").isNotNull() if options.retry_failed else F.col("will_retry")
        verdict = F.struct(again.alias("again"), is_to_refresh(options).alias("refresh"))
        stored = self._stored().join(F.broadcast(hashes), "content_sha256", "semi")
        newest = stored.groupBy("content_sha256", "page_index").agg(F.max_by(verdict, "stored_at").alias("newest"))
        pages = F.map_from_entries(F.collect_list(F.struct("page_index", "newest.refresh")))
        return dict(map(tuple, newest.where("NOT newest.again").groupBy("content_sha256").agg(pages).collect()))

    def stored_times(self) -> DataFrame:
        """`content_sha256`, `page_index` and `stored_at` of every result."""
        if not self._table.exists():
            return self._spark.createDataFrame([], "content_sha256 string, page_index int, stored_at timestamp")
        return self._stored().select("content_sha256", "page_index", "stored_at")

    def parse_and_store(self, job: Job, files: DataFrame, piece: list[Work], slots: int) -> None:
        """Parse one piece of the files' windows, and commit it."""
        spread = on_gpus(windows_for(files, piece, slots).select("content_sha256", "window"), job.options)
        parsed = udfs.parse_window(job, F.col("window"))
        rows = spread.select("content_sha256", parsed.alias("parsed")).select("content_sha256", F.inline("parsed"))
        self._table.append(
            rows.withColumns(
                {
                    "will_retry": has_transient_error("error", "blocks"),
                    "fingerprint": F.lit(self._fingerprint),
                    "run_id": F.lit(job.id),
                    "stored_at": F.current_timestamp(),
                }
            )
        )

    def totals_of_run(self, run_id: str) -> tuple[int, int, int]:
        """Prompt tokens, completion tokens, and the pages that a CPU read in a GPU's place."""
        ours = self._stored().where(F.col("run_id") == run_id)
        fell_back = F.count_if(F.col("route_reason").contains(Reason.CPU_FALLBACK.value))
        totals = ours.agg(F.sum("prompt_tokens"), F.sum("completion_tokens"), fell_back)
        prompt, completion, on_cpu = totals.collect()[0]
        return prompt or 0, completion or 0, on_cpu

    def _stored(self) -> DataFrame:
        return self._table.read().where(F.col("fingerprint") == self._fingerprint)


def windows_of(files: DataFrame) -> DataFrame:
    windows = files.select("doc_id", f"{SOURCE}.content_sha256", F.explode(WINDOWS).alias("window"))
    return windows.withColumn("first_page", F.col("window.first_page"))


def windows_for(files: DataFrame, piece: list[Work], slots: int) -> DataFrame:
    """The windows of a piece of work, spread over tasks so that each has about as many pages."""
    pages = sum(len(work.pages) for work in piece)
    waves = math.ceil(pages / (slots * PAGES_PER_TASK))
    tasks = min(len(piece), slots * waves)
    keys = partition_keys(files.sparkSession, tasks)
    loads, plan = dict.fromkeys(keys, 0), []
    for work in sorted(piece, key=lambda work: -len(work.pages)):
        key = min(loads, key=loads.__getitem__)
        loads[key] += len(work.pages)
        plan.append((work.doc_id, work.first_page, work.pages, key))
    table = pa.table(list(map(list, zip(*plan, strict=True))), names=["doc_id", "first_page", "wanted", "task"])
    placed = frame_of(files.sparkSession, table)
    spread = windows_of(files).join(F.broadcast(placed), ["doc_id", "first_page"]).repartition(tasks, "task")
    return spread.withColumn("window", F.col("window").withField("pages", F.col("wanted").cast("array<int>")))


def has_transient_error(error: str, *arrays: str) -> Column:
    """Whether a row's error, or that of an element in one of its arrays, may be gone by the next run."""
    codes = F.concat(F.array(F.col(f"{error}.code")), *(F.col(f"{array}.error.code") for array in arrays))
    return F.coalesce(F.arrays_overlap(codes, F.array(*map(F.lit, TRANSIENT_CODES))), F.lit(False))
