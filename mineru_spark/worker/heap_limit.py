"""Refuses the documents whose text Spark's heap cannot bear. A small file, such as a sheet, may hold much text."""

from collections.abc import Iterator
from dataclasses import replace

from mineru_spark.core.errors import Code
from mineru_spark.core.records import Error
from mineru_spark.formats.finished_pages import SIGNATURE, unpack
from mineru_spark.worker.inner_files import SplitDocument

# Spark copies a row at each step, into buffers of twice its size. Measured: a heap of 20 times a file is too small.
HEAP_PER_FILE_BYTE = 25
# An assembled document's row has its text four times: as its Markdown, in its pages, and twice in its blocks.
HEAP_PER_TEXT_BYTE = 4 * HEAP_PER_FILE_BYTE


def within_heap(documents: list[SplitDocument], heap_mb: int) -> Iterator[SplitDocument]:
    """Yields an input file's documents, with the error `too_large` on those that have too much text.

    They leave the split in one row, so their texts also count together.
    """
    heap, earlier = heap_mb << 20, 0
    # Windows hold pictures too, but their length is known without reading them.
    may_be_too_long = HEAP_PER_TEXT_BYTE * sum(len(window.pdf) for each in documents for window in each.windows) > heap
    for document in documents:
        size = _text_bytes(document) if may_be_too_long else 0
        needed = max(size * HEAP_PER_TEXT_BYTE, (earlier + size) * HEAP_PER_FILE_BYTE)
        if needed <= heap:
            earlier += size
            yield document
            continue
        message = (
            f"The file's text needs a heap of {(needed >> 20) + 1} MB, and Spark has {heap_mb} MB. Raise "
            "spark.executor.memory, or spark.driver.memory for a local Spark, and run with retry_failed."
        )
        source = replace(document.source, page_count=0, pages_wanted=0, error=Error.of(Code.TOO_LARGE, message))
        yield SplitDocument(document.doc_id, source, [])


def _text_bytes(document: SplitDocument) -> int:
    """The size of the text that splitting has read. That of a PDF or an image is not known yet."""
    pages = (page for window in document.windows if window.pdf.startswith(SIGNATURE) for page in unpack(window.pdf))
    texts = (max(block.markdown or "", block.content or "", key=len) for page in pages for block in page.blocks)
    return sum(len(text.encode()) for text in texts)
