"""The steps that open a file but need no model: describing it, splitting it, and drawing its pages and figures."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.options import Options
from mineru_spark.core.records import Block, Error, Figure, Source, Split, Window
from mineru_spark.formats import registry
from mineru_spark.formats.reader import MAX_MEMBERS, FileLimits, SplitRequest
from mineru_spark.worker.child_calls import in_child, window_content
from mineru_spark.worker.cpu_time import child_cost

# Splitting a file may take this many pages' time.
SPLIT_TIME_IN_PAGES = 5
PREVIEW_DPI = 110
# Ends the message for a file whose own size is over the limit. A later run tells by it what a larger heap would mend.
GROWS_WITH_HEAP = "Its default grows with Spark's heap."


def split_file(
    content: bytes | None,
    password: str | None,
    options: Options,
    *,
    name: str = "",
    size: int | None = None,
    cut: bool = True,
    room: tuple[int, int] | None = None,
) -> Split:
    """Describes a file and, with `cut`, splits it into windows. A bad file gives an error in the result.

    `size` is the file's listed size, which explains a content that was left unread. `room` is how many members
    it may have, and how many bytes they may have together. Its members are not opened.
    """
    is_unread = not content and bool(size)
    sha256 = None if content is None or is_unread else hashlib.sha256(content).hexdigest()
    password = password or (options.password.get_secret_value() if options.password else None)
    try:
        size = len(content) if content else size or 0
        if size > options.max_file_mb << 20:
            limit = f"max_file_mb is {options.max_file_mb}. {GROWS_WITH_HEAP}"
            raise InputError(Code.TOO_LARGE, f"The file has {size >> 20} MB; {limit}")
        if is_unread:
            raise InputError(Code.UNREADABLE, "The file is listed, but an executor could not read it.")
        if not content:
            cause = "The content is null." if content is None else "The file has no bytes, or could not be read."
            raise InputError(Code.EMPTY, cause)
        room = room or (MAX_MEMBERS, options.max_file_mb << 20)
        limits = FileLimits(options.max_document_pages, options.max_image_megapixels, *room)
        request = SplitRequest(password, options.page_range, limits, options.images, wants_windows=cut)
        with child_cost() as cost:
            found = in_child(options, registry.split, pages=SPLIT_TIME_IN_PAGES)(bytes(content), name, request)
        for window in found.windows:
            window.split_cpu_seconds = cost.seconds / found.source.pages_wanted
    except InputError as error:
        found = Split(Source(error=Error.caught(error)))
    found.source.content_sha256 = sha256
    return found


def crop_figures(data: bytes, first_page: int, blocks: list[Block], options: Options) -> list[Figure]:
    """Returns the picture of each block, from the bytes of the window that starts at `first_page`."""
    content, by_page = window_content(data, options), defaultdict(list)
    for block in blocks:
        by_page[block.page_index].append(block)
    figures = []
    for page_index, on_page in by_page.items():
        jpegs = content.crops(page_index - first_page, on_page, options.dpi)
        figures += [Figure(block.image_path or "", jpeg) for block, jpeg in zip(on_page, jpegs, strict=True)]
    return figures


def page_pictures(window: Window, options: Options) -> Iterator[bytes | None]:
    """Yields a JPEG of each wanted page of a window, or None for one that cannot be drawn."""
    content = window_content(window.pdf, options)
    return (content.picture(index - window.first_page, PREVIEW_DPI) for index in window.pages)
