"""`preview`: one parsed page, for a notebook."""

from collections.abc import Collection
from typing import Any, Unpack

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from mineru_spark.assemble.exports.preview import Preview, page_preview
from mineru_spark.core.errors import UsageError
from mineru_spark.core.keywords import Keywords
from mineru_spark.core.options import Options
from mineru_spark.core.records import Page
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.inputs import Inputs
from mineru_spark.spark.schemas import adapter, named
from mineru_spark.spark.storage.output import Output
from mineru_spark.worker.inner_files import page_picture


def preview(
    run: Output,
    document: object = None,
    page_index: int = 0,
    *,
    pdfs: DataFrame | None = None,
    block_ids: Collection[str] | None = None,
    **options: Unpack[Keywords],
) -> Preview:
    """Show a page with its blocks boxed in reading order, beside its Markdown. No model is called.

    Args:
        run: The result of `parse` or `open_output`.
        document: A `doc_id` or a file name; by default the first.
        page_index: The page, from 0.
        pdfs: The DataFrame that holds the file, where it cannot be read from its `path`.
        block_ids: Box only these blocks, such as those that a chunk cites.
        **options: The names of that DataFrame's columns, or a password.

    Returns:
        An object that a notebook displays. Its `html` is a page to save.

    Raises:
        UsageError: The document, the page or the file is not found, or the file has changed.
    """
    candidates = run.documents.where("page_count > 0").select("doc_id", "path", "content_sha256", "root_doc_id")
    if document is not None:
        text = F.col("doc_id").cast("string")
        candidates = candidates.where((text == str(document)) | text.endswith(f"/{document}"))
    found = candidates.orderBy("doc_id").take(2)
    if not found or (document is not None and len(found) > 1):
        raise UsageError(f"{'Several documents' if found else 'No document with pages'} in {run.name}: {document!r}.")
    doc_id, path, sha256, root_id = found[0]
    here = (F.col("doc_id") == doc_id) & (F.col("page_index") == page_index)
    rows = run.pages.where(here).collect()
    if not rows:
        raise UsageError(f"{doc_id} has no page with the index {page_index}. Indexes start at 0.")
    blocks = [_known(row) for row in run.blocks.where(here).orderBy("block_index").collect()]
    blocks = [each for each in blocks if block_ids is None or each["block_id"] in block_ids]
    page = adapter(Page).validate_python({**_known(rows[0]), "blocks": blocks})
    checked = Options.of({**options, "page_range": str(page_index + 1)})
    content, password = _file(run, root_id or doc_id, path, pdfs, checked)
    return page_preview(str(doc_id), page, page_picture(content, path or "", password, sha256, checked))


def _known(row: Row) -> dict[str, Any]:
    """A row's values without the nulls, so that a column which an older row lacks takes the record's default."""
    return {name: value for name, value in row.asDict(True).items() if value is not None}


def _file(run: Output, doc_id: Any, path: str | None, pdfs: DataFrame | None, options: Options) -> tuple[bytes, Any]:
    """A document's bytes and password, from `pdfs` if that is given and else from its path."""
    if pdfs is not None:
        password = named(options.password_column) if options.password_column else F.lit(None)
        rows = Inputs(pdfs, options).frame.where(F.col("doc_id") == doc_id)
        for content, secret in rows.select(named(options.content_column), password).take(1):
            return bytes(content), secret
    elif path:
        files, located = locate(run.spark, path)
        if files.exists(located):
            return files.read(located), None
    raise UsageError(f"The file of {doc_id} was not found. Pass the DataFrame that holds it as `pdfs`.")
