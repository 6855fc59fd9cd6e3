"""The layout reader that takes boxes from a model or a library, and fills them with the page's own words."""

import unicodedata
from collections.abc import Sequence

from mineru_spark.core.boxes import area, gap
from mineru_spark.core.records import CONTAINER_TYPES, FIGURE_TYPES, FURNITURE_TYPES, HEADING_TYPES, Block
from mineru_spark.core.table import parse_table
from mineru_spark.layout.block_types import nest_lists
from mineru_spark.layout.lines import MARKER, lines_of, phrases_of
from mineru_spark.layout.paragraphs import line_pitch, paragraphs
from mineru_spark.layout.parts import Cell, Line, Region
from mineru_spark.layout.tables.grid import table_of
from mineru_spark.words.parts import PageContent, Rect, Word, bounding_rect, frame_size, rect_in_frame

# In ems: a word this near to a box was meant to be in it.
_REACH = 1.0


def regions_from_proposals(proposals: Sequence[Block], page: PageContent) -> list[Region]:
    """Makes regions of proposed blocks, giving each word to the smallest box around it or a near one.

    The proposals' types, boxes, order and grids are used, but none of their text.
    """
    width, height = page.size
    boxes = [each for each in proposals if each.type not in CONTAINER_TYPES or each.content]
    rects = [(x0 * width, y0 * height, x1 * width, y1 * height) for x0, y0, x1, y1 in (each.bbox for each in boxes)]
    held: list[list[Word]] = [[] for _ in boxes]
    by_size = sorted(range(len(rects)), key=lambda at: area(rects[at]))
    for word in page.words if boxes else []:
        place = rect_in_frame(bounding_rect([word]), -word.turns, frame_size(word.turns, page.size))
        x, y = (place[0] + place[2]) / 2, (place[1] + place[3]) / 2
        inside = (at for at in by_size if rects[at][0] <= x <= rects[at][2] and rects[at][1] <= y <= rects[at][3])
        if (at := next(inside, None)) is None:
            at = min(by_size, key=lambda at: gap(place, rects[at]))
        if gap(place, rects[at]) < _REACH * word.size:
            held[at].append(word)
    regions = [
        each
        for box, rect, words in zip(boxes, rects, held, strict=True)
        for each in _regions_for_box(box, rect, words, page)
    ]
    nest_lists(regions)
    return regions


def _regions_for_box(box: Block, rect: Rect, words: list[Word], page: PageContent) -> list[Region]:
    """The regions for one proposed box and its words. A list gives several, and an empty text box none."""
    kind = "title" if box.type in HEADING_TYPES else "image" if box.type in FIGURE_TYPES else box.type
    if not words:
        return [Region(kind, *rect)] if kind in ("image", "table", "equation") else []
    directions = [word.turns for word in words]
    turns = max(set(directions), key=directions.count)
    lines = _lines_by_direction(words, turns)
    frame = rect_in_frame(rect, turns, page.size)
    if kind == "table" and len(set(directions)) == 1:
        given = Region(kind, *frame, lines, _cells_as_given(box.content or "", lines))
        found = [given if given.cells else table_of(lines, page.graphics.in_frame(turns, page.size), frame) or given]
    elif kind in ("index", "list"):
        found = paragraphs(lines, line_pitch([lines]), max(line.x1 for line in lines), all_monospace=True)
    else:
        found = [Region(kind, *frame, lines)]
    for region in found:
        region.turns = turns
        if region.type in FURNITURE_TYPES:  # only other pages can tell
            region.type, region.in_margin = "text", True
        elif region.type == "text" and (marker := MARKER.match(region.text)) and not marker[0].startswith("["):
            region.type = "list_item"
    return found


def _lines_by_direction(words: list[Word], main_turns: int) -> list[Line]:
    """Groups words into lines, one direction after another, beginning with `main_turns`."""
    return [
        line
        for turns in sorted({word.turns for word in words}, key=lambda turns: turns != main_turns)
        for line in lines_of(phrases_of([word for word in words if word.turns == turns]))
    ]


def _cells_as_given(table_html: str, lines: list[Line]) -> list[Cell]:
    """The proposed table's cells with the page's words in them; empty unless the two texts match exactly."""
    left = [word for line in lines for word in line.words]
    cells = parse_table(table_html, read_words=lambda element: element.itertext()).cells
    for cell in cells:
        wanted, cell.words = _comparable("".join(cell.words)), []
        while word := next((each for each in left if wanted and wanted.startswith(_comparable(each.text))), None):
            wanted = wanted.removeprefix(_comparable(word.text))
            cell.words.append(word)
            left.remove(word)
        if wanted:
            return []
    return [] if left else cells


def _comparable(text: str) -> str:
    """The text in normal form and without spaces."""
    return "".join(unicodedata.normalize("NFKC", text).split())
