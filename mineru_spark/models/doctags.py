"""DocTags, which granite-docling answers in: one request gives a page's blocks, boxes and content.

docling-core's reader is not used. It drops the text of an element that was cut off, and anything
between < and > in code and formulas.
"""

import html
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from PIL import Image
from rapidfuzz.fuzz import ratio

from mineru_spark.core.boxes import area, clamped, share_inside
from mineru_spark.core.errors import Code
from mineru_spark.core.options import Options
from mineru_spark.core.records import Block, Error
from mineru_spark.core.table import Row, TableCell, table_html
from mineru_spark.engine.chat import Reply, Request
from mineru_spark.models.loops import marked_if_looping
from mineru_spark.models.protocol import Ask, Reading, bare_latex, refuse_stripped_tokens, truncation, unparseable

PAGE_PROMPT = "Convert this page to docling."
REGION_PROMPTS = {"equation": "Convert formula to LaTeX.", "table": "Convert table to OTSL.", "page": PAGE_PROMPT}
# An equation is short; a longer answer is a loop, and need not run to the model's limit.
EQUATION_TOKENS = 1024
# The densest tables have a token for about 600 pixels at 200 dpi. The limit leaves room for the image in the context.
PIXELS_PER_TOKEN = 400
MAX_REGION_TOKENS = 6000
# What a table that seems to loop may still write: about a page of short rows.
MORE_TOKENS_FOR_A_TABLE = 2000
# Locations run from 0 to this, across the image and down it.
GRID = 500
# The side of the squares into which the model cuts an image, in pixels.
_TILE = 512
# Without this, a page that loops holds the engine until the model's context is full.
_LOOP = {"min_pattern_size": 50, "max_pattern_size": 600, "min_count": 3}
_LOOP_BREAKING = {"frequency_penalty": 0.05}

_TYPES = {
    "title": "title",
    "text": "text",
    "paragraph": "text",
    "inline": "text",
    "handwritten_text": "text",
    "key_value_region": "text",
    "checkbox_selected": "text",
    "checkbox_unselected": "text",
    "reference": "ref_text",
    "list_item": "list_item",
    "formula": "equation",
    "code": "code",
    "otsl": "table",
    "document_index": "table",
    "picture": "image",
    "chart": "chart",
    "caption": "caption",
    "footnote": "page_footnote",
    "page_header": "header",
    "page_footer": "footer",
    **{f"section_header_level_{level}": "title" for level in range(7)},
}
_GROUPS = ("doctag", "ordered_list", "unordered_list", "form", "page_break")
_CAPTIONED = ("otsl", "picture", "chart", "code")
_TAG = re.compile(rf"<(/?)({'|'.join([*_TYPES, *_GROUPS])})>|<loc_(\d{{1,4}})>|<\|end_of_text\|>|<end_of_utterance>")
_TABLE = re.compile(r"<(otsl|chart|document_index)>.*?(</\1>|$)", re.DOTALL)
_CELL = re.compile(r"<(fcel|ecel|ched|rhed|srow|lcel|ucel|xcel)>")
_CHECKBOXES = {"checkbox_selected": "[x] ", "checkbox_unselected": "[ ] "}


def protocol(options: Options) -> "DocTagsProtocol":
    return DocTagsProtocol(options.max_tokens)


class DocTagsProtocol:
    """Reads a page or a region with one request, whose answer is DocTags."""

    def __init__(self, max_tokens: int | None = None) -> None:
        self._max_tokens = max_tokens

    async def read_page(self, image: Image.Image, ask: Ask) -> Reading:
        return await _read(image, PAGE_PROMPT, self._max_tokens, None, ask)

    read_layout = read_page

    async def read_region(self, crop: Image.Image, block_type: str, ask: Ask) -> Reading:
        by_area = max(EQUATION_TOKENS, crop.width * crop.height // PIXELS_PER_TOKEN)
        limit = self._max_tokens or (EQUATION_TOKENS if block_type == "equation" else min(by_area, MAX_REGION_TOKENS))
        return await _read(crop, REGION_PROMPTS[block_type], limit, _edge_for(crop), ask)


def _edge_for(crop: Image.Image) -> int:
    """The longest edge, in pixels, at which the model sees a crop.

    That is about the scale which it has on a page; the model's processor would enlarge it to a whole page's size.
    """
    return _TILE * min(4, max(2, math.ceil(0.85 * max(crop.size) / _TILE)))  # vLLM fails on a single tile


async def _read(image: Image.Image, prompt: str, limit: int | None, edge: int | None, ask: Ask) -> Reading:
    """Asks about one image, once more if the answer loops or is cut off, and parses the answer."""
    sampling = {"temperature": 0.0, **({"max_tokens": limit} if limit else {})}

    async def answer(**more: Any) -> Reply:
        request = Request(image, prompt, sampling={**sampling, **more}, longest_edge=edge)
        reply = await ask(request)
        await refuse_stripped_tokens(request, reply, ask, _is_stripped)
        return marked_if_looping(reply, _TABLE.sub("", reply.text))

    reply = await answer(repetition_detection=_LOOP)
    if reply.looped and reply.text.rfind("<otsl>") > reply.text.rfind("</otsl>"):
        # A table's rows may really repeat, so it may go on, but not until the model's context is full.
        reply = await answer(max_tokens=min(limit or math.inf, reply.completion_tokens + MORE_TOKENS_FOR_A_TABLE))
    elif reply.truncated:
        reply = await answer(repetition_detection=_LOOP, **_LOOP_BREAKING)
    return parse_doctags(reply)


def _is_stripped(text: str) -> bool:
    """Whether a server removed the tags from an answer. Locations are ordinary tokens, so they remain."""
    return "<loc_" in text and not any(match[2] for match in _TAG.finditer(text))


@dataclass
class _Element:
    """An element of DocTags. A caption's or footnote's `parent` is the table, figure or code that it is within."""

    tag: str
    parent: "_Element | None" = None
    number: int | None = None
    text: str = ""
    locations: list[int] = field(default_factory=list)
    closed: bool = False

    @property
    def bbox(self) -> list[float]:
        if len(self.locations) >= 4:
            return clamped([value / GRID for value in self.locations[:4]])
        return self.parent.bbox if self.parent else [0.0, 0.0, 1.0, 1.0]


def parse_doctags(reply: Reply) -> Reading:
    """The blocks of an answer, with an error if it is not DocTags or was cut off."""
    elements = _elements(reply.text)
    if not elements and _TAG.sub("", reply.text).strip():
        return Reading(error=unparseable(reply, "DocTags"))
    blocks = [_block(element) for element in elements]
    if reply.truncated and elements and not elements[-1].closed:
        blocks[-1].error = truncation(reply)
    kept = list(_without_duplicates(blocks))
    if reply.truncated and len(blocks) - len(kept) > 2:
        return Reading(kept, Error.of(Code.REPETITION, "The model repeated itself until its length limit."))
    return Reading(kept, truncation(reply))


def _elements(text: str) -> list[_Element]:
    """The answer's elements in the order that they open. The last may be left open."""
    reader, position = _ElementReader(), 0
    for match in _TAG.finditer(text):
        reader.add_text(text[position : match.start()])
        reader.add_tag(match[2], closing=bool(match[1]), location=match[3])
        position = match.end()
    if reader.current:
        reader.current.text += text[position:]
    return reader.elements


@dataclass
class _ElementReader:
    """Builds elements from an answer's tags and texts, in their order."""

    elements: list[_Element] = field(default_factory=list)
    current: _Element | None = None
    # The number of the last item, while within an ordered list.
    number: int | None = None

    def add_text(self, text: str) -> None:
        if self.current:
            self.current.text += text
        elif self.elements and text.strip():  # text outside any element is still the page's
            self.elements.append(_Element("text", text=text, closed=True))

    def add_tag(self, tag: str | None, *, closing: bool, location: str | None) -> None:
        current = self.current
        if location and current:
            current.locations.append(int(location))
        elif tag in _GROUPS:
            self.number = 0 if tag == "ordered_list" and not closing else None
        elif current and closing and tag == current.tag:
            current.closed, self.current = True, current.parent
        elif current and current.tag == "inline":
            current.text += "$" if tag == "formula" else " " if closing else ""
        elif current and current.tag in ("picture", "chart") and tag == "otsl":
            return  # a chart's table stays part of the chart
        elif tag and not closing:
            self._open(tag)

    def _open(self, tag: str) -> None:
        current = self.current
        parent = current if current and current.tag in _CAPTIONED and tag in ("caption", "footnote") else None
        if tag == "list_item" and self.number is not None:
            self.number += 1
        self.current = _Element(tag, parent, self.number if tag == "list_item" else None)
        self.elements.append(self.current)


def _block(element: _Element) -> Block:
    block = Block(type=_TYPES[element.tag], bbox=element.bbox, content=element.text.strip())
    text = element.text.strip()
    if element.parent:
        owner = _TYPES[element.parent.tag].replace("chart", "image")
        block.type = "footnote" if (owner, element.tag) == ("code", "footnote") else f"{owner}_{element.tag}"
    elif block.type in ("table", "image", "chart"):
        block.content = _otsl_as_html(text) if _CELL.search(text) else (text if block.type == "table" else None)
    elif block.type == "title":
        block.level = 1 if element.tag == "title" else min(6, max(2, int(element.tag[-1]) + 1))
    elif block.type == "equation":
        block.content = bare_latex(text)
    elif block.type == "code":
        block.content = re.sub(r"^<_[^<>]+_>", "", text)
    elif block.type in ("header", "footer") and text.isdecimal():
        block.type = "page_number"
    elif element.tag == "key_value_region":
        block.content = " ".join(re.sub(r"</?(?:key|value|link)_\d+>", " ", text).split())
    elif element.number and not re.match(r"\(?\w{1,4}[.)]\s|\[?\d", text):
        block.content = f"{element.number}. {text}"
    elif element.tag in _CHECKBOXES:
        block.content = _CHECKBOXES[element.tag] + text
    return block


def _otsl_as_html(otsl: str) -> str:
    """Converts OTSL, the table markup of DocTags, to HTML.

    OTSL lists a grid's cells row by row; lcel, ucel and xcel extend the cell to the left or above.
    """
    grid = [list(zip(parts[1::2], parts[2::2], strict=True)) for parts in map(_CELL.split, otsl.split("<nl>"))]
    grid = [row for row in grid if row]
    rows = []
    for y, row in enumerate(grid):
        cells: Row = []
        for x, (kind, text) in enumerate(row):
            if (kind == "lcel" and x) or (kind in ("ucel", "xcel") and y):
                continue
            right, below = x + 1, y + 1
            while right < len(row) and row[right][0] == "lcel":
                right += 1
            while below < len(grid) and x < len(grid[below]) and grid[below][x][0] == "ucel":
                below += 1
            cells.append(TableCell(y, x, below - y, right - x, html=html.escape(text.strip(), quote=False)))
        rows.append(cells)
    return table_html(rows)


def _without_duplicates(blocks: list[Block]) -> Iterator[Block]:
    """Keeps only the last reading of each region.

    The model sometimes reads a region too early, and again at its right place.
    """
    for index, block in enumerate(blocks):
        if not any(_same_region(block, later) for later in blocks[index + 1 :]):
            yield block


def _same_region(first: Block, second: Block) -> bool:
    return (
        first.type == second.type
        and area(first.bbox) < 1  # an element with no box has no place to compare
        and min(share_inside(first.bbox, second.bbox), share_inside(second.bbox, first.bbox)) > 0.6
        and ratio(first.content or "", second.content or "") > 90
    )
