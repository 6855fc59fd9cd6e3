"""`parse` under Structured Streaming."""

import logging
import os
import time
from typing import Unpack

from pyspark.sql import DataFrame
from pyspark.sql.streaming import StreamingQuery

from mineru_spark.core.errors import OutputBusyError, UsageError
from mineru_spark.core.keywords import Keywords
from mineru_spark.core.options import Options
from mineru_spark.spark.api.parse import parse
from mineru_spark.spark.inputs import Inputs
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

    A batch that is replayed after a crash finds its pages stored, so it costs no inference.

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
    checked = Options.of(options)
    if checked.delete_missing or checked.max_pages:
        raise UsageError(
            "A stream sees each file once and never all files, so it takes no delete_missing or max_pages."
        )
    Inputs(pdfs, checked)
    root = Output(pdfs.sparkSession, output, options.get("format"), checked.files_path, to_write=True).root
    # Over Spark Connect a batch runs on the server, which has not this process's environment.
    settled = {"progress": False, **checked.as_given()}

    def parse_batch(batch: DataFrame, _: int) -> None:
        while True:
            try:
                parse(batch, output, **settled)
                return
            except OutputBusyError:
                _log.info("Another run is writing to %s. The stream waits for it.", output)
                time.sleep(BUSY_PAUSE_SECONDS)
                batch.sparkSession.range(1).count()  # raises once the stream has been stopped

    writer = pdfs.writeStream.foreachBatch(parse_batch)
    writer = writer.option("checkpointLocation", os.fspath(checkpoint or f"{root}/_checkpoint"))
    return (writer.trigger(processingTime=every) if every else writer.trigger(availableNow=True)).start()
