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
# The densest tables have a token for about 600 pixels at 200 dpi. The most leaves room for the image in the context.
PIXELS_PER_TOKEN = 400
MAX_REGION_TOKENS = 6000
# About a page of short rows.
MORE_TOKENS_FOR_A_TABLE = 2000
GRID = 500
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
    """The model's processor would enlarge a crop to a page's size. It gets about the scale that it has on a page."""
    return _TILE * min(4, max(2, math.ceil(0.85 * max(crop.size) / _TILE)))  # vLLM fails on a single tile


async def _read(image: Image.Image, prompt: str, limit: int | None, edge: int | None, ask: Ask) -> Reading:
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
    """Locations are ordinary tokens, and outlive the tags around them."""
    return "<loc_" in text and not any(match[2] for match in _TAG.finditer(text))


@dataclass
class _Element:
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
    elements: list[_Element] = []
    current: _Element | None = None
    number: int | None = None
    position = 0
    for match in _TAG.finditer(text):
        between, position = text[position : match.start()], match.end()
        closing, tag, location = match.groups()
        if current:
            current.text += between
        elif elements and between.strip():  # text outside any element is still the page's
            elements.append(_Element("text", text=between, closed=True))
        if location and current:
            current.locations.append(int(location))
        elif tag in _GROUPS:
            number = 0 if tag == "ordered_list" and not closing else None
        elif current and closing and tag == current.tag:
            current.closed, current = True, current.parent
        elif current and current.tag == "inline":
            current.text += "$" if tag == "formula" else " " if closing else ""
        elif current and current.tag in ("picture", "chart") and tag == "otsl":
            continue
        elif tag and not closing:
            parent = current if current and current.tag in _CAPTIONED and tag in ("caption", "footnote") else None
            if tag == "list_item" and number is not None:
                number += 1
            current = _Element(tag, parent, number if tag == "list_item" else None)
            elements.append(current)
    if current:
        current.text += text[position:]
    return elements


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
    """OTSL lists a grid's cells row by row; lcel, ucel and xcel extend the cell to the left or above."""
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
    """The model sometimes reads a region too early and again in its turn. The later reading has the right place."""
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
