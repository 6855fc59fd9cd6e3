"""Page results, stored once under (content hash, page index, fingerprint). Every table derives from them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.errors import TRANSIENT_CODES, Code, LedgerError
from mineru_spark.core.labels import Reason
from mineru_spark.core.options import OCR_FINGERPRINT, Options
from mineru_spark.core.records import Page
from mineru_spark.spark import udfs
from mineru_spark.spark.cluster import frame_of, partition_keys
from mineru_spark.spark.gpu_stage import on_gpus
from mineru_spark.spark.hidden_columns import SOURCE, WINDOWS
from mineru_spark.spark.job.refresh import is_outdated_office_page, is_to_refresh
from mineru_spark.spark.job.result_index import HASH_DIGITS, ResultIndex
from mineru_spark.spark.schemas import field_names, spark_type
from mineru_spark.spark.storage.formats.parquet import file_name
from mineru_spark.spark.storage.output import Output
from mineru_spark.worker.job import Job

# Every reader opens every file of a table, and a changed document costs the rewriting of its file.
PAGES_PER_FILE = 20_000
# Files are merged only if at least this many would become one.
FILES_WORTH_MERGING = 8


@dataclass
class Work:
    """Pages of one window that have no stored result, or one to replace."""

    doc_id: object
    content_sha256: str
    first_page: int
    pages: list[int]
    without_model: bool = False


@dataclass
class PieceResult:
    """What one piece of work, which is one Spark job, stored and left undone."""

    files: list[str]
    pages: int
    prompt_tokens: int
    completion_tokens: int
    # Pages that an executor read on its CPU because its GPU could not be used.
    pages_on_cpu: int
    # What its tasks did not begin in time.
    left_undone: list[Work]


class Results:
    """Looks up, parses and stores the pages of one run's fingerprint, in the table `page_results`."""

    def __init__(self, output: Output, fingerprint: str, keep_ocr: bool = False) -> None:
        self._table, self._fingerprint, self._keep_ocr = output.page_results, fingerprint, keep_ocr
        self._spark, self._index = output.spark, ResultIndex()
        self._knows_earlier_runs = False

    def look_up(
        self, hashes: DataFrame, listed: Collection[str], options: Options, *, is_last: bool
    ) -> dict[str, dict[int, bool]]:
        """For each file, its pages that are not to be retried, and whether each is to be refreshed. Reads no text.

        `hashes` and `listed` hold the same hashes, as a DataFrame and on the driver. Earlier runs' keys are scanned
        once in a run.
        """
        if not (self._knows_earlier_runs or is_last):
            self._index_earlier_runs()
        if not self._knows_earlier_runs and self._table.exists():
            rows = self._table.read()
        elif files := self._index.files_of(listed):
            rows = self._table.read_files(files)
        else:
            return {}
        again = F.col("error").isNotNull() if options.retry_failed else _is_worth_retrying()
        # Splitting has read such a page anyway, and it must fit its neighbours.
        again |= is_outdated_office_page() & ~is_to_refresh(options)
        verdict = F.struct(again.alias("again"), is_to_refresh(options).alias("refresh"))
        stored = self._for_contents(rows.withColumn("file", file_name(rows)), hashes)
        by_page = stored.groupBy("content_sha256", "page_index").agg(
            F.max_by(verdict, _precedence()).alias("best"), F.max_by("file", _precedence()).alias("file")
        )
        done = F.when(~F.col("best.again"), F.struct("page_index", "best.refresh"))
        found = by_page.groupBy("content_sha256").agg(F.map_from_entries(F.collect_list(done)), F.collect_set("file"))
        collected = found.collect()
        if not self._knows_earlier_runs:
            self._add_to_index((name, row[0]) for row in collected for name in row[2])
        return {row[0]: row[1] for row in collected}

    def _index_earlier_runs(self) -> None:
        """Scan the keys of all stored pages once, to learn which file has which content."""
        if self._table.exists():
            rows = self._table.read()
            keys = self._with_our_fingerprint(rows.withColumn("file", file_name(rows)))
            by_file = keys.groupBy("file").agg(F.collect_set(F.substring("content_sha256", 1, HASH_DIGITS)))
            for name, hashes in by_file.toLocalIterator():
                self._index.add(name, hashes)
        self._knows_earlier_runs = True

    def _add_to_index(self, files_and_hashes: Iterable[tuple[str, str]]) -> None:
        for name, pairs in groupby(sorted(files_and_hashes), itemgetter(0)):
            self._index.add(name, map(itemgetter(1), pairs))

    def best(self, hashes: DataFrame, listed: Collection[str]) -> DataFrame:
        """`content_sha256` and `page`: the result that counts for each page of these files, which were looked up."""
        if not (files := self._index.files_of(listed)):
            return hashes.select("content_sha256", F.lit(None).cast(spark_type(Page)).alias("page")).limit(0)
        best = F.max_by(F.struct(*field_names(Page)), _precedence()).alias("page")
        stored = self._for_contents(self._table.read_files(files), hashes)
        return stored.groupBy("content_sha256", "page_index").agg(best).drop("page_index")

    def merge(self, files: Collection[str], work: Collection[Work]) -> None:
        """Merge the many small files that a round's tasks wrote into a few."""
        count = 1 + sum(len(each.pages) for each in work) // PAGES_PER_FILE
        if len(files) > count * FILES_WORTH_MERGING:
            for name in self._table.merge_files(files, count):
                self._index.add(name, (each.content_sha256 for each in work))
            self._index.remove(files)

    def stored_pages(self) -> DataFrame:
        """`content_sha256` and `page_index` of every result."""
        if not self._table.exists():
            return self._spark.createDataFrame([], "content_sha256 string, page_index int")
        return self._with_our_fingerprint(self._table.read()).select("content_sha256", "page_index")

    def parse_and_store(self, job: Job, files: DataFrame, piece: list[Work], slots: int) -> PieceResult:
        """Parse one piece of the files' windows, and commit it."""
        spread = on_gpus(windows_for(files, piece, slots).select("content_sha256", "window"), job.options)
        parsed = udfs.parse_window(job, F.col("window"))
        rows = spread.select("content_sha256", parsed.alias("parsed")).select("content_sha256", F.inline("parsed"))
        bookkeeping = {
            "will_retry": has_transient_error("error", "blocks"),
            "fingerprint": F.lit(self._fingerprint),
            "run_id": F.lit(job.id),
            "stored_at": F.current_timestamp(),
        }
        names = self._table.append_files(rows.withColumns(bookkeeping))
        on_cpu = F.col("route_reason").contains(Reason.CPU_FALLBACK.value)
        counted = ("content_sha256", "page_index", "prompt_tokens", "completion_tokens", on_cpu)
        stored = self._table.read_files(names)
        written = stored.select(*counted, file_name(stored)).collect()
        self._add_to_index((row[5], row[0]) for row in written)
        done = {(row[0], row[1]) for row in written}
        left = (
            replace(work, pages=[at for at in work.pages if (work.content_sha256, at) not in done]) for work in piece
        )
        prompt, completion, fell_back = (sum(row[column] for row in written) for column in (2, 3, 4))
        if not written:
            raise LedgerError(
                f"A piece of {len(piece)} windows came back with no page. Did the input change meanwhile?"
            )
        return PieceResult(names, len(written), prompt, completion, fell_back, [work for work in left if work.pages])

    def _with_our_fingerprint(self, rows: DataFrame) -> DataFrame:
        is_ours = F.col("fingerprint") == self._fingerprint
        is_kept = F.col("fingerprint").startswith(OCR_FINGERPRINT) & F.isnull("error")
        return rows.where(is_ours | is_kept if self._keep_ocr else is_ours)

    def _for_contents(self, rows: DataFrame, hashes: DataFrame) -> DataFrame:
        return self._with_our_fingerprint(rows).join(F.broadcast(hashes), "content_sha256", "semi")


def _is_worth_retrying() -> Column:
    """Whether a stored result is an error that another run may not have: a transient one, or a size limit."""
    return F.col("will_retry") | F.col("error.code").eqNullSafe(Code.TOO_LARGE.value)


def _precedence() -> Column:
    """A sort key whose highest value marks the result that counts for a page.

    That is the newest, unless it is worth retrying and an older one is not. Under `keep_ocr`, a model's result
    counts before that of OCR.
    """
    return F.struct(~_is_worth_retrying(), ~F.col("fingerprint").startswith(OCR_FINGERPRINT), "stored_at")


def without_superseded(stored: DataFrame) -> DataFrame:
    """Of each page under each fingerprint, only the result that counts."""
    best = F.max_by(F.struct(*stored.columns), _precedence()).alias("best")
    return stored.groupBy("content_sha256", "page_index", "fingerprint").agg(best).select("best.*")


def windows_of(files: DataFrame) -> DataFrame:
    """A row for each window of each file."""
    windows = files.select("doc_id", f"{SOURCE}.content_sha256", F.explode(WINDOWS).alias("window"))
    return windows.withColumn("first_page", F.col("window.first_page"))


def windows_for(files: DataFrame, piece: list[Work], slots: int) -> DataFrame:
    """The windows of a piece of work, spread over tasks so that each has about as many pages."""
    tasks = min(len(piece), slots)
    keys = partition_keys(files.sparkSession, tasks)
    loads, plan = dict.fromkeys(keys, 0), []
    for work in sorted(piece, key=lambda work: -len(work.pages)):
        key = min(loads, key=loads.__getitem__)
        loads[key] += len(work.pages)
        plan.append({"doc_id": work.doc_id, "first_page": work.first_page, "wanted": work.pages, "task": key})
    schema = T.StructType().add("doc_id", files.schema["doc_id"].dataType).add("first_page", T.IntegerType())
    placed = frame_of(files.sparkSession, plan, schema.add("wanted", spark_type(list[int])).add("task", T.LongType()))
    spread = windows_of(files).join(F.broadcast(placed), ["doc_id", "first_page"]).repartition(tasks, "task")
    return spread.withColumn("window", F.col("window").withField("pages", F.col("wanted")))


def has_transient_error(error: str, *arrays: str) -> Column:
    """Whether a row's error, or that of an element in one of its arrays, may be gone by the next run."""
    codes = F.concat(F.array(F.col(f"{error}.code")), *(F.col(f"{array}.error.code") for array in arrays))
    return F.coalesce(F.arrays_overlap(codes, F.array(*map(F.lit, TRANSIENT_CODES))), F.lit(False))
