"""Reads a PPT file with docvortex, and converts what that gives into our blocks."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pybase64

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span, display_math
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.office.detection import encrypted_error
from mineru_spark.formats.pictures import add_picture
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.styled_blocks import plain_text, table_block, text_block

Entry = dict[str, Any]


def slide_pages(content: bytes, request: SplitRequest) -> list[FinishedPage]:
    """Returns a page for each slide. Raises InputError if docvortex refuses the file."""
    from docvortex.analyzers import native

    try:
        slides = native.PptModel().predict(io.BytesIO(content))
    except ValueError as error:
        # None of its classes for these errors is public.
        names = " ".join(each.__name__ for each in type(error).__mro__)
        if "EncryptedError" in names:
            raise encrypted_error() from None
        raise InputError(Code.TOO_LARGE if "LimitError" in names else Code.CORRUPT, str(error)[:500]) from None
    request.limits.check_pages(len(slides))
    return [_page(entries, request) for entries in slides]


def _page(entries: list[Entry], request: SplitRequest) -> FinishedPage:
    page = FinishedPage()
    for entry in entries:
        for block in _blocks(entry):
            if block.type == "image" and entry.get("image_base64"):
                add_picture(page, pybase64.b64decode(entry["image_base64"].partition(",")[2]), block.content, request)
            else:
                page.blocks.append(replace(block, source=BlockSource.TEXT))
    return page


def _blocks(entry: Entry) -> Iterator[Block]:
    """Yields the blocks of one entry: several for a list, and none if it has no text."""
    kind, content = str(getattr(entry["type"], "value", entry["type"])), entry.get("content") or ""
    if kind == "list":
        yield from _items(entry, 0)
    elif kind in ("table", "chart") and str(content).startswith("<"):
        yield table_block(content, first_row_is_header=False)
    elif kind in ("image", "chart"):
        yield Block(type="image", content=plain_text(_spans(content)) or None)
    elif kind == "equation" and content:
        yield Block(type=kind, content=content, markdown=display_math(" ".join(content.split())))
    elif kind in ("doc_title", "paragraph_title"):
        spans = [replace(span, bold=False, italic=False) for span in _spans(content)]
        yield from text_block("title", spans, level=entry["level"])
    else:
        yield from text_block(kind if kind == "page_footnote" else "text", _spans(content))


def _items(entry: Entry, depth: int) -> Iterator[Block]:
    """Yields a list's items with their markers, and those of the lists within it."""
    number = entry.get("start", 1)
    for child in entry["content"]:
        if child["type"] == "list":
            yield from _items(child, depth + 1)
            continue
        if plain_text(spans := _spans(child["content"])):
            marker = f"{number}. " if entry["attribute"] == "ordered" else "• "
            yield from text_block("list_item", [Span(marker), *spans], list_depth=depth)
        number += 1


def _spans(content: str | list[Entry], link: str | None = None) -> list[Span]:
    """Flattens docvortex's nested inline content into styled spans."""
    if isinstance(content, str):
        return [Span(re.sub("[\0\ud800-\udfff]", "\ufffd", content), link=link)]
    spans = []
    for each in content:
        styles = set(each.get("styles", ()))
        for span in _spans(each.get("content") or "", each.get("url", link)):
            if styles & {"superscript", "subscript"}:
                span.text = raised_or_lowered(span.text, raised="superscript" in styles)
            span.bold |= "bold" in styles
            span.italic |= "italic" in styles
            span.struck |= "strikethrough" in styles
            spans.append(span)
    return spans
