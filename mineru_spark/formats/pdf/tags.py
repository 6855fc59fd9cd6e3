"""Reads a tagged PDF's structure tree, which says which words form a paragraph, a heading, an item or a cell."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mineru_spark.core.table import TableCell
from mineru_spark.formats.pdf.annotations import read_utf16
from mineru_spark.layout.lines import lines_of, phrases_of
from mineru_spark.layout.parts import Cell, Region
from mineru_spark.words.parts import Tag, Word, bounding_rect
from mineru_spark.words.text_layer import bulk

_HEADINGS = {"Title": 1, **{f"H{level}": level for level in range(1, 7)}}
_PARAGRAPHS = frozenset({"P", "LI", "Caption", "TOCI", "Note", *_HEADINGS})
# A cell with more lines than this holds a page's layout, not data.
_MAX_CELL_LINES = 25
_MAX_DEPTH = 60


@dataclass
class _Element:
    """A node of the structure tree, with the words of this page that belong to it directly."""

    role: str
    words: list[Word] = field(default_factory=list)
    # None stands for one with nothing on this page, such as an empty cell.
    children: "list[_Element | None]" = field(default_factory=list)
    spans: tuple[int, int] = (1, 1)

    def all_words(self) -> list[Word]:
        return self.words + [word for child in self.children if child for word in child.all_words()]

    def descendants(self, role: str) -> "Iterator[_Element]":
        """Yields the outermost elements below this one that have this role."""
        for child in filter(None, self.children):
            yield from [child] if child.role == role else child.descendants(role)


def read_tags(page: pdfium.PdfPage, words: list[Word]) -> list[Region]:
    """Give the words their tags. Returns the tagged tables whose cells stand where a grid would have them."""
    if not (tree := raw.FPDF_StructTree_GetForPage(page)):
        return []
    try:
        marked = defaultdict(list)
        for word in words:
            marked[bulk.object_content_id(word.owner) if word.owner else -1].append(word)
        marked.pop(-1, None)
        roots = (raw.FPDF_StructTree_GetChildAtIndex(tree, at) for at in range(raw.FPDF_StructTree_CountChildren(tree)))
        root = _Element("", children=[_element(each, marked, 0) for each in roots if each])
    finally:
        raw.FPDF_StructTree_Close(tree)
    _tag_words(root, None, -1)
    return [table for each in root.descendants("Table") if (table := _table(each, words))]


def _element(handle: Any, marked: dict[int, list[Word]], depth: int) -> _Element:
    """Copies a node of PDFium's tree, taking its words out of `marked`, where they are listed by content id."""
    element = _Element(read_utf16(raw.FPDF_StructElement_GetType, handle))
    for at in range(raw.FPDF_StructElement_CountChildren(handle) if depth < _MAX_DEPTH else 0):
        if child := raw.FPDF_StructElement_GetChildAtIndex(handle, at):
            element.children.append(_element(child, marked, depth + 1))
        elif (content := raw.FPDF_StructElement_GetChildMarkedContentID(handle, at)) >= 0:
            element.words += marked.pop(content, [])
        elif element.role == "TR":
            element.children.append(None)
    if element.role in ("TD", "TH"):
        element.spans = _span(handle, b"RowSpan"), _span(handle, b"ColSpan")
    return element


def _span(handle: Any, name: bytes) -> int:
    """Returns a cell's RowSpan or ColSpan attribute, or 1 if it has none."""
    number = ctypes.c_float(1)
    for at in range(raw.FPDF_StructElement_GetAttributeCount(handle)):
        if value := raw.FPDF_StructElement_Attr_GetValue(raw.FPDF_StructElement_GetAttributeAtIndex(handle, at), name):
            raw.FPDF_StructElement_Attr_GetNumberValue(value, number)
    return min(max(1, int(number.value)), 999)


def _tag_words(element: _Element, tag: Tag | None, list_depth: int) -> None:
    """Gives each word the tag of the paragraph, heading or list item that it lies in."""
    list_depth += element.role == "L"
    # An item's marker and its first paragraph are one.
    if element.role in _PARAGRAPHS and not (element.role == "P" and tag and tag.list_depth is not None):
        tag = Tag(_HEADINGS.get(element.role), max(0, list_depth) if element.role == "LI" else None)
    for word in element.words:
        word.tag = tag
    for child in filter(None, element.children):
        _tag_words(child, tag, list_depth)


def _table(element: _Element, page_words: list[Word]) -> Region | None:
    """Returns a tagged table as a region, or None unless it is a full grid that holds every word in its box."""
    rows = [row for row in element.descendants("TR") if row.all_words()]
    cells, taken = _place_cells(rows)
    words = [word for cell in cells for word in cell.words]
    columns = 1 + max((column for _, column in taken), default=0)
    if len(rows) < 2 or columns < 2 or len(taken) != len(rows) * columns or any(word.turns for word in words):
        return None
    table = Region("table", *bounding_rect(words), lines_of(phrases_of(words)), cells)
    is_whole = sum(word.lies_in(table.rect) for word in page_words) == len(words)
    return table if is_whole and _is_grid(cells) else None


def _place_cells(rows: list[_Element]) -> tuple[list[Cell], set[tuple[int, int]]]:
    """Returns the rows' cells with their places, and each row and column that some cell covers."""
    cells: list[Cell] = []
    taken: set[tuple[int, int]] = set()
    for number, row in enumerate(rows):
        column = 0
        for child in row.children:
            while (number, column) in taken:
                column += 1
            down, across = child.spans if child else (1, 1)
            down = min(down, len(rows) - number)
            is_header = bool(child and child.role == "TH")
            cells.append(TableCell(number, column, down, across, is_header, words=child.all_words() if child else []))
            taken.update((number + y, column + x) for y in range(down) for x in range(across))
    return cells, taken


def _is_grid(cells: list[Cell]) -> bool:
    """Whether each column lies to the right of the one before, and no cell is tall enough to be page layout."""
    filled = [(cell, bounding_rect(cell.words)) for cell in cells if cell.words]
    if any(rect[3] - rect[1] > _MAX_CELL_LINES * 1.2 * cell.words[0].size for cell, rect in filled):
        return False
    ends: dict[int, float] = {}
    for cell, rect in filled:
        ends[cell.column + cell.column_span] = max(ends.get(cell.column + cell.column_span, 0), rect[2])
    return all(rect[0] > ends.get(cell.column, 0) - 2 for cell, rect in filled)
