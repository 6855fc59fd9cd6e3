"""The result of a page whose file states its blocks, with what was read in its pasted scans."""

from collections.abc import Mapping
from dataclasses import replace

from mineru_spark.assemble.document import finish_page
from mineru_spark.core.errors import Code
from mineru_spark.core.labels import Route, Status
from mineru_spark.core.records import CONTAINER_TYPES, FIGURE_TYPES, Block, Error, Page
from mineru_spark.formats.finished_pages import FinishedPage

_UNREAD = Error.of(Code.UNREAD_PICTURE, "This picture holds text. Reading it takes OCR or a model.")


def page_of(index: int, finished: FinishedPage, scans: Mapping[int, Page]) -> Page:
    """Returns the page. `scans` has the reading of each pasted scan, by the position of its picture's block."""
    page = Page(index, Status.OK if finished.blocks else Status.BLANK, finished.error, Route.TEXT)
    reasons = [finished.reason.value]
    for position, block in enumerate(finished.blocks):
        page.blocks.append(block)
        if position not in finished.scans:
            continue
        scan = scans.get(position)
        if scan is None or (scan.route == Route.NONE and scan.error and scan.error.code == Code.NEEDS_MODEL):
            block.error = _UNREAD
            continue
        read = [_without_place(each) for each in scan.blocks if each.content and each.type not in CONTAINER_TYPES]
        block.error = None if any(each.error for each in read) else scan.error
        page.blocks += read
        page.route = page.route if scan.route == Route.NONE else scan.route
        reasons += scan.route_reason.split(",")
        page.prompt_tokens += scan.prompt_tokens
        page.completion_tokens += scan.completion_tokens
        page.seconds += scan.seconds
        page.cpu_seconds = (page.cpu_seconds or 0) + (scan.cpu_seconds or 0)
    page.route_reason = ",".join(dict.fromkeys(reasons))
    return finish_page(page)


def with_own_blocks(stored: Page, own: FinishedPage) -> Page:
    """Returns a stored page as the file's own name has it read, since another name may have stored it."""
    if own.scans and stored.route_reason.startswith(own.reason.value):
        return stored
    read = page_of(stored.page_index, own, {})
    kept = ("status", "error", "route", "route_reason", "markdown", "blocks")
    return replace(stored, **{name: getattr(read, name) for name in kept})


def _without_place(block: Block) -> Block:
    """A scan's block without its boxes, which say nothing of the page. The only figure is the scan itself."""
    kind = "text" if block.type in FIGURE_TYPES else block.type
    return replace(block, type=kind, bbox=Block().bbox, angle=0, spans=None, parent_index=None)
