"""The layout reader that takes boxes from a model, and fills them with the page's own words."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from mineru_spark.core.boxes import area, gap
from mineru_spark.core.records import CONTAINER_TYPES, FIGURE_TYPES, FURNITURE_TYPES, HEADING_TYPES, Block
from mineru_spark.core.table import parse_table
from mineru_spark.layout.block_types import nest_lists
from mineru_spark.layout.check import lines_by_direction
from mineru_spark.layout.judge.judge import shipped_judge
from mineru_spark.layout.lines import MARKER, lines_of, phrases_of
from mineru_spark.layout.paragraphs import line_pitch, paragraphs
from mineru_spark.layout.parts import Line, Region
from mineru_spark.layout.table_search import TableSearch
from mineru_spark.layout.tables.areas import Area
from mineru_spark.layout.tables.grid import outline_of
from mineru_spark.layout.tables.readings import Proposal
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


def confidence_in(table: Block, page: PageContent) -> float:
    """The judge's chance for a model's own grid, with the page's words in its cells."""
    (x0, y0, x1, y1), (width, height), turns = table.bbox, page.size, table.angle // 90
    rect = rect_in_frame((x0 * width, y0 * height, x1 * width, y1 * height), turns, page.size)
    words = [word for word in page.words if word.turns == turns and not word.slanted]
    lines = lines_of(phrases_of([word for word in words if word.lies_in(rect)]))
    if not (given := _table_as_given(table.content or "", lines)):
        return 0.0
    in_frame = replace(page, graphics=page.graphics.in_frame(turns, page.size))
    TableSearch(phrases_of(words), in_frame, shipped_judge()).judged([Proposal(given)], has_outline=True)
    return given.confidence or 0.0


def _regions_for_box(box: Block, rect: Rect, words: list[Word], page: PageContent) -> list[Region]:
    """The regions for one proposed box and its words. A list gives several, and an empty text box none."""
    kind = "title" if box.type in HEADING_TYPES else "image" if box.type in FIGURE_TYPES else box.type
    confidence = 0.0 if kind == "table" else None  # until it has cells
    if not words:
        return [Region(kind, *rect, confidence=confidence)] if kind in ("image", "table", "equation") else []
    directions = [word.turns for word in words]
    turns = max(set(directions), key=directions.count)
    lines = lines_by_direction(words, turns)
    frame = rect_in_frame(rect, turns, page.size)
    if kind == "table" and len(set(directions)) == 1:
        in_frame = replace(page, graphics=page.graphics.in_frame(turns, page.size))
        found = [_table_in_box(box.content or "", Area(lines, frame), in_frame)]
    elif kind in ("index", "list"):
        found = paragraphs(lines, line_pitch([lines]), max(line.x1 for line in lines), all_monospace=True)
    else:
        found = [Region(kind, *frame, lines, confidence=confidence)]
    for region in found:
        region.turns = turns
        if region.type in FURNITURE_TYPES:  # only other pages can tell
            region.type, region.in_margin = "text", True
        elif region.type == "text" and (marker := MARKER.match(region.text)) and not marker[0].startswith("["):
            region.type = "list_item"
    return found


def _table_in_box(content: str, area: Area, page: PageContent) -> Region:
    """The best reading of a box's lines, by their own positions or in the grid that came with the box."""
    search = TableSearch([each for line in area.lines for each in line.phrases], page, shipped_judge())
    found = search.in_area(area, _table_as_given(content, area.lines))
    return found or Region("table", *outline_of(area.lines, area.frame), area.lines, confidence=0.0)


def _table_as_given(table_html: str, lines: list[Line]) -> Region | None:
    """A model's grid with the page's words in its cells; None if it has no cell with any of them.

    A word that no cell names, such as a sign, goes with the nearest one that has a cell.
    """
    left = {word: _comparable(word.text) for line in lines for word in line.words}
    cells, holders = parse_table(table_html, read_words=lambda element: element.itertext()).cells, {}
    for cell in cells:
        wanted, cell.words = _comparable("".join(cell.words)), []
        while fitting := [word for word, text in left.items() if text and wanted.startswith(text)]:
            holders[word := max(fitting, key=lambda each: len(left[each]))] = cell
            wanted = wanted.removeprefix(left.pop(word))
    for word in (word for line in lines for word in line.words if holders):
        named = (
            word
            if word in holders
            else min(holders, key=lambda each: gap(bounding_rect([each]), bounding_rect([word])))
        )
        holders[named].words.append(word)
    return Region("table", *bounding_rect(lines), lines, cells) if holders else None


def _comparable(text: str) -> str:
    """The text's letters and digits, in normal form."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))
