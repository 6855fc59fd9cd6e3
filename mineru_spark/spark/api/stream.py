"""`parse` under Structured Streaming."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.streaming import StreamingQuery

from mineru_spark.core.errors import OutputBusyError, UsageError
from mineru_spark.core.keywords import Keywords
from mineru_spark.core.options import Options, digest
from mineru_spark.spark.api.parse import parse
from mineru_spark.spark.cluster import is_connect, try_to_cache
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.inputs import Inputs
from mineru_spark.spark.job.changes import ids_to_parse
from mineru_spark.spark.sources import origin, watching
from mineru_spark.spark.sources.search import Search
from mineru_spark.spark.storage.output import Output

_log = logging.getLogger(__name__)
BUSY_PAUSE_SECONDS = 5


def parse_stream(
    pdfs: DataFrame,
    output: str | os.PathLike[str],
    *,
    checkpoint: str | os.PathLike[str] | None = None,
    every: str | None = None,
    **options: Unpack[Keywords],
) -> StreamingQuery:
    """Run `parse` on each batch of a stream.

    A stream of `read_pdfs` ends with the rows that a batch run gives: each trigger lists the files, and parses what is
    new, changed or to be tried again. A batch that is replayed after a crash finds its pages stored.

    Args:
        pdfs: A stream of files, such as `read_pdfs(..., streaming=True)`.
        output: A folder, or the name of a catalog's schema.
        checkpoint: The stream's checkpoint. Default: `_checkpoint` in the output.
        every: An interval such as "5 minutes", to keep running. Default: parse what is there, and stop.
        **options: As for `parse`, without `delete_missing` and `max_pages`.

    Returns:
        The running query. The faults of a batch arrive through it.

    Raises:
        UsageError: An option or a column is wrong, or `pdfs` is no stream.
    """
    if not pdfs.isStreaming:
        raise UsageError("This DataFrame is not a stream. Use read_pdfs(..., streaming=True), or parse.")
    spark, checked = pdfs.sparkSession, Options.of(options)
    if checked.delete_missing or checked.max_pages:
        raise UsageError("A stream takes no delete_missing or max_pages. Run parse on the same output for those.")
    Inputs(pdfs, checked)
    root = Output(spark, output, options.get("format"), checked.files_path, to_write=True).root
    checkpoint = os.fspath(checkpoint or f"{root}/_checkpoint")
    name = watching.QUERY_NAME + digest(checkpoint)
    _stop_query(spark, name)
    # Over Spark Connect a batch runs on the server, which has not this process's environment.
    batches = _Batches(output, {"progress": False, **checked.as_given()})
    if watched := _Watched.of(pdfs):
        checkpoint = _new_checkpoint(spark, checkpoint)
        pdfs = pdfs.drop(watched.content) if watched.content else pdfs
    on_batch = partial(batches.parse_listing, watched) if watched else batches.parse_rows
    writer = pdfs.writeStream.foreachBatch(on_batch if is_connect(spark) else partial(_keeping_active, spark, on_batch))
    writer = writer.queryName(name).option("checkpointLocation", checkpoint)
    return (writer.trigger(processingTime=every) if every else writer.trigger(availableNow=True)).start()


def _keeping_active(spark: SparkSession, on_batch: Callable[[DataFrame, int], None], *batch: Any) -> None:
    """Handle a batch, and then make the caller's session the active one again.

    A batch has a copy of the session, and `createDataFrame` makes its session the active one of the whole process.
    """
    try:
        on_batch(*batch)
    finally:
        spark.createDataFrame([], "nothing int")


def _stop_query(spark: SparkSession, name: str) -> None:
    """Stop this session's earlier query on the same checkpoint, as Spark does when a notebook's cell is run again."""
    for query in spark.streams.active:
        if query.name == name:
            query.stop()


def _new_checkpoint(spark: SparkSession, checkpoint: str) -> str:
    """An empty folder in the checkpoint, beside whatever another source has written there.

    The output says what is done, so nothing is lost. With old offsets, Spark 3.5's `availableNow` would run no batch.
    """
    folder = f"{checkpoint.rstrip('/')}/mineru_spark_ticks"
    files, root = locate(spark, folder)
    files.delete(root)
    return root


@dataclass
class _Watched:
    """What is known of a stream that derives from `read_pdfs`."""

    search: Search | None
    # The columns with the files' paths and bytes, if both are as they were. Then only the files with work are read.
    path: str | None
    content: str | None
    is_listed_by_driver: bool

    @classmethod
    def of(cls, pdfs: DataFrame) -> "_Watched | None":
        """None for a stream of another source, such as a table."""
        if not origin.column_with(origin.STREAMED, pdfs):
            return None
        path, content = (origin.column_with(key, pdfs) for key in (origin.SEARCH, origin.STREAMED_CONTENT))
        is_listed_by_driver = bool(origin.column_with(origin.LISTED_BY_DRIVER, pdfs))
        return cls(origin.search_of(pdfs), path, content if path else None, is_listed_by_driver)


@dataclass
class _Batches:
    """What is done with a stream's batches. It holds no session, since over Spark Connect it travels to the server."""

    output: str | os.PathLike[str]
    options: dict[str, Any]

    def parse_rows(self, batch: DataFrame, _: int) -> None:
        """Parse all of a batch."""
        self._when_free(batch.sparkSession, partial(parse, batch, self.output, **self.options))

    def parse_listing(self, watched: _Watched, listed: DataFrame, number: int) -> None:
        """Parse the files of a full listing that need it. If none does, nothing is written."""
        with ExitStack() as stack:
            if watched.search and watched.is_listed_by_driver:
                stack.enter_context(watching.listing_handed_over(listed.sparkSession, watched.search))
            # Only a listing is cached: with their content, the rows would be a copy of every file.
            if watched.content and try_to_cache(listed):
                stack.callback(listed.unpersist)
            self._when_free(listed.sparkSession, partial(self._parse_changes, watched, listed, number == 0))

    def _parse_changes(self, watched: _Watched, listed: DataFrame, is_first: bool) -> None:
        def with_content(rows: DataFrame) -> DataFrame:
            if watched.search and watched.path and watched.content:
                return watching.with_content(rows, watched.search, watched.path, watched.content)
            return rows

        if watched.content and {"length", "modificationTime"} <= set(listed.columns):
            ids = self._ids_to_parse(watching.without_content(listed, watched.content), is_first)
        else:  # a change shows only in the content's hash
            ids = self._ids_to_parse(with_content(listed), is_first)
        if ids is not None:
            parse(with_content(listed.join(ids, ids.columns, "semi")), self.output, **self.options)

    def _ids_to_parse(self, pdfs: DataFrame, is_first: bool) -> DataFrame | None:
        """It takes the lock only if it must, so that an idle stream does not turn other runs away."""
        options = Options.of(self.options)
        output = Output(pdfs.sparkSession, self.output, self.options.get("format"), options.files_path, to_write=True)
        try:
            return ids_to_parse(pdfs, output, options, is_first=is_first)
        except Exception:  # another run may have replaced a file under us; any other fault comes again
            with output.writing():
                return ids_to_parse(pdfs, output, options, is_first=is_first)

    def _when_free(self, spark: SparkSession, work: Callable[[], object]) -> None:
        """Do the work, and again after a pause for as long as another run holds the output."""
        while True:
            try:
                work()
                return
            except OutputBusyError:
                _log.info("Another run is writing to %s. The stream waits for it.", self.output)
                time.sleep(BUSY_PAUSE_SECONDS)
                spark.range(1).count()  # raises once the stream has been stopped
