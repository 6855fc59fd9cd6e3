"""Converts what the readers of docvortex give for an Office file into our blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pybase64

from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span, display_math
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.pictures import add_picture
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.styled_blocks import plain_text, table_block, text_block

Entry = dict[str, Any]
_PLAIN_TYPES = re.compile(r"header|footer|page_number|aside_text|ref_text|.*caption|.*footnote")


@dataclass
class Converter:
    """Converts the pages of one file, in order, since the numbering of headings runs on from page to page."""

    request: SplitRequest
    first_row_is_header: bool
    # The number of the last heading at each level, for those that the file numbers by itself.
    _numbers: list[int] = field(default_factory=list)

    def page(self, entries: list[Entry]) -> FinishedPage:
        """Returns the page that these entries of docvortex make."""
        page = FinishedPage()
        for entry in entries:
            for block in self._blocks(entry):
                block.source, last = BlockSource.TEXT, page.blocks[-1] if page.blocks else None
                if last and last.type == block.type == "code":  # some formats give a listing line by line
                    last.content = f"{last.content}\n{block.content}"
                    continue
                if block.type == "image" and entry.get("image_base64"):
                    data = pybase64.b64decode(entry["image_base64"].partition(",")[2])
                    add_picture(page, data, block.content, self.request)
                else:
                    page.blocks.append(block)
        return page

    def _blocks(self, entry: Entry) -> Iterator[Block]:
        """Yields the blocks of one entry: several for a list, and none if it has no text."""
        kind, content = str(getattr(entry["type"], "value", entry["type"])), entry.get("content") or ""
        if kind in ("list", "index"):
            yield from self._items(entry, 0)
        elif kind in ("table", "chart") and str(content).startswith("<"):
            yield table_block(content, self.first_row_is_header)
        elif kind in ("image", "chart"):
            yield Block(type="image", content=plain_text(_spans(content)) or None)
        elif kind == "code":
            yield Block(type=kind, content="".join(span.text for span in _spans(content)))
        elif kind == "equation" and content:
            yield Block(type=kind, content=content, markdown=display_math(" ".join(content.split())))
        elif kind in ("doc_title", "paragraph_title"):
            spans = [replace(span, bold=False, italic=False) for span in _spans(content)]
            yield from text_block("title", self._numbered(entry, spans), level=entry.get("level") or 2)
        else:
            yield from text_block(kind if _PLAIN_TYPES.fullmatch(kind) else "text", _spans(content))

    def _numbered(self, heading: Entry, spans: list[Span]) -> list[Span]:
        """Puts a heading's number before it, where the file numbers its headings automatically."""
        if not heading.get("is_numbered_style") or not plain_text(spans):
            return spans
        depth = max(1, heading["level"] - 1)
        *above, last = [*self._numbers, *[0] * depth][:depth]
        self._numbers = [*(max(1, each) for each in above), last + 1]
        return [Span(".".join(map(str, self._numbers)) + " "), *spans]

    def _items(self, entry: Entry, depth: int) -> Iterator[Block]:
        """Yields a list's items with their markers, and those of the lists within it."""
        number = entry.get("start", 1)
        for child in entry["content"]:
            if child["type"] in ("list", "index"):
                yield from self._items(child, depth + 1)
            elif not plain_text(spans := _spans(child.get("content") or "")):
                number += 1
            elif entry["type"] == "index":
                yield from text_block("text", spans)
            else:
                marker = f"{number}. " if entry.get("attribute") == "ordered" else "• "
                number += 1
                yield from text_block("list_item", [Span(marker), *spans], list_depth=depth)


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
            span.text = f"${span.text}$" if each["type"] == "equation_inline" else span.text
            span.bold |= "bold" in styles
            span.italic |= "italic" in styles
            span.struck |= "strikethrough" in styles
            span.code |= each["type"] == "code_inline"
            spans.append(span)
    return spans
