"""Which pages an older reader made, and which of them `refresh` reads again.

The conditions on pages hold for rows of `pages` and of `page_results` alike.
"""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import CODES_FOR_A_MODEL, Code
from mineru_spark.core.labels import FormatReason, Route
from mineru_spark.core.options import Options
from mineru_spark.core.records import READER_VERSION


def is_to_refresh(options: Options) -> Column:
    """Whether this run's `refresh` reads a page again."""
    if options.refresh is None:
        return F.lit(False)
    if options.refresh == "text":
        return _is_outdated() & _costs_no_tokens(options)
    # With a model at hand, only a refresh without it leaves a page that needs the model and was never shown to it.
    awaits_model = F.coalesce("error.code", F.lit("")).isin(*CODES_FOR_A_MODEL) & _costs_no_tokens(options)
    return _is_outdated() | awaits_model if options.uses_model else _is_outdated()


def is_outdated_office_page() -> Column:
    """Whether an older reader made a page of a file that states its own blocks, and so may have cut it elsewhere."""
    return _is_outdated() & F.col("route_reason").isin([each.value for each in FormatReason])


def was_refused_by_older_reader() -> Column:
    """Whether a row of `documents` is that of a file which a release from before `run_id` could not open."""
    codes = [Code.NOT_PDF.value, Code.CORRUPT.value, Code.EMPTY.value, Code.TOO_LARGE.value]
    return F.isnull("run_id") & (F.col("page_count") == 0) & F.col("error.code").isin(codes)


def count_outdated(pages: DataFrame, options: Options) -> tuple[int, int]:
    """Count the pages of an older reader, and those among them that can be read again without the model."""
    outdated, free = pages.where(_is_outdated()).agg(F.count("*"), F.count_if(_costs_no_tokens(options))).collect()[0]
    return outdated, free


def cost_of_refresh(options: Options) -> Column:
    """For a page of an older reader, "free" if it can be read again without the model and else "paid"."""
    return F.when(_is_outdated(), F.when(_costs_no_tokens(options), "free").otherwise("paid"))


def without_model(options: Options) -> Options:
    """The same options, for reading pages from their text layer alone."""
    return options.model_copy(update={"mode": "text"}) if options.uses_model else options


def _is_outdated() -> Column:
    """Whether an older version of the reader made a page."""
    return F.coalesce("reader_version", F.lit(1)) < READER_VERSION


def _costs_no_tokens(options: Options) -> Column:
    """Whether a page can be read again without the model."""
    if options.uses_ocr:
        return F.lit(True)
    if options.mode == "vlm" or options.package:  # our text layer's reading may not stand in for theirs
        return F.lit(False)
    # The route alone misses a page that fell back on its text layer, and tokens alone a server that counts none.
    by_model = F.col("route").isin([route.value for route in Route if route.uses_model or route == Route.OCR])
    return ~by_model & (F.col("prompt_tokens") + F.col("completion_tokens") == 0)
