"""The steps of a parse as lazy DataFrame functions. Each fits `DataFrame.transform`."""

from typing import Unpack

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.core.keywords import Keywords
from mineru_spark.core.labels import Status
from mineru_spark.core.options import options_without_output
from mineru_spark.core.records import Document, Page
from mineru_spark.spark import udfs
from mineru_spark.spark.cluster import task_slots
from mineru_spark.spark.hidden_columns import (
    DOCUMENT,
    PAGE,
    PAGE_ROW_SOURCE,
    PAGES,
    POSITION,
    SHARED,
    SOURCE,
    TEXT_LAYER,
    TEXT_LAYERS,
    WINDOW,
    WINDOWS,
)
from mineru_spark.spark.inputs import Inputs, refuse_taken_names, yielding_name
from mineru_spark.spark.schemas import field_names, named
from mineru_spark.spark.storage.migrations.saved_page_rows import with_later_columns
from mineru_spark.worker import page_rows
from mineru_spark.worker.job import Job

_PAGE_ROW_COLUMNS = ("page_index", "page_pdf", PAGE_ROW_SOURCE, TEXT_LAYER)
_TASKS_PER_SLOT = 2


def explode_pages(pdfs: DataFrame, **options: Unpack[Keywords]) -> DataFrame:
    """Split files into pages, lazily.

    Args:
        pdfs: Files, from `read_pdfs` or any DataFrame with a binary column.
        **options: Those of the input and its limits, and `page_range`.

    Returns:
        A row a page, with that page as a PDF. A file that cannot be opened keeps one row, with no `page_index`, and so
        does an archive. A file inside another has rows of its own, with the id `OUTER!/NAME`.

    Raises:
        UsageError: An option or a column is wrong.
    """
    checked = options_without_output(options)
    inputs = Inputs(pdfs, checked)
    refuse_taken_names(inputs.kept_names, _PAGE_ROW_COLUMNS)
    inputs.leave_oversize_unread()
    windows = inputs.split(inputs.frame).select(
        *inputs.kept, F.col(SOURCE).alias(PAGE_ROW_SOURCE), F.explode_outer(WINDOWS).alias(WINDOW)
    )
    # Windows are shuffled and only then cut into pages, which would repeat their fonts.
    window = F.col(WINDOW)
    spread = windows.repartition(task_slots(pdfs.sparkSession) * _TASKS_PER_SLOT, "doc_id", window["first_page"])
    cut = spread.select(
        *inputs.kept,
        PAGE_ROW_SOURCE,
        udfs.window_function(page_rows.page_pdfs, list[page_rows.PdfPage], checked, window).alias(PAGES),
        udfs.window_function(page_rows.text_layers, list[str], checked, window).alias(TEXT_LAYERS),
    )
    return cut.select(
        *inputs.kept, PAGE_ROW_SOURCE, TEXT_LAYERS, F.posexplode_outer(PAGES).alias(POSITION, PAGE)
    ).select(
        *inputs.kept,
        F.col(f"{PAGE}.page_index").alias("page_index"),
        F.col(f"{PAGE}.page_pdf").alias("page_pdf"),
        PAGE_ROW_SOURCE,
        F.get(TEXT_LAYERS, F.col(POSITION)).alias(TEXT_LAYER),
    )


def parse_pages(pages: DataFrame, **options: Unpack[Keywords]) -> DataFrame:
    """Parse pages, lazily. Nothing is stored, so every action parses again.

    Args:
        pages: The rows of `explode_pages`.
        **options: Those of the model and its back end.

    Returns:
        Each page's status, route, Markdown and blocks.

    Raises:
        UsageError: An option or a column is wrong.
    """
    checked = options_without_output(options)
    _require(pages, _PAGE_ROW_COLUMNS, "parse_pages takes the rows of explode_pages")
    others = [name for name in pages.columns if name not in _PAGE_ROW_COLUMNS]
    refuse_taken_names(others, [*field_names(Page), "pipeline"])
    # Left unused, the text layer is pruned from the plan and never read.
    text_layer = F.lit(None).cast("string") if checked.mode == "vlm" else F.col(TEXT_LAYER)
    result = udfs.parse_page(Job.of(checked), F.col("page_pdf"), F.col("page_index"), text_layer)
    kept = [*map(named, others), F.col(PAGE_ROW_SOURCE), F.col("page_index")]
    is_page, of_file = F.isnotnull("page_index"), F.col(f"{PAGE_ROW_SOURCE}.error")
    page = F.col(PAGE).withField("error", F.when(is_page, F.col(f"{PAGE}.error")).otherwise(of_file))
    page = page.withField("status", F.when(is_page | of_file.isNotNull(), page["status"]).otherwise(Status.OK.value))
    return pages.select(*kept, result.alias(PAGE)).select(
        *kept,
        *(page[name].alias(name) for name in field_names(Page) if name != "page_index"),
        F.lit(checked.pipeline_run).alias("pipeline"),
    )


def assemble_documents(pages: DataFrame, **options: Unpack[Keywords]) -> DataFrame:
    """Regroup parsed pages by document, lazily.

    Args:
        pages: The rows of `parse_pages`.
        **options: Those of chunks.

    Returns:
        A row a document, with its Markdown and its `pages`, `blocks`, `chunks`, `cells` and `fields` as arrays.

    Raises:
        UsageError: An option or a column is wrong.
    """
    checked = options_without_output(options)
    pages = with_later_columns(pages)
    ours = ["doc_id", PAGE_ROW_SOURCE, "pipeline", *field_names(Page)]
    _require(pages, tuple(ours), "assemble_documents takes the rows of parse_pages")
    others = [name for name in pages.columns if name not in ours]
    made = field_names(Document)
    refuse_taken_names(others, [*made, "parsed_at"])
    page = F.when(F.col("page_index").isNotNull(), F.struct(*field_names(Page)))
    grouped = pages.groupBy("doc_id").agg(
        F.first(F.struct(PAGE_ROW_SOURCE, "pipeline", *map(named, others))).alias(SHARED),
        F.collect_list(page).alias(PAGES),
    )
    # The caller may have filtered the pages, so their number is not checked.
    document = udfs.assemble_document(checked, F.col(f"{SHARED}._source"), F.col(PAGES), check_count=False)
    labelled = F.col(DOCUMENT).withField("pipeline", F.col(f"{SHARED}.pipeline"))
    return grouped.select("doc_id", SHARED, document.alias(DOCUMENT)).select(
        "doc_id",
        *(F.col(SHARED)[name].alias(name) for name in others),
        *(labelled[name].alias(yielding_name(name, others)) for name in made),
        F.current_timestamp().alias("parsed_at"),
    )


def explode_blocks(documents: DataFrame) -> DataFrame:
    """Take documents apart into blocks, lazily.

    Args:
        documents: The rows of `assemble_documents`.

    Returns:
        A row a block, as in the `blocks` table.

    Raises:
        UsageError: The rows are not those of `assemble_documents`.
    """
    _require(documents, ("doc_id", "blocks"), "explode_blocks takes the rows of assemble_documents")
    return documents.select("doc_id", F.inline("blocks"))


def _require(frame: DataFrame, names: tuple[str, ...], advice: str) -> None:
    """Raise UsageError, with this advice, if one of the columns is missing."""
    if missing := [name for name in names if name not in frame.columns]:
        raise UsageError(f"{advice}; these have no {missing}.")
