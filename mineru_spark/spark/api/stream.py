"""`parse` under Structured Streaming."""

import os
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql.streaming import StreamingQuery

from mineru_spark.core.errors import UsageError
from mineru_spark.core.options import Options
from mineru_spark.spark.api.parse import parse
from mineru_spark.spark.inputs import Inputs
from mineru_spark.spark.storage.output import Output


def parse_stream(
    pdfs: DataFrame,
    output: str | os.PathLike[str],
    *,
    checkpoint: str | os.PathLike[str] | None = None,
    every: str | None = None,
    **options: Any,
) -> StreamingQuery:
    """Parse what the stream has now and stop (`availableNow`), or with `every="5 minutes"` keep going.

    A batch that is replayed after a crash finds its pages stored, so it costs no inference.
    """
    if not pdfs.isStreaming:
        raise UsageError("This DataFrame is not a stream. Use read_pdfs(..., streaming=True), or parse.")
    checked = Options.of(options)
    if checked.delete_missing or checked.max_pages:
        raise UsageError(
            "A stream sees each file once and never all files, so it takes no delete_missing or max_pages."
        )
    Inputs(pdfs, checked)
    root = Output(pdfs.sparkSession, output, options.get("format"), checked.files_path).root
    # Over Spark Connect a batch runs on the server, which has not this process's environment.
    settled = {"progress": False, **checked.as_given()}

    def parse_batch(batch: DataFrame, _: int) -> None:
        parse(batch, output, **settled)

    writer = pdfs.writeStream.foreachBatch(parse_batch)
    writer = writer.option("checkpointLocation", os.fspath(checkpoint or f"{root}/_checkpoint"))
    return (writer.trigger(processingTime=every) if every else writer.trigger(availableNow=True)).start()
