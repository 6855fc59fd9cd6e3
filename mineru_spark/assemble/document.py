"""Assembles stored page results into a document. Nothing here needs the file or a model."""

from collections.abc import Sequence

from mineru_spark.assemble import markdown
from mineru_spark.assemble.attachments import attach
from mineru_spark.assemble.chunking.chunk_columns import set_chunk_columns
from mineru_spark.assemble.chunking.chunks import Chunker
from mineru_spark.assemble.chunking.measure import measure_of
from mineru_spark.assemble.fields.rows import fields_of
from mineru_spark.assemble.headings import set_headings
from mineru_spark.assemble.passages import Passage, passages_of
from mineru_spark.assemble.tables import ParsedTables
from mineru_spark.assemble.values.cells import cells_of
from mineru_spark.core.errors import Code, LedgerError
from mineru_spark.core.labels import Status
from mineru_spark.core.options import Options, digest
from mineru_spark.core.records import (
    CROPPED_TYPES,
    FIGURE_TYPES,
    Block,
    Document,
    Error,
    Page,
    Source,
)


def finish_page(page: Page) -> Page:
    """Number a page's blocks, and give it the status and Markdown that it has by itself."""
    for index, block in enumerate(page.blocks):
        block.page_index, block.block_index = page.page_index, index
        # Words that were taken out of a block, as garbled ones are, must not live on in its spans.
        block.spans = block.spans if block.content else None
    attach(page.blocks)
    page.error = page.error or _error_of_blocks(page.blocks)
    if page.error:
        has_content = any(block.content for block in page.blocks)
        page.status = Status.PARTIAL if has_content else Status.FAILED
    page.markdown = markdown.render(passages_of([page]))
    return page


def _error_of_blocks(blocks: list[Block]) -> Error | None:
    """The error that a page takes from its blocks, with a message that says which block it is about."""
    if not (faults := [(block.block_index, block.error) for block in blocks if block.error]):
        return None
    index, error = _gravest(faults)
    return Error(error.code, f"Block index {index} ({blocks[index].type}): {error.message}")


def _gravest(faults: list[tuple[int, Error]]) -> tuple[int, Error]:
    """The first of these errors with its index. An unread picture counts only if nothing else is amiss."""
    return min(faults, key=lambda fault: fault[1].code == Code.UNREAD_PICTURE)


def assemble(source: Source, pages: list[Page], options: Options, earlier: Sequence[Block] = ()) -> Document:
    """Builds a document and all its rows from its pages. Raises LedgerError if a page is missing or doubled.

    A block keeps its id if it is at the same place among the `earlier` blocks of this document.
    """
    pages = sorted(pages, key=lambda page: page.page_index)
    _check_page_count(source, pages)
    blocks = [block for page in pages for block in page.blocks]
    undrawn = {page.page_index for page in pages if not page.has_layout}
    for block in blocks:
        block.block_id = f"{(source.content_sha256 or '')[:16]}-p{block.page_index}-b{block.block_index}"
        if options.images and block.type in (FIGURE_TYPES if block.page_index in undrawn else CROPPED_TYPES):
            place = digest(source.content_sha256, block.page_index, block.bbox, block.angle, options.dpi)
            block.image_path = f"images/{block.block_id}-{place[:8]}.jpg"
    _keep_earlier_ids(blocks, earlier)
    set_headings(blocks)
    parsed = ParsedTables()
    for page in pages:
        page.markdown = markdown.render(passages_of([page], parsed))
    passages = passages_of(pages, parsed)
    _mark_continuations(passages)
    status, error = _outcome(source, pages)
    whole = None if status == Status.FAILED else markdown.render(passages)
    if pages and whole == pages[0].markdown:  # a long sheet's is large, and need not be held twice
        whole = pages[0].markdown
    title = next((block.heading_path[-1] for block in blocks if block.level == 1 and block.content), source.title)
    measure = measure_of(options.chunk_tokenizer)
    chunks = Chunker(options.chunk_size, options.chunk_overlap, measure, title).chunks(passages)
    set_chunk_columns(chunks, pages, title, measure, options.chunk_size)
    cells, conventions = cells_of(passages, blocks)
    # Last, since until now a block without Markdown is one whose content may hold mathematics.
    for block in blocks:
        if block.markdown is None and block.content:
            block.markdown = markdown.of_block(block, parsed)
    return Document(
        content_sha256=source.content_sha256,
        page_count=source.page_count,
        status=status,
        error=error,
        markdown=whole,
        title=title,
        pipeline=options.pipeline_run,
        model_revision=next((page.model_revision for page in pages if page.model_revision), None),
        pages=list(pages),
        blocks=blocks,
        chunks=chunks,
        cells=cells,
        fields=fields_of(pages, cells, conventions),
        parent_id=source.parent_id,
        metadata=source.metadata,
    )


def _check_page_count(source: Source, pages: list[Page]) -> None:
    distinct = len({page.page_index for page in pages})
    if not len(pages) == distinct == source.pages_wanted:
        raise LedgerError(
            f"File {source.content_sha256} should have {source.pages_wanted} pages, "
            f"but {len(pages)} came back, {distinct} of them distinct. Is its id repeated?"
        )


def _keep_earlier_ids(blocks: list[Block], earlier: Sequence[Block]) -> None:
    ids = {_identity(block): block.block_id for block in earlier}
    for block in blocks if ids else ():
        block.block_id = ids.get(_identity(block), block.block_id)


def _mark_continuations(passages: list[Passage]) -> None:
    for passage in passages:
        for position, part in enumerate(passage.parts):
            part.continues_previous = position > 0


def _identity(block: Block) -> tuple[object, ...]:
    """What must be equal for a block to keep its id: its place and its content, or for a picture its box."""
    return block.page_index, block.block_index, block.content or tuple(block.bbox)


def _outcome(source: Source, pages: list[Page]) -> tuple[Status, Error | None]:
    """The document's status and error, from those of its file and its pages."""
    if source.error:
        return Status.FAILED, source.error
    faults = [(page.page_index, page.error) for page in pages if page.error]
    was_read = any(page.status in (Status.OK, Status.PARTIAL) for page in pages)
    if source.gap:  # a page's error is in its own row too, but this one is nowhere else
        return Status.PARTIAL if was_read or (pages and not faults) else Status.FAILED, source.gap
    if not faults:
        return Status.OK, None
    index, first = _gravest(faults)
    error = Error(first.code, f"{len(faults)} of {len(pages)} pages have errors. Page index {index}: {first.message}")
    return Status.PARTIAL if was_read else Status.FAILED, error
