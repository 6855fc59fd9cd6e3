"""Where a DataFrame of files came from. `read_pdfs` notes it in column metadata, which survives filters and joins."""

import io
import logging
import re
from contextlib import redirect_stdout
from weakref import WeakKeyDictionary

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.spark.files import listing
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.schemas import named
from mineru_spark.spark.sources.search import COMPANION, Findings, Search

_log = logging.getLogger(__name__)

# On `path`: the search as JSON, and that it passed over no file.
SEARCH, TOOK_ALL = "mineru_spark_search", "mineru_spark_took_all"
# On a stream: on every column; on `content` alone; and on `path` if no task can list the files.
STREAMED, STREAMED_CONTENT = "mineru_spark_streamed", "mineru_spark_streamed_content"
LISTED_BY_DRIVER = "mineru_spark_listed_by_driver"
# The frames that are exactly what `read_pdfs` returned.
FINDINGS: WeakKeyDictionary[DataFrame, Findings] = WeakKeyDictionary()
# For the root of each search, how tasks read its files. It has none where Spark's reader does.
READERS: dict[str, Files] = {}
_EMPTY_PLAN = re.compile(r"== Physical Plan ==\s+LocalTableScan <empty>")


def column_with(key: str, pdfs: DataFrame) -> str | None:
    """The name of the column that has this key in its metadata."""
    return next((field.name for field in pdfs.schema if key in (field.metadata or {})), None)


def search_of(pdfs: DataFrame) -> Search | None:
    """The search that a frame derives from. Of a union, Spark keeps only that of the first part."""
    name = column_with(SEARCH, pdfs)
    return Search.from_json(pdfs.schema[name].metadata[SEARCH]) if name else None


def reader_of(pdfs: DataFrame, content_column: str) -> Files | None:
    """How tasks read the files, if each row's content is certain to be the file at its `path`, as in `read_pdfs`."""
    if not (search := search_of(pdfs)) or not (reader := READERS.get(search.root)):
        return None
    if pdfs in FINDINGS:
        return reader
    if not {("path", "string"), ("length", "bigint")} <= set(pdfs.dtypes):
        return None
    # Metadata also survives a union with other rows. But the optimizer empties this plan only if, through all of the
    # caller's steps, the content is still this very expression.
    others = pdfs.where(~named(content_column).eqNullSafe(listing.content_column(reader)))
    with redirect_stdout(plan := io.StringIO()):
        others.select("path").distinct().explain()  # without an aggregate, a last repartition would stay
    return reader if _EMPTY_PLAN.search(plan.getvalue()) else None


def findings_of(pdfs: DataFrame) -> Findings:
    """What a frame's search passed over, if anything. For a derived frame this takes a new listing."""
    if pdfs in FINDINGS:
        return FINDINGS[pdfs]
    if not (search := search_of(pdfs)) or column_with(TOOK_ALL, pdfs):
        return Findings()
    try:
        return Findings.of(search, locate(pdfs.sparkSession, search.base)[0])
    except Exception as error:  # the frame may be a saved copy, read by a job with no access to the folder
        _log.warning("Cannot list the files that were passed over at %s: %s", search.root, type(error).__name__)
        return Findings()


def skipped_rows(pdfs: DataFrame, findings: Findings) -> DataFrame | None:
    """The rows of the table `skipped`, or None if no file was passed over."""
    if not findings.others:
        return None
    reason = F.when(F.col("path").rlike(COMPANION), "companion").otherwise("file_type")
    return listing.paths_of(pdfs.sparkSession, findings.others).select("path", "length", reason.alias("reason"))
