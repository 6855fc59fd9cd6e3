"""What the SQL functions give for one file."""

from dataclasses import dataclass

from mineru_spark.core.errors import Code
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.options import Options
from mineru_spark.core.records import Block, Cell, Document, Error
from mineru_spark.worker import ai_parse
from mineru_spark.worker.child_calls import window_content
from mineru_spark.worker.file_steps import split_file
from mineru_spark.worker.job import Job
from mineru_spark.worker.page_rows import PdfPage, page_pdfs
from mineru_spark.worker.parser import Parser


@dataclass
class Info:
    """The result of the SQL function `pdf_info`."""

    page_count: int
    title: str | None
    content_sha256: str | None
    error: Error | None


async def document(parser: Parser, job: Job, content: bytes | None, password: str | None) -> list[Document]:
    """Returns the parsed file in a list, which is empty for a null content.

    A pandas UDF cannot return a null struct, but the first element of an empty array is one.
    """
    return [] if content is None else [await parser.document(job, content, password)]


async def markdown(parser: Parser, job: Job, content: bytes | None, password: str | None) -> list[str | None]:
    """Returns the file's Markdown, in a list as `document` does."""
    return [each.markdown for each in await document(parser, job, content, password)]


async def ai_parsed(parser: Parser, job: Job, content: bytes | None, password: str | None) -> list[ai_parse.Parsed]:
    """Returns the file in the shape of `ai_parse_document`, in a list as `document` does."""
    return [ai_parse.to_result(each) for each in await document(parser, job, content, password)]


async def blocks(parser: Parser, job: Job, content: bytes | None, password: str | None) -> list[Block]:
    """Returns the file's blocks. A file or page that failed with none gives a row of type "error", for joins."""
    rows = []
    for parsed in await document(parser, job, content, password):
        rows = parsed.blocks + [
            Block(index, type="error", source=BlockSource.NONE, error=each) for index, each in _failed_pages(parsed)
        ]
    return sorted(rows, key=lambda block: block.page_index)


async def cells(parser: Parser, job: Job, content: bytes | None, password: str | None) -> list[Cell]:
    """Returns the file's cells. A file or page that failed with no block gives a row with only its error."""
    rows = []
    for parsed in await document(parser, job, content, password):
        rows = parsed.cells + [Cell(page_index=index, error=each) for index, each in _failed_pages(parsed)]
    return rows


def _failed_pages(parsed: Document) -> list[tuple[int, Error]]:
    """Returns the index and error of each page that failed with no block. A failed file counts as page 0."""
    with_blocks = {block.page_index for block in parsed.blocks}
    faults = [(page.page_index, page.error) for page in parsed.pages if page.page_index not in with_blocks]
    if not any(page.error for page in parsed.pages):  # the fault is the file's, or that of one inside it
        faults = [(0, parsed.error)]
    return [(index, error) for index, error in faults if error]


def info(content: bytes, password: str | None, options: Options) -> list[Info]:
    """Returns the file's page count, title and hash, without parsing a page."""
    source = split_file(content, password, options, cut=False).source
    return [Info(source.page_count, source.title, source.content_sha256, source.error)]


def pages(content: bytes, password: str | None, options: Options) -> list[PdfPage]:
    """Returns each page as a PDF of its own, or one row with the reason why the file gives none."""
    split = split_file(content, password, options)
    is_pageless = not (split.windows or split.source.error)  # as an archive is
    if is_pageless or not all(window_content(window.pdf, options).is_pdf for window in split.windows):
        return [PdfPage(None, None, Error.of(Code.NOT_PDF, "The pages of this kind of file are no PDFs."))]
    rows = [page for window in split.windows for page in page_pdfs(window, options)]
    return rows or [PdfPage(None, None, split.source.error)]
