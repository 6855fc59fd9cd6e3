"""The steps that need PDFium but no model: describing, splitting and cropping."""

import asyncio
import contextvars
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from mineru_spark.core import ready_pages
from mineru_spark.core.errors import Code, InputError, UsageError
from mineru_spark.core.options import Options
from mineru_spark.core.records import Block, Error, Figure, Source, Split, Window
from mineru_spark.formats.pdf import render
from mineru_spark.formats.pdf.opening import FileLimits
from mineru_spark.formats.pdf.split import Splitting, split
from mineru_spark.sandbox.supervisor import PDF_PROCESS
from mineru_spark.sandbox.wire import Limits
from mineru_spark.worker.cpu_time import CHILD_METER, child_cost

# Splitting a file may take this many pages' time.
SPLIT_TIME_IN_PAGES = 5
PREVIEW_DPI = 110


Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def in_child(
    options: Options, function: Callable[Concatenate[bytes, Arguments], Result], *, pages: int = 1
) -> Callable[Concatenate[bytes, Arguments], Result]:
    """A function of pdf/, made to run in the supervised child, with the time that so many pages may take."""

    def call(pdf: bytes, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        # The child holds the file, and what it cuts from it, besides what a page needs.
        limits = Limits(options.page_timeout * pages, options.page_memory_mb + (6 * len(pdf) >> 20))
        with CHILD_METER.call():
            return PDF_PROCESS.call(limits, function, pdf, *args, **kwargs)

    return call


class PdfiumThread(ThreadPoolExecutor):
    """The thread that waits for the child, so that a task's event loop does not."""

    def __init__(self) -> None:
        super().__init__(max_workers=1)

    def run(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> asyncio.Future[Result]:
        # The caller's context says which page pays for the child's time.
        return asyncio.wrap_future(self.submit(contextvars.copy_context().run, partial(function, *args, **kwargs)))


def split_file(
    content: bytes | None,
    password: str | None,
    options: Options,
    *,
    name: str = "",
    size: int | None = None,
    cut: bool = True,
) -> Split:
    """Never raises for a bad file. `size` is the file's listed size, which explains a content that was not read."""
    is_unread = not content and bool(size)
    sha256 = None if content is None or is_unread else hashlib.sha256(content).hexdigest()
    password = password or (options.password.get_secret_value() if options.password else None)
    try:
        size = len(content) if content else size or 0
        if size > options.max_file_mb << 20:
            limit = f"max_file_mb is {options.max_file_mb}. Its default grows with Spark's heap"
            raise InputError(Code.TOO_LARGE, f"The file has {size >> 20} MB; {limit}.")
        if is_unread:
            raise InputError(Code.UNREADABLE, "The file is listed, but an executor could not read it.")
        if not content:
            cause = "The content is null." if content is None else "The file has no bytes, or could not be read."
            raise InputError(Code.EMPTY, cause)
        limits = FileLimits(options.max_document_pages, options.max_image_megapixels)
        asked = Splitting(password, options.page_range, limits, name, options.images, cut)
        with child_cost() as cost:
            found = in_child(options, split, pages=SPLIT_TIME_IN_PAGES)(bytes(content), asked)
        for window in found.windows:
            window.split_cpu_seconds = cost.seconds / found.source.pages_wanted
    except InputError as error:
        found = Split(Source(error=Error.caught(error)))
    found.source.content_sha256 = sha256
    return found


def crop_figures(pdf: bytes, first_page: int, blocks: list[Block], options: Options) -> list[Figure]:
    if ready_pages.are_ready(pdf):
        pages = ready_pages.unpacked(pdf)
        pictures = (pages[block.page_index - first_page].jpegs.get(block.block_index) for block in blocks)
        return [Figure(block.image_path or "", jpeg) for block, jpeg in zip(blocks, pictures, strict=True)]
    by_page = defaultdict(list)
    for block in blocks:
        by_page[block.page_index].append(block)
    figures = []
    for page_index, on_page in by_page.items():
        places = [(block.bbox, block.angle) for block in on_page]
        jpegs: list[bytes | None]
        try:
            jpegs = [*in_child(options, render.figures)(pdf, page_index - first_page, options.dpi, places)]
        except InputError:
            jpegs = [None] * len(on_page)
        figures += [Figure(block.image_path or "", jpeg) for block, jpeg in zip(on_page, jpegs, strict=True)]
    return figures


def page_picture(content: bytes, name: str, password: str | None, sha256: str, options: Options) -> bytes | None:
    """A JPEG of the first page in `page_range`."""
    found = split_file(content, password, options, name=name)
    if found.source.content_sha256 != sha256:
        raise UsageError("The file has changed since it was parsed. Parse it again.")
    if found.source.error:
        raise UsageError(found.source.error.message)
    return next(page_pictures(found.windows[0], options))


def page_pictures(window: Window, options: Options) -> Iterator[bytes | None]:
    """None for the page of an Office file, and for one that cannot be drawn."""
    draw = in_child(options, render.figures)
    for position in (index - window.first_page for index in window.pages):
        jpegs: list[bytes] = []
        if not ready_pages.are_ready(window.pdf):
            with suppress(InputError):
                jpegs = draw(window.pdf, position, PREVIEW_DPI, [((0, 0, 1, 1), 0)])
        yield next(iter(jpegs), None)
