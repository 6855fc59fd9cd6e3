"""The pandas UDFs. Records go in as JSON, which pandas cannot turn into floats, and come out typed."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pandas as pd
from pyspark import TaskContext
from pyspark.sql import Column
from pyspark.sql import functions as F

from mineru_spark.assemble import document
from mineru_spark.core import errors
from mineru_spark.core.options import Options
from mineru_spark.core.records import Block, Document, Figure, Page, Source, Window
from mineru_spark.engine.devices import accelerator_addresses
from mineru_spark.spark.cluster import AMPLE_HEAP_MB
from mineru_spark.spark.schemas import adapter, batches_of, spark_type
from mineru_spark.worker import file_steps as file_steps
from mineru_spark.worker import page_rows
from mineru_spark.worker.child_calls import window_content
from mineru_spark.worker.heap_limit import within_heap
from mineru_spark.worker.inner_files import SplitDocument, split_documents, without_inner_documents
from mineru_spark.worker.job import Job
from mineru_spark.worker.pages.finished import with_own_blocks
from mineru_spark.worker.parser import Parser

Rows = Iterator[tuple[Any, ...]]
_DISK_FAULT = re.compile(r"No space left on device|Disk quota exceeded|Read-only file system")
_OUR_ERROR = re.compile(r"mineru_spark\.core\.errors\.(\w+): (.*?)(?:\n\s*\n|\n\tat |\Z)", re.DOTALL)


def row_udf(name: str, hint: Any, work: Callable[[Rows], Iterable[Any]], *, lateral: bool = False) -> Any:
    """An iterator pandas UDF of two or more columns, whose `work` gives one `hint` for each row, in order."""

    def udf(batches: Iterator[tuple[pd.Series, ...]]) -> Iterator[pd.Series]:
        return batches_of(hint, work(row for batch in batches for row in zip(*batch, strict=True)))

    udf.__name__ = name
    function = F.pandas_udf(udf, spark_type(hint))  # type: ignore[call-overload]
    # Spark runs a deterministic UDF again for each filter on its result. LATERAL takes no other kind, but there
    # the rows come out of a generator, which filters do not pass.
    return function if lateral else function.asNondeterministic()


def task_parser(options: Options) -> Parser:
    """A Parser for the current task, which uses the accelerators that Spark gave that task."""
    context = TaskContext.get()
    resources = {name: each.addresses for name, each in context.resources().items()} if context else {}
    return Parser(options.max_in_flight, accelerator_addresses(resources, options.gpu_resource))


def split(
    options: Options,
    content: Column,
    password: Column,
    size: Column,
    name: Column,
    doc_id: Column,
    has_text_id: bool,
    heap_mb: int = AMPLE_HEAP_MB,
) -> Column:
    """A column that splits each file, and each file inside it, into windows: small files of consecutive pages."""

    def work(rows: Rows) -> Iterator[list[SplitDocument]]:
        for data, secret, length, path, outer_id in rows:
            documents = split_documents(data, secret, options, outer_id, path, int(length))
            yield list(within_heap(documents if has_text_id else [without_inner_documents(documents)], heap_mb))

    texts = (F.coalesce(each.cast("string"), F.lit("")) for each in (name, doc_id))
    return row_udf("split_file", list[SplitDocument], work)(content, password, size, *texts)


def parse_window(job: Job, window: Column) -> Column:
    """A column that parses each window's pages."""

    def work(rows: Rows) -> Iterator[list[Page]]:
        parser = task_parser(job.options)
        return parser.map(partial(parser.window, job), (_window(*row) for row in rows))

    return row_udf("parse_window", list[Page], work)(*_window_columns(window))


def window_function(function: Callable[[Window, Options], Any], hint: Any, options: Options, window: Column) -> Column:
    """A column with `function`'s result, of type `hint`, for each window."""

    def work(rows: Rows) -> Iterator[Any]:
        return (function(_window(*row), options) if row[0] is not None else [] for row in rows)

    return row_udf(function.__name__, hint, work)(*_window_columns(window))


def parse_page(job: Job, pdf: Column, index: Column, text_layer: Column) -> Column:
    """A column that parses each single-page row."""

    def work(rows: Rows) -> Iterator[Page]:
        parser = task_parser(job.options)
        return parser.map(lambda row: page_rows.parse_page_row(parser, job, *row), rows)

    return row_udf("parse_page", Page, work)(pdf, F.coalesce(index, F.lit(0)), text_layer)


def assemble_document(
    options: Options,
    source: Column,
    pages: Column,
    *,
    earlier: Column | None = None,
    own: Column | None = None,
    check_count: bool = True,
    finish: Callable[[Document], Document] = lambda whole: whole,
    hint: type[Document] = Document,
) -> Column:
    """A column that assembles each file's pages into a Document.

    Blocks that are among the `earlier` ones keep their ids. Where `own` has a window, the blocks come from that.
    `finish` turns the Document into the result, which is a `hint`.
    """

    def work(rows: Rows) -> Iterator[Document]:
        for source_json, pages_json, earlier_json, own_window in rows:
            known, parsed = adapter(Source).validate_json(source_json), adapter(list[Page]).validate_json(pages_json)
            if own_window:
                parsed = list(map(with_own_blocks, parsed, window_content(own_window, options).finished))
            if not check_count:
                known = dataclasses.replace(known, pages_wanted=len(parsed))
            yield finish(document.assemble(known, parsed, options, adapter(list[Block]).validate_json(earlier_json)))

    blocks = F.lit("[]") if earlier is None else _or_empty(F.to_json(earlier))
    window = F.lit(None).cast("binary") if own is None else own
    return row_udf("assemble_document", hint, work)(F.to_json(source), _or_empty(F.to_json(pages)), blocks, window)


def _or_empty(json_list: Column) -> Column:
    return F.coalesce(json_list, F.lit("[]"))


def crop_figures(options: Options, window: Column, blocks: Column) -> Column:
    """A column that cuts these blocks' pictures from each window."""

    def work(rows: Rows) -> Iterator[list[Figure]]:
        for pdf, first_page, blocks_json in rows:
            yield file_steps.crop_figures(
                pdf, int(first_page), adapter(list[Block]).validate_json(blocks_json), options
            )

    return row_udf("crop_figures", list[Figure], work)(window["pdf"], window["first_page"], F.to_json(blocks))


def _window_columns(window: Column) -> list[Column]:
    """A window as two arguments for a UDF: its bytes, and the rest as JSON."""
    return [window["pdf"], F.to_json(window.withField("pdf", F.lit("")))]


def _window(pdf: bytes, rest: str) -> Window:
    """The Window that `_window_columns` took apart."""
    return dataclasses.replace(adapter(Window).validate_json(rest), pdf=pdf)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Raise a task's error as itself, without the pages of Spark's stack around it."""
    try:
        yield
    except errors.MineruSparkError:
        raise
    except Exception as error:
        if disk := _DISK_FAULT.search(str(error)):
            raise errors.MineruSparkError(f"Spark cannot write: {disk[0]}. Committed pages are kept.") from None
        if (found := _OUR_ERROR.search(str(error))) and found[1] != "InputError":
            raise getattr(errors, found[1])(found[2].strip()) from None
        raise
